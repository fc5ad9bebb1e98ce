"""Inspect's entry point: importing this registers `maze_test/<task>` for every task."""

from __future__ import annotations

from typing import Any

import inspect_ai
from inspect_ai.dataset import Sample
from inspect_ai.model import (
    ChatMessage,
    ChatMessageAssistant,
    ChatMessageUser,
    ContentImage,
    ContentText,
    ModelOutput,
    get_model,
)
from inspect_ai.model._generate_config import active_generate_config
from inspect_ai.scorer import Score, Scorer, Target, mean, scorer, stderr
from inspect_ai.solver import Generate, Solver, TaskState, solver
from inspect_ai.util import LimitExceededError

from maze_test.evaluation import PromptCheck, Question, Response, classify_refusal, never_blank
from maze_test.integrations._playing import holds_answer, later_messages, play
from maze_test.integrations._settings import (
    MEASURING,
    ItemSet,
    identifier,
    item_details,
    item_from,
    options_of,
    reported_figures,
    warn_once,
)
from maze_test.task import Episode, Item, Reader, chat_content
from maze_test.task.options import Option
from maze_test.task.registry import task_classes

_LOW_DEFAULT_LIMIT = 2_048
_RAISED_LIMITS = (16_384, 8_192, 4_096)
_TRIES = 3
_PROMPT_WAS_CUT = "maze_test:prompt_was_cut"
_STOP_REASONS: dict[str, Any] = {
    "context": "model_length",
    "content-filter": "content_filter",
    "truncated": "max_tokens",
}
"""The refusals that concern one prompt, as Inspect names those that it knows."""


def _register(task_name: str) -> None:
    def build(**given: Any) -> inspect_ai.Task:
        declared = options_of(task_name)
        typed = {name: _as_typed(declared[name], value) for name, value in given.items()}
        items = ItemSet.of(task_name, typed, MEASURING)
        return inspect_ai.Task(
            dataset=list(map(_sample, items)),
            solver=play_episode(items.reader),
            scorer=exact_score(items.reader, items.measure),
            version=items.task.revision,
            metadata={"options": items.task.options, "seed": items.seed, "split": items.split},
        )

    inspect_ai.task(name=identifier(task_name))(build)


def _as_typed(option: Option, value: Any) -> object:
    """Join again what Inspect has split, as in `-T name=5,7`, since the option reads the text."""
    split = isinstance(value, list) and all(isinstance(entry, str) for entry in value)
    return ",".join(value) if split and not option.kind.reads_files else value


def _sample(item: Item) -> Sample:
    content = chat_content(item.prompt, item.images)
    given = content if isinstance(content, str) else [ChatMessageUser(content=_parts(content))]
    return Sample(given, target=item.answer, id=item.id, metadata=item_details(item))


@scorer(metrics={"*": [mean(), stderr()]})
def exact_score(reader: Reader = "lenient", measure: str = "correct") -> Scorer:
    """Scores a sample from what the log holds, so that `inspect score` can run it again."""

    async def score(state: TaskState, target: Target) -> Score:
        item = item_from(state.metadata, state.input_text, target.text)
        if fault := _server_fault(state, item):
            warn_once(f"{fault} Such samples are left unscored, and the figures cover the rest.")
            return Score.unscored(explanation=fault)
        replies = [message.text for message in _replies(state)]
        # Another solver may set the output alone.
        replies[-1:] = [state.output.completion]
        earned = play(item, replies, reader, truncated=_is_cut_off(state.output)).score()
        value = reported_figures(earned, measure)
        return Score(value=value, explanation=earned.explain(), metadata=earned.to_dict())

    return score


@solver
def play_episode(reader: Reader = "lenient") -> Solver:
    """Asks for replies until the episode ends, which for a single question is after one."""
    prompts = PromptCheck()

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        item = item_from(state.metadata, state.input_text, state.target.text)
        episode, opening = play(item, [], reader), list(state.messages)
        replies: list[ChatMessage] = []
        responses: list[Response] = []
        while True:
            shown = opening + later_messages(episode, replies, _message)
            for _ in range(_TRIES):
                await _ask(state, generate, shown)
                if not _is_broken_off(state.output, item):
                    break
            state.messages.append(state.output.message)
            responses.append(_checked(prompts, episode, responses, state))
            if not item.multi_turn or _server_fault(state, item):
                return state
            turn = episode.step(state.output.completion, truncated=_is_cut_off(state.output))
            if turn.done or state.completed:
                return state
            replies.append(_sent_back(state.output.message))
            state.messages.append(ChatMessageUser(content=turn.observation))

    return solve


async def _ask(state: TaskState, generate: Generate, shown: list[ChatMessage]) -> None:
    """Set the state's output to the reply to `shown`. Its messages stay the whole episode."""
    whole, limits = list(state.messages), _token_limits()
    for limit in limits:
        is_last = limit == limits[-1]
        state.messages = shown
        try:
            await generate(state, **({} if is_last else {"max_tokens": limit}))
        except LimitExceededError:
            raise
        except Exception as error:
            if not is_last:
                continue
            state.output = _refusal(state, error)
        finally:
            state.messages = whole
        if not _is_too_long(state.output):
            if limit != limits[0]:
                warn_once(f"The provider refused a higher limit, so replies get {limit:,} tokens.")
            return


def _token_limits() -> list[int | None]:
    """List the limits to try in turn. The last is the one that Inspect sends by itself.

    With none set, Inspect gives some providers a limit that a long walk's steps overrun.
    """
    model = get_model()
    is_set = model.config.merge(active_generate_config()).max_tokens is not None
    is_low = not is_set and model.api.max_tokens() == _LOW_DEFAULT_LIMIT
    return [*_RAISED_LIMITS, _LOW_DEFAULT_LIMIT] if is_low else [None]


def _refusal(state: TaskState, error: Exception) -> ModelOutput:
    """Turn a refusal of this one prompt into an output. Any other error fails the run."""
    status = getattr(error, "status_code", None)
    said = getattr(error, "provider_message", None) or str(error)
    if status is None or (refusal := classify_refusal(status, said)) not in _STOP_REASONS:
        raise error
    return ModelOutput.from_content(str(state.model), "", _STOP_REASONS[refusal], said)


def _checked(
    prompts: PromptCheck, episode: Episode, earlier: list[Response], state: TaskState
) -> Response:
    """Read the output's counts of tokens, and note in the state if they prove a cut prompt."""
    output, counts = state.output, {}
    if usage := output.usage:
        cached = (usage.input_tokens_cache_read or 0) + (usage.input_tokens_cache_write or 0)
        counts = {"prompt": usage.input_tokens + cached, "completion": usage.output_tokens}
        counts["reasoning"] = usage.reasoning_tokens or 0
    thoughts = (part.reasoning for part in output.message.content_list if part.type == "reasoning")
    response = Response(output.completion, "".join(thoughts), usage=counts)
    response = prompts.checked(Question.of(episode, earlier), response)
    if response.error:
        state.store.set(_PROMPT_WAS_CUT, True)
    elif response.may_be_cut:
        warn_once("The server counts few tokens for some prompts. It may cache them, or cut them.")
    return response


def _server_fault(state: TaskState, item: Item) -> str | None:
    """Say why an output that Inspect hands over as a reply tells nothing about the model."""
    # A model that has filled the context in the course of an episode has lost it.
    if _is_too_long(state.output) and not (item.multi_turn and len(_replies(state)) > 1):
        return "The prompt is longer than the model's context."
    if state.store.get(_PROMPT_WAS_CUT):
        return "The server cut the prompt: give it a longer context."
    if _stop_reason(state.output) == "content_filter":
        return "A content filter stopped the reply."
    if _is_broken_off(state.output, item):
        return "The reply ended before its answer, for a reason that Inspect does not know."
    return None


def _stop_reason(output: ModelOutput) -> str | None:
    return output.stop_reason if output.choices else None


def _is_too_long(output: ModelOutput) -> bool:
    """Check whether the prompt was refused. A reply that fills the context has a usage."""
    return _stop_reason(output) == "model_length" and output.usage is None


def _is_cut_off(output: ModelOutput) -> bool:
    return _stop_reason(output) in ("max_tokens", "model_length")


def _is_broken_off(output: ModelOutput, item: Item) -> bool:
    """Check whether a reply ended early. Inspect calls an aborted request's reason `unknown`."""
    return _stop_reason(output) == "unknown" and not holds_answer(item, output.completion)


def _replies(state: TaskState) -> list[ChatMessage]:
    return [message for message in state.messages if message.role == "assistant"]


def _message(role: str, content: str) -> ChatMessage:
    return (ChatMessageAssistant if role == "assistant" else ChatMessageUser)(content=content)


def _parts(content: list[dict[str, Any]]) -> list[ContentText | ContentImage]:
    return [
        ContentText(text=it["text"]) if "text" in it else ContentImage(image=it["image_url"]["url"])
        for it in content
    ]


def _sent_back(reply: ChatMessage) -> ChatMessage:
    """Give a reply as later turns send it, with its reasoning and with a text that is not blank."""
    if (text := never_blank(reply.text)) == reply.text:
        return reply
    reasoning = [part for part in reply.content_list if part.type != "text"]
    return reply.model_copy(update={"content": [*reasoning, ContentText(text=text)]})


for _name in task_classes():
    _register(_name)
