"""`maze-test audit`: measures what guessing earns on a task."""

from maze_test.cli._output import print_json
from maze_test.cli._parser import Parser, many_items_task
from maze_test.task.audit import COUNT, audit_task
from maze_test.task.options import SEED

_EXAMPLES = (
    "maze-test audit -n 2000",
    "maze-test audit --profile long-horizon -n 500",
    "maze-test audit --task pangram --level 14 -n 5000 --json",
)


def run(argv: list[str]) -> int:
    parser = Parser("audit", "Measure what replies that skip the work earn.", _EXAMPLES)
    parser.add_option(COUNT)
    parser.add_option(SEED, default=0, help="the first of n seeds in a row (default: 0)")
    parser.add_json()
    parser.add_task(argv)
    args = parser.parse(argv)
    result = audit_task(many_items_task(args), args.n, args.seed)
    if args.format == "json":
        print_json(result)
        return 0
    rows = result["shortcuts"] | {"guess floor": result["guessFloor"]}
    width = max(map(len, rows))
    print(f"{'shortcut':<{width}}  reward  wholly right")
    for name, earned in rows.items():
        print(f"{name:<{width}}  {earned['reward']:6.1%}  {earned['correct']:12.2%}")
    print(f"\nduplicates: {result['duplicates']:.2%} of {result['n']:,} items")
    print(f"prompt: median {result['promptBytes']:,} bytes, largest {result['maxPromptBytes']:,}")
    return 0
