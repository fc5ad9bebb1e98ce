"""Makes one try through the official client, and reads its body within a limit."""

from __future__ import annotations

import asyncio
import socket
from collections.abc import Callable, Iterator
from contextlib import suppress
from importlib import import_module
from typing import Any

import openai

from maze_test.evaluation._models._model import stop_if_out_of_descriptors
from maze_test.evaluation._models._options import Address
from maze_test.evaluation._models._refusals import RequestError
from maze_test.evaluation._models._responses import MOST_BYTES, http_error, parse_body, too_large
from maze_test.evaluation._models._stream import EventStream

# Each major version of the client has an HTTP library of its own.
httpx = import_module(openai.DefaultAsyncHttpxClient.__bases__[0].__module__.partition(".")[0])

_CONNECT_SECONDS = 10.0
_REQUESTS_A_CLIENT = 8
"""A client's cost for each request grows with its connections, so the load is spread."""
_LONGEST_ERROR = 2**20
_KEEPALIVE = {"TCP_KEEPIDLE": 30, "TCP_KEEPALIVE": 30, "TCP_KEEPINTVL": 15, "TCP_KEEPCNT": 8}
"""NATs drop a connection after two silent minutes. macOS has the second name for the first."""


class Transport:
    """Posts requests to one address. `on_token` is called for each piece of a streamed text."""

    def __init__(self, address: Address, timeout: float, on_token: Callable[[], object]) -> None:
        self._address, self._timeout, self._on_token = address, timeout, on_token
        self._tls = httpx.create_ssl_context()  # each client would spend 40 ms on its own
        self._clients = [self._new_client()]
        self._free_places = self._clients * _REQUESTS_A_CLIENT
        """Each client is listed once for every further request that it may take."""
        self._posts: set[asyncio.Task[object]] = set()

    async def post(self, path: str, body: dict[str, Any]) -> object:
        """Give the JSON of the whole response, also of a streamed one, or raise `RequestError`."""
        if not self._free_places:
            self._clients.append(self._new_client())
            self._free_places = self._clients[-1:] * _REQUESTS_A_CLIENT
        client = self._free_places.pop()
        post = asyncio.create_task(self._post(client, path, body))
        self._posts.add(post)
        post.add_done_callback(self._forget)
        try:
            # The client's own timeout is for each read, which a trickle of spaces never reaches.
            done, _ = await asyncio.wait([post], timeout=self._timeout)
            if not done:
                raise RequestError("timeout", f"no reply within {self._timeout:g} s")
            return post.result()
        finally:
            post.cancel()
            self._free_places.append(client)

    async def close(self) -> None:
        # The HTTP library can swallow a cancellation while it connects, so it is repeated.
        while self._posts:
            for post in self._posts:
                post.cancel()
            await asyncio.wait(self._posts, timeout=0.05)
        for client in self._clients:
            await client.close()

    def _new_client(self) -> openai.AsyncOpenAI:
        return openai.AsyncOpenAI(
            base_url=self._address.url,
            default_query=self._address.query,
            api_key=self._address.key or "none",  # the client insists; a local server ignores it
            max_retries=0,
            timeout=openai.Timeout(None, connect=_CONNECT_SECONDS),
            http_client=openai.DefaultAsyncHttpxClient(
                verify=self._tls,
                # A redirect to another host loses the key, but would carry other headers there.
                follow_redirects=not self._address.headers,
                event_hooks={"request": [self._prepare], "response": [self._raise_refusal]},
            ),
        )

    async def _prepare(self, request: Any) -> None:
        request.headers.update(self._address.headers)
        # Socket options need a transport of our own, which would turn off the proxy variables.
        request.extensions["trace"] = _keep_alive

    async def _raise_refusal(self, response: Any) -> None:
        """Raise for an error status before the client can read its body without a limit."""
        if response.is_success or (response.has_redirect_location and not self._address.headers):
            return
        body = bytearray()
        with suppress(httpx.HTTPError):  # the status says enough
            async for chunk in response.aiter_bytes():
                body += chunk
                if len(body) > _LONGEST_ERROR:
                    break
        raise http_error(response.status_code, response.headers, bytes(body))

    async def _post(self, client: openai.AsyncOpenAI, path: str, body: dict[str, Any]) -> object:
        try:
            # The typed calls would raise on, or drop, the odd shapes that must be told apart.
            response = await client.post(path, body=body, cast_to=httpx.Response, stream=True)
            try:
                return await self._read(response, bool(body.get("stream")))
            finally:
                await response.aclose()
        except (openai.APIConnectionError, httpx.HTTPError, OSError) as error:
            raise _connection_error(error) from None

    async def _read(self, response: Any, asked_to_stream: bool) -> object:
        may_stream = asked_to_stream or "event-stream" in response.headers.get("content-type", "")
        body, stream = bytearray(), None
        try:
            async for chunk in response.aiter_bytes():
                # Some servers ignore the request for a stream, and some mislabel one.
                if may_stream and stream is None and chunk.strip():
                    may_stream = not chunk.lstrip().startswith((b"{", b"[", b"<"))
                    stream = EventStream(self._on_token) if may_stream else None
                if stream is None:
                    body += chunk
                    if len(body) > MOST_BYTES:
                        raise too_large(MOST_BYTES)
                    continue
                stream.feed(chunk)
                if stream.ended:
                    break
        except httpx.HTTPError:
            if stream is None or not stream.has_finished:
                raise
        return parse_body(body) if stream is None else stream.whole()

    def _forget(self, post: asyncio.Task[object]) -> None:
        self._posts.discard(post)
        if not post.cancelled():
            post.exception()  # or asyncio would print it, for a request that was given up


async def _keep_alive(event: str, details: dict[str, Any]) -> None:
    if event.endswith("connect_tcp.complete"):
        connection = details["return_value"].get_extra_info("socket")
        with suppress(OSError):
            connection.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
            for name, value in _KEEPALIVE.items():
                if hasattr(socket, name):
                    connection.setsockopt(socket.IPPROTO_TCP, getattr(socket, name), value)


def _connection_error(error: BaseException) -> RequestError:
    chain = list(_causes(error))
    for cause in chain:
        if isinstance(cause, RequestError):  # the client wraps what a hook raises
            return cause
        stop_if_out_of_descriptors(cause)
    names = {type(cause).__name__ for cause in chain[:2]}
    unreachable = names & {"ConnectError", "ConnectTimeout", "ProxyError"}
    inner = error.__cause__ or error
    detail = str(inner) or type(inner).__name__
    return RequestError("unreachable" if unreachable else "connection", detail)


def _causes(error: BaseException, depth: int = 10) -> Iterator[BaseException]:
    yield error
    for inner in (error.__cause__ or error.__context__, *getattr(error, "exceptions", ())):
        if inner is not None and depth:
            yield from _causes(inner, depth - 1)
