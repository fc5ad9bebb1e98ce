"""Decides which items a run asks, and evaluates a model on them."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any, Literal, cast

import msgspec

from maze_test.datasets import read_items
from maze_test.errors import InputError, OptionError
from maze_test.evaluation._models import Model, ReplyFunction, make_model
from maze_test.evaluation._records import Run, Store
from maze_test.evaluation._run_file import Path, stored_revision, stored_settings
from maze_test.evaluation._runner import Request, running
from maze_test.evaluation._settings import COUNT, SAMPLES, draw_settings, play_settings
from maze_test.evaluation._spool import Spool
from maze_test.task import Item, Reader, Task, as_item
from maze_test.task.options import describe
from maze_test.task.registry import TASK, as_task, task_class
from maze_test.task.sampling import PAIRED, mixed_items

Items = Path | Iterable[Item | Mapping[str, Any]]
Tasks = Task | str | Sequence[Task]


def evaluate(
    model: str | ReplyFunction,
    task: Tasks | None = None,
    *,
    n: int | None = None,
    seed: int | None = None,
    split: str | None = None,
    paired: bool = False,
    items: Items | None = None,
    samples: int = 1,
    reader: Reader = "lenient",
    history: int | None = None,
    thinking: bool = False,
    output: Path | None = None,
    concurrency: int | None = None,
    name: str | None = None,
    progress: bool = True,
    max_total_tokens: int | None = None,
    prices: Sequence[float] | None = None,
    base_url: str | None = None,
    api_key_env: str | None = None,
    system: str | None = None,
    max_tokens: int | None = None,
    temperature: float | None = None,
    reasoning_effort: str | None = None,
    extra_body: Mapping[str, Any] | None = None,
    tools: bool | None = None,
    timeout: float | None = None,
    retries: int | None = None,
    api: Literal["chat", "responses"] | None = None,
    stream: bool | None = None,
    headers: Mapping[str, str] | None = None,
    requests_per_minute: float | None = None,
    send_reasoning: bool | None = None,
    check_prompt_tokens: bool | None = None,
) -> Run:
    """Ask a model `n` items of a task, or the given `items`, and score its replies.

    `model` is a plain or async function, called `name` in the run, from a prompt to a reply; in a
    task of many turns, or with an image, it gets the list of messages. Or it is the name of a model
    at the OpenAI-compatible `base_url`, which the keywords from there on are for.
    A list of settings of one task is mixed evenly, and `paired` gives them the same seeds.
    With `output`, each reply is appended to that file, and the same call resumes it.
    Nothing more is asked once the run has spent `max_total_tokens`. With the `prices` of a million
    prompt and completion tokens, the progress bar shows the cost.
    """
    keywords = dict(locals())
    evaluation = plan_evaluation(
        task,
        items,
        n=n,
        seed=seed,
        split=split,
        paired=paired,
        samples=samples,
        reader=reader,
        history=history,
        thinking=thinking,
        output=output,
    )
    asked = make_model(model, name, concurrency, keywords)
    return run_evaluation(asked, evaluation, output, progress, max_total_tokens, prices)


@dataclass(frozen=True)
class Evaluation:
    """What a run asks. Items that are drawn from a task can be read only once."""

    settings: dict[str, Any]
    n: int
    samples: int
    items: Iterable[Item]

    @property
    def plan(self) -> dict[str, Any]:
        return {"n": self.n, "samples": self.samples}

    def requests(self, store: Store) -> Iterator[Request]:
        """Give the samples that have no score yet. Refuse at once if the run holds other items."""
        items = enumerate(self.items)
        begun = Spool(self._unfinished(islice(items, max(store.ids, default=-1) + 1), store))
        return (
            Request(index, sample, item)
            for index, item in chain(begun, items)
            for sample in range(self.samples)
            if not store.is_scored(index, sample)
        )

    def _unfinished(
        self, items: Iterable[tuple[int, Item]], store: Store
    ) -> Iterator[tuple[int, Item]]:
        for index, item in items:
            stored = store.items.get(index, item)
            if stored != item and stored.to_dict() != item.to_dict():
                change = "has changed" if stored.id == item.id else f"was {stored.id}"
                raise InputError(
                    f"the run cannot be resumed with other items: item {index + 1} ({item.id}) "
                    f"{change}. Give the same items in the same order, or name a new file"
                )
            if not all(store.is_scored(index, sample) for sample in range(self.samples)):
                yield index, item


def run_evaluation(
    model: Model,
    evaluation: Evaluation,
    output: Path | None,
    progress: bool = True,
    max_total_tokens: int | None = None,
    prices: Sequence[float] | None = None,
) -> Run:
    """Ask the model all that the evaluation lacks, and close it."""
    settings, plan = evaluation.settings, evaluation.plan
    with running(model, output, settings, plan, progress, max_total_tokens, prices) as runner:
        runner.ask(evaluation.requests(runner.store))
        return runner.store.run()


def plan_evaluation(
    task: Tasks | None,
    items: Items | None = None,
    *,
    n: int | None = None,
    seed: int | None = None,
    split: str | None = None,
    paired: bool = False,
    samples: int = 1,
    reader: str = "lenient",
    history: int | None = None,
    thinking: bool = False,
    output: Path | None = None,
) -> Evaluation:
    """Decide what to ask. A run in `output` keeps its task and revision, unless they are named."""
    samples, paired = SAMPLES.check(samples), PAIRED.check(paired)
    count = None if n is None else COUNT.check(n)
    settings = {"command": "eval"} | play_settings(reader, history, thinking)
    if items is not None:
        if (task, seed, split, paired) != (None, None, None, False):
            raise OptionError("items are asked as they are, so give no task, seed or split")
        given = _given_items(items, count)
        return Evaluation(settings | {"source": "items"}, len(given), samples, given)
    tasks, count, draw = _tasks(task, output), count or COUNT.default, draw_settings(seed, split)
    settings |= {"source": "task"} | _task_settings(tasks, paired) | draw
    return Evaluation(settings, count, samples, _drawn(tasks, count, settings))


class _Draw(msgspec.Struct):
    """The settings from which a run's items are made."""

    task: str
    revision: int
    options: dict[str, Any]
    seed: int
    split: str
    vary: list[dict[str, Any]] = []


def stored_draw(settings: Mapping[str, Any]) -> _Draw:
    """Check that a run's settings say how to make its items."""
    try:
        return msgspec.convert(settings, _Draw)
    except msgspec.ValidationError as error:
        raise InputError(f"the run's settings are damaged: {error}") from None


def stored_tasks(settings: Mapping[str, Any]) -> list[Task]:
    """Make the tasks of a run whose `source` is a task: one for each setting that it varies."""
    draw = stored_draw(settings)
    kind = task_class(draw.task)
    return [kind(draw.options | varied, draw.revision) for varied in draw.vary or [{}]]


def evaluation_items(settings: Mapping[str, Any], n: int) -> Iterator[Item]:
    """Make the first `n` items of a run whose `source` is a task."""
    return _drawn(stored_tasks(settings), n, settings)


def _drawn(tasks: Sequence[Task], n: int, settings: Mapping[str, Any]) -> Iterator[Item]:
    draw = {"seed": settings["seed"], "split": settings["split"]}
    if len(tasks) == 1:
        return tasks[0].items(n, **draw)
    return mixed_items(tasks, n, paired=settings.get("paired", False), **draw)


def _tasks(given: Tasks | None, output: Path | None) -> list[Task]:
    given = stored_settings(output).get("task", TASK.default) if given is None else given
    is_list = isinstance(given, (list, tuple))
    tasks = list(map(as_task, cast("Sequence[Task]", given if is_list else [given])))
    if len({task.name for task in tasks}) != 1:
        raise OptionError("a list holds settings of one task; to mix tasks, give their items")
    if revision := stored_revision(output, tasks[0].name):
        tasks = [
            task.at_revision(revision)
            if task.follows_latest and task.revision != revision
            else task
            for task in tasks
        ]
    if len({task.revision for task in tasks}) != 1:
        raise OptionError("the tasks of one run must have the same revision")
    return tasks


def _task_settings(tasks: Sequence[Task], paired: bool) -> dict[str, Any]:
    """Describe the tasks. `options` are those that all share, and `vary` has the rest of each."""
    first, *others = every = [task.options for task in tasks]
    shared = {k: v for k, v in first.items() if all(k in o and o[k] == v for o in others)}
    settings = {"task": tasks[0].name, "revision": tasks[0].revision, "options": shared}
    if not others:
        if paired:
            raise OptionError("paired needs a list of tasks, such as one for each language")
        return settings
    vary = [{k: v for k, v in options.items() if k not in shared} for options in every]
    return settings | {"vary": vary} | ({"paired": True} if paired else {})


def _given_items(source: Items, n: int | None) -> Sequence[Item]:
    """Read and try every item, so that a bad one is found before any request is paid for."""
    if isinstance(source, (str, os.PathLike)):
        source = read_items(source)
    if isinstance(source, Mapping) or not isinstance(source, Iterable):
        raise OptionError(f"items are a file or a list of items, not {describe(source)}")
    items, ids = Spool[Item](), set[str]()
    for item in map(as_item, islice(source, n)):
        if item.id in ids:
            raise InputError(f"the item {item.id} is given twice; for repeats, ask for samples")
        task_class(item.task).episode(item).score()
        items.append(item)
        ids.add(item.id)
    if not ids:
        raise InputError("there are no items to ask")
    if n is not None and len(ids) < n:
        raise InputError(f"n is {n}, but there are only {len(ids)} items")
    return items
