import pytest

import maze_test
from tests.integrations import mix
from tests.model_server import MODEL, ModelServer, failure, unused_base_url

inspect_ai = pytest.importorskip("inspect_ai")
read_eval_log = pytest.importorskip("inspect_ai.log").read_eval_log


@pytest.fixture
def evaluate(command, tmp_path):
    def run(task, server, **settings):
        flags = [f"-T{name}={mix.as_flag_text(value)}" for name, value in settings.items()]
        with server:
            command(
                *("inspect", "eval", f"maze_test/{task.replace('-', '_')}", *flags),
                *("--model", f"openai-api/local/{MODEL}", "--display", "plain"),
                env={"LOCAL_BASE_URL": server.base_url},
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


def test_the_manuals_example(example, tmp_path):
    example("Inspect", mix.right_replies(mix.items_of("maze", 4, moves=100)))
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


def test_a_prompt_past_the_context_is_not_a_wrong_answer():
    first, _ = mix.items_of("maze", 2)
    refusal = failure(400, "too long", code="context_length_exceeded")
    server = ModelServer(
        lambda request: first.answer if request.prompt == first.prompt else refusal
    )
    with server:
        (log,) = inspect_ai.eval(
            build("maze", num_samples=2),
            model=f"openai-api/local/{MODEL}",
            model_base_url=server.base_url,
            display="none",
        )
    assert means(log) == {"correct": 1, "reward": 1, "completion": 1}
    assert log.results.scores[0].unscored_samples == 1


def test_the_default_is_the_first_hundred_items():
    served = [(sample.id, sample.input, sample.target) for sample in build("pacman_path").dataset]
    assert served == [(i.id, i.prompt, i.answer) for i in mix.items_of("pacman-path", 100)]


def test_a_misspelt_option_is_refused():
    with pytest.raises(maze_test.OptionError, match="did you mean moves"):
        build("maze", movs=100)
