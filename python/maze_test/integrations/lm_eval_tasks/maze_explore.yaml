include: _common_yaml
task: maze_test_maze_explore
dataset_kwargs: { task_name: maze-explore }
metadata: { version: 1 }
