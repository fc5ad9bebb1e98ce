"""Results go to stdout and messages to stderr, as UTF-8 that a terminal cannot mistake."""

import io
import json
import re
import sys
from typing import Any

_CONTROLS = r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]"


def use_utf8() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")


def printable(text: str) -> str:
    """Text from a user or a model, with control characters spelt out as JSON spells them."""
    return re.sub(_CONTROLS, lambda found: f"\\u{ord(found[0]):04x}", text)


def tell(message: str) -> None:
    print(printable(message), file=sys.stderr)


def print_json(value: Any) -> None:
    print(printable(json.dumps(value, indent=2, ensure_ascii=False, allow_nan=False)))
