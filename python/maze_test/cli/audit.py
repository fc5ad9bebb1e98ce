"""`maze-test audit`: measures what guessing earns on a task."""

from textwrap import fill

from maze_test.cli._output import print_json
from maze_test.cli._parser import Parser, many_items_task
from maze_test.task.audit import COUNT, Earnings, audit_task
from maze_test.task.options import SEED

_EXAMPLES = (
    "maze-test audit --task maze-track --difficulty 9",
    "maze-test audit --task maze-explore --revision 1 -n 200",
    "maze-test audit --task pacman-path --deceptive -n 2000 --json",
    "maze-test audit --task maze --profile long-horizon",
)
_BASES = {
    "construction": "This floor holds by construction.",
    "best-known": "This floor is only the best shortcut known.",
}


def run(argv: list[str]) -> int:
    parser = Parser(
        "audit", "Measure the guess floor: what guesses and shortcuts score on a task.", _EXAMPLES
    )
    parser.add_option(COUNT)
    parser.add_option(SEED, default=0, help="the first of n seeds in a row (default: 0)")
    parser.add_json()
    parser.add_task(argv)
    args = parser.parse(argv)
    result = audit_task(many_items_task(args), args.n, args.seed)
    if args.format == "json":
        print_json(result)
        return 0
    floor, leaks = result["guessFloor"], result["leaks"]
    shortcuts = result["shortcuts"] | {"guess floor": floor}
    width = max(map(len, [*shortcuts, *leaks]))
    _print_table("shortcut", shortcuts, width)
    print(f"\nprogress, which trainers get as the reward: at best {result['progressFloor']:.1%}")
    print(fill(f"{_BASES[result['floorBasis']]} {result['floorArgument']}", 100))
    if leaks:
        print("\nA leak skips a step but still takes real work, so it is not in the floor.")
        _print_table("leak", leaks, width)
    print(f"\nduplicates: {result['duplicates']:.2%} of {result['n']:,} items")
    print(f"prompt: median {result['promptBytes']:,} bytes, largest {result['maxPromptBytes']:,}")
    if result["guessable"]:
        print(
            f"This setting can be guessed: shortcuts earn a reward of {floor['reward']:.0%} and "
            f"are exact on {floor['correct']:.0%} of items, so only a score above that shows skill."
        )
    return 0


def _print_table(title: str, rows: dict[str, Earnings], width: int) -> None:
    print(f"{title:<{width}}  reward  exact match")
    for name, earned in rows.items():
        print(f"{name:<{width}}  {earned['reward']:6.1%}  {earned['correct']:11.2%}")
