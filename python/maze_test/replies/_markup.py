"""Takes Markdown, LaTeX and typography off a value. Every pattern here runs in linear time."""

import re

_PLAIN_CHARACTERS = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | str.maketrans(
    "。、−–‑“”‘’「」『』【】«»\u3000\xa0\u2009\u202f",
    '.,---""\'\'""""""""    ',
    "\u200b\u2060\ufeff\ufe0f",
)
_DEEPEST_COMMAND = 4

# Patterns are text, for `re` to compile on first use: most replies need none of them.
_COMMAND = r"\\(?:text[a-z]{0,6}|math[a-z]{2,4}|boxed|fbox|mbox|boldsymbol|underline) ?\{([^{}]*)\}"
_LATEX_LAYOUT = (
    r"\\begin\{\w{1,12}\*?\}(?:\{[lcr| ]{1,24}\})?|\\end\{\w{1,12}\*?\}"
    r"|\\(?:left|right|hline|q?quad|displaystyle)\b|\\[()\[\],;:! ]"
)
_MARKUP = (
    r"```[a-z]{1,12}(?=\n(?!```)\s{0,8}\S)"
    r"|```(?:(?:json5?|jsonc|text|txt|plaintext|python|markdown|yaml|latex)\b(?=\s))?"
    r"|~~[^~\n]+~~|\*\*|[`$]|</?(?:b|i|u|em|strong|code|pre|br) ?/?>"
    r"|<\|[\w▁]{1,24}\|>|</s>|<eos>|<(?:start|end)_of_turn>"  # special tokens that a server left in
)
_EDGES = " \t\r\n*_\"'"


def strip_markup(text: str) -> str:
    """One value without the Markdown, LaTeX, quotes and full stop round it, in plain characters.

    Markup inside the value leaves a space, so that `**1**8` is never 18.
    """
    text = text.strip()
    if text.isascii():
        if text.isalnum():
            return text
    else:
        text = text.translate(_PLAIN_CHARACTERS)
    return blank_markup(text).lstrip(_EDGES).rstrip(_EDGES + ".")


def blank_markup(text: str) -> str:
    """The text with a space for each piece of markup. Its own characters stay as they are."""
    return re.sub(_MARKUP, " ", without_latex(text).replace("{,}", ","))


def without_latex(text: str) -> str:
    """The text that LaTeX would show, with a line for each row and `|` between columns."""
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
