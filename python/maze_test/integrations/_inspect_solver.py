"""Plays an episode in Inspect, and keeps a server's faults out of the model's score."""

from __future__ import annotations

from typing import Any

from inspect_ai.model import ChatMessageUser, ModelOutput, get_model
from inspect_ai.model._generate_config import active_generate_config
from inspect_ai.solver import Generate, Solver, TaskState, solver

from maze_test.evaluation import PromptCheck, Question, Response, classify_refusal
from maze_test.integrations._item_set import item_from
from maze_test.integrations._playing import start_episode
from maze_test.integrations._warnings import warn_once
from maze_test.task import Item, Reader
from maze_test.task.registry import task_class

_LOW_DEFAULT_LIMIT = 2_048
_REPLY_TOKENS = 16_384
_STOP_REASONS: dict[str, Any] = {
    "context": "model_length",
    "content-filter": "content_filter",
    "truncated": "max_tokens",
}
"""The refusals that concern one prompt, as Inspect names those that it knows."""


@solver
def play_episode(reader: Reader = "lenient") -> Solver:
    """Asks for replies until the episode ends, which for a single question is after one."""
    prompts = PromptCheck()

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        item = item_from(state.metadata, state.input_text, state.target.text)
        episode, limit = start_episode(item, reader), _raised_limit()
        while True:
            state = await _ask(state, generate, limit)
            _warn_of_faults(state, item, prompts)
            if why_unscored(state.output) or not task_class(item.task).is_multi_turn(item.options):
                return state
            turn = episode.step(state.output.completion, truncated=is_cut_off(state.output))
            if turn.done or state.completed:
                return state
            state.messages.append(ChatMessageUser(content=turn.observation))

    return solve


def why_unscored(output: ModelOutput) -> str | None:
    """Inspect hands over a server's refusal as if it were the model's reply."""
    reason = output.stop_reason if output.choices else None
    if reason == "model_length" and output.usage is None:
        return "The prompt is longer than the model's context."
    return "A content filter stopped the reply." if reason == "content_filter" else None


def is_cut_off(output: ModelOutput) -> bool:
    return bool(output.choices) and output.stop_reason in ("max_tokens", "model_length")


def _raised_limit() -> dict[str, int]:
    """With no limit set, Inspect gives some providers one that a long walk's steps overrun."""
    model = get_model()
    if model.config.merge(active_generate_config()).max_tokens is not None:
        return {}
    return {"max_tokens": _REPLY_TOKENS} if model.api.max_tokens() == _LOW_DEFAULT_LIMIT else {}


async def _ask(state: TaskState, generate: Generate, limit: dict[str, int]) -> TaskState:
    """A refusal of this one prompt would otherwise fail the whole run."""
    try:
        return await generate(state, **limit)
    except Exception as error:
        status = getattr(error, "status_code", None)
        said = getattr(error, "provider_message", None) or str(error)
        if status is None or (refusal := classify_refusal(status, said)) not in _STOP_REASONS:
            raise
    state.output = ModelOutput.from_content(str(state.model), "", _STOP_REASONS[refusal], said)
    state.messages.append(state.output.message)
    return state


def _warn_of_faults(state: TaskState, item: Item, prompts: PromptCheck) -> None:
    output = state.output
    if cause := why_unscored(output):
        warn_once(f"{cause} Such samples are left unscored, and the figures cover the rest.")
        return
    if output.stop_reason == "unknown":
        warn_once(
            "Some replies ended for a reason that Inspect does not know. They are scored by their "
            "text, though the server may have broken them off. maze-test eval tells these apart."
        )
    if not output.completion.strip() and not is_cut_off(output):
        warn_once("Some replies are empty or hold only reasoning, and so earn nothing.")
    if usage := output.usage:
        tokens = {"prompt": usage.input_tokens, "cached": usage.input_tokens_cache_read or 0}
        response = Response(usage=tokens)
        is_opening = sum(message.role == "user" for message in state.messages) == 1
        if is_opening and prompts.checked(Question(item), response) != response:
            warn_once(
                "The server counts too few tokens for some prompts, so it seems to cut them, and "
                "the figures understate the model. Give it a longer context."
            )
