"""`rules="warps"` and `direct`, against a solver that reads only the prompt."""

import json
import re
from collections import Counter
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from maze_test import InputError, OptionError, audit, load_task
from maze_test.task import check_task
from tests.track.solver import WAYS, block, name_of, place_of, read_legs

NAME = r"[A-Z]{1,2}\d+"


def warps(**options):
    return load_task("maze-track", rules="warps", **options)


class Puzzle:
    def __init__(self, prompt):
        opening, *drawing = prompt.split("\n\n")[0].split("\n")
        self.start, *corners = re.findall(NAME, opening)
        if corners:
            self.shown = dict(re.findall(rf"({NAME}) (?:shows|写着) ({NAME})", "\n".join(drawing)))
        else:
            columns, *rows = map(str.split, drawing)
            self.shown = {
                column + number: name
                for number, *names in rows
                for column, name in zip(columns, names, strict=True)
            }
        self.rows, self.cols = max(map(place_of, self.shown))
        self.legs = read_legs(prompt)

    def step(self, cell, way):
        (row, col), (down, right) = place_of(cell), WAYS[way]
        return name_of(((row + down - 1) % self.rows + 1, (col + right - 1) % self.cols + 1))

    def go(self, cell, way):
        return self.shown[self.step(cell, way)]

    def follow(self, go=None, only_at=None):
        """The state after each leg. `go` replaces every move, or the one numbered `only_at`."""
        cell, states, move = self.start, [], 0
        for leg in self.legs:
            for way in leg:
                move += 1
                cell = go(self, cell, way) if go and only_at in (None, move) else self.go(cell, way)
            states.append({"cell": cell})
        return states


@pytest.mark.parametrize("language", ["en", "zh"])
@pytest.mark.parametrize("map_format", ["grid", "rows"])
@settings(max_examples=25)
@given(st.integers(3, 11), st.integers(3, 28), st.integers(1, 60), st.integers(0, 2**53 - 1))
def test_the_prompt_alone_gives_the_key(language, map_format, rows, cols, moves, seed):
    task = warps(language=language, map_format=map_format, rows=rows, cols=cols, moves=moves)
    item = task.item(seed)
    puzzle = Puzzle(item.prompt)
    assert (puzzle.rows, puzzle.cols) == (rows, cols)
    assert puzzle.shown == item.metadata["warps"]
    assert sorted(puzzle.shown.values()) == sorted(puzzle.shown)
    assert block(puzzle.follow()) == item.answer

    solution, cell = task.solution(item), puzzle.start
    lines = re.findall(rf"(?m)^\d+ (.) ({NAME}) -> ({NAME})$", solution)
    assert "".join(way for way, _, _ in lines) == "".join(puzzle.legs)
    for way, entered, landed in lines:
        assert (entered, landed) == (puzzle.step(cell, way), puzzle.go(cell, way))
        cell = landed
    assert task.score(item, solution, reader="strict").correct


def test_the_map_is_five_by_five_unless_given_and_is_drawn_apart_from_the_moves():
    assert [warps().options[side] for side in ("rows", "cols")] == [5, 5]
    assert [warps(rows=7).options[side] for side in ("rows", "cols")] == [7, 5]
    short, long = warps(moves=3).item(4).metadata, warps(moves=90).item(4).metadata
    assert (short["warps"], short["start"]) == (long["warps"], long["start"])
    assert long["moves"] == load_task("maze-track", moves=90).item(4).metadata["moves"]


@pytest.mark.parametrize("moves", [1, 2, 7])
def test_every_cell_is_as_likely_an_answer(moves):
    task = warps(moves=moves, direct=True)
    counts = Counter(task.item(seed).answer for seed in range(2500))
    assert len(counts) == 25
    assert sum((count - 100) ** 2 / 100 for count in counts.values()) < 52  # chi-squared, 99.9%


def test_no_shortcut_beats_chance():
    assert audit(warps(moves=8, direct=True), 200)["guessFloor"]["correct"] < 0.09


SLIPS = {
    "move-skipped": lambda puzzle, cell, way: cell,
    "move-doubled": lambda puzzle, cell, way: puzzle.go(puzzle.go(cell, way), way),
    "move-turned": lambda puzzle, cell, way: puzzle.go(cell, "UDLRU"["UDLR".index(way) + 1]),
    "jump-missed": Puzzle.step,
}
MISREADINGS = {
    "jumps-ignored": Puzzle.step,
    "jumps-first": lambda puzzle, cell, way: puzzle.step(puzzle.shown[cell], way),
    "row-column-swapped": lambda puzzle, cell, way: puzzle.go(cell, "LRUD"["UDLR".index(way)]),
}


@pytest.mark.parametrize("kind", [*SLIPS, *MISREADINGS])
def test_a_planted_mistake_never_heals_and_is_named(kind):
    task, named = warps(moves=12, rows=9, cols=9), 0
    for seed in range(30):
        item, at = task.item(seed), Random(seed).randint(1, 12) if kind in SLIPS else None
        score = task.score(item, block(Puzzle(item.prompt).follow((SLIPS | MISREADINGS)[kind], at)))
        if not score.correct:
            causes = {it["kind"]: it["moves"] for it in score.first_error["causes"]}
            assert at in causes[kind] if at else causes[kind] == []
            assert not (at and score.fields["leg 4"].right)
            assert kind in score.explain()
            named += 1
    assert named > 25


def test_a_row_with_sorted_keys_is_the_same_walk():
    task = warps(rows=12, moves=9)
    row = json.loads(json.dumps(task.item(2).to_dict(), sort_keys=True))
    assert task.solution(row) == task.solution(task.item(2))
    row["metadata"]["warps"]["A1"] = row["metadata"]["warps"]["B1"]
    with pytest.raises(InputError, match="do not name every cell once"):
        task.solution(row)


def test_direct_asks_the_same_walk_in_one_leg_and_shows_no_working():
    task = warps(difficulty=4, direct=True)
    item = task.item(1)
    assert task.options["legs"] == 1
    assert task.forbids_reasoning
    assert item.metadata == warps(difficulty=4, legs=1).item(1).metadata
    assert task.solution(item) == item.answer
    assert task.score(item, f"First to C3.\n{item.answer}").likely_causes == ["working"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"rows": 2}, "3 rows and columns or more"),
        ({"direct": True, "legs": 2}, "direct sets legs to 1"),
        ({"direct": True, "turns": True}, "one state in one reply"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(OptionError, match=message):
        warps(**options)


@pytest.mark.slow
@pytest.mark.parametrize("options", [{"direct": True}, {"turns": True}, {"schedule": "growing"}])
def test_the_contract_holds(options):
    check_task(warps(moves=12, **options), n=1)
