"""The contract test, which anyone can run on a task of their own."""

from __future__ import annotations

import json
import os
import pickle
import random
import subprocess
import sys
from collections.abc import Callable, Sequence
from copy import deepcopy

from maze_test.errors import ContractError, OptionError
from maze_test.task._item import Item
from maze_test.task._score import Score
from maze_test.task._task import Task
from maze_test.task.options import Choice, Integer, Option, Reader, describe

_COUNT = Option("n", Integer(1, 10**6), 5, "the number of items to check")
_READERS: tuple[Reader, ...] = ("lenient", "strict")
_COMMANDS_OWN_NAMES = frozenset(
    ("format", "history", "json", "model", "n", "output", "reader", "revision", "seed", "split"),
) | {"measure", "num_samples", "reply", "task", "thinking", "vary", "workers"}
_ODD_REPLIES = (
    "\ud800",
    "\0" * 10,
    "<answer>" * 1000,
    "<answer>" + "9" * 5000 + "</answer>",
    "<answer>" + "[" * 5000 + "</answer>",
    '<answer>{"a": NaN}</answer>',
    "<answer>-1 ² 一 \udfff</answer>",
    "word " * 50_000,
)
_IN_ANOTHER_PROCESS = (
    "import pickle, sys; sys.path[:] = sys.argv[1:]; task, n = pickle.load(sys.stdin.buffer); "
    "out, sys.stdout = sys.stdout.buffer, sys.stderr; "
    "pickle.dump([task.item(seed) for seed in range(n)], out)"
)


def check_task(task: Task | type[Task], *, n: int = _COUNT.default) -> None:
    """Raise `ContractError`, naming the broken promise, unless `n` items keep every one.

    A class is checked with its default options.
    """
    n = _COUNT.check(n)
    if isinstance(task, type) and issubclass(task, Task):
        task = task()
    if not isinstance(task, Task):
        raise OptionError(f"check_task takes a task or its class, not {describe(task)}")
    _run(task, "the declarations", _check_declarations, task)
    for seed in range(n):
        for check in (_check_item, _check_key, _check_other_replies, _check_play, _check_scene):
            _run(task, f"seed {seed}", check, task, seed)
    _run(task, "the shortcuts", _check_shortcuts, task, n)
    _run(task, "another process", _check_another_process, task, n)


def _run(task: Task, where: str, check: Callable[..., None], *arguments: object) -> None:
    """Run one check, and name the task and the place in whatever it raises."""
    name = getattr(task, "name", type(task).__name__)
    try:
        check(*arguments)
    except ContractError as broken:
        raise ContractError(f"{name}, {where}: {broken}") from None
    except Exception as error:
        raise ContractError(f"{name}, {where}: raised {type(error).__name__}: {error}") from error


def _require(holds: object, promise: str) -> None:
    if not holds:
        raise ContractError(promise)


def _check_declarations(task: Task) -> None:
    kind, declared = type(task), {option.name: option for option in task.declared_options}
    taken = sorted(declared.keys() & _COMMANDS_OWN_NAMES)
    _require(not taken, f"the commands use the name {', '.join(taken)}, so no option may")
    stored = json.loads(json.dumps(task.options, allow_nan=False))
    _require(kind(stored, task.revision) == task, "resolving the options again must change nothing")
    if task.length_option is not None:
        length = declared.get(task.length_option)
        _require(length and isinstance(length.kind, Integer), "length_option must name an Integer")
    for rung in range(len(task.ladder)):
        found = kind({"difficulty": rung}, task.revision).difficulty
        _require(found == rung, f"the ladder's rungs {found} and {rung} must differ")
    for option in declared.values():
        if option.presentation and isinstance(option.kind, Choice):
            for choice in option.kind.choices:
                _check_same_content(task, option.name, choice)


def _check_same_content(task: Task, name: str, choice: str) -> None:
    try:
        other = type(task)(task.options | {name: choice}, task.revision)
    except OptionError:  # this wording does not go with the task's other options
        return
    promise = f"content must not depend on {name}, or a reworded test item could be in train"
    _require(other.content(0) == task.content(0), promise)


def _check_item(task: Task, seed: int) -> None:
    state = random.getstate()
    item, content = task.item(seed), task.content(seed)
    _require(random.getstate() == state, "generate must leave the global random state alone")
    _require(
        isinstance(item.prompt, str) and isinstance(item.answer, str) and item.prompt,
        "generate must give a prompt and an answer, both as text",
    )
    _require(isinstance(content, bytes | None), "content must give bytes or None")
    again = type(task)(item.options, item.revision)
    _require(again.item(seed) == item, "the same seed and options must give the same item")
    _require(again.content(seed) == content, "the same seed must give the same content")
    stored = Item.from_dict(json.loads(json.dumps(item.to_dict(), allow_nan=False)))
    _require(stored == item, "the metadata must come back from JSON: use lists, not tuples")


def _check_key(task: Task, seed: int) -> None:
    item = task.item(seed)
    for reader in _READERS:
        for called, reply in (("answer", item.answer), ("solution", task.solution(item))):
            score = _checked_score(task, item, reply, reader)
            _require(score.correct, f"the {called} must be correct under the {reader} reader")
            _require(score.metrics["progress"] == 1, f"the {called} must have a progress of 1")


def _check_other_replies(task: Task, seed: int) -> None:
    item = task.item(seed)
    without_answer = {
        "an empty reply": "",
        "an empty block": "<answer></answer>",
        "a copy of the prompt": item.prompt,
        "a draft in an unfinished thought": f"<think>{item.answer}",
    }
    for reader in _READERS:
        for called, reply in without_answer.items():
            score = _checked_score(task, item, reply, reader)
            _require(
                not (score.correct or score.reward or score.metrics["progress"]),
                f"{called} must earn nothing: find the answer with maze_test.replies.read_answer",
            )
        for reply in _ODD_REPLIES if seed == 0 else ():
            _checked_score(task, item, reply, reader)


def _checked_score(task: Task, item: Item, reply: str | Sequence[str], reader: Reader) -> Score:
    """Score a reply, and check the promises that hold for every score."""
    before = deepcopy(item)
    try:
        score = task.score(item, reply, reader=reader)
        _require(isinstance(score, Score), "grade must give a Score")
        score.explain()
    except ContractError:
        raise
    except Exception as error:
        raise ContractError(
            f"scoring must never raise on a reply, but {describe(reply)} raised {error!r}"
        ) from error
    _require(item == before, "scoring must not change the item")
    _require(0 <= score.reward <= 1, f"a reward must be from 0 to 1, not {score.reward}")
    _require(0 <= score.metrics["progress"] <= 1, "progress must be from 0 to 1")
    names = task.score(item, item.answer).metrics.keys()
    _require(score.metrics.keys() == names, "every score must have the same metric names")
    _require(pickle.loads(pickle.dumps(score)) == score, "a score must come back from a pickle")
    json.dumps(score.to_dict(), allow_nan=False)
    return score


def _check_play(task: Task, seed: int) -> None:
    item = task.item(seed)
    episode = task.episode(item, reader="strict")
    for worked in task.work_out_turns(item):
        _require(not episode.done, "the episode must last until the last worked turn")
        episode.step(worked.reply())
    _require(episode.done and episode.score().correct, "the worked turns must win the episode")
    _require(
        _checked_score(task, item, episode.replies, "strict") == episode.score()
        and deepcopy(episode).messages == episode.messages,
        "an episode must follow from the item and the replies alone",
    )
    for reply in _ODD_REPLIES if seed == 0 else ():
        turn = task.episode(item).step(reply)
        _require(turn.done or turn.observation, "every reply must get an observation")


def _check_scene(task: Task, seed: int) -> None:
    item = task.item(seed)
    for reply in (None, item.answer, ""):
        if (scene := task.scene(item, reply, False)) is None:
            continue
        widths = {len(row) for row in scene.terrain}
        _require(widths == {len(scene.columns)}, "each row of a scene must have a cell a column")
        _require(all(scene.holds(mark.cell) for mark in scene.marks), "marks must lie on the map")
        if route := scene.route:
            counts = {len(route.cells()), sum(1 for _ in route.steps())}
            _require(counts == {len(route.moves) + 1}, "a route has the start, then a step a move")


def _check_shortcuts(task: Task, n: int) -> None:
    examples = [task.item(seed) for seed in range(n, 2 * n + 10)]
    shortcuts = task.shortcuts(examples)
    _require(shortcuts, "there must be a shortcut, for audit to have a guess floor")
    item = task.item(0)
    for shortcut in (shortcuts | task.leaks(examples)).values():
        _checked_score(task, item, shortcut(item), "lenient")


def _check_another_process(task: Task, n: int) -> None:
    """Make the items under another hash seed, which shows up `hash()` and the order of sets."""
    if type(task).__module__ == "__main__" or "<locals>" in type(task).__qualname__:
        return  # no other process can import it
    child = subprocess.run(
        [sys.executable, "-c", _IN_ANOTHER_PROCESS, *sys.path],
        input=pickle.dumps((task, n)),
        capture_output=True,
        env=os.environ | {"PYTHONHASHSEED": "random"},
    )
    last_line = child.stderr.decode(errors="replace").strip().rpartition("\n")[2]
    _require(child.returncode == 0, f"a worker process must be able to load it: {last_line}")
    same = pickle.loads(child.stdout) == [task.item(seed) for seed in range(n)]
    _require(same, "the items must be the same in every process")
