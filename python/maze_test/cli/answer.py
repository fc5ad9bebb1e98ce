"""`maze-test answer`: prints the key to one question."""

from maze_test.cli._output import print_json
from maze_test.cli._parser import Parser, one_trial_task

_EXAMPLES = (
    "maze-test answer --seed 42",
    "maze-test answer --seed 42 --profile advanced-rules --json --trace",
)


def run(argv: list[str]) -> int:
    parser = Parser("answer", "Print the key to the question with the same options.", _EXAMPLES)
    parser.add_json()
    parser.add_argument("--trace", action="store_true", help="with --json, add every step")
    parser.add_one_trial(argv)
    args = parser.parse(argv)
    if args.trace and args.format != "json":
        parser.error("--trace needs --json")
    task = one_trial_task(args)
    if args.format == "json":
        print_json(task.printout(args.seed).answer_json(args.trace))
    else:
        print(task.printout(args.seed).answer)
    return 0
