"""What a reply earned, and why."""

from __future__ import annotations

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from maze_test._util.catalogue import Catalogues
from maze_test.task.form import field_label

if TYPE_CHECKING:
    from maze_test.task._item import Item
    from maze_test.task._task import Task

Status = Literal["complete", "partial", "abstained", "no-answer", "truncated", "error"]

_CATALOGUES = Catalogues(__file__)

_MOST_FIELDS_TOLD = 32


class FieldScore(NamedTuple):
    """One asked field. `given` is None where the reply lacks it."""

    expected: Any
    given: Any
    right: bool


class Diagnosis(NamedTuple):
    """Where and why a reply went wrong. `first_error` is JSON-ready; `notes` are sentences."""

    first_error: dict[str, Any] | None = None
    likely_causes: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()


@dataclass(frozen=True, init=False)
class Score:
    """What a reply earned. `notes` say in words what failed.

    A task that asks for a series keys `fields` by a word and a number from 1, in order: `leg 1`,
    `leg 2`. Played over many turns, each is one turn's, so `right` gives accuracy by turn.
    """

    status: Status
    correct: bool
    reward: float
    metrics: dict[str, float] = field(default_factory=dict, hash=False)
    fields: dict[str, FieldScore] = field(default_factory=dict, hash=False, repr=False)
    notes: tuple[str, ...] = ()
    _diagnose: Callable[[], Diagnosis] = field(default=Diagnosis, compare=False, repr=False)
    """It is called on first use, since it may simulate the trial many times. It must pickle."""
    language: str = field(default="en", compare=False, repr=False)
    """The language in which `explain` writes. `Task.score` sets it to the item's."""
    _names: Mapping[str, str] | None = field(default=None, compare=False, repr=False)
    """What `explain` calls the fields. In English it calls them by their keys."""

    def __init__(
        self,
        status: Status,
        correct: bool,
        reward: float,
        metrics: dict[str, float] | None = None,
        fields: dict[str, FieldScore] | None = None,
        notes: tuple[str, ...] = (),
        _diagnose: Callable[[], Diagnosis] = Diagnosis,
        language: str = "en",
        _names: Mapping[str, str] | None = None,
    ) -> None:
        # Where a task cannot say how far a reply got, it got all the way or nowhere.
        if metrics is None or "progress" not in metrics:
            metrics = {**(metrics or {}), "progress": float(correct)}
        # A frozen class's own constructor would take longer than reading a well-formed reply.
        own = self.__dict__
        own["status"], own["correct"], own["reward"] = status, correct, reward
        own["metrics"], own["fields"], own["notes"] = metrics, fields or {}, notes
        own["_diagnose"], own["language"], own["_names"] = _diagnose, language, _names

    def _worded_for(self, task: type[Task], item: Item) -> Score:
        """Return the score with the item's language, and the task's names for the fields in it."""
        language = item.options.get("language", self.language)
        if language == self.language == "en" or not isinstance(language, str):
            return self
        names = _field_names(task, language) if self.fields and language != "en" else None
        return replace(self, language=language, _names=names)

    @cached_property
    def _diagnosis(self) -> Diagnosis:
        return self._diagnose()

    @property
    def first_error(self) -> dict[str, Any] | None:
        """The stretch between the last right checkpoint and the first wrong one."""
        return self._diagnosis.first_error

    @property
    def likely_causes(self) -> list[str]:
        """Each single misreading of the rules that reproduces the wrong reply exactly."""
        return list(self._diagnosis.likely_causes)

    def explain(self) -> str:
        """Put the verdict and its reasons into words."""
        words = _CATALOGUES[self.language]
        verdict = words["correct" if self.correct else "wrong"]
        status = words["statuses"].get(self.status, self.status)
        lines = [verdict.format(reward=f"{self.reward:.3f}", status=status)]
        is_answered = self.status in ("complete", "partial")
        wrong = [(name, it) for name, it in self.fields.items() if is_answered and not it.right]
        for name, (expected, given, _) in wrong[:_MOST_FIELDS_TOLD]:
            sentence = words["missing" if given is None else "field"]
            key, got = (json.dumps(value, ensure_ascii=False) for value in (expected, given))
            label = field_label(self._names or {}, name)
            lines.append(sentence.format(name=label, expected=key, given=got))
        lines += ["…"] * (len(wrong) > _MOST_FIELDS_TOLD)
        return "\n".join([*lines, *self.notes, *self._diagnosis.notes])

    def to_dict(self, *, diagnose: bool = True) -> dict[str, Any]:
        """Return a JSON-ready copy. `diagnose=False` skips `firstError` and `likelyCauses`."""
        result: dict[str, Any] = {
            "status": self.status,
            "correct": self.correct,
            "reward": self.reward,
            "metrics": dict(self.metrics),
            "fields": {name: scored._asdict() for name, scored in self.fields.items()},
            "notes": list(self.notes),
        }
        if diagnose:
            result |= {"firstError": self.first_error, "likelyCauses": self.likely_causes}
        return result


def truncated_score(task: type[Task], item: Item) -> Score:
    """Score a reply that reached the token limit, which earns nothing."""
    # The empty reply's score has the task's fields and metrics, each without credit.
    empty = task.score(item, "")
    return replace(empty, status="truncated", notes=(_CATALOGUES[empty.language]["truncated"],))


@cache
def _field_names(task: type[Task], language: str) -> dict[str, str]:
    return dict(task.form(language).names)
