"""Makes text from a user or a model safe for a terminal, a page or a picture."""

import re

_CONTROLS = r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"


def printable(text: str) -> str:
    """With control characters, and what UTF-8 or XML cannot hold, spelt as JSON spells them."""
    return re.sub(_CONTROLS, lambda found: f"\\u{ord(found[0]):04x}", text)
