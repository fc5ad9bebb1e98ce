"""`maze_test.maze`: carving, furnishing, a user's own maze, and the rules move by move."""

import pickle

import pytest

from maze_test import OptionError, generate_trial, maze
from maze_test.maze import (
    Cell,
    Chest,
    Door,
    Key,
    Medicine,
    Potion,
    Trap,
    build_maze,
    build_trial,
    carve,
    cell_name,
    draw,
    furnish,
    measure,
    parse_cell,
    shortest_path,
    simulate,
    validate,
)
from tests.maze.prompt_solver import solve

ROWS = ["#######", "#.....#", "#.###.#", "#.....#", "#######"]


def corridor(*pieces):
    """One row of floor from the entry A1 to the goal H1."""
    return build_maze(["." * 8], "A1", "H1", objects=pieces)


def test_carving_then_furnishing_gives_the_trials_maze():
    wanted = generate_trial(seed=42, rows=21, complexity="advanced").maze
    ours = furnish(carve(21, 15, seed=wanted.seed), complexity="advanced")
    assert (draw(ours), ours.doors, ours.objects) == (draw(wanted), wanted.doors, wanted.objects)
    assert validate(ours) == []


def test_drawing_measuring_and_validating():
    ring = build_maze(ROWS, "B2", "F4", doors=[Door("D2")], objects=[Trap("B4"), Key("E2")])
    assert draw(ring).splitlines() == ["#######", "#S.DK.#", "#.###.#", "#T...G#", "#######"]
    metrics = measure(ring)
    assert (metrics.floor_cells, metrics.independent_cycles, metrics.dead_ends) == (12, 1, 0)
    assert (metrics.entry_goal_distance, metrics.gating_door_count) == (6, 0)
    assert any("dead end" in problem for problem in validate(ring))


def test_a_goal_that_is_cut_off():
    split = build_maze(".#.", "A1", "C1")
    assert shortest_path(split) is None
    assert (split.metrics.connected, split.metrics.entry_goal_distance) == (False, None)
    assert validate(split)


@pytest.mark.parametrize(
    ("name", "row", "col"), [("A1", 1, 1), ("Z9", 9, 26), ("AA10", 10, 27), ("AAA7", 7, 703)]
)
def test_cell_names(name, row, col):
    assert cell_name(row, col) == name
    assert parse_cell(name.lower()) == parse_cell({"row": row, "col": col}) == Cell(row, col)


def test_rows_as_an_editor_saves_them():
    saved = "\ufeff" + "\r\n".join(f"  {row} " for row in ROWS) + "\r\n\r\n"
    assert build_maze(saved, "b2", (4, 6)) == build_maze(ROWS, "B2", "F4")


@pytest.mark.parametrize(
    ("pieces", "moves", "start", "wanted"),
    [
        ([], "LUDR", {}, {"final_position": "B1", "blocked_moves": 3}),
        ([Door("B1", "gold")], "R", {"keys": 1}, {"blocked_moves": 1, "keys": 1}),
        ([Key("B1"), Door("C1")], "RRLR", {}, {"opened_doors": 1, "keys": 0, "blocked_moves": 0}),
        ([Chest("B1", 3), Key("C1")], "RR", {}, {"treasures": 0, "keys": 1}),
        ([Chest("B1", 3), Key("C1")], "RRL", {}, {"treasures": 3, "keys": 0}),
        ([Trap("B1", 4)], "RLR", {}, {"health": 6, "triggered_traps": 1}),
        ([Trap("B1"), Medicine("C1", 5)], "RR", {}, {"health": 10, "used_medicines": 1}),
        ([Potion("B1", "poison", 2, 3)], "R", {}, {"health": 10, "poison_remaining": 3}),
        ([Potion("B1", "poison", 2, 3)], "RUUUU", {}, {"health": 4, "poison_damage": 0}),
        ([Potion("B1", "poison"), Potion("C1", "antidote")], "RRR", {}, {"health": 10}),
        ([Potion("B1", "haste", duration=2)], "RRRR", {}, {"elapsed_time": 2 + 1 + 1 + 2}),
        (
            [Potion("B1", "slow"), Potion("C1", "poison"), Trap("D1", 99)],
            "RRRRR",
            {},
            {"elapsed_time": 8, "speed_remaining": 2, "poison_remaining": 2, "blocked_moves": 2},
        ),
        ([], "R" * 7 + "L", {}, {"reached_goal": True, "final_position": "G1"}),
        ([], "", {"health": 3, "treasures": 2}, {"health": 3, "treasures": 2}),
        ([Chest("B1", 2, "gem")], "R", {"keys": 1, "treasures": 2}, {"treasures": 4}),
        ([Door("B1")], "R", {"keysByMaterial": {"gold": 1}}, {"blocked_moves": 1}),
        ([Key("B1", "gold"), Key("C1"), Door("D1")], "RRR", {}, {"keys": 1, "opened_doors": 1}),
    ],
)
@pytest.mark.parametrize("language", ["en", "zh"])
def test_a_users_own_trial(pieces, moves, start, wanted, language):
    trial = build_trial(corridor(*pieces), moves, start, language=language)
    assert {name: getattr(trial.answers, name) for name in wanted} == wanted
    score = trial.score(trial.answer)
    assert score.correct
    assert solve(trial.question) == {name: field.expected for name, field in score.fields.items()}


@pytest.mark.parametrize(
    ("call", "told"),
    [
        (lambda: build_maze(["...", ".."], "A1", "B1"), "row 2"),
        (lambda: build_maze([".x."], "A1", "C1"), "'x'"),
        (lambda: build_maze([], "A1", "C1"), "row"),
        (lambda: build_maze(ROWS, "A1", "F4"), "the entry"),
        (lambda: build_maze(ROWS, "B2", "Z99"), "the goal"),
        (lambda: build_maze(ROWS, "B2", "B2"), "both at B2"),
        (lambda: corridor(Trap("B1"), Key("B1")), "shares its cell"),
        (lambda: corridor({"type": "trap", "position": "B1", "damag": 2}), "did you mean damage"),
        (lambda: corridor({"type": "trap"}), "lacks a position"),
        (lambda: Trap("B1", 0), "damage of the trap at B1"),
        (lambda: Potion("B1", "antidote", duration=2), "takes no duration"),
        (lambda: parse_cell("7B"), "7B"),
        (lambda: parse_cell("A" * 50 + "1"), "AAA"),
        (lambda: simulate(corridor(), "RRX"), "'X'"),
        (lambda: simulate(corridor(), ["north"]), "north"),
        (lambda: simulate(corridor(), "R", {"health": 5, "healthMax": 4}), "above healthMax"),
        (lambda: simulate(corridor(), "R", {"helth": 5}), "did you mean health"),
        (lambda: simulate(corridor(), "R", {"keysByMaterials": {}}), "mean keysByMaterial"),
        (lambda: simulate(ROWS, "R"), "expected a Maze"),
        (lambda: shortest_path(carve(), "A1"), "A1"),
        (lambda: furnish(carve(), rows=9), "unknown option 'rows'"),
    ],
)
def test_bad_input_is_named(call, told):
    with pytest.raises(OptionError, match=told):
        call()


def test_every_object_pickles_compares_and_shows_itself():
    def objects():
        trial = generate_trial(seed=5, moves=50)
        own = build_trial(corridor(Medicine("B1")), "RR")
        walk = simulate(trial.maze, "UDLR", trial.initial_state)
        parts = [trial.maze, trial.maze.metrics, trial.maze.entry, trial.answers, trial.trace]
        parts += [trial.initial_state, trial.trace[3], trial.trace[3].after, trial.sections]
        return [trial, own, walk, *parts, *trial.maze.doors, *trial.maze.objects, *own.maze.objects]

    for first, second in zip(objects(), objects(), strict=True):
        assert pickle.loads(pickle.dumps(first)) == second
        assert hash(first) == hash(second)
        assert " at 0x" not in repr(first)
    classes = {name for name in maze.__all__ if name[0].isupper()} - {"MazeTask"}
    assert classes <= {type(value).__name__ for value in objects()}
    assert generate_trial(seed=1, moves=50) != generate_trial(seed=2, moves=50)


def test_the_trace_is_a_sequence():
    trace = generate_trial(moves=150).trace
    assert (len(trace), trace[-1].step) == (150, 150)
    assert [step.step for step in trace[63:66]] == [64, 65, 66]
    with pytest.raises(IndexError):
        trace[150]


@pytest.mark.parametrize("style", range(8))
def test_one_row_or_column_is_singular(style):
    across, down = build_maze(["..."], "A1", "C1"), build_maze([".", ".", "."], "A1", "A3")
    assert "1 row " in build_trial(across, "R", style=style).sections.map
    assert "1 columns" not in build_trial(down, "D", style=style).sections.map
