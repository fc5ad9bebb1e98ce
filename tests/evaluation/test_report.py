"""What `maze-test report` counts, and each form that it prints."""

import csv
import io
import json
from statistics import fmean

import pytest
from markdown_it import MarkdownIt
from scipy import stats
from statsmodels.stats.proportion import proportion_confint

from maze_test import evaluate, load_task
from maze_test.evaluation import read_run, report
from maze_test.task.audit import guess_floor
from tests.evaluation.support import ITEMS, TASK, WRONG, eval_args, lines_of, refusal, summary_of
from tests.model_server import ModelServer, Reply, failure


def replying(replies, output, items=ITEMS, name="m", samples=1):
    """A run with these replies in turn. None stands for an error."""
    left = iter(replies)

    def model(_):
        if (reply := next(left)) is None:
            raise ConnectionError
        return reply

    chosen = items[: len(replies) // samples]
    return evaluate(model, items=chosen, output=output, name=name, samples=samples)


def right_on(indices, n, items=ITEMS):
    return [item.answer if index in indices else WRONG for index, item in enumerate(items[:n])]


def report_of(cli, *args):
    result = cli("report", *args, "--json")
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)


def test_accuracy_is_over_all_results_but_errors(cli):
    replies = [ITEMS[0].answer, ITEMS[1].answer, WRONG, "<answer>null</answer>", "Hm."]
    replies += [Reply(ITEMS[5].answer, "length"), failure(400, "against the rules")]
    by_prompt = {item.prompt: reply for item, reply in zip(ITEMS, replies, strict=False)}
    with ModelServer(lambda request: by_prompt[request.prompt]) as server:
        cli(*eval_args(server, n=7))
    (run,) = report_of(cli, "run.jsonl")["runs"]
    counts = {"complete": 3, "partial": 0, "abstained": 1, "no-answer": 1, "truncated": 1}
    assert (run["model"], run["n"], run["statuses"]) == ("m", 7, counts | {"error": 1})
    assert run["completion"] == 3 / 6
    exact = (2 / 6, *proportion_confint(2, 6, method="beta"))
    assert tuple(run["correct"].values()) == pytest.approx(exact)
    earned = sum(TASK.score(ITEMS[index], replies[index]).reward for index in range(3))
    assert run["reward"]["mean"] == pytest.approx(earned / 6)
    assert run["guessFloor"] == guess_floor(TASK)
    assert run["tokens"] == {"prompt": 60, "completion": 30, "reasoning": None}
    assert run["passAtK"] is None
    text = cli("report", "run.jsonl").stdout
    assert "33.3% [4.3, 77.7]" in text
    assert "Errors are left out of the accuracy (1 rejected)" in text


def test_samples_are_clustered_by_item_and_give_pass_at_k(cli):
    replying([reply for reply in right_on(range(4), 10) for _ in range(4)], "a.jsonl", samples=4)
    replying([ITEMS[0].answer, WRONG, WRONG, WRONG, None, WRONG], "b.jsonl", samples=3)
    alike, uneven = report_of(cli, "a.jsonl", "b.jsonl")["runs"]
    assert (alike["n"], alike["results"]) == (10, 40)
    exact = (0.4, *proportion_confint(4, 10, method="beta"))
    assert tuple(alike["correct"].values()) == pytest.approx(exact)
    assert uneven["correct"]["mean"] == 1 / 5
    assert uneven["passAtK"] == pytest.approx({"1": 1 / 6, "2": 1 / 3, "3": 1})


def test_a_pair_is_compared_on_the_items_scored_in_both(cli):
    first = replying([None, *right_on(range(25), 36)[1:]], "a.jsonl")
    backwards = ITEMS[:1:-1]
    second = replying(right_on(range(0, 38, 3), 38, backwards), "b.jsonl", backwards)
    (pair,) = report_of(cli, "a.jsonl", "b.jsonl")["pairs"]
    assert (pair["a"], pair["b"], pair["n"]) == (0, 1, 34)
    for measure in ("correct", "reward"):
        ours = [float(result.score[measure]) for result in first.results[2:]]
        theirs = [float(result.score[measure]) for result in second.results[:3:-1]]
        expected = fmean(ours) - fmean(theirs), *stats.ttest_rel(ours, theirs).confidence_interval()
        assert tuple(pair[measure].values()) == pytest.approx(expected)


@pytest.mark.parametrize("form", ["text", "json", "csv", "markdown"])
def test_runs_with_nothing_to_compare_say_so(cli, form):
    replying([WRONG], "a.jsonl")
    replying([None], "errors.jsonl")
    with pytest.raises(KeyboardInterrupt):
        evaluate(interrupt, TASK, output="empty.jsonl")
    files = ["a.jsonl", "errors.jsonl", "empty.jsonl"]
    result = cli("report", *files, "--format", form, "--by", "ghosts")
    assert result.returncode == 0, result.stderr
    assert ("No item was scored in both" in result.stdout) == (form != "csv")
    data = report_of(cli, *files)
    nothing = {"mean": None, "low": None, "high": None}
    assert [run["correct"] for run in data["runs"][1:]] == [nothing] * 2
    assert [pair["reward"] for pair in data["pairs"]] == [nothing] * 3


def interrupt(_):
    raise KeyboardInterrupt


def test_fields_and_likely_causes_are_those_of_the_scores(cli, monkeypatch):
    monkeypatch.setattr("maze_test.evaluation._reports._measures.guess_floor", lambda _: {})
    task = load_task("maze", moves=30, rows=9, cols=9)
    items = list(task.items(8))

    def without_bumps(item):
        return f"<answer>{json.dumps(item.metadata['answers'] | {'blockedMoves': 999})}</answer>"

    replies = [items[0].answer, "No idea.", *map(without_bumps, items[2:])]
    replying(replies, "a.jsonl", items)
    lines = [json.dumps(line) for line in lines_of("a.jsonl")[2:5]]
    with open("a.jsonl", "a") as file:  # a later line replaces an earlier one
        for line, causes in zip(lines, (["rare"], ["common"], ["common"]), strict=True):
            stored = json.loads(line)
            stored["score"]["likelyCauses"] = causes
            print(json.dumps(stored), file=file)
    (run,) = report_of(cli, "a.jsonl")["runs"]
    assert run["fields"] == dict.fromkeys(items[0].metadata["answers"], 7 / 8) | {
        "blockedMoves": 1 / 8
    }
    assert list(run["likelyCauses"].items()) == [("common", 2), ("rare", 1)]


def test_items_are_grouped_by_an_option(cli):
    hunted = list(load_task(TASK.name, ghosts=2).items(2))
    items = [*hunted, *ITEMS[:4]]
    replying(right_on({0, 1, 2}, 6, items), "a.jsonl", items)
    replying(right_on({2}, 6, items), "b.jsonl", items)
    data = report_of(cli, "a.jsonl", "--by", "ghosts", "b.jsonl")
    groups = data["runs"][0]["groups"]
    assert [(g["value"], g["n"], g["correct"]["mean"]) for g in groups] == [(1, 4, 0.25), (2, 2, 1)]
    assert groups[0]["guessFloor"] == guess_floor(TASK)
    assert [group["correct"]["mean"] for group in data["pairs"][0]["groups"]] == [0, 1]
    assert report_of(cli, "a.jsonl", "--by", "task")["runs"][0]["groups"][0]["n"] == 6
    assert "did you mean ghosts" in refusal(cli("report", "a.jsonl", "--by", "ghost"))


def test_python_gives_what_the_command_prints(cli):
    run = replying(right_on({0}, 3), "a.jsonl")
    data = report_of(cli, "a.jsonl", "a.jsonl")
    assert report([run, read_run("a.jsonl")]) == data
    assert summary_of(run) == data["runs"][0]


@pytest.mark.parametrize("name", ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", " =1", "1e5", "3/4"])
def test_a_name_stays_text_in_a_spreadsheet(cli, name):
    replying(right_on({0}, 4), "a.jsonl", name=name)
    replying(right_on({0, 1, 2}, 4), "b.jsonl", name='say "a",\nb')
    rows = list(csv.DictReader(io.StringIO(cli("report", "a.jsonl", "b.jsonl", "--csv").stdout)))
    assert [row["kind"] for row in rows] == ["run", "run", "pair"]
    assert [row["model"] for row in rows] == [f"'{name}", 'say "a",\nb', f"'{name}"]
    assert [float(row["correct.mean"]) for row in rows] == [0.25, 0.75, -0.5]


@pytest.mark.parametrize("name", ["a|b", "<b>x</b> &amp;", "[a](b) ![c](d)", "*a* _b_ `c` ~~d~~\\"])
def test_a_name_stays_text_in_markdown(cli, name):
    replying([WRONG], "a.jsonl", name=name)
    tokens = MarkdownIt("js-default", {"html": True}).parse(
        cli("report", "a.jsonl", "--markdown").stdout
    )
    first_row = [token.type for token in tokens].index("tbody_open")
    model = [token for token in tokens[first_row:] if token.type == "inline"][1]
    assert [(part.type, part.content) for part in model.children] == [("text", name)]


def test_a_name_cannot_steer_the_terminal(cli):
    replying([WRONG], "a.jsonl", name="a\x1b[2J\nb\ud83d")
    assert r"a\u001b[2J\nb\ud83d" in cli("report", "a.jsonl").stdout


@pytest.mark.parametrize(
    ("args", "words"),
    [([], "name a run file"), (["missing.jsonl"], "cannot read missing.jsonl"), (["."], "cannot")],
)
def test_a_missing_run_is_named(cli, args, words):
    assert words in refusal(cli("report", *args))
