"""Checks run files, and the folders of suites, against what their seeds and replies give."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import product
from typing import Any, NamedTuple

from maze_test._core import VERSION
from maze_test._util.extras import require_extra
from maze_test.errors import MazeTestError, OptionError
from maze_test.evaluation._evaluate import evaluation_items, stored_draw
from maze_test.evaluation._records import ItemLine, Result, ResultLine, Run, Store, TurnLine
from maze_test.evaluation._replay import (
    Recheck,
    rechecks,
    replay,
    rescore_result,
    trusted_item,
    verdict,
)
from maze_test.evaluation._run_file import DamagedRunError, Path, read_store
from maze_test.evaluation._suites import SuiteFolder, departure, listed_runs, run_files, suite_in

_MOST_LISTED = 100
_LASTING = ("context", "content-filter", "rejected")
"""The errors that asking again would not mend."""
_DOUBTS = {
    "key": ("key", "its stored key is not that of its seed"),
    "prompt": ("item", "its prompt is not that of its seed"),
    "origin": ("item", "it cannot be made again here from its id, options and seed"),
}
_UNPROVEN = (
    "who wrote the replies, with which settings and tools, and whether the key was in reach",
    "that this was the only attempt, and that its size and seed were fixed beforehand",
    "the stored tokens and seconds",
)


class Difference(NamedTuple):
    """A way in which a run is not what it says. It may have no one `line`, or item's `index`."""

    kind: str
    message: str
    line: int | None = None
    index: int | None = None  # type: ignore[assignment]


@dataclass
class _Findings:
    """What was found in one file. `run` is None where the file is missing or damaged."""

    file: str
    differences: list[Difference]
    run: Run | None = None
    results: int = 0
    exact_matches: int = 0
    errors: int = 0
    changed: list[dict[str, Any]] = field(default_factory=list)
    """The scores of an earlier version that today's reader does not give."""
    unproven: list[str] = field(default_factory=list)

    def to_dict(self) -> dict[str, Any]:
        ordered = sorted(dict.fromkeys(self.differences), key=lambda it: it.line or float("inf"))
        return {
            "file": self.file,
            "model": self.run and self.run.model,
            "ok": not ordered,
            "results": self.run and self.results,
            "exactMatches": self.run and self.exact_matches,
            "differenceCount": len(ordered),
            "differences": [difference._asdict() for difference in ordered[:_MOST_LISTED]],
            "changed": self.changed,
            "unproven": self.unproven,
        }


def verify(runs: Run | Path | Iterable[Run | Path]) -> dict[str, Any]:
    """Check run files or folders of them, and give what `maze-test verify --json` prints.

    Every item is made again from its seed and every reply is scored again. `ok` is false where
    anything differs, or a run is unfinished.
    """
    names = [*map(_name_of, listed_runs(runs))]
    if not names:
        raise OptionError("name a run file")
    entries = [found.to_dict() for name in names for found in _verify_path(name)]
    outcome = {"ok": all(entry["ok"] for entry in entries), "mazeTest": VERSION}
    return outcome | {"runs": entries, "unproven": [*_UNPROVEN]}


def _name_of(run: Run | str) -> str:
    if (name := run.path if isinstance(run, Run) else run) is None:
        raise OptionError("verify checks a run's file, so evaluate it with output=FILE")
    return name


def _verify_path(name: str) -> Iterable[_Findings]:
    if not os.path.isdir(name):
        return [_verify_file(name)]
    folder = suite_in(name)
    return _verify_suite(folder) if folder else map(_verify_file, run_files(name))


def _verify_suite(folder: SuiteFolder) -> Iterator[_Findings]:
    first = None
    for part in folder.parts_taken:
        if not os.path.isfile(file := folder.file(part)):
            yield _Findings(file, [Difference("unfinished", "this part has not been run")])
            continue
        found = _verify_file(file)
        if found.run:
            first = first or found.run
            if problem := departure(folder, part, found.run, first):
                found.differences.insert(0, Difference("settings", problem, 1))
        if part is folder.parts[0]:
            found.unproven += [f"that the model cannot take {name}" for name in folder.left_out]
        yield found


def _verify_file(name: str) -> _Findings:
    """Check one file. A damaged run gives a difference, and a file that is no run raises."""
    try:
        store = read_store(name)
    except DamagedRunError as error:
        return _Findings(name, [Difference("damaged", str(error).removeprefix(f"{name}, "))])
    run = store.run()
    differences = [*_check_lines(store, run), *_check_items(store, run), *_check_plans(store, run)]
    found = _Findings(name, differences, run, len(run.results))
    retried = store.error_count
    for check in rechecks(run):
        _check_result(check, store, run, found)
        result = check.fresh or check.stored
        found.exact_matches += result.correct
        found.errors += result.score is None
        retried -= check.stored.score is None
    if run.is_survival:  # as in a report, a walk that is still under way is right so far
        found.results += len(run.under_way)
        found.exact_matches += len(run.under_way)
    elif run.is_agents:
        found.differences += _check_open_items(store, run)
    found.unproven += _unproven(run, found, retried)
    return found


def _at_item(store: Store, kind: str, message: str, index: int | None) -> Difference:
    line = None if index is None or kind == "unfinished" else store.line_of_item(index)
    return Difference(kind, message, line, index)


def _check_lines(store: Store, run: Run) -> Iterator[Difference]:
    """Find lines that wrongly replace an earlier item or score, which a `Store` hides."""
    items: dict[int, tuple[str, int]] = {}  # each item's id and line
    scored: dict[int, dict[int, int]] = {}  # for each item with a reply, its samples' lines
    for number, line in store.lines():
        if isinstance(line, ItemLine):
            earlier_id, earlier = items.get(line.index, ("", 0))
            if run.is_horizon and earlier_id != line.item.id:
                scored.pop(line.index, None)  # a longer walk, which the horizon's audit checks
            elif line.index in scored:
                message = f"it is stored again, after line {earlier}"
                yield Difference("duplicate", message, number, line.index)
            items[line.index] = line.item.id, number
        elif isinstance(line, (TurnLine, ResultLine)):
            earlier = scored.setdefault(line.index, {}).pop(line.sample, 0)
            # Later counts of tokens can show that a prompt, already scored, had been cut.
            if earlier and not line.response.prompt_was_cut:
                message = f"it was scored on line {earlier}, and only an error is retried"
                yield Difference("duplicate", message, number, line.index)
        if isinstance(line, ResultLine):
            if line.score:
                scored[line.index][line.sample] = number
            if line.status != (status := line.score["status"] if line.score else "error"):
                message = f"the line's status is not {status}, as its score is"
                yield Difference("score", message, number, line.index)


def _check_items(store: Store, run: Run) -> Iterator[Difference]:
    """Check that the items are those that the settings give, or if given, that none repeats."""
    ids = store.ids
    if run.settings.get("source") == "items":
        first: dict[str, int] = {}
        for index, name in sorted(ids.items()):
            if first.setdefault(name, index) != index:
                yield _at_item(store, "duplicate", f"it repeats item {first[name] + 1}", index)
        return
    try:
        if run.is_horizon:
            stored_draw(run.settings)
            require_extra("eval", "verifying a horizon", "numpy", "scipy")
            from maze_test.evaluation._horizon import audit

            yield from (_at_item(store, *problem) for problem in audit(store))
            return
        # A smaller `n` on resuming drops nothing.
        n = max([run.plan["n"], *(index + 1 for index in ids)])
        for index, item in enumerate(evaluation_items(run.settings, n)):
            if index not in ids:
                break  # the run is unfinished, and its plan may be of any size
            if ids[index] != item.id:
                message = f"the settings give the item {item.id} here, not {ids[index]}"
                yield _at_item(store, "item", message, index)
    except MazeTestError as error:
        yield Difference("settings", f"its items cannot be made again: {error}", 1)


def _check_open_items(store: Store, run: Run) -> Iterator[Difference]:
    """Check the items that an agent left open, since its report counts them too."""
    for begun in run.under_way:
        if doubt := trusted_item(begun.item)[1]:
            yield _at_item(store, *_DOUBTS[doubt], begun.index)


def _check_plans(store: Store, run: Run) -> Iterator[Difference]:
    """Compare the results with every plan, so that a later, smaller one hides no gap."""
    results = store.results
    sizes = {(line.plan["n"], line.plan["samples"]) for line in store.plans.values()}
    for index, sample in results:
        if not any(index < n and sample < samples for n, samples in sizes):
            line = store.line_of_result((index, sample))
            yield Difference("plan", "no plan of the run asks for it", line, index)
    if run.is_agents:
        yield from _check_agents_plans(store)
    if run.is_horizon or run.is_agents:
        return
    # No gap can lie further in than there are results, however large a plan claims to be.
    most = len(results) + 1
    plans = (product(range(min(n, most)), range(min(samples, most))) for n, samples in sizes)
    gaps = (next((key for key in keys if key not in results), None) for keys in plans)
    if gap := min(filter(None, gaps), default=None):
        what = f"its sample {gap[1] + 1}" if gap[1] else "it"
        message = f"{what} has no result, so the run is unfinished or a line was dropped"
        yield Difference("unfinished", message, None, gap[0])
    elif not any(store.is_scored(*key) for key in results):
        yield Difference("unfinished", "no reply was scored")


def _check_agents_plans(store: Store) -> Iterator[Difference]:
    """Check an agent's plans. It may stop early, since a report counts the rest as lost."""
    plans, ids, n = [line.plan for line in store.plans.values()], store.ids, store.plan["n"]
    if any(plan["n"] > n or plan["samples"] != 1 for plan in plans):
        yield Difference("plan", "an agent's plan only grows, and has one sample of each item")
    stored = n if store.settings.get("source") == "items" else max(ids, default=-1) + 1
    if (gap := next((i for i in range(stored) if i not in ids), None)) is not None:
        yield Difference("unfinished", "its lines were dropped", None, gap)
    if store.plan.get("sealed") and not all(plan.get("sealed") for plan in plans):
        yield Difference("plan", "its last plan calls it sealed, but an earlier one does not")


def _check_result(check: Recheck, store: Store, run: Run, found: _Findings) -> None:
    """Compare a stored result with what its seed and its replies give."""
    stored, fresh, doubt = check
    index, error = stored.index, stored.response.error
    line = store.line_of_result((index, stored.sample))

    def differs(kind: str, message: str) -> None:
        found.differences.append(Difference(kind, message, line, index))

    if doubt:
        found.differences.append(_at_item(store, *_DOUBTS[doubt], index))
    if fresh is None:
        differs("score", "its replies cannot be scored here")
    elif error and error.cause not in _LASTING:
        message = f"its request failed ({error.cause}), so the run is unfinished: resume it"
        differs("unfinished", message)
    elif (problem := _episode_problem(fresh, run)) or verdict(stored) != verdict(fresh):
        was, now = verdict(stored), verdict(fresh)
        message = problem or f"it is stored as {_words(was)}, but its reply earns {_words(now)}"
        version = _version_at(store, line)
        if () < _numbers(version) < _numbers(VERSION) and not _is_plain(fresh, run.settings):
            change = {"line": line, "index": index, "sample": stored.sample, "message": message}
            found.changed.append(change | {"stored": was, "fresh": now})
            return
        if _numbers(version) > _numbers(VERSION):
            message += f"; it names version {version}, so upgrade maze-test to check it"
        differs("turns" if problem else "score", message)


def _unproven(run: Run, found: _Findings, retried: int) -> Iterator[str]:
    """Say what cannot be proven of this run, beyond what cannot be of any."""
    if run.settings.get("source") == "items":
        yield "how its items were chosen: they were given with --items"
    if run.is_horizon and run.plan.get("rescored"):
        yield "how its lengths were chosen: verify the file that it was scored afresh from"
    if run.is_agents:
        yield "what the agent did with its own tools" + (
            "" if run.plan.get("sealed") else ": the run is unsealed, so it could read the keys"
        )
    if found.errors:
        share = found.exact_matches / found.results
        worst = "" if run.is_horizon else f"; counted as wrong, exact match is {share:.1%}"
        yield f"that its errors ({found.errors:,}) were not wrong replies{worst}"
    if retried:
        yield f"that its retried errors ({retried:,}) were not wrong replies"
    if found.changed:
        # A reader may stop crediting any text, so nothing tells such a text from an edited one.
        yield (
            "that an earlier version wrote it, and that the changed scores' replies are unedited, "
            "so quote only the fresh scores, as report does"
        )


def _episode_problem(result: Result, run: Run) -> str | None:
    if not result.turns or result.score is None:
        return None
    # Under another reader than it was played with, an episode may well run out of replies.
    if not run.plan.get("rescored") and not replay(result.item, result.turns, run.settings).done:
        return f"its episode is not over after the {len(result.turns):,} stored turns"
    if result.reply != result.turns[-1].reply:
        return "its reply is not that of its last turn"
    return None


def _is_plain(fresh: Result, settings: Mapping[str, Any]) -> bool:
    """Check whether the replies are in just the form asked for, which every version reads alike."""
    replies = (reply.rstrip() for reply in fresh.replies)
    if not all(reply.count("<answer>") == 1 and reply.endswith("</answer>") for reply in replies):
        return False
    strict = rescore_result(fresh, {**settings, "reader": "strict"}, diagnose=False)
    return fresh.status == "complete" and verdict(strict) == verdict(fresh)


def _version_at(store: Store, line: int) -> str:
    """Give the version of maze-test that wrote a line, which the plan before it names."""
    return next((plan.maze_test for at, plan in reversed(store.plans.items()) if at < line), "")


def _numbers(version: str) -> tuple[int, ...]:
    found = re.match(r"(\d{1,9})\.(\d{1,9})\.(\d{1,9})", version)
    return tuple(map(int, found.groups())) if found else ()


def _words(scored: Mapping[str, object]) -> str:
    return ", ".join(f"{key} {json.dumps(value).strip(chr(34))}" for key, value in scored.items())
