"""The check for cut prompts, under real tokenizers. `scripts/test-llama-cpp` runs this file."""

from functools import cache
from itertools import product

import pytest
from tokenizers import Tokenizer

from maze_test import load_task
from maze_test.evaluation._models import PromptCheck, Question, Response

TOKENIZERS = (
    "openai-community/gpt2",
    "HuggingFaceTB/SmolLM2-135M-Instruct",
    "FacebookAI/xlm-roberta-base",
)
LANGUAGES = ("en", "zh")
QUESTIONS = [
    *(
        ("maze-track", {"moves": moves, "map_format": form})
        for moves, form in product((100, 900), ("grid", "rows"))
    ),
    ("maze-track", {"rules": "warps", "moves": 12}),
    ("maze", {"moves": 60}),
    ("maze", {"moves": 60, "map_format": "grid", "move_format": "compact"}),
    ("pacman-path", {}),
    ("pacman-build", {}),
    ("maze-explore", {}),
]
EPISODES = [
    ("maze-explore", {"moves_per_turn": 8}),
    ("maze-track", {"moves": 400, "legs": 10, "turns": True}),
    ("maze-track", {"moves": 30, "schedule": "growing"}),
]


@pytest.fixture(scope="module", params=TOKENIZERS)
def tokens(request):
    tokenizer = Tokenizer.from_pretrained(request.param).compile()
    return cache(lambda text: len(tokenizer.encode(text, add_special_tokens=False)))


@cache
def openings(number, language):
    name, options = QUESTIONS[number]
    return list(load_task(name, language=language, **options).items(20))


def judged(items, counts):
    """How many of the openings are errors in the end, and how many are errors or in doubt."""
    check = PromptCheck()
    responses = [
        check.checked(Question(item), Response(usage={"prompt": count}))
        for item, count in zip(items, counts, strict=True)
    ]
    responses = list(map(check.withdrawn, responses))
    noticed = (it.error or it.may_be_cut or check.doubts(it.usage) for it in responses)
    return sum(bool(it.error) for it in responses), sum(map(bool, noticed))


@pytest.mark.parametrize("language", LANGUAGES)
def test_whole_openings_are_never_errors_and_cut_ones_never_pass(tokens, language):
    for number in range(len(QUESTIONS)):
        items = openings(number, language)
        counts = [tokens(item.prompt) for item in items]
        # A template or a system message can put any of the counts on a round number.
        for count in set(counts):
            for limit in (limit for limit in (512, 1024, 2048, 4096) if limit >= count):
                shifted = [other + limit - count for other in counts]
                assert judged(items, shifted)[0] == 0, (QUESTIONS[number], limit)
        assert judged(items, counts) == (0, 0), QUESTIONS[number]
        if min(counts) > 2048:
            assert judged(items, [2048] * len(items))[1] == len(items), QUESTIONS[number]


def first_alarm(tokens, task, history, context=10**9, cached=False):
    """The first turn that lost a message and the first that was doubted, and whether any erred."""
    item = task.item(3)
    episode, check, turns, lost = task.episode(item, history=history), PromptCheck(), [], []
    for turn in task.work_out_turns(item)[:12]:
        reply, question = turn.reply(), Question.of(episode, turns)
        sizes = [tokens(message["content"]) + 4 for message in question.messages]
        while len(sizes) > 1 and sum(sizes) > context:  # as Ollama does
            lost.append(len(turns))
            del sizes[0]
        usage = {"prompt": sizes[-1] if cached else sum(sizes), "completion": tokens(reply) + 1}
        turns = [*turns, check.checked(question, Response(reply, usage=usage))]
        episode.step(reply)
    doubted = [number for number, it in enumerate(turns) if it.error or it.may_be_cut]
    return lost[:1], doubted[:1], any(it.error for it in turns)


@pytest.mark.parametrize("history", [None, 3])
@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize(("name", "options"), EPISODES)
def test_an_episode_is_doubted_from_the_turn_that_lost_its_opening(
    tokens, name, options, language, history
):
    task = load_task(name, language=language, **options)
    assert first_alarm(tokens, task, history) == ([], [], False)
    assert not first_alarm(tokens, task, history, cached=True)[2]
    for room in (30, 200, 600, 1500):
        context = tokens(task.item(3).prompt) + room
        lost, doubted, _ = first_alarm(tokens, task, history, context)
        # A long reply can hide the loss until the next turn, where a tokenizer is wasteful.
        assert doubted == lost or (language == "zh" and doubted[0] == lost[0] + 1), room
