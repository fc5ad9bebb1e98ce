include: _common_yaml
task: maze_test_maze_track
tag: [maze_test]
