"""Checks run files, and the folders of suites, against what their seeds and replies give."""

from __future__ import annotations

import json
import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import product
from typing import Any, NamedTuple

from maze_test._core import VERSION
from maze_test._util.extras import require_extra
from maze_test.errors import MazeTestError, OptionError
from maze_test.evaluation._evaluate import evaluation_items, stored_draw
from maze_test.evaluation._records import (
    ItemLine,
    Key,
    PlanLine,
    Result,
    ResultLine,
    Run,
    Store,
    TurnLine,
)
from maze_test.evaluation._replay import Recheck, rechecks, replay, rescore_result, verdict
from maze_test.evaluation._run_file import DamagedRunError, Path, read_store
from maze_test.evaluation._suites import departure, listed_runs, run_files, suite_in

_MOST_LISTED = 100
_LASTING = ("context", "content-filter", "rejected")
"""The errors that asking again would not mend."""
_DOUBTS = {
    "key": "its stored key is not that of its seed",
    "prompt": "its prompt is not that of its seed",
    "origin": "it cannot be made again here from its id, options and seed",
}
_UNPROVEN = (
    "who wrote the replies, with which settings and tools, and whether the key was in reach",
    "that this was the only attempt, and that its size and seed were fixed beforehand",
    "the stored tokens and seconds",
)


class Difference(NamedTuple):
    """`line` is None for what is missing, and `index` for what concerns no one item."""

    kind: str
    message: str
    line: int | None = None
    index: int | None = None  # type: ignore[assignment]


def verify(runs: Run | Path | Iterable[Run | Path]) -> dict[str, Any]:
    """What `maze-test verify --json` prints for run files or folders of them.

    Every item is made again from its seed and every reply is scored again. `ok` is false where
    anything differs, or a run is unfinished.
    """
    names = [*map(_name_of, listed_runs(runs))]
    if not names:
        raise OptionError("name a run file")
    entries = [entry for name in names for entry in _entries(name)]
    outcome = {"ok": all(entry["ok"] for entry in entries), "mazeTest": VERSION}
    return outcome | {"runs": entries, "unproven": [*_UNPROVEN]}


def _name_of(run: Run | str) -> str:
    if (name := run.path if isinstance(run, Run) else run) is None:
        raise OptionError("verify checks a run's file, so evaluate it with output=FILE")
    return name


def _entries(name: str) -> Iterator[dict[str, Any]]:
    if not os.path.isdir(name):
        yield _entry(name, *_verified(name))
    elif folder := suite_in(name):
        first = None
        for part in folder.parts_taken:
            if not os.path.isfile(file := folder.file(part)):
                yield _entry(file, [Difference("unfinished", "this part has not been run")])
                continue
            differences, found = _verified(file)
            first = first or found
            if found and first and (problem := departure(folder, part, found.run, first.run)):
                differences.insert(0, Difference("settings", problem, 1))
            entry = _entry(file, differences, found)
            if part is folder.parts[0]:
                entry["unproven"] += [f"that the model cannot take {n}" for n in folder.left_out]
            yield entry
    else:
        yield from (_entry(file, *_verified(file)) for file in run_files(name))


def _verified(name: str) -> tuple[list[Difference], _Verification | None]:
    """Check one file. A damaged run gives a difference, and a file that is no run raises."""
    try:
        found = _Verification(read_store(name))
    except DamagedRunError as error:
        return [Difference("damaged", str(error).removeprefix(f"{name}, "))], None
    return found.differences, found


def _entry(
    name: str, differences: Sequence[Difference], found: _Verification | None = None
) -> dict[str, Any]:
    ordered = sorted(dict.fromkeys(differences), key=lambda each: each.line or float("inf"))
    return {
        "file": name,
        "model": found and found.run.model,
        "ok": not ordered,
        "results": found and len(found.run.results),
        "exactMatches": found and found.counts["right"],
        "differenceCount": len(ordered),
        "differences": [difference._asdict() for difference in ordered[:_MOST_LISTED]],
        "changed": found.changed if found else [],
        "unproven": [*found.unproven()] if found else [],
    }


class _Verification:
    """Checks one run. `changed` are an earlier version's scores that today's reader changes."""

    def __init__(self, store: Store) -> None:
        self.run, self._store = store.run(), store
        self.changed: list[dict[str, Any]] = []
        self.counts: Counter[str] = Counter()
        self._plans: set[tuple[int, int]] = set()
        self._item_lines: dict[int, int] = {}
        self._result_lines: dict[Key, tuple[int, str]] = {}
        """Where each result stands, and which version wrote it."""
        self.differences = [*self._order(), *self._choice_of_items(), *self._coverage()]
        for check in rechecks(self.run):
            self.differences += self._check(check)
            result = check.fresh or check.stored
            self.counts.update(right=result.correct, errors=result.score is None)

    def _order(self) -> Iterator[Difference]:
        """Find lines that wrongly replace an earlier item or score, which a `Store` hides."""
        version, ids, answered = "", dict[int, str](), set[int]()
        scored: dict[int, dict[int, int]] = {}
        for number, line in self._store.lines():
            if isinstance(line, PlanLine):
                version = line.maze_test
                self.counts["unsealed"] += not line.plan.get("sealed")
                self._plans.add((line.plan["n"], line.plan["samples"]))
            elif isinstance(line, ItemLine):
                if self.run.is_horizon and ids.get(line.index) != line.item.id:
                    scored.pop(line.index, None)  # a longer walk, which the horizon's audit checks
                elif line.index in answered:
                    message = f"it is stored again, after line {self._item_lines[line.index]}"
                    yield Difference("duplicate", message, number, line.index)
                ids[line.index], self._item_lines[line.index] = line.item.id, number
            elif isinstance(line, (TurnLine, ResultLine)):
                answered.add(line.index)
                earlier = scored.setdefault(line.index, {}).pop(line.sample, None)
                # Later counts of tokens can show that a prompt, already scored, had been cut.
                if earlier and not line.response.prompt_was_cut:
                    message = f"it was scored on line {earlier}, and only an error is retried"
                    yield Difference("duplicate", message, number, line.index)
                if isinstance(line, ResultLine):
                    scored[line.index] |= {line.sample: number} if line.score else {}
                    self.counts["retried"] += not line.score
                    self._result_lines[line.index, line.sample] = number, version
                    if line.status != (status := (line.score or {}).get("status", "error")):
                        message = f"the line's status is not {status}, as its score is"
                        yield Difference("score", message, number, line.index)

    def _at_item(self, kind: str, message: str, index: int | None) -> Difference:
        line = None if index is None or kind == "unfinished" else self._item_lines.get(index)
        return Difference(kind, message, line, index)

    def _choice_of_items(self) -> Iterator[Difference]:
        settings, ids = self.run.settings, self._store.ids
        if settings.get("source") == "items":
            first: dict[str, int] = {}
            for index, name in sorted(ids.items()):
                if first.setdefault(name, index) != index:
                    yield self._at_item("duplicate", f"it repeats item {first[name] + 1}", index)
            return
        try:
            if self.run.is_horizon:
                stored_draw(settings)
                require_extra("eval", "verifying a horizon", "numpy", "scipy")
                from maze_test.evaluation._horizon import audit

                yield from (self._at_item(*problem) for problem in audit(self._store))
                return
            # A smaller `n` on resuming drops nothing.
            n = max([self.run.plan["n"], *(index + 1 for index in ids)])
            for index, item in enumerate(evaluation_items(settings, n)):
                if index not in ids:
                    break  # the run is unfinished, and its plan may be of any size
                if ids[index] != item.id:
                    message = f"the settings give the item {item.id} here, not {ids[index]}"
                    yield self._at_item("item", message, index)
        except MazeTestError as error:
            yield Difference("settings", f"its items cannot be made again: {error}", 1)

    def _coverage(self) -> Iterator[Difference]:
        """Compare the results with every plan, so that a later, smaller one hides no gap."""
        results = self._store.results
        for index, sample in results:
            if not any(index < n and sample < samples for n, samples in self._plans):
                line, _ = self._result_lines[index, sample]
                yield Difference("plan", "no plan of the run asks for it", line, index)
        if self.run.is_agents:
            yield from self._agents_coverage()
        if self.run.is_horizon or self.run.is_agents:
            return
        # No gap can lie further in than there are results, however large a plan claims to be.
        most = len(results) + 1
        plans = (product(range(min(n, most)), range(min(k, most))) for n, k in self._plans)
        gaps = (next((key for key in keys if key not in results), None) for keys in plans)
        if gap := min(filter(None, gaps), default=None):
            what = f"its sample {gap[1] + 1}" if gap[1] else "it"
            message = f"{what} has no result, so the run is unfinished or a line was dropped"
            yield Difference("unfinished", message, None, gap[0])
        elif not any(self._store.is_scored(*key) for key in results):
            yield Difference("unfinished", "no reply was scored")

    def _agents_coverage(self) -> Iterator[Difference]:
        """Check an agent's plans. It may stop early, since a report counts the rest as lost."""
        ids, n = self._store.ids, self.run.plan["n"]
        if any(plan != (min(plan[0], n), 1) for plan in self._plans):
            yield Difference("plan", "an agent's plan only grows, and has one sample of each item")
        stored = n if self.run.settings.get("source") == "items" else max(ids, default=-1) + 1
        if (gap := next((i for i in range(stored) if i not in ids), None)) is not None:
            yield Difference("unfinished", "its lines were dropped", None, gap)
        if self.run.plan.get("sealed") and self.counts["unsealed"]:
            yield Difference("plan", "its last plan calls it sealed, but an earlier one does not")

    def _check(self, check: Recheck) -> Iterator[Difference]:
        stored, fresh, doubt = check
        index, error = stored.index, stored.response.error
        line, version = self._result_lines[index, stored.sample]
        self.counts["retried"] -= bool(error)
        if doubt:
            yield self._at_item("key" if doubt == "key" else "item", _DOUBTS[doubt], index)
        if fresh is None:
            yield Difference("score", "its replies cannot be scored here", line, index)
            return
        if error and error.cause not in _LASTING:
            message = f"its request failed ({error.cause}), so the run is unfinished: resume it"
            yield Difference("unfinished", message, line, index)
            return
        problem, differs = _episode_problem(fresh, self.run), verdict(stored) != verdict(fresh)
        if not (problem or differs):
            return
        was, now = (_in_words(verdict(result)) for result in (stored, fresh))
        message = problem or f"it is stored as {was}, but its reply earns {now}"
        theirs, ours = _numbers(version), _numbers(VERSION)
        if theirs and theirs < ours and not _is_plain(fresh, self.run.settings):
            change = {"line": line, "index": index, "sample": stored.sample, "message": message}
            self.changed.append(change | {"stored": verdict(stored), "fresh": verdict(fresh)})
            return
        if theirs > ours:
            message += f"; it names version {version}, so upgrade maze-test to check it"
        yield Difference("turns" if problem else "score", message, line, index)

    def unproven(self) -> Iterator[str]:
        """What cannot be proven of this run, beyond what cannot be of any."""
        run, errors, retried = self.run, self.counts["errors"], self.counts["retried"]
        if run.settings.get("source") == "items":
            yield "how its items were chosen: they were given with --items"
        if run.is_horizon and run.plan.get("rescored"):
            yield "how its lengths were chosen: verify the file that it was scored afresh from"
        if run.is_agents:
            yield "what the agent did with its own tools" + (
                "" if run.plan.get("sealed") else ": the run is unsealed, so it could read the keys"
            )
        if errors:
            share = self.counts["right"] / len(run.results)
            worst = "" if run.is_horizon else f"; counted as wrong, exact match is {share:.1%}"
            yield f"that its errors ({errors:,}) were not wrong replies{worst}"
        if retried:
            yield f"that its retried errors ({retried:,}) were not wrong replies"
        if self.changed:
            yield "that an earlier version wrote it, so quote only the fresh scores, as report does"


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


def _numbers(version: str) -> tuple[int, ...]:
    found = re.match(r"(\d{1,9})\.(\d{1,9})\.(\d{1,9})", version)
    return tuple(map(int, found.groups())) if found else ()


def _in_words(scored: Mapping[str, object]) -> str:
    return ", ".join(f"{key} {json.dumps(value).strip(chr(34))}" for key, value in scored.items())
