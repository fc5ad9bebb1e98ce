"""`maze-test score` on many replies: a file of them that was made elsewhere, or a run."""

import argparse
from dataclasses import replace
from pathlib import Path
from textwrap import indent
from typing import Any

from maze_test._util.files import STDIN
from maze_test._util.terminal import printable
from maze_test.cli._output import print_json, tell
from maze_test.cli._parser import task_options
from maze_test.cli._reporting import print_report
from maze_test.datasets import MODEL
from maze_test.errors import OptionError
from maze_test.evaluation import (
    Run,
    Scorer,
    Tally,
    read_run,
    report,
    require_new,
    rescore,
    save_run,
)

_MOST_IDS_SHOWN = 50


def score_in_bulk(args: argparse.Namespace) -> int:
    if args.items is None or args.replies is None:
        raise OptionError("--items and --replies must be given together")
    if args.items == args.replies == STDIN:
        raise OptionError("only one of --items and --replies can read standard input")
    if given := task_options(args):
        raise OptionError(f"the items carry their own options: leave out {', '.join(given)}")
    for name in ("seed", "revision"):
        if getattr(args, name) is not None:
            tell(f"--{name} is ignored: each item carries its own.")
    model = None
    if args.output is not None:
        require_new(args.output)
        model = MODEL.check(args.model or Path(args.replies).stem, "--model")
    checks = args.check_prompt_tokens != "false"
    scorer = Scorer(args.reader, args.thinking, checks, args.max_tokens, model)
    tally, rows = scorer.tally, []
    for identifier, score in scorer.score_files(args.items, args.replies, args.encoding):
        if args.format == "json":
            row = {"id": identifier} | score.to_dict(diagnose=args.explain)
            rows.append(row | ({"explanation": score.explain()} if args.explain else {}))
        elif args.explain and not score.correct:
            print(printable(f"{identifier}\n{indent(score.explain(), '  ')}\n"))
    if args.output is not None:
        save_run(scorer.run(), args.output)
        tell(f"Wrote {args.output}, a run of {model}")
    if args.format == "json":
        print_json(tally.to_dict() | {"scores": rows})
    else:
        _print_summary(tally)
    return 0


def _print_summary(tally: Tally) -> None:
    print(f"scored: {tally.scored:,} of {tally.items:,} items")
    if tally.scored:
        for name, total in (("correct", tally.correct), ("reward", tally.reward)):
            of_all = f" ({total / tally.items:.4f} if the unscored count 0)"
            print(f"{name}: {total / tally.scored:.4f}{of_all * (tally.scored < tally.items)}")
    statuses = ", ".join(f"{count:,} {status}" for status, count in tally.statuses.most_common())
    print(f"statuses: {statuses}")
    for note in tally.notes:
        print(f"note: {note}")
    for label, meaning, ids in (
        ("missing", "no reply, not scored", tally.missing),
        ("unknown", "no such item, not scored", tally.unknown),
        ("repeated", "the item gets the mean of its replies", tally.repeated),
        ("repeated items", "counted once", tally.repeated_items),
    ):
        if ids:
            print(f"{label}: {len(ids):,} ({meaning})")
            for identifier in ids[:_MOST_IDS_SHOWN]:
                print(printable(f"  {' '.join(identifier[:100].split())}"))
            if len(ids) > _MOST_IDS_SHOWN:
                print(f"  and {len(ids) - _MOST_IDS_SHOWN:,} more, which --json lists")


def score_run(args: argparse.Namespace) -> int:
    unused = args.items, args.explain, args.model, args.max_tokens, args.check_prompt_tokens
    if any(unused) or task_options(args):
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
    """Plan a rescored copy. It tells `verify` where the old scores chose what was asked next."""
    n = max([run.plan["n"], *(result.index + 1 for result in run.results)])
    is_steered = run.is_horizon or any(result.turns for result in run.results)
    return run.plan | {"n": n} | ({"rescored": True} if is_steered else {})
