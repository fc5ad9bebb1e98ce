"""Cells fade once they leave the view, and a move into a faded wall is a strike."""

import random
import re
from dataclasses import replace

import pytest

from maze_test import InputError, audit, load_task
from tests.explore.players import Mapper, beside, play, view_of
from tests.explore.test_explore import LASTING, SMALL, TASK, after, cells_of, on_map

CORRIDOR = [
    "############",
    "#@.......#*#",
    "#.######...#",
    "#+##########",
    "############",
]


def fading(rows, **options):
    return on_map(rows, fade=True, **options)


def test_a_cell_that_has_left_the_view_is_never_shown_again():
    assert after(fading(SMALL), "D D U U R", "L").observations[-1] == (
        "You moved L.\n"
        "? # # # #\n"
        "? # # # #\n"
        "? # @ . .\n"
        "? # . # ^\n"
        "? # . # ^\n"
        "Position: (2, 2). Keys: copper. Health: 3. Strikes: 0. Moves left: 34."
    )


@pytest.mark.parametrize("options", [{}, {"view": 1}, {"view": 4, "language": "zh"}])
def test_any_play_follows_the_rules_as_they_are_written(options):
    """The same replies without fading, masked by the rules, give the same views and strikes."""
    task, draw = load_task("maze-explore", **options), random.Random(0)
    lasting, strikes_met = load_task("maze-explore", fade=False, **options), 0
    for seed in range(25):
        item, mapper = task.item(seed), Mapper(seed)
        episode, plain = task.episode(item), task.episode(lasting.item(seed))
        message, strikes = plain.item.prompt, 0
        ever = shown = set()
        while not episode.done:
            reply = mapper(message)
            row, col = mapper.here
            view = {(row + r, col + c): symbol for (r, c), symbol in view_of(message).items()}
            shown, ever = {it for it in view if it in shown or it not in ever}, ever | view.keys()
            masked = [it if cell in shown or it == "@" else "?" for cell, it in view.items()]
            assert [*view_of(episode.messages[-1]["content"]).values()] == masked
            if draw.random() < 0.3:
                reply = draw.choice(["pardon?", "".join(draw.choices("UDLR", k=4))])
            message, _ = plain.step(reply).observation, episode.step(reply)
            if bumped := re.search(r"([UDLR])(?:, was blocked by a wall|）被墙)", message):
                made = re.match(r"(?:You moved|你走了) ([UDLR ]+)", message)
                wall = mapper.here
                for move in [*(made[1].split() if made else ()), bumped[1]]:
                    wall = beside(wall, move)
                strikes += wall in ever - shown
            assert episode.score().metrics["strikes"] == strikes
            assert episode.done == (plain.done or strikes == 3)
        strikes_met += strikes
    assert strikes_met > 5


@pytest.mark.parametrize(
    ("rows", "replies", "strikes"),
    [
        (CORRIDOR, ["U"], 0),  # in view
        (CORRIDOR, ["RRRRRRRR"], 0),  # never shown
        (CORRIDOR, ["RRRRRR", "LLLLLLL"], 1),  # shown once, and now out of view
        (CORRIDOR, ["RRRRRR", "LLLLLL", "L"], 1),  # in view, as a question mark
        (CORRIDOR, ["RRRRLLLL", "L"], 0),  # no reply ended with it out of view
        (CORRIDOR, ["RRRRRR", "LLLLLLL", "DD"], 1),  # a potion heals no strike
        (["##########", "#C@.....c#", "#*########", "##########"], ["RRRR", "LLLLL"], 0),  # a door
    ],
)
def test_only_a_faded_wall_gives_a_strike(rows, replies, strikes):
    episode = after(fading(rows), *replies)
    assert episode.score().metrics["strikes"] == strikes
    assert f"Strikes: {strikes}." in episode.observations[-1]
    assert "".join(episode.observations).count("this is strike") == strikes


def test_the_third_strike_loses_the_game_even_on_the_last_move():
    episode = after(fading(CORRIDOR, budget=15), "RRRRRR", "LLLLLLL", "L")
    assert episode.step("<answer>U</answer>") == (
        "You did not move. Move 1 of your reply, U, was blocked by a wall. "
        "That wall had faded, so this is strike 3. You have lost by strikes.",
        pytest.approx(0.25 * 6 / 11),
        True,
    )
    score = episode.score()
    assert (score.correct, score.likely_causes) == (False, ["strikes"])
    assert score.first_error == {"kind": "strike", "turn": 2, "move": 13, "row": 2, "col": 1}
    scene = episode.scene()
    assert [fault.cell for fault in scene.faults] == [(1, 0), (1, 0), (0, 1)]
    counts = [step.readings[scene.route.gauges.index("Strikes")] for step in scene.route.steps()]
    assert counts == [0] * 13 + [1, 2, 3]


def test_a_mapper_makes_the_same_replies_with_and_without_fading():
    for seed in range(15):
        episodes = [task.episode(task.item(seed)) for task in (TASK, LASTING)]
        with_fading, without = (play(episode, Mapper(seed)) for episode in episodes)
        assert episodes[0].replies == episodes[1].replies
        assert episodes[0].item.metadata == episodes[1].item.metadata
        assert with_fading.metrics == without.metrics | {"strikes": 0}
        assert with_fading.reward == without.reward or not without.correct


def test_changing_a_faded_cell_changes_no_later_view():
    changed = 0
    for item in TASK.items(10):
        replies = [turn.answer for turn in TASK.work_out_turns(item)][:-1]
        episode = TASK.episode(item)
        for reply in replies[:10]:
            episode.step(reply)
        scene = episode.scene()
        seen = {*scene.seen_at_first, *(cell for turn in scene.turns for cell in turn.revealed)}
        faded = seen - {*scene.in_view}
        for reply in replies[10:]:
            episode.step(reply)
        faded -= {*episode.scene().route.cells()}
        rows = [
            "".join("+" if it in ".^" and (r, c) in faded else it for c, it in enumerate(row))
            for r, row in enumerate(item.metadata["map"])
        ]
        changed += rows != item.metadata["map"]
        other = TASK.episode(replace(item, metadata=item.metadata | {"map": rows}))
        assert [other.step(it).observation for it in replies][10:] == episode.observations[10:]
    assert changed > 5


def test_the_scene_has_in_view_what_the_last_observation_shows():
    item = TASK.item(2)
    episode = TASK.episode(item)
    for turn in TASK.work_out_turns(item):
        scene, view = episode.scene(), view_of(episode.messages[-1]["content"])
        row, col = scene.route.cells()[-1]
        shown = {(row + down, col + right) for (down, right), it in view.items() if it != "?"}
        assert {*scene.in_view} == shown & cells_of(item).keys()
        seen = {*scene.seen_at_first, *(cell for it in scene.turns for cell in it.revealed)}
        faded = {cell for it in scene.turns for cell in it.faded}
        assert len(faded) == sum(len(it.faded) for it in scene.turns)
        assert seen - faded | {(row, col)} == {*scene.in_view}
        episode.step(turn.answer)
    assert LASTING.episode(LASTING.item(2)).scene().in_view is None


@pytest.mark.parametrize(
    ("options", "is_whole"),
    [
        ({}, True),
        ({"language": "zh", "coordinates": False}, True),
        ({"rows": 45, "cols": 45}, False),
    ],
)
def test_each_worked_turn_writes_the_map_that_it_was_shown_and_moves_on_it(options, is_whole):
    task = load_task("maze-explore", **options)
    item, witness = task.item(3), Mapper()
    episode, message = task.episode(item), item.prompt
    start = re.search(r"Position: \((\d+), (\d+)\)", message)
    top, left = map(int, start.groups()) if start else (0, 0)
    first = next(cell for cell, symbol in cells_of(item).items() if symbol == "@")
    inside = {(row - first[0], col - first[1]) for row, col in cells_of(item)}
    for turn in task.work_out_turns(item):
        witness.observe(message)
        heading, *lines = (line.split() for line in turn.steps.split("```")[1].strip().split("\n"))
        written = {
            (int(row) - top, int(col) - left): symbol
            for row, *symbols in lines
            for col, symbol in zip(heading, symbols, strict=True)
        }
        known = witness.cells | {witness.here: "@"}
        assert all(symbol == known.get(cell, "_") for cell, symbol in written.items())
        assert len(written) <= 1600
        assert not is_whole or known.keys() & inside <= written.keys()
        here = witness.here
        for move in re.findall("[UDLR]", turn.answer):
            here = beside(here, move)
            assert written[here] not in "#^_"
            assert f"{move} ({here[0] + top}, {here[1] + left})" in turn.steps
        message = episode.step(turn.reply()).observation
    assert episode.score().reward == 1


@pytest.mark.parametrize(
    ("language", "words"), [("en", "carry your whole map"), ("zh", "完整地图")]
)
def test_a_short_history_asks_for_the_map_in_every_reply(language, words):
    def opening(history, **options):
        task = load_task("maze-explore", language=language, **options)
        item = task.item(1)
        return task.episode(item, history=history).messages[0]["content"].removeprefix(item.prompt)

    assert words in opening(7)
    assert "7" in opening(7)
    assert opening(None) == opening(7, revision=1) == opening(7, full_map=True) == ""


def test_a_whole_map_does_not_fade():
    old, new = (load_task("maze-explore", full_map=True, revision=it) for it in (1, 2))
    assert old.item(1).prompt == new.item(1).prompt
    reply = f"<answer>{old.item(1).metadata['route'][:20]}</answer>"
    assert old.score(old.item(1), reply) == new.score(new.item(1), reply)


def test_a_stored_view_past_the_limit_is_refused():
    item = TASK.item(0)
    with pytest.raises(InputError, match="view must be"):
        TASK.episode(replace(item, options=item.options | {"view": 10**9}))


@pytest.mark.slow
def test_a_player_without_a_map_loses_and_one_with_its_trail_nearly_always():
    result = audit(TASK, 200)
    earned = result["shortcuts"]
    assert earned["random"]["correct"] == 0
    assert earned["no-map"]["correct"] <= 0.03
    assert 0.04 < earned["no-map"]["reward"] < 0.1
    assert 0.03 < earned["no-map-with-trail"]["correct"] == result["guessFloor"]["correct"] < 0.13
    assert 0.3 < result["progressFloor"] < 0.45
    assert result["floorBasis"] == "best-known"
