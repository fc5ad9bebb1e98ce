"""Replies that skip the work: routes that never search, and boards that follow a recipe."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import islice, product
from typing import Any

from maze_test._core import pacman_forks, pacman_replay, pacman_walk
from maze_test.pacman._own_board import solve_board
from maze_test.pacman._stored import brief_of
from maze_test.task import Item, Shortcut
from maze_test.task.scene import OFFSETS, Cell, moved

_FIXED_ROUTES_TRIED = 20
_FITTING_CELLS = 2_000_000
_HABITS = (
    "left hand",
    "right hand",
    "greedy walk",
    "contrary start",
    "greedy from the cherry",
    "random walk",
)


def path_shortcuts(examples: Sequence[Item]) -> dict[str, Shortcut]:
    fixed = _block(_best_fixed_route(examples))
    return {
        "fixed route": lambda item: fixed,
        "straight at the cherry": lambda item: _block(_straight_walk(item.metadata["board"])),
        "ignore ghosts": lambda item: _block(_ghostless_route(item.metadata["board"])),
        **{habit: partial(_walk, habit, False) for habit in _HABITS},
        **{f"{habit}, loops erased": partial(_walk, habit, True) for habit in _HABITS},
        "nearest fork": partial(_by_forks, False, False),
        "nearest fork, from both ends": partial(_by_forks, False, True),
        "counted fork": partial(_by_forks, True, False),
        "counted fork, from both ends": partial(_by_forks, True, True),
    }


def _block(text: str) -> str:
    return f"<answer>{text}</answer>"


def _find(rows: Sequence[str], symbol: str) -> Cell:
    return divmod("".join(rows).index(symbol), len(rows[0]))


def _walk(habit: str, erase_loops: bool, item: Item) -> str:
    # A walk that comes back to its start leaves no move, and any move earns the format.
    return _block(pacman_walk("\n".join(item.metadata["board"]), habit, erase_loops) or "U")


def _by_forks(counted: bool, both_ends: bool, item: Item) -> str:
    board = "\n".join(item.metadata["board"])
    return _block(pacman_forks(board, counted=counted, both_ends=both_ends))


def _best_fixed_route(examples: Sequence[Item]) -> str:
    """Pick, of the commonest reference routes, the one that is valid on the most examples."""
    boards = ["\n".join(item.metadata["board"]) for item in examples]
    boards = boards[: 1 + _FITTING_CELLS // (_FIXED_ROUTES_TRIED * len(boards[0]))]
    routes = Counter(
        item.answer.removeprefix("<answer>").removesuffix("</answer>") for item in examples
    )
    return max(
        (route for route, _ in routes.most_common(_FIXED_ROUTES_TRIED)),
        key=lambda route: sum(pacman_replay(board, route).ending == "cherry" for board in boards),
    )


def _straight_walk(rows: Sequence[str]) -> str:
    """Step nearer to the cherry, by a free cell if there is one, and never turn away."""
    (row, col), (to_row, to_col) = _find(rows, "P"), _find(rows, "C")
    moves = []
    while (row, col) != (to_row, to_col):
        ways = [
            (rows[row + down][col + right] in "#G", -gap, letter)
            for letter, (down, right) in OFFSETS.items()
            if (gap := down * (to_row - row) + right * (to_col - col)) > 0
        ]
        moves.append(min(ways)[-1])
        row, col = moved((row, col), moves[-1])
    return "".join(moves)


def _ghostless_route(rows: Sequence[str]) -> str:
    """Solve the board with its ghosts replaced by empty floor."""
    # The frame keeps a ghost at the edge from turning into a blank margin.
    frame = "#" * (len(rows[0]) + 2)
    return solve_board([frame, *(f"#{row}#".replace("G", " ") for row in rows), frame]).moves


# A recipe for a board lists its open cells, counted from 0 inside the border, from P to C.
Metadata = dict[str, Any]
"""An item's metadata, all of which its prompt states."""
Pattern = Callable[[int, int], list[Cell]]
"""For a height and a width, the cells that are open, in the order of a walk through them."""


def build_shortcuts(examples: Sequence[Item]) -> dict[str, Shortcut]:
    sizes = Counter((item.metadata["rows"], item.metadata["cols"]) for item in examples)
    [(size, _)] = sizes.most_common(1)
    of_that_size = [it for it in examples if (it.metadata["rows"], it.metadata["cols"]) == size]
    pieces = Counter(_pieces(item.metadata) for item in of_that_size)
    fixed = max(of_that_size, key=lambda item: pieces[_pieces(item.metadata)]).answer
    recipes: dict[str, Callable[[Metadata], list[Cell]]] = {
        "empty room": lambda asked: _room(*_inside(asked)),
        "piled walls": _room_above_walls,
        "snake": partial(_corridor, _snake),
        "spiral": partial(_corridor, _spiral),
        "comb": lambda asked: _comb(*_inside(asked)),
        "measured detour": _detour,
    }
    found: dict[str, Shortcut] = {"fixed board": lambda item: fixed}
    found |= {name: partial(_drawn_by, recipe) for name, recipe in recipes.items()}
    if "given" in examples[0].metadata:
        found["one pass"] = lambda item: _block(f"\n{brief_of(item).one_pass() or '#'}\n")
    return found


def _pieces(asked: Metadata) -> tuple[int, int]:
    return asked.get("ghosts", 1), asked.get("pellets", 1)


def _inside(asked: Metadata) -> tuple[int, int]:
    return asked["rows"] - 2, asked["cols"] - 2


def _given_rows(asked: Metadata) -> list[str]:
    return [row[1:-1] for row in asked.get("given", [])[1:-1]]


def _room(height: int, width: int) -> list[Cell]:
    return list(product(range(height), range(width)))


def _room_above_walls(asked: Metadata) -> list[Cell]:
    cells = _room(*_inside(asked))
    return cells[: len(cells) - asked.get("minInnerWalls", 0) - _pieces(asked)[0]]


def _snake(height: int, width: int) -> list[Cell]:
    cells = []
    for row in range(height):
        line = [(row, col) for col in range(width)][:: 1 if row % 4 < 2 else -1]
        cells += line[-1:] if row % 2 else line
    return cells


def _spiral(height: int, width: int) -> list[Cell]:
    cells, (down, right) = [(0, 0)], (0, 1)
    for leg in range(height + width):
        moves = (height if leg % 2 else width) - 1 - 2 * (max(leg - 1, 0) // 2)
        row, col = cells[-1]
        cells += [(row + down * step, col + right * step) for step in range(1, moves + 1)]
        if moves < 2:
            break
        down, right = right, -down
    return cells


def _comb(height: int, width: int) -> list[Cell]:
    """List the cells of a comb, from the tip of the first tooth to that of the last."""
    cells = [(row, col) for row, col in _room(height, width) if row == 0 or col % 2 == 0]
    return sorted(cells, key=lambda cell: (cell[1], cell[0] if cell[1] else -cell[0]))


def _corridor(pattern: Pattern, asked: Metadata) -> list[Cell]:
    """Follow a pattern no further than is asked, unless it must pass given cells."""
    cells = pattern(*_inside(asked))
    moves = max(asked.get("minRouteLength", 0), _pieces(asked)[1] + 2)
    return cells if "given" in asked else cells[: moves + 1]


def _detour(asked: Metadata) -> list[Cell]:
    """Go from P to C by three sides of a rectangle, so deep that they have the asked length."""
    height, width = _inside(asked)
    start, end, moves = (0, 0), (0, width - 1), asked.get("minRouteLength", 0) + 1
    if given := _given_rows(asked):
        start, end, moves = _find(given, "P"), _find(given, "C"), asked["routeLength"]
    depth = max(0, moves - abs(start[0] - end[0]) - abs(start[1] - end[1])) // 2
    rows, cols = zip(start, end, strict=True)
    corners = [
        *([(row, start[1]), (row, end[1])] for row in (max(rows) + depth, min(rows) - depth)),
        *([(start[0], col), (end[0], col)] for col in (max(cols) + depth, min(cols) - depth)),
    ]
    fitting = (pair for pair in corners if 0 <= pair[0][0] < height and 0 <= pair[0][1] < width)
    return [start, *_cells_through([start, *next(fitting, []), end])]


def _cells_through(corners: Sequence[Cell]) -> Iterator[Cell]:
    """Yield the cells after the first corner, going up or down before going sideways."""
    row, col = corners[0]
    for to_row, to_col in corners[1:]:
        while (row, col) != (to_row, to_col):
            if row != to_row:
                row += 1 if to_row > row else -1
            else:
                col += 1 if to_col > col else -1
            yield row, col


def _drawn_by(recipe: Callable[[Metadata], list[Cell]], item: Item) -> str:
    """Open a recipe's cells in solid wall, join the given cells to them, and add the pieces."""
    asked = item.metadata
    height, width = _inside(asked)
    ghosts, pellets = _pieces(asked)
    cells, kept = recipe(asked), _given_cells(asked)
    if kept:
        for cell in (cell for cell, symbol in kept.items() if symbol != "#"):
            nearest = min(cells, key=lambda it: abs(it[0] - cell[0]) + abs(it[1] - cell[1]))
            cells += _cells_through([nearest, cell])
    else:
        # A room has no wall for a ghost to replace, so its ghosts take the last cells.
        cells = cells[: height * width - ghosts]
        kept = {cells[0]: "P", cells[1]: ".", cells[-1]: "C"}
    board = dict.fromkeys(_room(height, width), "#") | dict.fromkeys(cells, " ") | kept
    free = [cell for cell in board if cell not in kept]
    board |= dict.fromkeys(islice((it for it in cells if it not in kept), pellets), "O")
    spare = sorted(free, key=lambda cell: (board[cell] == "#", cell), reverse=True)
    board |= dict.fromkeys(spare[:ghosts], "G")
    inside = "".join(board.values())
    rows = [f"#{inside[start : start + width]}#" for start in range(0, len(inside), width)]
    return "\n".join(["<answer>", "#" * (width + 2), *rows, "#" * (width + 2), "</answer>"])


def _given_cells(asked: Metadata) -> dict[Cell, str]:
    return {
        (row, col): symbol
        for row, line in enumerate(_given_rows(asked))
        for col, symbol in enumerate(line)
        if symbol != "?"
    }
