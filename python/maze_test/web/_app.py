"""The playground's addresses, and what they refuse."""

from __future__ import annotations

import asyncio
import json
import re
from collections.abc import AsyncIterator, Callable, Collection
from concurrent.futures import BrokenExecutor
from contextlib import asynccontextmanager
from functools import partial
from typing import Any

from starlette.applications import Starlette
from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import HTMLResponse, PlainTextResponse, Response
from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Scope, Send

from maze_test.errors import MazeTestError
from maze_test.web import _views
from maze_test.web._page import playground_page, translated
from maze_test.web._settings import BadSetting
from maze_test.web._workers import Busy, Workers

MOST_BYTES = 2 * 2**20
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "frame-ancestors 'none'",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}
_VIEWS = (_views.question, _views.play, _views.score, _views.answer)
_LOOPBACK = ("localhost", "127.0.0.1", "::1")
_HOST = re.compile(r"(?:\[([0-9a-f:.]+)\]|([\w.-]+))(?::\d{1,5})?", re.ASCII)
_UNKNOWN_HOST = "Unknown Host header. To serve under this name, start with --allow-host NAME.\n"


def create_app(hosts: Collection[str], seconds: float) -> Starlette:
    """Make an app that answers to loopback and `hosts`, and gives a request up to `seconds`."""
    page, workers = playground_page(MOST_BYTES), Workers(seconds)

    async def show_page(_: Request) -> Response:
        return HTMLResponse(page, headers=_HEADERS)

    @asynccontextmanager
    async def lifespan(_: Starlette) -> AsyncIterator[None]:
        try:
            yield
        finally:
            workers.close()

    routes = [
        Route(f"/api/{view.__name__}", partial(_call, workers, view), methods=["POST"])
        for view in _VIEWS
    ]
    return Starlette(
        routes=[Route("/", show_page), *routes],
        middleware=[Middleware(_KnownHosts, names=hosts)],
        lifespan=lifespan,
    )


def host_name(host: str) -> str | None:
    """Return the name or address in `NAME`, `NAME:PORT` or `[ADDRESS]:PORT`."""
    found = _HOST.fullmatch(host.lower())
    return found and (found[1] or found[2].removesuffix("."))


class _KnownHosts:
    """Refuses foreign Host headers, so that a site cannot point its own name at the playground.

    Unlike Starlette's own check, this knows the address at which a request arrived.
    """

    def __init__(self, app: ASGIApp, names: Collection[str]) -> None:
        self._app = app
        self._names = {*_LOOPBACK, *names}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        app = self._app
        if scope["type"] != "lifespan":
            name = host_name(Headers(scope=scope).get("host", ""))
            if name not in self._names and name != scope["server"][0]:
                app = PlainTextResponse(_UNKNOWN_HOST, 400)
        await app(scope, receive, send)


async def _call(workers: Workers, view: Callable[[Any], Any], request: Request) -> Response:
    """Answer a request with what a worker's `view` returns, or else with why it cannot."""
    language = "en"

    def refusal(status: int, cause: object, **more: str) -> Response:
        return _json({"error": translated(str(cause), language), **more}, status)

    try:
        fields = _views.read_request(await _body(request))
        language = fields.ui
        return _json(await _while_wanted(request, workers.run(view, fields)))
    except HTTPException as error:
        return refusal(error.status_code, error.detail)
    except BadSetting as error:
        return refusal(400, error, setting=error.name)
    except MazeTestError as error:
        return refusal(400, error)
    except asyncio.TimeoutError:
        advice = "ask for less, use the command, or raise --timeout"
        return refusal(504, f"stopped after {workers.seconds:g} s: {advice}")
    except Busy:
        return refusal(503, "the playground is busy: try again shortly")
    except BrokenExecutor:
        return refusal(500, "a worker process ended, perhaps for want of memory")
    except (ClientDisconnect, asyncio.CancelledError):
        # The page has gone, or the server is stopping and would print a traceback.
        return refusal(503, "the request was dropped")


async def _body(request: Request) -> bytes:
    # Another site's page cannot send this type without a consent that we never give.
    if request.headers.get("content-type", "").split(";")[0].strip().lower() != "application/json":
        raise HTTPException(415, "a request's type must be application/json")
    too_large = HTTPException(413, f"a request can have up to {MOST_BYTES:,} bytes")
    if int(request.headers.get("content-length", 0)) > MOST_BYTES:
        raise too_large
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > MOST_BYTES:
            raise too_large
    return bytes(body)


async def _while_wanted(request: Request, work: Any) -> Any:
    """Await `work`, and cancel it if the page drops the request, which frees the worker."""
    result, leaving = asyncio.ensure_future(work), asyncio.ensure_future(request.receive())
    try:
        await asyncio.wait([result, leaving], return_when=asyncio.FIRST_COMPLETED)
        if not result.done():
            raise ClientDisconnect
        return result.result()
    finally:
        result.cancel()
        leaving.cancel()


def _json(value: Any, status: int = 200) -> Response:
    # In ASCII, since a reply may hold a lone surrogate.
    content = json.dumps(value, separators=(",", ":"), allow_nan=False)
    return Response(content, status, _HEADERS, "application/json")
