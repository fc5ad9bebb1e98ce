include: _common_yaml
task: maze_test_maze_explore
