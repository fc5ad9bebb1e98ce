"""Items and replies after real trips through pandas and DuckDB."""

import json

import duckdb
import pandas as pd
import pytest

from maze_test import InputError, load_task
from maze_test.datasets import read_items, write_dataset
from maze_test.evaluation import Scorer

TASK = load_task("pacman-path", language="zh")
ITEMS = list(TASK.items(2))
ITEM = ITEMS[0]
RIGHT, WRONG = f'It\'s a \\ and a "turn":\n{ITEM.answer}', "<answer>U</answer>"


def by_duckdb(source, target):
    duckdb.sql(f"copy (from '{source}') to '{target}'")


def frame(source):
    return pd.DataFrame(map(json.loads, source.read_text(encoding="utf-8").splitlines()))


def csv_after_parquet(source, target):
    by_duckdb(source, target.with_suffix(".parquet"))
    pd.read_parquet(target.with_suffix(".parquet")).to_csv(target)


def indented(source, target):
    rows = map(json.loads, source.read_text(encoding="utf-8").splitlines())
    target.write_text("".join(json.dumps(row, indent=2) + "\n" for row in rows))


EXPORTS = {
    "as-it-is.jsonl": lambda source, target: target.write_bytes(source.read_bytes()),
    "jq.json": indented,
    "pandas.csv": lambda source, target: frame(source).to_csv(target),
    "gbk.csv": lambda source, target: frame(source).to_csv(target, encoding="gbk"),
    "pandas.json": lambda source, target: frame(source).to_json(target),
    "split.json": lambda source, target: frame(source).to_json(target, orient="split"),
    "index.json": lambda source, target: frame(source).to_json(target, orient="index", indent=1),
    "numpy.csv": csv_after_parquet,
    "duckdb.csv": by_duckdb,
    "duckdb.parquet": by_duckdb,
}


@pytest.mark.parametrize("name", EXPORTS)
@pytest.mark.parametrize("layout", ["default", "chat", "sft", "verl"])
def test_items_survive(tmp_path, layout, name):
    write_dataset(ITEMS, tmp_path / "a.jsonl", layout=layout)
    EXPORTS[name](tmp_path / "a.jsonl", tmp_path / name)
    assert list(read_items(tmp_path / name)) == ITEMS


def test_chinese_that_excel_lost_is_refused(tmp_path):
    write_dataset(ITEMS, tmp_path / "a.jsonl")
    frame(tmp_path / "a.jsonl").to_csv(tmp_path / "a.csv", encoding="cp1252", errors="replace")
    with pytest.raises(InputError, match="question marks"):
        list(read_items(tmp_path / "a.csv"))


def said(text, role="assistant"):
    return {"role": role, "content": text}


def chat(*choices):
    return {"choices": [{"message": said(text), "finish_reason": end} for text, end in choices]}


def batch(body, status=200):
    return {"response": {"status_code": status, "body": body}, "error": None}


def claude(reason):
    parts = [{"type": "thinking", "thinking": WRONG}, {"type": "text", "text": RIGHT}]
    message = {"type": "message", "role": "assistant", "content": parts, "stop_reason": reason}
    return {"result": {"type": "succeeded", "message": message}}


def gemini(reason, is_thought=False):
    content = {"role": "model", "parts": [{"text": RIGHT, "thought": is_thought}]}
    return {"response": {"candidates": [{"content": content, "finishReason": reason}]}}


UNFINISHED = "Could not finish the message because max_tokens was reached."
ROWS = [
    (batch(chat((RIGHT, "stop"), (RIGHT, "model_length"))), "right truncated"),
    (batch(chat((RIGHT, "content_filter"), (RIGHT, "abort"), (RIGHT, "odd"))), "error error right"),
    (batch({"error": {"message": "no"}}, 400), "error"),
    (batch({"error": {"message": UNFINISHED}}, 400), "truncated"),
    (batch({"choices": []}), "error"),
    ({"response": None, "error": {"code": "batch_expired"}}, "error"),
    (claude("end_turn"), "right"),
    (claude("max_tokens"), "truncated"),
    (claude("refusal"), "error"),
    ({"result": {"type": "errored", "error": {"type": "overloaded_error"}}}, "error"),
    ({"result": {"type": "expired"}}, "error"),
    (gemini("STOP"), "right"),
    (gemini("STOP", is_thought=True), "wrong"),
    (gemini("MAX_TOKENS"), "truncated"),
    ({"completion": [said("Go.", "user"), said(RIGHT)]}, "right"),
    ({"completion": [said(RIGHT, "user")]}, "wrong"),
    ({"reply": [WRONG, None, RIGHT]}, "wrong wrong right"),
    ({"reply": [RIGHT, RIGHT], "finish_reason": ["stop", "length"]}, "right truncated"),
    (
        {"outputs": [{"text": RIGHT, "finish_reason": it} for it in ("length", "stop")]},
        "truncated right",
    ),
    ({"reply": said(RIGHT) | {"finish_reason": "length"}}, "truncated"),
    ({"reply": RIGHT, "finishReason": "MAX_TOKENS"}, "truncated"),
    ({"reply": "Internal error", "status_code": 500}, "error"),
    ({"reply": RIGHT, "status_code": 200.0, "error": False}, "right"),
    ({"reply": "ERROR", "error": "timeout"}, "error"),
    ({"reply": None, "error": None}, "wrong"),
]


def outcomes(tmp_path, item, replies, **settings):
    write_dataset([item], tmp_path / "items.jsonl", overwrite=True)
    scores = [it for _, it in Scorer(**settings).score_files(tmp_path / "items.jsonl", replies)]
    return " ".join(
        it.status if it.status in ("error", "truncated") else "right" if it.correct else "wrong"
        for it in scores
    )


def saved(tmp_path, item, row):
    (tmp_path / "a.jsonl").write_text(json.dumps({"custom_id": item.id} | row) + "\n")
    return tmp_path / "a.jsonl"


@pytest.mark.parametrize(("row", "expected"), ROWS)
def test_a_response_scores_the_same_in_any_file(tmp_path, row, expected):
    found = {}
    for name in (
        "jq.json",
        "pandas.csv",
        "pandas.json",
        "numpy.csv",
        "duckdb.csv",
        "duckdb.parquet",
    ):
        EXPORTS[name](saved(tmp_path, ITEM, row), tmp_path / name)
        found[name] = outcomes(tmp_path, ITEM, tmp_path / name)
    assert found == dict.fromkeys(found, expected)


def test_an_open_thought_counts_only_where_the_server_left_it_in(tmp_path):
    for row, expected in ({"reply": RIGHT}, "wrong"), (claude("end_turn"), "right"):
        assert outcomes(tmp_path, ITEM, saved(tmp_path, ITEM, row), thinking=True) == expected


def test_a_prompt_that_the_server_cut_is_an_error(tmp_path):
    item = load_task("maze", moves=2000).item(1)
    body = chat((item.answer, "stop")) | {"usage": {"prompt_tokens": 1024}}
    path = saved(tmp_path, item, batch(body))
    assert outcomes(tmp_path, item, path) == "error"
    assert outcomes(tmp_path, item, path, check_prompt_tokens=False) == "right"


def test_a_list_is_one_episode_of_a_task_of_many_turns(tmp_path):
    task = load_task("maze-explore")
    item = task.item(1)
    write_dataset([item], tmp_path / "sft.jsonl", layout="sft")
    turns = [turn.answer for turn in task.work_out_turns(item)]
    assert outcomes(tmp_path, item, tmp_path / "sft.jsonl") == "right"
    for reply, expected in (
        (turns, "right"),
        ([turns, turns[:1]], "right wrong"),
        (item.answer, "right"),
    ):
        assert outcomes(tmp_path, item, saved(tmp_path, item, {"reply": reply})) == expected
