"""An environment for `vf.load_environment(id, **settings)`, up to verifiers 0.3."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

import verifiers as vf
from datasets import Dataset

from maze_test.datasets import default_row
from maze_test.evaluation import classify_refusal, never_blank
from maze_test.integrations._playing import holds_answer, later_messages, play
from maze_test.integrations._settings import ItemSet, figures, reward_weights
from maze_test.replies import read_message
from maze_test.task import Item, Reader


def environment(training: ItemSet, evaluation: ItemSet) -> vf.Environment:
    """Make the environment that serves these two sets of one task."""
    kind = _EpisodeEnv if training.task.multi_turn else _QuestionEnv
    return kind(
        training.reader,
        dataset=_dataset(training),
        eval_dataset=_dataset(evaluation),
        rubric=_rubric(training),
    )


class _Env(vf.MultiTurnEnv):
    """Tells a server's faults, which are errors, from the model's own failures."""

    def __init__(self, reader: Reader, **settings: Any) -> None:
        super().__init__(**settings)
        self._reader = reader

    async def get_model_response(self, state: vf.State, *args: Any, **settings: Any) -> Any:
        try:
            response = await super().get_model_response(state, *args, **settings)
        except vf.Error as error:
            if not _is_too_long(error):
                raise
            if state["trajectory"]:  # the model has filled the context itself, and loses
                raise vf.OverlongPromptError from error
            raise vf.ModelError("the prompt is longer than the model's context") from error
        # verifiers has no finish reason for a reply that was filtered or aborted.
        text = read_message(response.message).text
        if response.message.finish_reason is None and not holds_answer(_item(state["info"]), text):
            raise vf.ModelError("the server ended the reply before its answer")
        return response


class _QuestionEnv(_Env, vf.SingleTurnEnv):
    """A task of one turn."""


class _EpisodeEnv(_Env):
    """A task of many turns. The model is sent what the episode shows, which may not be all."""

    async def setup_state(self, state: vf.State) -> vf.State:
        state["episode"] = play(_item(state["info"]), [], self._reader)
        return state

    async def add_trajectory_step(self, state: vf.State, trajectory_step: Any) -> None:
        await super().add_trajectory_step(state, trajectory_step)
        reply = read_message(trajectory_step["completion"]).text
        state["episode"].step(reply, truncated=trajectory_step["is_truncated"])

    @vf.stop
    async def episode_done(self, state: vf.State) -> bool:
        return bool(state["episode"].done)

    async def env_response(self, messages: vf.Messages, state: vf.State, **_: Any) -> vf.Messages:
        return [vf.UserMessage(content=state["episode"].observations[-1])]

    async def get_prompt_messages(self, state: vf.State) -> vf.Messages:
        replies = [_sent_back(reply) for reply in _replies(state)]
        return [*state["prompt"], *later_messages(state["episode"], replies, _message)]

    async def render_completion(self, state: vf.State) -> None:
        turns = zip(_replies(state), state["episode"].observations, strict=True)
        whole = [it for reply, seen in turns for it in (reply, vf.UserMessage(content=seen))]
        state["completion"] = whole[:-1]


def _is_too_long(error: Exception) -> bool:
    """Check whether a prompt was too long. verifiers knows only some servers' words."""
    status = getattr(error.__cause__, "status_code", None)
    if status is None:
        return isinstance(error, vf.OverlongPromptError)
    refusal = classify_refusal(status, str(error.__cause__))
    if refusal == "max-tokens":  # which verifiers may take for a long prompt
        raise vf.ModelError("the server refuses this max_tokens") from error
    return refusal == "context" or isinstance(error, vf.OverlongPromptError)


def _item(info: Mapping[str, Any]) -> Item:
    return Item.from_dict(info["item"])


def _replies(state: vf.State) -> list[vf.AssistantMessage]:
    return [step["completion"][-1] for step in state["trajectory"]]


def _sent_back(reply: vf.AssistantMessage) -> vf.AssistantMessage:
    if reply.content and isinstance(reply.content, list):
        return reply
    return reply.model_copy(update={"content": never_blank(reply.content)})


def _message(role: str, content: str) -> Any:
    return (vf.AssistantMessage if role == "assistant" else vf.UserMessage)(content=content)


def _dataset(items: ItemSet) -> Dataset:
    # The whole item is in `info`: a server passes on no other column, and may change the prompt.
    rows = [
        {
            "question": item.prompt,
            "prompt": items.task.episode(item).messages,
            "answer": item.answer,
            "info": {"item": default_row(item)},
        }
        for item in items
    ]
    return Dataset.from_list(rows)


def _rubric(items: ItemSet) -> vf.Rubric:
    # A figure of weight 0 is only reported.
    weights = dict.fromkeys([*items.task.reward_weights, "correct", "completion"], 0.0)
    weights |= reward_weights(type(items.task), items.measure)
    return vf.Rubric(
        funcs=[_figure(name, items.reader) for name in weights], weights=list(weights.values())
    )


def _figure(name: str, reader: Reader) -> Callable[..., float]:
    """Make the reward function that gives one of the `figures`."""

    def figure(completion: Any, info: Any, state: Mapping[str, Any]) -> float:
        # verifiers counts every rollout, so one that a failed request broke off earns nothing.
        replies = [] if state.get("error") else _texts(completion)
        episode = play(_item(info), replies, reader, truncated=bool(state.get("is_truncated")))
        return figures(episode.score())[name]

    # verifiers saves each figure beside its own `reward` and `completion`, under this name.
    figure.__name__ = {"reward": "score", "completion": "completed"}.get(name, name)
    return figure


def _texts(completion: Any) -> list[str | None]:
    if completion is None or isinstance(completion, str):
        return [completion]
    return [read_message(it).text for it in completion if it["role"] == "assistant"]
