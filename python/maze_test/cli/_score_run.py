"""`maze-test score --run`: scores the replies of a run afresh, and leaves its file as it is."""

import argparse

from maze_test.cli._output import tell
from maze_test.cli._parser import task_options
from maze_test.cli._reporting import print_report
from maze_test.errors import OptionError
from maze_test.evaluation import read_run, report, rescore, save_run


def score_run(args: argparse.Namespace) -> int:
    if args.items is not None or args.explain or task_options(args):
        raise OptionError("--run takes only --reader, -o and --json: the run holds its items")
    stored = read_run(args.run)
    fresh = rescore(stored, args.reader or stored.settings["reader"])
    changed = sum(
        any(old.score[key] != new.score[key] for key in ("status", "correct", "reward"))
        for old, new in zip(stored.results, fresh.results, strict=True)
        if old.score and new.score
    )
    summary = report([fresh]) | {"changed": changed}
    if args.output is not None:
        save_run(fresh, args.output)
    print_report(summary, args.format)
    advice = "; -o FILE saves the run with the new ones" if changed and not args.output else ""
    tell(f"{changed:,} of {len(fresh.results):,} scores changed{advice}.")
    return 0
