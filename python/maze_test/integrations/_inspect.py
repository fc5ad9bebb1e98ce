"""Inspect's entry point: importing this registers `maze_test/<task>` for every task."""

from __future__ import annotations

from typing import Any

import inspect_ai
from inspect_ai.dataset import Sample
from inspect_ai.scorer import Score, Scorer, Target, mean, scorer, stderr
from inspect_ai.solver import TaskState, generate

from maze_test._registry import list_tasks
from maze_test.integrations._item_set import (
    ItemSet,
    identifier,
    item_details,
    item_from,
    options_of,
)
from maze_test.integrations._scoring import figures, score_reply
from maze_test.task import Reader
from maze_test.task.options import Option


@scorer(metrics={name: [mean(), stderr()] for name in ("correct", "reward", "completion")})
def exact_score(reader: Reader = "lenient") -> Scorer:
    """Needs only what the log holds, so `inspect score` can run it again."""

    async def score(state: TaskState, target: Target) -> Score:
        output = state.output
        reason = output.stop_reason if output.choices else None
        if reason == "model_length" and output.usage is None:
            # Inspect hands over the server's refusal of a long prompt as the model's reply.
            return Score.unscored(explanation="The prompt is longer than the model's context.")
        item = item_from(state.metadata, state.input_text, target.text)
        truncated = reason in ("max_tokens", "model_length")
        earned = score_reply(item, output.completion, reader, truncated=truncated)
        return Score(value=figures(earned), explanation=earned.explain(), metadata=earned.to_dict())

    return score


def _register(task_name: str) -> None:
    def build(**given: Any) -> inspect_ai.Task:
        declared = options_of(task_name)
        items = ItemSet.of(
            task_name, {name: _as_typed(declared[name], value) for name, value in given.items()}
        )
        return inspect_ai.Task(
            dataset=[
                Sample(item.prompt, target=item.answer, id=item.id, metadata=item_details(item))
                for item in items
            ],
            solver=generate(),
            scorer=exact_score(items.reader),
            version=items.task.revision,
            metadata={"options": items.task.options, "seed": items.seed, "split": items.split},
        )

    inspect_ai.task(name=identifier(task_name))(build)


def _as_typed(option: Option, value: Any) -> object:
    """Inspect splits `-T name=5,7` into strings, which only the option knows how to read."""
    split = isinstance(value, list) and all(isinstance(entry, str) for entry in value)
    return ",".join(value) if split and not option.kind.reads_files else value


for _name in list_tasks():
    _register(_name)
