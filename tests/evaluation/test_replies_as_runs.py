"""`score --items --replies -o RUN` gives replies made elsewhere the figures of `eval`."""

import json
from pathlib import Path

import pytest

from maze_test import evaluate, load_task
from maze_test.evaluation import read_run, report, verify
from tests.evaluation.support import ANSWERS, ITEMS, WRONG, refusal, summary_of

RUN = Path("run.jsonl")

pytestmark = pytest.mark.usefixtures("no_guess_floor")


@pytest.fixture
def score(cli):
    def run(items, rows, *flags):
        for name, lines in (("items", [item.to_dict() for item in items]), ("batch", rows)):
            Path(f"{name}.jsonl").write_text("\n".join(map(json.dumps, lines)))
        return cli("score", "--items", "items.jsonl", "--replies", "batch.jsonl", *flags)

    return run


def batch_row(item, text, finish="stop", prompt_tokens=400):
    choice = {"message": {"role": "assistant", "content": text}, "finish_reason": finish}
    usage = {"prompt_tokens": prompt_tokens, "completion_tokens": 7}
    body = {"choices": [choice], "usage": usage}
    return {"custom_id": item.id, "response": {"status_code": 200, "body": body}}


def test_a_batch_is_reported_verified_and_paired(score):
    rows = [
        {"id": ITEMS[0].id, "error": "overloaded"},
        batch_row(ITEMS[3], ITEMS[3].answer, "length"),
        batch_row(ITEMS[2], WRONG),
        *(batch_row(item, item.answer) for item in ITEMS[:2]),
    ]
    assert "correct: 0.5000" in score(ITEMS[:4], rows, "-o", RUN).stdout
    both = report([RUN, evaluate(ANSWERS.get, items=ITEMS[:4])])
    ours = both["runs"][0]
    assert (ours["model"], ours["correct"]["mean"], ours["results"]) == ("batch", 0.5, 4)
    assert (ours["statuses"]["truncated"], ours["tokens"]["completion"]) == (1, 28)
    assert (both["pairs"][0]["n"], verify(RUN)["ok"]) == (4, True)
    assert "exists: name a new file" in refusal(score(ITEMS[:4], rows, "-o", RUN))


def test_samples_are_kept_and_a_missing_reply_leaves_the_run_unfinished(score):
    rows = [{"id": item.id, "reply": text} for item in ITEMS[1:3] for text in (WRONG, item.answer)]
    score(ITEMS[:3], rows, "-o", RUN, "--model", "m")
    run = read_run(RUN)
    assert [(r.index, r.sample, r.correct) for r in run.results[:2]] == [(1, 0, 0), (1, 1, 1)]
    assert "Unfinished: 4 of 6" in summary_of(run)["notes"][0]
    (difference,) = verify(RUN)["runs"][0]["differences"]
    assert (run.model, difference["kind"], difference["index"]) == ("m", "unfinished", 0)


def test_episodes_get_the_same_scores_in_the_run(score):
    task = load_task("maze-track", moves=12, turns=True)
    items = list(task.items(3))
    turns = [[turn.reply() for turn in task.work_out_turns(item)] for item in items]
    replies = [turns[0], turns[1][:2], items[2].answer]
    rows = [{"id": item.id, "reply": reply} for item, reply in zip(items, replies, strict=True)]
    printed = json.loads(score(items, rows, "-o", RUN, "--json").stdout)
    assert [row["reward"] for row in printed["scores"]] == [1, 0.5, 1]
    assert (summary_of(RUN)["reward"]["mean"], verify(RUN)["ok"]) == (printed["reward"], True)


def test_a_later_count_shows_that_an_earlier_prompt_was_cut(score):
    items = [load_task("maze", moves=moves).item(1) for moves in (600, 20_000)]
    rows = [batch_row(item, "I see no map.", prompt_tokens=2048) for item in items]
    printed = json.loads(score(items, rows, "-o", RUN, "--json").stdout)
    assert (printed["statuses"]["error"], summary_of(RUN)["errors"]) == (2, {"context": 2})


def test_a_direct_answer_that_was_reasoned_is_not_scored(score):
    items = list(load_task("maze-track", rules="warps", direct=True, moves=3).items(2))
    rows = [{"id": item.id, "reply": item.answer} for item in items]
    score(items, [rows[0] | {"reasoning": "Step by step."}, rows[1]], "-o", RUN)
    assert [result.status for result in read_run(RUN).results] == ["error", "complete"]
