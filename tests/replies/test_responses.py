"""Finish reasons, chat messages and providers' response objects."""

import enum
import json
from types import SimpleNamespace

import pytest

from maze_test.replies import classify_finish, is_message, read_message, read_response


def as_objects(value):
    if isinstance(value, dict):
        raw = ("args", "input")
        return SimpleNamespace(**{k: v if k in raw else as_objects(v) for k, v in value.items()})
    return list(map(as_objects, value)) if isinstance(value, list) else value


def said(role, content, **more):
    return {"role": role, "content": content, **more}


def text(words, kind="text"):
    return {"type": kind, "text": words}


Reason = enum.Enum("Reason", ["MAX_TOKENS"])
FINISHES = {
    "finished": ["stop", "STOP", "end_turn", "tool_calls", None, "", float("nan"), "<NA>"],
    "truncated": [
        *("length", " Length ", "model_length", "max_tokens", "MAX_TOKENS", "maxTokens"),
        *("model_context_window_exceeded", "FinishReason.MAX_TOKENS", Reason.MAX_TOKENS),
        {"type": "length"},
    ],
    "content-filter": ["content_filter", "content_filter: RECITATION", "sensitive", "refusal"],
    "transient": [
        *("error", "abort", "server_interrupted", "network_error"),
        "insufficient_system_resource",
    ],
    "unknown": ["pause_turn", "OTHER", 7, ["stop", "length"]],
}


@pytest.mark.parametrize("finish", FINISHES)
def test_finish_reasons(finish):
    assert [classify_finish(it) for it in FINISHES[finish]] == [finish] * len(FINISHES[finish])


CALL = {"type": "function", "function": {"name": "submit", "arguments": '{"answer": "A"}'}}
MESSAGES = [
    (said("assistant", "A"), "A", None),
    (said("assistant", ""), "", None),
    (said("assistant", None, reasoning_content="R"), None, "R"),
    (said("assistant", "A", reasoning="R", reasoning_content="R"), "A", "R"),
    (said("assistant", None, refusal="No."), "No.", None),
    (said("assistant", [{"type": "thinking", "thinking": [text("R")]}, text("A")]), "A", "R"),
    (said("assistant", None, tool_calls=[CALL]), '\n{"answer": "A"}', None),
    (said("assistant", "So:", tool_calls=[CALL]), 'So:\n{"answer": "A"}', None),
    (said("user", "A"), None, None),
    ([text("A"), {"type": "tool_result", "content": "T"}, text("B")], "AB", None),
    ([{"type": "reasoning", "reasoning": "R"}, text("A")], "A", "R"),
    ([said("user", "Q"), said("assistant", "A")], "A", None),
    ([said("assistant", "A"), said("tool", "T")], "A", None),
    ([said("assistant", "A"), said("tool", "T"), said("assistant", "B")], "B", None),
    ([said("user", "Q"), said("assistant", "an example"), said("user", "Q")], None, None),
    ([{"from": "human", "value": "Q"}, {"from": "gpt", "value": "A"}], "A", None),
    ([{"type": "ai", "content": "A"}, {"type": "tool", "content": "T"}], "A", None),
    ({"role": "model", "parts": [{"text": "R", "thought": True}, {"text": "A"}]}, "A", "R"),
]


@pytest.mark.parametrize(("message", "words", "reasoning"), MESSAGES)
def test_messages(message, words, reasoning):
    assert read_message(message) == read_message(as_objects(message)) == (words, reasoning)


@pytest.mark.parametrize("value", [{"health": 8}, ["U", "D"], 8, [], [{"position": "B2"}]])
def test_other_json_is_itself_the_answer(value):
    assert not is_message(value)
    assert json.loads(read_message(value).text) == value
    assert read_response(value) is None


def gemini(key, reason, *parts):
    return {"candidates": [{"content": {"role": "model", "parts": list(parts)}, key: reason}]}


THOUGHT = {"text": "R", "thought": True}
OUTPUT = [
    {"type": "reasoning", "summary": [text("R", "summary_text")]},
    {"type": "message", **said("assistant", [text("Working on it.", "output_text")])},
    {"type": "message", **said("assistant", [text("A", "output_text")])},
]
RESPONSES = [
    (
        {
            "choices": [
                {"message": said("assistant", "A"), "finish_reason": "stop"},
                {"text": "B", "finish_reason": "length"},
                {"finish_reason": "content_filter"},
                {"message": said("assistant", "C"), "error": {"code": 502}},
            ]
        },
        [
            ("A", None, "finished"),
            ("B", None, "truncated"),
            (None, None, "content-filter"),
            ("C", None, "transient"),
        ],
    ),
    ({"choices": []}, []),
    ({"choices": [{"finish_reason": "stop"}]}, []),
    ({"status": "completed", "output": OUTPUT}, [("A", "R", "finished")]),
    (
        {"output": OUTPUT[:1], "incomplete_details": {"reason": "max_output_tokens"}},
        [(None, "R", "truncated")],
    ),
    ({"object": "response", "status": "failed", "output": []}, [(None, None, "transient")]),
    (
        {"output": [{"type": "message", "content": [{"type": "refusal", "refusal": "No."}]}]},
        [("No.", None, "finished")],
    ),
    (
        {"content": [{"type": "thinking", "thinking": "R"}, text("A")], "stop_reason": "end_turn"},
        [("A", "R", "finished")],
    ),
    (
        {"content": [{"type": "tool_use", "input": {"answer": "A"}}], "stop_reason": "tool_use"},
        [('\n{"answer": "A"}', None, "finished")],
    ),
    ({"content": [], "stop_reason": "refusal"}, [(None, None, "content-filter")]),
    (gemini("finishReason", "MAX_TOKENS", THOUGHT), [(None, "R", "truncated")]),
    (gemini("finish_reason", "STOP", THOUGHT, {"text": "A"}), [("A", "R", "finished")]),
    (gemini("finish_reason", 2, {"text": "A"}), [("A", None, "truncated")]),
    (
        gemini("finishReason", "STOP", {"functionCall": {"args": {"answer": "A"}}}),
        [('\n{"answer": "A"}', None, "finished")],
    ),
    ({"candidates": [{"finishReason": "SAFETY"}]}, [(None, None, "content-filter")]),
    ({"promptFeedback": {"blockReason": "OTHER"}}, [(None, None, "content-filter")]),
    (
        {"message": said("assistant", "A", thinking="R"), "done_reason": "length"},
        [("A", "R", "truncated")],
    ),
]


@pytest.mark.parametrize(("response", "expected"), RESPONSES)
def test_responses(response, expected):
    for form in (response, as_objects(response)):
        assert [(it.text, it.reasoning, it.finish) for it in read_response(form)] == expected
