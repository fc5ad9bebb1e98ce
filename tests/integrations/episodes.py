"""Scripted play of tasks of many turns, and what it should earn."""

from collections import Counter
from itertools import cycle, takewhile
from statistics import fmean

import maze_test
from tests.integrations import mix
from tests.model_server import ModelServer, Reply, failure

COUNT = 6
OPTIONS = {
    "maze-explore": {"difficulty": 3, "language": "zh"},
    "maze-track": {"moves": 12, "legs": 4, "turns": True},
}
GROWING = {"moves": 40, "schedule": "growing"}
CASES = [*OPTIONS.items(), ("maze-track", GROWING)]
LOST = Reply("I am lost.")
TOO_LONG = [
    failure(400, "This model's maximum context length is 512 tokens."),
    failure(400, "exceeds the available context size", code="exceed_context_size_error"),
]


def scripts_of(items):
    """Each opening's replies, in order. Some give up, stumble or are cut off."""
    kinds = cycle(
        [
            lambda right: right,
            lambda right: right[: len(right) // 2] + [LOST] * 3,
            lambda right: [LOST, *right],
            lambda right: [*right[:-1], Reply(right[-1].content, "length")],
            lambda right: [LOST] * 3,
            lambda right: right,
        ]
    )
    task = maze_test.load_task(items[0].task)
    return {
        item.prompt: kind([Reply(turn.reply()) for turn in task.work_out_turns(item)])
        for item, kind in zip(items, kinds, strict=False)
    }


def thoughtful_script(item):
    """Right replies with reasoning, after one that is reasoning and a blank line."""
    turns = maze_test.load_task(item.task).work_out_turns(item)
    texts = ["\n\n", *(turn.reply() for turn in turns)]
    return [Reply(text, reasoning=f"Thought {number}") for number, text in enumerate(texts)]


def assert_the_reasoning_went_back(server, script):
    """The blank reply has a text by then, since some endpoints refuse it otherwise."""
    earlier = server.requests[-1].body["messages"][1::2]
    assert len(earlier) == len(script) - 1
    for message, reply in zip(earlier, script, strict=False):
        assert message["reasoning_content"] == reply.reasoning
        assert message["content"].strip() == (reply.content.strip() or "(no reply)")


def conversation_of(request):
    """The messages of a request as (role, text), whichever way the client wrapped the text."""

    def text(content):
        return content if isinstance(content, str) else "".join(part["text"] for part in content)

    return [(turn["role"], text(turn["content"])) for turn in request.body["messages"]]


def serving(scripts):
    asked = Counter()

    def respond(request):
        opening = conversation_of(request)[0][1]
        asked[opening] += 1
        return scripts[opening][asked[opening] - 1]

    return ModelServer(respond)


def played(item, script):
    """The episode, and the conversation that stood before each reply."""
    episode, shown = maze_test.load_task(item.task).episode(item), []
    for reply in takewhile(lambda _: not episode.done, script):
        shown.append([(turn["role"], turn["content"]) for turn in episode.messages])
        episode.step(reply.content, truncated=reply.finish_reason == "length")
    assert episode.done
    return episode, shown


def earned(item, script):
    score = played(item, script)[0].score()
    values = (float(score.correct), score.reward, float(score.status == "complete"))
    return score.metrics | dict(zip(mix.FIGURES, values, strict=True))


def mean_figures(items, scripts, names=mix.FIGURES):
    each = [earned(item, scripts[item.prompt]) for item in items]
    means = {name: fmean(one[name] for one in each) for name in names}
    assert 0 < means["correct"] < means["reward"] < 1, "the scripts must tell the figures apart"
    return means


def assert_the_model_saw_the_episodes(server, items, scripts):
    shown = [turn for item in items for turn in played(item, scripts[item.prompt])[1]]
    assert sorted(map(conversation_of, server.requests)) == sorted(shown)
