"""`maze-test horizon`: measures how many moves a model can follow."""

from maze_test.cli._asking import add_run_options, endpoint_of, require_a_reply, run_keywords
from maze_test.cli._output import print_json, tell
from maze_test.cli._parser import Parser, task_flags, task_options
from maze_test.evaluation import (
    BUDGET,
    MAX_MOVES,
    MIN_MOVES,
    horizon_summary,
    horizon_tables,
    tables_text,
)

_EXAMPLES = (
    "maze-test horizon --task maze-track --model NAME --base-url URL -o h.jsonl",
    "maze-test horizon --task maze-track --rules walls --model NAME --base-url URL -o w.jsonl",
)
_ADVICE = "We recommend --task maze-track: only its length varies, and it is far harder to guess."


def run(argv: list[str]) -> int:
    description = "Find the length at which half of a model's replies are an exact match."
    parser = Parser("horizon", description, _EXAMPLES)
    for option in (BUDGET, MIN_MOVES, MAX_MOVES):
        parser.add_option(option)
    add_run_options(parser)
    parser.add_task(argv)
    args = parser.parse(argv)
    endpoint = endpoint_of(parser, args)

    # These need the extra, which `endpoint_of` has checked for.
    from maze_test.evaluation import measure_horizon, plan_search

    search = plan_search(
        args.task,
        task_options(args),
        revision=args.revision,
        min_moves=args.min_moves,
        max_moves=args.max_moves,
        **run_keywords(args),
    )
    flags = task_flags(search.task(search.min_moves), search.settings["options"])
    tell(f"Using {' '.join(flags)}; the other options are the defaults at each length")
    if not any(word.partition("=")[0] == "--task" for word in argv):
        tell(_ADVICE)
    finished = measure_horizon(endpoint, search, args.output)
    horizon = horizon_summary(finished)
    if args.format == "json":
        print_json(horizon)
    else:
        print(tables_text(horizon_tables(horizon), horizon["notes"]), end="")
    require_a_reply(finished)
    return 0
