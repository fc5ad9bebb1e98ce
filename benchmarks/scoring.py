"""How fast replies are scored: `python benchmarks/scoring.py`."""

import json
import re
import time
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from timing import print_table, rate, ratio, side_by_side

from maze_test import Item, load_task

TASK = load_task("maze")
ITEMS = [TASK.item(seed) for seed in range(200)]
SENTENCE = "Move {0}: the explorer goes right to C{0}, where there is no wall, so health is kept.\n"
CHINESE_SENTENCE = "第 {0} 步：探险者向右走到 C{0}，那里没有墙，所以健康值不变。\n"
STEPS = [
    "Step {0}: move right to (3, {0}), which is a dot.\n",
    "第{0}步：向右，位置：C4，生命值：5。\n",
]
TASKS = ["maze-track", "maze-explore", "maze", "pacman-path", "pacman-build", "pangram"]
TARGETS = {"maze-track": 1.34, "maze": 0.65}
"""Twice the speed of version 0.2, which ran at 0.67 and 0.325 of this peer's."""
FLOODS = [
    *(("…", piece) for piece in ("{", '{"a":', "<answer>", "<think></think>", "\\boxed{")),
    *(("…", piece) for piece in ("\ud800", "\n", "Health: 8\n", "1. D6\n", "```")),
    ("Health: …", "9"),
    ("<answer>…</answer>", "["),
    ("<answer>{…}</answer>", '"health": 8, '),
    ("\\boxed{…}", "\\text{"),
]
"""Each is a frame, and the piece that is repeated in it."""


def fields(item: Item) -> Any:
    return json.loads(item.answer.removeprefix("<answer>").removesuffix("</answer>"))


def lines(item: Item) -> str:
    return "\n".join(f"- **{name}:** {value}" for name, value in fields(item).items())


def working(sentence: str) -> str:
    text = "".join(sentence.format(move) for move in range(1, 5000))
    return text.encode()[:100_000].decode(errors="ignore").rpartition("\n")[0] + "\n\n"


def plain_scorer(reply: str, key: Any) -> float:
    """The peer: what an evaluation script does by hand, which reads the asked form only."""
    given = json.loads(re.findall(r"<answer>(.*?)</answer>", reply, re.DOTALL)[-1])
    if isinstance(key, list):
        return sum(state == true for state, true in zip(given, key, strict=False)) / len(key)
    return sum(given.get(name) == value for name, value in key.items()) / len(key)


def seconds_each(write, reward: float) -> float:
    replies = [write(item).encode() for item in ITEMS]
    for item, reply in zip(ITEMS, replies, strict=True):
        assert TASK.score(item, reply.decode()).reward == reward
    # Decoded each time, since a string that was scored before keeps its UTF-8 form.
    whole = rate(lambda n: TASK.score(ITEMS[n % 200], replies[n % 200].decode()), seconds=0.2)
    return 1 / whole - 1 / rate(lambda n: replies[n % 200].decode(), seconds=0.05)


def well_formed(name: str) -> list[str]:
    task = load_task(name)
    items = [task.item(seed) for seed in range(200)]
    keys = [fields(item) for item in items]
    ours, peer = side_by_side(
        lambda n: task.score(items[n % 200], items[n % 200].answer),
        lambda n: plain_scorer(items[n % 200].answer, keys[n % 200]),
    )
    return [f"`{name}`", f"{max(ours):,.0f}", f"{ratio(ours, peer):.2f}", f"{TARGETS[name]:.2f}"]


def listed_steps(name: str) -> list[str]:
    task = load_task(name)
    item, replies = task.item(1), [working(line) for line in STEPS]
    rates = [rate(lambda _, reply=reply: task.score(item, reply), 0.1) for reply in replies]
    return [f"`{name}`", *(f"{1000 / it:.1f}" for it in rates)]


def main() -> None:
    header = [
        "The asked form",
        "A second",
        "Against a regular expression and `json.loads`",
        "Target",
    ]
    print_table(header, map(well_formed, TARGETS))
    header = ["100 KB of steps and no block, in ms (target: 5)", "English", "Chinese"]
    print_table(header, map(listed_steps, TASKS))

    rows = []
    for name, write in {
        "A Python dictionary": lambda item: repr(fields(item)),
        "Labelled lines": lines,
    }.items():
        rows.append([name, f"{1 / seconds_each(write, 1):,.0f}"])
    print_table(["A `maze` reply in another form", "A second"], rows)

    english, chinese = working(SENTENCE), working(CHINESE_SENTENCE)
    long_replies = {
        "Working, then the asked form": (lambda item: english + item.answer, 1),
        "The same in `<think>`": (lambda item: f"<think>{english}</think>{item.answer}", 1),
        "The same in Chinese": (lambda item: chinese + item.answer, 1),
        "Working, then bare JSON": (lambda item: english + json.dumps(fields(item)), 1),
        "Working, then labelled lines": (lambda item: english + lines(item), 1),
        "Working and no answer": (lambda item: english, 0),
        "Chinese working and no answer": (lambda item: chinese, 0),
    }
    print_table(
        ["100 KB reply to `maze`", "ms"],
        [[name, f"{seconds_each(*case) * 1000:.2f}"] for name, case in long_replies.items()],
    )

    rows = []
    with ThreadPoolExecutor(1) as thread:
        for frame, piece in FLOODS:
            reply = frame.replace("…", piece * (5_000_000 // len(piece)))
            start = time.process_time()
            status = thread.submit(TASK.score, ITEMS[0], reply).result().status
            spent = time.process_time() - start
            rows.append([f"`` {json.dumps(piece)} ``", f"`{frame}`", status, f"{spent * 1000:.0f}"])
    print_table(["5 million characters of", "In", "Status", "ms in a thread (target: 1,000)"], rows)


if __name__ == "__main__":
    main()
