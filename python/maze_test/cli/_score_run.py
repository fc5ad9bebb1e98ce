"""`maze-test score --run`: scores the replies of a run afresh, and leaves its file as it is."""

import argparse
from dataclasses import replace

from maze_test.cli._output import tell
from maze_test.cli._parser import task_options
from maze_test.cli._reporting import print_report
from maze_test.errors import OptionError
from maze_test.evaluation import mend_keys, read_run, report, rescore, save_run, verdict


def score_run(args: argparse.Namespace) -> int:
    if args.items is not None or args.explain or task_options(args):
        raise OptionError(
            "--run takes only --reader, --thinking, -o and --json: the run holds its items"
        )
    stored, mended = mend_keys(read_run(args.run))
    fresh = rescore(stored, args.reader, getattr(args, "thinking", False))
    pairs = zip(stored.results, fresh.results, strict=True)
    changed = sum(verdict(old) != verdict(new) for old, new in pairs)
    summary = report([fresh]) | {"changed": changed}
    if mended:
        note = f"{mended:,} of the results had a stored key that is not that of the item's seed."
        summary["runs"][0]["notes"].insert(0, f"{note} These figures use the seed's key.")
    if args.output is not None:
        # The copy lacks the scores and the order that steered a search, and verify must know.
        plan = fresh.plan | ({"rescored": True} if fresh.is_horizon else {})
        save_run(replace(fresh, plan=plan), args.output)
    print_report(summary, args.format)
    advice = "; -o FILE saves the run with the new ones" if changed and not args.output else ""
    tell(f"{changed:,} of {len(fresh.results):,} scores changed{advice}.")
    return 0
