"""`maze_test.evaluate`, with a function as the model."""

import asyncio
import json
import pickle
import subprocess
import sys
import threading
from itertools import count

import pytest

import maze_test
from maze_test import GenerationError, InputError, OptionError, evaluate, load_task
from maze_test.evaluation import read_run
from maze_test.task.registry import list_tasks
from tests.evaluation.support import (
    ANSWERS,
    ITEMS,
    TASK,
    eval_args,
    lines_of,
    refusal,
    right,
    summary_of,
)
from tests.model_server import ModelServer


async def answer(prompt):
    await asyncio.sleep(0)
    return ANSWERS[prompt]


class AsyncSolver:
    async def __call__(self, prompt):
        return await answer(prompt)


@pytest.mark.parametrize("concurrency", [None, 3])
@pytest.mark.parametrize("model", [ANSWERS.get, answer, AsyncSolver(), lambda p: answer(p)])
def test_any_function_works_also_inside_a_running_loop(model, concurrency):
    async def cell():
        return evaluate(model, TASK, n=5, samples=2, concurrency=concurrency)

    results = asyncio.run(cell()).results
    assert [(r.item, r.sample) for r in results] == [(i, s) for i in ITEMS[:5] for s in (0, 1)]
    assert all(result.correct for result in results)


def test_an_endpoint_works_inside_a_running_loop():
    async def cell():
        return evaluate("m", TASK, n=3, base_url=server.base_url, temperature=0.5)

    with ModelServer(right) as server:
        assert summary_of(asyncio.run(cell()))["correct"]["mean"] == 1
    assert server.requests[0].body["temperature"] == 0.5


@pytest.mark.parametrize("name", [name for name in list_tasks() if not load_task(name).multi_turn])
def test_every_task_of_one_turn_can_be_evaluated(name):
    replies = iter([*(item.answer for item in load_task(name).items(2)), "9" * 10_000, None])
    run = evaluate(lambda _: next(replies), name, n=4, output="run.jsonl")
    assert [result.correct for result in run.results] == [True, True, False, False]
    assert all(r.score == maze_test.score(r.item, r.reply).to_dict() for r in run.results)
    assert read_run("run.jsonl") == run == pickle.loads(pickle.dumps(run))


def test_a_notebook_gets_a_progress_bar_and_a_pipe_none(monkeypatch, capsys):
    evaluate(ANSWERS.get, TASK, n=2)
    assert capsys.readouterr().err == ""
    monkeypatch.setitem(sys.modules, "ipykernel", object())
    evaluate(ANSWERS.get, TASK, n=2)
    assert "0/2" in capsys.readouterr().err


def test_a_plain_function_stays_in_the_callers_thread_unless_told():
    threads = set()
    evaluate(lambda _: threads.add(threading.current_thread()), TASK, n=3)
    assert threads == {threading.current_thread()}
    together = threading.Barrier(3, timeout=20)
    run = evaluate(lambda _: str(together.wait()), TASK, n=3, concurrency=3)
    assert {result.reply for result in run.results} == {"0", "1", "2"}


def test_an_async_function_meets_the_same_loop_each_time():
    loops = set()

    async def model(_):
        loops.add(asyncio.get_running_loop())

    for _ in range(2):
        evaluate(model, TASK, n=1)
    assert len(loops) == 1


def test_an_exception_is_an_error_that_is_told_and_retried_on_resume(caplog):
    known = {ITEMS[0].prompt: ITEMS[0].answer}
    run = evaluate(known.__getitem__, TASK, n=2, output="run.jsonl", name="solver")
    assert [result.status for result in run.results] == ["complete", "error"]
    assert "KeyError" in caplog.text
    assert repr(run) == "Run(model='solver', results=2, correct=1, errors=1, path='run.jsonl')"
    run = evaluate({ITEMS[1].prompt: "?"}.__getitem__, TASK, n=2, output="run.jsonl", name="solver")
    assert [result.status for result in run.results] == ["complete", "no-answer"]


def test_an_interrupt_keeps_the_replies_that_are_in():
    calls = count()

    def model(prompt):
        if next(calls) == 2:
            raise KeyboardInterrupt
        return ANSWERS[prompt]

    with pytest.raises(KeyboardInterrupt):
        evaluate(model, TASK, n=5, output="run.jsonl")
    assert len(lines_of()) == 2
    assert len(evaluate(model, TASK, n=5, output="run.jsonl").results) == 5


def test_replies_under_way_are_kept_when_the_items_run_out(monkeypatch):
    def two_items(*_, **__):
        yield from ITEMS[:2]
        raise GenerationError("only 2")

    async def slow(prompt):
        await asyncio.sleep(0.1)
        return ANSWERS[prompt]

    monkeypatch.setattr(type(TASK), "items", two_items)
    with pytest.raises(GenerationError, match="only 2"):
        evaluate(slow, TASK, n=5, output="run.jsonl")
    assert len(lines_of()) == 2


@pytest.mark.parametrize(
    ("model", "keywords", "error", "words"),
    [
        (5, {}, OptionError, "a function or a model's name"),
        (len, {}, OptionError, "must return text, not int"),
        (str, {"temperature": 1}, OptionError, "temperature is for an endpoint"),
        (str, {"samples": 0}, OptionError, "samples must be"),
        (str, {"items": ITEMS, "seed": 1}, OptionError, "give no task, seed or split"),
        (str, {"items": ITEMS[0]}, OptionError, "a file or a list of items"),
        (str, {"items": []}, InputError, "no items"),
        (str, {"items": ITEMS[:1] * 2}, InputError, "given twice"),
        (str, {"items": ITEMS[:2], "n": 3}, InputError, "only 2 items"),
        (str, {"items": [{"id": "a", "prompt": "b"}]}, InputError, "lacks"),
        ("m", {}, OptionError, "give the endpoint"),
    ],
)
def test_bad_arguments_are_named(model, keywords, error, words):
    with pytest.raises(error, match=words):
        evaluate(model, **({} if "items" in keywords else {"task": TASK}) | keywords)


@pytest.mark.slow
def test_the_command_asks_a_dataset_and_the_run_holds_its_items(cli):
    assert cli("dataset", "--task", TASK.name, "-n", 4, "-o", "items.jsonl").returncode == 0
    with ModelServer(right) as server:
        args = ["eval", "--items", "items.jsonl", *eval_args(server)[5:]]
        assert json.loads(cli(*args, "--json").stdout)["runs"][0]["correct"]["mean"] == 1
        assert "have their options" in refusal(cli(*args, "--task", TASK.name, "--ghosts", 2))
    assert [result.item for result in read_run("run.jsonl").results] == ITEMS[:4]


def test_a_function_needs_no_extra_and_a_report_names_it():
    script = f"""
import sys
sys.modules.update(openai=None, scipy=None, numpy=None)
import maze_test
assert "asyncio" not in sys.modules
assert len(maze_test.evaluate(str, "{TASK.name}", n=2, output="run.jsonl").results) == 2
from maze_test.cli import main
assert main(["eval", "--task", "{TASK.name}", "-n", "2", "--dry-run"]) == 0
sys.exit(main(["report", "run.jsonl"]))
"""
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert 'pip install "maze-test[eval]"' in refusal(result)
    assert not hasattr(maze_test, "evaluated")


def test_an_interrupt_while_a_reply_is_scored_keeps_it(monkeypatch):
    grade, calls = type(TASK).grade, count()

    def interrupted(*args):
        if next(calls) == 0:
            raise KeyboardInterrupt
        return grade(*args)

    monkeypatch.setattr(type(TASK), "grade", staticmethod(interrupted))
    with pytest.raises(KeyboardInterrupt):
        evaluate(ANSWERS.get, TASK, n=1, output="run.jsonl")
    assert [line["score"]["correct"] for line in lines_of()] == [True]
