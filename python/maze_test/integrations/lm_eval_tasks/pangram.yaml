include: _common_yaml
task: maze_test_pangram
tag: [maze_test]
dataset_kwargs: { task_name: pangram }
metadata: { version: 1 }
