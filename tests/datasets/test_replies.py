import csv
import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from maze_test import InputError
from maze_test.datasets._replies import Reply, read_replies

TEXTS = {"a": 'One, two; "three"\n\nid,reply\n好\t|', "b": "", "c": "x" * 300_000}
TRUNCATED, ERROR = Reply(failure="truncated"), Reply(failure="error")


def read(tmp_path, data, name="replies.csv"):
    (tmp_path / name).write_bytes(data if isinstance(data, bytes) else data.encode())
    return list(read_replies(tmp_path / name))


def table(rows, delimiter=","):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows(rows)
    return text.getvalue()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("delimiter", ",;\t")
@pytest.mark.parametrize(
    "top",
    [
        [["id", "reply"]],
        [["Replies, by id; run 2", ""], [], [" ID ", "Reply", ""]],
        [["[draft] replies"], ["Custom ID", "RESPONSE"]],
    ],
)
def test_tables_as_spreadsheets_save_them(tmp_path, encoding, delimiter, top):
    data = table([*top, *TEXTS.items(), ["", ""], top[-1]], delimiter).encode(encoding)
    assert read(tmp_path, data) == [(key, [Reply(text)]) for key, text in TEXTS.items()]


@given(st.lists(st.text(st.characters(codec="utf-8", exclude_characters="\r\0"))))
def test_any_text_comes_back_from_a_table(tmp_path_factory, texts):
    data = table([("reply", "id"), *((text, "a") for text in texts)], ";")
    found = read(tmp_path_factory.getbasetemp(), data)
    assert [replies[0].text.lstrip(" \ufeff") for _, replies in found] == [
        text.lstrip(" \ufeff") for text in texts
    ]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ('id,reply\na,"open\nb,fine\n', "line 2 is not valid CSV"),
        ("id,reply\na,fine\nb,up, then left\n", "line 3 has more cells"),
        ("id,reply\n,orphan\n", "line 2 has no id"),
        ("id,reply,Reply\n", "two columns named reply"),
        ("id,answer\na,1\n", "no header with the columns id and reply"),
        ('{"id": "a", "answer": "1"}', "has no reply: its keys are id, answer"),
        ('{"custom_id": "a", "response": {"body": {"choices": [1]}}}', "not the result of"),
    ],
)
def test_what_is_ambiguous_is_refused(tmp_path, data, cause):
    with pytest.raises(InputError, match=cause):
        read(tmp_path, data)


def batch(body, status=200):
    response = {"status_code": status, "request_id": "r", "body": body}
    return {"id": "batch_req_1", "custom_id": "a", "response": response, "error": None}


def choice(content, reason="stop"):
    return {"message": {"role": "assistant", "content": content}, "finish_reason": reason}


OUTPUT = [
    {"type": "reasoning", "summary": []},
    {"type": "message", "content": [{"type": "output_text", "text": "x"}]},
]


@pytest.mark.parametrize(
    ("row", "replies"),
    [
        (batch({"choices": [choice("x")]}), [Reply("x")]),
        (batch({"choices": [choice("x"), choice("y", "length")]}), [Reply("x"), TRUNCATED]),
        (batch({"choices": [choice(None)]}), [Reply("")]),
        (batch({"choices": [{"text": "x", "finish_reason": "stop"}]}), [Reply("x")]),
        (batch({"output": OUTPUT, "error": None}), [Reply("x")]),
        (batch({"output": [], "incomplete_details": {"reason": "max_output_tokens"}}), [TRUNCATED]),
        (batch({"error": {"message": "no"}}, 400), [ERROR]),
        (batch({"choices": []}), [ERROR]),
        (batch({"choices": [choice("x")]}, "200"), [Reply("x")]),
        ({"id": "a", "reply": {"role": "Model", "content": "x"}}, [Reply("x")]),
        ({"id": "a", "reply": {"role": " User", "content": "x"}}, [Reply("")]),
        (batch({}) | {"response": None, "error": {"code": "batch_expired"}}, [ERROR]),
        ({"id": "a", "response": {"choices": [choice("x", "length")]}}, [TRUNCATED]),
        ({"id": "a", "reply": None}, [Reply("")]),
        ({"id": "a", "reply": None, "error": "timeout"}, [ERROR]),
        ({"id": "a", "reply": "", "error": "FALSE"}, [Reply("")]),
        ({"id": "a", "reply": "", "error": float("nan")}, [Reply("")]),
        ({"id": "a", "reply": "x", "finish_reason": "length"}, [TRUNCATED]),
        ({"id": " a ", "reply": {"health": 3}}, [Reply('{"health": 3}')]),
        ({"id": "a", "completion": [{"role": "assistant", "content": "x"}]}, [Reply("x")]),
        ({"id": "a", "completion": [{"role": "user", "content": "x"}]}, [Reply("")]),
    ],
)
def test_json_rows(tmp_path, row, replies):
    assert read(tmp_path, json.dumps(row), "replies.jsonl") == [("a", replies)]
