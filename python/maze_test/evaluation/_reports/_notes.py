"""Writes the notes that a reader must know before quoting a run's figures."""

from __future__ import annotations

import json
from collections import Counter, defaultdict
from collections.abc import Sequence

from maze_test.evaluation._horizon import is_finished
from maze_test.evaluation._reports._measures import horizon_of
from maze_test.evaluation._reports._outcomes import CheckedRun, Outcome
from maze_test.evaluation._reports._wording import horizon_text
from maze_test.task.registry import AGENT_TASK

_MOST_NAMED = 5
_RESUME = "the same command resumes the run"
_WARNINGS = {
    "score": "{} of the stored scores differ from what the replies earn now. These figures use "
    "the fresh scores; maze-test verify lists the differences.",
    "key": "{} of the results have a stored key that is not that of the item's seed. These "
    "figures use the seed's key; maze-test verify names the items.",
    "prompt": "{} of the results have a prompt that is not that of the item's seed, so their "
    "stored keys are taken on trust.",
    "origin": "{} of the results have an item that cannot be made again here from its seed, so "
    "their stored keys are taken on trust.",
    "unscored": "{} of the results cannot be scored here, so their stored scores are taken on "
    "trust. Is their task installed?",
    "only-reasoning": "{} of the results had a reply with only reasoning and no answer text, "
    "which earns nothing. Check the server's reasoning parser and chat template.",
    "cut-prompt": "The server cut the prompt of {} of the results, as its token counts show. They "
    "are errors; give the server a longer context, then run the same command.",
    "unsent-reasoning": "In {} of the episodes the model did not get its earlier reasoning back, "
    "which can lower its score. OpenAI returns reasoning only with --api responses.",
    "tool-call": "{} of the failed results had a tool call where text was due, and may be no "
    "wrong answer. To play by tool calls, use --tools.",
}


def notes_on(checked: CheckedRun) -> list[str]:
    run, outcomes = checked.run, checked.outcomes
    notes = _agents_notes(checked) if run.is_agents else []
    is_made_elsewhere = run.settings["command"] == "score"
    notes += [
        note.format(f"{n:,}") for key, note in _WARNINGS.items() if (n := checked.warnings[key])
    ]
    if run.is_horizon:
        attempts = {outcome.position: outcome.attempt for outcome in outcomes}
        if not is_finished(run, attempts, {o.position for o in outcomes if o.error}):
            notes.append(f"Unfinished: the horizon rests on the results so far; {_RESUME}.")
    elif len(outcomes) < (planned := run.plan["n"] * run.plan["samples"]):
        advice = "score it again with all the replies" if is_made_elsewhere else _RESUME
        notes.append(
            f"Unfinished: {len(outcomes):,} of {planned:,} results. Quick replies arrive "
            f"first, so the figures may be biased; {advice}."
        )
    if errors := Counter(outcome.error for outcome in outcomes if outcome.error):
        advice = "ask them again" if is_made_elsewhere else "the same command retries them"
        notes.append(f"Errors are left out of the accuracy ({_listed(errors)}); {advice}.")
    scored = [outcome for outcome in outcomes if outcome.is_scored]
    notes += _possible_cuts(scored, checked) + _truncation(scored, checked)
    if working := sum("working" in outcome.causes for outcome in scored):
        notes.append(
            f"{working:,} of {len(scored):,} replies showed working where a direct answer was "
            "asked, and count as wrong."
        )
    if checked.unknown_reasons:
        notes.append(
            f"Replies with an unknown finish reason ({_listed(checked.unknown_reasons)}) were "
            "scored as finished. If they were cut off or filtered, the figures are too low."
        )
    if len(checked.served_models) > 1:
        served = ", ".join(sorted(checked.served_models)[:_MOST_NAMED])
        notes.append(f"Replies came from more than one model: {served}.")
    return notes


def _agents_notes(checked: CheckedRun) -> list[str]:
    notes = ["An agent played this run, in its own harness and with its own tools."]
    if not checked.run.plan.get("sealed"):
        notes.append(
            "The run is unsealed: over stdio the agent shares the server's account, and could "
            "read the keys. Serve it with --port from another account or container."
        )
    tasks = (variant.task for variant in checked.variants)
    if not all(task and task.name == AGENT_TASK and task.multi_turn for task in tasks):
        notes.append(
            "The prompt holds the whole puzzle, so an agent with code could have simulated it."
        )
    if checked.unplayed:
        notes.append(
            f"{checked.unplayed:,} of the {len(checked.outcomes):,} items are open or were never "
            f"started, and count as failed; {_RESUME}."
        )
    return notes


def _listed(counts: Counter[str]) -> str:
    return ", ".join(
        f"{count:,} {name[:60]}" for name, count in counts.most_common(2 * _MOST_NAMED)
    )


def _possible_cuts(scored: Sequence[Outcome], checked: CheckedRun) -> list[str]:
    whole = [outcome for outcome in scored if not checked.may_be_cut(outcome)]
    if len(whole) == len(scored):
        return []
    note = (
        f"In {len(scored) - len(whole):,} of {len(scored):,} scored results the server's count of "
        "tokens suggests that its context cut the prompt, though a cache could explain it too."
    )
    if whole and checked.run.is_horizon:
        found = horizon_text(horizon_of(checked, whole)["horizon50"])
        note += f" The 50% horizon over the other {len(whole):,} is {found}."
    elif whole:
        right = sum(outcome.correct for outcome in whole) / len(whole)
        note += f" Exact match over the other {len(whole):,} is {right:.1%}."
    return [note]


def _truncation(scored: Sequence[Outcome], checked: CheckedRun) -> list[str]:
    finished = [outcome for outcome in scored if outcome.status != "truncated"]
    if len(finished) == len(scored):
        return []
    note = (
        f"{len(scored) - len(finished):,} of {len(scored):,} replies were cut off at the token "
        "limit or by a full context (truncated), and count as wrong."
    )
    if finished and not checked.run.is_horizon:
        right = sum(outcome.correct for outcome in finished) / len(finished)
        note += (
            f" Exact match over the {len(finished):,} that finished is {right:.1%}, which may "
            "flatter: hard items run out of tokens first."
        )
    return [note]


def mixture_notes(outcomes: Sequence[Outcome]) -> list[str]:
    """Warn if a horizon pools items that have the same length but different options."""
    values: defaultdict[tuple[int | None, str], set[str]] = defaultdict(set)
    variants = {outcome.variant for outcome in outcomes}
    for name in dict.fromkeys(name for variant in variants for name in variant.options):
        for variant in variants:
            values[variant.length, name].add(json.dumps(variant.options.get(name)))
    mixed = sorted({name for (_, name), found in values.items() if len(found) > 1})
    if not mixed:
        return []
    return [f"The horizon pools items that differ in {named(mixed)}; --by gives each its own."]


def named(names: Sequence[str]) -> str:
    return ", ".join(names[:_MOST_NAMED]) + (" and more" if len(names) > _MOST_NAMED else "")
