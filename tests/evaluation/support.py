"""A small set of items, and models that know their answers."""

import json
from collections import Counter
from pathlib import Path

from maze_test import load_task
from maze_test.evaluation import report

TASK = load_task("pacman-path")
ITEMS = list(TASK.items(40))
ANSWERS = {item.prompt: item.answer for item in ITEMS}
WRONG = "<answer>U</answer>"


def right(request):
    return ANSWERS[request.prompt]


def in_turn(*responses):
    """Gives each prompt these responses, and from then on its answer."""
    asked = Counter()

    def respond(request):
        asked[request.prompt] += 1
        turn = asked[request.prompt] - 1
        return responses[turn] if turn < len(responses) else right(request)

    return respond


def eval_args(server, *more, n=3, output="run.jsonl"):
    url = server if isinstance(server, str) else server.base_url
    where = ["--model", "m", "--base-url", url, "-o", output]
    return ["eval", "--task", TASK.name, "-n", str(n), *where, *map(str, more)]


def lines_of(path="run.jsonl", kind="result"):
    """The file's whole lines of a kind, read without the product's reader."""
    lines = Path(path).read_bytes().split(b"\n")[:-1]
    return [line for line in map(json.loads, lines) if line["kind"] == kind]


def summary_of(run, by=None):
    return report(run, by)["runs"][0]


def refusal(result):
    """The last message of a command that must fail plainly."""
    assert result.returncode == 1, result.stderr
    assert "Traceback" not in result.stderr
    return result.stderr.splitlines()[-1]
