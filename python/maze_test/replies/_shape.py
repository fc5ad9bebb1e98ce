"""The contract between the reader and the shape of an answer."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Generic, TypeVar

from maze_test.replies._words import Refusal, has_words, is_crossed_out, objection, offers_choice

T = TypeVar("T")

MOST_MENTIONS = 60
"""Only the last so many mentions of a text are looked at."""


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
    """The index of its span in the reply, if a box or JSON marks it."""
    style: str = ""
    """How it is written. Only its own shape reads this."""


class Shape(ABC, Generic[T]):
    """Finds values of one shape in a text. The reader chooses which of them counts."""

    names: tuple[str, ...] = ()
    """What a reply may call its answer, in lower case: in a label, or as a JSON key."""
    observations: tuple[str, ...] = ()
    """How the game's next message may start. After a block, the model has made such a line up."""
    is_json = False
    """Whether a JSON object can be the value itself, and not only hold it under a key."""
    needs_label = False
    """Whether a value may be mere working, as a few moves may, unless it has a mark or a label."""
    needs_block = True
    """Whether the prompt asks for a block. If not, the strict reader takes a bare last line too."""

    def exact(self, text: str) -> T | None:
        """Read a text that is exactly in the asked form. This is only a shortcut for speed."""
        return None

    @abstractmethod
    def parse(self, text: str, is_cut: bool) -> Mention[T] | None:
        """Read all of a text that is marked as the answer. One that `is_cut` may end mid-value."""

    def parse_strictly(self, text: str) -> Mention[T] | None:
        """Read a block as the strict reader does."""
        return self.parse(text, is_cut=False)

    @abstractmethod
    def mentions(self, text: str) -> Iterator[Mention[T]]:
        """Find the values in a text that marks none, from the last to the first."""

    def opening(self, text: str) -> list[Mention[T]]:
        """Find the mention that a text starts with. A rival that follows it is listed first."""
        found = list(islice(self.mentions(text), MOST_MENTIONS))
        if not found or has_words(found[-1].before.partition("|")[0]):
            return []
        return found[-2:] if offers_choice(found[-1].after) else found[-1:]

    def objection(self, mention: Mention[T]) -> Refusal:
        """Say what a mention, or the text beside it, holds against its value."""
        if is_crossed_out(mention.before, mention.after):
            return "denial"
        return mention.refusal or objection(mention.before, mention.after)

    def is_same(self, first: T, second: T) -> bool:
        return first == second

    def is_remark(self, later: Mention[T], earlier: Mention[T]) -> bool:
        """Check whether the later mention only repeats or illustrates a part of the earlier one."""
        return False

    def is_part(self, before: str, block: str) -> bool:
        """Check whether a block holds one numbered part of the answer, such as a leg."""
        return False

    def merged(self, first: T, second: T, strict: bool) -> T | None:
        """Return what is left of two different values that are offered side by side."""
        return None
