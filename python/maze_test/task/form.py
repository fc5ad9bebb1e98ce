"""How the playground presents a task."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Literal, NamedTuple

if TYPE_CHECKING:
    from maze_test.task._item import Item

Entry = Literal["text", "blanks", "moves", "board"]


class Form(NamedTuple):
    """Holds a task's settings for the playground, with its words in one language.

    An option that has no words here is shown by its name and its English help.
    """

    title: str = ""
    about: str = ""
    options: Mapping[str, Sequence[str]] = {}
    """Each option's label, and optionally its help."""
    names: Mapping[str, str] = {}
    """What to call the options' choices, the metrics and the scored fields.

    The fields of a series share one entry, with `{}` for the number: `leg {}`.
    """
    errors: Mapping[str, str] = {}
    """Translations of the task's refusals. `{}` in one stands for a part that is kept."""
    entry: Entry = "text"
    """How a person answers: in a box, in the scene's blanks, with arrow keys, or by drawing."""
    highest: Mapping[str, int] = {}
    """Caps on the options that make a prompt too large for a page."""
    first: bool = False
    """The playground lists this task before the others, and opens on the first in its list."""
    opening: Mapping[str, str] = {}
    """The settings that a person is first offered, where the defaults are too much work."""
    draft: Callable[[Item], str] | None = None
    """Gives the text that a person's drawing of a board starts from."""


def field_label(names: Mapping[str, str], field: str) -> str:
    """Look up what the `names` of a form call a scored field."""
    word, _, number = field.rpartition(" ")
    return names.get(field) or names.get(word + " {}", field).replace("{}", number)
