import pytest

import maze_test
from tests.integrations import episodes, mix
from tests.model_server import MODEL, ModelServer, Reply, failure, unused_base_url

inspect_ai = pytest.importorskip("inspect_ai")
read_eval_log = pytest.importorskip("inspect_ai.log").read_eval_log


@pytest.fixture
def evaluate(command, tmp_path):
    def run(task, server, **settings):
        flags = [f"-T{name}={mix.as_flag_text(value)}" for name, value in settings.items()]
        with server:
            run.printed = command(
                *("inspect", "eval", f"maze_test/{task.replace('-', '_')}", *flags),
                *("--model", f"openai-api/local/{MODEL}", "--display", "plain"),
                env={"LOCAL_BASE_URL": server.base_url},
                with_stderr=True,
            )
        (file,) = tmp_path.glob("logs/*.eval")
        log = read_eval_log(file)
        assert log.status == "success", log.error
        return log

    return run


def means(log):
    return {score.name: score.metrics["mean"].value for score in log.results.scores}


def build(name, **settings):
    return inspect_ai.util.registry_create("task", f"maze_test/{name}", **settings)


def evaluate_here(task, server, provider="openai-api/local", **settings):
    with server:
        where = {"model": f"{provider}/{MODEL}", "model_base_url": server.base_url}
        return inspect_ai.eval(task, display="none", **where, **settings)[0]


def test_the_manuals_example(example, tmp_path):
    example("Inspect", mix.right_replies(mix.items_of("maze-track", 4, moves=100)))
    (file,) = tmp_path.glob("logs/*.eval")
    assert means(read_eval_log(file)) == dict.fromkeys(mix.FIGURES, 1)


@pytest.mark.parametrize(("task", "options"), mix.OPTIONS.items())
def test_the_figures_and_explanations_are_ours(evaluate, task, options):
    items = mix.items_of(task, **options)
    replies = mix.mixed_replies(items)
    server = mix.serving(replies)
    log = evaluate(task, server, num_samples=len(items), **options)

    assert means(log) == pytest.approx(mix.mean_figures(items, replies, sees_finish_reason=True))
    assert sorted(request.prompt for request in server.requests) == sorted(replies)
    scores = {sample.id: sample.scores["exact_score"] for sample in log.samples}
    for item in items:
        reply, score = replies[item.prompt], scores[item.id]
        if reply.finish_reason == "length":
            assert score.metadata["status"] == "truncated"
            assert "cut off" in score.explanation
        else:
            assert score.explanation == maze_test.score(item, reply.content).explain()


def test_a_log_can_be_scored_again_with_the_strict_reader(evaluate, command):
    items = mix.items_of("maze", seed=3, split="validation")
    replies = mix.mixed_replies(items)
    log = evaluate("maze", mix.serving(replies), num_samples=len(items), seed=3, split="validation")
    command(
        *("inspect", "score", log.location, "--scorer", "maze_test/exact_score"),
        *("-S", "reader=strict", "--action", "overwrite", "--overwrite", "--display", "plain"),
        env={"LOCAL_BASE_URL": unused_base_url()},
    )
    strict = mix.mean_figures(items, replies, sees_finish_reason=True, reader="strict")
    assert means(read_eval_log(log.location)) == pytest.approx(strict)
    assert strict["correct"] < means(log)["correct"]


@pytest.mark.parametrize(("task", "options"), episodes.OPTIONS.items())
def test_an_episode_is_played_and_scored_as_we_do(task, options):
    items = mix.items_of(task, episodes.COUNT, **options)
    scripts = episodes.scripts_of(items)
    server = episodes.serving(scripts)
    built = build(task.replace("-", "_"), num_samples=len(items), measure="progress", **options)
    log = evaluate_here(built, server)
    episodes.assert_the_model_saw_the_episodes(server, items, scripts)
    ours = episodes.mean_figures(items, scripts, (*mix.FIGURES, "progress"))
    assert means(log) == pytest.approx(ours)


@pytest.mark.parametrize(
    "fault",
    [
        failure(400, "too long", code="context_length_exceeded"),
        failure(400, "exceeds the available context size", code="exceed_context_size_error"),
        failure(400, "Your request exceeded model token limit: 8192"),
        Reply("I was about to", "content_filter"),
    ],
)
@pytest.mark.parametrize("failing", [0, 1])
def test_a_refused_prompt_or_filtered_reply_is_not_a_wrong_answer(fault, failing):
    items = mix.items_of("maze", 2)
    server = mix.serving(mix.right_replies(items) | {items[failing].prompt: fault})
    log = evaluate_here(build("maze", num_samples=2), server)
    assert means(log) == {"correct": 1, "reward": 1, "completion": 1}
    assert log.results.scores[0].unscored_samples == 1


def test_a_fault_of_the_whole_run_still_fails_it():
    server = ModelServer(lambda request: failure(400, "unknown parameter"))
    assert evaluate_here(build("maze", num_samples=1), server).status == "error"


def test_what_the_figures_cannot_show_is_told(evaluate):
    items = mix.items_of("maze", 4, moves=2000)
    faults = [Reply("So", "abort"), Reply(None, reasoning="Hm"), Reply("?", "content_filter")]
    faults.append(Reply("<answer>null</answer>", prompt_tokens=1024))
    server = mix.serving({item.prompt: fault for item, fault in zip(items, faults, strict=True)})
    evaluate("maze", server, num_samples=4, moves=2000)
    for words in ("does not know", "only reasoning", "left unscored", "seems to cut"):
        assert words in " ".join(evaluate.printed.split())


@pytest.mark.parametrize(
    ("provider", "given", "sent"),
    [("together", {}, 16384), ("together", {"max_tokens": 99}, 99), ("openai-api/local", {}, None)],
)
def test_a_providers_low_default_limit_is_raised(monkeypatch, provider, given, sent):
    monkeypatch.setenv("TOGETHER_API_KEY", "unused")
    server = ModelServer(lambda request: "?")
    evaluate_here(build("maze", num_samples=1), server, provider, **given)
    assert server.requests[0].body.get("max_tokens") == sent


def test_the_default_is_the_first_hundred_items():
    served = [(sample.id, sample.input, sample.target) for sample in build("pacman_path").dataset]
    assert served == [(i.id, i.prompt, i.answer) for i in mix.items_of("pacman-path", 100)]


def test_a_misspelt_option_is_refused():
    with pytest.raises(maze_test.OptionError, match="did you mean moves"):
        build("maze", movs=100)
