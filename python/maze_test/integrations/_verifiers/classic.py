"""An environment for `vf.load_environment(id, **settings)`, up to verifiers 0.3."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import verifiers as vf
from datasets import Dataset

from maze_test.datasets import default_row
from maze_test.integrations._item_set import ItemSet
from maze_test.integrations._playing import score_conversation, start_episode
from maze_test.integrations._scoring import figures, reward_weights
from maze_test.integrations._verifiers.ids import EnvironmentId
from maze_test.replies import chat_messages, read_message
from maze_test.task import Item, Reader


def environment(env_id: EnvironmentId, given: Mapping[str, object]) -> vf.Environment:
    """Unless one split is asked for, training gets `train` and evaluation `test`."""
    items = env_id.item_set(given)
    training = replace(items, split="train") if given.get("split") is None else items
    kind = partial(_EpisodeEnv, items.reader) if items.task.multi_turn else vf.SingleTurnEnv
    return kind(dataset=_dataset(training), eval_dataset=_dataset(items), rubric=_rubric(items))


class _EpisodeEnv(vf.MultiTurnEnv):
    def __init__(self, reader: Reader, **settings: Any) -> None:
        super().__init__(**settings)
        self._reader = reader

    async def setup_state(self, state: vf.State) -> vf.State:
        state["episode"] = start_episode(Item.from_dict(state["info"]["item"]), self._reader)
        return state

    async def add_trajectory_step(self, state: vf.State, trajectory_step: Any) -> None:
        await super().add_trajectory_step(state, trajectory_step)
        reply = read_message(trajectory_step["completion"]).text
        turn = state["episode"].step(reply, truncated=trajectory_step["is_truncated"])
        state["observation"] = turn.observation

    @vf.stop
    async def episode_done(self, state: vf.State) -> bool:
        return bool(state["episode"].done)

    async def env_response(self, messages: vf.Messages, state: vf.State, **_: Any) -> vf.Messages:
        return [vf.UserMessage(content=state["observation"])]


def _dataset(items: ItemSet) -> Dataset:
    # The whole item is in `info`: a server passes on no other column, and may change the prompt.
    rows = [
        {
            "question": item.prompt,
            "prompt": chat_messages(item.prompt),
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
        # verifiers counts every rollout, so one that a failed request broke off earns nothing.
        replies = [] if state.get("error") else _replies(completion)
        earned = score_conversation(item, replies, reader, truncated=truncated)
        return (earned.metrics | figures(earned))[name]

    # verifiers saves each figure beside its own `reward` and `completion`, under this name.
    figure.__name__ = {"reward": "score", "completion": "completed"}.get(name, name)
    return figure


def _replies(completion: Any) -> list[str | None]:
    if completion is None or isinstance(completion, str):
        return [completion]
    return [read_message(it).text for it in completion if it["role"] == "assistant"]
