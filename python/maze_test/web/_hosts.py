"""Refuses foreign Host headers, so that a site cannot point its own name at the playground."""

from __future__ import annotations

import re
from collections.abc import Collection

from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

_LOOPBACK = ("localhost", "127.0.0.1", "::1")
_HOST = re.compile(r"(?:\[([0-9a-f:.]+)\]|([\w.-]+))(?::\d{1,5})?", re.ASCII)
_REFUSAL = "Unknown Host header. To serve under this name, start with --allow-host NAME.\n"


def host_name(host: str) -> str | None:
    """The name or address in `NAME`, `NAME:PORT` or `[ADDRESS]:PORT`."""
    found = _HOST.fullmatch(host.lower())
    return found and (found[1] or found[2].removesuffix("."))


class KnownHosts:
    """Unlike Starlette's own check, this knows the address at which a request arrived."""

    def __init__(self, app: ASGIApp, names: Collection[str]) -> None:
        self._app = app
        self._names = {*_LOOPBACK, *names}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        app = self._app
        if scope["type"] != "lifespan":
            name = host_name(Headers(scope=scope).get("host", ""))
            if name not in self._names and name != scope["server"][0]:
                app = PlainTextResponse(_REFUSAL, 400)
        await app(scope, receive, send)
