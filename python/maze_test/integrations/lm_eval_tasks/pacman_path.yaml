include: _common_yaml
task: maze_test_pacman_path
tag: [maze_test]
dataset_kwargs: { task_name: pacman-path }
metadata: { version: 1 }
