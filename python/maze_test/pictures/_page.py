"""Builds a page that is one file: it loads nothing, and runs no script but its own."""

from __future__ import annotations

import json
from base64 import b64encode
from collections.abc import Mapping, Sequence
from hashlib import sha256
from html import escape
from pathlib import Path
from typing import Any

from maze_test._util.catalogue import Catalogues
from maze_test._util.terminal import printable

ASSETS = Path(__file__).with_name("assets")
WORDS = Catalogues(__file__)
_SHARED = ("page.css", "replay.css", "dom.js", "view.js", "map.js", "panels.js", "replay.js")
_ICON = (
    "data:image/svg+xml,%3Csvg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 16 16'%3E"
    "%3Cpath d='M6 2h8v12h-4V6H6v4M2 2v12h4' fill='none' stroke='%234338ca' stroke-width='2' "
    "stroke-linecap='round' stroke-linejoin='round'/%3E%3C/svg%3E"
)


def shortened(text: str, most: int, language: object) -> str:
    """Cut the middle out of a text of over `most` characters. The end holds a reply's answer."""
    if len(text) <= most:
        return text
    gap = WORDS[language]["page"]["cut"].format(n=f"{len(text) - most:,}")
    return f"{text[: most // 2]}\n\n{gap}\n\n{text[-(most // 2) :]}"


def text(value: object) -> str:
    """Escape any value, for the text of an element or a quoted attribute."""
    return escape(printable(str(value)))


def page(
    title: str,
    language: str,
    body: str,
    data: Mapping[str, Any],
    assets: Sequence[Path],
    *,
    served: bool = False,
) -> str:
    """Wrap the HTML `body` in a page. Scripts find `data` as `DATA`.

    Only a page that is `served` may call its server.
    """
    files = [*(ASSETS / name for name in _SHARED), *assets]
    style, script = (
        "".join(file.read_text(encoding="utf-8") for file in files if file.suffix == suffix)
        for suffix in (".css", ".js")
    )
    policy = (
        f"default-src 'none'; script-src {_digest(script)}; style-src {_digest(style)}; "
        "img-src data:; base-uri 'none'; form-action 'none'"
    ) + ("; connect-src 'self'" if served else "")
    # With no "<" in it, no text can end the element or open a comment.
    payload = json.dumps(data, separators=(",", ":"), allow_nan=False).replace("<", "\\u003c")
    # A served page chooses its language by script, so without one it cannot know the reader's.
    spoken = WORDS.languages if served else [language]
    no_script = " ".join(WORDS[each]["page"]["noScript"] for each in spoken)
    return f"""<!doctype html>
<html lang="{text(language)}">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{text(title)}</title>
<link rel="icon" href="{_ICON}">
<style>{style}</style>
</head>
<body>
{body}
<noscript>{text(no_script)}</noscript>
<script type="application/json" id="data">{payload}</script>
<script>{script}</script>
</body>
</html>
"""


def _digest(source: str) -> str:
    return f"'sha256-{b64encode(sha256(source.encode()).digest()).decode()}'"
