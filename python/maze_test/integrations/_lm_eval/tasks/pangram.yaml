include: _common_yaml
task: maze_test_pangram
tag: [maze_test]
