"""What is sent to an endpoint, and what each of its faults leads to."""

import json
import threading
import time
from email.utils import formatdate
from itertools import pairwise
from pathlib import Path

import pytest

from maze_test import evaluate
from maze_test.evaluation import read_run
from maze_test.evaluation._models import _endpoint
from tests.evaluation.support import (
    ANSWERS,
    ITEMS,
    TASK,
    eval_args,
    in_turn,
    lines_of,
    refusal,
    right,
)
from tests.model_server import DROP, ModelServer, Raw, Reply, failure, unused_base_url

pytestmark = pytest.mark.usefixtures("no_guess_floor")

KEY = "sk-secret-0123456789abcdef"
TOO_LARGE = "'max_tokens' or 'max_completion_tokens' is too large: 9. The context length is 8."
OVER_THE_CONTEXT = "The maximum context length is 8192. You asked for 700 + {} in the completion."


def completion(message, finish_reason="stop", **more):
    return Raw(200, {"choices": [{"message": message, "finish_reason": finish_reason}]} | more)


def test_only_the_model_and_the_prompt_are_sent(cli):
    with ModelServer(right) as server:
        result = cli(*eval_args(server, "--concurrency", 1, "--json"))
    assert [request.body for request in server.requests] == [
        {"model": "m", "messages": [{"role": "user", "content": item.prompt}]} for item in ITEMS[:3]
    ]
    assert json.loads(result.stdout)["runs"][0]["correct"]["mean"] == 1


def test_every_given_setting_is_sent_and_stored(cli):
    flags = ["--system", "Be brief.", "--max-tokens", 77, "--temperature", 0]
    flags += ["--reasoning-effort", "high", "--extra-body", '{"top_k": 5}']
    with ModelServer(right) as server:
        assert cli(*eval_args(server, *flags, n=1)).returncode == 0
    assert server.requests[0].body == {
        "model": "m",
        "messages": [
            {"role": "system", "content": "Be brief."},
            {"role": "user", "content": ITEMS[0].prompt},
        ],
        "max_tokens": 77,
        "temperature": 0,
        "reasoning_effort": "high",
        "top_k": 5,
    }
    stored = {"system": "Be brief.", "maxTokens": 77, "temperature": 0, "extraBody": {"top_k": 5}}
    assert stored.items() <= lines_of(kind="run")[0]["settings"].items()


def test_the_whole_response_is_stored(cli):
    usage = {"prompt_tokens": 7, "completion_tokens": 9}
    usage["completion_tokens_details"] = {"reasoning_tokens": 4}
    message = {"content": f" {ITEMS[0].answer}\r\n", "reasoning": "so far"}
    with ModelServer(lambda _: completion(message, usage=usage, model="m-2")) as server:
        cli(*eval_args(server, n=1))
    (line,) = lines_of()
    assert (line["reply"], line["reasoning"]) == (message["content"], "so far")
    assert (line["finishReason"], line["servedModel"]) == ("stop", "m-2")
    assert line["usage"] == {"prompt": 7, "completion": 9, "reasoning": 4}
    assert line["seconds"] > 0
    assert line["score"]["correct"] is True


@pytest.mark.parametrize(
    ("usage", "completion_tokens", "reasoning"),
    [
        ({"completion_tokens": 90, "reasoning_tokens": 40, "total_tokens": 100}, 90, 40),
        ({"completion_tokens": 50, "reasoning_tokens": 40, "total_tokens": 100}, 90, 40),
        ({"completion_tokens": 10, "reasoning_tokens": 80}, 90, 80),
        ({"completion_tokens": 50, "total_tokens": 100}, 90, 40),
        ({"completion_tokens": 50, "cached_tokens": 40, "total_tokens": 100}, 50, None),
    ],
)
def test_reasoning_tokens_are_counted_once(usage, completion_tokens, reasoning):
    body = completion({"content": "?"}, usage=usage | {"prompt_tokens": 10})
    with ModelServer(lambda _: body) as server:
        read = evaluate("m", TASK, n=1, base_url=server.base_url).results[0].response.usage
    assert (read["completion"], read.get("reasoning")) == (completion_tokens, reasoning)


@pytest.mark.parametrize(
    ("ending", "tokens", "status"),
    [(" Wait, no", 9, "truncated"), (" Thanks.", 8, "complete"), ("\n", 9, "complete")],
)
def test_a_reply_that_breaks_off_at_the_limit_is_cut_off_here_and_in_a_file(
    cli, ending, tokens, status
):
    body = completion({"content": ITEMS[0].answer + ending}, usage={"completion_tokens": tokens})
    with ModelServer(lambda _: body) as server:
        cli(*eval_args(server, "--max-tokens", 9, n=1))
    Path("items.jsonl").write_text(json.dumps(ITEMS[0].to_dict()))
    Path("replies.jsonl").write_text(json.dumps({"id": ITEMS[0].id, "response": body.body}))
    files = ["--items", "items.jsonl", "--replies", "replies.jsonl"]
    (score,) = json.loads(cli("score", *files, "--max-tokens", 9, "--json").stdout)["scores"]
    assert lines_of()[0]["status"] == score["status"] == status


@pytest.mark.parametrize(
    ("key", "statuses"),
    [(json.dumps, ["complete"] * 3), (lambda body: 0, ["complete", "error", "error"])],
    ids=["by body", "by prompt"],
)
def test_samples_miss_a_cache_and_its_copies_are_no_samples(key, statuses):
    cache = {}

    def respond(request):
        fresh = completion({"content": ITEMS[0].answer}, id=f"{len(cache):020}")
        return cache.setdefault(key(request.body), fresh)

    with ModelServer(respond) as server:
        for samples in (2, 3):
            where = {"base_url": server.base_url, "output": "a.jsonl", "concurrency": 1}
            run = evaluate("m", TASK, n=1, samples=samples, **where)
    assert [result.status for result in run.results] == statuses


def test_an_endpoint_that_refuses_the_mark_of_a_sample_is_asked_without_it():
    with ModelServer(lambda r: failure(400, "no") if "user" in r.body else right(r)) as server:
        run = evaluate("m", TASK, n=2, samples=3, base_url=server.base_url, concurrency=1)
    assert ([result.correct for result in run.results], len(server.requests)) == ([True] * 6, 7)


PARTS = [
    {"type": "thinking", "thinking": [{"type": "text", "text": "so"}]},
    {"type": "text", "text": "a"},
    {"type": "text", "text": "b"},
]
BROKEN_UTF8 = b'{"choices": [{"message": {"content": "a\xe4"}}], "usage": {"prompt_tokens": "x"}}'


@pytest.mark.parametrize(
    ("response", "reply", "reasoning"),
    [
        (completion({"content": PARTS}), "ab", "so"),
        (completion({"content": None, "refusal": "No."}), "No.", None),
        (Reply(None, reasoning=ITEMS[0].answer), None, ITEMS[0].answer),
        (Raw(200, BROKEN_UTF8, {"Content-Type": "text/plain"}), "a\ufffd", None),
    ],
)
def test_odd_shapes_are_read_and_reasoning_earns_nothing(cli, response, reply, reasoning):
    with ModelServer(lambda _: response) as server:
        cli(*eval_args(server, n=1))
    (line,) = lines_of()
    assert (line["reply"], line["reasoning"], line["status"]) == (reply, reasoning, "no-answer")


@pytest.mark.parametrize(
    "respond",
    [
        lambda request: Reply(right(request), "length"),
        lambda request: Reply(None, "length", reasoning=right(request)),
        lambda request: Reply(right(request), "MAX_TOKENS"),
        lambda request: Reply(right(request), "model_length"),
        lambda request: Reply(right(request), "max_tokens"),
        lambda request: Reply(right(request), "model_context_window_exceeded"),
        lambda request: Reply(right(request), "repetition"),
        lambda _: completion(None, "length"),
        lambda _: failure(400, "Could not finish the message because max_tokens was reached."),
    ],
)
def test_a_cut_off_reply_earns_nothing_and_is_not_retried(cli, respond):
    with ModelServer(respond) as server:
        cli(*eval_args(server))
        summary = json.loads(cli(*eval_args(server, "--json")).stdout)["runs"][0]
    assert len(server.requests) == 3
    assert summary["statuses"]["truncated"] == 3
    assert summary["correct"]["mean"] == summary["reward"]["mean"] == summary["completion"] == 0
    assert set(summary["metrics"].values()) == {0}


TRANSIENT = [
    (failure(429, "slow down", headers={"Retry-After": "0.01"}), "rate-limit"),
    (failure(429, "too many tokens for the context window a minute"), "rate-limit"),
    (Raw(429, {"error": {"code": "1302", "message": "速率限制"}}), "rate-limit"),
    (failure(413, "Request too large (TPM)", code="rate_limit_exceeded"), "rate-limit"),
    (failure(500, "oops"), "server"),
    (Raw(503, b"<html>busy</html>"), "server"),
    (DROP, "connection"),
    (Raw(200, b'{"choi', {"Content-Length": 99, "Connection": "close"}), "connection"),
    (failure(200, "the provider failed"), "server"),
    (Raw(200, {"error": "overloaded", "choices": []}), "server"),
    (Raw(200, {"error": {"message": "busy", "code": 429}}), "rate-limit"),
    (failure(429, "Allocated quota exceeded.", code="insufficient_quota"), "rate-limit"),
    *(
        (Reply("half a rep", reason), "server")
        for reason in ("error", "abort", "server_interrupted", "network_error")
    ),
    (Reply("half a rep", "insufficient_system_resource"), "server"),
    (Raw(200, {"choices": []}), "bad-response"),
    (Raw(200, b"<html>hello</html>"), "bad-response"),
    (Raw(200, b"[" * 100_000), "bad-response"),
]


@pytest.mark.parametrize(("fault", "cause"), TRANSIENT)
@pytest.mark.slow
def test_a_transient_error_is_retried_then_an_error_then_retried_on_resume(cli, fault, cause):
    faulty = in_turn(*[fault] * 4)

    def respond(request):
        return (faulty if request.prompt == ITEMS[1].prompt else right)(request)

    with ModelServer(respond) as server:
        args = eval_args(server, "--retries", 2, "--json")
        first = json.loads(cli(*args).stdout)["runs"][0]
        failed = read_run("run.jsonl").results[1]
        second = json.loads(cli(*args).stdout)["runs"][0]
    assert (first["statuses"]["error"], first["errors"]) == (1, {cause: 1})
    assert first["correct"]["mean"] == first["completion"] == 1
    assert (failed.score, failed.response.attempts) == (None, 3)
    assert (second["results"], second["statuses"]["complete"]) == (3, 3)
    assert len(server.requests) == 2 + 3 + 2


def test_the_backoff_doubles(cli, monkeypatch):
    monkeypatch.setattr(_endpoint, "_FIRST_BACKOFF", 0.1)
    with ModelServer(in_turn(*[failure(500, "oops")] * 3)) as server:
        cli(*eval_args(server, n=1))
    waits = [later.time - earlier.time for earlier, later in pairwise(server.requests)]
    assert all(wait >= least for wait, least in zip(waits, (0.07, 0.14, 0.28), strict=True))


@pytest.mark.parametrize(
    "header",
    [
        lambda: {"Retry-After": "1"},
        lambda: {"retry-after-ms": "900"},
        lambda: {"Retry-After": formatdate(time.time() + 2, usegmt=True)},
    ],
)
@pytest.mark.slow
def test_retry_after_is_obeyed(cli, header):
    def respond(request):
        return (
            failure(429, "wait", headers=header()) if len(server.requests) == 1 else right(request)
        )

    with ModelServer(respond) as server:
        cli(*eval_args(server, n=1))
    assert server.requests[1].time - server.requests[0].time >= 0.85
    assert lines_of()[0]["status"] == "complete"


def test_a_slow_reply_times_out_as_an_error(cli):
    release = threading.Event()
    with ModelServer(lambda _: release.wait(10) and "late") as server:
        message = refusal(cli(*eval_args(server, "--timeout", 0.2, "--retries", 1, n=1)))
        release.set()
    assert "no reply within 0.2 s" in message
    assert (lines_of()[0]["error"]["cause"], lines_of()[0]["attempts"]) == ("timeout", 2)


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        (failure(400, "too big", code="exceed_context_size_error"), "context"),
        (failure(400, "too big", code="context_length_exceeded"), "context"),
        (Raw(400, {"message": "This model's maximum context length is 8 tokens."}), "context"),
        (failure(400, "prompt is too long: 9 tokens > 8 maximum"), "context"),
        (Raw(413, b"Request Entity Too Large"), "rejected"),
        (failure(413, "The prompt is too long."), "context"),
        (Raw(200, {"error": {"code": 400, "message": "over the context window"}}), "context"),
        (failure(400, "against the rules"), "rejected"),
        (failure(403, "flagged by moderation"), "rejected"),
        (failure(400, "Your request exceeded model token limit: 8192"), "context"),
        (failure(400, "Range of input length should be [1, 6000]"), "context"),
        (Raw(400, {"error": {"code": "1261", "message": "Prompt 超长"}}), "context"),
        (Raw(400, {"error": {"code": "1301", "message": "敏感内容"}}), "content-filter"),
        (failure(400, OVER_THE_CONTEXT.format(8000)), "context"),
        (failure(400, TOO_LARGE), "context"),  # since the first prompt left room for the limit
        (failure(400, "The prompt was filtered", code="content_filter"), "content-filter"),
        *(
            (Reply(ITEMS[1].answer, reason), "content-filter")
            for reason in ("content_filter", "content_filter: RECITATION", "sensitive", "refusal")
        ),
    ],
)
def test_a_refused_prompt_is_an_error_with_its_cause_and_no_retry(cli, fault, cause):
    with ModelServer(lambda r: fault if r.prompt == ITEMS[1].prompt else right(r)) as server:
        result = cli(*eval_args(server, "--concurrency", 1))
    assert (result.returncode, len(server.requests)) == (0, 3)
    assert [line["status"] for line in lines_of()] == ["complete", "error", "complete"]
    assert lines_of()[1]["error"]["cause"] == cause
    assert cause in result.stderr


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        (failure(401, f"Incorrect API key: {KEY}"), "refused the key in OPENAI_API_KEY"),
        (failure(403, "forbidden"), "refused the key"),
        (Raw(400, [{"error": {"message": "API key not valid."}}]), "refused the key"),
        (Raw(200, {"error": {"code": 401, "message": "no auth"}}), "refused the key"),
        (failure(404, "The model `m` does not exist"), "has no model 'm'"),
        (failure(400, "m is not a valid model ID"), "has no model 'm'"),
        (failure(429, "pay up", code="insufficient_quota"), "no credit or quota"),
        (failure(429, "daily limit", headers={"Retry-After": 86400}), "a wait of 86,400 s"),
        (
            failure(429, "", headers={"Retry-After": "Fri, 31 Dec 99999 23:59:59 GMT"}),
            "over a year",
        ),
        (failure(503, "", headers={"Retry-After": "9" * 400}), "over a year"),
        (failure(400, "Your credit balance is too low to access the API."), "no credit or quota"),
        (failure(429, "Free allocated quota exceeded."), "no credit or quota"),
        (Raw(429, {"error": {"code": "1113", "message": "已欠费"}}), "no credit or quota"),
        *(
            (failure(400, words), "lower --max-tokens")
            for words in (
                TOO_LARGE,
                OVER_THE_CONTEXT.format(8192),
                "max_tokens=9000 cannot be greater than max_model_len=max_total_tokens=8192.",
                "`max_tokens` must be less than or equal to `8192`, less than the `context_window`",
            )
        ),
    ],
)
def test_a_fault_of_the_whole_run_stops_it_early(cli, monkeypatch, fault, words):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    with ModelServer(lambda _: fault) as server:
        result = cli(*eval_args(server, "--concurrency", 4, n=40))
    assert words in refusal(result)
    assert len(result.stderr.splitlines()) == 2  # the options used, and the message
    assert len(server.requests) <= 4
    assert KEY not in result.stderr
    assert lines_of() == []


@pytest.mark.parametrize("words", [OVER_THE_CONTEXT.format(9000), "max_tokens: 9000 > 8192"])
def test_a_limit_that_no_longer_fits_on_resume_is_not_blamed_on_the_prompts(cli, words):
    with ModelServer(right) as server:
        cli(*eval_args(server, "--max-tokens", 9000, n=1))
        server.respond = lambda _: failure(400, words)
        assert "lower --max-tokens" in refusal(cli(*eval_args(server, "--max-tokens", 9000)))
    assert len(lines_of()) == 1


def test_nothing_listening_stops_the_run(cli):
    url = unused_base_url()
    assert f"cannot connect to {url}" in refusal(cli(*eval_args(url, n=40)))
    assert lines_of() == []


def test_a_server_that_goes_away_stops_the_run_and_keeps_its_replies(cli):
    def respond(request):
        if len(server.requests) == 3:
            server.__exit__()
            return DROP
        return right(request)

    with ModelServer(respond) as server:
        assert "cannot connect" in refusal(cli(*eval_args(server, "--concurrency", 1, n=40)))
    assert [line["status"] for line in lines_of()] == ["complete"] * 2


def test_a_base_url_without_its_version_gets_a_hint(cli):
    with ModelServer(right) as server:
        assert "end in /v1" in refusal(cli(*eval_args(server.base_url.removesuffix("/v1"))))
        assert cli(*eval_args(f"{server.base_url}/chat/completions/")).returncode == 0


def test_settings_that_every_request_fails_on_stop_the_run_and_can_be_mended(cli):
    def respond(request):
        return failure(400, "no temperature") if "temperature" in request.body else right(request)

    with ModelServer(respond) as server:
        stopped = cli(*eval_args(server, "--temperature", 1, "--concurrency", 1, n=40))
        assert "no temperature" in refusal(stopped)
        assert len(server.requests) == 10
        assert cli(*eval_args(server)).returncode == 0
    assert [line["status"] for line in lines_of()] == ["complete"] * 3


def test_the_token_limit_takes_the_name_that_the_endpoint_asks_for(cli):
    def respond(request):
        if "max_tokens" in request.body:
            return failure(400, "'max_tokens' is not supported. Use 'max_completion_tokens'.")
        return right(request) if request.body["max_completion_tokens"] == 9 else "?"

    with ModelServer(respond) as server:
        cli(*eval_args(server, "--max-tokens", 9, "--retries", 0))
    assert [line["score"]["correct"] for line in lines_of()] == [True] * 3


def test_the_base_url_can_come_from_the_environment(cli, monkeypatch):
    with ModelServer(right) as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.base_url)
        cli("eval", "--task", "pacman-path", "-n", 2, "--model", "m", "-o", "run.jsonl")
    assert len(server.requests) == 2


def test_concurrency_is_reached_and_never_passed(cli):
    together, waiting, most = threading.Barrier(20, timeout=60), set(), []

    def respond(request):
        waiting.add(request.prompt)
        most.append(len(waiting))
        together.wait()
        waiting.remove(request.prompt)
        return ANSWERS[request.prompt]

    with ModelServer(respond) as server:
        assert cli(*eval_args(server, "--concurrency", 20, n=40)).returncode == 0
    assert max(most) == 20


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--extra-body", "top_k=5"], "--extra-body must be a JSON object"),
        (["--extra-body", '{"top_k": NaN}'], "--extra-body must be a JSON object"),
        (["--extra-body", '{"stream": true}'], "cannot set stream"),
        (["--extra-body", '{"n": 4}'], "cannot set n"),
        (["--extra-body", '{"temperature": 1}', "--temperature", 0], "already set"),
        (["--base-url", "localhost:1"], "whole http or https address"),
        (["--base-url", "http://127.0.0.1:port/v1"], "whole http or https address"),
        (["--api-key-env", KEY], "is not set"),
        (["--header", f"Authorization: Bearer {KEY}"], "a header is NAME=VALUE"),
        (["--header", f"X-Key={KEY}\nmore"], "the header X-Key has a character"),
        (["--header", "Content-Length=1"], "cannot be set"),
        (["--requests-per-minute", 0], "--requests-per-minute must be"),
        (["--api", "response"], "did you mean responses"),
        (["--concurrency", 0], "--concurrency must be"),
        (["-n", 0], "-n must be"),
        (["-o", "."], "regular file"),
        (["-o", "missing/run.jsonl"], "missing/run.jsonl"),
    ],
)
def test_bad_flags_are_refused_before_any_request(cli, flags, words):
    with ModelServer(right) as server:
        message = refusal(cli(*eval_args(server, *flags)))
    assert words in message
    assert KEY not in message
    assert server.requests == []
