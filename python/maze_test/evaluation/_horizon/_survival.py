"""The horizon in turns: plays walks leg by leg until most have gone wrong, and checks such a run.

A walk that goes wrong gets its result. One that is still right when the run stops stays under
way, so that a later run can take it further.
"""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import islice

from maze_test.evaluation._horizon._estimate import STOP_AT, Attempt, Attempts, legs_of
from maze_test.evaluation._horizon._plan import UNFINISHED, Plan, Problem
from maze_test.evaluation._records import Store
from maze_test.evaluation._replay import replay, trusted_item
from maze_test.evaluation._runner import Request, Runner
from maze_test.evaluation._statistics import share
from maze_test.task import Episode, Item

_PILOT = 20
"""So many walks take the first leg before the rest, which a hopeless model is then spared."""


def walk_of(episode: Episode, ends: Sequence[int]) -> Attempt | None:
    """Tell how far a walk has come. `ends` are those of its legs, or of a longer walk's."""
    seed, marks = episode.item.seed, episode.marks
    if marks and not marks[-1]:
        return Attempt(seed, ends[len(marks) - 1], "wrong")
    if episode.done and not (score := episode.score()).correct:
        is_cut_off = score.status == "truncated"
        return Attempt(seed, ends[len(marks)], "truncated" if is_cut_off else "unanswered")
    return Attempt(seed, ends[len(marks) - 1], "right") if marks else None


def _legs_passed(walks: Attempts, plan: Plan) -> dict[int, int]:
    """Count the legs passed by each of the plan's walks that has made no mistake yet."""
    return {
        index: bisect_right(plan.leg_ends, walk.moves) if walk else 0
        for index in range(plan.n)
        if not (walk := walks.get(index)) or walk.outcome == "right"
    }


def walks_due(walks: Attempts, plan: Plan, censored: Collection[int] = ()) -> list[int]:
    """List the walks to ask next: those furthest behind, or none once the run is over."""
    ends = plan.leg_ends
    passed = {i: legs for i, legs in _legs_passed(walks, plan).items() if i not in censored}
    leg = min(passed.values(), default=len(ends))
    due = [index for index, legs in passed.items() if legs == leg < len(ends)]
    if leg == 0:
        if pilot := [index for index in due if index < _PILOT]:
            return pilot
        tried = [walk for index in range(_PILOT) if (walk := walks.get(index))]
        right = sum(walk.moves > ends[0] or walk.outcome == "right" for walk in tried)
        return due if (share(right, len(tried))["high"] or 0) >= STOP_AT else []
    legs = legs_of([*filter(None, walks.values())], ends[:leg])
    return due if legs and not legs[-1].is_last else []


def survive(runner: Runner, plan: Plan) -> None:
    """Take all the walks on together, a leg at a time, from where the stored run left them."""
    store, fresh = runner.store, plan.items(plan.leg_ends[-1])
    items, walks, censored = dict(store.items), dict[int, Attempt | None](), set[int]()
    planned: list[Item] = []
    ends = _longest_ends(_plans(store))

    def advance(turns: Mapping[int, int]) -> None:
        """Ask each of these walks for so many more turns."""
        until = {index: store.turn_count(index, 0) + more for index, more in turns.items()}
        runner.ask(Request(index, 0, items[index], until[index]) for index in until)
        for index in until:
            if store.turn_count(index, 0) < until[index]:
                censored.add(index)
            if index in store.ids:
                walks[index] = walk_of(runner.episode(index), ends)

    # A walk that an error paused is asked again, and one that lost only its result line gets it.
    paused = {index for index, _ in store.results if not store.is_scored(index, 0)}
    advance({index: 1 if index in paused else 0 for index in sorted(items)})
    while not runner.stopped and (due := walks_due(walks, plan, censored)):
        planned += islice(fresh, max(0, due[-1] + 1 - len(planned)))
        for index in due:
            # A walk at the end of its item goes on in a longer one.
            if index not in items or store.is_scored(index, 0):
                items[index] = planned[index]
        advance(dict.fromkeys(due, 1))


def legs_left(store: Store, plan: Plan) -> list[int]:
    """Count the legs that remain for each walk that a resumed run may take further."""
    ends = _longest_ends([plan, *_plans(store)])
    walks = {
        index: walk_of(replay(item, store.turns(index, 0), store.settings), ends)
        for index, item in store.items.items()
    }
    passed = _legs_passed(walks, plan) if walks_due(walks, plan) else {}
    return [len(plan.leg_ends) - legs for legs in passed.values()]


def _longest_ends(plans: Sequence[Plan]) -> list[int]:
    """List the ends of all legs that a run may hold, since an earlier plan may have been longer."""
    return max(plans, key=lambda plan: plan.max_moves).leg_ends


def _plans(store: Store) -> list[Plan]:
    return [Plan.stored(store.settings, line.plan) for line in store.plans.values()]


def audit_survival(store: Store) -> Iterator[Problem]:
    """Check that the walks are those of the seed, and that no plan would ask for another turn."""
    plans = _plans(store) or [Plan.stored(store.settings, store.plan)]
    ends, option = _longest_ends(plans), plans[0].task(1).length_option or ""
    seeds = (item.seed for item in plans[0].items(1))
    planned = [*islice(seeds, min(max(store.ids, default=0) + 1, max(plan.n for plan in plans)))]
    walks, censored = dict[int, Attempt | None](), set[int]()
    for index, stored in store.items.items():
        item, doubt = trusted_item(stored)
        length = stored.options.get(option)
        is_planned = index < len(planned) and length in ends
        if not is_planned or plans[0].task(length).item_id(planned[index]) != stored.id:
            yield "item", f"the settings do not give the item {stored.id} here", index
            return
        episode = replay(item, store.turns(index, 0), store.settings)
        walks[index] = walk_of(episode, ends)
        if (index, 0) in store.results:
            censored |= set() if episode.done else {index}  # by an error, which verify judges
        elif doubt:
            yield "item", "its prompt or key is not that of its seed", index
        elif episode.done:
            yield "unfinished", f"it has no result, {UNFINISHED}", index
    if due := [index for plan in plans for index in walks_due(walks, plan, censored)[:1]]:
        yield "unfinished", f"it stops early, {UNFINISHED}", due[0]
    elif not any(walks.values()):
        yield "unfinished", "no reply was scored", None
