"""What a run costs: the budget, the dry run's worst case, and replies that were paid for."""

import json
import sys
import time
from pathlib import Path

import pytest

from maze_test import MazeTestError, evaluate, load_task
from maze_test.evaluation import read_run, verify
from tests.evaluation.support import ANSWERS, ITEMS, TASK, eval_args, lines_of, right, summary_of
from tests.model_server import ModelServer, Reply, failure

RUN = Path("run.jsonl")
EXPLORE = load_task("maze-explore", difficulty=0, moves_per_turn=2)

pytestmark = pytest.mark.usefixtures("no_guess_floor")


def counted(request):
    return Reply(right(request), prompt_tokens=300)


def test_a_budget_stops_a_run_which_the_same_command_without_it_resumes(cli):
    with ModelServer(counted) as server:
        args = eval_args(server, "--concurrency", 1, "--price", "1000,0", n=6)
        for _ in range(2):
            stopped = cli(*args, "--max-total-tokens", 700)
            assert (stopped.returncode, len(server.requests), len(lines_of())) == (0, 3, 3)
        assert "Stopped at the budget" in stopped.stderr
        assert "cost 0.9000" in stopped.stderr
        assert "Unfinished: 3 of 6" in stopped.stdout
        assert "Stopped" not in cli(*args).stderr
    assert (len(server.requests), verify(RUN)["ok"]) == (6, True)


def test_requests_under_way_at_the_budget_are_kept():
    with ModelServer(counted) as server:
        run = evaluate("m", TASK, n=20, base_url=server.base_url, max_total_tokens=1, concurrency=4)
    assert 1 <= len(run.results) == len(server.requests) <= 4


def test_a_budget_holds_in_mid_episode_and_where_no_tokens_are_counted(cli):
    asked = []

    def model(messages):
        asked.append(sum(len(message["content"]) for message in messages))
        return "<answer>U</answer>"

    run = evaluate(model, EXPLORE, n=3, max_total_tokens=3000, output=RUN)
    assert (len(run.results), len(run.under_way[0].turns)) == (0, len(asked))
    assert 2000 < sum(asked) / 3 < 5000
    assert cli("report", RUN).returncode == 0


def test_the_bar_shows_tokens_and_their_cost(monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "ipykernel", object())
    evaluate(lambda p: time.sleep(0.11) or ANSWERS[p], TASK, n=2, prices=(1e6, 0))
    assert f"tokens, cost {len(ITEMS[0].prompt.encode()) // 3:,}.0000" in capsys.readouterr().err


def test_a_run_that_must_stop_waits_for_the_replies_under_way():
    def respond(request):
        if request.prompt != ITEMS[2].prompt:
            time.sleep(0.5)
            return right(request)
        return failure(401, "the key was revoked")

    with ModelServer(respond) as server, pytest.raises(MazeTestError, match="key"):
        evaluate("m", TASK, n=9, base_url=server.base_url, concurrency=3, output=RUN)
    assert (len(server.requests), len(lines_of())) == (3, 2)


@pytest.mark.parametrize(("fitting", "status"), [(0, "error"), (2, "truncated")])
def test_a_full_context_is_a_loss_unless_the_opening_does_not_fit(fitting, status):
    def respond(request):
        if len(request.body["messages"]) // 2 < fitting:
            return "<answer>U</answer>"
        return failure(400, "This model's maximum context length is 4096 tokens")

    with ModelServer(respond) as server:
        run = evaluate("m", EXPLORE, n=1, base_url=server.base_url, output=RUN)
    assert run.results[0].status == status
    assert summary_of(RUN)["statuses"][status] == 1
    assert verify(RUN)["ok"] == (status == "truncated")


def test_a_full_context_that_a_release_left_unscored_is_a_loss_too():
    stored = Path(__file__).parents[1] / "released" / "5efb689-format-2.jsonl"
    RUN.write_text(stored.read_text().replace('"cause": "exception"', '"cause": "context"'))
    assert (summary_of(RUN)["correct"]["mean"], verify(RUN)["ok"]) == (0.5, True)


@pytest.mark.parametrize("history", [None, 2])
def test_no_agent_spends_more_than_the_worst_case(cli, history):
    flags = ["--task", EXPLORE.name, "--difficulty", 0, "--moves-per-turn", 2, "-n", 1]
    flags += ["--max-tokens", 20, *(["--history", history] if history else []), "--dry-run"]
    size, sent = json.loads(cli("eval", *flags, "--json").stdout), []

    def dawdler(messages):
        sent.append(sum(len(message["content"].encode()) for message in messages) / 3)
        return "." * 60 if len(sent) % 3 else "<answer>U</answer>".rjust(60)

    evaluate(dawdler, EXPLORE, n=1, history=history)
    worst = size["worstCase"]
    assert size["requests"] * 5 < len(sent) == worst["requests"] == worst["replyTokens"] / 20
    assert sum(sent) <= worst["promptTokens"] < 2.5 * sum(sent)
    assert f"worst case: {len(sent):,} requests" in cli("eval", *flags).stdout


@pytest.mark.parametrize("turns", [False, True])
def test_images_are_sent_but_not_stored_and_their_run_resumes_and_verifies(cli, turns):
    sizes = {}
    for form in ("grid", "image"):
        task, path = load_task("maze-track", map_format=form, turns=turns), Path(f"{form}.jsonl")
        with ModelServer(lambda _: "<answer>null</answer>") as server:
            for n in (2, 3):
                evaluate("m", task, n=n, base_url=server.base_url, output=path)
        assert {"data:image/png" in json.dumps(r.body) for r in server.requests} == {
            form == "image"
        }
        assert [result.item for result in read_run(path).results] == list(task.items(3))
        assert verify(path)["ok"]
        dry = cli("eval", "--map-format", form, "-n", 1, "--dry-run", "--json").stdout
        sizes[form] = path.stat().st_size, json.loads(dry)["promptTokens"]["total"]
    assert sizes["image"][0] < 1.2 * sizes["grid"][0]
    assert sizes["image"][1] > sizes["grid"][1] + 300


@pytest.mark.parametrize("command", [["eval", "-n", 3], ["horizon", "--turns", "--max-moves", 9]])
def test_a_dry_run_gives_the_cost_at_the_price(cli, command):
    args = [*command, "--dry-run", "--price", "1e6,2e6"]
    prompts = json.loads(cli(*args, "--json").stdout)["promptTokens"]["total"]
    assert f"cost: about {prompts:,.2f} without the replies" in cli(*args).stdout
    args += ["--max-tokens", 50]
    worst = json.loads(cli(*args, "--json").stdout)["worstCase"]
    most = worst["promptTokens"] + 2 * worst["replyTokens"]
    assert cli(*args).stdout.endswith(f"cost: at most about {most:,.2f}\n")


def test_a_dry_run_of_a_search_counts_each_turn_and_owns_up_to_its_prompts(cli):
    args = ["horizon", "--turns", "--schedule", "even", "--legs", 4, "-n", 20, "--dry-run"]
    size = json.loads(cli(*args, "--json").stdout)
    assert (size["requests"], size["worstCase"]["requests"]) == (80, 240)
    assert "prompts are not counted" in cli(*args, "--price", "1,1").stdout
