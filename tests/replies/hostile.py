"""Pieces of replies, and what must hold of any reply. The fuzzer and the benchmark share them."""

import json
import re
from dataclasses import replace
from typing import NamedTuple

from maze_test import load_task, score
from maze_test.replies import final_answer, read_route, strip_markup
from maze_test.task import reply_text

# fmt: off
PIECES = [
    "{", "}", "[", "]", "(", ")", '"', "'", "“", "”", "`", "```", "**", "~~", "$", "\\", "\\\\",
    "&", ":", "：", ",", "，", ".", "。", "=", "?", "|", "#", "//", "/*", "*/", "<", ">", "-",
    "+", " ",
    "\n", "\r", "\t", "\0", "\ud800", "\\ud800", "\ufeff", "²", "٣", "①", "İ", "😀",
    "<answer>", "</answer>", "<answer></answer>", "<think>", "</think>", "<think></think>", "null",
    "\\boxed{", "\\text{", "\\begin{aligned}", "\\{", '{"a":', '{"health":', '{"answer":', "{a:",
    '"health": 8,', '"keys": {', '"checkpoints": {', '"5": "C4",', "Checkpoints: ", "Move 5: C4\n",
    "health", "Health: ", "Health: 8\n", "keys: 1, ", "健康值：", "final", "alive: ", "position: ",
    "1. ", "1. D6\n", "2. 0\n", "| a ", "| Health | Keys |\n|-|-|\n", "Explanation:\n", " is ",
    "0", "8", "1,094", "1e9", "8+", "NaN", "one ", "hundred ", "and ", "八", "十", "百", "零",
    " or ", "true", "yes", "是", "D6", "row 6", "fast",
    "/", "、", "【", "】", "→", "<health>", "</health>", "health 8, ", "C4 (5)", "\nfor x in y:\n",
    "Initial state:\n", "Step 1: ", "| a | Start | b |\n|-|-|-|\n", "(gold: 1)", "no ", "无",
    "<br>", "now ", "\x1b[0m", "\nor\n", "// or", "=>", "<td>", "</td>", "\u20e3",
    "\nUser: ", "\nAssistant: ", "<tool_response>", "<|begin_of_box|>", "<|end_of_box|>", "Wait. ",
    "Answer: ", "maybe ", '"arguments":', "RRD", "up ", " hits a wall", "\n#P.C#", "Thanks!", "右",
]
# fmt: on
KEY = {"finalPosition": "D6", "keys": 0, "health": 8, "alive": True, "finalSpeed": "fast"}
ASKED = list(KEY)
ANSWER = f"<answer>{json.dumps(KEY)}</answer>"
WALK = load_task("maze-track", moves=20, legs=2, rules="walls").item(3)
DIRECT = load_task("maze-track", moves=3, rules="warps", direct=True).item(3)
BOARD, PANGRAM = (load_task(name, revision=1).item(3) for name in ("pacman-build", "pangram"))
NEEDED = [
    (WALK, re.findall(r"\d+|\D+", WALK.metadata["states"][0]["cell"])),
    (DIRECT, list(DIRECT.metadata["states"][0]["cell"])),
    (BOARD, ["#"]),
    (PANGRAM, [PANGRAM.metadata["token"]]),
]
"""Items, each with what any reply that earns something must hold."""
PIECES += [
    "Leg 1: ", "Leg 2", "第二段", "cell ", "blocked ", '{"cell":', "| Leg | Cell | Blocked |\n",
    "<final_answer>", "</final_answer>", "not ", "Ġ", "x3", "(RD)", "token", "1 R C4\n", "~~~",
    "[{", "}]",
    PANGRAM.metadata["token"], *(json.dumps(it) for it in WALK.metadata["states"]),
]  # fmt: skip

MAZE = load_task("maze").item(1)


class Reading(NamedTuple):
    status: str
    given: dict


def read_reply(reply, prompt, asked, strict, checkpoints=()):
    """What the scorer of a maze that asks for these fields and checkpoints finds in a reply."""
    key = {"answers": dict.fromkeys(asked, 0), "checkpoints": dict.fromkeys(checkpoints, "A1")}
    item = replace(MAZE, prompt=prompt, metadata=key)
    result = score(item, reply, reader="strict" if strict else "lenient")
    given = {name: it.given for name, it in result.fields.items() if it.given is not None}
    return Reading(result.status, given)


def check_any_reply(reply, prompt):
    """Reading never raises, and its results keep their promises."""
    assert len(strip_markup(reply)) <= len(reply)
    lenient, strict = (read_reply(reply, prompt, ASKED, it, ("5", "8")) for it in (False, True))
    for reading in (lenient, strict):
        json.dumps(reading, allow_nan=False, ensure_ascii=False).encode()
        assert set(reading.given) <= set(ASKED)
        assert reading.status == "complete" or len(reading.given) < len(ASKED)
        assert reading.status in ("complete", "partial") or not reading.given
        for value in reading.given.values():
            assert len(value) <= 60 if type(value) is str else abs(value) < 2**63
    if lenient.given.get("finalPosition") == "D6":
        assert "d" in reply.lower()
        assert "6" in reply
    if strict.given:
        assert final_answer(reply, prompt, strict=True).form == "block"

    for text in (reply, f"<answer>U</answer>{reply}", reply_text(reply, thinking=True)):
        assert set(read_route(text, prompt, strict=False)[1].moves) <= set("UDLR")
        for item, needed in NEEDED:
            for reader in ("lenient", "strict"):
                result = score(item, text, reader=reader)
                json.dumps(result.to_dict(), ensure_ascii=False).encode()
                assert not result.reward or all(it.lower() in text.lower() for it in needed)

    # Whatever the reasoning holds, it neither earns nor spoils anything.
    for mode in (False, True):
        found = read_reply(f"<think>{reply}</think>{ANSWER}", "", ASKED, mode)
        assert found in (("complete", KEY), ("no-answer", {})) or "</think>" in reply
        if not any(
            word in reply.lower()
            for word in ("think", "though", "reason", "scratch", "analysis", "|>")
        ):
            assert found.given == KEY
            assert read_reply(f"<think>{reply}{ANSWER}", "", ASKED, mode).status == "no-answer"
            # Without the words between, a reply that ends in a block and "or" would hedge.
            if not re.search("(?i)user|human|tool|inst|eos|q\\W*[:：]", reply):
                assert read_reply(f"{reply}\nTherefore:\n{ANSWER}", "", ASKED, mode).given == KEY


def check_valid_json(members):
    """The forgiving parser in the core and Python's `json` agree on a valid object."""
    for layout in ({}, {"indent": 2, "ensure_ascii": False}):
        text = json.dumps({"before": members} | KEY | {"after": members}, **layout)
        assert read_reply(text.replace("<", "("), "", ASKED, strict=False).given == KEY
