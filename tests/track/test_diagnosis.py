import re
from dataclasses import replace
from random import Random

import pytest

from maze_test import load_task, score
from tests.track import solver
from tests.track.solver import block, follow, read_prompt

TASK = load_task("maze-track")
POTIONS = load_task("maze-track", rules="potions")


@pytest.mark.parametrize(
    "task", [TASK, load_task("maze-track", difficulty=9)], ids=["default", "dense"]
)
@pytest.mark.parametrize("kind", solver.SLIPS)
def test_a_planted_slip_is_among_the_causes(task, kind):
    random, found = Random(1), 0
    for item in map(task.item, range(60)):
        at = random.randint(1, task.options["moves"])
        states = solver.with_one_slip(read_prompt(item.prompt), kind, at, random)
        if states != item.metadata["states"]:
            result = score(item, block(states))
            found += 1
            error = result.first_error
            places = {cause["kind"]: cause["moves"] for cause in error["causes"]}
            assert list(places) == result.likely_causes
            assert at in places[kind] or len(places[kind]) == 20
            assert (error["move"] <= at, error["moves"]) == (True, task.options["moves"])
            assert ("causes fit" in result.explain()) == (len(places) > 1)
    assert found >= 3


def misreading(symbols, taken_for):
    def go(walker, way, _):
        walker.move(way, taken_for if walker.sees(way) in symbols else None)

    return lambda puzzle: follow(puzzle, go)


def objects_act_once(puzzle):
    used = set()

    def go(walker, way, _):
        place, symbol, has_key = walker.ahead(way), walker.sees(way), walker.keys
        walker.move(way, "." if place in used else None)
        if symbol and symbol not in "#." and (has_key or symbol not in "DC"):
            used.add(place)

    return follow(puzzle, go)


def counts_restart(puzzle):
    states = follow(puzzle)
    return [
        now | {name: now[name] - before.get(name, 0) for name in ("blocked", "objects")}
        for before, now in zip([{}, *states], states, strict=False)
    ]


def health_below_zero(puzzle):
    lifted = {name: puzzle.numbers[name] + 9999 for name in ("health", "maxHealth")}
    states = follow(replace(puzzle, numbers=puzzle.numbers | lifted))
    return [state | {"health": state["health"] - 9999} for state in states]


def one_wall_missed_for_good(puzzle):
    row, col = puzzle.start
    walls = [place for place, symbol in puzzle.cells.items() if symbol == "#"]
    nearest = min(walls, key=lambda it: abs(it[0] - row) + abs(it[1] - col))
    return follow(replace(puzzle, cells=puzzle.cells | {nearest: "."}))


MISREADINGS = {
    "walls-ignored": misreading(["#"], "."),
    "doors-ignored": misreading(["D"], "."),
    "locks-always-block": misreading(["D"], "#"),
    "object-kind-ignored": misreading(["S"], "?"),
    "objects-act-once": objects_act_once,
    "counts-restart": counts_restart,
    "health-below-zero": health_below_zero,
    "health-above-maximum": lambda it: follow(replace(it, numbers=it.numbers | {"maxHealth": 999})),
    "legs-restart": lambda it: [follow(replace(it, legs=[leg]))[0] for leg in it.legs],
    "wall-missed": one_wall_missed_for_good,
}


@pytest.mark.parametrize("kind", MISREADINGS)
def test_a_misread_rule_is_named(kind):
    items = list(map(POTIONS.item, range(15)))
    results = [score(item, block(MISREADINGS[kind](read_prompt(item.prompt)))) for item in items]
    wrong = [result for result in results if not result.correct]
    assert wrong
    assert all(f"({kind})" in it.explain() and kind in it.likely_causes for it in wrong)


def test_another_items_answer_has_no_cause():
    assert not any(score(TASK.item(n), TASK.item(n + 1).answer).likely_causes for n in range(20))


def test_the_first_error_has_the_leg_its_fields_moves_and_events():
    item = TASK.item(2)
    first, second, *_ = item.metadata["states"]
    error = score(item, block([first, second | {"coins": 999}])).first_error
    assert (error["leg"], error["fields"], error["move"]) == (2, ["coins"], None)
    assert error["legMoves"] == item.metadata["moves"][50:100]
    kinds = [event["type"] for event in error["events"]]
    blocked = sum(kind in ("wall", "edge", "locked-door") for kind in kinds)
    assert blocked == second["blocked"] - first["blocked"]
    assert len(kinds) - blocked == second["objects"] - first["objects"]
    assert score(item, item.answer).first_error is None


def test_a_long_leg_is_not_searched_and_says_so():
    item = load_task("maze-track", moves=40_000, language="zh").item(1)
    result = score(item, block([item.metadata["states"][0] | {"blocked": 0}]))
    assert result.likely_causes == []
    assert len(result.first_error["legMoves"]) == 1000
    assert "太长" in result.explain()


FORMS = [
    "{move} {way} {ahead} -> {cell} blocked {blocked} health {health}",
    "{move}. {way}: {origin} -> {cell}, health {health}, blocked {blocked}",
    "{in_leg}. {way} → {cell} (blocked={blocked})",
    "- **Move {move}** ({word}): from {origin} to {cell}. Blocked: {blocked}",
    "{way}: {cell}, blocked {blocked}",
    "| {move} | {origin} | {way} | {cell} | blocked {blocked} |",
    "第{move}步：{way}，到 {cell}，受阻 {blocked}",
    "Step {in_leg}: {way} -> {said}; blocked {blocked}",
]


def written_out(puzzle, form, slip_at, kind):
    walker, lines, states, move = solver.Walker(puzzle), [], [], 0
    for number, leg in enumerate(puzzle.legs, 1):
        lines.append(f"Leg {number}: {' '.join(leg)}")
        for in_leg, way in enumerate(leg, 1):
            move += 1
            origin, ahead = solver.name_of(walker.place), walker.sees(way)
            target = solver.name_of(walker.ahead(way)) if ahead else "the edge"
            blocked = walker.blocked
            solver.slip(walker, way, kind if move == slip_at else None, Random(0))
            state = walker.state()
            said = (
                f"{target} is a wall"
                if walker.blocked > blocked and state["cell"] == origin
                else state["cell"]
            )
            word = {"U": "up", "D": "down", "L": "left", "R": "right"}[way]
            facts = {"move": move, "in_leg": in_leg, "way": way, "word": word, "said": said}
            lines.append(form.format(origin=origin, ahead=target, **facts, **state))
        states.append(walker.state())
        lines.append(f"Leg {number} ends at {states[-1]['cell']}.")
    return "\n".join(lines), states


@pytest.mark.parametrize("form", FORMS)
def test_the_first_wrong_line_is_found_and_no_right_one_is_blamed(form):
    task, found = load_task("maze-track", moves=42), 0
    for seed in range(12):
        item, at = task.item(seed), 3 * seed + 2
        puzzle, key = read_prompt(item.prompt), item.metadata["states"]
        steps, _ = written_out(puzzle, form, None, None)
        miscopied = block([key[0] | {"coins": 999}])
        assert score(item, f"{steps}\n{miscopied}").first_error["line"] is None

        steps, states = written_out(puzzle, form, at, ("move-skipped", "move-doubled")[seed % 2])
        if states != key:
            found += 1
            error = score(item, f"<think>{steps}</think>{block(states)}").first_error
            assert error["line"]["move"] == error["move"] == at
    assert found > 8


@pytest.mark.parametrize("language", ["en", "zh"])
def test_a_wrong_count_in_our_own_solution_is_found_and_pictured(language):
    task = load_task("maze-track", rules="potions", language=language, moves=40)
    item = task.item(1)
    steps = re.sub(r"(?m)^(17 .*(?:health|生命) )\d+", r"\g<1>77", task.work_out(item).steps)
    reply = steps + block([item.metadata["states"][0] | {"cell": "A99"}])
    line = score(item, reply).first_error["line"]
    assert (line["move"], line["field"], line["given"]) == (17, "health", 77)
    scene = task.scene(item, reply, False)
    assert [(fault.first, fault.last) for fault in scene.faults] == [(1, 10), (17, 17)]
    assert list(scene.route.steps())[-1].readings == list(item.metadata["states"][-1].values())
