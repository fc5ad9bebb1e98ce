include: _common_yaml
task: maze_test_maze_track
dataset_kwargs: { task_name: maze-track }
metadata: { version: 1 }
