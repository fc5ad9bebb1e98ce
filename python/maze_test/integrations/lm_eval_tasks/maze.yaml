include: _common_yaml
task: maze_test_maze
tag: [maze_test]
dataset_kwargs: { task_name: maze }
metadata: { version: 1 }
