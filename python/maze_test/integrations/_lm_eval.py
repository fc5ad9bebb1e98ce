"""The functions that the files in `lm_eval_tasks` name."""

from __future__ import annotations

import logging
from collections.abc import Mapping, Sequence
from typing import Any

from datasets import Dataset, DatasetDict

from maze_test.datasets import default_row
from maze_test.errors import OptionError
from maze_test.integrations._item_set import ItemSet, identifier, options_of
from maze_test.integrations._scoring import figures
from maze_test.integrations._warnings import warn_once
from maze_test.task import require_single_turn
from maze_test.task.options import describe, suggestion
from maze_test.task.registry import list_tasks, score

_ALL_TASKS = "maze_test"
_KEYS = {name: f"{_ALL_TASKS}_{identifier(name)}" for name in list_tasks()}
_ALSO_MODEL_ARGS = ("seed", "revision")
_REPLY_TOKENS = 16_384
"""`max_gen_toks` in the tasks' files."""
_DEFAULT_LENGTH = 2_048
_NO_FINISH_REASON = (
    "lm-evaluation-harness does not say why a reply ended, so one that was cut off or filtered is "
    "scored by its text, and the figures can differ from those of maze-test eval."
)
_EMPTY_REPLY = (
    "Some replies are empty, and count as wrong. The harness gives an empty reply for a filtered "
    "one, for one that held only reasoning and for a response that it cannot read, so the figures "
    "may understate the model. maze-test eval tells these apart."
)


def load_dataset(*, task_name: str, **metadata: Any) -> DatasetDict:
    """The items, as the harness's `test` split whichever of ours they are drawn from."""
    items = ItemSet.of(task_name, _settings(task_name, metadata))
    require_single_turn(items.task, "lm-evaluation-harness")
    rows = [default_row(it) | {"reader": items.reader, "measure": items.measure} for it in items]
    warn_once(_NO_FINISH_REASON)
    _check_room_for_prompts(metadata, max(len(row["prompt"].encode()) for row in rows))
    return DatasetDict(test=Dataset.from_list(rows))


def process_results(doc: Mapping[str, Any], results: Sequence[str | None]) -> dict[str, float]:
    if not (results[0] or "").strip():
        warn_once(_EMPTY_REPLY)
    return figures(score(doc, results[0], reader=doc["reader"]), doc.get("measure", "reward"))


def _check_room_for_prompts(model_args: Mapping[str, Any], longest_prompt: int) -> None:
    """A model that the harness tokenizes for gets only the prompt's end, or none of it."""
    address = str(model_args.get("base_url", ""))
    if address.rstrip("/").endswith("/chat/completions"):
        return
    if model_args.get("tokenized_requests") is False:
        return
    length = model_args.get("max_length") or model_args.get("max_model_len")
    if length is None and address:
        length = _DEFAULT_LENGTH
    # A token holds at least a byte.
    needed = _REPLY_TOKENS + longest_prompt + 1
    if isinstance(length, int) and length < needed:
        warn_once(
            f"The harness cuts each prompt to max_length ({length:,}) less the reply's limit "
            f"({_REPLY_TOKENS:,} unless --gen_kwargs sets max_gen_toks). Prompts may arrive cut or "
            f"empty, and then the scores mean nothing: add max_length={needed} to --model_args."
        )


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
