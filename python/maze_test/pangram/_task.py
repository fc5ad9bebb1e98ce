"""`pangram`, as a task."""

from __future__ import annotations

import json
from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import Any

from maze_test._core import PANGRAM_MAX_NUMBER, PangramGenerator
from maze_test._util.catalogue import form_words
from maze_test.errors import InputError, OptionError
from maze_test.pangram._key import metadata_of
from maze_test.pangram._lists import PinnedFile, as_lines
from maze_test.pangram._options import ENGLISH_ONLY, LADDER, OPTIONS, feature_names
from maze_test.pangram._prompt import write_prompt
from maze_test.pangram._scoring import score_reply
from maze_test.task import Item, Score, Shortcut, Task, Worked
from maze_test.task.form import Form


class PangramTask(Task):
    """Decode a sentence of tokens, and find the token that makes it a pangram."""

    name = "pangram"
    declared_options = OPTIONS
    ladder = LADDER

    @classmethod
    def resolve_options(cls, given: dict[str, Any]) -> dict[str, Any]:
        options = super().resolve_options(given)
        if "pangram_file" in given:
            if given.get("source") == "generated":
                raise OptionError("source generated cannot go with pangram_file; leave one out")
            options["source"] = "classic"
        if options["language"] != "en" and (refused := options["level"] & ENGLISH_ONLY.value):
            raise OptionError(
                f"level {options['level']} has {' and '.join(feature_names(refused))}, for English "
                f"instructions only: choose language en, or level {options['level'] - refused}"
            )
        if "number" not in given:
            words = as_lines(options["wordlist_file"])
            options["number"] = min(words.count("\n") + bool(words), PANGRAM_MAX_NUMBER)
        return options

    @property
    def options(self) -> dict[str, Any]:
        options = super().options
        for name in ("pangram_file", "wordlist_file"):
            # An item keeps only the name of a long file: the words stay with the task.
            if isinstance(options[name], PinnedFile):
                options[name] = str(options[name])
        return options

    @cached_property
    def _generator(self) -> PangramGenerator:
        options = self.resolved
        return PangramGenerator(
            classic=options["source"] == "classic",
            pangrams=as_lines(options["pangram_file"]),
            level=options["level"],
            activation=options["activation"],
            candidates=options["candidates"],
            number=options["number"],
            words=as_lines(options["wordlist_file"]),
        )

    def generate(self, seed: int) -> tuple[str, str, dict[str, Any]]:
        facts = self._generator.facts(seed)
        metadata = metadata_of(facts)
        prompt = write_prompt(facts, self.resolved["language"])
        return prompt, f"<answer>{metadata['token']}</answer>", metadata

    def content(self, seed: int) -> bytes | None:
        if self.resolved["source"] == "classic":
            return None
        return self._generator.sentence(seed).encode()

    @classmethod
    def form(cls, language: str) -> Form:
        return Form(**form_words(__file__, cls.name, language), highest={"number": 5_000})

    @classmethod
    def grade(cls, item: Item, reply: str, strict: bool) -> Score:
        return score_reply(item, reply, strict)

    @classmethod
    def work_out(cls, item: Item) -> Worked:
        from maze_test.pangram._solution import work_out

        # The metadata does not hold the table, so the puzzle is made again.
        task = _task_of(cls, json.dumps(item.options), item.revision)
        facts, language = task._generator.facts(item.seed), task.resolved["language"]
        if write_prompt(facts, language) != item.prompt:
            raise InputError("the item's prompt is not the one that its seed and options give")
        return work_out(facts, language)

    def shortcuts(self, examples: Sequence[Item]) -> dict[str, Shortcut]:
        from maze_test.pangram._shortcuts import shortcuts

        return shortcuts(self._generator.facts, examples)

    @property
    def floor_argument(self) -> str | None:
        if self.resolved["source"] == "classic":
            return None
        count = self.resolved["candidates"]
        return (
            f"The table is built for {count} sentences before one of them is picked, so a reply "
            f"that does not decode the sentence is right on 1 item in {count}, give or take chance."
        )

    def leaks(self, examples: Sequence[Item]) -> dict[str, Shortcut]:
        from maze_test.pangram._shortcuts import leaks

        return leaks(self._generator.facts, self.resolved["level"])


@lru_cache(maxsize=16)
def _task_of(task: type[PangramTask], options: str, revision: int) -> PangramTask:
    """Make a task from its options as JSON. It is cached, since it may read a long word list."""
    return task(json.loads(options), revision)
