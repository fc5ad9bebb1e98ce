"""`maze-test question`: prints one question, and never its answers."""

from maze_test.cli._output import print_json
from maze_test.cli._parser import Parser, one_trial_task

_EXAMPLES = (
    "maze-test question --task maze-track --seed 42",
    "maze-test question --task maze-track --difficulty 9 --lang zh",
    "maze-test question --task pacman-path --deceptive --seed 7 --json",
    "maze-test question --task maze --scenario wander --moves 100 --map-format grid",
)


def run(argv: list[str]) -> int:
    parser = Parser("question", "Print a question.", _EXAMPLES)
    parser.add_json()
    parser.add_one_trial(argv)
    args = parser.parse(argv)
    task = one_trial_task(args)
    if args.format == "json":
        print_json(task.printout(args.seed).question_json())
    else:
        print(task.printout(args.seed).question)
    return 0
