"""Takes values out of JSON as models write it, and out of the calls and keys that wrap them."""

import json
import re

from maze_test import _core
from maze_test.replies._markup import unquoted
from maze_test.replies._words import objection, pattern, words

_ARGUMENTS = ("arguments", "parameters", "args", "input", "function", "tool_calls")
_CALL_KEYS = frozenset((*_ARGUMENTS, "name", "type", "id", "call_id", "index", "tool"))
_DEEPEST_WRAPPER = 6
_DEEPEST_JSON = 16
"""More brackets inside one another could overflow the stack of a thread."""


def members_of(text: str) -> list[tuple[str, str]]:
    """Split an object or a list into keys and texts. A comment that hedges stays with its value."""
    return [
        (key, f"{value} {note}" if note and objection("", note.strip("/*# ")) else value)
        for key, value, note in _core.json_members(text)
    ]


def is_wrapper(key: str) -> bool:
    """Check whether a key holds a whole answer or value, as `finalState` and `total` do."""
    said = re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", unquoted(f'"{key[:200]}"')).lower()
    return bool(pattern("<wrappers>$").search(said)) and not pattern("<qualifiers>").search(said)


def is_valid(text: str) -> bool:
    """Check whether a text is JSON by the standard, and is not nested too deeply."""
    brackets = re.sub(r'"(?:[^"\\]|\\.?)*"?|[^][{}"]+', "", text)
    brackets = brackets.replace("{", "[").replace("}", "]")
    for _ in range(_DEEPEST_JSON):
        brackets = brackets.replace("[]", "")
    try:
        return not brackets and json.loads(text, parse_int=str, parse_constant=int) is not None
    except ValueError:
        return False


def unescaped(text: str) -> str:
    """Undo the escapes of a block that stood inside a JSON string."""
    for _ in range(_DEEPEST_WRAPPER):
        is_escaped = '\\"' in text or ("\\n" in text and "{" not in text)
        # LaTeX has other letters after its backslashes.
        if not is_escaped or re.search(r'\n|(?<!\\)"|\\(?![n"\\]|u[\da-fA-F]{4})', text):
            break
        text = unquoted(f'"{text}"')
    return text


def without_call(text: str) -> str:
    """Take the arguments out of a tool call. Any other text comes back as it is."""
    if not any(key in text for key in _ARGUMENTS):
        return text
    for depth in range(_DEEPEST_WRAPPER):
        members = _leading_object(text)
        given = [value for key, value in members if key in _ARGUMENTS]
        if len(given) == 1 and _CALL_KEYS.issuperset(key for key, _ in members):
            text = unquoted(given[0])
            if "tool_calls" in dict(members):
                text = text.removeprefix("[")
        elif depth and len(members) == 1 and members[0][1].startswith(('"[{', '"{')):
            text = unquoted(members[0][1])  # JSON in a string, under the tool's one parameter
        else:
            break
    return text


def under_key(text: str, names: tuple[str, ...], is_cut: bool) -> str | None:
    """Return what an object holds under `answer` or one of the `names`. Two values are a choice."""
    keys, lower = (*words("answer keys"), *names), text.lower()
    if "\\u" not in lower and not any(key in lower for key in keys):
        return None
    members = _leading_object(text if is_cut else f"{text}\n")
    for wanted in keys:
        values = [value for key, value in members if key.endswith(wanted)]
        if wanted in names:  # `"moves": 28` and `"path": [[1, 2]]` only describe the answer
            values = [value for value in values if re.search(r"[^\W\d]", value)]
        if values:
            return "\nor\n".join(dict.fromkeys(map(_as_lines, values)))
    return None


def _leading_object(text: str) -> list[tuple[str, str]]:
    """Split the object that a text starts with, fenced or not, into lower-case keys and texts."""
    opening = re.match(r"\s{0,64}(?:(?:```|~~~)\w{0,8}\s{0,64})?(?=\{)", text)
    members = _core.json_members(text[opening.end() :]) if opening else []
    return [(unquoted(f'"{key}"').lower(), value) for key, value, _ in members[:100]]


def _as_lines(literal: str) -> str:
    """Turn a string, or a list of strings, into lines. Anything else stays as it was written."""
    items = [it for _, it, _ in _core.json_members(literal)] if literal.startswith("[") else []
    if items and all(it.startswith(('"', "'")) for it in items):
        return "\n".join(map(unquoted, items))
    return "null" if literal == "None" else unquoted(literal)
