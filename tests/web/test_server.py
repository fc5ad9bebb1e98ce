"""How the server starts, stops, and stays responsive."""

import json
import signal
import sys
import time
from contextlib import ExitStack, suppress
from urllib.parse import urlsplit

import psutil
import pytest

from maze_test._util import extras
from maze_test.cli import main
from maze_test.web._app import MOST_BYTES
from tests.command import error_of
from tests.web.support import ENDLESS, JSON, serving


def workers_of(server):
    children = psutil.Process(server.process.pid).children()
    return [child for child in children if "--pipe" in child.cmdline()]  # not loky's helpers


def start_endless_work(server, stack):
    connection = stack.enter_context(server.connect())
    connection.request("POST", "/api/question", json.dumps({"settings": ENDLESS}), JSON)
    return connection


def test_it_listens_on_loopback(server):
    sockets = psutil.Process(server.process.pid).net_connections()
    assert [each.laddr.ip for each in sockets if each.status == "LISTEN"] == ["127.0.0.1"]


@pytest.mark.parametrize(
    ("host", "status"),
    [
        *[(host, 200) for host in ("localhost", "LOCALHOST.:1", "[::1]:80", "box.example")],
        *[(host, 400) for host in ("other.example", "localhost.other.example", "192.0.2.1", "")],
        *[(host, 400) for host in ("localhost:1@other.example", "localhost:x", "[::2]")],
    ],
)
def test_only_known_host_headers_are_answered(server, host, status):
    for method, path, body in (("GET", "/", None), ("POST", "/api/answer", "{}")):
        found, text = server.request(method, path, body, JSON | {"Host": host})
        assert found == status
        assert ("--allow-host" in text) == (status == 400)


@pytest.mark.parametrize("path", ["/assets/form.js", "/../pyproject.toml", "/_app.py", "/api/x"])
def test_no_path_gives_a_file(server, path):
    assert server.request("GET", path)[0] == 404


def test_an_oversized_request_is_refused_before_it_is_read(server):
    status, text = server.request("POST", "/api/score", None, JSON | {"Content-Length": 10**12})
    assert (status, json.loads(text)["error"]) == (413, "a request can have up to 2,097,152 bytes")


def test_the_limit_holds_for_a_request_of_unstated_length(server):
    for size, status in ((MOST_BYTES, 200), (MOST_BYTES + 1, 413)):
        assert server.request("POST", "/api/score", iter([b"{}".ljust(size)]))[0] == status


@pytest.mark.parametrize("kind", ["text/plain", "application/x-www-form-urlencoded", ""])
def test_what_another_sites_page_could_post_is_refused(server, kind):
    assert server.request("POST", "/api/answer", "{}", {"Content-Type": kind})[0] == 415


@pytest.mark.parametrize(
    "body",
    [
        *[b"", b"\xff", b"[]", b"[" * 100_000, b'{"settings": []}', b'{"settings": {"seed": 1}}'],
        *[b'{"replies": [1]}', b'{"reader": []}', b'{"settings": {"\\ud800": "\\ud800"}}'],
    ],
    ids=lambda body: str(body[:30]),
)
def test_a_malformed_request_gets_a_message(server, body):
    status, text = server.request("POST", "/api/score", body)
    assert status == 400
    assert json.loads(text)["error"]


def test_long_work_holds_up_nobody_and_ends_with_its_request(server):
    with ExitStack() as stack:
        start_endless_work(server, stack)
        assert server.ask("question", {})["prompt"]
        start_endless_work(server, stack)
        assert server.request("GET", "/")[0] == 200
        for _ in range(30):
            start_endless_work(server, stack)
        assert server.request("GET", "/")[0] == 200
        assert "busy" in server.ask("question", {}, 503)["error"]
    assert server.request("GET", "/")[0] == 200
    assert server.ask("question", {})["prompt"]
    assert len(workers_of(server)) <= 2


@pytest.mark.slow
def test_work_is_stopped_at_the_timeout():
    with serving("--timeout", "0.5") as server:
        assert "stopped after 0.5 s" in server.ask("question", ENDLESS, 504)["error"]
        assert not workers_of(server)


@pytest.mark.slow
def test_a_worker_that_dies_is_replaced():
    with serving("--timeout", "600") as server:
        server.ask("question", {})
        (worker,) = workers_of(server)
        worker.kill()
        assert "a worker process ended" in server.ask("question", {}, 500)["error"]
        assert server.ask("question", {})["prompt"]


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="no signals")
@pytest.mark.parametrize(("stop", "status"), [("SIGINT", 0), ("SIGTERM", -15)])
def test_stopping_leaves_no_process(stop, status):
    with serving() as server, ExitStack() as stack:
        start_endless_work(server, stack)
        while not (workers := workers_of(server)):
            time.sleep(0.02)
        server.process.send_signal(getattr(signal, stop))
        assert server.process.wait(60) == status
        assert not any(worker.is_running() for worker in workers)


@pytest.mark.slow
def test_a_worker_that_nobody_stops_ends_by_itself():
    with serving("--timeout", "600") as server, ExitStack() as stack:
        server.ask("question", {})
        (worker,) = workers_of(server)
        idle = worker.cpu_times().user
        start_endless_work(server, stack)
        while worker.cpu_times().user < idle + 0.1:
            time.sleep(0.02)
        server.process.kill()
        with suppress(psutil.NoSuchProcess):
            for _ in range(3000):
                if worker.status() == psutil.STATUS_ZOMBIE:
                    break
                time.sleep(0.02)
            else:
                worker.kill()
                pytest.fail("the worker outlived its server")


def test_a_port_in_use_is_named(server):
    port = urlsplit(server.url).port
    assert f"cannot listen on 127.0.0.1, port {port}" in error_of("serve", "--port", port)


def test_bad_flags_and_a_missing_extra_are_named(capsys, monkeypatch):
    assert main(["serve", "--allow-host", "*"]) == 1
    assert "--allow-host takes one name" in capsys.readouterr().err
    assert main(["serve", "--host", "a..b"]) == 1
    assert "--host must name this machine" in capsys.readouterr().err
    monkeypatch.setattr(extras, "find_spec", lambda _: None)
    assert main(["serve"]) == 1
    assert "[web]" in capsys.readouterr().err
