"""`maze-test score --items FILE --replies FILE`: scores replies that were made elsewhere."""

import argparse
from textwrap import indent

from maze_test._util.files import STDIN
from maze_test._util.terminal import printable
from maze_test.cli._output import print_json, tell
from maze_test.cli._parser import task_options
from maze_test.errors import OptionError
from maze_test.evaluation import Scorer, Tally, score_files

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
    scorer = Scorer(args.reader, args.thinking, args.check_prompt_tokens == "true", args.max_tokens)
    tally, rows = scorer.tally, []
    for identifier, score in score_files(args.items, args.replies, scorer, args.encoding):
        if args.format == "json":
            row = {"id": identifier} | score.to_dict(diagnose=args.explain)
            rows.append(row | ({"explanation": score.explain()} if args.explain else {}))
        elif args.explain and not score.correct:
            print(printable(f"{identifier}\n{indent(score.explain(), '  ')}\n"))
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
