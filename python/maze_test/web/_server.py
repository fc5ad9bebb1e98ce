"""Listens, and runs the playground until it is stopped."""

from __future__ import annotations

import ipaddress
import socket
from collections.abc import Sequence

import uvicorn

from maze_test.errors import OptionError
from maze_test.task.options import describe
from maze_test.web._app import create_app, host_name


class Playground:
    """Holds its port from the start, so `url` can be opened before `run` is called."""

    def __init__(self, host: str, port: int, allowed: Sequence[str], seconds: float) -> None:
        names = [host.lower(), *map(_allowed_name, allowed)]
        self._socket = _listen(host, port)
        bound, port = self._socket.getsockname()[:2]
        address = ipaddress.ip_address(bound)
        self.is_local = address.is_loopback
        if not self.is_local:
            names.append(socket.gethostname().lower())
        shown = "localhost" if address.is_unspecified else host
        self.url = f"http://[{shown}]:{port}/" if ":" in shown else f"http://{shown}:{port}/"
        self._app = create_app(names, seconds)

    def run(self) -> None:
        config = uvicorn.Config(
            self._app,
            # h11 bounds the size of a request's head, which the other parser does not.
            http="h11",
            ws="none",
            workers=1,
            proxy_headers=False,
            server_header=False,
            log_level="error",
            timeout_graceful_shutdown=1,
        )
        with self._socket:
            uvicorn.Server(config).run([self._socket])


def _allowed_name(text: str) -> str:
    if name := host_name(text) or host_name(f"[{text}]"):
        return name
    raise OptionError(f"--allow-host takes one name, such as box.example, not {describe(text)}")


def _listen(host: str, port: int) -> socket.socket:
    try:
        found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
    except (OSError, ValueError):
        raise OptionError(f"--host must name this machine, not {describe(host)}") from None
    family, *_, address = min(found, key=lambda entry: entry[0] != socket.AF_INET)
    try:
        return socket.create_server(address, family=family)
    except OSError as error:
        cause = str(error.strerror).partition(" (while")[0]
        raise OptionError(
            f"cannot listen on {host}, port {port}: {cause}; choose another --port or --host"
        ) from None
