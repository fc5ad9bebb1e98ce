"""A known mix of replies to a set of items, and the figures that they should earn."""

from base64 import b64decode
from itertools import cycle
from statistics import fmean

import maze_test
from maze_test.task.registry import list_tasks
from tests.model_server import ModelServer, Reply

COUNT = 8
# Options that change the items, so that an adapter which drops them is caught.
OPTIONS = {name: {} for name in list_tasks()} | {
    "maze-track": {"difficulty": 9},
    "maze-explore": {"full_map": True},
    "maze": {"moves": 100, "trap_damages": [5, 7]},
    "pacman-path": {"ghosts": 2, "braid": 0.5},
    "pacman-build": {"strict": True},
    "pangram": {"level": 3},
}
WEIGHTS = {
    "pacman-path": {"validity": 0.35, "dots": 0.25, "efficiency": 0.25, "format": 0.15},
    "pacman-build": {"validity": 0.8, "format": 0.2},
}
FIGURES = ("correct", "reward", "completion")


def as_flag_text(value):
    return ",".join(map(str, value)) if isinstance(value, list) else str(value).lower()


def items_of(task, n=COUNT, *, seed=0, split="test", **options):
    return list(maze_test.load_task(task, **options).items(n, seed=seed, split=split))


def mixed_replies(items):
    """Each prompt's reply. Plain `pacman-build` repeats prompts, which then share a reply."""
    kinds = cycle(
        [
            lambda item, other: Reply(f"Let me see.\n\nIt is this.\n\n{item.answer}"),
            lambda item, other: Reply(other.answer),
            lambda item, other: Reply(f"{item.answer}\n\nBut let me check th", "length"),
            lambda item, other: Reply(item.answer),
            lambda item, other: Reply("First I look at the", "length"),
            lambda item, other: Reply("<answer>null</answer>"),
            lambda item, other: Reply(f"So, all in all:\n{block_of(item.answer)}"),
            lambda item, other: Reply(f"{item.answer}\n\n{item.prompt}"),
        ]
    )
    others = [*items[1:], items[0]]
    return {
        item.prompt: kind(item, other)
        for item, other, kind in zip(items, others, kinds, strict=False)
    }


def right_replies(items):
    return {item.prompt: item.answer for item in items}


def block_of(answer):
    return answer.partition("<answer>")[2].partition("</answer>")[0]


def serving(replies):
    return ModelServer(lambda request: replies[request.prompt])


def seeing(items):
    """A server that answers by the picture, since such items can share their text."""
    answers = {(*item.images, item.prompt): item.answer for item in items}

    def respond(request):
        image, text = request.body["messages"][0]["content"]
        png = b64decode(image["image_url"]["url"].removeprefix("data:image/png;base64,"))
        return answers.get((png, text["text"]), "I see nothing.")

    return ModelServer(respond)


def earned(item, reply, *, sees_finish_reason, reader="lenient"):
    """One reply's figures, and the task's own metrics."""
    if sees_finish_reason and reply.finish_reason == "length":
        return dict.fromkeys([*FIGURES, *maze_test.score(item, item.answer).metrics], 0.0)
    score = maze_test.score(item, reply.content, reader=reader)
    values = (float(score.correct), score.reward, float(score.status == "complete"))
    return score.metrics | dict(zip(FIGURES, values, strict=True))


def mean_figures(items, replies, **how):
    each = [earned(item, replies[item.prompt], **how) for item in items]
    means = {name: fmean(one[name] for one in each) for name in FIGURES}
    assert 0 < means["correct"] < means["completion"] < 1, "the mix must tell the figures apart"
    return means
