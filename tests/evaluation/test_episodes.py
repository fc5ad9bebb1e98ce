"""Tasks of many turns are played, saved turn by turn, resumed and replayed."""

import json
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from maze_test import InputError, evaluate, list_tasks, load_task
from maze_test.evaluation import read_run
from tests import command
from tests.evaluation.support import lines_of, refusal, summary_of
from tests.model_server import ModelServer, Reply, failure

RUN = Path("run.jsonl")
TASK = load_task("maze-track", moves=12, turns=True)
FLAGS = ["--task", TASK.name, "--moves", 12, "--turns"]
MANY_TURNS = [TASK, *(task for task in map(load_task, list_tasks()) if task.multi_turn)]


def solver(task=TASK, n=4, history=None):
    """Knows the worked reply to each conversation that a perfect player is shown."""
    replies = {}
    for item in task.items(n):
        episode = task.episode(item, history=history)
        for worked in task.work_out_turns(item):
            replies[json.dumps(episode.messages)] = worked.reply()
            episode.step(worked.reply())

    def solve(messages):
        return replies[json.dumps(messages)]

    solve.conversations = list(replies)
    return solve


def serving(solve):
    return lambda request: solve(request.body["messages"])


def args_for(server, *more, n=2):
    return [
        "eval",
        *FLAGS,
        "-n",
        n,
        "--model",
        "m",
        "--base-url",
        server.base_url,
        "-o",
        RUN,
        *more,
    ]


@pytest.mark.parametrize("task", MANY_TURNS, ids=lambda task: task.name)
@pytest.mark.parametrize("history", [None, 2])
def test_a_function_gets_the_episodes_messages(task, history):
    solve = solver(task, 2, history)
    run = evaluate(solve, task, n=2, samples=2, history=history, concurrency=3, output=RUN)
    assert [result.correct for result in run.results] == [True] * 4
    for result in run.results:
        assert len(result.turns) == len(task.work_out_turns(result.item))
        assert result.score["reward"] == task.score(result.item, result.replies).reward
    assert read_run(RUN) == run
    assert summary_of(run)["correct"]["mean"] == 1


def test_an_endpoint_gets_the_system_message_first_and_its_tokens_add_up(cli):
    solve = solver()
    with ModelServer(lambda request: solve(request.body["messages"][1:])) as server:
        summary = json.loads(cli(*args_for(server, "--system", "Hi", "--json")).stdout)["runs"][0]
    assert {request.body["messages"][0]["content"] for request in server.requests} == {"Hi"}
    assert (summary["correct"]["mean"], summary["tokens"]["prompt"]) == (1, 2 * 4 * 10)


def test_an_empty_reply_is_not_sent_back_empty():
    with ModelServer(lambda _: Reply(None)) as server:
        (result,) = evaluate("m", TASK, n=1, base_url=server.base_url).results
    assert (result.status, result.replies) == ("no-answer", ["", "", ""])
    assert all(message["content"] for message in server.requests[-1].body["messages"])


def test_a_cut_off_reply_ends_the_episode():
    solve = solver()

    def respond(request):
        return Reply(solve(request.body["messages"]), "length" if server.requests[1:] else "stop")

    with ModelServer(respond) as server:
        (result,) = evaluate("m", TASK, n=1, base_url=server.base_url).results
    assert (result.status, result.score["reward"], len(result.turns)) == ("truncated", 0, 2)


def test_a_failed_request_pauses_the_episode_unscored(cli):
    solve = serving(solver())
    with ModelServer(lambda r: failure(500, "") if server.requests[2:] else solve(r)) as server:
        assert "no episode was finished" in refusal(cli(*args_for(server, "--retries", 0, n=1)))
        (paused,) = read_run(RUN).results
        assert "cannot be resumed" in refusal(cli(*args_for(server, "--history", 1, n=1)))
        server.respond = solve
        assert cli(*args_for(server, n=1)).returncode == 0
    assert (paused.status, paused.score, len(paused.replies)) == ("error", None, 2)
    assert len(server.requests) == 4 + 1
    assert read_run(RUN).results[0].correct


@pytest.mark.skipif(sys.platform == "win32", reason="a killed process's lock lingers there")
@pytest.mark.slow
def test_killed_in_mid_episode_it_pays_for_nothing_twice(cli):
    solve, held, release = serving(solver()), threading.Semaphore(0), threading.Event()

    def respond(request):
        if len(request.body["messages"]) == 5 and not release.is_set():
            held.release()
            release.wait(60)
        return solve(request)

    with ModelServer(respond) as server:
        args = [*map(str, args_for(server))]
        with subprocess.Popen([*command.COMMAND, *args], stderr=subprocess.DEVNULL) as process:
            assert all(held.acquire(timeout=60) for _ in range(2))
            process.kill()
        release.set()
        left = json.loads(cli(*args, "--dry-run", "--json").stdout)["requests"]
        assert cli("score", "--run", RUN, "-o", "copy.jsonl").returncode == 0
        assert read_run("copy.jsonl") == read_run(RUN)
        server.requests.clear()
        assert cli(*args).returncode == 0
    assert sorted(len(request.body["messages"]) for request in server.requests) == [5, 5, 7, 7]
    assert left == 4
    assert all(result.correct for result in read_run(RUN).results)


def test_scoring_afresh_replays_the_stored_turns(cli):
    evaluate(solver(), TASK, n=2, output=RUN)
    assert "0 of 2 scores changed" in cli("score", "--run", RUN).stderr
    lines = [json.loads(line) for line in RUN.read_text().splitlines()]
    third = next(line for line in lines if line.get("turn") == 3)
    third["reply"] = third["reply"].replace('"blocked": ', '"blocked": 9')
    RUN.write_text("".join(f"{json.dumps(line)}\n" for line in lines))
    assert "1 of 2 scores changed" in cli("score", "--run", RUN, "-o", "fresh.jsonl").stderr
    assert [result.score["reward"] for result in read_run("fresh.jsonl").results] == [0.5, 1]


@pytest.mark.parametrize(("turn", "words"), [(2, "turn 3 stands where"), (4, "has 4 turns")])
def test_a_missing_turn_is_named(turn, words):
    evaluate(solver(), TASK, n=1, output=RUN)
    kept = [line for line in RUN.read_text().splitlines() if f'"turn": {turn},' not in line]
    RUN.write_text("\n".join(kept))
    with pytest.raises(InputError, match=words):
        read_run(RUN)


@pytest.mark.parametrize("history", [None, 1])
def test_a_dry_run_gives_what_the_worked_solution_is_sent(cli, history):
    flags = ["--history", history] if history else []
    size = json.loads(cli("eval", *FLAGS, "-n", 4, *flags, "--dry-run", "--json").stdout)
    sent = [json.loads(text) for text in solver(history=history).conversations]
    total = sum(len(message["content"].encode()) for messages in sent for message in messages)
    assert (size["requests"], size["turns"]["median"]) == (len(sent), 4)
    assert size["promptBytes"]["total"] == total
    assert total / 4 < size["promptTokens"]["total"] < total / 2
    assert "turns, if played" in cli("eval", *FLAGS, "--dry-run").stdout


def test_with_thinking_an_open_thought_has_no_answer(cli):
    task = load_task("maze-track", moves=12)
    items = list(task.items(3))
    replies = {
        items[0].prompt: f"so {items[0].answer}",
        items[1].prompt: f"so </think>{items[1].answer}",
        items[2].prompt: Reply(items[2].answer, reasoning="the server took this out"),
    }
    with ModelServer(lambda request: replies[request.prompt]) as server:
        run = evaluate("m", task, n=3, thinking=True, base_url=server.base_url, output=RUN)
    assert [result.correct for result in run.results] == [False, True, True]
    assert "0 of 3 scores changed" in cli("score", "--run", RUN).stderr
    # A release that knows only format 1 would credit the first.
    assert lines_of(kind="run")[0]["formatVersion"] == 2
