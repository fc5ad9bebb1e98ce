"""Rate limits, secrets, endless bodies and scarce resources."""

import socket
import subprocess
import sys
import threading
from itertools import pairwise, repeat

import pytest

from maze_test import evaluate
from maze_test.evaluation._models import _endpoint, _stream, _transport
from tests import command
from tests.evaluation.support import TASK, eval_args, in_turn, lines_of, right
from tests.model_server import EVENT_STREAM, ModelServer, Raw, events, failure

FIRST_BACKOFF = _endpoint._FIRST_BACKOFF
pytestmark = pytest.mark.usefixtures("no_guess_floor")


def test_a_wait_in_the_body_is_obeyed(cli):
    details = [{"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": "0.5s"}]
    with ModelServer(in_turn(Raw(429, [{"error": {"code": 429, "details": details}}]))) as server:
        cli(*eval_args(server, n=1))
    assert server.requests[1].time - server.requests[0].time >= 0.5
    assert lines_of()[0]["status"] == "complete"


def test_the_default_retries_of_a_bare_429_outlast_a_minute(monkeypatch):
    waits, backoff = [], _endpoint._backoff
    monkeypatch.setattr(_endpoint, "_FIRST_BACKOFF", FIRST_BACKOFF)
    monkeypatch.setattr(_endpoint, "_backoff", lambda state: waits.append(backoff(state)) or 0)
    with ModelServer(lambda _: failure(429, "slow down")) as server:
        evaluate("m", TASK, n=1, base_url=server.base_url)
    assert sum(waits[: len(server.requests) - 1]) > 61


@pytest.mark.slow
def test_requests_are_spaced_and_retries_count(cli):
    with ModelServer(in_turn(failure(500, "oops"))) as server:
        cli(*eval_args(server, "--requests-per-minute", 300, n=4))
    times = sorted(request.time for request in server.requests)
    assert len(times) == 8
    # The first may be late, since it opens the connection.
    assert sum(b - a for a, b in pairwise(times[1:])) > 0.2 * 5


@pytest.mark.parametrize(
    ("status", "chunk", "headers", "words"),
    [
        (200, b" " * 2**20, {}, "the limit of 32 MiB"),
        (200, b"data: " * 2**18, EVENT_STREAM, "the limit of 32 MiB"),
        (200, events({"choices": [{"delta": {"content": "a" * 2**20}}]}), EVENT_STREAM, "32 MiB"),
        (200, b": %b\n\n" % (b"." * 2**20), EVENT_STREAM, "the limit of 40 MiB"),
        (400, b"no " * 2**16, {}, "HTTP 400: no no"),
    ],
    ids=["body", "line", "text", "comments", "error"],
)
def test_an_endless_body_is_one_error(monkeypatch, status, chunk, headers, words):
    monkeypatch.setattr(_stream, "_MOST_STREAMED", 40 * 2**20)
    with ModelServer(lambda _: Raw(status, repeat(chunk), headers)) as server:
        (result,) = evaluate("m", TASK, n=1, base_url=server.base_url).results
    assert words in result.response.error.message
    assert len(server.requests) == 1


@pytest.mark.skipif(sys.platform != "linux", reason="reads Linux's socket options")
def test_connections_are_kept_alive(monkeypatch):
    seen, keep_alive = [], _transport._keep_alive

    async def noted(event, details):
        await keep_alive(event, details)
        if event.endswith("connect_tcp.complete"):
            connection = details["return_value"].get_extra_info("socket")
            seen.append(connection.getsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE))
            seen.append(connection.getsockopt(socket.IPPROTO_TCP, socket.TCP_KEEPIDLE))

    monkeypatch.setattr(_transport, "_keep_alive", noted)
    with ModelServer(right) as server:
        evaluate("m", TASK, n=1, base_url=server.base_url)
    assert seen == [1, 30]


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX limits")
@pytest.mark.slow
def test_running_out_of_descriptors_is_not_blamed_on_the_server():
    import resource

    release = threading.Event()
    with ModelServer(lambda request: release.wait(1) or right(request)) as server:
        args = eval_args(server, "--concurrency", 40, n=40)
        message = command.error_of(
            *args, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (30, 30))
        )
        release.set()
    assert "run out of file descriptors: lower --concurrency" in message


@pytest.mark.slow
def test_the_first_call_can_come_from_three_threads_at_once():
    script = """
import sys, threading
from concurrent.futures import ThreadPoolExecutor
import maze_test
sys.setswitchinterval(1e-5)
together = threading.Barrier(3)
def work(_):
    together.wait()
    return maze_test.evaluate("m", sys.argv[1], n=3, base_url=sys.argv[2]).results
assert all(r.correct for results in ThreadPoolExecutor(3).map(work, range(3)) for r in results)
assert sum(thread.name == "maze-test" for thread in threading.enumerate()) == 1
"""
    with ModelServer(right) as server:
        subprocess.run([sys.executable, "-c", script, TASK.name, server.base_url], check=True)
