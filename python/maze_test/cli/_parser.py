"""Builds a command's flags from option declarations."""

from __future__ import annotations

import argparse
import re
import sys
from collections.abc import Mapping, Sequence
from typing import Any, NoReturn

from maze_test import __version__
from maze_test.cli._output import tell
from maze_test.errors import OptionError
from maze_test.task import Task
from maze_test.task.options import REVISION, SEED, Choice, Option, Switch, describe, suggestion
from maze_test.task.registry import CLASSIC_TASK, TASK, task_class, task_classes

_FORMAT = Option("format", Choice("text", "json"), "text", "how to print the result")
_FLAG = r"--[A-Za-z_-]{1,30}|-[A-Za-z]"
_GROUPS = ("options of the task {}", "wording of the prompt", "further options of the task {}")


class _Store(argparse.Action):
    """Checks a flag's text against its declaration, and names the flag as it was typed."""

    def __init__(self, *args: Any, option: Option, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._option = option

    def __call__(self, parser: Any, namespace: Any, text: Any, flag: str | None = None) -> None:
        # argparse hands over a value of "--" as an empty list.
        setattr(namespace, self.dest, self._option.parse(text if text != [] else "--", flag or ""))


class _Formatter(argparse.RawDescriptionHelpFormatter):
    """Wraps help at a fixed width, which saves argparse from importing `shutil` at every start."""

    def __init__(self, prog: str, **settings: Any) -> None:
        super().__init__(prog, **settings | {"width": 80})

    def _split_lines(self, text: str, width: int) -> list[str]:
        from textwrap import wrap

        return wrap(text, width, break_on_hyphens=False)  # names such as maze-track stay whole


class Parser(argparse.ArgumentParser):
    """A command's parser. Errors are raised as `OptionError`."""

    def __init__(self, command: str, description: str, examples: Sequence[str] = ()) -> None:
        shown = ["", "examples:", *(f"  {line}" for line in examples)] if examples else []
        super().__init__(
            prog=f"maze-test {command}",
            usage="%(prog)s [options]",
            description="\n".join([description, *shown]),
            formatter_class=_Formatter,
            allow_abbrev=False,
        )
        self._groups: dict[str, argparse._ActionsContainer] = {"": self}
        self.add_argument("-v", "--version", action="version", version=__version__)

    def error(self, message: str) -> NoReturn:
        raise OptionError(f"{message}; see {self.prog} --help")

    def group(self, title: str) -> argparse._ActionsContainer:
        """Find or add the section of the help with this title, to add flags to."""
        if title not in self._groups:
            self._groups[title] = self.add_argument_group(title)
        return self._groups[title]

    def add_option(self, option: Option, *, group: str = "", **settings: Any) -> None:
        """Add a flag whose checked value, or default, lands under the option's name."""
        usual = {"dest": option.name, "default": option.default, "metavar": option.kind.metavar}
        usual["help"] = _help_of(option)
        if isinstance(option.kind, Switch):
            settings |= {"nargs": "?", "const": "true", "metavar": "BOOL"}
        self.group(group).add_argument(
            *option.flags, action=_Store, option=option, **usual | settings
        )

    def add_json(self) -> None:
        """Add `--format` and `--json`; `args.format` is then `text` or `json`."""
        self.add_option(_FORMAT)
        self.add_argument(
            "--json", dest="format", action="store_const", const="json", help="print JSON"
        )

    def add_task(self, argv: Sequence[str], name: str = "", *, default: str = TASK.default) -> None:
        """Add the options of the task `name`, or else `--task` and those of the task it names.

        Call it last, so that it can refuse a task's flag that the command has too.
        """
        if name:
            self.set_defaults(task=name)
        else:
            self.add_option(TASK, default=default, help=f"{TASK.help} (default: {default})")
            name = _task_named(argv, default)
        self.add_option(REVISION)
        groups = task_class(name).declared_options.grouped()
        for title, options in zip(_GROUPS, groups, strict=True):
            for option in options:
                if taken := self._option_string_actions.keys() & option.flags:
                    raise OptionError(
                        f"{self.prog} already has {min(taken)}, so the task {name} must declare "
                        f"its option {option.name} with other flags"
                    )
                settings = {"dest": f"task:{option.name}", "default": argparse.SUPPRESS}
                self.add_option(option, group=title.format(name), **settings)

    def add_one_trial(self, argv: Sequence[str]) -> None:
        """Add `--seed` and the task, for a command on one item."""
        self.add_option(SEED)
        self.add_task(argv, default=CLASSIC_TASK)

    def parse(self, argv: Sequence[str]) -> argparse.Namespace:
        """Parse the arguments, and explain the first one that is unknown."""
        args, unknown = self.parse_known_args(argv)
        if not unknown:
            return args
        word = unknown[0].partition("=")[0]
        if "--header" in self._option_string_actions and not re.fullmatch(_FLAG, word):
            # It may be the rest of an unquoted secret, so only the flag before it is named.
            before = (it.partition("=")[0] for it in reversed(argv[: argv.index(unknown[0])]))
            flag = next((it for it in before if it in self._option_string_actions), self.prog)
            self.error(f"unexpected argument after {flag}: put a value with spaces in quotes")
        if not word.startswith("-"):
            self.error(f"unexpected argument {describe(unknown[0])}")
        if "task" in args and (owners := _tasks_with_flag(word)):
            self.error(f"{word} is not an option of {args.task}: add --task {' or '.join(owners)}")
        hint = suggestion(word, self._option_string_actions) or f"; see {self.prog} --help"
        raise OptionError(f"unknown option {describe(word)}{hint}")


def _help_of(option: Option) -> str:
    """Write an option's help for argparse, with its choices and its default."""
    kind = option.kind
    entry = getattr(kind, "entry", kind)
    details = []
    if isinstance(entry, Choice):
        details.append(f"{'one' if entry is kind else 'any'} of {', '.join(entry.choices)}")
    if option.default is not None and not isinstance(kind, Switch):
        details.append(f"default: {kind.format(option.default)}")
    text = f"{option.help} ({'; '.join(details)})" if details else option.help
    return text.replace("%", "%%")


def _tasks_with_flag(flag: str) -> list[str]:
    return [
        name
        for name, task in task_classes().items()
        if any(flag in option.flags for option in task.declared_options)
    ]


def _task_named(argv: Sequence[str], name: str) -> str:
    """Find the last `--task` before the parser is whole, since it decides the other flags."""
    for word, following in zip(argv, [*argv[1:], ""], strict=False):
        flag, equals, value = word.partition("=")
        if flag == "--task":
            name = TASK.parse(value if equals else following, flag)
    return name


def reply_flags(argv: Sequence[str]) -> tuple[str, ...]:
    """List `--reply`, and the named task's other flags for it."""
    return "--reply", *task_class(_task_named(argv, CLASSIC_TASK)).reply_flags


def task_options(args: argparse.Namespace) -> dict[str, Any]:
    """Collect the task's options that the user gave, by keyword."""
    return {key[5:]: value for key, value in vars(args).items() if key.startswith("task:")}


def one_trial_task(args: argparse.Namespace) -> Task:
    """Make the task of a command on one item, with the defaults of `generate_trial`."""
    return _with_caveat(task_class(args.task).for_one_trial(task_options(args), args.revision))


def many_items_task(args: argparse.Namespace) -> Task:
    """Make the task of a command with `-n`, as `load_task` does, and tell its options."""
    task = task_class(args.task)(task_options(args), args.revision)
    tell(f"Using {' '.join(task_flags(task))}")
    return _with_caveat(task)


def _with_caveat(task: Task) -> Task:
    if task.caveat and sys.stderr.isatty():
        tell(task.caveat)
    return task


def task_flags(task: Task, options: Mapping[str, Any] | None = None) -> list[str]:
    """Write the flags that give a task's options, or only the `options` named."""
    flags = [f"--task={task.name}", f"--revision={task.revision}"]
    for name, value in (task.options if options is None else options).items():
        option = task.declared_options[name]
        if value is not None and not option.kind.reads_files:
            flags.append(f"{option.flags[0]}={option.kind.format(value)}")
    return flags
