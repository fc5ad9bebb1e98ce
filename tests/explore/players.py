"""Players of `maze-explore` that read only its messages, and share no code with the package."""

import random
import re
from collections import deque

STEPS = {"U": (-1, 0), "R": (0, 1), "D": (1, 0), "L": (0, -1)}
KEYS = {"copper": "c", "silver": "s", "gold": "g", "铜": "c", "银": "s", "金": "g"}

_VIEW_ROW = re.compile(r"^[#.@*^+?csgCSG](?: [#.@*^+?csgCSG])+$", re.MULTILINE)
_MOVED = re.compile(r"^(?:You moved|你走了) ([UDLR ]+)")
_CARRIED = re.compile(r"(?:Keys: |钥匙：)(\w+)")
_BUMPED = re.compile(r"([UDLR]), was blocked by a wall|（([UDLR])）被墙挡住")
_LIMIT = re.compile(r"(?:1 move and at most|1 步，至多) (\d+)")


def beside(cell, move):
    return cell[0] + STEPS[move][0], cell[1] + STEPS[move][1]


def view_of(message):
    """Each cell's symbol, by its offset from the player."""
    rows = [row.split() for row in _VIEW_ROW.findall(message)]
    reach = len(rows) // 2
    return {
        (down - reach, right - reach): symbol
        for down, row in enumerate(rows)
        for right, symbol in enumerate(row)
    }


def key_of(message):
    carried = _CARRIED.search(message)
    return KEYS.get(carried[1], "") if carried else ""


def is_safe(symbol, key):
    return symbol is not None and (symbol in ".@*+csg" or symbol == key.upper())


def ways_from(start, cells, key, order="URDL"):
    """A shortest safe way to each cell, nearest first. None goes on past a locked door."""
    ways, queue = {start: ""}, deque([start])
    while queue:
        cell = queue.popleft()
        for move in order:
            following = beside(cell, move)
            if following not in ways and is_safe(cells.get(following), key):
                ways[following] = ways[cell] + move
                if not cells[following].isupper():
                    queue.append(following)
    return ways


class Mapper:
    """Keeps a map by dead reckoning. Each turn, it forgets each cell with the chance `forgetting`.

    Where what it remembers leads nowhere, it tries a faded cell that it has forgotten.
    """

    def __init__(self, seed=0, forgetting=0.0):
        self.random, self.forgetting = random.Random(seed), forgetting
        self.cells, self.here, self.limit = {}, (0, 0), None

    def observe(self, message):
        self.limit = self.limit or int(_LIMIT.search(message)[1])
        if moved := _MOVED.match(message):
            for move in moved[1].split():
                self.here = beside(self.here, move)
                self.cells[self.here] = "."
        if self.forgetting:
            kept = [cell for cell in self.cells if self.random.random() >= self.forgetting]
            self.cells = {cell: self.cells[cell] for cell in kept}
        if bumped := _BUMPED.search(message):
            self.cells[beside(self.here, bumped[1] or bumped[2])] = "#"
        for (down, right), symbol in view_of(message).items():
            cell = self.here[0] + down, self.here[1] + right
            if symbol != "?" or cell not in self.cells:
                self.cells[cell] = symbol.replace("@", ".")

    def __call__(self, message):
        self.observe(message)
        cells = self.cells
        ways = ways_from(self.here, cells, key_of(message), self.random.sample("URDL", 4))
        del ways[self.here]
        targets = [cell for cell in ways if cells[cell] in "*csgCSG"] or [
            cell for cell in ways if any(beside(cell, move) not in cells for move in STEPS)
        ]
        way = ways[targets[0]] if targets else self.gamble(ways | {self.here: ""})
        return f"<answer>{' '.join(way[: self.limit])}</answer>"

    def gamble(self, ways):
        """The way into the nearest forgotten cell that would not make a corridor two cells wide."""

        def is_floor(cell):
            return self.cells.get(cell, "#") not in "#?"

        def widens(cell):
            corners = (
                (beside(cell, one), beside(cell, other), beside(beside(cell, one), other))
                for one, other in ("UR", "RD", "DL", "LU")
            )
            return any(all(map(is_floor, corner)) for corner in corners)

        gambles = [
            way + move
            for cell, way in ways.items()
            for move in STEPS
            if self.cells.get(beside(cell, move)) == "?" and not widens(beside(cell, move))
        ]
        return min(gambles, key=len, default=self.random.choice("URDL"))


class Drifter:
    """Remembers only its last move. If `lured`, it heads for what it can reach in view."""

    def __init__(self, habit, lured=False, seed=0):
        self.habit, self.lured, self.random = habit, lured, random.Random(seed)
        self.heading = self.random.randrange(4)

    def __call__(self, message):
        view, key = view_of(message), key_of(message)
        turns = {"left-hand": [-1, 0, 1, 2], "right-hand": [1, 0, -1, 2]}.get(self.habit)
        turns = turns or [*self.random.sample([-1, 0, 1], 3), 2]
        moves = ["URDL"[(self.heading + turn) % 4] for turn in turns]
        if self.lured:
            ways = ways_from((0, 0), view, key, moves)
            moves[:0] = [way[0] for cell, way in ways.items() if view[cell] in "*csgCSG"]
        move = next(move for move in moves if is_safe(view[STEPS[move]], key))
        self.heading = "URDL".index(move)
        return f"<answer>{move}</answer>"


def button_masher(seed):
    """Random play that does not even look."""
    draw = random.Random(seed)
    return lambda message: f"<answer>{' '.join(draw.choices('UDLR', k=8))}</answer>"


def play(episode, player):
    """Plays to the end, showing the player each new message and nothing else."""
    message = episode.messages[0]["content"]
    while not episode.done:
        message = episode.step(player(message)).observation
    return episode.score()
