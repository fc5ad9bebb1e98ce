"""The core's scanner of replies, which is given its words from the one vocabulary."""

from __future__ import annotations

from functools import cache
from typing import TYPE_CHECKING, Literal, NamedTuple

from maze_test import _core
from maze_test.replies._vocabulary import words

if TYPE_CHECKING:
    from maze_test._core import _Members

Form = Literal["block", "open-block", "boxed", "json", "stated", "text", "abstained", "none"]


class FinalAnswer(NamedTuple):
    """`text` keeps its white space and lines, and is empty for `abstained` and `none`.

    With the form `text` nothing is marked, and it is all that the reply says in its own words.
    With `stated` it is all that follows a label such as "Final answer:", so the answer starts it.
    """

    form: Form
    text: str


@cache
def scanner() -> _core.ReplyScanner:
    return _core.ReplyScanner(words("choices"), words("doubts"))


def own_words(reply: str, prompt: str) -> str:
    """All that a reply says outside reasoning, other turns and any echo of `prompt`."""
    return scanner().own_words(reply, prompt)


def object_members(text: str, whole: bool) -> _Members:
    """The keys of every loosely written JSON object in `text`, each with its value's text.

    Unless the text is known to be `whole`, a value that touches its end is left out.
    """
    return scanner().object_members(text, whole)


def offers_choice(gap: str) -> bool:
    """Whether the text between two answers says "or" and nothing else."""
    return scanner().offers_choice(gap)


def with_open_thought(reply: str) -> str:
    """The reply as it reads after a prompt that opened the thought: what follows its end.

    Any closing mark ends it. A reply that never closes it is empty.
    """
    return _core.words_after_thought(reply)


def opens_thought(prompt: str) -> bool:
    """Whether a prompt, as the chat template wrote it out, ends by opening a thought."""
    return _core.opens_thought(prompt[-200:])
