import textwrap

import pytest

from maze_test.replies import final_answer, strip_markup

NONE, ABSTAINED = ("none", ""), ("abstained", "")
PROMPT = """\
A traveller starts with a full bag and follows the moves below, one after another.
Health: 10
Each trap on the way costs some health, and each spring gives a little of it back.
The moves are right, right, down, down, left, down, right, right, up and right.

1. How much health does the traveller have once the last of the moves has been made?

End your reply with one <answer> block that holds a JSON object, like this:
<answer>
{"health": <integer>}
</answer>
If you cannot work it out, reply <answer>null</answer> instead.
"""
CHINESE_PROMPT = """\
一位旅人带着满满的行囊出发，依次执行下面列出的每一步移动，途中会遇到陷阱和泉水。
每个陷阱都会扣除一些健康值，每眼泉水都会恢复少许健康值。
请在回复末尾给出一个 <answer> 块，其中是一个 JSON 对象：
<answer>{"health": <整数>}</answer>
如果无法作答，请回复 <answer>null</answer>。
"""


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ("<answer>A</answer>", ("block", "A")),
        ("<answer>\n # #\n ##\n</answer> Done.", ("block", "\n # #\n ##\n")),
        ("<ANSWER >A< / Answer>", ("block", "A")),
        ('<answer type="json">A<\\/answer>', ("block", "A")),
        ("<answer>A</answer> No: <answer>B</answer>", ("block", "B")),
        ("<answer><answer>A</answer></answer>", ("block", "A")),
        ("<answer>A <answer>B</answer>", ("block", "B")),
        ('<answer>A</answer> \\boxed{B} {"c": 1}', ("block", "A")),
        ("<answer>A</answer> It is in the <answer> block above.", ("block", "A")),
        ("<answer>A</answer> I used `<answer>` as asked.", ("block", "A")),
        ("<answer>A</answer> It is in <answer></answer> tags.", ("block", "A")),
        ("<answer>A</answer> 答案在 <answer> 标签中。", ("block", "A")),
        ("<answer>A</answer> I put it in <answer> as asked.", ("block", "A")),
        ("<answer>A</answer> It is between <answer> and </answer>.", ("block", "A")),
        ("So: <answer>and</answer> [think]", ("block", "and")),
        ("<answer>block</answer>", ("block", "block")),
        ("<answer>A</answer><answer> </answer>", NONE),
        ("<answer>A", ("open-block", "A")),
        ("<answer>A</answ", ("open-block", "A")),
        ("<answer>A<answer>", ("open-block", "A")),
        ("<answer>A</answer> No: <answer>B", ("open-block", "B")),
        ("<answer>AB</answer> Again: <answer>A", ("block", "AB")),
        ("<answer>A</answer><answer>null</answer>", ABSTAINED),
        ("<answer> `NULL` </answer>", ABSTAINED),
        ("\\boxed{\\text{null}}", ABSTAINED),
        ("null", ABSTAINED),
        ("\\boxed{A} then \\boxed{\\text{B}}", ("boxed", "\\text{B}")),
        ('\\boxed{A} {"b": {"c": 1}}', ("json", '{"b": {"c": 1}}')),
        ('{"b": 1} \\boxed{{"a": 2}}', ("boxed", '{"a": 2}')),
        ('{"a": "}"} and the set {1, 2}', ("json", '{"a": "}"}')),
        ('{"a": 1, oops\nSo: {"a": 2}', ("json", '{"a": 2}')),
        ('{"a": 1} {"a": 2, "b": {"c": 1}, "d', ("json", '{"a": 2, "b": {"c": 1}, "d')),
        ("\\text{Health: 8}", ("text", "\\text{Health: 8}")),
        ("\\boxed{A", ("text", "\\boxed{A")),
        ("A\n B", ("text", "A\n B")),
        ("<answer>\ud800</answer>", ("block", "\ufffd")),
        ("", NONE),
        (" \n\ufeff", NONE),
        ("<answer></answer>", NONE),
    ],
)
def test_the_last_final_answer_counts(reply, expected):
    assert final_answer(reply, "", strict=False) == expected
    assert final_answer(reply, PROMPT, strict=False) == expected


@pytest.mark.parametrize(
    ("opening", "closing"),
    [
        ("<think>", "</think>"),
        ("<THINK >", "</thinking>"),
        ("<reasoning>", "</reasoning>"),
        ("[THINK]", "[/THINK]"),
        ("◁think▷", "◁/think▷"),
        ("<|channel|>analysis<|message|>", "<|channel|>final<|message|>"),
    ],
)
@pytest.mark.parametrize("strict", [False, True])
def test_reasoning_earns_nothing(opening, closing, strict):
    scratch, real = "<answer>A</answer>", "<answer>B</answer>"
    for reply, expected in [
        (opening + scratch + closing, NONE),
        (opening + scratch, NONE),
        (scratch + closing, NONE),
        (real + opening + scratch, NONE),
        (opening + "<thought></thought>" + scratch, NONE),
        (opening + scratch + closing + real, ("block", "B")),
        (scratch + closing + real, ("block", "B")),
        (real + opening + scratch + closing, ("block", "B")),
    ]:
        assert final_answer(reply, "", strict) == expected, reply


@pytest.mark.parametrize(
    "gap",
    [" or ", "\n\nOR:\n\n", " (or maybe ", "$ \\text{ or } $", " / ", "或", "，还是", "或者是"],
)
@pytest.mark.parametrize(
    ("form", "mark"), [("block", "<answer>{}</answer>"), ("boxed", "\\boxed{{{}}}")]
)
def test_answers_offered_side_by_side_are_one_hedge(gap, form, mark):
    def read(*answers, before=""):
        return final_answer(before + gap.join(map(mark.format, answers)), PROMPT, form == "block")

    assert read("A", "B") == read("A", "B", "B") == (form, "A\nor\nB")
    assert read("B", "B") == (form, "B")
    choice = gap.join(map(mark.format, "AB"))
    assert read("C", before=f"{choice} I have checked: ") == (form, "C")


@pytest.mark.parametrize("gap", ["", "\n", " Or rather: ", " Or so I thought. ", "不对，还是"])
def test_a_correction_is_no_choice(gap):
    reply = f"<answer>A</answer>{gap}<answer>B</answer>"
    assert final_answer(reply, PROMPT, strict=True) == ("block", "B")


def test_an_echo_inside_a_block_is_no_answer():
    assert final_answer(f"<answer>{PROMPT}</answer>", PROMPT, strict=False) == NONE


def test_dropped_reasoning_joins_nothing():
    assert final_answer("1<think></think>8", "", strict=False).text.split() == ["1", "8"]


@pytest.mark.parametrize(
    "reply",
    ["A", "\\boxed{A}", '{"a": 1}', "<answer>A", "<answer>A</answer><answer>A", "null"],
)
def test_strict_wants_a_closed_final_block(reply):
    assert final_answer(reply, "", strict=True) == NONE


ECHOES = {
    "whole": lambda prompt: prompt,
    "twice": lambda prompt: prompt * 2,
    "crlf": lambda prompt: prompt.replace("\n", "\r\n"),
    "one line": lambda prompt: " ".join(prompt.split()),
    "rewrapped": lambda prompt: textwrap.fill(prompt, 37, break_long_words=False),
    "quoted": lambda prompt: textwrap.indent(prompt, "> "),
    "fenced": lambda prompt: f"```\n{prompt}```",
    "upper case": str.upper,
    "ending": lambda prompt: "\n".join(prompt.splitlines()[2:]),
    "last line": lambda prompt: prompt.splitlines()[-1],
    "without the last line": lambda prompt: "\n".join(prompt.splitlines()[:-1]),
}


@pytest.mark.parametrize("prompt", [PROMPT, CHINESE_PROMPT], ids=["en", "zh"])
@pytest.mark.parametrize("echo", ECHOES.values(), ids=ECHOES)
@pytest.mark.parametrize("strict", [False, True])
def test_an_echo_is_no_answer_and_hides_none(prompt, echo, strict):
    echoed = echo(prompt)
    assert final_answer(echoed, prompt, strict) == NONE
    assert final_answer(f"{echoed}\n<answer>B</answer>", prompt, strict) == ("block", "B")
    assert final_answer(f"<answer>B</answer>\n{echoed}", prompt, strict) == ("block", "B")
    assert final_answer(f"{echoed}\n<answer>null</answer>", prompt, strict) == ABSTAINED


@pytest.mark.parametrize("prompt", [PROMPT, CHINESE_PROMPT], ids=["en", "zh"])
@pytest.mark.parametrize("echo", ECHOES.values(), ids=ECHOES)
def test_only_the_replys_own_words_are_left(prompt, echo):
    form, text = final_answer(f"{echo(prompt)}\nHealth: 8", prompt, strict=False)
    assert (form, text.strip("`\r\n ")) == ("text", "Health: 8")


@pytest.mark.parametrize("prompt", [PROMPT, CHINESE_PROMPT], ids=["en", "zh"])
def test_an_echo_may_be_cut_off_anywhere(prompt):
    for length in range(50, len(prompt)):
        assert final_answer(prompt[:length], prompt, strict=False) == NONE, length


def test_a_restated_question_stays():
    reply = PROMPT.splitlines()[5] + "\n8"
    assert final_answer(reply, PROMPT, strict=False) == ("text", reply)


@pytest.mark.parametrize("words", ["", "Too long. ", "I give up, so I reply ", "我无法作答。"])
def test_a_real_null_is_an_abstention(words):
    for prompt in (PROMPT, CHINESE_PROMPT):
        assert final_answer(f"{words}<answer>null</answer>", prompt, strict=True) == ABSTAINED


def test_an_example_in_the_prompt_may_be_the_real_answer():
    prompt = "Give the moves in a block such as <answer>RRDD</answer>, and nothing after it."
    assert final_answer("<answer>RRDD</answer>", prompt, strict=True) == ("block", "RRDD")
    assert final_answer(prompt, prompt, strict=True) == NONE


@pytest.mark.parametrize(
    ("dressed", "value"),
    [
        ("**tok**", "tok"),
        ("_tok_", "tok"),
        ("`tok`.", "tok"),
        ("```text\ntok\n```", "tok"),
        ("```\ntext\n```", "text"),
        ("$\\text{a b}$", "a b"),
        ("\\(\\boxed{\\mathbf{8}}\\)", "8"),
        ('"Tok."', "Tok"),
        ("“ｔｏｋ”。", "tok"),
        ("1{,}094", "1,094"),
        ("−8", "-8"),
        (".8", ".8"),
        ("8²", "8²"),
        ("~~9~~ 8", "8"),
        ("**1**8", "1 8"),
    ],
)
def test_strip_markup(dressed, value):
    assert strip_markup(dressed) == value
