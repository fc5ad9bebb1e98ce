"""The part of a reply that counts."""

import re
from typing import Literal, NamedTuple

from maze_test import _core
from maze_test.replies._dressing import undress

Form = Literal["block", "open-block", "boxed", "json", "text", "abstained", "none"]

_LONGEST_NULL = 40
"""Characters of a `null` with all its dressing."""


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
        and (content if strict else undress(content).lower()) == "null"
    ):
        return FinalAnswer("abstained", "")
    return FinalAnswer(form, text)


def with_open_thought(reply: str) -> str:
    """The reply as it reads after a chat template that opened the thought."""
    return f"<think>{reply}"
