"""One value at a time, on a labelled line and as a JSON string."""

import json

import pytest

from tests.replies.hostile import read_reply

# fmt: off
RIGHT = {
    ("health", 8): [
        "8", "08", "+8", "8.0", "8.00", "8e0", "8.", "８。", "eight", "Eight.", "八", "八点",
        "**8**", "`8`", "$8$", "\\(8\\)", "\\text{8}", "$\\boxed{8}$", "8\\text{ HP}", "*8*",
        "8 HP", "8hp", "8 health points", "8点", "共 8 点", "还剩8点生命", "exactly 8", "8!",
        "8 (eight)", "8 (after two traps)", "8 (started at 10, lost 2)", "8 out of 10",
        "8, because 2 traps fired", "8 — the traps cost 2", "8（初始 10，扣 2）", "8 ✅",
        "8 (10 - 2)", "8 (10 − 1 − 2 + 1 = 8)", "10 - 2 = 8", "8 (10 → 9 → 8)", "~~9~~ 8",
        "8 (no potion or trap after that)", "**8** (max 10)", "\\boxed{8} \\boxed{8}",
        "8 (was 10, now 8)", "<8>", "【8】", "«8»", "→ 8", "— 8", "8 = 10 - 2",
    ],
    ("health", 0): ["0", "zero", "none", "零", "无", "0 (dead)", "-0"],
    ("health", -8): ["-8", "−8", "－８"],
    ("health", 18): ["18", "eighteen", "十八", "一十八"],
    ("health", 21): ["twenty-one", "twenty one", "二十一"],
    ("health", 102): ["one hundred and two", "一百零二"],
    ("health", 120): ["one hundred twenty", "一百二十", "一百二"],
    ("elapsedTime", 1094): [
        "1,094", "1094 time units", "1，094", "1{,}094", "1\\,094", "1.094e3",
        "one thousand and ninety-four", "一千零九十四",
    ],
    ("elapsedTime", 21648): ["两万一千六百四十八", "twenty-one thousand six hundred forty-eight"],
    ("keys", 2): ["2 keys", "两把", "2 (1 copper, 1 gold)", "2 (one copper and one gold)"],
    ("alive", True): [
        "true", "True", "yes", "YES.", "是", "是的", "alive", "存活", "✅ Yes",
        "Yes, with 8 health", "yes (no trap was fatal)", "是（健康值为 8）", "not dead",
    ],
    ("alive", False): ["false", "No", "否", "不是", "dead", "已死亡", "not alive", "No (dead)"],
    ("reachedGoal", True): ["reached", "已到达", "Yes, at move 40"],
    ("reachedGoal", False): ["not reached", "未到达", "没有", "no, never"],
    ("finalPosition", "D6"): [
        "D6", "d6", "Ｄ６", "**D6**.", "cell D6", "D6 格", "(D, 6)", "$\\text{D}6$",
        "D6 (the goal)", "column D, row 6", "第6行D列", "D6 (row 6, column D)",
        "D6 (came from D5)", "['D', 6]",
    ],
    ("finalPosition", "AJ10"): ["aj10", "at AJ10"],
    ("finalPosition", "AT10"): ["AT10", "at10"],
    ("finalSpeed", "fast"): ["fast", "Fast", "快速", "加速状态", "fast (2 moves left)", "haste"],
    ("finalSpeed", "normal"): ["normal speed", "正常", "normal (the haste has run out)"],
}
UNREADABLE = {
    "health": [
        "0.8", ".8", "8.5", "8.000000000000000000001", "8/10", "8%", "8k", "8th", "8²", "2^3",
        "8 (no, 9)", "8 (9 works too)", "8 (or something near it)",
        "8 or 9", "8 (or 9)", "8, or maybe 9", "8 (maybe 9)", "8-9", "8 - 9", "8–9", "8~9", "8 9",
        "8, 9", "8,9", "8 and 9", "8 to 9", "8 (9)", "8 (7-9)", "8/9", "8 | 9", "[7, 8, 9]", "[8]",
        "8 HP, 9 HP", "8 (9 is also possible)", "8 (if the trap fires, 7)", "8. Actually 9",
        "8 or so", "8 or more", "8 (at least)", "8+", "8?", ">8", "≥8", "~8", "about 8", "not 8",
        "eight or nine", "eight nine", "eight and nine", "twenty and eight", "eight dozen",
        "eight and a half", "8 million", "eight point five", "8 -> 9", "\\boxed{8} or \\boxed{9}",
        "8或9", "8（或9）", "八九", "七八个", "8、9", "8左右", "8到9", "8万", "八点五", "十多",
        "一些", "true", "no", "NaN", "Infinity", "1e999", "9" * 10_000, "unknown", "**1**8",
        "~~8~~ ?", "ten eight", "8 - 1", "8 * 2", "8 x 2", "8:9", "eight-ish",
        "was 8, now 7", "8 at the start", "none of the above", "one cannot tell", "no idea",
        "无法确定", "没有把握", "一样", "<8", "7 + 1 = 8 or 9", "8 = 9", "8 (?)", "8 != 8",
    ],
    "alive": [
        "1", "0", "yes or no", "yes/no", "true|false", "是否", "是/否", "no idea", "not sure",
        "yes (or no)", "yes, dead", "maybe", "不确定", "不知道", "true or false", "未知",
    ],
    "finalPosition": [
        "D6 or D8", "D6/D8", "D6, D8", "D6-D8", "D6 (or D8)", "D6或D8", "D6 -> D8", "not D6",
        "near D6", "D", "6", "D6.5", '["D6", "D8"]', "D6D8", "D6 (D8)",
    ],
    "finalSpeed": ["fast or slow", "normal|fast|slow", "not fast", "faster", "2", "快或慢"],
}
# fmt: on


def readings(field, text):
    for reply in (
        f"{field}: {text}",
        f"<answer>{json.dumps({field: text})}</answer>",
        f"<answer>{json.dumps({field: text}, ensure_ascii=False)}</answer>",
    ):
        yield read_reply(reply, "", [field], strict=False).given[field]


@pytest.mark.parametrize(
    ("field", "value", "text"), [(*key, text) for key, texts in RIGHT.items() for text in texts]
)
def test_a_value_is_what_it_says(field, value, text):
    for given in readings(field, text):
        assert (type(given), given) == (type(value), value)


@pytest.mark.parametrize(
    ("field", "text"),
    [(field, text) for field, texts in UNREADABLE.items() for text in texts],
    ids=lambda text: text[:30],
)
def test_a_hedge_or_another_type_stays_text(field, text):
    for given in readings(field, text):
        assert type(given) is str
        assert given not in ("D6", "D8", "normal", "fast", "slow")
        assert len(given) <= 60


@pytest.mark.parametrize(
    ("literal", "given"),
    [
        ("8.0", 8),
        ("80e-1", 8),
        ("true", "true"),
        ("0.8", "0.8"),
        ("[7, 8, 9]", "[7, 8, 9]"),
        ("8.00000000000000000001", "8.00000000000000000001"),
        ("9" * 10_000, "9" * 59 + "…"),
    ],
    ids=lambda it: str(it)[:12],
)
@pytest.mark.parametrize("strict", [False, True])
def test_json_literals(literal, given, strict):
    found = read_reply(f'<answer>{{"health": {literal}}}</answer>', "", ["health"], strict)
    assert (type(found.given["health"]), found.given["health"]) == (type(given), given)
