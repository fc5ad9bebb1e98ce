"""Solves `maze-track` from its prompt alone. It shares no code or wording with the product."""

import json
import re
from dataclasses import dataclass

WAYS = {"U": (-1, 0), "D": (1, 0), "L": (0, -1), "R": (0, 1)}
WORDS = {
    "#": ("wall", "墙"),
    "T": ("trap", "陷阱"),
    "H": ("healing", "治疗"),
    "K": ("key", "钥匙"),
    "D": ("door", "门"),
    "C": ("chest", "宝箱"),
    "P": ("poison", "毒药"),
    "F": ("fast potion", "加速药水"),
    "S": ("slow potion", "减速药水"),
    ".": ("floor", "空地"),
}
SYMBOLS = {word: symbol for symbol, words in WORDS.items() for word in words}
NUMBERS = {
    "health": r"begin with (\d+) health|你有 (\d+) 点生命",
    "maxHealth": r"within 0 to (\d+)|最高为 (\d+)",
    "damage": r"Trap: lose (\d+)|陷阱）?：失去 (\d+)",
    "healing": r"Healing: gain (\d+)|治疗）?：恢复 (\d+)",
    "coins": r"gain (\d+) coins|得到 (\d+) 枚金币",
    "poisonMoves": r"Poison: .*? next (\d+) moves|毒药）?：接下来的 (\d+) 步",
    "pace": r"A move takes (\d+) units|是否受阻，每步耗时 (\d+)",
}
SPEEDS = {
    "F": r"Fast potion: each of the next (\d+) moves takes (\d+)|加速药水）?：\D+(\d+)\D+(\d+)",
    "S": r"Slow potion: each of the next (\d+) moves takes (\d+)|减速药水）?：\D+(\d+)\D+(\d+)",
}


def place_of(name):
    letters, row = re.fullmatch(r"([A-Z]+)(\d+)", name).groups()
    return int(row), sum((ord(it) - 64) * 26**at for at, it in enumerate(reversed(letters)))


def name_of(place):
    row, col = place
    high, low = divmod(col - 1, 26)
    return f"{chr(64 + high) if high else ''}{chr(65 + low)}{row}"


@dataclass
class Puzzle:
    cells: dict
    start: tuple
    numbers: dict
    speeds: dict
    legs: list
    fields: list


def read_legs(text):
    lines = re.findall(r"(?m)^(?:Leg \d+: |第\d+段：)([UDLR ]+)$", text)
    return [line.replace(" ", "") for line in lines]


def read_prompt(prompt):
    opening, *drawing = prompt.split("\n\n")[0].split("\n")
    start, *corners = map(place_of, re.findall(r"[A-Z]{1,2}\d+", opening))
    if corners:
        rows, cols = corners[1]
        cells = {(row, col): "." for row in range(1, rows + 1) for col in range(1, cols + 1)}
        for name, word in re.findall(r"([A-Z]+\d+) ([^,，\n]+)", "\n".join(drawing)):
            cells[place_of(name)] = SYMBOLS[word]
    else:
        columns, *rows = map(str.split, drawing)
        cells = {
            place_of(column + number): symbol
            for number, *symbols in rows
            for column, symbol in zip(columns, symbols, strict=True)
        }

    def stated(patterns):
        found = {name: re.search(pattern, prompt) for name, pattern in patterns.items()}
        return {name: [int(n) for n in it.groups() if n] for name, it in found.items() if it}

    numbers = {name: value for name, (value,) in stated(NUMBERS).items()}
    fields = re.findall(r'"(\w+)":', prompt.rpartition("<answer>")[2])
    return Puzzle(cells, start, numbers, stated(SPEEDS), read_legs(prompt), fields)


class Walker:
    def __init__(self, puzzle):
        self.puzzle, self.place = puzzle, puzzle.start
        self.health = puzzle.numbers.get("health", 0)
        self.blocked = self.objects = self.keys = self.coins = self.time = 0
        self.poison = self.pace = self.pace_left = 0

    def ahead(self, way):
        down, right = WAYS[way]
        return self.place[0] + down, self.place[1] + right

    def sees(self, way):
        """None past the edge."""
        return self.puzzle.cells.get(self.ahead(way))

    def move(self, way, taken_for=None):
        """`taken_for` misreads the cell ahead; `?` is an object that has no effect."""
        symbol, numbers = taken_for or self.sees(way) or "#", self.puzzle.numbers
        self.time += self.pace if self.pace_left else numbers.get("pace", 0)
        self.pace_left -= self.pace_left > 0
        is_poisoned = self.poison > 0 and symbol != "P"
        self.poison -= self.poison > 0
        if symbol == "#" or (symbol == "D" and not self.keys):
            self.blocked += 1
        else:
            self.place = self.ahead(way)
            if symbol != ".":
                self.objects += 1
                self.meet(symbol, numbers)
        if is_poisoned:
            self.health = max(self.health - 1, 0)

    def meet(self, symbol, numbers):
        if symbol == "T":
            self.health = max(self.health - numbers["damage"], 0)
        elif symbol == "H":
            self.health = min(self.health + numbers["healing"], numbers["maxHealth"])
        elif symbol == "K":
            self.keys += 1
        elif symbol in "DC" and self.keys:
            self.keys -= 1
            self.coins += numbers["coins"] * (symbol == "C")
        elif symbol == "P":
            self.poison = numbers["poisonMoves"]
        elif symbol in "FS":
            self.pace_left, self.pace = self.puzzle.speeds[symbol]

    def state(self):
        counts = {name: getattr(self, name) for name in self.puzzle.fields[1:]}
        return {"cell": name_of(self.place), **counts}


def follow(puzzle, go=lambda walker, way, move: walker.move(way)):
    """The state after each leg. `go` makes each move, numbered from 1, and may slip."""
    walker, states, move = Walker(puzzle), [], 0
    for leg in puzzle.legs:
        for way in leg:
            move += 1
            go(walker, way, move)
        states.append(walker.state())
    return states


def block(answer):
    return f"<answer>{json.dumps(answer)}</answer>"


SLIPS = (
    "wall-missed",
    "wall-imagined",
    "move-skipped",
    "move-doubled",
    "move-turned",
    "object-ignored",
)


def slip(walker, way, kind, random):
    """Makes the move with a slip of this kind, or rightly if the cell ahead gives no occasion."""
    symbol = walker.sees(way)
    if kind == "move-doubled":
        walker.move(way)
    elif kind == "move-turned":
        way = random.choice([other for other in WAYS if other != way])
    misread = {
        "wall-missed": "." if symbol == "#" else None,
        "wall-imagined": "#",
        "object-ignored": None if symbol in (None, "#", ".") else random.choice(".?"),
    }
    if kind != "move-skipped":
        walker.move(way, misread.get(kind))


def with_one_slip(puzzle, kind, at, random):
    def go(walker, way, move):
        if move == at:
            slip(walker, way, kind, random)
        else:
            walker.move(way)

    return follow(puzzle, go)


def with_slips(puzzle, rate, random):
    """Each move is turned with this probability."""

    def go(walker, way, _):
        if random.random() < rate:
            slip(walker, way, "move-turned", random)
        else:
            walker.move(way)

    return follow(puzzle, go)
