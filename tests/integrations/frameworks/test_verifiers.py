import asyncio
import json

import pytest

from tests.integrations import episodes, mix
from tests.model_server import MODEL, ModelServer, Reply, failure

vf = pytest.importorskip("verifiers.v1")
vf_eval = pytest.importorskip("verifiers.v1.cli.eval.main")
vf_validate = pytest.importorskip("verifiers.v1.cli.validate")


@pytest.fixture(autouse=True)
def _commands_in_this_process(monkeypatch):
    """Importing verifiers takes seconds, so only the manual's example starts a program."""
    monkeypatch.setattr("sys.argv", ["verifiers"])
    for program in (vf_eval, vf_validate):
        monkeypatch.setattr(program, "install_interrupt", lambda: None)


@pytest.fixture
def evaluate(tmp_path):
    def run(env_id, server, *more_flags, **settings):
        flags = [
            word
            for name, value in settings.items()
            for word in (f"--env.taskset.{name.replace('_', '-')}", mix.as_flag_text(value))
        ]
        client = ["--client.base-url", server.base_url, "--client.api-key-var", "LOCAL_API_KEY"]
        with server:
            vf_eval.main(
                [env_id, *flags, *more_flags, "-m", MODEL, *client, "--no-push", "--no-rich"]
            )
        return saved_traces(tmp_path)

    return run


def saved_traces(folder):
    (file,) = folder.glob("outputs/**/traces.jsonl")
    saved = map(json.loads, file.read_text().splitlines())
    return {t["task"]["data"]["id"]: t for episode in saved for t in episode["traces"]}


def load(env_id, **settings):
    return vf.load_environment(vf.resolve_env_config({"taskset": {"id": env_id, **settings}}))


def assert_scores_are_ours(traces, items, replies, weights, reader="lenient"):
    assert sorted(traces) == sorted(item.id for item in items)
    for item in items:
        trace = traces[item.id]
        assert trace["ok"], trace["errors"]
        ours = mix.earned(item, replies[item.prompt], sees_finish_reason=True, reader=reader)
        assert trace["rewards"] == {
            name: {"score": ours[name], "weight": weight} for name, weight in weights.items()
        }
        assert trace["metrics"] == {name: ours[name] for name in ("correct", "completion")}
        total = sum(part["score"] * part["weight"] for part in trace["rewards"].values())
        assert total == pytest.approx(ours[next(iter(weights)) if len(weights) == 1 else "reward"])


def test_the_manuals_example(example, tmp_path):
    example("verifiers 0.4", mix.right_replies(mix.items_of("pacman-path", 4, seed=42)))
    assert [trace["metrics"]["correct"] for trace in saved_traces(tmp_path).values()] == [1] * 4


@pytest.mark.parametrize(
    ("settings", "task"), [({}, "pacman-path"), ({"task_type": "generation"}, "pacman-build")]
)
def test_pacman_maze_with_its_own_defaults(evaluate, settings, task):
    items = mix.items_of(task, 20, seed=42, revision=1)
    replies = mix.mixed_replies(items)
    traces = evaluate("alala/pacman-maze", mix.serving(replies), **settings)
    assert_scores_are_ours(traces, items, replies, mix.WEIGHTS[task])


@pytest.mark.parametrize(("task", "options"), mix.OPTIONS.items())
def test_every_task_is_one_plain_request_scored_as_we_do(evaluate, task, options):
    items = mix.items_of(task, split="train", **options)
    replies = mix.mixed_replies(items)
    server = mix.serving(replies)
    traces = evaluate("maze-test-env", server, task_type=task, num_samples=len(items), **options)
    assert_scores_are_ours(traces, items, replies, {"progress": 1}, "strict")
    assert len(server.requests) == len(items)
    for request in server.requests:
        assert request.body["messages"] == [{"role": "user", "content": request.prompt}]
        assert "tools" not in request.body


@pytest.mark.parametrize(("task", "options"), episodes.CASES)
def test_an_episode_is_played_and_scored_as_we_do(evaluate, task, options):
    items = mix.items_of(task, episodes.COUNT, split="train", **options)
    scripts = episodes.scripts_of(items)
    server = episodes.serving(scripts)
    settings = options | {"num_samples": len(items)}
    traces = evaluate("maze-test-env", server, task_type=task, **settings)
    episodes.assert_the_model_saw_the_episodes(server, items, scripts)
    for item in items:
        trace, ours = traces[item.id], episodes.earned(item, scripts[item.prompt])
        assert trace["ok"], trace["errors"]
        assert trace["rewards"] == {"progress": {"score": ours["progress"], "weight": 1}}
        assert trace["metrics"] == {name: ours[name] for name in ("correct", "completion")}


def test_an_episode_that_a_failed_request_breaks_off_has_no_score(evaluate):
    options = episodes.OPTIONS["maze-track"]
    (item,) = mix.items_of("maze-track", 1, split="train", **options)
    scripts = episodes.scripts_of([item])
    scripts[item.prompt][2] = failure(401, "no such key")
    server = episodes.serving(scripts)
    traces = evaluate("maze-test-env", server, task_type="maze-track", num_samples=1, **options)
    assert not traces[item.id]["ok"]
    assert not any(traces[item.id]["rewards"].values())


@pytest.mark.parametrize("refusal", episodes.TOO_LONG)
def test_a_context_that_fills_in_play_is_a_loss(evaluate, refusal):
    options = episodes.OPTIONS["maze-track"]
    lost, unasked = mix.items_of("maze-track", 2, split="train", **options)
    script = [*episodes.thoughtful_script(lost)[1:3], refusal]
    server = episodes.serving({lost.prompt: script, unasked.prompt: [refusal]})
    traces = evaluate("maze-test-env", server, num_samples=2, **options)
    assert (traces[lost.id]["ok"], traces[unasked.id]["ok"]) == (True, False)
    assert traces[lost.id]["info"]["status"] == "truncated"
    assert traces[lost.id]["rewards"]["progress"]["score"] == 0


def test_reasoning_goes_back_to_the_model(evaluate):
    options = episodes.OPTIONS["maze-explore"]
    (item,) = mix.items_of("maze-explore", 1, split="train", **options)
    script = episodes.thoughtful_script(item)
    server = episodes.serving({item.prompt: script})
    traces = evaluate("maze-test-env", server, task_type="maze-explore", num_samples=1, **options)
    assert traces[item.id]["metrics"]["correct"] == 1
    episodes.assert_the_reasoning_went_back(server, script)


def test_settings_for_measuring(evaluate):
    settings = {"seed": 3, "split": "test"}
    items = mix.items_of("maze-track", **settings)
    replies = mix.mixed_replies(items)
    settings |= {"num_samples": len(items), "reader": "lenient", "measure": "correct"}
    # verifiers calls a rollout that runs into this limit truncated. One reply must not.
    traces = evaluate(
        "maze-test-env", mix.serving(replies), "--env.agent.max-turns", "1", **settings
    )
    assert_scores_are_ours(traces, items, replies, {"correct": 1})


@pytest.mark.parametrize(
    ("fault", "words"),
    [(failure(401, "no such key"), "no such key"), (Reply("So", "content_filter"), "filter")],
)
def test_a_servers_fault_is_an_error_and_has_no_score(evaluate, fault, words):
    server = ModelServer(lambda request: fault)
    (trace,) = evaluate("alala/pacman-maze", server, num_samples=1).values()
    assert not trace["ok"]
    assert words in json.dumps(trace["errors"])
    assert not any(trace["rewards"].values())


@pytest.mark.parametrize("env_id", ["alala/pacman-maze", "maze-test-env"])
@pytest.mark.parametrize("agent", [{}, {"max_turns": 1}, {"harness": {"tool_timeout": 1}}])
def test_the_model_gets_no_shell_and_no_sandbox_is_rented(env_id, agent):
    config = vf.resolve_env_config({"taskset": {"id": env_id}, "agent": agent})
    assert config.agent.runtime.type == "subprocess"
    assert not vf.load_harness(config.agent_harnesses()["agent"]).EXECUTES_CODE


def test_vf_validate_passes_on_this_machine(tmp_path):
    local = ["--runtime.type", "subprocess", "--no-rich"]
    vf_validate.main(["maze-test-env", "--taskset.num-samples", "3", *local])
    (file,) = tmp_path.glob("outputs/*/results.jsonl")
    assert [json.loads(line)["valid"] for line in file.read_text().splitlines()] == [True] * 3


def test_the_default_is_the_first_hundred_train_items_and_their_keys_validate():
    tasks = list(load("maze-test-env").taskset)
    assert [task.key for task in tasks] == [
        item.id for item in mix.items_of("maze-track", 100, split="train")
    ]
    assert asyncio.run(tasks[0].validate(None))
    assert not asyncio.run(tasks[0].with_data(answer=tasks[1].data.answer).validate(None))


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"task_type": "maze"}, "one of pathfinding, generation"),
        ({"rows": 8}, "rows must be an odd integer"),
        ({"task_type": "generation", "braid": 0.5}, "unknown option 'braid'"),
    ],
)
def test_a_bad_option_is_named(settings, message):
    with pytest.raises(ValueError, match=message):
        load("alala/pacman-maze", **settings)


def test_a_map_is_sent_as_an_image(evaluate):
    server = mix.seeing(mix.items_of("pacman-path", 2, seed=42, revision=1, map_format="image"))
    traces = evaluate("alala/pacman-maze", server, num_samples=2, map_format="image")
    assert [trace["metrics"]["correct"] for trace in traces.values()] == [1, 1]
