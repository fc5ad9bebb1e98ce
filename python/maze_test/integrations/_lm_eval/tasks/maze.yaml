include: _common_yaml
task: maze_test_maze
tag: [maze_test]
