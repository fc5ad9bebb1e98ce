"""What an endpoint is sent of an episode: earlier reasoning, tool calls and images."""

import base64
import json
import random
from pathlib import Path

import pytest

from maze_test import OptionError, evaluate, load_task
from maze_test.evaluation import read_run, report
from maze_test.evaluation._models import EndpointError
from tests.model_server import EVENT_STREAM, ModelServer, Raw, Reply, events, failure

pytestmark = pytest.mark.usefixtures("no_guess_floor")

TASK = load_task("maze-track", rules="walls", moves=9, legs=3, turns=True)
ITEM = TASK.item(1)
FORMS = [{}, {"stream": True}, {"api": "responses"}, {"api": "responses", "stream": True}]


def answer(turn, item=ITEM):
    return f"<answer>{json.dumps(item.metadata['states'][turn])}</answer>"


def turn_of(request):
    """The number of observations that the request holds."""
    return sum("Leg" in str(it.get("output", it.get("content"))) for it in request.messages[1:])


def play(respond, item=ITEM, **keywords):
    with ModelServer(respond) as server:
        run = evaluate("m", items=[item], base_url=server.base_url, output="a.jsonl", **keywords)
    return run.results[0], server.requests


def notes():
    return " ".join(report("a.jsonl")["runs"][0]["notes"])


def thinks(request):
    return Reply(answer(turn := turn_of(request)), reasoning=f"thought {turn}")


def thinking(text):
    return {"type": "thinking", "thinking": [{"type": "text", "text": text}]}


def detail(kind, **fields):
    return {"type": f"reasoning.{kind}", "index": 0, "format": "f"} | fields


SIGNED = {"extra_content": {"google": {"thought_signature": "sig"}}}
REASONING = {
    "DeepSeek": (
        {"reasoning_content": "a map"},
        [{"reasoning_content": "a "}, {"reasoning_content": "map", "content": None}],
    ),
    "Ollama": ({"reasoning": "a map"}, [{"reasoning": "a "}, {"reasoning": "map", "content": ""}]),
    "OpenRouter": (
        {
            "reasoning": "a map",
            "reasoning_details": [
                detail("text", text="a map", signature="sig"),
                detail("encrypted", data="one"),
                detail("encrypted", data="two"),
            ],
        },
        [
            {"reasoning": "a ", "reasoning_details": [detail("text", text="a ")]},
            {"reasoning": "map", "reasoning_details": [detail("text", text="map")]},
            {"reasoning_details": [detail("text", signature="sig")]},
            {"reasoning_details": [detail("encrypted", data="one")]},
            {"reasoning_details": [detail("encrypted", data="two")]},
        ],
    ),
    "Mistral": (
        {"content": [thinking("a map"), {"type": "text", "text": answer(0)}]},
        [{"content": ""}, {"content": [thinking("a ")]}, {"content": [thinking("map")]}],
    ),
    "Gemini": (SIGNED, [SIGNED]),
}


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize("provider", REASONING)
def test_reasoning_goes_back_as_it_came_also_after_a_resume(provider, stream):
    fields, deltas = REASONING[provider]
    message = {"role": "assistant", "content": answer(0)} | fields
    deltas = [*deltas, {"content": answer(0)[:9]}, {"content": answer(0)[9:]}]
    chunks = [{"choices": [{"delta": {"role": "assistant"} | delta}]} for delta in deltas]
    streamed = events(*chunks, {"choices": [{"finish_reason": "stop"}]})
    whole = {"choices": [{"message": message}]}
    first = Raw(200, streamed, EVENT_STREAM) if stream else Raw(200, whole)
    _, before = play(lambda r: failure(503, "") if turn_of(r) else first, stream=stream, retries=0)
    result, after = play(lambda request: answer(turn_of(request)), stream=stream)
    assert [request.messages[1] for request in (before[1], *after)] == [message] * 3
    assert result.correct
    assert [turn.reasoning_sent for turn in result.turns] == [None, True, True]


@pytest.mark.parametrize("stream", [False, True])
def test_the_responses_api_gets_its_own_items_back_and_stores_nothing(stream):
    result, requests = play(thinks, api="responses", stream=stream)
    _, thought, said, _ = requests[1].messages
    assert (thought["encrypted_content"], said["content"][0]["text"]) == ("sealed", answer(0))
    assert [request.body["store"] for request in requests] == [False] * 3
    assert result.correct


def test_only_the_turns_of_the_history_bring_their_reasoning():
    _, requests = play(thinks, history=1)
    assert [it.get("reasoning_content") for it in requests[2].messages] == [None, "thought 1", None]


def test_a_shortened_turn_brings_no_reasoning():
    item = load_task("maze-track", rules="walls", moves=2, schedule="growing").item(1)
    result, requests = play(
        lambda r: Reply(answer(len(r.messages) // 2, item), reasoning="!"), item
    )
    assert requests[1].messages[1].keys() == {"role", "content"}
    assert result.correct
    assert "reasoning" not in notes()


@pytest.mark.parametrize(
    ("api", "refusal"),
    [
        ("chat", failure(400, "property 'reasoning_content' is unsupported")),
        ("chat", failure(400, "Invalid request.")),
        ("chat", Raw(422, {"detail": [{"type": "extra_forbidden", "input": "the context size"}]})),
        ("responses", failure(404, "Item with id 'r' not found. Items are not persisted.")),
    ],
)
def test_reasoning_that_is_refused_is_left_out_and_the_run_says_so(api, refusal):
    def respond(request):
        return refusal if "thought" in str(request.messages) else thinks(request)

    result, requests = play(respond, api=api, retries=0)
    assert result.correct
    assert len(requests) <= 5
    assert "thought" not in str(requests[-2:])
    assert [turn.reasoning_sent for turn in result.turns] == [None, False, False]
    assert "earlier reasoning" in notes()


def test_a_refusal_for_another_reason_keeps_the_reasoning_on():
    items = [ITEM, TASK.item(2)]

    def respond(request):
        is_refused = turn_of(request) and request.messages[0]["content"] == ITEM.prompt
        return failure(400, "flagged") if is_refused else thinks(request)

    with ModelServer(respond) as server:
        refused, other = evaluate("m", items=items, base_url=server.base_url, concurrency=1).results
    assert refused.response.error.cause == "rejected"
    assert other.turns[1].reasoning_sent


def test_an_episode_that_outgrows_the_accounts_rate_limit_is_paused_and_not_lost():
    too_large = failure(413, "Request too large: Limit 6000 (TPM)", code="rate_limit_exceeded")
    paused, _ = play(lambda request: too_large if turn_of(request) else thinks(request), retries=0)
    assert (paused.status, paused.response.error.cause) == ("error", "rate-limit")
    assert play(thinks)[0].correct


def test_a_proxys_limit_in_bytes_does_not_lose_an_episode():
    too_large = Raw(413, b"Request Entity Too Large")
    paused, _ = play(lambda request: too_large if turn_of(request) else thinks(request))
    assert (paused.status, paused.response.error.cause) == ("error", "rejected")


@pytest.mark.parametrize("is_full", [False, True])
@pytest.mark.parametrize(
    "words",
    [
        "The maximum context length is 8192. You asked for 700 + 7900 in the completion.",
        "'max_tokens' is too large: 7900. This model's maximum context length is 8192 tokens.",
    ],
)
def test_an_episode_is_lost_to_a_full_context_but_not_to_its_token_limit(words, is_full):
    def respond(request):
        if turn_of(request) == 1 and "max_tokens" in request.body:
            return failure(400, words)
        is_refused = is_full and turn_of(request) == 1
        return failure(400, "prompt is too long") if is_refused else thinks(request)

    result, requests = play(respond, max_tokens=7900)
    assert (result.status, result.correct) == (
        ("truncated", False) if is_full else ("complete", True)
    )
    limits = [request.body.get("max_tokens") for request in requests]
    assert limits == [7900, 7900, None, 7900][: 3 if is_full else 4]


def test_reasoning_can_be_held_back():
    _, requests = play(thinks, send_reasoning=False)
    assert "thought" not in str(requests)
    assert read_run("a.jsonl").plan["sendReasoning"] is False


def calls(*texts, **more):
    return Reply(None, calls=tuple(json.dumps({"text": text}) for text in texts), **more)


@pytest.mark.parametrize("form", FORMS)
def test_play_by_tool_calls_is_plain_play(form):
    def respond(request):
        turn = turn_of(request)
        return calls(answer(turn), "a second call", reasoning=f"thought {turn}")

    plain = evaluate(lambda messages: answer(len(messages) // 2), items=[ITEM]).results[0]
    result, requests = play(respond, tools=True, **form)
    assert (result.replies, result.score) == (plain.replies, plain.score)
    assert result.correct
    (tool,) = requests[0].body["tools"]
    assert tool.get("function", tool)["parameters"]["required"] == ["text"]
    *said, first, second = requests[1].messages
    assert "thought 0" in str(said)
    assert [it.get("tool_call_id") or it["call_id"] for it in (first, second)] == [
        "call-0",
        "call-1",
    ]
    assert (first.get("content") or first["output"]) == TASK.episode(ITEM).step(
        answer(0)
    ).observation
    assert "Not played" in str(second)


@pytest.mark.parametrize("api", ["chat", "responses"])
def test_an_episode_goes_on_after_text_broken_arguments_and_another_api(api):
    replies = [Reply(answer(0)), Reply("So:", calls=(answer(1),), reasoning="?"), failure(503, "")]
    play(lambda request: replies[turn_of(request)], tools=True, retries=0)
    result, (request,) = play(lambda _: calls(answer(2)), tools=True, api=api)
    assert result.correct
    _, _, observation, call, _ = request.messages
    assert observation["role"] == "user"
    function = call["tool_calls"][0]["function"] if api == "chat" else call
    assert json.loads(function["arguments"]) == {"text": answer(1)}


def test_tools_are_a_setting_of_the_run():
    play(thinks, tools=True)
    with pytest.raises(Exception, match="tools was true and is now not set"):
        play(thinks)
    with pytest.raises(OptionError, match="cannot hold tools"):
        play(thinks, tools=True, extra_body={"tools": []})
    with pytest.raises(OptionError, match="tools is for an endpoint"):
        evaluate(str, items=[ITEM], tools=True)


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("is_answer", [True, False])
def test_without_tools_a_call_is_read_for_an_answer_or_noted(form, is_answer):
    item = load_task("maze-track", moves=9, legs=2).item(1)
    arguments = {"answer": item.metadata["states"]} if is_answer else {"code": "print(1)"}
    result, _ = play(lambda _: Reply(None, calls=(json.dumps(arguments),)), item, **form)
    assert result.correct == is_answer
    assert ("tool call" in notes()) != is_answer


@pytest.mark.parametrize(
    ("message", "usage", "stops"),
    [
        ({"reasoning_content": "so"}, {}, True),
        ({}, {"completion_tokens_details": {"reasoning_tokens": 9}}, True),
        ({}, {"prompt_tokens": 9, "completion_tokens": 9, "total_tokens": 99}, True),
        ({"content": "<think>\nC3, then"}, {}, True),
        ({"content": "C3, then A1.\n</think>\n<answer>A1</answer>"}, {}, True),
        ({"content": "<think>\n\n</think>\n\n<answer>D2</answer>"}, {}, False),
        (
            {"reasoning_content": "\n\n"},
            {"completion_tokens_details": {"reasoning_tokens": 0}},
            False,
        ),
    ],
)
def test_a_direct_run_stops_if_the_model_reasons(message, usage, stops):
    item = load_task("maze-track", rules="warps", moves=3, direct=True).item(1)
    body = {"choices": [{"message": {"content": item.answer} | message}], "usage": usage}
    if not stops:
        assert play(lambda _: Raw(200, body), item)[0].correct
        return
    with pytest.raises(EndpointError, match="--reasoning-effort none") as stop:
        play(lambda _: Raw(200, body), item)
    assert stop.value.cause == "reasoning"
    assert not read_run("a.jsonl").results


@pytest.mark.parametrize("form", FORMS[:3])
@pytest.mark.parametrize(
    ("content", "more", "calls", "is_right"),
    [
        (None, {}, 1, True),
        ("\n", {}, 1, True),
        ("First to C3, then to A1.", {}, 1, False),
        (None, {"steps": "C3, A1"}, 1, False),
        (None, {}, 2, False),
    ],
)
def test_working_beside_a_direct_call_earns_nothing(form, content, more, calls, is_right):
    item = load_task("maze-track", rules="warps", moves=3, direct=True).item(1)
    reply = Reply(content, calls=(json.dumps(more | {"text": item.answer}),) * calls)
    assert play(lambda _: reply, item, tools=True, **form)[0].correct == is_right


def test_a_calls_text_is_an_answer_where_the_template_opens_a_thought():
    def respond(request):
        return Reply("Hm.</think>", calls=(json.dumps({"text": answer(turn_of(request))}),))

    assert play(respond, tools=True, thinking=True)[0].correct


SEEN = load_task("maze-track", rules="walls", moves=9, legs=3, turns=True, map_format="image").item(
    1
)


@pytest.mark.parametrize("form", [*FORMS, {"tools": True}])
def test_every_request_of_an_episode_holds_its_image(form):
    result, requests = play(lambda request: answer(turn_of(request)), SEEN, **form)
    url = f"data:image/png;base64,{base64.b64encode(SEEN.images[0]).decode()}"
    parts = [
        {"type": "image_url", "image_url": {"url": url}},
        {"type": "text", "text": SEEN.prompt},
    ]
    if form.get("api"):
        parts = [
            {"type": "input_image", "image_url": url, "detail": "auto"},
            {"type": "input_text", "text": SEEN.prompt},
        ]
    assert [{"role": "user", "content": parts} in it.messages for it in requests] == [True] * 3
    assert result.correct
    assert "base64" not in Path("a.jsonl").read_text()


def test_a_function_gets_the_messages_of_an_image():
    task, given = load_task("pacman-path", map_format="image"), []
    (result,) = evaluate(given.append, task, n=1).results
    assert given == [task.episode(result.item).messages]


@pytest.mark.parametrize(
    "refusal",
    [
        failure(500, "image input is not supported - hint: you may need to provide the mmproj"),
        failure(404, "No endpoints found that support image input"),
        failure(400, "m is not a multimodal model"),
        failure(400, "unknown variant `image_url`, expected `text`"),
        failure(400, "messages[0].content must be a string"),
        failure(400, "At most 0 image(s) may be provided in one prompt."),
    ],
)
def test_an_endpoint_that_cannot_see_stops_the_run_at_once(refusal):
    with ModelServer(lambda _: refusal) as server, pytest.raises(EndpointError) as stop:
        evaluate("m", items=[SEEN], base_url=server.base_url)
    assert (stop.value.cause, len(server.requests)) == ("images", 1)
    assert "cannot see images" in str(stop.value)


def test_another_fault_with_an_image_is_not_taken_for_blindness():
    faults = iter([failure(500, "failed to process image")])
    assert play(lambda request: next(faults, answer(turn_of(request))), SEEN)[0].correct
    missing = ModelServer(lambda _: failure(404, "The model `a-vision-model` does not exist"))
    with missing, pytest.raises(EndpointError, match="has no model") as stop:
        evaluate("m", items=[SEEN], base_url=missing.base_url)
    assert stop.value.cause is None


def garbled(value, draw):
    """The JSON with a few of its values replaced by ones of another shape."""
    if draw.random() < 0.06:
        return draw.choice(
            [None, 1, 10**30, True, "", "\ud800", [], [1], [{}], {"a": float("nan")}]
        )
    if isinstance(value, dict):
        return {key: garbled(member, draw) for key, member in value.items()}
    return [garbled(entry, draw) for entry in value] if isinstance(value, list) else value


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.slow
def test_no_shape_of_a_response_breaks_a_run(form):
    draw, call = random.Random(1), {"name": "reply", "arguments": json.dumps({"text": answer(0)})}
    message = REASONING["OpenRouter"][0] | REASONING["Mistral"][0]
    message |= {"tool_calls": [{"index": 0, "id": "a", "function": call}]}
    choice = {"message": message, "delta": message, "finish_reason": "stop"}
    output = [{"type": "reasoning", "summary": [{"text": "so"}]}, {"type": "function_call"} | call]
    whole = {"output": output} if "api" in form else {"choices": [choice]}
    whole |= {"id": "a", "model": "m", "usage": {"prompt_tokens": 600, "total_tokens": 700}}
    event = {"type": "response.completed", "response": whole} if "api" in form else whole

    def respond(_):
        if "stream" not in form:
            return Raw(200, garbled(whole, draw))
        return Raw(200, events(*([garbled(event, draw)] * 2)), EVENT_STREAM)

    with ModelServer(respond) as server:
        where = {"base_url": server.base_url, "output": "a.jsonl", "concurrency": 1, "retries": 0}
        run = evaluate("m", TASK, n=15, tools=True, **where, **form)
    assert read_run("a.jsonl") == run
    assert "complete" in {result.status for result in run.results}
