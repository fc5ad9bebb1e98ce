"""The part of a reply that counts, and one value without its dressing."""

import re
import unicodedata
from typing import Literal, NamedTuple

Form = Literal["block", "open-block", "boxed", "json", "text", "abstained", "none"]


class FinalAnswer(NamedTuple):
    """`text` keeps its white space and lines, and is empty for `abstained` and `none`."""

    form: Form
    text: str


def final_answer(reply: str, prompt: str, strict: bool) -> FinalAnswer:
    """The last final answer outside reasoning and outside any echo of `prompt`."""
    text = reply.rpartition("</think>")[2]
    if "<think>" in text:
        return FinalAnswer("none", "")
    if prompt.strip():
        text = text.replace(prompt.strip(), "")
    form: Form = "text"
    if "<answer>" in text:
        text, closed, _ = text.rpartition("<answer>")[2].partition("</answer>")
        form = "block" if closed else "open-block"
    elif boxes := re.findall(r"\\boxed\{([^{}]*)\}", text):
        form, text = "boxed", boxes[-1]
    if not text.strip() or (strict and form != "block"):
        return FinalAnswer("none", "")
    if form != "text" and text.strip() == "null":
        return FinalAnswer("abstained", "")
    return FinalAnswer(form, text)


def undress(text: str) -> str:
    """One value without the Markdown, LaTeX, quotes and full stop round it."""
    return unicodedata.normalize("NFKC", text).strip(" \t\r\n*`$\"'.。")
