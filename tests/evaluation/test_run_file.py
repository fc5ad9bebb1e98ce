"""Stored runs open for ever, damaged ones are named by line, and `score --run` scores afresh.

The files in format_1/ stand for users' runs: never write them again.
"""

import json
import shutil
from pathlib import Path

import pytest

from maze_test import InputError, evaluate
from maze_test.evaluation import read_run
from tests.evaluation.support import ANSWERS, ITEMS, TASK, eval_args, lines_of, refusal, right
from tests.model_server import ModelServer, Reply, failure

STORED = Path(__file__).parent / "format_1"
RUN = Path("run.jsonl")
STATUSES = ["complete", "partial", "complete", "truncated", "abstained", "error"]

pytestmark = pytest.mark.usefixtures("no_guess_floor")


def stored_lines():
    return (STORED / "eval.jsonl").read_text().splitlines()


def test_a_format_1_run_opens(cli):
    run = read_run(STORED / "eval.jsonl")
    assert (run.model, run.settings["temperature"], run.plan["samples"]) == ("small", 0.5, 2)
    assert [result.status for result in run.results] == STATUSES
    assert [result.item.task for result in run.results[::2]] == ["maze", "pacman-path", "pangram"]
    assert run.results[3].response.reasoning == "路线是 \ud83d"
    (summary,) = json.loads(cli("report", STORED / "eval.jsonl", "--json").stdout)["runs"]
    assert (summary["correct"]["mean"], summary["completion"]) == (2 / 5, 2 / 5)
    assert (summary["errors"], summary["tokens"]["prompt"]) == ({"context": 1}, 50)
    afresh = cli("score", "--run", STORED / "eval.jsonl", "--json")
    assert json.loads(afresh.stdout)["runs"][0]["correct"] == summary["correct"]


def test_a_format_1_run_resumes():
    shutil.copy(STORED / "eval.jsonl", RUN)
    items = [result.item for result in read_run(RUN).results[::2]]
    with ModelServer(lambda _: items[2].answer) as server:
        settings = {"base_url": server.base_url, "temperature": 0.5, "max_tokens": 100}
        run = evaluate("small", items=items, samples=2, output=RUN, **settings)
    assert [request.prompt for request in server.requests] == [items[2].prompt]
    assert [result.status for result in run.results] == [*STATUSES[:-1], "complete"]


def test_a_format_1_horizon_opens(cli):
    (summary,) = json.loads(cli("report", STORED / "horizon.jsonl", "--json").stdout)["runs"]
    points = [(point["moves"], point["correct"]["mean"]) for point in summary["horizon"]["points"]]
    assert points == [(10, 1), (20, 1), (40, 0), (80, 0)]
    assert 20 <= summary["horizon"]["horizon50"]["moves"] <= 40
    assert "Horizon in moves" in cli("report", STORED / "horizon.jsonl", "--by", "moves").stdout


def test_a_new_run_has_the_keys_of_format_1():
    with ModelServer(right) as server:
        evaluate("m", TASK, n=1, base_url=server.base_url, output=RUN)
    for kind in ("run", "plan", "item", "result"):
        assert lines_of(RUN, kind)[0].keys() >= lines_of(STORED / "eval.jsonl", kind)[0].keys()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le"])
def test_a_run_opens_as_editors_save_it_and_with_lines_of_a_later_release(encoding):
    first, *rest = stored_lines()
    RUN.write_text("\r\n\r\n".join([first, '{"kind": "comment"}', *rest]), encoding=encoding)
    assert read_run(RUN) == read_run(STORED / "eval.jsonl")


@pytest.mark.parametrize(
    ("number", "old", "new", "words"),
    [
        (1, '"formatVersion": 1', '"formatVersion": 3', "line 1: .* upgrade maze-test"),
        (1, '"model": "small", ', "", "line 1: .* missing .*model"),
        (1, "}}", "}}\n" + stored_lines()[0], "line 2: a second run"),
        (3, '"index": 0', '"index": 9', "line 4: no earlier line holds the item"),
        (4, '"kind"', "kind", "line 4: not JSON"),
        (4, '"usage"', "\n", "line 4: not JSON"),
        (14, '"score": null}', '"score": null,}\n', "line 14: not JSON"),
        (4, '"correct": true', '"correct": "false"', "line 4: .*correct"),
        (4, '"reward": 1.0', '"reward": NaN', "line 4: .*reward"),
        (4, '"sample": 0', '"sample": -1', "line 4: .*sample"),
        (4, '"sample": 0', '"sample": 1000000000000', "line 4: .*sample"),
    ],
)
def test_a_damaged_line_is_named(number, old, new, words):
    lines = stored_lines()
    lines[number - 1] = lines[number - 1].replace(old, new)
    RUN.write_text("\n".join(lines))
    with pytest.raises(InputError, match=words):
        read_run(RUN)


def test_scoring_afresh_mends_stored_scores_and_leaves_the_file(cli):
    replies = [ITEMS[0].answer, Reply(ITEMS[1].answer, "length"), failure(400, "no")]
    with ModelServer(lambda _: replies.pop(0)) as server:
        cli(*eval_args(server, "--concurrency", 1))
    original = read_run(RUN)
    RUN.write_text(damaged := RUN.read_text().replace('"correct": true', '"correct": false'))
    result = cli("score", "--run", RUN, "--json", "-o", "fresh.jsonl")
    assert json.loads(result.stdout)["changed"] == 1
    assert json.loads(result.stdout)["runs"][0]["correct"]["mean"] == 1 / 2
    assert (RUN.read_text(), read_run("fresh.jsonl")) == (damaged, original)
    assert "0 of 3 scores changed" in cli("score", "--run", "fresh.jsonl").stderr


def test_another_reader_gives_a_run_that_says_so(cli):
    def untagged(prompt):
        return ANSWERS[prompt].replace("<answer>", "Final answer: ").replace("</answer>", "")

    assert all(result.correct for result in evaluate(untagged, TASK, n=2, output=RUN).results)
    result = cli("score", "--run", RUN, "--reader", "strict", "-o", "strict.jsonl")
    assert "2 of 2 scores changed" in result.stderr
    assert not any(result.correct for result in read_run("strict.jsonl").results)
    assert "0 of 2 scores changed" in cli("score", "--run", "strict.jsonl").stderr
    assert "different readers" in cli("report", RUN, "strict.jsonl").stdout


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["-o", RUN], "exists: name a new file"),
        (["--rows", 9], "the run holds its items"),
        (["--max-tokens", 5], "--run takes only"),
        (["--check-prompt-tokens", "false"], "--run takes only"),
    ],
)
def test_scoring_afresh_refuses_to_overwrite_or_change_a_run(cli, flags, words):
    shutil.copy(STORED / "eval.jsonl", RUN)
    assert words in refusal(cli("score", "--run", RUN, *flags))
    assert RUN.read_bytes() == (STORED / "eval.jsonl").read_bytes()
