"""The `maze-test` command. Each command is a module with `run(argv) -> exit status`."""

from __future__ import annotations

import errno
import gc
import sys
from collections.abc import Sequence
from importlib import import_module

from maze_test import __version__
from maze_test.cli._output import flush_or_discard, prepare_streams, tell
from maze_test.errors import MazeTestError, OptionError
from maze_test.task.options import describe, suggestion
from maze_test.task.registry import BUILT_IN, CLASSIC_TASK, DEFAULT_TASK

_GROUPS = {
    "measure a model": {
        "horizon": "measure how many moves a model can follow",
        "suite": "run the standard suite, for a result that others can compare",
        "eval": "ask a model one task's items, and score its replies",
        "mcp": "serve items to an agent in its own harness",
        "report": "summarise and compare runs",
        "verify": "check runs against their seeds and replies",
        "audit": "measure what guessing scores",
    },
    "train a model": {
        "dataset": "write many distinct items to a file or folder",
        "path": "print where the lm-eval tasks or the agent skill are installed",
    },
    "work with one item": {
        "question": "print a question (the default; alias q)",
        "answer": "print its answer key (alias a)",
        "score": "score a reply, a file of replies or a run",
        "show": "draw a maze or a board, or write its replay",
    },
    "play": {
        "serve": "open the playground",
        "play": "play an item yourself, with the arrow keys or typed replies",
        "pangram": "play a pangram puzzle",
    },
}
_COMMANDS = {name: summary for group in _GROUPS.values() for name, summary in group.items()}
_EXAMPLES = (
    "maze-test horizon --turns --model NAME --base-url URL -o run.jsonl",
    "maze-test dataset --layout sft --difficulty 3 -n 1000 -o sft.jsonl",
    "maze-test question --task maze-track --difficulty 3",
    "maze-test serve --open",
)
_ALIASES = {"q": "question", "a": "answer"}
_INTERRUPTED = 130


def main(argv: Sequence[str] | None = None) -> int:
    prepare_streams()
    status = 0
    try:
        status = _dispatch(list(sys.argv[1:] if argv is None else argv))
        sys.stdout.flush()
        return status
    except KeyboardInterrupt:
        tell("maze-test: interrupted")
        return _INTERRUPTED
    except MazeTestError as error:
        tell(f"maze-test: {error}")
    except MemoryError:
        tell("maze-test: out of memory; ask for something smaller")
    except OSError as error:
        if isinstance(error, BrokenPipeError) and not error.filename:
            return status  # the reader has all that it wants, as `head` does
        tell(f"maze-test: {_cause(error)}")
    finally:
        flush_or_discard(sys.stdout)
        flush_or_discard(sys.stderr)
        if argv is None:  # the process ends here, so a last search for cycles would only delay it
            gc.freeze()
    return 1


def _cause(error: OSError) -> str:
    if error.filename:
        return f"{error.filename}: {error.strerror or error}"
    if error.errno == errno.EBADF:
        return "cannot write to standard output: it is closed"
    return error.strerror or str(error)


def _dispatch(argv: list[str]) -> int:
    if argv[:1] in (["-v"], ["--version"]):
        print(__version__)
        return 0
    command = "question"
    if argv[:1] in (["-h"], ["--help"]):
        print(_overview())
    elif argv and not argv[0].startswith("-"):
        word = argv.pop(0)
        command = _ALIASES.get(word, word)
        if command not in _COMMANDS:
            hint = suggestion(word, _COMMANDS) or "; see maze-test --help"
            raise OptionError(f"unknown command {describe(word)}{hint}")
    try:
        status: int = import_module(f"maze_test.cli.{command}").run(argv)
    except SystemExit as stop:  # argparse ends --help and --version so
        return int(stop.code or 0)
    return status


def _overview() -> str:
    lines = ["Generate reasoning tasks for language models, and score the replies exactly."]
    lines += ["", "examples:", *(f"  {example}" for example in _EXAMPLES)]
    lines += ["", "usage: maze-test [COMMAND] [--task NAME] [options]"]
    for title, commands in _GROUPS.items():
        lines += ["", f"{title}:", *(f"  {name:<10}{what}" for name, what in commands.items())]
    lines += ["", f"tasks: {', '.join(BUILT_IN)}"]
    lines += [f"The default is {DEFAULT_TASK}, or {CLASSIC_TASK} for the commands on one item."]
    return "\n".join([*lines, "", "Each command has its own --help. This is that of question:\n"])
