"""Whole replies, in the shapes that models give them."""

import json
from dataclasses import replace

import pytest

from maze_test import score
from tests.replies.hostile import MAZE, read_reply

KEY = {"finalPosition": "D6", "keys": 2, "treasures": 3, "health": 8, "alive": True}
KEY |= {"reachedGoal": False, "goldKeys": 1, "plainTreasures": 0}
ASKED = list(KEY)
LABELS = ["Final position", "Keys", "Treasures", "Health", "Alive", "Reached goal", "Gold keys"]
LABELS += ["Plain treasures"]
CHINESE = [
    "最终位置",
    "钥匙数量",
    "宝物总数",
    "生命值",
    "是否存活",
    "是否到达终点",
    "金钥匙",
    "普通宝物",
]
VALUES = ["D6", "2", "3", "8", "yes", "no", "1", "0"]
CHINESE_VALUES = ["ｄ６", "两把", "3 件", "８", "是", "否", "一", "0"]
JSON = json.dumps(KEY)
WRONG_JSON = json.dumps(KEY | {"health": 9})


def listed(form, joint="\n", labels=LABELS, values=VALUES):
    rows = enumerate(zip(labels, values, strict=True), 1)
    return joint.join(form.format(n=n, label=label, value=value) for n, (label, value) in rows)


def chinese(form, joint="\n"):
    return listed(form, joint, CHINESE, CHINESE_VALUES)


def read(reply, strict=False):
    return read_reply(reply, "", ASKED, strict, ("5", "10"))


def right_checkpoints(reply, strict=False, first="C4"):
    item = replace(MAZE, metadata={"answers": KEY, "checkpoints": {"5": first, "10": "D6"}})
    return 2 * score(item, reply, reader="strict" if strict else "lenient").metrics["checkpoints"]


LINES = listed("{label}: {value}")
WRONG_LINES = LINES.replace("8", "9")
NUMBERED = listed("{n}. {value}")
NESTED = {name: KEY[name] for name in ASKED[:6]} | {
    "keysByMaterial": {"copper": 1, "gold": 1},
    "treasuresByType": {"treasure": 0, "coin": 3},
}
FORMS = {
    "json": JSON,
    "fenced": f"```json\n{json.dumps(KEY, indent=2)}\n```",
    "python": repr(KEY),
    "trailing comma": JSON[:-1] + ",}",
    "no commas": json.dumps(KEY, indent=1).replace(",", ""),
    "bare keys": JSON.replace('"', ""),
    "comments": "{ // state\n" + listed('"{label}": "{value}", # it\'s 5: so') + "\n/* end */ }",
    "comments before commas": "{" + listed('"{label}": {value} /* 5 */', ",") + "}",
    "snake case": JSON.replace("finalPosition", "final_position").replace("dGoal", "d_goal"),
    "curly quotes": "{" + chinese("“{label}”：“{value}”", "，") + "}",
    "escaped keys": json.dumps(dict(zip(CHINESE, CHINESE_VALUES, strict=True))),
    "escaped quotes": JSON.replace('"', '\\"'),
    "nested": json.dumps(NESTED),
    "nested totals": json.dumps(KEY | {"keys": {"total": 2, "gold": 1}}),
    "wrapped": json.dumps({"options": {"health": 3}, "answers": NESTED, "answer": WRONG_LINES}),
    "wrapped as text": json.dumps({"answer": JSON}),
    "lines in json": json.dumps({"answer": LINES}),
    "extra keys": json.dumps({"why": "health: 9, {", "start": {"health": 10}} | KEY),
    "a synonym beside the key": json.dumps(KEY | {"key": ["B2", "F4"], "position": 12}),
    "numbered keys": json.dumps(dict(enumerate(KEY.values(), 1))),
    "repeated key": JSON[:-1] + ', "health": 8.0}',
    "boxed": f"\\boxed{{{JSON}}}",
    "boxed twice": f"$\\boxed{{{JSON}}}$ so \\[\\boxed{{{JSON}}}\\]",
    "boxed, sharing braces": f"\\boxed{JSON}",
    "boxed, escaped": "\\boxed{\\{" + listed('\\text{{"{label}"}}: {value}', ",\\ ") + "\\}}",
    "boxed rows": "\\boxed{\\begin{aligned}"
    + listed("&\\text{{{label}}}: \\text{{{value}}}", " \\\\ ")
    + "\\end{aligned}}",
    "boxed values": "\\boxed{" + ", ".join(VALUES) + "}",
    "a box a line": listed("{label}: $\\boxed{{{value}}}$"),
    "lines": LINES,
    "crlf": LINES.replace("\n", "\r\n"),
    "html breaks": LINES.replace("\n", "<br>"),
    "coloured": listed("\x1b[1;32m{label}\x1b[0m: {value}\x1b[?25h"),
    "no colons": listed("{n}. **{label}** {value}"),
    "unlisted sentences": listed("The {label} is {value}."),
    "bare values": "[" + ", ".join(VALUES) + "]",
    "values with reasons": json.dumps({it: {"why": "9", "value": KEY[it]} for it in KEY}),
    "a cell in parts": json.dumps(KEY | {"finalPosition": {"row": 6, "col": "D"}}),
    "keys as labels": listed("{label} = {value}", labels=ASKED),
    "bold": listed("- **{label}:** {value}"),
    "bold, numbered": listed("**{n}. {label}**: **{value}**", "\n\n"),
    "dashes": listed("{n}) {label} – {value}"),
    "one line": listed("{label}: {value}", ", "),
    "one line, introduced": "Final answer: " + listed("{label}={value}", "; "),
    "one line, numbered": listed("{n}. {label}: {value}", " "),
    "sentences": listed("- The {label} is {value}."),
    "headings": listed("### {label}:\n{value}"),
    "bare headings": listed("**{n}. {label}**\n{value}", "\n\n"),
    "explained": listed(
        "{n}. {label}: {value}\n   That follows from the moves that were traced above."
    ),
    "grouped": LINES.replace("Health", "\n**Body**\nHealth").replace("Gold keys", "Keys (gold)"),
    "with a breakdown": LINES.replace("Gold keys: 1", 'Keys by material: {"copper": 1, "gold": 1}'),
    "with other labels": LINES.replace("Health", "Starting health: 10\nHealth (max): 12\nHealth"),
    "with a near label": LINES.replace("Keys", "Keys collected: 5\nKeys left"),
    "numbered, with a near label": listed("{n}. {label}: {value}").replace(
        "Keys", "Keys collected"
    ),
    "table": "| Field | Value |\n|---|---|\n" + listed("| {label} | {value} |"),
    "numbered table": "| # | Q | A |\n|-|-|-|\n" + listed("| {n} | **{label}** | `{value}` |"),
    "table with notes": listed("| {label} | {value} | see move 12 |"),
    "table of words": chinese("| {label} | {value} |").replace("| 是 |", "| 存活 |"),
    "drawn table": listed("│ {label} │ {value} │"),
    "html table": "<table>" + listed("<tr><td>{label}</td><td>{value}</td></tr>", "") + "</table>",
    "html list": "<ul>" + listed("<li><b>{label}:</b> {value}</li>") + "</ul>",
    "arrows": listed("{label} => {value}"),
    "keycaps": listed("{n}\ufe0f\u20e3 {value}"),
    "numbered, labels as remarks": chinese("{n}. {value}（{label}）"),
    "start and end": json.dumps({"initial": {"health": 10}, "final": KEY}),
    "wide table": f"| {' | '.join(LABELS)} |\n{'|:--' * 8}|\n| {' | '.join(VALUES)} |",
    "numbered": NUMBERED,
    "numbered in one line": listed("{n}. {value}", ", "),
    "numbered, own labels": listed("Q{n}: What was asked here? {value}"),
    "numbered, answers below": listed("**{n}. What was asked here?**\nAnswer: {value}", "\n\n"),
    "chinese": chinese("{label}：{value}。"),
    "chinese in one line": chinese("{label}：{value}", "；"),
    "chinese, numbered": chinese("（{n}）{value}"),
    "chinese sentences": chinese("{n}、{label}为{value}"),
    "chinese table": "| 项目 | 结果 |\n|---|---|\n" + chinese("| {label} | {value} |"),
}
WORKING = """\
1. Move right to C2.
2. Move down: 3 cells.
Position: C5
Health: 9

| Step | Position | Health |
|---|---|---|
| 1 | C2 | 10 |
| 2 | C5 | 9 |

That was the last of the moves, and so the explorer's state can be read off.
"""


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
@pytest.mark.parametrize(
    "frame", ["{}", "<answer>{}</answer>", WORKING + "\n{}\n\nI hope that this helps!"]
)
def test_every_form_gives_the_same_values(form, frame):
    assert read(frame.format(form)) == ("complete", KEY)


@pytest.mark.parametrize(
    "reply",
    [
        f"<answer>{WRONG_JSON}</answer> Wait, I missed a trap. <answer>{JSON}</answer>",
        f"{WRONG_JSON}\n{JSON}",
        f"{JSON}\n{WRONG_LINES}",
        f"{WRONG_LINES}\nCorrection:\n{LINES}",
        f"{WRONG_LINES}\n\n{LINES}",
        f"Health: 9\n\n{LINES}",
        f"{NUMBERED.replace('8', '9', 1)}\nOr rather:\n{NUMBERED}",
        f"{LINES}\n\n**Explanation**\n- Health: 10 at first\n- Keys: both were found",
        f"{NUMBERED}\n\n1. The explorer went right.\n2. Then came a trap.",
        f"{LINES}\n\\boxed{{D6}}",
        f'{JSON}\n{{"confidence": 0.9}}',
        f"<answer>{JSON}",
        f"{LINES}\nOr did you want each step?",
        f"```python\nstate = {WRONG_JSON}\nfor move in moves:\n    go(move)\n```\n{LINES}",
    ],
)
def test_the_last_final_answer_counts(reply):
    assert read(reply) == ("complete", KEY)


@pytest.mark.parametrize(
    "reply",
    [
        f'<answer>{JSON}</answer><answer>{{"health": 8}}</answer>',
        f'{JSON} {{"health": 8}}',
        f"{LINES}\n<answer>Health: 8</answer>",
        f"{LINES}\nWait, that is not it.\nHealth: 8",
        "Keys: 2\nFinal answer:\nHealth: 8",
        "Alive: yes\nThat was how things stood after the first half of the moves.\nHealth: 8",
        '<answer>{"health": 8, "keys": null, "alive": <true or false>}</answer>',
        '<answer>{"health": 8, "keys": 2',
    ],
)
def test_answers_are_never_joined(reply):
    assert read(reply) == ("partial", {"health": 8})


@pytest.mark.parametrize(
    "reply",
    [
        JSON[:-1] + ', "health": 9}',
        WRONG_JSON[:-1] + ', "health": 8}',
        JSON[:-1] + ', "Health": 9}',
        JSON.replace("8", "8 or 9"),
        JSON.replace("8", "8, 9"),
        JSON.replace("8", '"8" or "9"'),
        JSON.replace("8", '{"either": 8, "or": 9}'),
        f"<answer>{JSON} or {WRONG_JSON}</answer>",
        f"<answer>[{WRONG_JSON}, {JSON}]</answer>",
        f"<answer>{WRONG_LINES}\nor\n{LINES}</answer>",
        f"<answer>{WRONG_JSON}</answer> or <answer>{JSON}</answer>",
        f"```json\n{WRONG_JSON}\n```\nor\n```json\n{JSON}\n```",
        f"\\boxed{{{WRONG_JSON}}} or \\boxed{{{JSON}}}",
        f"{WRONG_LINES}\n\nAlternatively:\n{LINES}",
        JSON.replace("8,", "8, // or 9\n"),
        JSON.replace("8,", "8 /* maybe 9 */,"),
        LINES.replace("8", "8\n(or 9)"),
        LINES.replace("8", "8\n或者 9"),
        LINES.replace("8", "\n- 8\n- 9"),
        f"Health: 9\n{LINES}",
        LINES.replace("Health", "maybe Health"),
        LINES.replace("Health: 8", "Health:? 8"),
        f"{WRONG_LINES}\n\nHealth: 8",
        NUMBERED.replace("4. 8", "4. 9\n4. 8"),
        NUMBERED.replace("4. 8", "4. 8 or 9"),
        LINES + "".join(f"\nHealth: {n}" for n in range(100)),
    ],
)
def test_a_hedge_spoils_its_own_field(reply):
    status, given = read(reply)
    assert type(given.pop("health")) is str
    assert (status, given | {"health": 8}) == ("complete", KEY)


@pytest.mark.parametrize(
    "reply",
    [
        "",
        "[masked]",
        "<answer></answer>",
        "<answer>{}</answer>",
        f"{LINES}\n<answer>see above</answer>",
        f"<think>{JSON}",
        "D6 2 3 8 yes no 1 0",
        "The walls were hit at: 1, 2, 3, 8, 9, 12, 14, 20",
        "Move 9: position D6, keys 2, treasures 3, health 8, alive yes",
        "1. B2\n2. B3\n3. B4\n4. C4",
        "1. Go right.\n2. Go down: 3\n3. Stop.",
        "Start: health: 8\nMove 3: health: 8\nInitial health: 8",
        "| Position | Health |\n|---|---|\n| C2 | 10 |\n| D6 | 8 |",
        '{"initialState": {"health": 8}}',
        json.dumps({"initialState": {"health": 8}}, indent=2),
        "Health:\nKeys: ...",
        "Health (maybe): 8",
        f"Wrong answer:\n{FORMS['table']}",
    ],
)
def test_no_answer(reply):
    assert read(reply) == ("no-answer", {})


@pytest.mark.parametrize("reply", ["<answer>null</answer>", '{"answer": null}'])
def test_abstaining(reply):
    assert read(f"{LINES}\n{reply}") == ("abstained", {})


@pytest.mark.parametrize(
    "reply",
    [
        f'<answer>{JSON[:-1]}, "checkpoints": {{"5": "c4", "10": "D6"}}}}</answer>',
        f"{JSON[:-1]}, 'checkpoints': {{5: 'C4', 'move 10': 'd6',}}}}",
        JSON[:-1] + ', "checkpoints": [{"move": 5, "cell": "C4"}, {"move": 10, "cell": "D6"}]}',
        f'{LINES}\nCheckpoints: {{"5": "C4", "10": "D6"}}',
        f"{LINES}\nCheckpoints: 5: C4, 10: D6",
        f"{LINES}\nCheckpoints: 5=C4 10=D6",
        f"{LINES}\nCheckpoints:\n- C4\n- D6\n\nThat is all.",
        f"{NUMBERED}\n\nCheckpoints:\n5: C4\n10: D6",
        f"Checkpoints:\n- After move 5: **C4**\n- After move 10: **D6**\n\n{LINES}",
        f"{LINES}\n\nCheckpoint 5 → C4\nCheckpoint 10 → D6",
        f"{LINES}\n## Checkpoints\n| Move | Cell |\n|-|-|\n| 5 | C4 |\n| 10 | D6 |",
        f"{LINES}\n检查点：第5步后：C4；第10步后：D6",
    ],
)
def test_checkpoints(reply):
    assert (read(reply), right_checkpoints(reply)) == (("complete", KEY), 2)


@pytest.mark.parametrize("cells", ['"5": "C4 or C5"', '"5": "C5", "5": "C4"', '"5": ["C4"]'])
@pytest.mark.parametrize("strict", [False, True])
def test_a_hedged_checkpoint_is_no_cell(cells, strict):
    reply = f'<answer>{JSON[:-1]}, "checkpoints": {{{cells}}}}}</answer>'
    assert read(reply, strict).given == KEY
    assert [right_checkpoints(reply, strict, first) for first in ("C4", "C5")] == [0, 0]


@pytest.mark.parametrize("cells", ["C4", "C4, D6, D8", "C4 or D6", "C4, D6 or D8"])
def test_bare_checkpoints_need_one_cell_each(cells):
    reply = f"{LINES}\nCheckpoints: {cells}"
    assert (read(reply), right_checkpoints(reply)) == (("complete", KEY), 0)


@pytest.mark.parametrize("sign", ["!=", ">=", "<=", ">", "<", "≈", "≠", "~"])
@pytest.mark.parametrize("form", ["{label} = {value}", "{label} {value}", "| {label} | {value} |"])
def test_a_comparison_gives_no_value(sign, form):
    given = read(listed(form).replace("= 8", "8").replace("8", f"{sign} 8")).given
    assert given["keys"] == 2
    assert given.get("health") != 8


def test_spelt_out_line_breaks():
    assert read(LINES.replace("\n", "\\n")) == ("complete", KEY)


def test_strict_reads_the_asked_form():
    assert read(f"Working.\n<answer>\n{JSON}\n</answer>\n", strict=True) == ("complete", KEY)
    assert read('<answer>{"health": 8, "Keys": 2}</answer>', True) == ("partial", {"health": 8})
    loose = read('<answer>{"health": "8", "alive": 1, "keys": 2, "keys": 3}</answer>', strict=True)
    assert loose.given == {"health": '"8"', "alive": "1", "keys": "2 | 3"}


@pytest.mark.parametrize("name", ["python", "trailing comma", "lines", "boxed", "wrapped", "table"])
def test_strict_reads_no_other_form(name):
    assert read(f"<answer>{FORMS[name]}</answer>", strict=True) == ("no-answer", {})
