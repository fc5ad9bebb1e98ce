"""Rate limits, secrets, endless bodies and scarce resources."""

import json
import socket
import subprocess
import sys
import threading
from itertools import pairwise, repeat
from pathlib import Path
from urllib.parse import quote

import pytest

from maze_test import evaluate
from maze_test.evaluation._models import _endpoint, _stream, _transport
from maze_test.evaluation._models._refusals import RequestError
from tests import command
from tests.evaluation.support import ITEMS, TASK, eval_args, in_turn, lines_of, refusal, right
from tests.model_server import EVENT_STREAM, ModelServer, Raw, Reply, events, failure

KEY, TOKEN = "sk-abc/def+0123456789", "gateway/token-98765"


def test_a_wait_in_the_body_is_obeyed(cli):
    details = [{"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": "0.5s"}]
    with ModelServer(in_turn(Raw(429, [{"error": {"code": 429, "details": details}}]))) as server:
        cli(*eval_args(server, n=1))
    assert server.requests[1].time - server.requests[0].time >= 0.5
    assert lines_of()[0]["status"] == "complete"


def test_the_default_retries_of_a_bare_429_outlast_a_minute(monkeypatch):
    monkeypatch.undo()
    monkeypatch.setattr(_endpoint.random, "uniform", min)
    retries = range(_endpoint.CONNECTION["retries"].default)
    assert sum(_endpoint._backoff(RequestError("rate-limit", ""), n) for n in retries) > 61


def test_requests_are_spaced_and_retries_count(cli):
    with ModelServer(in_turn(failure(500, "oops"))) as server:
        cli(*eval_args(server, "--requests-per-minute", 300, n=4))
    times = sorted(request.time for request in server.requests)
    assert len(times) == 8
    # The first may be late, since it opens the connection.
    assert sum(b - a for a, b in pairwise(times[1:])) > 0.2 * 5


@pytest.mark.parametrize("flags", [[], ["--stream"], ["--api", "responses"]])
def test_no_secret_is_written_or_shown_however_a_server_repeats_it(cli, monkeypatch, flags):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)

    def respond(request):
        echo = f"{request.headers['authorization']} {request.headers['x-token'].split()[1]}"
        escaped = echo.replace("/", "\\/")
        forms = " ".join([echo, escaped, json.dumps(escaped), quote(echo, safe="")])
        if request.prompt == ITEMS[0].prompt:
            return Raw(200, f'{{"echo": "{escaped}"}}'.encode())
        if request.prompt == ITEMS[1].prompt:
            return Raw(400, forms.encode())
        return Reply(forms, forms, reasoning=forms)

    with ModelServer(respond) as server:
        result = cli(
            *eval_args(server, "--header", f"X-Token=Bearer {TOKEN}", "--retries", 0, *flags)
        )
    assert cli("report", "run.jsonl", "--html", "page.html").returncode == 0
    written = result.stdout + result.stderr + "".join(p.read_text() for p in Path().iterdir())
    assert all("[key]" in json.dumps(line) for line in lines_of())
    assert "0123456789" not in written
    assert "98765" not in written


def test_a_header_replaces_the_clients_own_and_never_spoils_an_answer():
    headers = {"authorization": "Basic a=b", "X-Title": "answer"}
    with ModelServer(right) as server:
        run = evaluate("m", TASK, n=1, base_url=server.base_url, headers=headers)
    assert server.requests[0].headers["authorization"] == "Basic a=b"
    assert run.results[0].reply == ITEMS[0].answer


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
def test_running_out_of_descriptors_is_not_blamed_on_the_server():
    import resource

    release = threading.Event()
    with ModelServer(lambda request: release.wait(60) and right(request)) as server:
        args = eval_args(server, "--concurrency", 40, n=40)
        message = command.error_of(
            *args, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (30, 30))
        )
        release.set()
    assert "run out of file descriptors: lower --concurrency" in message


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


def test_a_redirect_does_not_carry_a_header_away(cli):
    with ModelServer(right) as other:
        moved = Raw(307, b"", {"Location": f"{other.base_url}/chat/completions"})
        with ModelServer(lambda _: moved) as server:
            assert "HTTP 307" in refusal(cli(*eval_args(server, "--header", f"X-Token={TOKEN}")))
            assert other.requests == []
            assert cli(*eval_args(server)).returncode == 0
