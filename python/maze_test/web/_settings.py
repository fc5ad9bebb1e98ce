"""Reads the settings that the page's address holds, and spells them as a command and a call."""

from __future__ import annotations

import json
import shlex
from collections.abc import Collection, Mapping
from contextlib import suppress
from copy import copy
from dataclasses import dataclass
from typing import Any

from maze_test.errors import OptionError
from maze_test.task import Task
from maze_test.task.options import REVISION, SEED, Integer, Option, describe
from maze_test.task.registry import TASK, task_class

_LONGEST_VALUE = 1000


class BadSetting(OptionError):
    """A refused value. The page marks the field `name`."""

    name = ""


@dataclass(frozen=True)
class Settings:
    """`given` has the options that were set. The others default as in `maze-test question`."""

    task: Task
    seed: int
    revision: int | None
    given: dict[str, Any]

    def as_text(self) -> dict[str, str]:
        """Spell the settings for the address, with every name and value in its usual form."""
        head = {"task": self.task.name, "revision": self.revision, "seed": self.seed}
        texts = {name: str(value) for name, value in head.items() if value is not None}
        return texts | self._texts(self.given)

    def resolved(self) -> dict[str, str]:
        """Spell the value that each option has, whether it was set or not."""
        return self._texts(self.task.resolved)

    def command(self) -> str:
        flags = {option.name: option.flags[0] for option in self.task.declared_options}
        words = ["maze-test", "question"]
        for name, text in self.as_text().items():
            words += [flags.get(name, f"--{name}"), text]
        return shlex.join(words)

    def python(self) -> str:
        keywords = {} if self.revision is None else {"revision": self.revision}
        keywords |= self._keywords()
        arguments = "".join(f", {name}={_literal(value)}" for name, value in keywords.items())
        return (
            "from maze_test import load_task\n\n"
            f"task = load_task({_literal(self.task.name)}{arguments})\n"
            f"item = task.item({self.seed})\n"
            "print(item.prompt)"
        ) + "\nimages = item.images  # PNG files, as bytes" * self.task.has_images

    def _keywords(self) -> dict[str, Any]:
        """Find few keywords with which `load_task`, whose defaults differ, gives this task."""
        resolved = self.task.options
        for more in [{}, *({name: value} for name, value in resolved.items())]:
            with suppress(OptionError):
                if type(self.task)(more | self.given, self.revision) == self.task:
                    return more | self.given
        return resolved

    def _texts(self, values: Mapping[str, Any]) -> dict[str, str]:
        # A blank field is an unset option, so an empty list is written as a lone comma.
        return {
            option.name: option.kind.format(values[option.name]) or ","
            for option in offered_options(type(self.task))
            if values.get(option.name) is not None
        }


def offered_options(task: type[Task]) -> list[Option]:
    """List the options that a request may set, with the playground's limits."""
    highest = task.form("en").highest
    return [
        _limited(option, highest.get(option.name))
        for option in task.declared_options
        if not option.kind.reads_files
    ]


def read_settings(texts: Mapping[str, str], optional: Collection[str] = ()) -> Settings:
    """Read an address's settings. If they conflict, one of those in `optional` is left out."""
    try:
        return _read(texts)
    except OptionError:
        for left_out in optional:
            with suppress(OptionError):
                return _read({name: text for name, text in texts.items() if name != left_out})
        raise


def _read(texts: Mapping[str, str]) -> Settings:
    texts = {name: text.strip() for name, text in texts.items() if text.strip()}
    task = task_class(_parse(TASK, texts.pop("task", TASK.default)))
    seed = _parse(SEED, texts.pop("seed", str(SEED.default)))
    revision = _parse(REVISION, texts.pop("revision")) if "revision" in texts else None
    offered = {option.name: option for option in offered_options(task)}
    given: dict[str, Any] = {}
    for spelling, text in texts.items():
        name = task.declared_options[spelling].name
        if name not in offered:
            raise OptionError(f"{name} reads a file, so it is for the command and Python only")
        value = _parse(offered[name], text)
        if given.setdefault(name, value) != value:
            raise OptionError(f"{name} is given twice, with different values")
    given = {name: given[name] for name in offered if name in given}
    chosen = task.for_one_trial(given, revision)
    for name in task.form("en").highest.keys() & offered.keys():  # a preset may pass a cap
        if (value := chosen.resolved.get(name)) is not None:
            offered[name].check(value)
    return Settings(chosen, seed, revision, given)


def _limited(option: Option, highest: int | None) -> Option:
    kind = option.kind
    if isinstance(kind, Integer) and highest is not None and highest < kind.high:
        option = copy(option)
        option.kind = Integer(kind.low, highest, odd=kind.odd)
        option.kind.allowed += " in the playground"
    return option


def _parse(option: Option, text: str) -> Any:
    try:
        if len(text) > _LONGEST_VALUE:
            limit = f"up to {_LONGEST_VALUE:,} characters in the playground"
            raise OptionError(f"{option.name} can have {limit}: {describe(text)} is longer")
        return option.parse(text)
    except OptionError as error:
        refusal = BadSetting(str(error))
        refusal.name = option.name
        raise refusal from None


def _literal(value: object) -> str:
    """Spell an option's value in Python, which reads JSON alike but for Booleans and null."""
    return repr(value) if isinstance(value, bool) or value is None else json.dumps(value)
