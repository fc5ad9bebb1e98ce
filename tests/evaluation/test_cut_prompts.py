"""A prompt that the server cut without a word is an error, and a whole one never is."""

import json
import random

import pytest

from maze_test import evaluate, load_task
from maze_test.evaluation import horizon, read_run
from maze_test.evaluation._models import Response
from maze_test.evaluation._models._cut_prompts import PromptCheck
from tests.evaluation.support import ITEMS, eval_args
from tests.model_server import ModelServer, Raw, Reply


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


@pytest.mark.parametrize(("context", "kept"), [(4096, 2050), (4096, 4096), (2048, 2047)])
def test_behind_a_short_context_the_horizon_is_a_bound(made_items, context, kept):
    with ModelServer(ollama(lambda prompt: made_items[prompt].answer, context, kept)) as server:
        found = horizon("m", n=48, base_url=server.base_url)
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
def test_no_cut_prompt_is_scored_even_the_first(moves, context, kept):
    with ModelServer(ollama(None, context, kept)) as server:
        run = evaluate("m", items=mazes(moves), base_url=server.base_url, output="run.jsonl")
    assert [result.response.prompt_was_cut for result in run.results] == [True] * 4
    assert "OLLAMA_CONTEXT_LENGTH" in run.results[0].response.error.message
    assert read_run("run.jsonl") == run


@pytest.mark.parametrize(
    "usage",
    [
        {"prompt_tokens": 600, "prompt_tokens_details": {"cached_tokens": 9000}},
        {
            "prompt_tokens": 2048,
            "cache_read_input_tokens": 4000,
            "cache_creation_input_tokens": 4000,
        },
        {"prompt_tokens": 4600},
        {"prompt_tokens": 1},
        {},
    ],
)
def test_cached_tokens_terse_tokenizers_and_placeholders_are_no_cut(usage):
    items = mazes(3000, 1)
    body = {"choices": [{"message": {"content": items[0].answer}}], "usage": usage}
    with ModelServer(lambda _: Raw(200, body)) as server:
        assert evaluate("m", items=items, base_url=server.base_url).results[0].correct


@pytest.mark.parametrize("rate", [2, 3.9, 4.5, 6, 8])
@pytest.mark.parametrize("tokens", [1024, 2048, 4096])
def test_whole_prompts_around_a_round_count_pass(rate, tokens):
    draw, check = random.Random(1), PromptCheck()
    for _ in range(2000):
        characters = round(draw.gauss(tokens * rate, tokens * rate / 40))
        response = Response(usage={"prompt": round(characters / rate * draw.gauss(1, 0.01))})
        assert check.failure(ITEMS[0], characters, response) is None
        check.learn(ITEMS[0], characters, response)


def test_a_conversation_whose_count_falls_was_cut():
    before, after = (Response(usage={"prompt": count}) for count in (3900, 3700))
    assert PromptCheck().failure(ITEMS[0], 9000, after, [before]).cause == "context"
    assert PromptCheck().failure(ITEMS[0], 9000, before, [after]) is None


def test_the_check_can_be_turned_off_on_resume(cli):
    with ModelServer(lambda _: Reply("?", prompt_tokens=2050)) as server:
        args = ["eval", "--moves", 3000, "-n", 1, "--json", *eval_args(server)[5:]]
        assert json.loads(cli(*args).stdout)["runs"][0]["errors"] == {"context": 1}
        assert cli(*args, "--check-prompt-tokens", "false").returncode == 0
