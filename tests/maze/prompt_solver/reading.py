"""Reads the map, the starting state, the moves and the asked fields out of a prompt."""

import re
from collections import Counter
from dataclasses import dataclass

from .rules import Rules
from .text import CELL, Cell, PromptError, column_number, expect, find, read_cell

# Searched in order, because 解毒药水 contains 毒药水.
_KINDS = {
    "door": "door|门",
    "key": "key|钥匙",
    "chest": "chest|宝箱",
    "trap": "trap|陷阱",
    "medicine": "medicine|药房",
    "healing": "healing|治疗",
    "antidote": "antidote|解毒",
    "poison": "poison|毒",
    "haste": "haste|加速",
    "slow": "slow|减速",
}
MATERIALS = {"copper": "copper|铜", "silver": "silver|银", "gold": "gold|金"}
_LOCKS = MATERIALS | {"ordinary": "ordinary|普通"}
TREASURES = {
    "coins": "coin|钱币|金币",
    "gems": "gem|宝石",
    "relics": "relic|遗物",
    "plainTreasures": "treasure|宝物",
}
_AMOUNTS = {
    "damage": r"(?:damage |伤害)(\d+)",
    "restores": r"(?:restores |恢复)(\d+)",
    "duration": r"(?:duration |持续)(\d+)",
    "holds": r"(?:holds |内有)(\d+)",
}
_STEPS = {
    name: step
    for names, step in [
        (("up", "U", "上"), (0, -1)),
        (("down", "D", "下"), (0, 1)),
        (("left", "L", "左"), (-1, 0)),
        (("right", "R", "右"), (1, 0)),
    ]
    for name in names
}
_COUNTS = {"once": 1, "one": 1, "一": 1, "twice": 2, "two": 2, "两": 2}
# The 下 of 接下来 ("next") is not a direction.
_DIRECTION = re.compile(r"\b(?:up|down|left|right)\b|\b[UDLR](?=\d)|[上左右]|下(?!来)")
_COUNT = re.compile(r"\d+|\b(?:once|one|twice|two)\b|[一两](?=[步次])")
_MOVE_LABEL = re.compile(r"(?:Moves? |第)(\d+)(?:[-至](\d+))?步?[:：]")


@dataclass
class Thing:
    kind: str
    material: str | None
    treasure: str | None
    amounts: dict[str, int]

    def __getitem__(self, amount: str) -> int:
        expect(amount in self.amounts, f"a {self.kind} has no {amount}")
        return self.amounts[amount]


@dataclass
class Question:
    floor: set[Cell]
    entry: Cell
    goal: Cell
    things: dict[Cell, Thing]
    health: int
    max_health: int
    keys: Counter
    treasures: int
    rules: Rules
    moves: list[Cell]
    asked: list[str]
    checkpoints: list[int]


def read_question(prompt: str) -> Question:
    sections = [section.splitlines()[1:] for section in prompt.strip().split("\n\n")]
    expect(len(sections) == 4, "expected a map, rules, moves and questions")
    layout, (start, *rules), moves, questions = sections
    text = "\n".join(layout)
    floor = _read_floor(layout)
    entry = read_cell(find(rf"(?:[Ee]ntry|入口)[^A-Z\n]*({CELL})", text))
    goal = read_cell(find(rf"(?:[Gg]oal|终点)[^A-Z\n]*({CELL})", text))
    things = _read_things(layout)
    expect({entry, goal, *things} <= floor, "something is inside a wall")
    # No rule says whether the walk's start counts as entering a cell.
    expect(entry != goal and entry not in things, "the entry is not plain floor")
    find("(entry|入口)", start)
    treasures = find(r"(no|\d+)(?: (?:plain )?treasure|件(?:普通)?宝物)", start)
    return Question(
        floor=floor,
        entry=entry,
        goal=goal,
        things=things,
        health=int(find(r"(?:health|健康值)\D*(\d+)", start)),
        max_health=int(find(r"(?:maximum|上限|最高)\D*(\d+)", start)),
        keys=_read_keys(start),
        treasures=0 if treasures == "no" else int(treasures),
        rules=Rules(rules),
        moves=_read_moves(moves),
        asked=_read_asked(questions),
        checkpoints=_read_checkpoints(questions),
    )


def _which(table: dict[str, str], text: str) -> str | None:
    return next((name for name, words in table.items() if re.search(words, text, re.I)), None)


def _read_floor(lines: list[str]) -> set[Cell]:
    text = "\n".join(lines)
    rows = int(find(r"(\d+)(?: row|行)", text))
    cols = int(find(r"(\d+)(?: column|列)", text))
    corners = [read_cell(name) for name in re.findall(CELL, text)[:2]]
    expect(corners == [(1, 1), (cols, rows)], "the corners do not match the size")
    by_row = _read_drawing(text, cols) if "```" in text else _read_rows(lines, cols)
    expect(list(by_row) == list(range(1, rows + 1)), "the map does not give every row")
    return {(column, row) for row, columns in by_row.items() for column in columns}


def _read_drawing(text: str, cols: int) -> dict[int, set[int]]:
    legend, drawing, _ = text.split("```")
    find(r"(# (?:is|for) a wall|[Ww]alls are drawn as #|“#”(?:是|表示)墙|墙画作“#”)", legend)
    lines = drawing.strip("\n").splitlines()
    heading = [line for line in lines if re.fullmatch("[ A-Z]+", line)]
    if len(heading) > 1:
        find("(downwards|top to bottom|从上往下)", legend)
    # Columns are named by what stands above them, which checks the heading's alignment.
    names = ["".join(letters).strip() for letters in zip(*heading, strict=True)]
    numbers = [column_number(name) for name in names]
    expect([n for n in numbers if n] == list(range(1, cols + 1)), "the heading skips a column")
    return {
        int(line.split()[0]): {n for n, mark in zip(numbers, line, strict=True) if mark == "."}
        for line in lines[len(heading) :]
    }


def _read_rows(lines: list[str], cols: int) -> dict[int, set[int]]:
    labelled = {
        index: match
        for index, line in enumerate(lines)
        if (match := re.match(r"[^.。\d]*(?:[Rr]ow |第)(\d+)(.*)", line))
    }
    expect(labelled, "the map has no rows")
    legend = lines[min(labelled) - 1]
    # The legend names the listed kind of cell first, and then the rest.
    lists_walls = find("(wall|墙|floor|open|passage|通道|通行)", legend) in ("wall", "墙")
    by_row = {}
    for match in labelled.values():
        listed = set()
        for first, last in re.findall(r"([A-Z]+)(?:[-至]([A-Z]+))?", match[2]):
            if last:
                find("(hyphen|两端)", legend)
            listed.update(range(column_number(first), column_number(last or first) + 1))
        by_row[int(match[1])] = set(range(1, cols + 1)) - listed if lists_walls else listed
    return by_row


def _read_things(lines: list[str]) -> dict[Cell, Thing]:
    things = {}
    for label, entries in re.findall(r"^- ([^:：]+)[:：](.*)", "\n".join(lines), re.M):
        kind = _which(_KINDS, label)
        if kind is None:
            raise PromptError(f"unknown objects: {label}")
        for name, details in re.findall(rf"({CELL})(?: ?[(（](.*?)[)）])?", entries):
            cell = read_cell(name)
            expect(cell not in things, f"{name} holds two objects")
            amounts = {
                amount: int(match[1])
                for amount, pattern in _AMOUNTS.items()
                if (match := re.search(pattern, details))
            }
            material = _which(_LOCKS, re.split("holds|内有", details)[0])
            things[cell] = Thing(kind, material, _which(TREASURES, details), amounts)
    return things


def _read_keys(start: str) -> Counter:
    find("(key|钥匙)", start)
    held = re.findall(r"(\d+)( (?:[a-z]+ )?key|把.{0,2}钥匙)", start)
    return Counter({_which(_LOCKS, words): int(count) for count, words in held})


def _read_moves(lines: list[str]) -> list[Cell]:
    legend, *lines = lines
    moves: list[Cell] = []
    label_end = 0
    for line in lines:
        if label := _MOVE_LABEL.match(line):
            expect(len(moves) == label_end == int(label[1]) - 1, f"misnumbered: {line}")
            label_end = int(label[2] or label[1])
            line = line[label.end() :]
        # Phrasings put the count before or after its direction, but always give one for each.
        directions, counts = _DIRECTION.findall(line), _COUNT.findall(line)
        expect(directions and len(directions) == len(counts), f"unreadable moves: {line}")
        for direction, count in zip(directions, counts, strict=True):
            if direction in "UDLR":
                find(rf"({direction})(?: is| means|表示)", legend)
            moves += [_STEPS[direction]] * (_COUNTS.get(count) or int(count))
    expect(label_end in (0, len(moves)), "the last label does not end at the last move")
    return moves


def _template(lines: list[str]) -> str:
    return find(r"<answer>(\{.*\})</answer>", "\n".join(lines))


def _read_asked(lines: list[str]) -> list[str]:
    asked = re.findall(r"^\d+\. (\w+)[:：]", "\n".join(lines), re.M)
    keys = re.findall(r'"([A-Za-z]+)":', _template(lines))
    expect(asked == keys, "the questions and the answer block differ")
    return asked


def _read_checkpoints(lines: list[str]) -> list[int]:
    shown = [int(number) for number in re.findall(r'"(\d+)":', _template(lines))]
    if not shown:
        return []
    # The answer block may elide the middle, so the question must give the step and the end.
    question = find(r"checkpoints[:：](.*)", "\n".join(lines))
    stated = [int(number) for number in re.findall(r"\d+", question)]
    expect(stated, "the question names no checkpoints")
    numbers = list(range(min(stated), max(stated) + 1, min(stated)))
    expect(set(shown) <= set(numbers) and shown[-1] == numbers[-1], "the checkpoints differ")
    return numbers
