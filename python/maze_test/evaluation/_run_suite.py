"""Runs each part of a suite into one folder."""

from __future__ import annotations

import logging
import os
from collections.abc import Mapping
from contextlib import closing
from dataclasses import replace
from typing import Any

from maze_test._util.extras import require_extra
from maze_test.errors import InputError, OptionError
from maze_test.evaluation import _horizon
from maze_test.evaluation._dry_run import dry_run
from maze_test.evaluation._evaluate import Evaluation, plan_evaluation, run_evaluation
from maze_test.evaluation._models import (
    ENDPOINT_KEYWORDS,
    ReplyFunction,
    make_model,
    sent_options,
    sent_settings,
)
from maze_test.evaluation._reports import report
from maze_test.evaluation._run_file import Path, resumable_store
from maze_test.evaluation._settings import SET_SEED
from maze_test.evaluation._suites import QUICK, SUITE, Part, SuiteFolder, suite_in
from maze_test.task import Reader
from maze_test.task.options import describe, suggestion
from maze_test.task.registry import load_task

_log = logging.getLogger("maze_test")


def suite(
    model: str | ReplyFunction | None = None,
    output: Path | None = None,
    *,
    suite: str = SUITE.default,
    quick: bool = False,
    seed: int = 0,
    dry_run: bool = False,
    reader: Reader = "lenient",
    history: int | None = None,
    thinking: bool = False,
    concurrency: int | None = None,
    name: str | None = None,
    progress: bool = True,
    **endpoint: Any,
) -> dict[str, Any]:
    """Run a frozen set into the folder `output`, and give what `maze-test suite --json` prints.

    `model` and the other keywords are those of `evaluate`, so a function gets a prompt, or in the
    parts of many turns a list of messages. The same call resumes the folder.
    """
    require_extra("eval", "a suite", "numpy", "scipy")
    for key in endpoint.keys() - {*ENDPOINT_KEYWORDS}:
        hint = suggestion(key, ENDPOINT_KEYWORDS) or "; its items are frozen"
        raise OptionError(f"a suite takes no {describe(key)}{hint}")
    if not isinstance(output, (str, os.PathLike)) and not (dry_run and output is None):
        raise OptionError("name the folder for the suite's runs with output")
    folder = SuiteFolder(
        os.fspath(output or ""), SUITE.check(suite), SET_SEED.check(seed), QUICK.check(quick)
    )
    _check_folder(folder)
    play = {"reader": reader, "history": history, "thinking": thinking}
    plans = {part.name: _plan(part, folder, play) for part in folder.parts}
    if dry_run:
        return _size(folder, plans, model if isinstance(model, str) else None, endpoint)
    # A folder with another model's runs is refused before anything in it changes.
    with closing(make_model(model, name, concurrency, endpoint)) as asked:
        for part in folder.parts:
            resumable_store(folder.file(part), plans[part.name].settings | asked.settings)
    folder.save()
    for number, part in enumerate(folder.parts, 1):
        if progress:
            _log.warning("%s, part %d of %d: %s", folder.suite, number, len(plans), part.name)
        plan, asked = plans[part.name], make_model(model, name, concurrency, endpoint)
        if isinstance(plan, Evaluation):
            run_evaluation(asked, plan, folder.file(part), progress)
        else:
            _horizon.measure_horizon(asked, plan, folder.file(part), progress)
    return report([folder.path])


def _check_folder(folder: SuiteFolder) -> None:
    path = folder.path
    if path == "-" or (os.path.exists(path) and not os.path.isdir(path)):
        raise OptionError(f"a suite is kept in a folder, which {path} is not")
    earlier = suite_in(path) if path else None
    if earlier is None or not any(os.path.exists(earlier.file(part)) for part in earlier.parts):
        return
    if replace(earlier, quick=folder.quick) != folder:
        raise InputError(
            f"{path} holds {earlier.suite} with the seed {earlier.seed}: "
            "repeat those, or name a new folder"
        )
    if folder.quick and not earlier.quick:
        raise InputError(f"{path} holds the full suite: drop --quick, or name a new folder")


def _plan(part: Part, folder: SuiteFolder, play: Mapping[str, Any]) -> Evaluation | _horizon.Search:
    draw = {"n": part.n, "seed": folder.seed, "split": part.split, **play}
    if part.lengths is None:
        return plan_evaluation(load_task(part.task, revision=part.revision, **part.options), **draw)
    least, most = part.lengths
    return _horizon.plan_search(
        part.task, part.options, revision=part.revision, min_moves=least, max_moves=most, **draw
    )


def _size(
    folder: SuiteFolder,
    plans: Mapping[str, Evaluation | _horizon.Search],
    model: str | None,
    endpoint: Mapping[str, Any],
) -> dict[str, Any]:
    parts: list[dict[str, Any]] = []
    for part in folder.parts:
        plan, file = plans[part.name], folder.file(part) if folder.path else None
        if isinstance(plan, Evaluation):
            size = dry_run(plan, model, endpoint, file)
        else:
            size = _search_size(plan, model, endpoint, file)
        parts.append({"name": part.name, "task": part.task} | size)
    return folder.to_dict() | {"requests": sum(part["requests"] for part in parts), "parts": parts}


def _search_size(
    search: _horizon.Search, model: str | None, options: Mapping[str, Any], file: str | None
) -> dict[str, Any]:
    """At most, since a search may end early. Its lengths follow from the model's replies."""
    sent, done = sent_options(options), 0
    if model is not None:
        settings = search.settings | sent_settings(model, options)
        store = resumable_store(file, settings)
        done = sum(store.is_scored(*key) for key in store.results)
    requests = max(0, search.budget - done)
    return {
        "n": search.budget,
        "samples": 1,
        "requests": requests,
        "done": done,
        "minMoves": search.min_moves,
        "maxMoves": search.max_moves,
        "promptTokens": None,
        "maxReplyTokens": requests * sent["max_tokens"] if "max_tokens" in sent else None,
    }
