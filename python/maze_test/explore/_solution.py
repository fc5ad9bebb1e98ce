"""Works an item out, as the careful explorer's turns or as a search of the whole map."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import accumulate

from maze_test.errors import InputError
from maze_test.explore._prompt import numbered_map
from maze_test.explore._stored import Puzzle
from maze_test.task import Worked
from maze_test.task.scene import moved

_UNSEEN = "_"
_MOST_CELLS_WRITTEN = 1600
"""A map of more cells is not written whole in every turn, but only where the turn needs it."""

Position = tuple[int, int]
"""A row and a column, counted from 1."""


class _WrittenMap:
    """What the views have shown so far, as a careful player would note it down."""

    def __init__(self, puzzle: Puzzle) -> None:
        self._rows = [row.replace("@", ".") for row in puzzle.map.rows()]
        self._known = [[_UNSEEN] * len(row) for row in self._rows]
        self._play, self._view = puzzle.start(puzzle.budget), puzzle.setting.view
        self._corners: list[Position] = []
        self._count = 0

    def write(self, way: Sequence[Position], origin: Position) -> tuple[bool, str]:
        """Add the latest view, seen from the start of `way`, and draw the map.

        Give whether the drawing is whole, and the drawing, whose numbers count from `origin`.
        """
        new = self._play.seen(self._count)
        self._count += len(new)
        for row, col in new:
            self._known[row - 1][col - 1] = self._rows[row - 1][col - 1]
        (top, left), (bottom, right) = self._corners = _corners([*self._corners, *new])
        is_whole = (bottom - top + 1) * (right - left + 1) <= _MOST_CELLS_WRITTEN
        row, col = way[0]
        if not is_whole:
            first = max(top, row - self._view), max(left, col - self._view)
            last = min(bottom, row + self._view), min(right, col + self._view)
            (top, left), (bottom, right) = _corners([first, last, *way])
        self._known[row - 1][col - 1] = "@"
        rows = ["".join(line[left - 1 : right]) for line in self._known[top - 1 : bottom]]
        return is_whole, numbered_map(rows, top - origin[0], left - origin[1])

    def walk(self, way: Sequence[Position], moves: str) -> None:
        """Make the moves, and note each cell on their way as bare floor."""
        self._play.take_turn(0, moves)
        for row, col in way:
            self._known[row - 1][col - 1] = "."


def _corners(cells: Sequence[Position]) -> list[Position]:
    rows, cols = zip(*cells, strict=True)
    return [(min(rows), min(cols)), (max(rows), max(cols))]


def answer_block(moves: str) -> str:
    return f"<answer>{' '.join(moves)}</answer>"


def careful_turns(puzzle: Puzzle) -> Iterator[tuple[str, str]]:
    """Give each turn's reasoning and moves, in a run that needs no more moves than par.

    Where cells fade, each turn writes down the map, and reads its moves off it.
    """
    setting, rows = puzzle.setting, puzzle.map.rows()
    # No view shows what lies off the map, so the explorer would seek it for ever.
    if set(rows[0] + rows[-1] + "".join(row[0] + row[-1] for row in rows)) != {"#"}:
        raise InputError("the item's map has a gap in its outer wall, so it cannot be worked out")
    words, names = setting.words["turn"], setting.words["names"]
    sight = setting.view, setting.moves_per_turn
    plans = puzzle.map.careful_turns(*sight, puzzle.map.par(*sight)["tie_break"])
    # Without coordinates, the explorer can only count from where it started.
    top, left = (0, 0) if setting.coordinates else plans[0]["start"]

    def facts(cell: Position) -> dict[str, str]:
        name = names.get(rows[cell[0] - 1][cell[1] - 1], "")
        return {"cell": f"({cell[0] - top}, {cell[1] - left})", "name": name}

    written = _WrittenMap(puzzle) if setting.fades else None
    for plan in plans:
        said = [words["here" if setting.coordinates else "counted"].format(**facts(plan["start"]))]
        if sighted := [words["thing"].format(**facts(cell)) for cell in plan["sighted"]]:
            said.append(words["seen"].format(words["comma"].join(sighted)))
        said.append(words[plan["aim"]].format(**facts(plan["target"])))
        moves, distance = plan["moves"], plan["distance"]
        way = words["whole" if len(moves) == distance else "part"]
        said.append(way.format(moves=" ".join(moves), distance=distance, count=len(moves)))
        if written is None:
            yield setting.words["space"].join(said), moves
            continue
        cells = list(accumulate(moves, moved, initial=plan["start"]))
        is_whole, drawn = written.write(cells, (top, left))
        written.walk(cells, moves)
        here, *reasons, conclusion = said
        steps = (
            f"{move} {facts(cell)['cell']}" for move, cell in zip(moves, cells[1:], strict=True)
        )
        lines = (
            [here, words["map" if is_whole else "part-of-map"].format(unseen=_UNSEEN)],
            [f"```\n{drawn}\n```"],
            [*reasons, words["along"].format(words["comma"].join(steps)), conclusion],
        )
        yield "\n".join(map(setting.words["space"].join, lines)), moves


def explored_route(puzzle: Puzzle) -> Worked:
    """Join the careful explorer's turns in one reply. Each uses only the views up to then."""
    turns, line = list(careful_turns(puzzle)), puzzle.setting.words["turn"]["numbered"]
    steps = (line.format(number, said) for number, (said, _) in enumerate(turns, 1))
    return Worked("\n".join(steps), answer_block("".join(moves for _, moves in turns)))


def searched_route(puzzle: Puzzle) -> Worked:
    """Write out a breadth-first search from the start to each key in turn, and then to the goal."""
    words, names = puzzle.setting.words["search"], puzzle.setting.words["names"]
    rows, lines = puzzle.map.rows(), [words["method"]]
    for leg in puzzle.map.legs():
        [(start, _)], *layers = leg["layers"]
        lines += ["", words["start"].format(cell=start)]
        lines += (
            f"{distance}: " + ", ".join(f"{cell} {move}" for cell, move in layer)
            for distance, layer in enumerate(layers, 1)
        )
        row, col = target = layers[-1][-1][0]
        symbol, moves = rows[row - 1][col - 1], leg["moves"]
        lines.append(words["found"].format(name=names[symbol], cell=target))
        lines.append(words["back"].format(back=" ".join(moves[::-1]), moves=" ".join(moves)))
        if symbol.isalpha():
            lines.append(words["key"].format(door=names[symbol.upper()]))
    return Worked("\n".join(lines), answer_block(puzzle.map.route()))
