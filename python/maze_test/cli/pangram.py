"""`maze-test pangram`: prints a puzzle, and judges an answer. It exits 2 on a wrong one."""

from __future__ import annotations

import argparse
import os
import secrets
import sys
import tempfile
from typing import Any

from maze_test.cli import main
from maze_test.cli._output import print_json, tell
from maze_test.cli._parser import Parser, task_flags, task_options
from maze_test.errors import InputError, MazeTestError, OptionError
from maze_test.pangram import PangramTask, key_summary
from maze_test.task import Item, Score, identity_of
from maze_test.task.options import READER, SEED, Option

_EXAMPLES = (
    "maze-test pangram",
    "maze-test pangram --seed 7 --level chaos-words,multize-tokens --number 100",
    "maze-test pangram --seed 7 --write puzzle.txt --no-print --no-answer",
    "maze-test pangram --seed 7 --no-print --answer walrus",
)
_OPTIONS = PangramTask.declared_options
_WRONG = 2
_DRAWN_SEEDS = 10**9


def llmtest() -> int:
    """Run this command under the name that it has in `node-llm-test`."""
    return main(["pangram", *sys.argv[1:]])


def run(argv: list[str]) -> int:
    args = _parser(argv).parse(argv)
    at_terminal = sys.stdin is not None and sys.stdin.isatty()
    options = task_options(args)
    if args.interactive:
        if not at_terminal:
            raise OptionError("--interactive needs a terminal; give the settings as flags")
        _ask_settings(args, options)
    task = PangramTask(options, args.revision)
    if args.seed is None:
        args.seed = secrets.randbelow(_DRAWN_SEEDS)
        tell(f"Seed: {args.seed}")
    item = task.item(args.seed)
    if args.verbose:
        _tell_settings(task, item)
    path = None if args.write is None else _write(item.prompt, args.write)
    score = None if args.answer is None else task.score(item, args.answer, reader=args.reader)
    if args.format == "json":
        print_json(_as_json(item, not args.no_print, path, score))
    else:
        if not args.no_print:
            print(item.prompt, flush=True)
        if score is not None:
            print(_verdict(score) if args.no_print else f"\n{_verdict(score)}")
        elif at_terminal and not args.no_answer:
            score = _play(item)
    return 0 if score is None or score.correct else _WRONG


def _parser(argv: list[str]) -> Parser:
    parser = Parser("pangram", "Print a pangram puzzle. At a terminal, play it.", _EXAMPLES)
    parser.add_option(SEED, default=None, help="the puzzle's seed (default: random, and printed)")
    parser.add_argument("-i", "--interactive", action="store_true", help="ask for the settings")
    printing = parser.group("the prompt")
    printing.add_argument(
        "--write",
        nargs="?",
        const="",
        metavar="PATH",
        help="save the prompt there, or to a temporary file; never overwrites",
    )
    printing.add_argument("--no-print", action="store_true", help="do not print the prompt")
    printing.add_argument(
        "--verbose", action="store_true", help="print the settings and features on stderr"
    )
    answering = parser.group("the answer").add_mutually_exclusive_group()
    answering.add_argument(
        "--answer", metavar="TEXT", help="check this answer; exit 0 if right, 2 if wrong"
    )
    answering.add_argument("--no-answer", action="store_true", help="do not ask for an answer")
    parser.add_option(READER, group="the answer")
    parser.add_json()
    parser.add_task(argv, PangramTask.name)
    return parser


def _ask(question: str) -> str | None:
    """Read a line from the terminal, or None at its end. Stdout is kept for the prompt."""
    print(question, end="", file=sys.stderr, flush=True)
    line = sys.stdin.buffer.readline().decode(sys.stdin.encoding, "replace")
    if not line:
        tell("")
    return line.strip() if line else None


def _ask_settings(args: argparse.Namespace, options: dict[str, Any]) -> None:
    """Ask for each setting that no flag gave."""
    tell("Press Enter to keep a default.")
    if args.seed is None:
        args.seed = _ask_value(SEED, "drawn at random")
    defaults = {"level": "0", "number": "none, or the whole word list", "wordlist_file": "none"}
    for name, default in defaults.items():
        if name in options:
            continue
        if name == "level":
            level: Any = _OPTIONS[name].kind
            for bit, flag, description in level.flags(options.get("language", "en")):
                tell(f"{bit:>7}  {flag:<28}  {description}")
            tell("A level is a sum of these numbers, or names joined by commas.")
        options[name] = _ask_value(_OPTIONS[name], default)


def _ask_value(option: Option, default: str) -> Any:
    while text := _ask(f"{option.flags[0][2:]} [{default}]: "):
        try:
            return option.parse(os.path.expanduser(text) if option.kind.reads_files else text)
        except MazeTestError as error:
            tell(str(error))
    if text is None:
        raise InputError("the input ended before all the settings were given")
    return None


def _tell_settings(task: PangramTask, item: Item) -> None:
    tell(f"Using --seed={item.seed} {' '.join(task_flags(task)[1:])}")
    for option in _OPTIONS:
        if option.kind.reads_files and (value := item.options[option.name]):
            entries = value if isinstance(value, str) else f"{len(value):,} entries"
            tell(f"{option.flags[0]}: {entries}")
    tell(f"Active features: {', '.join(item.metadata['features']) or 'none'}")


def _write(prompt: str, path: str) -> str:
    if path:
        try:
            descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o666)
        except FileExistsError:
            raise OptionError(f"{path} exists, and --write never overwrites") from None
    else:
        descriptor, path = tempfile.mkstemp(prefix="pangram-", suffix=".txt")
    try:
        with open(descriptor, "w", encoding="utf-8", newline="\n") as file:
            file.write(prompt + "\n")
    except BaseException:
        os.remove(path)  # half a table would pass for a puzzle
        raise
    tell(f"Wrote the prompt to {path}")
    return path


def _as_json(
    item: Item, with_prompt: bool, path: str | None, score: Score | None
) -> dict[str, Any]:
    """Build the command's JSON. It leaves out a score's fields, since they hold the solution."""
    result = identity_of(item)
    if with_prompt:
        result["question"] = item.prompt
    if path is not None:
        result["path"] = path
    if score is not None:
        result |= {
            name: getattr(score, name) for name in ("status", "correct", "reward", "metrics")
        }
    return result


def _verdict(score: Score) -> str:
    if not score.correct:
        return "Wrong."
    return "Right, with a novel word." if score.metrics["novel"] else "Right."


def _play(item: Item) -> Score | None:
    """Ask for an answer and judge it. The solution goes to stderr, never beside the prompt."""
    reply = _ask("\nYour answer (or Enter to give up): ")
    if reply is None:
        return None
    score = PangramTask.score(item, reply)
    if reply:
        tell(" ".join([_verdict(score), *score.notes]))
    tell(f"\n{key_summary(item)}")
    return score
