"""Inspect's entry point: importing this registers `maze_test/<task>` for every task."""

from __future__ import annotations

from typing import Any

import inspect_ai
from inspect_ai.dataset import Sample
from inspect_ai.scorer import Score, Scorer, Target, mean, scorer, stderr
from inspect_ai.solver import TaskState

from maze_test.integrations._inspect_solver import is_cut_off, play_episode, why_unscored
from maze_test.integrations._item_set import (
    ItemSet,
    identifier,
    item_details,
    item_from,
    options_of,
)
from maze_test.integrations._playing import score_conversation
from maze_test.integrations._scoring import figures
from maze_test.task import Reader
from maze_test.task.options import Option
from maze_test.task.registry import task_classes


@scorer(metrics={"*": [mean(), stderr()]})
def exact_score(reader: Reader = "lenient", measure: str = "reward") -> Scorer:
    """Needs only what the log holds, so `inspect score` can run it again."""

    async def score(state: TaskState, target: Target) -> Score:
        if cause := why_unscored(state.output):
            return Score.unscored(explanation=cause)
        item = item_from(state.metadata, state.input_text, target.text)
        replies = [message.text for message in state.messages if message.role == "assistant"]
        # Another solver may set the output alone.
        replies[-1:] = [state.output.completion]
        earned = score_conversation(item, replies, reader, truncated=is_cut_off(state.output))
        value = figures(earned, measure)
        return Score(value=value, explanation=earned.explain(), metadata=earned.to_dict())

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
            solver=play_episode(items.reader),
            scorer=exact_score(items.reader, items.measure),
            version=items.task.revision,
            metadata={"options": items.task.options, "seed": items.seed, "split": items.split},
        )

    inspect_ai.task(name=identifier(task_name))(build)


def _as_typed(option: Option, value: Any) -> object:
    """Inspect splits `-T name=5,7` into strings, which only the option knows how to read."""
    split = isinstance(value, list) and all(isinstance(entry, str) for entry in value)
    return ",".join(value) if split and not option.kind.reads_files else value


for _name in task_classes():
    _register(_name)
