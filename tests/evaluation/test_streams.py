"""Streams and the Responses API give the results of a whole chat completion."""

import sys
import time
from dataclasses import replace

import pytest

from maze_test import evaluate
from tests.evaluation.support import ITEMS, TASK, eval_args, in_turn, lines_of, refusal, right
from tests.model_server import DROP, EVENT_STREAM, ModelServer, Raw, Reply, events, failure

pytestmark = pytest.mark.usefixtures("no_guess_floor")

ANSWER = ITEMS[0].answer
FORMS = [{"stream": True}, {"api": "responses"}, {"api": "responses", "stream": True}]


def ask(respond, **keywords):
    with ModelServer(respond) as server:
        run = evaluate("m", TASK, n=1, base_url=server.base_url, **keywords)
    return run.results[0], server.requests


def delta(finish_reason=None, **fields):
    return {"choices": [{"delta": fields, "finish_reason": finish_reason}]}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize(
    ("reply", "status"),
    [
        (Reply(f"路 {ANSWER}", reasoning="so", prompt_tokens=7), "complete"),
        (Reply(ANSWER, "length"), "truncated"),
        (Reply(None, "length", reasoning=ANSWER), "truncated"),
        (Reply(None, reasoning=ANSWER), "no-answer"),
        (Reply(ANSWER, "content_filter"), "error"),
    ],
)
def test_every_form_gives_the_same_result(form, reply, status):
    (plain, _), (other, _) = ask(lambda _: reply), ask(lambda _: reply, **form)
    assert (other.status, other.score) == (status, plain.score)
    same = {"seconds": 0, "finish_reason": None, "response_id": None}
    assert replace(other.response, **same) == replace(plain.response, **same)


@pytest.mark.parametrize(("tokens", "status"), [(8, "complete"), (9, "truncated")])
def test_a_response_that_used_its_whole_limit_was_cut_off_whatever_it_says(tokens, status):
    result, _ = ask(
        lambda _: Reply(ANSWER, completion_tokens=tokens), api="responses", max_tokens=9
    )
    assert result.status == status


def test_the_responses_api_gets_each_setting_under_its_own_name():
    sent = {"system": "Hi", "max_tokens": 9, "temperature": 1, "reasoning_effort": "low"}
    extra = {"reasoning": {"summary": "auto"}}
    _, (request,) = ask(right, api="responses", extra_body=extra, **sent)
    assert request.path == "/v1/responses"
    assert request.body == {
        "model": "m",
        "input": [
            {"role": "system", "content": "Hi"},
            {"role": "user", "content": ITEMS[0].prompt},
        ],
        "max_output_tokens": 9,
        "store": False,
        "temperature": 1,
        "reasoning": {"summary": "auto", "effort": "low"},
    }


def test_extra_body_can_have_responses_stored():
    _, (request,) = ask(right, api="responses", extra_body={"store": True})
    assert request.body["store"] is True


@pytest.mark.parametrize(
    ("fields", "status", "cause"),
    [
        (
            {"output": [{"type": "message", "content": [{"type": "refusal", "refusal": "No."}]}]},
            "no-answer",
            None,
        ),
        ({"status": "failed", "error": {"code": "server_error"}}, "error", "server"),
        ({"status": "failed", "error": {"code": "rate_limit_exceeded"}}, "error", "rate-limit"),
        ({"status": "failed", "error": {"code": "context_length_exceeded"}}, "error", "context"),
        ({"status": "queued"}, "error", "server"),
    ],
)
def test_a_refused_or_failed_response_is_mapped_as_a_completion_is(fields, status, cause):
    whole = {"object": "response", "status": "completed", "output": []} | fields
    streamed = Raw(200, events({"type": "response.failed", "response": whole}), EVENT_STREAM)
    for raw in (Raw(200, whole), streamed):
        result, _ = ask(lambda _, raw=raw: raw, api="responses", retries=0)
        assert (result.status, result.response.error and result.response.error.cause) == (
            status,
            cause,
        )


def test_a_stream_is_read_however_it_is_cut_and_padded():
    body = b"\xef\xbb\xbf: waiting\r\n\r\n" + events({"choices": []}, delta(reasoning="so"))
    body += 'data:{"choices": [{"delta":\r\ndata: {"content": "路 "}}]}\r\n\r\n'.encode()
    body += events(delta(content=ANSWER), delta("stop"), {"usage": {"completion_tokens": 3}})
    result, _ = ask(lambda _: Raw(200, (bytes([byte]) for byte in body.rstrip())), stream=True)
    assert (result.reply, result.response.reasoning) == (f"路 {ANSWER}", "so")
    assert (result.correct, result.response.usage) == (True, {"completion": 3})


@pytest.mark.parametrize(
    ("ending", "cause"),
    [
        ([DROP], "connection"),
        ([], "connection"),
        ([events("[DONE]")], "connection"),
        ([b'data: {"choices": [{"de'], "connection"),
        ([events("{not JSON", delta("stop"))], "bad-response"),
        ([events({"error": {"message": "overloaded"}}, "[DONE]")], "server"),
        ([events(delta("stop") | {"error": {"code": 502}})], "server"),
        ([events({"type": "error", "code": "server_error"})], "server"),
        ([events(delta("abort"), "[DONE]")], "server"),
    ],
)
def test_a_stream_that_breaks_off_is_retried_and_never_scored(ending, cause):
    def broken(_):
        return Raw(200, iter([events(delta(content=ANSWER)), *ending]), EVENT_STREAM)

    result, requests = ask(broken, stream=True, retries=1)
    assert (result.response.error.cause, len(requests)) == (cause, 2)
    assert ask(in_turn(broken(None)), stream=True)[0].correct


def test_a_finished_stream_counts_without_its_end_and_so_does_a_whole_body():
    cut = Raw(200, iter([events(delta(content=ANSWER), delta("stop")), DROP]), EVENT_STREAM)
    whole = Raw(200, {"choices": [{"message": {"content": ANSWER}}]})
    for raw in (cut, whole):
        assert ask(lambda _, raw=raw: raw, stream=True, retries=0)[0].correct


@pytest.mark.parametrize(
    ("reasons", "status"),
    [
        (["length", "stop"], "truncated"),
        (["stop", "length"], "truncated"),
        (["content_filter", "stop"], "error"),
        (["stop", "stop"], "complete"),
    ],
)
def test_a_closing_stop_does_not_hide_why_a_stream_ended(reasons, status):
    body = events(delta(content=ANSWER), *map(delta, reasons), "[DONE]")
    assert ask(lambda _: Raw(200, body, EVENT_STREAM), stream=True)[0].status == status


def test_arriving_tokens_are_shown(monkeypatch, capsys):
    def slowly():
        yield events(delta(content=ANSWER))
        while "(1 streamed)" not in capsys.readouterr().err:
            time.sleep(0.01)
        yield events(delta("stop"))

    monkeypatch.setitem(sys.modules, "ipykernel", object())
    assert ask(lambda _: Raw(200, slowly()), stream=True, timeout=20, retries=0)[0].correct


@pytest.mark.parametrize(
    "words",
    [
        "This model only support stream mode, please enable the stream parameter.",
        "parameter.enable_thinking must be set to false for non-streaming calls",
        "enable thinking can not be support when `stream=False`.",
        "Stream must be set to true",
    ],
)
def test_streaming_is_taken_up_when_the_endpoint_demands_it(cli, words):
    def respond(request):
        if "stream_options" in request.body:
            return failure(422, "Extra inputs are not permitted: stream_options")
        return right(request) if request.body.get("stream") else failure(400, words)

    with ModelServer(respond) as server:
        result = cli(*eval_args(server, "--retries", 0, "--concurrency", 2, n=8))
    assert [line["score"]["correct"] for line in lines_of()] == [True] * 8
    assert result.stderr.count("using --stream") == 1
    assert len(server.requests) <= 8 + 4


def test_the_responses_api_is_taken_up_unless_chat_was_named(cli):
    def respond(request):
        if request.path.endswith("/responses"):
            return right(request)
        return failure(404, "This model is only supported in v1/responses and not in v1/chat.")

    with ModelServer(respond) as server:
        assert "only with --api responses" in refusal(cli(*eval_args(server, "--api", "chat")))
        assert "using --api responses" in cli(*eval_args(server, "--retries", 0)).stderr
    assert [line["score"]["correct"] for line in lines_of()] == [True] * 3


def test_a_demand_that_was_met_is_not_met_again():
    result, requests = ask(lambda _: failure(400, "only supports stream mode"))
    assert (result.response.error.cause, len(requests)) == ("rejected", 2)
