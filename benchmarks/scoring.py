"""How fast replies are scored: `python benchmarks/scoring.py`."""

import json
import re
import time
from concurrent.futures import ThreadPoolExecutor

from timing import print_table, rate

from maze_test import Item, load_task

TASK = load_task("maze")
ITEMS = [TASK.item(seed) for seed in range(200)]
SENTENCE = "Move {0}: the explorer goes right to C{0}, where there is no wall, so health is kept.\n"
CHINESE_SENTENCE = "第 {0} 步：探险者向右走到 C{0}，那里没有墙，所以健康值不变。\n"
FLOODS = [
    *(("…", piece) for piece in ("{", '{"a":', "<answer>", "<think></think>", "\\boxed{")),
    *(("…", piece) for piece in ("\ud800", "\n", "Health: 8\n", "1. D6\n", "```")),
    ("Health: …", "9"),
    ("<answer>…</answer>", "["),
    ("<answer>{…}</answer>", '"health": 8, '),
    ("\\boxed{…}", "\\text{"),
]
"""Each is a frame, and the piece that is repeated in it."""


def fields(item: Item) -> dict[str, object]:
    return json.loads(item.answer.removeprefix("<answer>").removesuffix("</answer>"))


def lines(item: Item) -> str:
    return "\n".join(f"- **{name}:** {value}" for name, value in fields(item).items())


def working(sentence: str) -> str:
    text = "".join(sentence.format(move) for move in range(2000))
    return text.encode()[:100_000].decode(errors="ignore").rpartition("\n")[0] + "\n\n"


def plain_scorer(reply: str, key: dict[str, object]) -> float:
    """The peer: what an evaluation script does by hand, which reads the asked form only."""
    given = json.loads(re.findall(r"<answer>(.*?)</answer>", reply, re.DOTALL)[-1])
    return sum(given.get(name) == value for name, value in key.items()) / len(key)


def seconds_each(write, reward: float) -> float:
    replies = [write(item).encode() for item in ITEMS]
    for item, reply in zip(ITEMS, replies, strict=True):
        assert TASK.score(item, reply.decode()).reward == reward
    # Decoded each time, since a string that was scored before keeps its UTF-8 form.
    whole = rate(lambda n: TASK.score(ITEMS[n % 200], replies[n % 200].decode()), seconds=0.2)
    return 1 / whole - 1 / rate(lambda n: replies[n % 200].decode(), seconds=0.05)


def main() -> None:
    keys = [fields(item) for item in ITEMS]
    peer = rate(lambda n: plain_scorer(ITEMS[n % 200].answer, keys[n % 200]), 0.2)
    rows = [["The asked form, by a regular expression and `json.loads`", f"{peer:,.0f}", "1.00"]]
    for name, write in {
        "The asked form (target: 20,000)": lambda item: item.answer,
        "A Python dictionary": lambda item: repr(fields(item)),
        "Labelled lines": lines,
    }.items():
        each = seconds_each(write, 1)
        rows.append([name, f"{1 / each:,.0f}", f"{1 / each / peer:.2f}"])
    print_table(["Reply", "A second", "Ratio"], rows)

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
        ["100 KB reply (target: 1 ms)", "ms"],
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
