"""Makes and scores one puzzle, for callers who need no `Task`."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from maze_test._core import pangram_words
from maze_test.errors import OptionError
from maze_test.pangram._options import OPTIONS
from maze_test.pangram._task import PangramTask
from maze_test.task import Item, Reader, Score
from maze_test.task.options import SEED


@dataclass(frozen=True)
class Puzzle:
    """A pangram puzzle. `item` is the same puzzle as `load_task("pangram")` gives it."""

    item: Item

    @classmethod
    def new(
        cls,
        seed: int = SEED.default,
        level: int | str | None = None,
        words: Iterable[str] | None = None,
        **options: Any,
    ) -> Puzzle:
        """Make this seed's puzzle, with `words` added to its table. `options` are the task's.

        Without a `level`, it has that of `difficulty`, or else 0.
        """
        if isinstance(words, (set, frozenset)):
            words = sorted(words, key=str)
        if words is not None:
            if isinstance(words, (str, bytes)) or not isinstance(words, Iterable):
                raise OptionError(f"words must be a list of words, not {type(words).__name__}")
            if listed := list(words):
                if options.get("wordlist_file") is not None:
                    raise OptionError("words cannot go with wordlist_file; leave one out")
                options["wordlist_file"] = listed
        revision = options.pop("revision", None)
        return cls(PangramTask(options | {"level": level}, revision).item(seed))

    @property
    def prompt(self) -> str:
        return self.item.prompt

    @property
    def answer(self) -> str:
        """The token that fills the gap."""
        return str(self.item.metadata["token"])

    @property
    def sentence(self) -> str:
        """The whole pangram, in plain words."""
        return str(self.item.metadata["sentence"])

    def score(self, reply: str | None, *, reader: Reader = "lenient") -> Score:
        return PangramTask.score(self.item, reply, reader=reader)

    def __repr__(self) -> str:
        seed, options = self.item.seed, self.item.options
        return f"Puzzle(seed={seed}, level={options['level']}, number={options['number']})"


def random_words(n: int, seed: int = SEED.default) -> list[str]:
    """Draw `n` different words: the lexicon's, and then pronounceable made-up ones."""
    return pangram_words(OPTIONS["number"].check(n, "n"), SEED.check(seed))
