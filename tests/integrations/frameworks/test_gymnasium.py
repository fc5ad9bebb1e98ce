import subprocess
import sys
import warnings

import pytest

import maze_test
from tests.integrations import episodes, mix

gymnasium = pytest.importorskip("gymnasium")
check_env = pytest.importorskip("gymnasium.utils.env_checker").check_env

ID = "maze_test:MazeTest-v0"


def test_the_manuals_example(example):
    assert example("Gymnasium").split()[-1] == "1.0"


@pytest.mark.parametrize("imports", ["gymnasium", "maze_test, gymnasium", "gymnasium, maze_test"])
def test_the_id_is_known_whichever_is_imported_first(imports):
    code = f"import {imports}; print(gymnasium.make('{ID}').reset(seed=3)[0], end='')"
    printed = subprocess.check_output([sys.executable, "-W", "error", "-c", code], encoding="utf-8")
    assert printed == mix.items_of("maze-track", 1, seed=3, split="train")[0].prompt


@pytest.mark.parametrize(("task", "options"), [*mix.OPTIONS.items(), *episodes.OPTIONS.items()])
def test_every_task_passes_the_checker(task, options):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        check_env(gymnasium.make(ID, task=task, **options).unwrapped)


@pytest.mark.parametrize(("task", "options"), episodes.OPTIONS.items())
@pytest.mark.parametrize("measure", ["reward", "correct", None])
def test_an_episode_is_ours(task, options, measure):
    items = mix.items_of(task, episodes.COUNT, **options)
    scripts = episodes.scripts_of(items)
    env = gymnasium.make(ID, task=task, measure=measure, split="all", **options).unwrapped
    for item in items:
        script = scripts[item.prompt]
        assert env.reset(seed=item.seed) == env.reset(options={"item": item}) == (item.prompt, {})
        steps = [env.step(it.content, truncated=it.finish_reason == "length") for it in script]
        episode, _ = episodes.played(item, script)
        assert [step[0] for step in steps] == episode.observations
        assert all(step[1:] == (0, False, False, {}) for step in steps[:-1])
        _, reward, terminated, truncated, info = steps[-1]
        assert reward == episodes.earned(item, script)[measure or "progress"]
        assert truncated == (info["status"] == "truncated") != terminated
        assert env.messages == episode.messages
        assert info.keys() == {"status", "correct", "reward", "metrics"}


def test_by_default_it_draws_train_items_and_reads_strictly():
    env = gymnasium.make(ID, task="pacman-path", rows=5, cols=7)
    held_out = {it.prompt for it in mix.items_of("pacman-path", 20, rows=5, cols=7)}
    drawn = {env.reset(seed=seed if seed % 2 else None)[0] for seed in range(300)}
    assert len(drawn) > 50
    assert not drawn & held_out
    (item,) = mix.items_of("pacman-path", 1, seed=4, split="train", rows=5, cols=7)
    for reply, reward in [(item.answer, 1), (mix.block_of(item.answer), 0)]:
        assert env.reset(seed=4)[0] == item.prompt
        assert env.step(reply)[1] == reward


@pytest.mark.parametrize(
    ("mode", "settings"),
    [
        ("sync", {}),
        ("async", {}),
        ("async", {"context": "spawn"}),
        ("async", {"shared_memory": False}),
    ],
)
def test_vector_environments_return_text(mode, settings):
    options = episodes.OPTIONS["maze-explore"]
    task = maze_test.load_task("maze-explore", **options)
    envs = gymnasium.make_vec(ID, 2, mode, settings, task=task.name, split="all", **options)
    items = [task.item(5), task.item(6)]
    assert envs.reset(seed=5)[0] == tuple(item.prompt for item in items)
    replies = ("<answer>R</answer>", "\ud800")
    expected = [
        task.episode(it, reader="strict").step(reply)
        for it, reply in zip(items, replies, strict=True)
    ]
    assert envs.step(replies)[0] == tuple(turn.observation for turn in expected)
    envs.close()


def test_a_space_can_be_sampled():
    space = gymnasium.make(ID).action_space
    assert len(space.sample()) < 100
    assert len(space.sample(mask=(5, None))) == 5


def test_misuse_is_named():
    with pytest.raises(maze_test.OptionError, match="did you mean moves"):
        gymnasium.make(ID, movs=100)
    with pytest.raises(maze_test.OptionError, match="carries only text"):
        gymnasium.make(ID, map_format="image")
    env = gymnasium.make(ID).unwrapped
    with pytest.raises(maze_test.OptionError, match="only option of reset"):
        env.reset(options={"moves": 3})
    env.reset()
    env.step("")
    with pytest.raises(maze_test.OptionError, match="takes no more"):
        env.step("")
