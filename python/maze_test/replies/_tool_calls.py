"""Takes an answer out of the tool call that holds it."""

import json
import re

from maze_test.replies._scanner import object_members

_ARGUMENTS = ("arguments", "parameters", "args", "input")
_CALL_KEYS = frozenset((*_ARGUMENTS, "name", "type", "id", "call_id", "index", "tool", "function"))
_HAS_ARGUMENTS = re.compile(rf"(?:{'|'.join(_ARGUMENTS)})[\"']? ?:")
_DEEPEST = 3


def without_call(text: str) -> str:
    """The arguments of `{"name": …, "arguments": …}`, as an object or a string. Or else `text`."""
    if not _HAS_ARGUMENTS.search(text, 0, 400):
        return text
    members = object_members(text, True)
    for _ in range(_DEEPEST):
        inner = dict(members)
        if isinstance(calls := inner.get("tool_calls"), str):
            members = object_members(calls, True)
        elif isinstance(function := inner.get("function"), list):
            members = function
        elif _CALL_KEYS.issuperset(inner):
            given = [value for key, value in members if key in _ARGUMENTS]
            return _without_wrapper(_as_text(given[0])) if len(given) == 1 else text
    return text


def _without_wrapper(arguments: str) -> str:
    """An answer that is JSON itself comes as a string, under the tool's one parameter."""
    match object_members(arguments, True):
        case [(_, str(value))] if value.startswith(('"[{', '"{')):
            return _as_text(value)
    return arguments


def _as_text(value: object) -> str:
    if isinstance(value, list):
        return "{" + ", ".join(f'"{key}": {_as_member(it)}' for key, it in value) + "}"
    text = str(value)
    return _decoded(text[1:-1]) if text.startswith(('"', "'")) else text


def _as_member(value: object) -> str:
    return value if isinstance(value, str) else _as_text(value)


def unescaped(text: str) -> str:
    """A block that stood inside a JSON string, without that string's escapes."""
    for _ in range(_DEEPEST):
        # LaTeX has other letters after its backslashes.
        is_escaped = '\\"' in text or ("\\n" in text and "{" not in text)
        if not is_escaped or re.search(r'\n|\\(?![n"\\]|u[\da-fA-F]{4})', text):
            break
        text = _decoded(text)
    return text


def _decoded(inside: str) -> str:
    try:
        return str(json.loads(f'"{inside}"', strict=False)).encode(errors="replace").decode()
    except ValueError:
        return inside
