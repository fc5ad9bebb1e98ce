"""`maze-test score`: scores a reply. Right or wrong, it exits 0."""

import argparse

from maze_test._util.files import read_text
from maze_test._util.terminal import printable
from maze_test.cli._output import print_json, tell
from maze_test.cli._parser import Parser, one_trial_task, reply_flags, task_flags
from maze_test.task.options import READER, SEED, THINKING, Integer, Option

_MAX_TOKENS = Option(
    "max_tokens",
    Integer(1, 10**9),
    None,
    "with --replies, the limit that they were asked under; one that used it all is cut off",
)
_EXAMPLES = (
    "maze-test score --task maze-track --seed 42 --reply reply.txt --explain",
    "maze-test score --items test.jsonl --replies replies.csv",
    "maze-test score --items test.jsonl --replies batch.jsonl --model NAME -o a.jsonl",
    "maze-test score --run a.jsonl --reader strict -o a-strict.jsonl",
)


def run(argv: list[str]) -> int:
    parser = Parser(
        "score",
        "Score a reply. Give the same task, seed and options as for the question.",
        _EXAMPLES,
    )
    source = parser.add_mutually_exclusive_group()
    source.add_argument(
        *reply_flags(argv), metavar="FILE", help="one reply; - reads standard input"
    )
    source.add_argument(
        "--replies", metavar="FILE", help="a file of ids and replies, or a batch API's output"
    )
    source.add_argument("--run", metavar="FILE", help="a run file, to score again")
    parser.add_argument("--explain", action="store_true", help="say what went wrong, and why")
    parser.add_option(READER, default=None)
    parser.add_option(THINKING)
    parser.add_argument(
        "--encoding", metavar="NAME", help="the file's encoding, if it is not UTF-8"
    )
    many = parser.group("many replies")
    many.add_argument("--items", metavar="FILE", help="the dataset that --replies answers")
    many.add_argument(
        "-o", "--output", metavar="FILE", help="write a new run file, for report and verify"
    )
    many.add_argument(
        "--model", metavar="NAME", help="the model in that run (default: the name of --replies)"
    )
    many.add_argument(
        "--check-prompt-tokens",
        metavar="BOOL",
        type=str.lower,
        choices=("true", "false"),
        help="with --replies, count it as an error if token usage proves that a prompt was cut "
        "(default: true)",
    )
    parser.add_option(_MAX_TOKENS, group="many replies")
    parser.add_json()
    parser.add_one_trial(argv)
    parser.set_defaults(seed=None)  # so that one that is given can be told
    args = parser.parse(argv)
    if args.run is not None:
        from maze_test.cli._score_many import score_run

        return score_run(args)
    if args.output is not None and args.replies is None:
        parser.error("-o needs --replies or --run")
    if args.model is not None and args.output is None:
        parser.error("--model names the model in a run file, so give -o FILE too")
    args.reader = args.reader or READER.default
    if args.replies is not None or args.items is not None:
        from maze_test.cli._score_many import score_in_bulk

        return score_in_bulk(args)
    if args.reply is None:
        parser.error("give the reply with --reply FILE")
    return _score_one(args)


def _score_one(args: argparse.Namespace) -> int:
    task = one_trial_task(args)
    args.seed = SEED.default if args.seed is None else args.seed
    item, reply = task.item(args.seed), read_text(args.reply, encoding=args.encoding)
    # Options that differ from the question's give a low score, and nothing else shows why.
    tell(f"Scoring against --seed={args.seed} {' '.join(task_flags(task))}")
    score = task.score(item, reply, reader=args.reader, thinking=args.thinking)
    if args.format == "json":
        print_json(score.to_dict() | ({"explanation": score.explain()} if args.explain else {}))
    elif args.explain:
        print(printable(score.explain()))
    else:
        print(f"status: {score.status}\ncorrect: {str(score.correct).lower()}")
        print(f"reward: {score.reward:.4g}")
        for note in score.notes:
            print(printable(note))
    return 0
