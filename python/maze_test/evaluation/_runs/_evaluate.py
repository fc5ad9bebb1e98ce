"""Evaluates a model on a task's items, or on given ones."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any

from maze_test._registry import load_task, score
from maze_test.errors import InputError, OptionError
from maze_test.evaluation._models import Endpoint, FunctionModel, Model, ReplyFunction
from maze_test.evaluation._runs._recorder import Recorder
from maze_test.evaluation._runs._records import Run
from maze_test.evaluation._runs._runner import Request, running
from maze_test.evaluation._settings import CONCURRENCY, COUNT, MODEL, SAMPLES, SET_SEED
from maze_test.task import Item, Reader, Task
from maze_test.task.options import READER, Option, describe
from maze_test.task.sampling import SPLIT

Path = str | os.PathLike[str]


@dataclass(frozen=True)
class Exam:
    """What a run asks. `items` can be read once."""

    settings: dict[str, Any]
    n: int
    samples: int
    items: Iterator[Item]

    @property
    def plan(self) -> dict[str, Any]:
        return {"n": self.n, "samples": self.samples}

    def requests(self, recorder: Recorder) -> Iterator[Request]:
        """Those without a score yet. Refuses at once if the run holds other items."""
        head = list(islice(self.items, min(self.n, max(recorder.store.items, default=-1) + 1)))
        for index, item in enumerate(head):
            if (stored := recorder.store.items.get(index, item)).to_dict() != item.to_dict():
                change = "has changed" if stored.id == item.id else f"was {stored.id}"
                raise InputError(
                    f"the run cannot be resumed with other items: item {index + 1} ({item.id}) "
                    f"{change}. Give the same items in the same order, or name a new file"
                )
        return (
            Request(index, sample, item)
            for index, item in enumerate(chain(head, self.items))
            for sample in range(self.samples)
            if not recorder.store.is_scored(index, sample)
        )


def evaluate(
    model: str | ReplyFunction,
    task: Task | str | None = None,
    *,
    n: int | None = None,
    seed: int | None = None,
    split: str | None = None,
    items: Path | Iterable[Item | Mapping[str, Any]] | None = None,
    samples: int = 1,
    reader: Reader = "lenient",
    output: Path | None = None,
    concurrency: int | None = None,
    name: str | None = None,
    progress: bool = True,
    base_url: str | None = None,
    api_key_env: str | None = None,
    system: str | None = None,
    max_tokens: int | None = None,
    temperature: float | None = None,
    reasoning_effort: str | None = None,
    extra_body: Mapping[str, Any] | None = None,
    timeout: float | None = None,
    retries: int | None = None,
) -> Run:
    """Ask a model `n` items of a task, or the given `items`, and score its replies.

    `model` is a plain or async function from prompt to reply, called `name` in the run; or the
    name of a model at the OpenAI-compatible `base_url`, which the keywords from there on are for.
    With `output`, each result is appended to that file, and the same call resumes it.
    """
    endpoint_options = {
        "base_url": base_url,
        "api_key_env": api_key_env,
        "system": system,
        "max_tokens": max_tokens,
        "temperature": temperature,
        "reasoning_effort": reasoning_effort,
        "extra_body": extra_body,
        "timeout": timeout,
        "retries": retries,
    }
    exam = make_exam(task, items, n=n, seed=seed, split=split, samples=samples, reader=reader)
    return sit(make_model(model, name, concurrency, endpoint_options), exam, output, progress)


def sit(model: Model, exam: Exam, output: Path | None, progress: bool = True) -> Run:
    with running(model, output, exam.settings, exam.plan, progress) as runner:
        runner.ask(exam.requests(runner.recorder))
        return runner.recorder.run()


def make_model(
    model: object, name: str | None, concurrency: int | None, endpoint_options: Mapping[str, Any]
) -> Model:
    concurrency = _checked(CONCURRENCY, concurrency, None)
    if isinstance(model, str):
        if name is not None:
            raise OptionError("name is for a function; an endpoint's model has its own")
        return Endpoint(model, endpoint_options, concurrency)
    if not callable(model):
        raise OptionError(f"the model is a function or a model's name, not {describe(model)}")
    if given := [key for key, value in endpoint_options.items() if value is not None]:
        raise OptionError(f"{given[0]} is for an endpoint; a function gets only the prompt")
    return FunctionModel(model, None if name is None else MODEL.check(name, "name"), concurrency)


def make_exam(
    task: Task | str | None,
    items: Path | Iterable[Item | Mapping[str, Any]] | None,
    *,
    n: int | None,
    seed: int | None,
    split: str | None,
    samples: int,
    reader: str,
) -> Exam:
    samples = SAMPLES.check(samples)
    settings: dict[str, Any] = {"command": "eval", "reader": READER.check(reader)}
    if items is not None:
        if (task, seed, split) != (None, None, None):
            raise OptionError("items are asked as they are, so give no task, seed or split")
        given = _given_items(items, _checked(COUNT, n, None))
        return Exam(settings | {"source": "items"}, len(given), samples, iter(given))
    if not isinstance(task, Task):
        task = load_task("maze" if task is None else task)
    count = _checked(COUNT, n, COUNT.default)
    draw = {"seed": _checked(SET_SEED, seed, 0), "split": _checked(SPLIT, split, SPLIT.default)}
    settings |= {"source": "task", "task": task.name, "revision": task.revision}
    settings |= {"options": task.options} | draw
    return Exam(settings, count, samples, task.items(count, **draw))


def _checked(option: Option, value: object, otherwise: Any) -> Any:
    return otherwise if value is None else option.check(value)


def _given_items(source: Path | Iterable[Item | Mapping[str, Any]], n: int | None) -> list[Item]:
    """Read and tried in full, so that a bad item is found before any request is paid for."""
    if isinstance(source, (str, os.PathLike)):
        from maze_test.datasets import read_items

        source = read_items(source)
    if isinstance(source, Mapping) or not isinstance(source, Iterable):
        raise OptionError(f"items are a file or a list of items, not {describe(source)}")
    items: dict[str, Item] = {}
    for row in islice(source, n):
        item = row if isinstance(row, Item) else Item.from_dict(row)
        if item.id in items:
            raise InputError(f"the item {item.id} is given twice; for repeats, ask for samples")
        score(item, "")
        items[item.id] = item
    if not items:
        raise InputError("there are no items to ask")
    if n is not None and len(items) < n:
        raise InputError(f"n is {n}, but there are only {len(items)} items")
    return list(items.values())
