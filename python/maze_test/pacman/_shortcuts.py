"""Replies that skip the work, for `maze-test audit`."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from maze_test.pacman._boards import solve_board
from maze_test.pacman._path import play
from maze_test.task import Item, Shortcut

_FIXED_ROUTES_TRIED = 20
_FITTING_CELLS = 2_000_000
_STEPS = {"U": (-1, 0), "D": (1, 0), "L": (0, -1), "R": (0, 1)}


def path_shortcuts(examples: Sequence[Item]) -> dict[str, Shortcut]:
    fixed = _block(_best_fixed_route(examples))
    return {
        "fixed route": lambda item: fixed,
        "straight at the cherry": lambda item: _block(_straight_walk(item.metadata["board"])),
        "ignore ghosts": lambda item: _block(_ghostless_route(item.metadata["board"])),
    }


def build_shortcuts(examples: Sequence[Item]) -> dict[str, Shortcut]:
    sizes = Counter((item.metadata["rows"], item.metadata["cols"]) for item in examples)
    [(size, _)] = sizes.most_common(1)
    of_that_size = [it for it in examples if (it.metadata["rows"], it.metadata["cols"]) == size]
    pieces = Counter(map(_pieces, of_that_size))
    fixed = max(of_that_size, key=lambda item: pieces[_pieces(item)]).answer
    return {
        "fixed board": lambda item: fixed,
        "empty room": lambda item: _room(item, walls=0),
        "piled walls": lambda item: _room(item, item.metadata.get("minInnerWalls", 0)),
    }


def _block(text: str) -> str:
    return f"<answer>{text}</answer>"


def _best_fixed_route(examples: Sequence[Item]) -> str:
    """Of the commonest reference routes, the one that is valid on most of the examples."""
    boards = ["\n".join(item.metadata["board"]) for item in examples]
    boards = boards[: 1 + _FITTING_CELLS // (_FIXED_ROUTES_TRIED * len(boards[0]))]
    routes = Counter(
        item.answer.removeprefix("<answer>").removesuffix("</answer>") for item in examples
    )
    return max(
        (route for route, _ in routes.most_common(_FIXED_ROUTES_TRIED)),
        key=lambda route: sum(play(board, route).ending == "cherry" for board in boards),
    )


def _find(rows: Sequence[str], symbol: str) -> tuple[int, int]:
    return divmod("".join(rows).index(symbol), len(rows[0]))


def _straight_walk(rows: Sequence[str]) -> str:
    """Steps nearer to the cherry, by a free cell if there is one, and never turns away."""
    (row, col), (to_row, to_col) = _find(rows, "P"), _find(rows, "C")
    moves = []
    while (row, col) != (to_row, to_col):
        ways = [
            (rows[row + down][col + right] in "#G", -gap, letter)
            for letter, (down, right) in _STEPS.items()
            if (gap := down * (to_row - row) + right * (to_col - col)) > 0
        ]
        moves.append(min(ways)[-1])
        row, col = row + _STEPS[moves[-1]][0], col + _STEPS[moves[-1]][1]
    return "".join(moves)


def _ghostless_route(rows: Sequence[str]) -> str:
    """A ghost's cell holds no dot, so a tie between routes goes to one that passes it by."""
    # The frame keeps a ghost at the edge from turning into a blank margin.
    frame = "#" * (len(rows[0]) + 2)
    return solve_board([frame, *(f"#{row}#".replace("G", " ") for row in rows), frame]).moves


def _pieces(item: Item) -> tuple[int, int]:
    return item.metadata.get("ghosts", 1), item.metadata.get("pellets", 1)


def _room(item: Item, walls: int) -> str:
    """The asked size and pieces, with P and C far apart and `walls` piled up at the bottom."""
    height, width = item.metadata["rows"] - 2, item.metadata["cols"] - 2
    ghosts, pellets = _pieces(item)
    cells = f"P.{'O' * pellets}".ljust(height * width - walls - ghosts - 1) + "C"
    cells += "G" * ghosts + "#" * walls
    inside = [f"#{cells[start : start + width]}#" for start in range(0, len(cells), width)]
    return _block("\n".join(["", "#" * (width + 2), *inside, "#" * (width + 2), ""]))
