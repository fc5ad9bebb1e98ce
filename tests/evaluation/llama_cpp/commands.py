"""`eval`, `report` and `horizon` against llama.cpp. `scripts/test-llama-cpp` runs this file.

The model is too small to solve anything, so no test depends on what it chooses to say.
"""

import json
import os
import subprocess
import time
from contextlib import suppress
from urllib.parse import urlsplit
from urllib.request import ProxyHandler, build_opener

import pytest

from maze_test.evaluation import read_run
from tests.evaluation.support import ITEMS, eval_args, lines_of, refusal
from tests.model_server import unused_base_url

KEY = "key-of-this-test"
CONTEXT = 2048
ONE_STATE = '<answer>{"cell": "A1", "blocked": 0}</answer>'
NEVER_STOP = ("--max-tokens", 4, "--extra-body", '{"ignore_eos": true}')
SMALL_MAZE = ("--rows", 7, "--cols", 7, "--complexity", "basic")
SHORT_TEXT = ("--map-format", "grid", "--move-format", "compact")


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    url, log = unused_base_url(), tmp_path_factory.mktemp("llama") / "server.log"
    command = [os.environ["LLAMA_SERVER"], "--model", os.environ["LLAMA_MODEL"], "--alias", "m"]
    command += ["--host", "127.0.0.1", "--port", str(urlsplit(url).port), "--api-key", KEY]
    command += ["--ctx-size", str(CONTEXT), "--parallel", "1", "--offline", "--no-ui"]
    command += ["--threads", "1"]  # more threads spin against each other on a busy machine
    with log.open("wb") as output, subprocess.Popen(command, stderr=output) as server:
        try:
            deadline = time.monotonic() + 300
            while not is_up(url):
                assert server.poll() is None, log.read_text()
                assert time.monotonic() < deadline, log.read_text()
                time.sleep(0.2)
            yield url
        finally:
            server.kill()


def is_up(url):
    with suppress(OSError), build_opener(ProxyHandler({})).open(f"{url}/health", timeout=10):
        return True
    return False


@pytest.fixture(autouse=True)
def key(isolated, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)


def test_two_runs_are_made_resumed_and_compared(cli, url):
    # The grammar leaves the model one reply, which is right for the first item only.
    grammar = json.dumps({"grammar": f"root ::= {json.dumps(ITEMS[0].answer)}"})
    for n in (1, 2):
        assert cli(*eval_args(url, "--extra-body", grammar, n=n, output="a.jsonl")).returncode == 0
    assert cli(*eval_args(url, *NEVER_STOP, n=2, output="b.jsonl")).returncode == 0
    assert [line["reply"] for line in lines_of("a.jsonl")] == [ITEMS[0].answer] * 2
    assert [line["finishReason"] for line in lines_of("b.jsonl")] == ["length"] * 2

    report = json.loads(cli("report", "a.jsonl", "b.jsonl", "--json").stdout)
    forced, cut_off = report["runs"]
    assert (forced["completion"], forced["correct"]["mean"]) == (1, 0.5)
    assert (cut_off["statuses"]["truncated"], cut_off["tokens"]["completion"]) == (2, 8)
    assert 200 < cut_off["tokens"]["prompt"] < 2 * CONTEXT
    assert report["pairs"][0]["correct"]["mean"] == 0.5


def test_a_prompt_past_the_context_is_an_error_without_a_retry(cli, url):
    result = cli("eval", "--moves", 1000, "-n", 1, *eval_args(url)[5:])
    assert "the last error was context" in refusal(result)
    assert read_run("run.jsonl").results[0].response.attempts == 1


def test_a_wrong_key_stops_the_run(cli, url, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "another-key")
    assert "refused the key" in refusal(cli(*eval_args(url)))


def test_the_horizon_is_a_bound_where_truncation_is_the_limit(cli, url):
    flags = [*SMALL_MAZE, *SHORT_TEXT, *NEVER_STOP, *eval_args(url)[5:]]
    horizon = json.loads(cli("horizon", "-n", 3, *flags, "--json").stdout)
    assert [(p["moves"], p["truncated"]) for p in horizon["points"]] == [(10, 1), (20, 1), (40, 1)]
    assert (horizon["horizon50"]["moves"], horizon["horizon50"]["limit"]) == (None, "truncation")


FORMS = [["--stream"], ["--api", "responses"], ["--api", "responses", "--stream"]]


@pytest.mark.parametrize("form", FORMS, ids=" ".join)
def test_every_form_gives_the_reply_its_tokens_and_its_limits(cli, url, form):
    grammar = json.dumps({"grammar": f"root ::= {json.dumps(ITEMS[0].answer)}"})
    cli(*eval_args(url, *form, "--extra-body", grammar, n=1, output="a.jsonl"))
    cli(*eval_args(url, *form, *NEVER_STOP, n=1, output="b.jsonl"))
    (forced,), (cut_off,) = lines_of("a.jsonl"), lines_of("b.jsonl")
    assert (forced["reply"], forced["score"]["correct"]) == (ITEMS[0].answer, True)
    assert 100 < forced["usage"]["prompt"] < CONTEXT
    assert (cut_off["status"], cut_off["usage"]["completion"]) == ("truncated", 4)
    too_long = cli("eval", "--moves", 1000, "-n", 1, *form, *eval_args(url)[5:])
    assert "the last error was context" in refusal(too_long)


def test_the_key_can_come_in_a_header(cli, url, monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY")
    header = ["--header", f"Authorization=Bearer {KEY}"]
    assert cli(*eval_args(url, *header, *NEVER_STOP, n=1)).returncode == 0


def test_an_episode_is_played_with_cached_tokens_and_replayed(cli, url):
    grammar = json.dumps({"grammar": f"root ::= {json.dumps(ONE_STATE)}"})
    flags = ["--task", "maze-track", "--rules", "walls", "--moves", 300, "--legs", 3, "--turns"]
    assert (
        cli("eval", *flags, "-n", 1, "--extra-body", grammar, *eval_args(url)[5:]).returncode == 0
    )
    (result,) = read_run("run.jsonl").results
    assert (result.status, result.replies) == ("complete", [ONE_STATE] * 3)
    first, second, third = (turn.usage for turn in result.turns)
    assert first["prompt"] < second["prompt"] < third["prompt"]
    assert third["cached"] >= second["prompt"] - 1
    assert "0 of 1 scores changed" in cli("score", "--run", "run.jsonl").stderr
