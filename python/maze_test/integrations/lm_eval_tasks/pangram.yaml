include: _common_yaml
task: maze_test_pangram
dataset_kwargs: { task_name: pangram }
metadata: { version: 1 }
