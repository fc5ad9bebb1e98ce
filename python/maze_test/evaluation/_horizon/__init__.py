"""Measures the length at which a model starts to fail: by a search, or in turns by survival."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from maze_test.evaluation._dry_run import dry_run
from maze_test.evaluation._evaluate import Evaluation
from maze_test.evaluation._horizon._estimate import (
    EXTENDING,
    Attempt,
    crossing_of,
    horizon_ratio,
    rounded,
    search_summary,
    survival_summary,
)
from maze_test.evaluation._horizon._plan import Plan, Problem, plan_horizon
from maze_test.evaluation._horizon._search import attempt_of, audit_search, search, search_is_over
from maze_test.evaluation._horizon._survival import (
    audit_survival,
    survive,
    walk_of,
    walks_due,
    walks_left,
)
from maze_test.evaluation._models import Model, sent_options, sent_settings
from maze_test.evaluation._records import Run, Store
from maze_test.evaluation._run_file import Path, resumable_store
from maze_test.evaluation._runner import running
from maze_test.task import MOST_UNREADABLE_IN_A_ROW

__all__ = [
    "EXTENDING",
    "Attempt",
    "Plan",
    "attempt_of",
    "audit",
    "crossing_of",
    "horizon_ratio",
    "horizon_size",
    "measure_horizon",
    "plan_horizon",
    "rounded",
    "search_is_over",
    "search_summary",
    "survival_summary",
    "walk_of",
    "walks_due",
]


def measure_horizon(
    model: Model,
    plan: Plan,
    output: Path | None,
    progress: bool = True,
    max_total_tokens: int | None = None,
    prices: Sequence[float] | None = None,
) -> Run:
    """Start or resume a horizon run. It closes the model."""
    spending = progress, max_total_tokens, prices
    with running(model, output, plan.settings, plan.to_dict(), *spending) as runner:
        (survive if plan.is_survival else search)(runner, plan)
        return runner.store.run()


def audit(store: Store) -> Iterator[Problem]:
    """Check that a horizon run holds the items that its method chose, and is finished."""
    return audit_survival(store) if Plan(store.settings).is_survival else audit_search(store)


def horizon_size(
    plan: Plan, model: str | None, options: Mapping[str, Any], output: Path | None
) -> dict[str, Any]:
    """What is still to be sent to a model that never fails, in the form of `dry_run`."""
    sent, store = sent_options(options), Store()
    if model is not None:
        store = resumable_store(output, plan.settings | sent_settings(model, options))
    if plan.is_survival:
        item = next(plan.items(plan.leg_ends[-1]))
        walk = dry_run(Evaluation(plan.settings, 1, 1, iter([item])), None, options, None)
        left = [len(plan.leg_ends) - passed for passed in walks_left(store, plan)]
        done, requests = plan.n - sum(map(bool, left)), sum(left)
        walks = requests / walk["requests"]
        tokens = walk["promptTokens"] | {"total": round(walks * walk["promptTokens"]["total"])}
        worst = {key: most and round(walks * most) for key, most in walk["worstCase"].items()}
    else:  # its prompts follow from the model's replies
        done = sum(store.is_scored(*key) for key in store.results if key[0] < plan.n)
        requests, tokens = plan.n - done, None
        worst = {"requests": requests, "promptTokens": None}
        if (task := plan.task(plan.min_moves)).multi_turn:
            item = next(plan.items(plan.min_moves))
            requests *= task.most_actions(item)
            worst["requests"] = requests * MOST_UNREADABLE_IN_A_ROW
    limit = sent.get("max_tokens")
    return plan.to_dict() | {
        "requests": requests,
        "done": done,
        "promptTokens": tokens,
        "maxReplyTokens": limit and requests * limit,
        "worstCase": worst | {"replyTokens": limit and worst["requests"] * limit},
    }
