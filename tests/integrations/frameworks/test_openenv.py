import socket
import threading
import time
from contextlib import contextmanager

import pytest

import maze_test
from tests.integrations import episodes, mix

GenericEnvClient = pytest.importorskip("openenv.core.generic_client").GenericEnvClient
uvicorn = pytest.importorskip("uvicorn")

from maze_test.integrations.openenv import create_app  # noqa: E402


@contextmanager
def serving(task, **settings):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        server = uvicorn.Server(uvicorn.Config(create_app(task, **settings), log_level="warning"))
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        while thread.is_alive() and not server.started:
            time.sleep(0.01)
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            server.should_exit = True
            thread.join()


def client(url):
    return GenericEnvClient(base_url=url).sync()


def test_the_manuals_example(example):
    preamble = "import uvicorn\nuvicorn.run = lambda app, host, port: print(app.title, host)\n"
    assert example("OpenEnv", preamble=preamble).endswith(" 127.0.0.1\n")


@pytest.mark.parametrize(("task", "options"), episodes.OPTIONS.items())
def test_an_episode_is_ours(task, options):
    items = mix.items_of(task, episodes.COUNT, **options)
    scripts = episodes.scripts_of(items)
    with serving(task, split="all", **options) as url, client(url) as env:
        for item in items:
            script = scripts[item.prompt]
            assert env.reset(seed=item.seed).observation["text"] == item.prompt
            steps = [
                env.step({"text": it.content, "truncated": it.finish_reason == "length"})
                for it in script
            ]
            episode, _ = episodes.played(item, script)
            assert [step.observation["text"] for step in steps] == episode.observations
            assert [step.done for step in steps] == [False] * (len(script) - 1) + [True]
            assert sum(step.reward for step in steps) == steps[-1].reward
            assert steps[-1].reward == episode.score().metrics["progress"]
            assert steps[-1].observation["messages"] == episode.messages
            assert steps[-1].observation["metadata"]["metrics"] == episode.score().metrics


@pytest.mark.parametrize(("task", "options"), mix.OPTIONS.items())
def test_a_question_is_an_episode_of_one_turn(task, options):
    (item,) = mix.items_of(task, 1, seed=2, split="train", **options)
    with serving(task, **options) as url, client(url) as env:
        assert env.reset(seed=2).observation["text"] == item.prompt
        step = env.step({"text": item.answer})
    assert (step.reward, step.done) == (1, True)


def test_sessions_are_apart_and_show_nothing_hidden():
    with serving("maze-explore") as url, client(url) as first, client(url) as second:
        opening = first.reset(episode_id="mine")
        second.reset(seed=1)
        for text in ("\ud800", "<answer>R" + "9" * 2_000_000 + "</answer>"):
            step = first.step({"text": text})
            assert step.observation["text"]
        assert opening.observation["metadata"] == step.observation["metadata"] == {}
        assert first.state() == {"episode_id": "mine", "step_count": 2}
        assert second.state()["step_count"] == 0


def test_misuse_is_named_and_the_session_goes_on():
    with pytest.raises(maze_test.OptionError, match="did you mean view"):
        create_app("maze-explore", veiw=1)
    with pytest.raises(maze_test.OptionError, match="carries only text"):
        create_app(map_format="image")
    with serving("maze-explore") as url, client(url) as env:
        with pytest.raises(RuntimeError, match="call reset first"):
            env.step({"text": ""})
        with pytest.raises(RuntimeError, match="reset takes seed"):
            env.reset(full_map=True)
        with pytest.raises(RuntimeError, match="seed must be"):
            env.reset(seed=-1)
        assert env.reset(seed=1).observation["text"]
