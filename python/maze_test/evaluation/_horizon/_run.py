"""Runs, checks and sizes up a horizon run, by whichever of the two methods it uses."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any

from maze_test.errors import MazeTestError
from maze_test.evaluation._dry_run import dry_run, store_to_resume
from maze_test.evaluation._evaluate import Evaluation
from maze_test.evaluation._horizon._estimate import Attempts
from maze_test.evaluation._horizon._plan import Plan, Problem
from maze_test.evaluation._horizon._search import audit_search, search, search_is_over
from maze_test.evaluation._horizon._survival import audit_survival, legs_left, survive, walks_due
from maze_test.evaluation._models import Model, sent_options
from maze_test.evaluation._records import Run, Store
from maze_test.evaluation._run_file import Path
from maze_test.evaluation._runner import running
from maze_test.task import MOST_UNREADABLE_IN_A_ROW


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


def is_finished(run: Run, attempts: Attempts, errors: Collection[int]) -> bool:
    """Check whether a run has nothing left to ask, but for the items whose indices are `errors`."""
    try:
        plan = Plan.stored(run.settings, run.plan)
        if plan.is_survival:
            return not walks_due(attempts, plan, errors)
        return search_is_over(attempts, plan)
    except (MazeTestError, KeyError):  # verify names what is wrong with its settings
        return True


def horizon_size(
    plan: Plan, model: str | None, options: Mapping[str, Any], output: Path | None
) -> dict[str, Any]:
    """Count what is still to be sent to a model that never fails, in the form of `dry_run`."""
    limit = sent_options(options).get("max_tokens")
    store = store_to_resume(plan.settings, model, options, output)
    if plan.is_survival:  # one whole walk is sized up, and scaled to the legs that are left
        item = next(plan.items(plan.leg_ends[-1]))
        walk = dry_run(Evaluation(plan.settings, 1, 1, iter([item])), None, options, None)
        left = legs_left(store, plan)
        done, requests = plan.n - sum(map(bool, left)), sum(left)
        walks = requests / walk["requests"]
        tokens = walk["promptTokens"] | {"total": round(walks * walk["promptTokens"]["total"])}
        worst = {key: most and round(walks * most) for key, most in walk["worstCase"].items()}
    else:  # its prompts follow from the model's replies
        done = sum(store.is_scored(*key) for key in store.results if key[0] < plan.n)
        requests, tokens = plan.n - done, None
        worst = {"requests": requests, "promptTokens": None}
        if (task := plan.task(plan.min_moves)).multi_turn:
            requests *= task.most_actions(next(plan.items(plan.min_moves)))
            worst["requests"] = requests * MOST_UNREADABLE_IN_A_ROW
    return plan.to_dict() | {
        "requests": requests,
        "done": done,
        "promptTokens": tokens,
        "maxReplyTokens": limit and requests * limit,
        "worstCase": worst | {"replyTokens": limit and worst["requests"] * limit},
    }
