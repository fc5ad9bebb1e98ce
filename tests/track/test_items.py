import json
import re
from collections import Counter
from hashlib import sha256
from itertools import pairwise
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from maze_test import InputError, OptionError, audit, load_task, score
from maze_test.task import check_task
from maze_test.track import TrackTask
from tests.track import solver


def track(**options):
    return load_task("maze-track", **options)


@st.composite
def options(draw):
    moves = draw(st.integers(1, 120))
    rules = draw(st.sampled_from(["walls", "health", "keys", "potions"]))
    least = {"keys": 8, "potions": 12}.get(rules, 4)
    rows = draw(st.integers(2, 12))
    cols = draw(st.integers(max(2, -(-least // rows)), 7) | st.integers(25, 30))
    legs = draw(st.integers(1, moves))
    return {"moves": moves, "legs": legs, "rules": rules, "rows": rows, "cols": cols}


seeds = st.integers(0, 2**53 - 1)


@pytest.mark.parametrize("language", ["en", "zh"])
@pytest.mark.parametrize("map_format", ["grid", "rows"])
@settings(max_examples=60)
@given(options(), seeds)
def test_the_prompt_alone_gives_the_key_and_every_step(language, map_format, options, seed):
    task = track(language=language, map_format=map_format, **options)
    item = task.item(seed)
    puzzle = solver.read_prompt(item.prompt)
    assert solver.block(solver.follow(puzzle)) == item.answer
    assert solver.follow(puzzle) == item.metadata["states"]

    solution = task.solution(item)
    assert task.score(item, solution, reader="strict").reward == 1
    walker, lines = solver.Walker(puzzle), re.findall(r"(?m)^(\d+) (.) (.*) -> (.*)$", solution)
    assert [int(line[0]) for line in lines] == list(range(1, options["moves"] + 1))
    assert "".join(line[1] for line in lines) == "".join(puzzle.legs)
    for _, way, ahead, state in lines:
        if symbol := walker.sees(way):
            name, _, seen = ahead.partition(" ")
            assert (solver.place_of(name), solver.SYMBOLS.get(seen, seen)) == (
                walker.ahead(way),
                symbol,
            )
        else:
            assert ahead in ("off map", "出界")
        walker.move(way)
        expected = list(walker.state().values())
        if options["rules"] == "potions":
            expected += [walker.poison, *(walker.pace_left * (walker.pace == it) for it in (1, 3))]
        assert state.split()[::2] == list(map(str, expected))


@settings(max_examples=60)
@given(options(), seeds)
def test_every_cell_can_be_reached_without_a_door(options, seed):
    puzzle = solver.read_prompt(track(**options).item(seed).prompt)
    cells, reached, waiting = puzzle.cells, set(), [puzzle.start]
    while waiting:
        row, col = place = waiting.pop()
        if cells.get(place, "#") != "#" and place not in reached:
            reached.add(place)
            if cells[place] != "D":
                waiting += [(row + down, col + right) for down, right in solver.WAYS.values()]
    counts = Counter(cells.values())
    assert len(reached) == len(cells) - counts["#"]
    assert abs(counts["#"] - len(cells) / 5) <= 0.5
    assert cells[puzzle.start] == "."
    objects = {"walls": "", "health": "TH", "keys": "THKDC", "potions": "THKDCPFS"}
    assert counts.keys() - {"#", "."} == set(objects[options["rules"]])


def test_the_map_and_the_moves_depend_on_nothing_else():
    base = track().item(5).metadata
    longer = track(moves=999, legs=7, language="zh", map_format="rows", turns=True).item(5).metadata
    assert longer["moves"].startswith(base["moves"])
    assert all(longer[name] == base[name] for name in ("grid", "start", "numbers"))
    assert track(rows=4, cols=30, rules="walls").item(5).metadata["moves"] == base["moves"]
    assert track(rules="walls").item(5).metadata["numbers"] == {}


def test_moves_seldom_reverse():
    moves = track(moves=20_000).item(0).metadata["moves"]
    reversals = sum(a + b in ("UD", "DU", "LR", "RL") for a, b in pairwise(moves))
    assert reversals / len(moves) == pytest.approx(0.4 / 3.4, abs=0.01)


@pytest.mark.parametrize("size", [{"rows": 2, "cols": 2, "rules": "health", "moves": 2}, {}])
def test_content_is_the_map_the_start_and_the_first_moves(size):
    task, pairs = track(**size), set()
    for seed in range(400):
        it = task.item(seed).metadata
        pairs.add((task.content(seed), (*it["grid"], it["start"], it["moves"][:8])))
    assert len(pairs) == len(dict(pairs)) == len({shown for _, shown in pairs})
    assert track(moves=8).content(1) == track(moves=900, legs=9).content(1)
    others = [{"moves": 7}, {"rules": "potions"}, {"rows": 10}, {}]
    assert len({track(**it).content(1) for it in others}) == len(others)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"rows": 2, "cols": 3}, "least size that fits is 8 cells, such as 2 rows by 4"),
        ({"rows": 3, "cols": 3, "rules": "potions"}, "12 cells, such as 3 rows by 4"),
        ({"moves": 3, "legs": 4}, r"legs must be from 1 to moves \(3\)"),
        ({"moves": 10**12}, "1 to 1,000,000"),
        ({"rows": 100}, "2 to 99"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(OptionError, match=message):
        track(**options)


@pytest.mark.parametrize(
    "change",
    [{"grid": ["..", "."]}, {"grid": 3}, {"start": "Z99"}, {"moves": "X"}, {"numbers": {}}],
    ids=str,
)
def test_damaged_metadata_is_named(change):
    row = track(legs=1).item(1).to_dict()
    row["metadata"] |= change
    with pytest.raises(InputError, match="does not hold a walk"):
        TrackTask.solution(row)
    assert (
        "no cause is sought"
        in score(row, '{"cell": "A1", "blocked": 0, "keys": 0, "coins": 0}').explain()
    )
    with pytest.raises(InputError, match="holds no states"):
        score(row | {"metadata": {"states": [1]}}, "")


def test_the_contract_holds_turn_by_turn():
    check_task(track(turns=True, rules="potions", moves=30, language="zh"), n=1)


def test_the_ladder_adds_one_thing_at_a_time_and_then_only_length():
    rungs = [track(difficulty=level).options for level in range(len(TrackTask.ladder))]
    assert (rungs[0]["moves"], rungs[-1]["moves"]) == (1, 1_000_000)
    for level, (easier, harder) in enumerate(pairwise(rungs)):
        assert 1.3 < harder["moves"] / easier["moves"] <= 2
        assert sum(easier[name] != harder[name] for name in ("rows", "rules")) <= (level < 7)
        assert harder["legs"] == min(harder["moves"], 32)
    assert track(difficulty=9, language="zh", turns=True).difficulty == 9
    assert track(difficulty=9, moves=5).options["legs"] == 5
    assert track(difficulty=9, moves=5).difficulty is None


@pytest.mark.parametrize("level", range(8))
def test_each_rung_has_500_test_items(level):
    assert len({item.prompt for item in track(difficulty=level).items(500)}) == 500


def test_a_slipping_solver_meets_no_cliff():
    random, successes = Random(0), []
    for level in range(12):
        items = map(track(difficulty=level).item, range(200))
        tries = [(solver.read_prompt(it.prompt), it.metadata["states"]) for it in items]
        wins = sum(solver.with_slips(puzzle, 0.03, random) == key for puzzle, key in tries)
        successes.append(wins / 200)
    assert successes[0] > 0.9 > 0.15 > successes[-1]
    assert all(-0.05 < easier - harder < 0.25 for easier, harder in pairwise(successes))


def test_shortcuts_earn_much_only_on_the_smallest_settings():
    smallest = audit(track(rows=3, cols=3, rules="walls", moves=1), 60)
    assert smallest["guessFloor"]["correct"] > 0.7
    assert smallest["shortcuts"]["random-moves"]["correct"] < 0.7
    assert 0.02 < audit(track(moves=32), 60)["guessFloor"]["reward"] <= 0.15
    assert audit(track(), 30)["guessFloor"] == {"reward": pytest.approx(0, abs=0.02), "correct": 0}
    in_turns = audit(track(moves=8, turns=True), 20)["shortcuts"]
    assert in_turns == audit(track(moves=8), 20)["shortcuts"]


PINNED = [
    ({}, "ac0d7ec71c0f"),
    ({"language": "zh", "rules": "potions", "legs": 1}, "20d1f8d55f8d"),
    ({"map_format": "rows", "rules": "potions", "turns": True}, "a3cc5c15251d"),
    ({"map_format": "rows", "rules": "health", "language": "zh", "turns": True}, "8da151e80418"),
    ({"rows": 11, "cols": 30, "rules": "health", "moves": 1001, "legs": 7}, "b11ffb1ed582"),
    ({"difficulty": 0}, "4f69b4a59e49"),
    ({"rules": "warps", "direct": True, "moves": 5}, "b6f250111684"),
    ({"rules": "warps", "rows": 7, "map_format": "rows", "language": "zh"}, "8754ee88b90a"),
    ({"schedule": "growing", "moves": 900}, "13541949adff"),
]


def digest(options):
    """Of a set, so that it pins the content and the split too."""
    task = track(revision=1, **options)
    parts = [(item.to_dict(), task.solution(item)) for item in task.items(20)]
    return sha256(json.dumps(parts).encode()).hexdigest()[:12]


@pytest.mark.parametrize(("options", "pinned"), PINNED)
def test_revision_one_keeps_its_items(options, pinned):
    assert digest(options) == pinned


def test_the_ladder_never_changes():
    assert sha256(json.dumps(TrackTask.ladder).encode()).hexdigest()[:12] == "bce646c03380"
