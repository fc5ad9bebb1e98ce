"""What the reader asks of the shape of an answer."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Generic, TypeVar

from maze_test.replies._words import Refusal, has_words, objection, offers_choice

T = TypeVar("T")

MOST_MENTIONS = 60
"""That are looked at, from the end of a text."""


@dataclass(slots=True)
class Mention(Generic[T]):
    """A place where a text gives a value, with the words between it and its neighbours."""

    value: T | None
    before: str = ""
    after: str = ""
    is_whole: bool = True
    refusal: Refusal = ""
    form: str = "text"
    place: int = 0
    """Among the spans of the reply, if it is marked."""
    style: str = ""
    """How it is written, in its shape's own terms."""


class Shape(ABC, Generic[T]):
    """Finds values of one shape in a text. Which of them counts is for the reader to say."""

    names: tuple[str, ...] = ()
    """What a reply may call its answer, in lower case: in a label, or as a JSON key."""
    observations: tuple[str, ...] = ()
    """How the game's next message may start. After a block, such a line is an invention."""
    is_json = False
    """Whether a JSON object can be the value itself, and not only hold it under a key."""
    needs_label = False
    """Whether only a mark or a label shows that a value is the whole answer, as with some moves."""
    needs_block = True
    """Whether the prompt asks for a block. If not, the strict reader takes a bare last line too."""

    def exact(self, text: str) -> T | None:
        """The value of a block in the asked form, where that is quick to tell."""
        return None

    @abstractmethod
    def parse(self, text: str, strict: bool, is_cut: bool) -> Mention[T] | None:
        """The value of a text that is marked as the answer, so that all of it counts."""

    @abstractmethod
    def mentions(self, text: str) -> Iterator[Mention[T]]:
        """From the last, the values in a text that marks none."""

    def opening(self, text: str) -> list[Mention[T]]:
        """The mention that a text starts with, after any that is offered beside it."""
        found = list(islice(self.mentions(text), MOST_MENTIONS))
        if not found or has_words(found[-1].before.partition("|")[0]):
            return []
        return found[-2:] if offers_choice(found[-1].after) else found[-1:]

    def objection(self, mention: Mention[T]) -> Refusal:
        return mention.refusal or objection(mention.before, mention.after)

    def is_same(self, first: T, second: T) -> bool:
        return first == second

    def is_remark(self, later: Mention[T], earlier: Mention[T]) -> bool:
        """Whether the later mention only repeats or illustrates a part of the earlier one."""
        return False

    def is_part(self, before: str, block: str) -> bool:
        """Whether a block holds one numbered part of the answer, and others may hold the rest."""
        return False

    def merged(self, first: T, second: T, strict: bool) -> T | None:
        """What is left of two values that are offered side by side."""
        return None
