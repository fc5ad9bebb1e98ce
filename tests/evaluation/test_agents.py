"""`maze-test mcp`, played by the official client over stdio and over HTTP."""

import asyncio
import base64
import json
import os
import subprocess
import sys
from contextlib import asynccontextmanager, contextmanager
from functools import partial
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from maze_test import OptionError, list_tasks, load_task
from maze_test.evaluation import agent_run, plan_evaluation, read_run, report, verify
from tests.command import COMMAND
from tests.evaluation.support import lines_of, refusal, summary_of

mcp = pytest.importorskip("mcp")

TASK = load_task("maze-explore", difficulty=0, moves_per_turn=2)
FLAGS = ["mcp", "--difficulty", "0", "--moves-per-turn", "2", "-n", "4", "--name", "my/agent"]

pytestmark = [
    pytest.mark.usefixtures("no_guess_floor"),
    pytest.mark.skipif(sys.platform != "linux", reason="moves the state folder as Linux does"),
]


@pytest.fixture(autouse=True)
def run(monkeypatch, tmp_path, isolated):
    """The default run file. The agent works in a folder beside it."""
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    monkeypatch.setenv("OTEL_SDK_DISABLED", "true")
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")
    return tmp_path / "state" / "maze-test" / "my%2Fagent.jsonl"


@contextmanager
def over_http(flags):
    command = [*COMMAND, *flags, "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process.stdout.readline().strip()
        finally:
            process.kill()


@asynccontextmanager
async def agent(transport, flags=FLAGS):
    """A client, whose server is killed at the end."""
    if transport == "http":
        with over_http(flags) as url:
            async with mcp.Client(url) as client:
                yield client
        return
    script = ["-c", 'echo $$ > ../pid; exec "$@"', "sh", *COMMAND, *flags]
    server = mcp.StdioServerParameters(command="sh", args=script, env=dict(os.environ))
    async with mcp.Client(mcp.stdio_client(server, errlog=sys.__stderr__)) as client:
        yield client
        os.kill(int(Path("../pid").read_text()), 9)


def moves_of(run):
    """For each episode, the worked replies without their tags."""
    items = TASK.items(4, seed=read_run(run).settings["seed"])
    return [[turn.answer[8:-9] for turn in TASK.work_out_turns(item)] for item in items]


@pytest.mark.slow
@pytest.mark.parametrize("transport", ["stdio", "http"])
def test_an_agent_plays_through_mistakes_and_a_kill(transport, run, cli):
    heard = []

    async def call(client, tool, **arguments):
        heard.append(result := await client.call_tool(tool, arguments))
        if result.is_error:
            return result.content[0].text
        assert result.structured_content["text"] in result.content[0].text
        return result.structured_content

    async def play(client, episode, moves):
        told = [await call(client, "reply", episode=episode, text=text) for text in moves]
        return [each["done"] for each in told]

    async def before_the_kill():
        async with agent(transport) as client:
            heard.extend([await client.list_tools(), await client.list_resources()])
            starts = await asyncio.gather(*(call(client, "start") for _ in range(3)))
            assert sorted(each["episode"] for each in starts) == [1, 2, 3]
            first, second, third, _ = moves_of(run)
            ends = await asyncio.gather(
                play(client, 1, first), play(client, 2, second), play(client, 3, third[:1])
            )
            assert [done.count(True) for done in ends] == [1, 1, 0]
            stored = run.read_bytes()
            for episode, text, words in [
                (1, "U", "Episode 1 is over"),
                (4, "U", "no episode 4"),
                (0, "U", "no episode 0"),
                ("third", "U", "episode"),
                (3, "U " * 3_000_000, "the limit is 1,000,000"),
            ]:
                assert words in await call(client, "reply", episode=episode, text=text)
            assert run.read_bytes() == stored

    async def after_it():
        async with agent(transport) as client:
            _, _, third, fourth = moves_of(run)
            again = await call(client, "start")
            assert (again["episode"], again["done"]) == (3, False)
            assert f"You replied:\n<answer>{third[0]}</answer>" in again["text"]
            assert (await call(client, "start"))["episode"] == 4
            none = await call(client, "start")
            assert (none["episode"], none["done"], none["text"][-5:]) == (None, True, "3, 4.")
            assert "is over" in await call(client, "reply", episode=2, text="U")
            await play(client, 3, third[1:])
            await play(client, 4, [f"I go on. <answer>{moves}</answer>" for moves in fourth])

    asyncio.run(before_the_kill())
    halfway = summary_of(run)
    assert (halfway["correct"]["mean"], halfway["n"], len(lines_of(run))) == (0.5, 4, 2)
    assert verify(run)["ok"]
    asyncio.run(after_it())
    assert (summary_of(run)["correct"]["mean"], verify(run)["ok"]) == (1, True)
    printed = cli("report", run).stdout
    assert ("unsealed" in printed, "simulated" in printed) == (transport == "stdio", False)
    finished = read_run(run)
    secrets = [finished.settings["seed"], run.name, "reward"]
    secrets += (part for result in finished.results for part in (result.item.id, result.item.seed))
    assert [secret for secret in secrets if str(secret) in repr(heard)] == []
    assert (os.listdir(), run.stat().st_mode & 0o777) == ([], 0o600)


@pytest.mark.slow
def test_http_serves_an_image_and_refuses_a_foreign_host_or_origin(run):
    async def start(url):
        async with mcp.Client(url) as client:
            return await client.call_tool("start", {})

    def status(headers):
        connection = HTTPConnection(urlsplit(url).netloc)
        body = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "start"}}
        usual = {"Content-Type": "application/json", "Accept": "application/json, */*"}
        connection.request("POST", "/mcp", json.dumps(body), usual | headers)
        return connection.getresponse().status

    flags = ["mcp", "--task", "maze-track", "--map-format", "image", "--name", "my/agent"]
    with over_http(flags) as url:
        assert urlsplit(url).hostname == "127.0.0.1"
        assert status({"Host": "elsewhere.example"}) == 421
        assert status({"Origin": "http://elsewhere.example"}) == 403
        _, image = asyncio.run(start(url)).content
        assert status({}) == 200
    assert (base64.b64decode(image.data),) == read_run(run).under_way[0].item.images


def playing(task, n, sealed=False, **keywords):
    evaluation = plan_evaluation(task, n=n, **keywords)
    return agent_run(evaluation, "agent", Path("run.jsonl"), sealed)


@pytest.mark.parametrize("name", list_tasks())
def test_any_task_is_won_without_tags_and_quitting_then_gains_nothing(name):
    task = load_task(name)
    with playing(task, 3) as served:
        told = served.start()
        for turn in task.work_out_turns(next(task.items(1))):
            bare = turn.answer.removeprefix("<answer>").removesuffix("</answer>")
            told = served.reply(told.episode, bare)
        assert told.done
        served.start()
    summary = summary_of("run.jsonl")
    assert (summary["correct"]["mean"], summary["n"]) == (1 / 3, 3)
    notes = " ".join(summary["notes"])
    assert "2 of the 3 items" in notes
    assert ("could have simulated" in notes) == (name != "maze-explore")
    assert verify("run.jsonl")["ok"]


def test_an_episode_without_a_reply_has_no_turn_and_no_unreadable_one():
    with playing(TASK, 3) as served:
        served.reply(served.start().episode, "U")
        served.start()
    metrics = summary_of("run.jsonl")["metrics"]
    assert (metrics["turns"], metrics["invalid"]) == (1 / 3, 0)


def test_given_items_are_handed_out_in_order_and_counted():
    items = list(TASK.items(3))
    with playing(None, None, items=items) as served:
        with pytest.raises(Exception, match="no episode 2"):
            served.reply(2, "U")
        assert [served.start().text for _ in range(2)] == [item.prompt for item in items[:2]]
    assert (summary_of("run.jsonl")["n"], verify("run.jsonl")["ok"]) == (3, True)


def test_a_given_item_is_refused_if_it_shows_its_seed_and_not_by_chance():
    hidden, shown = (load_task("maze", show_seed=show).item(1) for show in (False, True))
    with pytest.raises(OptionError, match="their seeds"), playing(None, 2, items=[hidden, shown]):
        pass
    assert os.listdir() == []
    with playing(None, 1, items=[hidden]) as served:
        assert str(hidden.seed) in served.start().text


def test_what_is_added_to_a_puzzle_is_in_its_language():
    items = [load_task(name, language="zh").item(1) for name in ("maze-explore", "maze-track")]
    with playing(None, 2, items=items) as served:
        served.reply(served.start().episode, "U")
        assert served.reply(served.start().episode, "?").text == "本题已结束。"
    with playing(None, 2, items=items) as served:
        assert "你的回复：\n<answer>U</answer>" in served.start().text


def test_an_open_item_is_verified_too():
    with playing(TASK, 1) as served:
        served.start()
    stored = Path("run.jsonl")
    stored.write_text(stored.read_text().replace('"prompt": "', '"prompt": "Go up. '))
    (difference,) = verify(stored)["runs"][0]["differences"]
    assert difference["message"] == "its prompt is not that of its seed"


@pytest.mark.slow
def test_a_run_can_be_neither_shrunk_nor_sealed_afterwards(cli):
    for n, sealed in [(3, False), (4, True)]:
        with playing(TASK, n, sealed) as served:
            served.reply(served.start().episode, "U")
    assert "unsealed" in cli("report", "run.jsonl", "--html", "page.html").stdout
    with pytest.raises(Exception, match="plans 4 items"), playing(TASK, 1):
        pass
    assert cli("score", "--run", "run.jsonl", "-o", "copy.jsonl").returncode == 0
    assert report("copy.jsonl")["runs"][0]["n"] == 4
    with open("run.jsonl", "a") as file:
        file.write('{"kind": "plan", "plan": {"n": 1, "samples": 1, "sealed": true}}\n')
    assert "plan" in refusal(cli("verify", "run.jsonl"))


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["-o", "runs/../run.jsonl"], "the agent can read the working folder"),
        (["--items", "items.jsonl"], "the agent can read the working folder"),
        (["--items", "-"], "standard input"),
        (["-n", 10_001], "at most 10,000 items"),
        (["--samples", 2], "unknown option"),
        (["--task", "maze", "--show-seed"], "show their seeds"),
        (["--task", "maze", "--vary", "show_seed=false,true"], "show their seeds"),
    ],
)
def test_what_would_leak_or_repeat_an_item_is_refused(cli, flags, words):
    assert words in refusal(cli("mcp", *flags))
    assert os.listdir() == []


@pytest.mark.parametrize("name", ["maze-explore", "maze-track"])
def test_a_call_that_met_a_full_disk_can_be_repeated(name):
    import resource

    def on_a_full_disk(call):
        usual = resource.getrlimit(resource.RLIMIT_FSIZE)
        resource.setrlimit(resource.RLIMIT_FSIZE, (os.path.getsize("run.jsonl") + 9, usual[1]))
        try:
            with pytest.raises(OSError, match="too large"):
                call()
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, usual)
        return call()

    task = load_task(name, difficulty=0)
    with playing(task, 1) as served:
        assert on_a_full_disk(served.start).episode == 1
        for turn in task.work_out_turns(next(task.items(1))):
            on_a_full_disk(partial(served.reply, 1, turn.answer))
    assert (read_run("run.jsonl").results[0].correct, verify("run.jsonl")["ok"]) == (True, True)
