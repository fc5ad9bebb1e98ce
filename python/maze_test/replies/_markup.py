"""Takes Markdown, LaTeX and typography off a value. Every pattern here runs in linear time."""

import json
import re

from maze_test import _core

_DEEPEST_COMMAND = 4

# Patterns are text, for `re` to compile on first use: most replies need none of them.
_COMMAND = r"\\(?:text[a-z]{0,6}|math[a-z]{2,4}|boxed|fbox|mbox|boldsymbol|underline) ?\{([^{}]*)\}"
_LATEX_LAYOUT = (
    r"\\begin\{\w{1,12}\*?\}(?:\{[lcr| ]{1,24}\})?|\\end\{\w{1,12}\*?\}"
    r"|\\(?:left|right|hline|q?quad|displaystyle)\b|\\[()\[\],;:! ]"
)
_FENCE_NAME = (
    r"(?:[a-z]{1,12}(?=\n(?!```|~~~)\s{0,8}\S)"
    r"|(?:json5?|jsonc|text|txt|plaintext|python|markdown|yaml|latex)\b(?=\s))?"
)
_MARKUP = (
    rf"```{_FENCE_NAME}|~~~{_FENCE_NAME}|~~[^~\n]+~~|\*\*|`|\$"
    r"|</?(?:b|i|u|em|strong|code|pre|br) ?/?>"
    r"|<\|[\w▁]{1,24}\|>|</s>|<eos>|<(?:start|end)_of_turn>"  # special tokens that a server left in
)
_EDGES = " \t\r\n*_\"'"
_SHOWN = 60


def strip_markup(text: str) -> str:
    """Take the Markdown, LaTeX, quotes and full stop off one value, and narrow its characters.

    Markup inside the value leaves a space, so that `**1**8` is never 18.
    """
    text = text.strip()
    if text.isascii():
        if text.isalnum():
            return text
    else:
        text = _core.narrowed(text)
    return blank_markup(text).lstrip(_EDGES).rstrip(_EDGES + ".")


def blank_markup(text: str) -> str:
    """Put a space for each piece of markup. The text's own characters stay as they are."""
    text = without_latex(text).replace("{,}", ",")
    return re.sub(_MARKUP, " ", text) if any(mark in text for mark in "`~*$<") else text


def without_latex(text: str) -> str:
    """Return the text that LaTeX would show, with a line for each row and `|` between columns."""
    if "\\" not in text:
        return text
    text = re.sub(r"(?<=\d)\\,(?=\d{3})", ",", text.replace("\\\\", "\n"))
    text = text.replace("\\{", "\x02").replace("\\}", "\x03").replace("\\_", "_")
    text = re.sub(_LATEX_LAYOUT, " ", text)
    for _ in range(_DEEPEST_COMMAND):
        text, changes = re.subn(_COMMAND, r" \1 ", text)
        if not changes:
            break
    # An ampersand aligns, except where it is all that parts two columns.
    text = re.sub(r"(?m)^ {0,16}&|& ?(?=[:=])|(?<=[:=,]) {0,4}&", " ", text).replace("&", "|")
    return text.replace("\x02", "{").replace("\x03", "}")


def excerpt(text: str) -> str:
    """Shorten a text that could not be read, and make it fit for any file."""
    text = text.strip()
    text = text if len(text) <= _SHOWN else text[: _SHOWN - 1] + "…"
    return text.encode(errors="replace").decode()


def unquoted(text: str) -> str:
    """Return the inside of a string in JSON's or Python's quotes, or any other text as it is."""
    if len(text) < 2 or text[0] != text[-1] or text[0] not in "\"'":
        return text
    if "\\" not in text:
        return text if text[0] in text[1:-1] else text[1:-1]
    try:
        inside = str(json.loads(f'"{text[1:-1]}"', strict=False))
    except ValueError:
        return text if text[0] in text[1:-1] else text[1:-1]
    return inside.encode(errors="replace").decode()


def with_plain_breaks(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def with_plain_numbering(text: str) -> str:
    """Put `1.` for `1、` at the start of a line, since `、` is a comma elsewhere."""
    if "、" not in text:
        return text
    return re.sub(r"(\n[^\w\n]{0,8}[\d一二三四五六七八九十]{1,4})、", r"\1. ", f"\n{text}")[1:]
