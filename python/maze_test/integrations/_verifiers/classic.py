"""An environment for `vf.load_environment(id, **settings)`, up to verifiers 0.3."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import verifiers as vf
from datasets import Dataset

from maze_test.datasets import default_row
from maze_test.integrations._item_set import ItemSet
from maze_test.integrations._scoring import figures, final_text, reward_weights, score_reply
from maze_test.integrations._verifiers.ids import EnvironmentId
from maze_test.task import Item, Reader


def environment(env_id: EnvironmentId, given: Mapping[str, object]) -> vf.SingleTurnEnv:
    """Unless one split is asked for, training gets `train` and evaluation `test`."""
    items = env_id.item_set(given)
    training = replace(items, split="train") if given.get("split") is None else items
    return vf.SingleTurnEnv(
        dataset=_dataset(training), eval_dataset=_dataset(items), rubric=_rubric(items)
    )


def _dataset(items: ItemSet) -> Dataset:
    # The whole item is in `info`: a server passes on no other column, and may change the prompt.
    rows = [
        {
            "question": item.prompt,
            "prompt": [{"role": "user", "content": item.prompt}],
            "answer": item.answer,
            "info": {"item": default_row(item)},
        }
        for item in items
    ]
    return Dataset.from_list(rows)


def _rubric(items: ItemSet) -> vf.Rubric:
    task = type(items.task)
    # A figure of weight 0 is only reported.
    weights = dict.fromkeys([*task.reward_weights, "correct", "completion"], 0.0)
    weights |= reward_weights(task, items.measure)
    return vf.Rubric(
        funcs=[_figure(name, items.reader) for name in weights], weights=list(weights.values())
    )


def _figure(name: str, reader: Reader) -> Callable[..., float]:
    def figure(completion: Any, info: Any, state: Mapping[str, Any]) -> float:
        item = Item.from_dict(info["item"])
        truncated = bool(state.get("is_truncated"))
        earned = score_reply(item, final_text(completion), reader, truncated=truncated)
        return (earned.metrics | figures(earned))[name]

    # verifiers saves each figure beside its own `reward` and `completion`, under this name.
    figure.__name__ = {"reward": "score", "completion": "completed"}.get(name, name)
    return figure
