import pytest

import maze_test
from tests.integrations import episodes, mix
from tests.model_server import MODEL, ModelServer, Reply, failure, unused_base_url

inspect_ai = pytest.importorskip("inspect_ai")
read_eval_log = pytest.importorskip("inspect_ai.log").read_eval_log


def means(log):
    return {score.name: score.metrics["mean"].value for score in log.results.scores}


def build(name, **settings):
    return inspect_ai.util.registry_create(
        "task", f"maze_test/{name.replace('-', '_')}", **settings
    )


def evaluate(task, server, provider="openai-api/local", **settings):
    with server:
        where = {"model": f"{provider}/{MODEL}", "model_base_url": server.base_url}
        return inspect_ai.eval(task, display="none", **where, **settings)[0]


def test_the_manuals_example(example, tmp_path):
    example("Inspect", mix.right_replies(mix.items_of("maze-track", 4, moves=100)))
    (file,) = tmp_path.glob("logs/*.eval")
    assert means(read_eval_log(file)) == dict.fromkeys(mix.FIGURES, 1)


@pytest.mark.parametrize(("task", "options"), mix.OPTIONS.items())
def test_the_figures_and_explanations_are_ours(task, options):
    items = mix.items_of(task, **options)
    replies = mix.mixed_replies(items)
    server = mix.serving(replies)
    log = evaluate(build(task, num_samples=len(items), **options), server)

    assert log.results.scores[0].name == "correct"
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


def test_a_log_can_be_scored_again_with_the_strict_reader(command):
    items = mix.items_of("maze", seed=3, split="validation")
    replies = mix.mixed_replies(items)
    log = evaluate(
        build("maze", num_samples=len(items), seed=3, split="validation"), mix.serving(replies)
    )
    command(
        *("inspect", "score", log.location, "--scorer", "maze_test/exact_score"),
        *("-S", "reader=strict", "--action", "overwrite", "--overwrite", "--display", "plain"),
        env={"LOCAL_BASE_URL": unused_base_url()},
    )
    strict = mix.mean_figures(items, replies, sees_finish_reason=True, reader="strict")
    assert means(read_eval_log(log.location)) == pytest.approx(strict)
    assert strict["correct"] < means(log)["correct"]


@pytest.mark.parametrize(("task", "options"), episodes.CASES)
def test_an_episode_is_played_and_scored_as_we_do(task, options):
    items = mix.items_of(task, episodes.COUNT, **options)
    scripts = episodes.scripts_of(items)
    server = episodes.serving(scripts)
    built = build(task, num_samples=len(items), measure="progress", **options)
    log = evaluate(built, server)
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
        Reply("First I look at", "abort"),
    ],
)
def test_a_servers_fault_is_not_a_wrong_answer(fault):
    items = mix.items_of("maze", 2)
    server = mix.serving(mix.right_replies(items) | {items[0].prompt: fault})
    log = evaluate(build("maze", num_samples=2), server)
    assert means(log) == {"correct": 1, "reward": 1, "completion": 1}
    assert log.results.scores[0].unscored_samples == 1


def test_a_fault_of_the_whole_run_still_fails_it():
    server = ModelServer(lambda request: failure(400, "unknown parameter"))
    assert evaluate(build("maze", num_samples=1), server).status == "error"


def test_an_aborted_reply_is_asked_again_and_an_answer_is_not():
    (item,) = mix.items_of("maze-track", 1)
    server = episodes.serving({item.prompt: [Reply("So", "abort"), Reply(item.answer, "end_turn")]})
    assert means(evaluate(build("maze-track", num_samples=1), server))["correct"] == 1
    assert len(server.requests) == 2


def test_reasoning_goes_back_to_the_model():
    options = episodes.OPTIONS["maze-explore"]
    (item,) = mix.items_of("maze-explore", 1, **options)
    script = episodes.thoughtful_script(item)
    server = episodes.serving({item.prompt: script})
    assert means(evaluate(build("maze-explore", num_samples=1, **options), server))["correct"] == 1
    episodes.assert_the_reasoning_went_back(server, script)


@pytest.mark.parametrize("refusal", episodes.TOO_LONG)
def test_a_context_that_fills_in_play_is_a_loss(refusal):
    options = episodes.OPTIONS["maze-track"]
    items = mix.items_of("maze-track", 3, **options)
    _, lost, unasked = scripts = [episodes.thoughtful_script(item)[1:] for item in items]
    lost[2] = unasked[0] = refusal
    server = episodes.serving({it.prompt: s for it, s in zip(items, scripts, strict=True)})
    log = evaluate(build("maze-track", num_samples=3, **options), server)
    assert means(log) == dict.fromkeys(mix.FIGURES, 0.5)
    assert log.results.scores[0].unscored_samples == 1


@pytest.mark.parametrize(
    ("provider", "given", "sent"),
    [("together", {}, 16384), ("together", {"max_tokens": 99}, 99), ("openai-api/local", {}, None)],
)
def test_a_providers_low_default_limit_is_raised(monkeypatch, provider, given, sent):
    monkeypatch.setenv("TOGETHER_API_KEY", "unused")
    server = ModelServer(lambda request: "?")
    evaluate(build("maze", num_samples=1), server, provider, **given)
    assert server.requests[0].body.get("max_tokens") == sent


@pytest.mark.parametrize("words", ["`inputs` tokens + `max_new_tokens` must be <= 8193", "No."])
def test_a_raised_limit_that_is_refused_is_lowered(monkeypatch, words):
    monkeypatch.setenv("TOGETHER_API_KEY", "unused")
    (item,) = mix.items_of("maze-track", 1)
    server = ModelServer(
        lambda request: failure(400, words) if request.body["max_tokens"] > 5000 else item.answer
    )
    assert means(evaluate(build("maze-track", num_samples=1), server, "together"))["correct"] == 1
    assert [request.body["max_tokens"] for request in server.requests] == [16384, 8192, 4096]


def test_the_default_is_the_first_hundred_items():
    served = [(sample.id, sample.input, sample.target) for sample in build("pacman_path").dataset]
    assert served == [(i.id, i.prompt, i.answer) for i in mix.items_of("pacman-path", 100)]


def test_a_list_on_the_command_line_arrives_as_strings():
    assert build("maze", num_samples=1, trap_damages=["5", "7"]).metadata["options"][
        "trap_damages"
    ] == [5, 7]


def test_a_misspelt_option_is_refused():
    with pytest.raises(maze_test.OptionError, match="did you mean moves"):
        build("maze", movs=100)


@pytest.mark.parametrize("task", ["maze-track", "pacman-path"])
def test_a_map_is_sent_as_an_image(task):
    server = mix.seeing(mix.items_of(task, 2, map_format="image"))
    assert means(evaluate(build(task, num_samples=2, map_format="image"), server))["correct"] == 1


def test_a_prompt_that_the_server_provably_cut_is_left_unscored():
    cut, whole = mix.items_of("maze", 2, moves=2000)
    replies = {cut.prompt: Reply("?", prompt_tokens=1024), whole.prompt: whole.answer}
    log = evaluate(build("maze", num_samples=2, moves=2000), mix.serving(replies))
    assert (means(log)["correct"], log.results.scores[0].unscored_samples) == (1, 1)
