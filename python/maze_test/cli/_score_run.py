"""`maze-test score --run`: scores the replies of a run afresh, and leaves its file as it is."""

import argparse
from dataclasses import replace
from typing import Any

from maze_test.cli._output import tell
from maze_test.cli._parser import task_options
from maze_test.cli._reporting import print_report
from maze_test.errors import OptionError
from maze_test.evaluation import Run, read_run, report, rescore, save_run


def score_run(args: argparse.Namespace) -> int:
    if args.items is not None or args.explain or task_options(args):
        raise OptionError(
            "--run takes only --reader, --thinking, -o and --json: the run holds its items"
        )
    fresh, counts = rescore(read_run(args.run), args.reader, args.thinking)
    changed, mended = counts["changed"], counts["key"]
    summary: dict[str, Any] = report([fresh]) | {"changed": changed}
    if mended:
        note = f"{mended:,} of the results had a stored key that is not that of the item's seed."
        summary["runs"][0]["notes"].insert(0, f"{note} These figures use the seed's key.")
    if args.output is not None:
        save_run(replace(fresh, plan=_plan_of_a_copy(fresh)), args.output)
    print_report(summary, args.format)
    advice = "; -o FILE saves the run with the new ones" if changed and not args.output else ""
    tell(f"{changed:,} of {len(fresh.results):,} scores changed{advice}.")
    return 0


def _plan_of_a_copy(run: Run) -> dict[str, Any]:
    """For `verify`: a copy has one plan, and lacks the scores that steered a search or a game."""
    n = max([run.plan["n"], *(result.index + 1 for result in run.results)])
    is_steered = run.is_horizon or any(result.turns for result in run.results)
    return run.plan | {"n": n} | ({"rescored": True} if is_steered else {})
