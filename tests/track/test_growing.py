"""`schedule="growing"`: legs that every walk shares, in a conversation that does not grow."""

import json
import re
from dataclasses import replace

import pytest

from maze_test import OptionError, audit, load_task
from tests.track import solver


def growing(**options):
    return load_task("maze-track", schedule="growing", **options)


def from_the_messages(messages):
    """Answers with no memory: from the oldest answer shown, through the legs that follow it."""
    opening, *rest = (message["content"] for message in messages)
    puzzle = solver.read_prompt(opening)
    if not rest:
        return "Working.\n" + solver.block(solver.follow(puzzle)[0])
    answers = [json.loads(re.search("{.*}", text)[0]) for text in rest[::2]]
    walker = solver.Walker(replace(puzzle, start=solver.place_of(answers[0]["cell"])))
    for answer, observation in zip(answers, rest[1::2], strict=True):
        vars(walker).update({name: answer[name] for name in puzzle.fields[1:]})
        # The first leg is in the opening, so a potion of its move is known too.
        if answer is answers[0] and re.match(r"Leg 2:|第2段", observation):
            walker = solver.Walker(puzzle)
            walker.move(puzzle.legs[0])
        for way in solver.read_legs(observation)[0]:
            walker.move(way)
    return "Working.\n" + solver.block(walker.state())


def played(task, seed, **settings):
    episode, sent = task.episode(task.item(seed), **settings), []
    while not episode.done:
        sent.append(episode.messages)
        episode.step(from_the_messages(episode.messages))
    return episode, sent


@pytest.mark.parametrize("moves", [1, 8, 9, 10, 791, 792, 900, 2345])
def test_a_leg_is_an_eighth_of_the_walk_so_far_and_at_most_100(moves):
    ends = [0]
    while ends[-1] < moves:
        ends.append(min(moves, ends[-1] + min(100, ends[-1] // 8 + 1)))
    task = growing(moves=moves)
    assert task.turn_ends() == task.item(0).metadata["legEnds"] == ends[1:]
    assert task.options["legs"] == len(ends) - 1
    assert load_task("maze-track", **task.options) == task


@pytest.mark.parametrize("language", ["en", "zh"])
@pytest.mark.parametrize("rules", ["walls", "keys", "potions"])
def test_what_is_shown_is_enough_and_holds_no_working(rules, language):
    task = growing(moves=150, rules=rules, language=language)
    for seed in range(8):
        episode, sent = played(task, seed)
        assert episode.score().correct
        assert not any("Working" in message["content"] for shown in sent for message in shown)
        assert max(map(len, sent)) <= (13 if rules == "potions" else 3)


def test_a_longer_walk_starts_with_the_same_messages():
    shorter, longer = (played(growing(moves=moves), 3)[1] for moves in (50, 400))
    assert shorter[:-1] == longer[: len(shorter) - 1]


def test_history_keeps_whole_turns_instead():
    episode, sent = played(growing(moves=6), 0, history=2)
    assert [message["content"] for message in sent[-1][1::2]] == episode.replies[3:5]
    assert [index for index, _, _ in episode.shown_turns] == [4, 5]


def test_a_walk_ends_at_its_first_wrong_leg_and_is_not_told():
    task = growing(moves=40)
    item = task.item(1)
    first, second, *_ = item.metadata["states"]
    episode = task.episode(item)
    episode.step(solver.block(first))
    episode.step("Let me think.")
    assert [index for index, _, _ in episode.shown_turns] == [None, 1]
    assert "Leg 2: " in episode.messages[-1]["content"]
    turn = episode.step(solver.block(second | {"coins": 99}))
    assert turn == ("", 1 / task.options["legs"], True)
    assert (episode.score().status, list(episode.marks)) == ("complete", [True, False])
    assert episode.score().first_error["leg"] == 2


def test_legs_follow_from_the_schedule():
    assert growing(difficulty=9).options["legs"] == len(growing(moves=40).turn_ends())
    with pytest.raises(OptionError, match="leave out legs"):
        growing(legs=4)


def test_guessers_are_audited():
    assert 0 < audit(growing(moves=30), 10)["guessFloor"]["reward"] < 0.6


def test_an_item_is_played_alike_without_its_stored_leg_ends():
    task = growing(moves=30, rules="potions")
    item = task.item(1)
    bare = replace(item, metadata={k: v for k, v in item.metadata.items() if k != "legEnds"})
    whole, without = task.episode(item), task.episode(bare)
    for turn in task.work_out_turns(item):
        assert without.step(turn.answer) == whole.step(turn.answer)
        assert without.messages == whole.messages
