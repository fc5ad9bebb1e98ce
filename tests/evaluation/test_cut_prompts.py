"""A prompt that the server cut without a word is never passed over, and a whole one is scored."""

import json
import random

import pytest

from maze_test import evaluate, load_task
from maze_test.evaluation import horizon, read_run, report
from maze_test.evaluation._models import PromptCheck, Question, Response
from tests.evaluation.support import eval_args
from tests.model_server import ModelServer, Raw, Reply

pytestmark = pytest.mark.usefixtures("no_guess_floor")


def mazes(moves, n=4):
    return list(load_task("maze", moves=moves).items(n))


def ollama(answer_to, context, kept):
    """A perfect solver, behind a server that keeps only `kept` tokens of a prompt too long."""

    def respond(request):
        tokens = len(request.prompt) * 10 // 38
        if tokens > context:
            return Reply("I see no map.", prompt_tokens=kept)
        return Reply(answer_to(request.prompt), prompt_tokens=tokens)

    return respond


def run(respond, items, **keywords):
    """The results, and the report's notes about the context."""
    with ModelServer(respond) as server:
        done = evaluate("m", items=items, base_url=server.base_url, output="a.jsonl", **keywords)
    assert read_run("a.jsonl") == done
    return done.results, [it for it in report("a.jsonl")["runs"][0]["notes"] if "context" in it]


@pytest.mark.slow
@pytest.mark.parametrize(("context", "kept"), [(4096, 2050), (4096, 4096), (2048, 2047)])
def test_behind_a_short_context_the_horizon_is_a_bound(made_items, context, kept):
    with ModelServer(ollama(lambda prompt: made_items[prompt].answer, context, kept)) as server:
        found = horizon("m", "maze", scenario="wander", n=48, base_url=server.base_url)
    assert (found["horizon50"]["moves"], found["horizon50"]["limit"]) == (None, "context")
    assert {point["correct"]["mean"] for point in found["points"]} == {1, None}


@pytest.mark.parametrize(
    ("moves", "context", "kept"),
    [
        (3000, 4096, 2050),
        (1000, 4096, 2050),
        (1100, 4096, 4096),
        (3000, 5000, 5000),
        (260, 2048, 2048),
    ],
)
def test_no_cut_opening_is_scored_even_the_first(moves, context, kept):
    results, _ = run(ollama(None, context, kept), mazes(moves))
    assert [result.response.prompt_was_cut for result in results] == [True] * 4
    assert "OLLAMA_CONTEXT_LENGTH" in results[0].response.error.message
    assert results[0].reply == "I see no map."


@pytest.mark.parametrize(("count", "is_doubted"), [(512, False), (1024, False), (2048, True)])
def test_one_round_count_for_prompts_of_one_length_proves_nothing(count, is_doubted):
    items = list(load_task("maze-track", moves=count).items(12))
    answers = {item.prompt: item.answer for item in items}
    results, notes = run(lambda r: Reply(answers[r.prompt], prompt_tokens=count), items)
    assert all(result.correct for result in results)
    assert bool(notes) == is_doubted


@pytest.mark.parametrize(
    "usage",
    [
        {"prompt_tokens": 600, "prompt_tokens_details": {"cached_tokens": 9000}},
        {
            "prompt_tokens": 2048,
            "cache_read_input_tokens": 4000,
            "cache_creation_input_tokens": 4000,
        },
        {"prompt_tokens": 900},
        {"prompt_tokens": 1},
        {},
    ],
)
def test_cached_tokens_and_placeholders_are_no_cut(usage):
    items = mazes(3000, 1)
    body = {"choices": [{"message": {"content": items[0].answer}}], "usage": usage}
    assert run(lambda _: Raw(200, body), items)[0][0].correct


@pytest.mark.parametrize("rate", [1, 1.3, 3])
@pytest.mark.parametrize("tokens", [1024, 4096])
def test_whole_prompts_around_a_round_count_pass(rate, tokens):
    draw, check, item = random.Random(1), PromptCheck(), mazes(10, 1)[0]
    for _ in range(300):
        words = round(draw.gauss(tokens / rate, tokens / rate / 40))
        response = Response(usage={"prompt": round(words * rate * draw.gauss(1, 0.01))})
        question = Question(type("Opening", (), {"prompt": "word " * words, "id": item.id}))
        assert check.checked(question, response) == response


WALKS = list(load_task("maze-track", rules="walls", moves=80, legs=8, turns=True).items(2))


def walker(count, reasoning=None):
    """Plays both walks right, in replies of 600 tokens. `count` gets each message's tokens."""
    asked = dict.fromkeys((item.prompt for item in WALKS), 0)

    def respond(request):
        (item,) = (it for it in WALKS if it.prompt == request.messages[0]["content"])
        state, asked[item.prompt] = (
            item.metadata["states"][asked[item.prompt]],
            asked[item.prompt] + 1,
        )
        text = f"{'and ' * 590}<answer>{json.dumps(state)}</answer>"
        sizes = [len(message["content"]) // 4 + 4 for message in request.messages]
        tokens = count(sizes) if item is WALKS[0] else sum(sizes)
        spent = 600 + len(reasoning or "") // 4
        return Reply(text, reasoning=reasoning, prompt_tokens=tokens, completion_tokens=spent)

    return respond


def oldest_dropped(context):
    return lambda sizes: next(n for k in range(len(sizes)) if (n := sum(sizes[k:])) <= context)


def late_loss(sizes, asked=[]):  # noqa: B006
    asked.append(sizes)
    return sum(sizes[len(asked) == 8 :])


@pytest.mark.parametrize(
    ("count", "history", "reasoning", "verdict"),
    [
        (sum, None, None, "whole"),
        (sum, 2, "so " * 400, "whole"),
        (lambda sizes: 700, None, None, "whole"),
        (oldest_dropped(4096), None, None, "error"),
        (oldest_dropped(2700), 6, None, "error"),
        (oldest_dropped(700), None, None, "doubt"),
        (oldest_dropped(4096), None, "so " * 400, "doubt"),
        (late_loss, 2, None, "doubt"),
        (lambda sizes: sizes[-1], None, None, "doubt"),
        (lambda sizes: sum(sizes[-2:] if len(sizes) > 8 else sizes), None, None, "doubt"),
        (lambda sizes: sum(sizes) - sum(sizes[:-2]) // 1024 * 1024, None, None, "doubt"),
    ],
    ids=[
        "honest",
        "history",
        "placeholder",
        "cut",
        "cut-in-history",
        "only-the-last",
        "reasoning",
        "sliding",
        "cache",
        "late-cache",
        "cache-in-blocks",
    ],
)
def test_an_episode_is_an_error_only_where_no_honest_server_counts_so(
    count, history, reasoning, verdict
):
    (first, second), notes = run(walker(count, reasoning), WALKS, history=history)
    assert second.correct
    assert (first.correct, first.response.prompt_was_cut) == (
        verdict != "error",
        verdict == "error",
    )
    assert bool(notes) == (verdict != "whole")
    assert ("over the other 1 is 100.0%" in "".join(notes)) == (verdict == "doubt")


def test_with_the_check_off_the_stored_replies_are_scored_and_not_paid_for_again(cli):
    with ModelServer(lambda _: Reply("?", prompt_tokens=2050)) as server:
        args = [
            "eval",
            "--task",
            "maze",
            "--moves",
            3000,
            "-n",
            1,
            "--json",
            *eval_args(server)[5:],
        ]
        assert json.loads(cli(*args).stdout)["runs"][0]["errors"] == {"context": 1}
        (scored,) = json.loads(cli(*args, "--check-prompt-tokens", "false").stdout)["runs"]
    assert (scored["statuses"]["no-answer"], len(server.requests)) == (1, 1)
    assert "context" in "".join(scored["notes"])
    assert cli("verify", "run.jsonl").returncode == 0
