"""The function `horizon`, which makes a horizon run and then summarises it."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from maze_test._util.extras import require_extra
from maze_test.errors import OptionError
from maze_test.evaluation._models import ENDPOINT_KEYWORDS, ReplyFunction, make_model
from maze_test.evaluation._records import Run
from maze_test.evaluation._reports import report
from maze_test.evaluation._run_file import Path, stored_settings
from maze_test.task import Reader, Task
from maze_test.task.registry import DEFAULT_TASK, as_task


def horizon(
    model: str | ReplyFunction | None = None,
    task: Task | str | None = None,
    *,
    n: int | None = None,
    min_moves: int | None = None,
    max_moves: int | None = None,
    seed: int | None = None,
    split: str | None = None,
    revision: int | None = None,
    reader: Reader = "lenient",
    history: int | None = None,
    thinking: bool = False,
    output: Path | None = None,
    concurrency: int | None = None,
    name: str | None = None,
    progress: bool = True,
    dry_run: bool = False,
    max_total_tokens: int | None = None,
    prices: Sequence[float] | None = None,
    **options: Any,
) -> dict[str, Any]:
    """Find the length at which a model is right half of the time: `maze-test horizon --json`.

    `model` and the endpoint's keywords are those of `evaluate`. The other keywords are options of
    the task, which stay fixed. Of a `Task`, those stay fixed that are not its defaults. With
    `turns=True` it is found by survival, and with `direct=True` the model may not reason.
    """
    require_extra("eval", "a horizon", "numpy", "scipy", "tabulate")
    from maze_test.evaluation._horizon import horizon_size, measure_horizon, plan_horizon

    endpoint = {key: options.pop(key, None) for key in ENDPOINT_KEYWORDS}
    if task is not None and not isinstance(task, str):
        given = as_task(task)
        task, options = given.name, _chosen_options(given) | options
        revision = revision or (None if given.follows_latest else given.revision)
    plan = plan_horizon(
        stored_settings(output).get("task", DEFAULT_TASK) if task is None else task,
        options,
        revision=revision,
        n=n,
        min_moves=min_moves,
        max_moves=max_moves,
        seed=seed,
        split=split,
        reader=reader,
        history=history,
        thinking=thinking,
        output=output,
    )
    if dry_run:
        return horizon_size(plan, model if isinstance(model, str) else None, endpoint, output)
    asked = make_model(model, name, concurrency, endpoint)
    return horizon_summary(measure_horizon(asked, plan, output, progress, max_total_tokens, prices))


def horizon_summary(run: Run) -> dict[str, Any]:
    """Give the horizon as a report does, with the notes on its run."""
    (summary,) = report(run)["runs"]
    horizon: dict[str, Any] = summary["horizon"]
    return horizon | {"notes": horizon["notes"] + summary["notes"]}


def _chosen_options(task: Task) -> dict[str, Any]:
    """Give a task's options, without its length and those that are defaults anyway."""
    chosen = task.options
    for name in reversed([name for name in chosen if name != task.length_option]):
        fewer = {key: value for key, value in chosen.items() if key != name}
        with suppress(OptionError):
            if type(task)(fewer, task.revision) == task:
                chosen = fewer
    return {name: value for name, value in chosen.items() if name != task.length_option}
