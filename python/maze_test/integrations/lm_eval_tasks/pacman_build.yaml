include: _common_yaml
task: maze_test_pacman_build
tag: [maze_test]
dataset_kwargs: { task_name: pacman-build }
metadata: { version: 2 }
