import json

import pytest

from maze_test import load_task, score
from maze_test.datasets import write_dataset
from tests.command import error_of, json_of, output_of

TASK = load_task("maze", moves=20)
ITEMS = list(TASK.items(6))


def flags(tmp_path, rows, name="items.jsonl"):
    write_dataset(TASK, tmp_path / name, len(ITEMS), shard_size=4, workers=1)
    (tmp_path / "replies.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    return "score", "--items", tmp_path / name, "--replies", tmp_path / "replies.jsonl"


def test_every_kind_of_reply_and_id_is_accounted_for(tmp_path):
    right, retried, twice, cut, failed, missing = ITEMS
    rows = [
        {"id": "stranger\x1b[2J", "reply": "?"},
        {"id": twice.id, "reply": twice.answer},
        {"id": right.id.upper(), "reply": right.answer},
        {"id": retried.id, "error": "timeout"},
        {"id": retried.id, "reply": retried.answer},
        {"id": twice.id, "reply": ""},
        {"id": cut.id, "reply": cut.answer, "finish_reason": "length"},
        {"id": failed.id, "error": "timeout"},
    ]
    command = flags(tmp_path, rows)
    result = json_of(*command)
    assert (result["items"], result["scored"]) == (6, 4)
    assert result["correct"] == result["reward"] == (1 + 1 + 0.5 + 0) / 4
    statuses = {name: count for name, count in result["statuses"].items() if count}
    assert statuses == {"complete": 3, "no-answer": 1, "truncated": 1, "error": 2}
    assert result["missing"] == [missing.id]
    assert result["unknown"] == ["stranger\x1b[2J"]
    assert result["repeated"] == [retried.id, twice.id]
    first = score(right, right.answer).to_dict(diagnose=False)
    assert result["scores"][0] == {"id": right.id} | json.loads(json.dumps(first))

    text = output_of(*command, "--explain")
    assert "correct: 0.6250 (0.4167 if the unscored count 0)" in text
    assert f"missing: 1 (no reply, not scored)\n  {missing.id}" in text
    assert f"{cut.id}\n  Not correct" in text
    assert "\x1b" not in text


def test_the_reader_is_obeyed_on_a_folder(tmp_path):
    rows = [{"id": item.id, "reply": item.answer.replace("</answer>", "")} for item in ITEMS[:3]]
    rows += [{"id": item.id, "reply": item.answer} for item in ITEMS[3:]]
    assert json_of(*flags(tmp_path, rows, "folder"), "--reader", "strict")["correct"] == 0.5


def test_an_item_given_twice_counts_once(tmp_path):
    command = flags(tmp_path, [{"id": ITEMS[0].id, "reply": ITEMS[0].answer}])
    path = tmp_path / "items.jsonl"
    path.write_bytes(path.read_bytes() * 2)
    result = json_of(*command)
    assert (result["items"], result["repeatedItems"]) == (6, [item.id for item in ITEMS])


@pytest.mark.parametrize(
    ("rows", "cause"), [([], "holds no replies"), ([{"id": 1, "reply": ""}], "no reply has the id")]
)
def test_nothing_to_score_is_an_error(tmp_path, rows, cause):
    assert cause in error_of(*flags(tmp_path, rows))


def test_flags_that_make_no_sense():
    assert "given together" in error_of("score", "--items", "a")
    assert "own options" in error_of("score", "--items", "a", "--replies", "b", "--rows", 11)
