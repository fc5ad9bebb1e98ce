"""Every form of reply means the same in every task and language, and in a task from elsewhere."""

import json
import re
from random import Random

import pytest

from maze_test import Score, Task, load_task
from maze_test.replies import BOOLEAN, CELL, INTEGER, Field, Record, Token, one_of, read_answer
from tests.replies.test_final_words import TASKS


class Declared(Task):
    """A task that only declares its shape and compares values."""

    name = "declared"

    def generate(self, seed):
        return f"Say it: {Random(seed).random()}", f"<answer>{self.right}</answer>", {}

    @classmethod
    def grade(cls, item, reply, strict):
        answer = read_answer(reply, item.prompt, cls.shape, strict)
        return Score(answer.status, answer.value == cls.key, float(answer.value == cls.key))


class Number(Declared):
    shape, key, right, wrong = Token(INTEGER), 42, "42", "17"


class Square(Declared):
    shape, key, right, wrong = Token(CELL), "C4", "C4", "B2"


class Lamp(Declared):
    shape = Record([Field("colour", one_of(["red", "blue"])), Field("lit", BOOLEAN), Field("age")])
    key = {"colour": "red", "lit": True, "age": 3}  # noqa: RUF012
    right, wrong = json.dumps(key), json.dumps(key | {"age": 4})


CASES = {name: (load_task(it[0].task), *it) for name, it in TASKS.items()}
CASES |= {it.__name__: (it(), it().item(1), it.right, it.wrong) for it in (Number, Square, Lamp)}

FORMS = [
    "@",
    "<answer>@</answer>",
    "I worked it out.\n\n<answer>\n@\n</answer>\nThat is all.",
    "<answer>@",
    "<answer>@\nHope this helps!</answer>",
    "<answer>Final answer: @</answer>",
    "<answer>\n```\n@\n```\n</answer>",
    "<answer>\n~~~\n@\n~~~\n</answer>",
    "<answer><final_answer>@</final_answer></answer>",
    "<final_answer>@</final_answer>",
    "&lt;answer&gt;@&lt;/answer&gt;",
    "\\<answer\\>@\\</answer\\>",
    "＜answer＞@＜/answer＞",
    "<答案>@</答案>",
    "After some thought it is <|begin_of_box|>@<|end_of_box|>.",
    "So: $\\boxed{@}$",
    "~~~text\n@\n~~~\nHope this helps!",
    "**Final Answer**\n\n@",
    "The answer is @",
    "综上所述，最终答案为：\n@",
    "@<|im_end|>",
]
"""Where a reply may put its answer."""
HEDGES = ["maybe R", "R (maybe)", "R?", "可能是R", "R or W", "W or R", "W 或 R", "R (not sure)"]
DENIALS = ["not R", "It is not R", "I don't think it is R", "R is wrong", "不是R", "错误答案：R"]
WHOLE_REPLIES = {
    "W\n\nWait, that is wrong. Let me redo it.\n\nR": True,
    "My first try was W but that is wrong.\n\nThe answer is R": True,
    "It is not W. The answer is R": True,
    "The door is possibly locked\n\nAnswer: R": True,
    "Answer: R\n\nNote: I did not check every step twice.": True,
    "I am not sure. <answer>R</answer> (maybe)": True,
    "<answer>W</answer>\nWait, I miscounted: \\boxed{R}": True,
    "<answer>W</answer>\n<final_answer>R</final_answer>": True,
    "<answer>R</answer>\n<final_answer>see above</final_answer>": True,
    "<answer>R</answer>\nFinal answer: maybe W": True,
    "W (wrong)\nR": True,
    "W（错误）\nR": True,
    "W\n(wrong)\nR": True,
    "W ❌\nR": True,
    "```\nW\n```\n(wrong)\n```\nR\n```": True,
    "✅ R": True,
    "【答案】R": True,
    "R\n❌": False,
    "\\boxed{W} (wrong) \\boxed{R}": True,
    "Attempt 1 (wrong):\nW\n\nAttempt 2:\nR": True,
    "Answer: W\n\nHmm, that's wrong.\n\nCorrected answer: R": True,
    "<answer>W</answer>\nR": False,
    "<answer>W</answer>\nFinal answer: W or R": False,
    "<answer>W</answer>\nWait, it is not R": False,
    "<answer>W</answer>\nWait, let me check R. No, I keep my answer.": False,
    "<answer>Option A: R\nOption B: W</answer>": False,
    "\\boxed{W} or \\boxed{R}": False,
    "It is not \\boxed{R}": False,
    "\\boxed{R} (maybe)": False,
    "Final answer: W\n\nFor comparison, my earlier attempt:\nR": False,
    "R\n\nNo, that's wrong.": False,
    "R\n\nWait, that's not right.": False,
    "R\n\nActually, that can't be right.": False,
    "R\n\nBut this answer is wrong.": False,
    "R\n\n等等，这不对。": False,
    "R\n\n但这个答案是错误的。": False,
    "R [wrong]": False,
    "R（错误）": False,
    "Attempt 1 (wrong):\nR": False,
    "Answer (maybe): R": False,
    "答案（错误）：R": False,
    "答案不可能是 R": False,
    "The answer wouldn't be R": False,
    "R\n\nI give up.": False,
    "R\n\nSorry, I give up.": False,
    "Answer: R\n\nI withdraw that answer.": False,
    "R\n\\boxed{\\text{No solution}}": False,
    "R\n<answer>null</answer>": False,
    "~~R~~": False,
    "User: R": False,
}
every_case = pytest.mark.parametrize("case", CASES)


def is_correct(case, template):
    """`R` and `W`, where they stand alone, are a right and a wrong answer."""
    task, item, right, wrong = CASES[case]
    reply = re.sub(
        r"(?<![A-Za-z])[RW](?![A-Za-z])", lambda it: {"R": right}.get(it[0], wrong), template
    )
    return type(task).score(item, reply).correct


@every_case
@pytest.mark.parametrize(
    ("answers", "correct"),
    [(["R"], True), (["W"], False), (HEDGES, False), (DENIALS, False)],
    ids=["right", "wrong", "hedged", "denied"],
)
def test_every_form(case, answers, correct):
    replies = [form.replace("@", answer) for form in FORMS for answer in answers]
    assert [it for it in replies if is_correct(case, it) != correct] == []


@every_case
def test_which_of_several_answers_counts(case):
    assert [it for it, correct in WHOLE_REPLIES.items() if is_correct(case, it) != correct] == []


@pytest.mark.parametrize("case", [it for it in CASES if not it.startswith("pacman-build")])
def test_a_verdict_on_the_line_of_an_answer(case):
    tags = ["(wrong) ", "**[WRONG]** ", "（错误）", "(maybe) ", "(not sure) "]
    replies = [form.replace("@", f"{tag}R") for form in FORMS for tag in tags]
    assert [it for it in replies if is_correct(case, it)] == []


@every_case
def test_a_verdict_that_heads_an_answer(case):
    task, item, right, wrong = CASES[case]
    heads = ["(wrong)\n@", "Answer: (maybe)\n```\n@\n```", f"{wrong}\n\n❌\n@"]
    assert [it for it in heads if task.score(item, it.replace("@", right.strip())).correct] == []


@every_case
@pytest.mark.parametrize("reader", ["lenient", "strict"])
def test_bytes_that_a_tokenizer_left_undecoded(case, reader):
    task, item, right, _ = CASES[case]
    printable = [*range(33, 127), *range(161, 173), *range(174, 256)]
    others = [byte for byte in range(256) if byte not in printable]
    shown = {byte: byte for byte in printable} | {it: 256 + n for n, it in enumerate(others)}
    reply = f"<think>好 的</think>\nSo:\n<answer>{right}</answer>".encode().decode("latin-1")
    assert type(task).score(item, reply.translate(shown), reader=reader).correct
