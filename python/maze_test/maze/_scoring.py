"""Compares what a reply gives with what a question asks."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from maze_test.maze._fields import field_labels
from maze_test.maze._reading import Reading, read_reply
from maze_test.task import Diagnosis, FieldScore, Score


def score_reply(
    reply: str,
    strict: bool,
    prompt: str,
    expected: Mapping[str, Any],
    checkpoints: Mapping[str, str],
    diagnose: Callable[[Reading, str], Diagnosis],
    language: str,
) -> Score:
    """`diagnose` runs only once a diagnosis is asked for, and must pickle."""
    reading = read_reply(reply, prompt, tuple(expected), strict, checkpoints)
    given, fields, right_count = reading.given, {}, 0
    for name, value in expected.items():
        answer = given.get(name)
        right = answer == value and type(answer) is type(value)
        right_count += right
        fields[name] = FieldScore(value, answer, right)
    reward = right_count / len(fields)
    correct, metrics = right_count == len(fields), {"fields": reward}
    if checkpoints:
        hits = [reading.checkpoints.get(move) == cell for move, cell in checkpoints.items()]
        metrics["checkpoints"] = sum(hits) / len(hits)
        # The final state is one more stage, and a right one shows that the walk was finished.
        metrics["progress"] = 1.0 if correct else [*hits, False].index(False) / (len(hits) + 1)
    return Score(
        reading.status,
        correct,
        reward,
        metrics,
        fields,
        (),
        partial(diagnose, reading, reply),
        language,
        None if language == "en" else field_labels(language),
    )
