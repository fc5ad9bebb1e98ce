"""What a run is made of."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from maze_test.evaluation._models import Response
from maze_test.task import Item, Status


@dataclass(frozen=True)
class Result:
    """One sample of the run's item number `index`.

    `score` is what `Score.to_dict` gives, or None after an error. In a task of many turns,
    `turns` holds each reply, and `response` is the last one with the tokens and seconds of all, or
    the error that paused the episode.
    """

    index: int
    sample: int
    item: Item
    response: Response
    score: dict[str, Any] | None = field(hash=False, repr=False)
    turns: tuple[Response, ...] = field(default=(), repr=False)

    @property
    def reply(self) -> str | None:
        return self.response.reply

    @property
    def responses(self) -> tuple[Response, ...]:
        """Each response that holds a reply, in a task of one turn or of many."""
        return self.turns or (() if self.response.error else (self.response,))

    @property
    def replies(self) -> list[str]:
        return [response.reply or "" for response in self.responses]

    @property
    def status(self) -> Status:
        status: Status = "error" if self.score is None else self.score["status"]
        return status

    @property
    def correct(self) -> bool:
        return self.score is not None and bool(self.score["correct"])


@dataclass(frozen=True)
class Run:
    """A model's results, in order of item and sample, with the settings that produced them.

    `settings` cannot change when a run is resumed. `plan` can: it holds `n` and `samples`.
    `under_way` holds the episodes that have turns but no result yet.
    """

    settings: dict[str, Any] = field(hash=False)
    plan: dict[str, Any] = field(hash=False)
    results: tuple[Result, ...] = ()
    path: str | None = field(default=None, compare=False)
    under_way: tuple[Result, ...] = ()

    @property
    def model(self) -> str:
        return str(self.settings["model"])

    @property
    def is_horizon(self) -> bool:
        return bool(self.settings["command"] == "horizon")

    @property
    def has_a_reply(self) -> bool:
        return bool(self.under_way) or any(result.responses for result in self.results)

    def summary(self, by: str | Sequence[str] | None = None) -> dict[str, Any]:
        """This run's entry in `maze-test report --json`."""
        from maze_test.evaluation._reports import summarise

        return summarise(self, by)

    def __repr__(self) -> str:
        right = sum(result.correct for result in self.results)
        errors = sum(result.score is None for result in self.results)
        counts = f"results={len(self.results)}, correct={right}, errors={errors}"
        return f"Run(model={self.model!r}, {counts}, path={self.path!r})"


def episode_response(turns: Sequence[Response], last: Response) -> Response:
    """What stands for a whole episode. `last` is its last reply, or the failure that paused it."""
    if last.error or not turns:
        return last
    usage: Counter[str] = Counter()
    for turn in turns:
        usage.update(turn.usage)
    seconds = round(sum(turn.seconds for turn in turns), 3)
    return replace(
        last, usage=dict(usage), seconds=seconds, attempts=sum(t.attempts for t in turns)
    )
