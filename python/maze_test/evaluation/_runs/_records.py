"""What a run is made of."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import Any

from maze_test._registry import score, task_class
from maze_test.evaluation._models import Response
from maze_test.task import Item, Reader, Status, truncated_score

# OpenAI's word, then those of gateways that pass on Anthropic's, Google's and Mistral's.
_CUT_OFF = ("length", "max_tokens", "max_output_tokens", "model_length")


@dataclass(frozen=True)
class Result:
    """One sample of the run's item number `index`.

    `score` is what `Score.to_dict` gives, or None after an error.
    """

    index: int
    sample: int
    item: Item
    response: Response
    score: dict[str, Any] | None = field(hash=False, repr=False)

    @property
    def reply(self) -> str | None:
        return self.response.reply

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
    """

    settings: dict[str, Any] = field(hash=False)
    plan: dict[str, Any] = field(hash=False)
    results: tuple[Result, ...] = ()
    path: str | None = field(default=None, compare=False)

    @property
    def model(self) -> str:
        return str(self.settings["model"])

    @property
    def is_horizon(self) -> bool:
        return bool(self.settings["command"] == "horizon")

    def summary(self, by: str | None = None) -> dict[str, Any]:
        """This run's entry in `maze-test report --json`."""
        from maze_test.evaluation._reports import summarise

        return summarise(self, by)

    def __repr__(self) -> str:
        right = sum(result.correct for result in self.results)
        errors = sum(result.score is None for result in self.results)
        counts = f"results={len(self.results)}, correct={right}, errors={errors}"
        return f"Run(model={self.model!r}, {counts}, path={self.path!r})"


def score_response(item: Item, response: Response, reader: Reader) -> dict[str, Any] | None:
    if response.error is not None:
        return None
    if (response.finish_reason or "").lower() not in _CUT_OFF:
        earned = score(item, response.reply, reader=reader)
        if earned.correct and all(value == 1 for value in earned.metrics.values()):
            # A diagnosis would make the item again, to find nothing.
            return earned.to_dict(diagnose=False) | {"firstError": None, "likelyCauses": []}
        return earned.to_dict()
    return truncated_score(task_class(item.task), item).to_dict()


def rescore(run: Run, reader: Reader) -> Run:
    """The run with every stored reply scored afresh."""
    results = (
        replace(result, score=score_response(result.item, result.response, reader))
        for result in run.results
    )
    return replace(run, settings=run.settings | {"reader": reader}, results=tuple(results))
