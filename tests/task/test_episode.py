"""The contract of an episode, for a task of one question and one of many turns."""

import copy
import pickle
import random

import pytest

from maze_test import OptionError, list_tasks, load_task
from maze_test.task import require_single_turn

MANY = load_task("maze-explore")
ITEM = MANY.item(7)
REPLIES = [turn.reply() for turn in MANY.work_out_turns(ITEM)]


@pytest.mark.parametrize("name", list_tasks())
def test_the_last_turn_carries_the_whole_reward(name):
    task = load_task(name)
    item, state = task.item(3), random.getstate()
    episode = task.episode(item)
    assert episode.messages == [{"role": "user", "content": item.prompt}]
    *earlier, last = [episode.step(turn.reply()) for turn in task.work_out_turns(item)]
    assert bool(earlier) == task.multi_turn
    assert all(turn.observation and not (turn.reward or turn.done) for turn in earlier)
    assert last.done
    assert last.reward == episode.score().reward > 0
    assert episode.score() == task.score(item, episode.replies)
    assert random.getstate() == state
    with pytest.raises(OptionError, match="takes no more"):
        episode.step(item.answer)


@pytest.mark.parametrize(
    "duplicate", [copy.copy, copy.deepcopy, lambda it: pickle.loads(pickle.dumps(it))]
)
def test_a_copy_at_any_turn_goes_its_own_way(duplicate):
    episode = MANY.episode(ITEM, history=3, reader="strict")
    for reply in ["?", "?", *REPLIES]:
        before, branch = episode.messages, duplicate(episode)
        assert branch == episode
        assert branch.messages == before
        turn = branch.step(reply)
        assert episode.messages == before
        assert episode.step(reply) == turn
    assert duplicate(episode).done
    assert duplicate(episode).score() == episode.score()


def test_history_keeps_the_opening_and_the_last_turns():
    whole, short = MANY.episode(ITEM), MANY.episode(ITEM, history=2)
    for reply in REPLIES[:5]:
        assert whole.step(reply) == short.step(reply)
    assert [message["role"] for message in whole.messages] == ["user", *["assistant", "user"] * 5]
    assert short.messages[0]["content"].startswith(ITEM.prompt)
    assert short.messages[1:] == whole.messages[-4:]
    assert short.replies == REPLIES[:5]
    with pytest.raises(OptionError, match="history must be"):
        MANY.episode(ITEM, history=-1)


def test_three_unreadable_replies_in_a_row_end_it():
    episode = MANY.episode(ITEM)
    replies = ["", None, REPLIES[0], "no idea", "<answer>null</answer>", "<think>R"]
    turns = [episode.step(reply) for reply in replies]
    assert [turn.done for turn in turns] == [False] * 5 + [True]
    assert "<answer>" in turns[0].observation
    assert turns[1].observation.endswith(f"Moves left: {ITEM.metadata['budget']}.")
    assert turns[-1].reward == MANY.score(ITEM, REPLIES[:1]).reward


@pytest.mark.parametrize("turns", [0, 20])
def test_a_reply_that_was_cut_off_earns_nothing(turns):
    episode = MANY.episode(ITEM)
    for reply in REPLIES[:turns]:
        episode.step(reply)
    assert episode.step(REPLIES[turns], truncated=True) == ("", 0, True)
    score = pickle.loads(pickle.dumps(episode)).score()
    assert (score.status, score.reward, score.metrics["progress"]) == ("truncated", 0, 0)
    assert [turn.reply for turn in episode.scene().turns] == episode.replies


@pytest.mark.parametrize("reader", ["lenient", "strict"])
def test_any_text_gets_an_observation(reader):
    texts = ["R " * 10**6, "word " * 10**6, "\ud800", "\0", "{0} {x}", "R" + "9" * 5000]
    texts += ["R x1000000000", "(RL)x999999999999999999999999", "R0", "((((R)9)9)9)999999999"]
    for text in texts:
        for reply in (text, f"<answer>{text}</answer>"):
            observation = MANY.episode(ITEM, reader=reader).step(reply).observation
            assert 0 < len(observation.encode()) < 500


def test_an_open_thought_must_be_closed():
    episode = MANY.episode(ITEM, thinking=True)
    assert episode.step(REPLIES[0]).observation.startswith("No move")
    assert episode.step(f"Hm.</think>{REPLIES[0]}").observation.startswith("You moved")


def test_the_prompts_example_is_a_move_when_it_is_meant():
    meant = MANY.episode(ITEM).step("I will try this.\n<answer>R R D</answer>")
    assert not meant.observation.startswith("No move")
    assert MANY.episode(ITEM).step(ITEM.prompt).observation.startswith("No move")


def test_a_consumer_that_asks_once_is_told_what_to_use():
    require_single_turn(load_task("maze-explore", full_map=True), "a batch file")
    with pytest.raises(OptionError, match=r"a batch file asks only once.*maze-test eval"):
        require_single_turn(MANY, "a batch file")
