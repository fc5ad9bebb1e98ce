include: _common_yaml
task: maze_test_pacman_build
tag: [maze_test]
