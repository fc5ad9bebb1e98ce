"""A run survives being stopped at any moment, and never mixes settings."""

import json
import os
import signal
import subprocess
import sys
import threading
import time
from collections import Counter
from pathlib import Path

import pytest

from maze_test import InputError, evaluate, load_task
from maze_test.evaluation import read_run, verify
from tests import command
from tests.evaluation.support import ANSWERS, ITEMS, TASK, eval_args, lines_of, refusal, right
from tests.model_server import ModelServer, Reply

RUN = Path("run.jsonl")
posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals or limits")


class Gate:
    """Answers so many requests, and holds the rest."""

    def __init__(self):
        self.permits, self.held = threading.Semaphore(0), threading.Semaphore(0)

    def __call__(self, request):
        if not self.permits.acquire(blocking=False):
            self.held.release()
            time.sleep(120)
        return right(request)

    def start(self, args, answered, held):
        """A process that has recorded `answered` replies, and waits for `held` more."""
        self.permits.release(answered)
        process = subprocess.Popen([*command.COMMAND, *args], stderr=subprocess.PIPE, text=True)
        assert all(self.held.acquire(timeout=60) for _ in range(held))
        return process


@pytest.mark.slow
def test_killed_twice_with_the_last_line_cut_in_half(cli):
    gate = Gate()
    with ModelServer(gate) as server:
        args = eval_args(server, "--samples", 2, "--concurrency", 4, n=20)
        for kept in (10, 20):
            with gate.start(args, answered=11, held=4) as process:
                process.kill()
            assert len(lines_of()) == kept + 1
            data = RUN.read_bytes()
            RUN.write_bytes(data[: -len(data.splitlines()[-1]) // 2])
        finished = Counter(line["id"] for line in lines_of())
        before = lines_of()
        server.requests.clear()
        gate.permits.release(40)
        assert cli(*args).returncode == 0
    asked = Counter(request.prompt for request in server.requests)
    assert all(asked[item.prompt] == 2 - finished[item.id] for item in ITEMS[:20])
    assert lines_of()[:20] == before
    pairs = sorted((line["id"], line["sample"]) for line in lines_of())
    assert pairs == sorted((item.id, sample) for item in ITEMS[:20] for sample in (0, 1))


@pytest.mark.parametrize("step", [101, pytest.param(1, marks=pytest.mark.slow)])
def test_a_file_cut_at_any_byte_resumes_to_the_same_run_and_verifies(step, monkeypatch):
    monkeypatch.setattr(os, "fsync", lambda _: None)
    task = load_task("maze-track", rows=3, cols=3, rules="walls", moves=2, legs=2, turns=True)
    (item,) = task.items(1)

    def finish():
        asked = []
        reply = f"路\ud83d {task.work_out_turns(item)[0].answer}"
        (result,) = evaluate(lambda m: asked.append(m) or reply, task, n=1, output=RUN).results
        return (result.item, result.replies, result.score), len(asked)

    whole, _ = finish()
    data = RUN.read_bytes()
    ends = [place for place, byte in enumerate(data) if byte == ord("\n")]
    for cut in sorted({*range(0, len(data), step), *(e + d for e in ends for d in (-1, 0, 1))}):
        RUN.write_bytes(data[:cut])
        paid = sum(b'"kind": "turn"' in line for line in data.splitlines() if line in data[:cut])
        assert finish() == (whole, 2 - paid), cut
        assert verify(RUN)["ok"], cut


@pytest.mark.parametrize("line_end", [b"\r", b"\r\n", b"\n\n"])
@pytest.mark.parametrize("tail", [b"", b"\r", b"\0" * 50])
def test_a_cut_line_is_all_that_is_lost_whatever_the_line_ends(line_end, tail):
    evaluate(lambda _: "paid for", TASK, n=3, output=RUN)
    RUN.write_bytes(RUN.read_bytes().replace(b"\n", line_end)[:-30] + tail)
    run = evaluate(lambda _: "new", TASK, n=3, output=RUN)
    assert [result.reply for result in run.results] == ["paid for", "paid for", "new"]
    assert (read_run(RUN), verify(RUN)["ok"]) == (run, True)


@posix_only
@pytest.mark.slow
def test_a_second_process_is_refused_and_ctrl_c_keeps_what_is_in(cli):
    gate = Gate()
    with ModelServer(gate) as server:
        args = eval_args(server, "--concurrency", 2, n=10)
        with gate.start(args, answered=3, held=2) as process:
            before = RUN.read_bytes()
            os.symlink(RUN, "alias.jsonl")
            second, by_alias = cli(*args), cli(*args, "-o", "alias.jsonl")
            unfinished = cli("report", RUN)
            process.send_signal(signal.SIGINT)
            _, messages = process.communicate(timeout=20)
    assert "another process is writing run.jsonl" in refusal(second)
    assert "another process" in refusal(by_alias)
    assert "Unfinished: 3 of 10 results" in unfinished.stdout
    assert (process.returncode, messages.splitlines()[1:]) == (130, ["maze-test: interrupted"])
    assert (RUN.read_bytes(), len(lines_of()), len(server.requests)) == (before, 3, 5)


@posix_only
@pytest.mark.slow
def test_a_full_disk_is_a_plain_error_and_the_run_resumes(cli):
    import resource

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (10_000, 10_000))

    with ModelServer(right) as server:
        args = eval_args(server, n=20)
        env = {"PYTHONDONTWRITEBYTECODE": "1"}
        assert "run.jsonl: File too large" in command.error_of(*args, preexec_fn=limit, env=env)
        assert cli(*args).returncode == 0
    assert (len(lines_of()), verify(RUN)["ok"]) == (20, True)


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--model", "other"], 'model was "m" and is now "other"'),
        (["--temperature", 0.5], "temperature was not set and is now 0.5"),
        (["--max-tokens", 5], "max-tokens was not set"),
        (["--system", "Hi"], "system was not set"),
        (["--ghosts", 2], "option ghosts was 1 and is now 2"),
        (["--seed", 1], "seed was 0 and is now 1"),
        (["--split", "train"], "split was"),
        (["--reader", "strict"], "reader was"),
        (["--task", "pangram"], 'task was "pacman-path" and is now "pangram".'),
    ],
)
def test_other_settings_are_refused_by_name(cli, flags, words):
    with ModelServer(right) as server:
        cli(*eval_args(server))
        before = RUN.read_bytes()
        assert words in refusal(cli(*eval_args(server, *flags)))
    assert (RUN.read_bytes(), len(server.requests)) == (before, 3)


def test_more_items_or_samples_extend_the_run_at_any_address(cli):
    with ModelServer(right) as server:
        cli(*eval_args(server, n=3))
    with ModelServer(right) as server:
        cli(*eval_args(server, "--concurrency", 1, "--timeout", 99, n=5))
        assert [request.prompt for request in server.requests] == [i.prompt for i in ITEMS[3:5]]
        cli(*eval_args(server, "--samples", 2, n=5))
        summary = json.loads(cli(*eval_args(server, "--json", n=2)).stdout)["runs"][0]
    assert (len(server.requests), summary["n"], summary["results"]) == (7, 5, 10)


def test_other_items_are_refused():
    evaluate(ANSWERS.get, items=ITEMS[:3], output=RUN)
    edited = ITEMS[1].to_dict() | {"prompt": "Another"}
    with pytest.raises(InputError, match=f"item 2 .* was {ITEMS[1].id}"):
        evaluate(ANSWERS.get, items=[ITEMS[0], ITEMS[5]], output=RUN)
    with pytest.raises(InputError, match=r"item 2 .* has changed"):
        evaluate(ANSWERS.get, items=[ITEMS[0], edited], output=RUN)
    assert len(evaluate(ANSWERS.get, items=ITEMS[:4], output=RUN).results) == 4


@pytest.mark.parametrize("text", ["my notes\n", json.dumps(ITEMS[0].to_dict()), "null\n"])
def test_another_file_is_left_alone(text):
    RUN.write_text(text)
    with pytest.raises(InputError, match="not a run file"):
        evaluate(ANSWERS.get, TASK, n=1, output=RUN)
    assert RUN.read_text() == text


def test_a_run_saved_by_an_editor_resumes_unless_it_is_utf16():
    evaluate(ANSWERS.get, TASK, n=2, output=RUN)
    text = RUN.read_text()
    RUN.write_text(text, encoding="utf-16")
    with pytest.raises(InputError, match="save it as UTF-8"):
        evaluate(ANSWERS.get, TASK, n=3, output=RUN)
    RUN.write_text(f"{text}\n", encoding="utf-8-sig", newline="\r\n")
    assert evaluate(ANSWERS.get, TASK, n=3, output=RUN) == read_run(RUN)


@posix_only
@pytest.mark.slow
def test_any_text_is_stored_and_printed_under_an_ascii_locale():
    odd = "🙂 迷宫 \ud83d \u2028 \x00"
    item = ITEMS[0].to_dict() | {"prompt": odd}
    Path("items.jsonl").write_text(json.dumps(item))
    env = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    with ModelServer(lambda _: Reply(f"{odd}{ITEMS[0].answer}", reasoning=odd)) as server:
        flags = ["--model", "模型🙂", "--system", "简短", "--base-url", server.base_url, "-o", RUN]
        printed = command.output_of("eval", "--items", "items.jsonl", *flags, env=env)
    assert "模型🙂" in printed
    sent = [message["content"] for message in server.requests[0].body["messages"]]
    assert sent == ["简短", odd.replace("\ud83d", "\ufffd")]
    (result,) = read_run(RUN).results
    assert (result.item.prompt, result.response.reasoning, result.correct) == (odd, odd, True)


def test_a_dry_run_counts_what_is_left_and_touches_nothing(cli):
    sizes = [len(item.prompt.encode()) for item in ITEMS[:5]]
    with ModelServer(right) as server:
        fresh = cli(*eval_args(server, "--samples", 2, "--max-tokens", 9, "--dry-run", n=5))
        assert (os.listdir(), server.requests) == ([], [])
        cli(*eval_args(server, n=3))
        before = RUN.read_bytes()
        left = json.loads(cli(*eval_args(server, "--dry-run", "--json", n=5)).stdout)
    assert "requests: 10 " in fresh.stdout
    assert f"{2 * sum(sizes):,} in all" in fresh.stdout
    assert "at most 90" in fresh.stdout
    assert (left["requests"], left["done"], left["promptBytes"]["total"]) == (2, 3, sum(sizes[3:]))
    assert (RUN.read_bytes(), len(server.requests)) == (before, 3)
    assert "requests: 100 " in cli("eval", "--task", TASK.name, "--dry-run").stdout
