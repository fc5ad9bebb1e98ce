"""The part of a reply that counts."""

import re
from typing import Literal, NamedTuple

from maze_test import _core
from maze_test.replies._markup import strip_markup

Form = Literal["block", "open-block", "boxed", "json", "text", "abstained", "none"]

_LONGEST_NULL = 40
"""Characters of a `null` with all its formatting."""


class FinalAnswer(NamedTuple):
    """`text` keeps its white space and lines, and is empty for `abstained` and `none`.

    With the form `text` nothing is marked, and it is all that the reply says in its own words.
    """

    form: Form
    text: str


def final_answer(reply: str, prompt: str, strict: bool) -> FinalAnswer:
    """The last final answer outside reasoning and outside any echo of `prompt`.

    Under `strict` the form is `block`, `abstained` or `none`.
    """
    if not strict and "\x1b" in reply:  # a terminal's colour and cursor codes
        reply = re.sub(r"\x1b\[[\d;?]{0,24}[A-Za-z]", "", reply)
    form, text = _core.final_answer(reply, prompt, strict)
    content = text.strip().lstrip("\ufeff")
    if not content:
        return FinalAnswer("none", "")
    if (
        len(content) <= _LONGEST_NULL
        and (content if strict else strip_markup(content).lower()) == "null"
    ):
        return FinalAnswer("abstained", "")
    return FinalAnswer(form, text)


def own_words(reply: str, prompt: str) -> str:
    """All that a reply says outside reasoning and outside any echo of `prompt`."""
    return _core.own_words(reply, prompt)


def object_members(text: str, whole: bool) -> "_core._Members":
    """The keys of every loosely written JSON object in `text`, each with its value's text.

    Unless the text is known to be `whole`, a value that touches its end is left out.
    """
    return _core.object_members(text, whole)


def offers_choice(gap: str) -> bool:
    """Whether the text between two answers says "or" and nothing else."""
    return _core.offers_choice(gap)


def with_open_thought(reply: str) -> str:
    """The reply as it reads after a chat template that opened the thought."""
    return f"<think>{reply}"
