include: _common_yaml
task: maze_test_pacman_path
tag: [maze_test]
