"""`maze-test horizon`: measures how many moves a model can follow."""

from maze_test._util.extras import require_extra
from maze_test.cli._asking import (
    add_budget_options,
    add_run_options,
    add_stored_task,
    endpoint_of,
    require_a_reply,
    run_keywords,
)
from maze_test.cli._output import print_json, tell
from maze_test.cli._parser import Parser, task_flags, task_options
from maze_test.cli._reporting import print_sizes
from maze_test.evaluation import (
    HORIZON_COUNT,
    MAX_MOVES,
    MIN_MOVES,
    horizon_summary,
    horizon_tables,
    tables_text,
)

_DESCRIPTION = """\
Find the length of walk that a model gets right half of the time: in one reply,
leg by leg with --turns, or with no reasoning with --rules warps --direct."""
_EXAMPLES = (
    "maze-test horizon --turns --model NAME --base-url URL -o turns.jsonl",
    "maze-test horizon --model NAME --base-url URL -o reply.jsonl",
    "maze-test horizon --rules warps --direct --model NAME --base-url URL -o direct.jsonl",
    "maze-test horizon --turns --max-moves 2000 --dry-run",
)


def run(argv: list[str]) -> int:
    parser = Parser("horizon", _DESCRIPTION, _EXAMPLES)
    for option in (HORIZON_COUNT, MIN_MOVES, MAX_MOVES):
        parser.add_option(option, group="size of the run")
    add_run_options(parser)
    add_budget_options(parser)
    add_stored_task(parser, argv)
    args = parser.parse(argv)
    require_extra("eval", parser.prog, "numpy", "scipy", "tabulate")
    from maze_test.evaluation import horizon_size, measure_horizon, plan_horizon

    plan = plan_horizon(
        args.task,
        task_options(args),
        revision=args.revision,
        min_moves=args.min_moves,
        max_moves=args.max_moves,
        **run_keywords(args),
    )
    if args.dry_run:
        size = horizon_size(plan, args.model, vars(args), args.output)
        print_sizes("horizon", size, [{"name": args.task} | size], args)
        return 0
    endpoint = endpoint_of(parser, args)
    flags = task_flags(plan.task(plan.min_moves), plan.settings["options"])
    tell(f"Using {' '.join(flags)}; the other options are the defaults at each length")
    finished = measure_horizon(
        endpoint, plan, args.output, True, args.max_total_tokens, args.prices
    )
    horizon = horizon_summary(finished)
    if args.format == "json":
        print_json(horizon)
    else:
        print(tables_text(horizon_tables(horizon), horizon["notes"]), end="")
    if not finished.under_way:
        require_a_reply(finished)
    return 0
