"""Takes the one value out of a reply's final answer."""

from __future__ import annotations

import json
import re

from maze_test.replies import FinalAnswer, undress

_LABEL = re.compile(
    r"(?:(?:so|thus|therefore|hence),? )?(?:(?:the|my|its) )?"
    r"(?:(?:final|missing|correct|right|whole|full|required|corresponding) )?"
    r"(?:answer|token)(?: for the gap| for \W{0,3}\w+\W{0,3}?)?[*_]*(?: ?[:=]| is\b:?)"
    r"|(?:所以|因此)?,?(?:最终|缺失的|对应的|正确的?)?(?:答案|代号)[*_ ]*(?::|[是为]:?)",
    re.IGNORECASE,
)
_LINE_MARK = re.compile(r"^(?:#{1,6}|[>-]) ")
_REMARK = re.compile(r" ?\(| [-—] |—")
_LONGEST_REMARK = 200
# Any word can be a token, so a remark with other words than these may offer a second one.
_REMARK_WORD = re.compile(
    "and|as|both|completes|contains|decodes|english|entry|fills|for|from|gap|has|in|is|its?|"
    "letters?|maps|means|meaning|missing|of|pangram|plain|provides|represents|row|sentence|"
    "stands|supplies|table|that|the|this|to|token|which|with|word"
)
_DOUBT = re.compile("[?或不非]|可能|也许|大概|还是")
_JSON_KEYS = ("answer", "token")


def strict_value(found: FinalAnswer) -> str:
    text = found.text.strip()
    return text.rpartition("\n")[2].strip() if found.form == "text" else text


def lenient_value(found: FinalAnswer, plain_word: str) -> str:
    """Without its dressing, its label, and a remark that names no other word than `plain_word`."""
    text = _json_value(found.text) if found.form == "json" else found.text
    if found.form == "text":
        lines = (line for line in reversed(text.splitlines()) if line.strip(" \t`$*-_\\[]"))
        text = next(lines, "")
    text = " ".join(undress(_LINE_MARK.sub("", text.strip())).split())
    if label := _LABEL.match(text):
        text = undress(text[label.end() :])
    value, *remark = _REMARK.split(text, maxsplit=1)
    return undress(value) if remark and _only_explains(remark[0], plain_word) else text


def _only_explains(remark: str, plain_word: str) -> bool:
    if len(remark) > _LONGEST_REMARK or _DOUBT.search(remark):
        return False
    words = re.findall("[a-z]{2,}", remark.lower())
    if words in ([], [plain_word]):
        return True
    return len(words) > 1 and all(map(_REMARK_WORD.fullmatch, set(words) - {plain_word}))


def _json_value(text: str) -> str:
    """The one token of an object such as {"answer": "fox"}, or else the text, which is wrong."""
    try:
        pairs = json.loads(text, object_pairs_hook=tuple)
        (value,) = {value for name, value in pairs if name.lower() in _JSON_KEYS}
    except (ValueError, TypeError, AttributeError, RecursionError):
        return text
    return value if isinstance(value, str) else text
