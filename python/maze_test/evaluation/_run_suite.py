"""Runs each part of a suite into one folder."""

from __future__ import annotations

import logging
import math
import os
from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from maze_test._util.extras import require_extra
from maze_test.errors import InputError, OptionError
from maze_test.evaluation._dry_run import dry_run
from maze_test.evaluation._evaluate import Evaluation, plan_evaluation, run_evaluation
from maze_test.evaluation._models import (
    ENDPOINT_KEYWORDS,
    EndpointError,
    Model,
    ReplyFunction,
    make_model,
)
from maze_test.evaluation._records import Run
from maze_test.evaluation._reports import report
from maze_test.evaluation._run_file import Path, read_store, resumable_store
from maze_test.evaluation._settings import MAX_TOTAL_TOKENS, SET_SEED
from maze_test.evaluation._suites import DEFAULT_SUITE, QUICK, SUITE, Part, SuiteFolder, suite_in
from maze_test.task import Reader
from maze_test.task.options import describe, suggestion

if TYPE_CHECKING:
    from maze_test.evaluation._horizon import Plan

_REASONS = {"reasoning": "the model must reason", "images": "the model takes no images"}
_log = logging.getLogger("maze_test")


def suite(
    model: str | ReplyFunction | None = None,
    output: Path | None = None,
    *,
    suite: str | None = None,
    quick: bool = False,
    seed: int = 0,
    dry_run: bool = False,
    reader: Reader = "lenient",
    history: int | None = None,
    thinking: bool = False,
    concurrency: int | None = None,
    name: str | None = None,
    progress: bool = True,
    max_total_tokens: int | None = None,
    prices: Sequence[float] | None = None,
    **endpoint: Any,
) -> dict[str, Any]:
    """Run a frozen set into the folder `output`, and give what `maze-test suite --json` prints.

    `model` and the other keywords are those of `evaluate`, so a function gets a prompt, or in the
    parts of many turns a list of messages. The same call resumes the folder. `max_total_tokens` is
    for all parts together.
    """
    require_extra("eval", "a suite", "numpy", "scipy", "tabulate")
    for key in endpoint.keys() - {*ENDPOINT_KEYWORDS}:
        hint = suggestion(key, ENDPOINT_KEYWORDS) or "; its items are frozen"
        raise OptionError(f"a suite takes no {describe(key)}{hint}")
    if not isinstance(output, (str, os.PathLike)) and not (dry_run and output is None):
        raise OptionError("name the folder for the suite's runs with output")
    folder = _folder(os.fspath(output or ""), suite, SET_SEED.check(seed), QUICK.check(quick))
    budget = math.inf if max_total_tokens is None else MAX_TOTAL_TOKENS.check(max_total_tokens)
    play = {"reader": reader, "history": history, "thinking": thinking}
    plans = {part.name: _plan(part, folder, play) for part in folder.parts}
    if dry_run:
        return _size(folder, plans, model if isinstance(model, str) else None, endpoint)
    # A folder with another model's runs is refused before anything in it changes.
    with closing(make_model(model, name, concurrency, endpoint)) as asked:
        stores = (
            resumable_store(folder.file(p), plans[p.name].settings | asked.settings)
            for p in folder.parts
        )
        spent = {name: store.tokens.total() for name, store in zip(plans, stores, strict=True)}
    folder.save()
    for number, part in enumerate(folder.parts, 1):
        if (left := budget - sum(spent.values())) <= 0:
            _log.warning(
                "The suite's budget is spent. A larger --max-total-tokens, or none, resumes it."
            )
            break
        if part.name in folder.left_out:
            continue
        if progress:
            _log.warning("%s, part %d of %d: %s", folder.suite, number, len(plans), part.name)
        file, own_budget = folder.file(part), max_total_tokens and int(left) + spent[part.name]
        asked = make_model(model, name, concurrency, endpoint)
        if reason := _run_part(asked, part, plans[part.name], file, progress, own_budget, prices):
            folder.left_out[part.name] = reason
            folder.save()
            _log.warning("The part %s is left out: %s.", part.name, reason)
        if max_total_tokens:
            spent[part.name] = read_store(file).tokens.total()
    return report([folder.path], prices=prices)


def _run_part(
    model: Model, part: Part, plan: Evaluation | Plan, file: str, *spending: Any
) -> str | None:
    """Ask what a part lacks. If it is optional and the model cannot take it, say why."""
    from maze_test.evaluation._horizon import measure_horizon

    try:
        if not isinstance(plan, Evaluation):
            measure_horizon(model, plan, file, *spending)
        elif _fails_on_images(run_evaluation(model, plan, file, *spending)) and part.optional:
            return _REASONS[part.optional]
    except EndpointError as error:
        if error.cause is None or error.cause != part.optional:
            raise
        return _REASONS[error.cause]
    return None


def _fails_on_images(run: Run) -> bool:
    """Check whether text was answered while every image was refused, as by a function for text.

    A rate limit or an outage tells nothing of the model, so the part stays, to be resumed.
    """
    errors = [result.response.error for result in run.results if result.item.has_images]
    are_refused = all(error and error.cause in ("exception", "rejected") for error in errors)
    is_whole = len(run.results) == run.plan["n"]
    return is_whole and are_refused and any(result.score for result in run.results)


def _folder(path: str, suite: str | None, seed: int, quick: bool) -> SuiteFolder:
    """Settle what the folder is to hold. One that has runs takes only what extends them."""
    if path == "-" or (os.path.exists(path) and not os.path.isdir(path)):
        raise OptionError(f"a suite is kept in a folder, which {path} is not")
    suite = None if suite is None else SUITE.check(suite)
    earlier = suite_in(path) if path else None
    if earlier is None or not any(os.path.exists(earlier.file(part)) for part in earlier.parts):
        return SuiteFolder(path, suite or DEFAULT_SUITE, seed, quick)
    if (suite or earlier.suite, seed) != (earlier.suite, earlier.seed):
        raise InputError(
            f"{path} holds {earlier.suite} with the seed {earlier.seed}: "
            "repeat those, or name a new folder"
        )
    if quick and not earlier.quick:
        raise InputError(f"{path} holds the full suite: drop --quick, or name a new folder")
    return replace(earlier, quick=quick)


def _plan(part: Part, folder: SuiteFolder, play: Mapping[str, Any]) -> Evaluation | Plan:
    from maze_test.evaluation._horizon import plan_horizon

    draw = {"n": part.n, "seed": folder.seed, "split": part.split, **play}
    if part.lengths is None:
        return plan_evaluation(part.tasks, paired=bool(part.vary), **draw)
    least, most = part.lengths
    draw |= {"min_moves": least if least > 1 else None, "max_moves": most}
    draw |= {"revision": part.revision, "first_search": part.method is None}
    return plan_horizon(part.task, part.options, **draw)


def _size(
    folder: SuiteFolder,
    plans: Mapping[str, Evaluation | Plan],
    model: str | None,
    endpoint: Mapping[str, Any],
) -> dict[str, Any]:
    """Size up what is left to ask in each part, for a dry run."""
    from maze_test.evaluation._horizon import horizon_size

    parts: list[dict[str, Any]] = []
    for part in folder.parts_taken:
        plan, file = plans[part.name], folder.file(part) if folder.path else None
        if isinstance(plan, Evaluation):
            size = dry_run(plan, model, endpoint, file)
        else:
            size = horizon_size(plan, model, endpoint, file)
        parts.append({"name": part.name, "task": part.task} | size)
    return folder.to_dict() | {"requests": sum(part["requests"] for part in parts), "parts": parts}
