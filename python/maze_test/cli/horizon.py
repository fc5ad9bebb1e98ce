"""`maze-test horizon`: measures how many moves a model can follow."""

from maze_test.cli._asking import add_run_options, endpoint_of, require_a_reply
from maze_test.cli._output import print_json, tell
from maze_test.cli._parser import Parser, task_flags, task_options
from maze_test.cli._reporting import print_tables
from maze_test.evaluation import horizon_tables, run_notes
from maze_test.task.options import Integer, Option
from maze_test.task.sampling import SPLIT

_MOVES = Integer(10, 1_000_000)
_OPTIONS = (
    Option("n", Integer(1, 10**6), 200, "the most requests to make", flags=("-n",)),
    Option("min_moves", _MOVES, 10, "the shortest walk to try"),
    Option("max_moves", _MOVES, 100_000, "the longest walk to try"),
)
_EXAMPLES = (
    "maze-test horizon --model NAME --base-url http://localhost:8000/v1 -o h.jsonl",
    "maze-test horizon -n 1000 --complexity basic --model NAME --base-url URL -o h.jsonl --json",
)


def run(argv: list[str]) -> int:
    description = "Find the length of walk at which a model is wholly right half of the time."
    parser = Parser("horizon", description, _EXAMPLES)
    for option in _OPTIONS:
        parser.add_option(option)
    add_run_options(parser)
    parser.add_task(argv, "maze")
    args = parser.parse(argv)
    endpoint = endpoint_of(parser, args)

    # These need the extra, which `endpoint_of` has checked for.
    from maze_test.evaluation import Search, measure_horizon, summarise_horizon

    search = Search(
        options=task_options(args),
        revision=args.revision,
        budget=args.n,
        min_moves=args.min_moves,
        max_moves=args.max_moves,
        seed=args.seed or 0,
        split=args.split or SPLIT.default,
        reader=args.reader,
    )
    flags = task_flags(search.task(search.min_moves), {"scenario": "wander", **search.options})
    tell(f"Using {' '.join(flags)}; the other options follow from each length")
    finished = measure_horizon(endpoint, search, args.output)
    horizon = summarise_horizon(finished)
    horizon["notes"] += run_notes(finished)
    if args.format == "json":
        print_json(horizon)
    else:
        print_tables(horizon_tables(horizon), horizon["notes"])
    require_a_reply(finished)
    return 0
