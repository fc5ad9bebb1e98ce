"""The part of a reply that counts."""

import re
from collections.abc import Callable, Sequence

from maze_test.replies._markup import strip_markup
from maze_test.replies._prose import later_answers
from maze_test.replies._scanner import FinalAnswer, scanner
from maze_test.replies._tool_calls import unescaped, without_call

WholeValue = Callable[[FinalAnswer], object]
"""What an answer says, if it is a whole answer to the task, and otherwise None."""

_NONE = FinalAnswer("none", "")
_LONGEST_NULL = 40
"""Characters of a `null` with all its formatting."""
_BOX_START, _BOX_END = "<|begin_of_box|>", "<|end_of_box|>"


def final_answer(
    reply: str,
    prompt: str,
    strict: bool,
    names: Sequence[str] = (),
    whole: WholeValue | None = None,
) -> FinalAnswer:
    """The last final answer outside reasoning, other turns and any echo of `prompt`.

    Under `strict` the form is `block`, `abstained` or `none`. Otherwise, a block or box gives way
    to a later answer that `whole` accepts and that the reply announces: as its answer, as a
    correction, or by one of the `names` of what was asked for, as in "the final route is".
    """
    if not strict and "\x1b" in reply:  # a terminal's colour and cursor codes
        reply = re.sub(r"\x1b\[[\d;?]{0,24}[A-Za-z]", "", reply)
    found, after = _marked(reply, prompt, strict)
    if whole and after and not after.isspace():
        found = _replacement(found, after, prompt, names, whole) or found
    content = found.text.strip().lstrip("\ufeff")
    if not content:
        return _NONE
    if (
        len(content) <= _LONGEST_NULL
        and (content if strict else strip_markup(content).lower()) == "null"
    ):
        return FinalAnswer("abstained", "")
    return found


def _marked(reply: str, prompt: str, strict: bool) -> tuple[FinalAnswer, str]:
    """The last marked answer, and the words after it."""
    # GLM's marks are formatting inside a block, and a box outside one.
    has_box = "|" in reply and _BOX_START in reply
    plain = reply.replace(_BOX_START, "").replace(_BOX_END, "") if has_box else reply
    marked = scanner().final_answer(plain, prompt, strict)
    if has_box and marked and marked.form not in ("block", "open-block") and _BOX_END in reply:
        boxed = reply.replace(_BOX_START, "\\boxed{").replace(_BOX_END, "}")
        marked = scanner().final_answer(boxed, prompt, strict)
    if marked is None:
        return _NONE, ""
    form, text = marked.form, marked.text
    if not strict and form != "text":
        text = without_call(text) if form == "json" else without_call(unescaped(text))
    return FinalAnswer(form, text), marked.after


def _replacement(
    earlier: FinalAnswer, after: str, prompt: str, names: Sequence[str], whole: WholeValue
) -> FinalAnswer | None:
    """The last whole answer in the text `after`. One that only repeats replaces nothing."""
    for later, is_explicit in later_answers(after, prompt, names):
        if (value := whole(later)) is not None:
            known = whole(earlier)
            if is_explicit or known is None:
                return None if value == known else later
    return None
