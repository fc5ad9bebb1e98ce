import json
from statistics import fmean

import pytest

import maze_test
from tests.integrations import episodes, mix
from tests.model_server import MODEL, ModelServer, Reply, failure

pytest.importorskip("verifiers.legacy")
vf = pytest.importorskip("verifiers")


def evaluate(env, server):
    with server:
        client = vf.ClientConfig(api_base_url=server.base_url, api_key_var="LOCAL_API_KEY")
        return env.evaluate_sync(client, MODEL)["outputs"]


def assert_scores_are_ours(outputs, items, replies, measure="reward", reader="lenient"):
    outputs = sorted(outputs, key=lambda output: output["example_id"])
    for output, item in zip(outputs, items, strict=True):
        assert output["prompt"][0]["content"] == item.prompt
        ours = mix.earned(item, replies[item.prompt], sees_finish_reason=True, reader=reader)
        assert output["reward"] == pytest.approx(ours[measure])
        assert output["metrics"]["completed"] == ours["completion"]
        for name in ("correct", *mix.WEIGHTS.get(item.task, ())):
            assert output["metrics"][name] == ours[name]


def test_the_manuals_example(example):
    items = mix.items_of("pacman-path", 20, seed=42)
    printed = example("verifiers 0.3", mix.right_replies(items))
    best = fmean(maze_test.score(item, item.answer).reward for item in items)
    assert float(printed.split()[-1]) == pytest.approx(best)


@pytest.mark.parametrize(
    ("settings", "task"),
    [
        ({}, "pacman-path"),
        ({"task_type": "pathfinding", "num_samples": 20, "seed": 42}, "pacman-path"),
        ({"task_type": "generation"}, "pacman-build"),
    ],
)
def test_pacman_maze_with_its_own_defaults(settings, task):
    env = vf.load_environment("alala/pacman-maze", **settings)
    items = mix.items_of(task, 20, seed=42, revision=1)
    replies = mix.mixed_replies(items)
    assert_scores_are_ours(evaluate(env, mix.serving(replies)), items, replies)
    parts = zip(env.rubric._get_reward_func_names(), env.rubric._get_reward_weights(), strict=True)
    assert {name: weight for name, weight in parts if weight} == mix.WEIGHTS[task]


@pytest.mark.parametrize(("task", "options"), mix.OPTIONS.items())
@pytest.mark.parametrize("how", [{}, {"measure": "reward", "reader": "lenient"}])
def test_every_task_is_scored_as_we_do(task, options, how):
    items = mix.items_of(task, **options)
    replies = mix.mixed_replies(items)
    env = vf.load_environment(
        "maze-test-env", task_type=task, num_samples=len(items), **options, **how
    )
    assert_scores_are_ours(
        evaluate(env, mix.serving(replies)),
        items,
        replies,
        **{"measure": "progress", "reader": "strict"} | how,
    )


@pytest.mark.parametrize(("task", "options"), episodes.CASES)
@pytest.mark.parametrize("measure", ["reward", "progress"])
def test_an_episode_is_played_and_scored_as_we_do(task, options, measure):
    items = mix.items_of(task, episodes.COUNT, **options)
    scripts = episodes.scripts_of(items)
    env = vf.load_environment(
        "maze-test-env", task_type=task, num_samples=len(items), measure=measure, **options
    )
    server = episodes.serving(scripts)
    outputs = evaluate(env, server)
    episodes.assert_the_model_saw_the_episodes(server, items, scripts)
    for output, item in zip(sorted(outputs, key=lambda it: it["example_id"]), items, strict=True):
        ours = episodes.earned(item, scripts[item.prompt])
        assert output["reward"] == pytest.approx(ours[measure])
        assert output["metrics"]["correct"] == ours["correct"]


def test_its_own_command(command, tmp_path):
    items = mix.items_of("pacman-path", seed=42)
    replies = mix.mixed_replies(items)
    with mix.serving(replies) as server:
        command(
            *("vf-eval", "pacman-maze", "-n", len(items), "-r", 1, "-m", MODEL),
            *("-b", server.base_url, "-k", "LOCAL_API_KEY", "--disable-tui"),
            *("--save-results", "--output-dir", "out"),
        )
    (file,) = tmp_path.glob("out/**/results.jsonl")
    assert_scores_are_ours(map(json.loads, file.read_text().splitlines()), items, replies)


@pytest.mark.parametrize(
    ("settings", "splits"),
    [({}, ("train", "test")), ({"split": "validation"}, ("validation", "validation"))],
)
def test_training_sees_no_test_item_unless_told(settings, splits):
    env = vf.load_environment("maze-test-env", num_samples=3, **settings)
    for dataset, split in zip((env.dataset, env.eval_dataset), splits, strict=True):
        assert list(dataset["answer"]) == [
            i.answer for i in mix.items_of("maze-track", 3, split=split)
        ]


def test_reasoning_goes_back_to_the_model():
    options = episodes.OPTIONS["maze-explore"]
    (item,) = mix.items_of("maze-explore", 1, **options)
    script = episodes.thoughtful_script(item)
    server = episodes.serving({item.prompt: script})
    env = vf.load_environment("maze-test-env", task_type="maze-explore", num_samples=1, **options)
    assert evaluate(env, server)[0]["reward"] == 1
    episodes.assert_the_reasoning_went_back(server, script)


@pytest.mark.parametrize("refusal", episodes.TOO_LONG)
def test_a_context_that_fills_in_play_is_a_loss(refusal):
    options = episodes.OPTIONS["maze-track"]
    (item,) = mix.items_of("maze-track", 1, **options)
    server = episodes.serving({item.prompt: [*episodes.thoughtful_script(item)[1:3], refusal]})
    (output,) = evaluate(vf.load_environment("maze-test-env", num_samples=1, **options), server)
    assert (output["error"], output["is_truncated"], output["reward"]) == (None, True, 0)


@pytest.mark.parametrize(
    "fault", [failure(400, "no such model"), *episodes.TOO_LONG, Reply("So", "content_filter")]
)
def test_a_servers_fault_is_an_error_and_earns_nothing(fault):
    env = vf.load_environment("alala/pacman-maze", num_samples=1)
    with ModelServer(lambda request: fault) as server:
        client = vf.ClientConfig(api_base_url=server.base_url, api_key_var="LOCAL_API_KEY")
        summary = env.evaluate_sync(client, MODEL)["metadata"]
    assert (summary["avg_error"], summary["avg_reward"]) == (1, 0)


def test_a_bad_option_is_named():
    with pytest.raises(RuntimeError, match="task_type must be one of pathfinding, generation"):
        vf.load_environment("alala/pacman-maze", task_type="drawing")


def test_a_map_is_sent_as_an_image():
    env = vf.load_environment("maze-test-env", num_samples=2, map_format="image")
    server = mix.seeing(mix.items_of("maze-track", 2, map_format="image"))
    assert [output["reward"] for output in evaluate(env, server)] == [1, 1]
