"""`eval`, `report` and `horizon` against llama.cpp. `scripts/test-llama-cpp` runs this file.

The model is too small to solve anything, so a grammar or the template gives it its words.
"""

import json
import os
import subprocess
import time
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import ProxyHandler, build_opener

import pytest

from maze_test import load_task
from maze_test.evaluation import read_run
from tests.evaluation.support import lines_of, refusal
from tests.model_server import unused_base_url

KEY = "key-of-this-test"
CONTEXT = 2048
WALK = ("--task", "maze-track", "--rules", "warps", "--rows", 3, "--cols", 3)
"""The shortest prompts, since reading them takes most of the time."""
QUESTION = (*WALK, "--moves", 2, "--legs", 1)
EPISODE = (*WALK, "--moves", 2, "--legs", 2, "--turns")
ITEMS = list(load_task("maze-track", rules="warps", rows=3, cols=3, moves=2, legs=1).items(2))
ONE_STATE = '<answer>{"cell": "A1"}</answer>'
NEVER_STOP = ("--max-tokens", 4, "--extra-body", '{"ignore_eos": true}')
FORMS = [[], ["--stream"], ["--api", "responses"], ["--api", "responses", "--stream"]]

pytestmark = pytest.mark.usefixtures("no_guess_floor")


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    url, log = unused_base_url(), tmp_path_factory.mktemp("llama") / "server.log"
    command = [os.environ["LLAMA_SERVER"], "--model", os.environ["LLAMA_MODEL"], "--alias", "m"]
    command += ["--host", "127.0.0.1", "--port", str(urlsplit(url).port), "--api-key", KEY]
    command += ["--ctx-size", str(CONTEXT), "--parallel", "1", "--offline", "--no-ui"]
    command += ["--chat-template-file", str(Path(__file__).with_name("template.jinja"))]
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


@pytest.fixture
def ask(cli, url):
    def run(*flags, n=1, output="run.jsonl", command="eval"):
        return cli(command, *flags, "-n", n, "--model", "m", "--base-url", url, "-o", output)

    return run


def saying(text):
    """A grammar that leaves the model this one reply."""
    return "--extra-body", json.dumps({"grammar": f"root ::= {json.dumps(text)}"})


def test_two_runs_are_made_stopped_by_a_budget_resumed_and_compared(cli, ask):
    flags = [*QUESTION, *saying(ITEMS[0].answer), "--concurrency", 1]
    assert "budget" in ask(*flags, "--max-total-tokens", 100, n=2, output="a.jsonl").stderr
    assert len(lines_of("a.jsonl")) == 1
    assert ask(*flags, n=2, output="a.jsonl").returncode == 0
    assert ask(*QUESTION, *NEVER_STOP, n=2, output="b.jsonl").returncode == 0

    report = json.loads(cli("report", "a.jsonl", "b.jsonl", "--json").stdout)
    forced, cut_off = report["runs"]
    assert (forced["completion"], forced["correct"]["mean"], forced["notes"]) == (1, 0.5, [])
    assert (cut_off["statuses"]["truncated"], cut_off["tokens"]["completion"]) == (2, 8)
    assert report["pairs"][0]["correct"]["mean"] == 0.5


def test_the_key_is_needed_and_can_come_in_a_header(ask, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "another-key")
    assert "refused the key" in refusal(ask(*QUESTION))
    assert ask(*QUESTION, *NEVER_STOP, "--header", f"Authorization=Bearer {KEY}").returncode == 0


def test_the_horizon_is_a_bound_where_truncation_is_the_limit(ask):
    found = json.loads(ask(*WALK, *NEVER_STOP, "--json", n=3, command="horizon").stdout)
    assert sum(point["truncated"] for point in found["points"]) == 3
    assert (found["horizon50"]["moves"], found["horizon50"]["limit"]) == (None, "truncation")


@pytest.mark.parametrize("form", FORMS, ids=" ".join)
def test_every_form_gives_the_reply_its_limits_and_the_refusal_of_an_image(ask, form):
    ask(*QUESTION, *form, *saying(ITEMS[0].answer), output="a.jsonl")
    ask(*QUESTION, *form, *NEVER_STOP, output="b.jsonl")
    (forced,), (cut_off,) = lines_of("a.jsonl"), lines_of("b.jsonl")
    assert (forced["reply"], forced["score"]["correct"]) == (ITEMS[0].answer, True)
    assert 100 < forced["usage"]["prompt"] < CONTEXT
    assert (cut_off["status"], cut_off["usage"]["completion"]) == ("truncated", 4)
    assert "the last error was context" in refusal(ask("--moves", 10_000, *form))
    assert lines_of()[0]["attempts"] == 1
    assert "cannot see images" in refusal(ask(*QUESTION, *form, "--map-format", "image"))


def test_an_episode_is_played_with_cached_tokens_and_replayed(cli, ask):
    assert ask(*EPISODE, *saying(ONE_STATE)).returncode == 0
    (result,) = read_run("run.jsonl").results
    first, second = result.turns
    assert (result.status, result.replies) == ("complete", [ONE_STATE] * 2)
    assert second.usage["cached"] >= first.usage["prompt"] - 1
    assert not second.may_be_cut
    assert cli("verify", "run.jsonl").returncode == 0


@pytest.mark.parametrize("form", [form for form in FORMS if form != ["--stream"]], ids=" ".join)
def test_an_episode_is_played_by_tool_calls_with_its_reasoning(ask, form):
    # The template opens the call, since the server takes no grammar beside tools.
    call = json.dumps({"name": "reply", "arguments": {"text": ONE_STATE}})
    prefill = {"prefill": f"<think>Go on.</think><tool_call>{call[:-2]}"}
    extra = json.dumps({"tool_choice": "required", "chat_template_kwargs": prefill})
    ask(*EPISODE, *form, "--tools", "--temperature", 0, "--max-tokens", 32, "--extra-body", extra)
    (result,) = read_run("run.jsonl").results
    first, second = result.turns
    assert (result.status, result.replies) == ("complete", [ONE_STATE] * 2)
    assert (first.reasoning, second.reasoning_sent, second.attempts) == ("Go on.", True, 1)
    # The cache reaches past the thought only if the server was sent that again.
    assert second.usage["cached"] >= first.usage["prompt"] - 1


def test_a_call_is_put_together_from_a_streams_fragments(ask):
    # A chat stream leaves out what the template began, so the model copies the call itself.
    call = json.dumps({"name": "reply", "arguments": {"text": "A1"}})
    prefill = {"prefill": f"<think>{call}\n{call}</think><tool_call>{call[:10]}"}
    extra = {"tool_choice": "required", "chat_template_kwargs": prefill}
    flags = ["--stream", "--tools", "--temperature", 0, "--max-tokens", 20]
    ask(*QUESTION, *flags, "--extra-body", json.dumps(extra))
    (line,) = lines_of()
    assert line["toolCalls"][0]["function"] == {"name": "reply", "arguments": '{"text": "A1"}'}
    assert line["reply"] == "A1"


def test_a_direct_run_stops_at_the_servers_reasoning(ask):
    extra = json.dumps({"chat_template_kwargs": {"prefill": "<think>Go on.</think>"}})
    flags = [*WALK, "--moves", 2, "--direct", "--max-tokens", 2, "--extra-body", extra]
    assert "reasons before it replies" in refusal(ask(*flags))
