"""The functions that the files in `lm_eval_tasks` name."""

from __future__ import annotations

import logging
from collections.abc import Mapping, Sequence
from typing import Any

from datasets import Dataset, DatasetDict

from maze_test._registry import list_tasks, score
from maze_test.datasets import default_row
from maze_test.errors import OptionError
from maze_test.integrations._item_set import ItemSet, identifier, options_of
from maze_test.integrations._scoring import figures
from maze_test.task.options import describe, suggestion

_ALL_TASKS = "maze_test"
_KEYS = {name: f"{_ALL_TASKS}_{identifier(name)}" for name in list_tasks()}
_ALSO_MODEL_ARGS = ("seed", "revision")


def load_dataset(*, task_name: str, **metadata: Any) -> DatasetDict:
    """The items, as the harness's `test` split whichever of ours they are drawn from."""
    items = ItemSet.of(task_name, _settings(task_name, metadata))
    rows = [default_row(item) | {"reader": items.reader} for item in items]
    return DatasetDict(test=Dataset.from_list(rows))


def process_results(doc: Mapping[str, Any], results: Sequence[str | None]) -> dict[str, float]:
    return figures(score(doc, results[0], reader=doc["reader"]))


def _settings(task_name: str, metadata: Mapping[str, Any]) -> dict[str, Any]:
    """The harness mixes `--model_args` into `--metadata`, so ours sit under keys of their own.

    Otherwise a model's sampling seed would choose the items.
    """
    known = [_ALL_TASKS, *_KEYS.values()]
    for key, value in metadata.items():
        if key.startswith(_ALL_TASKS) and key not in known:
            raise OptionError(f"unknown key {describe(key)} in --metadata{suggestion(key, known)}")
        if key in known and not isinstance(value, Mapping):
            raise OptionError(f"{key} in --metadata must be an object, not {describe(value)}")
    if not any(key in metadata for key in known):
        _check_none_is_misplaced(task_name, metadata)
    return {**metadata.get(_ALL_TASKS, {}), **metadata.get(_KEYS[task_name], {})}


def _check_none_is_misplaced(task_name: str, metadata: Mapping[str, Any]) -> None:
    for name in (option.name for option in options_of(task_name) if option.name in metadata):
        advice = f"""--metadata '{{"{_KEYS[task_name]}": {{"{name}": ...}}}}'"""
        if name not in _ALSO_MODEL_ARGS:
            raise OptionError(f"{name} belongs under the task's name: {advice}")
        logging.getLogger("maze_test").warning(
            "%s is taken to be the model's. To choose the items with it, pass %s", name, advice
        )
