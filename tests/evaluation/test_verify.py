"""`verify` passes honest runs, and names the first edit of one that is not."""

import json
import random
import shutil
from pathlib import Path

import pytest

from maze_test import InputError, OptionError, evaluate, load_task
from maze_test.evaluation import horizon, read_run, report, verify
from tests.evaluation.simulated import simulated, walker
from tests.evaluation.support import ANSWERS, ITEMS, TASK, WRONG, eval_args, refusal, right
from tests.model_server import ModelServer, failure

STORED = Path(__file__).parents[1] / "released"
RUN = Path("run.jsonl")

pytestmark = pytest.mark.usefixtures("no_guess_floor")


def records():
    return [json.loads(line) for line in RUN.read_text().splitlines()]


def save(lines):
    RUN.write_text("".join(f"{json.dumps(line)}\n" for line in lines))


def of(lines, kind, index):
    return next(line for line in lines if (line["kind"], line.get("index")) == (kind, index))


def first_difference():
    result = verify(RUN)
    assert not result["ok"]
    return result["runs"][0]["differences"][0]


@pytest.fixture
def lines():
    """Six items, of which those at 1 and 5 are answered wrongly."""
    wrong = {ITEMS[1].prompt, ITEMS[5].prompt}
    evaluate(lambda prompt: WRONG if prompt in wrong else ANSWERS[prompt], TASK, n=6, output=RUN)
    return records()


def test_an_honest_run_passes_and_says_what_is_not_proven(cli, lines):
    result = cli("verify", RUN)
    assert result.returncode == 0
    assert "run.jsonl: verified, 6 results" in result.stdout
    assert "who wrote the replies" in result.stdout
    assert json.loads(cli("verify", RUN, "--json").stdout) == verify([RUN])
    assert verify(RUN)["runs"][0]["exactMatches"] == 4


def nonsense(lines):
    of(lines, "result", 2)["reply"] = "lorem ipsum"


def other_reply(lines):
    of(lines, "result", 2)["reply"] = f"Let me see. {WRONG}"


def better_score(lines):
    of(lines, "result", 1)["score"] |= {"correct": True, "reward": 1.0}


def better_reward(lines):
    of(lines, "result", 1)["score"]["reward"] += 0.001


def other_status(lines):
    of(lines, "result", 1)["status"] = "abstained"


def other_key(lines):
    of(lines, "item", 3)["item"]["metadata"] = ITEMS[0].metadata


def hint_in_prompt(lines):
    of(lines, "item", 3)["item"]["prompt"] += ITEMS[3].answer


def easier_options(lines):
    of(lines, "item", 3)["item"]["options"]["ghosts"] = 0


def another_item(lines):
    of(lines, "item", 1)["item"] = ITEMS[9].to_dict()
    of(lines, "result", 1).update(of(lines, "result", 0), index=1, id=ITEMS[9].id)
    of(lines, "result", 1)["reply"] = ITEMS[9].answer


def swapped_items(lines):
    for line in lines:
        if line.get("index") in (1, 2):
            line["index"] = 3 - line["index"]


def drop(lines, index):
    lines[:] = [line for line in lines if line.get("index") != index]


def dropped_result(lines):
    lines.remove(of(lines, "result", 1))


def dropped_item_line(lines):
    lines.remove(of(lines, "item", 1))


def dropped_and_renumbered(lines):
    drop(lines, 1)
    lines[1]["plan"]["n"] = 5
    for line in lines:
        if line.get("index", 0) > 1:
            line["index"] -= 1


def smaller_plan_added(lines):
    drop(lines, 5)
    lines.append(lines[1] | {"plan": {"n": 5, "samples": 1}})


def asked_until_right(lines):
    lines.append(of(lines, "result", 0) | {"index": 1, "id": ITEMS[1].id, "reply": ITEMS[1].answer})


def extra_sample(lines):
    lines.append(of(lines, "result", 0) | {"sample": 1})


def item_stored_again(lines):
    lines.append(of(lines, "item", 0))


def wrong_made_an_error(lines):
    error = {"error": {"cause": "timeout", "message": ""}, "score": None, "status": "error"}
    of(lines, "result", 1).update(error)


def other_seed(lines):
    lines[0]["settings"]["seed"] = 1


def vast_plan(lines):
    lines[1]["plan"] |= {"n": 10**9, "samples": 10**9}


@pytest.mark.parametrize(
    ("edit", "kind", "index"),
    [
        (other_reply, "score", 2),
        (better_score, "score", 1),
        (better_reward, "score", 1),
        (other_status, "score", 1),
        (other_key, "key", 3),
        (hint_in_prompt, "item", 3),
        (easier_options, "item", 3),
        (another_item, "item", 1),
        (swapped_items, "item", 2),
        (lambda lines: drop(lines, 1), "unfinished", 1),
        (lambda lines: drop(lines, 5), "unfinished", 5),
        (dropped_result, "unfinished", 1),
        (dropped_item_line, "damaged", None),
        (dropped_and_renumbered, "item", 1),
        (smaller_plan_added, "unfinished", 5),
        (asked_until_right, "duplicate", 1),
        (extra_sample, "plan", 0),
        (item_stored_again, "duplicate", 0),
        (wrong_made_an_error, "unfinished", 1),
        (other_seed, "item", 0),
        (vast_plan, "unfinished", 0),
    ],
)
@pytest.mark.parametrize("version", [None, "0.1.0"])
def test_an_edit_fails_also_under_an_earlier_version(cli, lines, edit, kind, index, version):
    lines[1]["mazeTest"] = version or lines[1]["mazeTest"]
    edit(lines)
    save(lines)
    difference = first_difference()
    assert (difference["kind"], difference["index"]) == (kind, index)
    assert difference["message"] in refusal(cli("verify", RUN))


def test_any_damage_gets_a_verdict_or_a_message(lines):
    chance = random.Random(0)
    values = [None, -1, 10**12, 1.5, "", "x", [], {}, True]
    for _ in range(150):
        edited = json.loads(json.dumps(lines[:6]))
        edited[1]["plan"]["n"] = 2
        place = chance.choice(edited)
        while isinstance(place[key := chance.choice([*place])], dict) and place[key]:
            place = place[key]
        place[key] = chance.choice(values)
        save(edited)
        for command in (verify, report):
            try:
                json.dumps(command(RUN), allow_nan=False)
            except (InputError, OptionError):
                continue


@pytest.mark.parametrize(
    ("reply", "finish"),
    [
        ("<mm:think>Perhaps {}</mm:think> I give up.", "stop"),
        ("{}", "model_context_window_exceeded"),
        ("{}", "content_filter"),
    ],
)
def test_what_a_mended_reader_changes_is_listed_only_for_an_earlier_version(
    cli, lines, reply, finish
):
    of(lines, "result", 0).update(reply=reply.format(ITEMS[0].answer), finishReason=finish)
    save(lines)
    assert first_difference()["kind"] == "score"
    lines[1]["mazeTest"] = "0.1.0"
    save(lines)
    result = cli("verify", RUN)
    assert result.returncode == 0
    assert (
        "line 4, item 1 (index 0): it is stored as status complete, correct true" in result.stdout
    )
    lines[1]["mazeTest"] = "99.0.0"
    save(lines)
    assert "upgrade maze-test" in first_difference()["message"]


def test_a_changed_score_is_not_counted_and_its_reply_is_not_vouched_for(lines):
    lines[1]["mazeTest"] = "0.1.0"
    nonsense(lines)
    save(lines)
    (entry,) = verify(RUN)["runs"]
    assert (entry["exactMatches"], [change["index"] for change in entry["changed"]]) == (3, [2])
    assert "replies are unedited" in entry["unproven"][0]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_the_runs_of_the_release_pass(encoding):
    RUN.write_text((STORED / "18707fc-horizon.jsonl").read_text(), encoding, newline="\r\n")
    given, search = verify([STORED / "18707fc-eval.jsonl", RUN])["runs"]
    assert given["differences"] == search["differences"] == search["changed"] == []
    assert "how its items were chosen" in given["unproven"][0]
    # That release credited a draft inside this model's reasoning marks.
    assert [(change["index"], change["fresh"]["reward"]) for change in given["changed"]] == [(1, 0)]


def test_an_error_that_lasts_passes_with_the_worst_that_it_could_hide(lines):
    error = {"error": {"cause": "content-filter", "message": ""}, "score": None, "status": "error"}
    of(lines, "result", 1).update(error)
    save(lines)
    (entry,) = verify(RUN)["runs"]
    assert entry["ok"]
    assert "counted as wrong, exact match is 66.7%" in entry["unproven"][0]


def test_a_run_passes_once_its_errors_are_retried_and_after_it_is_extended(cli):
    with ModelServer(lambda r: failure(500, "") if r.prompt == ITEMS[1].prompt else right(r)) as s:
        cli(*eval_args(s, "--retries", 0))
        assert first_difference()["kind"] == "unfinished"
        s.respond = right
        cli(*eval_args(s, "--samples", 2, n=2))
        cli(*eval_args(s, n=5))
    (entry,) = verify(RUN)["runs"]
    assert (entry["ok"], entry["results"]) == (True, 7)
    assert "retried errors (1)" in entry["unproven"][0]


def test_a_paired_run_passes_and_a_repeated_given_item_does_not():
    tasks = [load_task(TASK.name, language=language) for language in ("en", "zh")]
    assert verify(evaluate(lambda _: WRONG, tasks, n=4, paired=True, output="pair.jsonl"))["ok"]
    evaluate(ANSWERS.get, items=ITEMS[:2], output=RUN)
    lines = records()
    save([*lines[:4], *(line | {"index": 1} for line in lines[2:4])])
    assert first_difference()["message"] == "it repeats item 1"


def test_an_episode_is_replayed_from_its_turns(monkeypatch):
    task = load_task("maze-track", turns=True, moves=12, legs=3)
    evaluate(simulated(monkeypatch, 0), task, n=2, output=RUN)
    assert verify(RUN)["ok"]
    honest = records()
    save([line | {"reply": "?"} if line.get("turn") == 2 else line for line in honest])
    assert first_difference()["kind"] == "turns"
    save([line for line in honest if line.get("turn") != 2])
    assert first_difference()["kind"] == "damaged"
    second = of(honest, "turn", 1)["reply"]
    save([line | {"reply": second} if line.get("turn") == 1 else line for line in honest])
    assert (first_difference()["kind"], first_difference()["index"]) == ("score", 0)


def test_a_horizon_in_turns_counts_every_walk_as_its_report_does(monkeypatch):
    model = walker(monkeypatch, lambda seed: 3 if seed % 8 else 10**6)
    horizon(model, "maze-track", turns=True, n=20, output=RUN)
    survivors = len(read_run(RUN).under_way)
    (entry,), (summary,) = verify(RUN)["runs"], report(RUN)["runs"]
    assert (entry["ok"], entry["results"], summary["results"]) == (True, 20, 20)
    assert entry["exactMatches"] == survivors > 0


@pytest.mark.parametrize("task", ["maze-track", "maze"])
def test_a_search_is_replayed(cli, monkeypatch, task):
    solver, calls = simulated(monkeypatch, 0.02), []

    def flaky(prompt):
        calls.append(prompt)
        if len(calls) in (2, 3, 11):
            raise ConnectionError
        return solver(prompt)

    horizon(flaky, task, n=20, max_moves=100, output=RUN)
    assert first_difference()["kind"] == "unfinished"
    horizon(flaky, task, n=32, max_moves=400, output=RUN)
    assert verify(RUN)["runs"][0]["differences"] == []
    assert cli("score", "--run", RUN, "--reader", "strict", "-o", "copy.jsonl").returncode == 0
    (copy,) = verify("copy.jsonl")["runs"]
    assert copy["ok"]
    assert "how its lengths were chosen" in copy["unproven"][0]

    honest = records()
    save([line for line in honest if line.get("index") != 31])
    assert (first_difference()["kind"], first_difference()["index"]) == ("unfinished", 31)
    # The last round, less one item, with the rest moved up and a plan to match.
    kept = [dict(line) for line in honest if line.get("index") != 25]
    for line in kept:
        if line.get("index", 0) > 25:
            line["index"] -= 1
        if line.get("plan", {}).get("n") == 32:
            line["plan"] = line["plan"] | {"n": 31}
    save(kept)
    assert first_difference()["kind"] == "item"


def test_a_report_and_a_fresh_score_trust_neither_score_nor_key(cli, lines):
    nonsense(lines)
    of(lines, "item", 1)["item"]["metadata"] = ITEMS[0].metadata
    of(lines, "result", 1).update(of(lines, "result", 0), index=1, id=ITEMS[1].id)
    save(lines)
    for command in (["report"], ["score", "--run"]):
        (run,) = json.loads(cli(*command, RUN, "--json").stdout)["runs"]
        assert run["correct"]["mean"] == 3 / 6
        assert "1 of the results ha" in next(note for note in run["notes"] if "key" in note)
    assert "2 of the stored scores differ" in cli("report", RUN).stdout


def test_what_is_no_run_is_refused(cli):
    Path("notes.txt").write_text("Hello\n")
    Path("empty").mkdir()
    assert "not a run file" in refusal(cli("verify", "notes.txt"))
    assert "no run in it" in refusal(cli("verify", "empty"))
    assert "cannot read missing" in refusal(cli("verify", "missing"))
    shutil.copy(STORED / "18707fc-eval.jsonl", "empty")
    assert cli("verify", "empty").returncode == 0
    with pytest.raises(OptionError, match="output=FILE"):
        verify(evaluate(ANSWERS.get, TASK, n=1))
