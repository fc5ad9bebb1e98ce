"""A scene says what the trace and the score say."""

import json
import re
from dataclasses import replace
from importlib.resources import files

import pytest
from hypothesis import given
from hypothesis import strategies as st

from maze_test import InputError, OptionError, generate_trial, load_task, score
from maze_test.maze._scene import trial_scene
from maze_test.pictures import replay_of, scene_of
from tests.pacman.solver import STEPS, shortest
from tests.pictures.cases import BOARD, block, on_board, wander, wrong_reply


def from_zero(cell):
    row, col = cell
    return row - 1, col - 1


@pytest.mark.parametrize("language", ["en", "zh"])
@pytest.mark.parametrize(
    "options",
    [
        {"scenario": "wander", "complexity": "advanced"},
        {"scenario": "wander", "complexity": "basic"},
        {"scenario": "death-and-stop"},
        {"profile": "advanced-rules"},
    ],
)
def test_a_maze_scene_follows_the_trace(options, language):
    for seed in range(3):
        trial = generate_trial(seed=seed, language=language, **options)
        scene = trial_scene(trial)
        assert [re.sub("[^#]", ".", row) for row in scene.terrain] == list(trial.maze.terrain)
        pieces = trial.maze.doors + trial.maze.objects
        places = [*(piece.position for piece in pieces), trial.maze.entry, trial.maze.goal]
        assert [mark.cell for mark in scene.marks] == list(map(from_zero, places))

        start, *steps = scene.route.steps()
        assert start.readings[0] == trial.maze.entry.name
        for step, cell, true in zip(steps, scene.route.cells()[1:], trial.trace, strict=True):
            assert cell == from_zero(true.after.position)
            assert step.readings[0] == scene.cell_name(cell) == true.after.position.name
            assert step.readings[3] == true.after.health
            assert len(step.events) == len(true.events) + (not true.moved)
            used = [e["id"] for e in true.events if "id" in e and "pass" not in e["type"]]
            assert used == ([] if step.spent is None else [pieces[step.spent].id])
            assert all(event.text.isascii() == (language == "en") for event in step.events)


@pytest.mark.parametrize("package", ["maze", "pacman", "pictures"])
def test_both_languages_have_the_same_words_and_placeholders(package):
    def shape(words):
        if isinstance(words, dict):
            # A language renames only the gauges whose field's label would not do.
            return {key: shape(value) for key, value in words.items() if key != "gauges"}
        return sorted(re.findall(r"\{\w+\}", str(words)))

    folder = files(f"maze_test.{package}") / "locales"
    en, zh = (json.loads((folder / f"{name}.json").read_bytes()) for name in ("en", "zh"))
    assert shape(en.get("scene", en)) == shape(zh.get("scene", zh))


@pytest.mark.parametrize("task", ["maze", "pacman-path", "pacman-build"])
def test_a_right_reply_has_no_faults(task):
    item = load_task(task).item(5)
    assert not scene_of(item, item.answer).faults


def test_a_wrong_checkpoint_marks_the_stretch_before_it_and_the_cell_given():
    item = wander()
    checkpoint, position, fields = scene_of(
        item, wrong_reply(item, "80", "C2", finalPosition="A4", health=999)
    ).faults
    assert checkpoint[1:] == (61, 80, (1, 2), True)
    assert f"{item.metadata['checkpoints']['80']}, not C2" in checkpoint.text
    assert position[1:4] == (200, 200, (3, 0))
    assert fields.text.endswith(": Health.")


def test_a_cell_off_the_map_is_told_but_not_drawn():
    item = wander()
    replay = replay_of(scene_of(item, wrong_reply(item, cell="ZZ900")))
    assert "ZZ900" in replay["faults"][0]["text"]
    assert replay["crosses"] == []


def test_a_misreading_is_placed_at_a_move_where_it_parts_from_the_truth():
    def fields_after(walk, moves, form):
        part = walk.layout().walk(walk.moves()[:moves], walk.start())
        return part.misreadings()[form][1], part.fields()

    placed = set()
    for seed in range(8):
        trial = generate_trial(seed=seed, scenario="wander", complexity="advanced")
        walk, asked = trial._walk, trial._writer.asked
        for form, (cause, fields) in enumerate(walk.misreadings()):
            scored = trial.score(block({name: fields[name] for name in asked}))
            twins = [f for name, f in walk.misreadings() if name == cause and f == fields]
            if scored.likely_causes != [cause] or len(twins) > 1:
                continue
            move = trial_scene(trial, scored).faults[0].last
            misread, truth = fields_after(walk, move - 1, form)
            assert misread == truth
            misread, truth = fields_after(walk, move, form)
            assert misread != truth
            placed.add(form)
    assert len(placed) >= 10


def test_the_blanks_are_the_keys_of_the_answer():
    item = wander()
    paths = [blank.path for blank in scene_of(item).blanks]
    assert paths == [
        *((name,) for name in item.metadata["answers"]),
        *(("checkpoints", move) for move in item.metadata["checkpoints"]),
    ]


def test_an_item_whose_key_is_not_its_seeds_is_not_drawn_as_another_maze():
    with pytest.raises(InputError, match="not that of its seed"):
        scene_of(replace(wander(), seed=43))


@pytest.mark.parametrize(
    ("moves", "said", "move", "cell"),
    [
        ("RUR", "wall", 2, (0, 2)),
        ("RRDD", "ghost", 3, (2, 3)),
        ("RR", "before the cherry", 2, None),
        ("RLRRRR", "6 moves, and 4", 2, None),
        ("DDRRRRUU", "8 moves, and 4", 1, None),
        ("RRRRL", "5 moves, and 4", 4, None),
    ],
)
def test_a_pacman_route_is_marked_where_it_fails(moves, said, move, cell):
    scene = scene_of(on_board(), block(moves))
    (fault,) = scene.faults
    assert said in fault.text
    assert (fault.last, fault.cell) == (move, cell)
    assert scene.guide == [(1, col) for col in range(1, 6)]


@given(st.integers(0, 1000), st.data())
def test_a_step_back_is_the_first_wasted_move(seed, data):
    item = load_task("pacman-path").item(seed)
    best = shortest(item.metadata["board"])
    at = data.draw(st.integers(1, len(best) - 1))
    (back,) = (m for m, (y, x) in STEPS.items() if (-y, -x) == STEPS[best[at - 1]])
    (fault,) = scene_of(item, block(best[:at] + back + best[at - 1 :])).faults
    assert fault.last == at + 1


def test_the_reference_route_is_not_passed_off_as_a_replys():
    (fault,) = scene_of(on_board(), "I give up.").faults
    assert "no moves" in fault.text


@given(st.text("UDLR", min_size=1, max_size=12))
def test_any_pacman_route_replays_as_it_is_scored(moves):
    item = on_board()
    scene, scored = scene_of(item, block(moves)), score(item, block(moves))
    assert bool(scene.faults) != scored.correct
    assert all(BOARD[row][col] not in "#G" for row, col in scene.route.cells())
    if scored.metrics["validity"]:
        *_, last = scene.route.steps()
        eaten, dots = map(int, last.readings[1].split("/"))
        assert eaten / dots == scored.metrics["dots"]


def test_a_ragged_board_is_drawn_as_the_reply_has_it():
    scene = scene_of(load_task("pacman-build").item(1), block("\n#####\n#P?\n####\n"))
    assert scene.terrain == ["#####", "#P?  ", "#### "]
    assert [mark.look.label for mark in scene.marks] == ["Pac-Man", "Unknown symbol"]
    assert not scene.is_answer


@pytest.mark.parametrize("reply", ["", "no", block("\n" + "#" * 5000 + "\n##\n")])
def test_a_reply_without_a_board_of_a_legal_size_has_no_scene(reply):
    assert scene_of(load_task("pacman-build").item(1), reply) is None


def test_a_replay_past_a_callers_limit_is_refused():
    with pytest.raises(OptionError, match="up to 199 moves, not 200"):
        replay_of(scene_of(wander()), most_moves=199)
    with pytest.raises(OptionError, match="up to 100 cells"):
        replay_of(scene_of(wander()), most_cells=100)
