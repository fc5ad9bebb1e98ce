"""`maze-test answer`: prints the key to one question."""

from maze_test.cli._output import print_json
from maze_test.cli._parser import Parser, one_trial_task

_EXAMPLES = (
    "maze-test answer --task maze-track --seed 42",
    "maze-test answer --task maze-track --seed 42 --moves 20 --solution",
    "maze-test answer --task maze --seed 42 --profile advanced-rules --json --trace",
)


def run(argv: list[str]) -> int:
    parser = Parser(
        "answer",
        "Print the answer key. Give the same task, seed and options as for the question.",
        _EXAMPLES,
    )
    parser.add_json()
    parser.add_argument("--trace", action="store_true", help="with --json, add every step")
    form = parser.add_mutually_exclusive_group()
    form.add_argument(
        "--as-reply",
        action="store_true",
        help="print the key as the reply that the question asks for",
    )
    form.add_argument(
        "--solution",
        action="store_true",
        help="print a reply that works the question out step by step",
    )
    parser.add_one_trial(argv)
    args = parser.parse(argv)
    if args.trace and args.format != "json":
        parser.error("--trace needs --json")
    task = one_trial_task(args)
    replies = {}
    if args.as_reply:
        replies["reply"] = task.item(args.seed).answer
    elif args.solution:
        replies["solution"] = task.solution(task.item(args.seed))
    if args.format == "json":
        print_json(task.printout(args.seed).answer_json(args.trace) | replies)
    else:
        print(*replies.values() or [task.printout(args.seed).answer])
    return 0
