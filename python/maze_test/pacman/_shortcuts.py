"""Replies to `pacman-path` that skip the work, for `maze-test audit`."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from functools import partial

from maze_test._core import pacman_replay, pacman_walk
from maze_test.pacman._boards import find_symbol, solve_board
from maze_test.task import Item, Shortcut
from maze_test.task.scene import OFFSETS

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
    }


def _block(text: str) -> str:
    return f"<answer>{text}</answer>"


def _walk(habit: str, erase_loops: bool, item: Item) -> str:
    # A walk that comes back to its start leaves no move, and any move earns the format.
    return _block(pacman_walk("\n".join(item.metadata["board"]), habit, erase_loops) or "U")


def _best_fixed_route(examples: Sequence[Item]) -> str:
    """Of the commonest reference routes, the one that is valid on most of the examples."""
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
    """Steps nearer to the cherry, by a free cell if there is one, and never turns away."""
    (row, col), (to_row, to_col) = find_symbol(rows, "P"), find_symbol(rows, "C")
    moves = []
    while (row, col) != (to_row, to_col):
        ways = [
            (rows[row + down][col + right] in "#G", -gap, letter)
            for letter, (down, right) in OFFSETS.items()
            if (gap := down * (to_row - row) + right * (to_col - col)) > 0
        ]
        moves.append(min(ways)[-1])
        row, col = row + OFFSETS[moves[-1]][0], col + OFFSETS[moves[-1]][1]
    return "".join(moves)


def _ghostless_route(rows: Sequence[str]) -> str:
    """A ghost's cell holds no dot, so a tie between routes goes to one that passes it by."""
    # The frame keeps a ghost at the edge from turning into a blank margin.
    frame = "#" * (len(rows[0]) + 2)
    return solve_board([frame, *(f"#{row}#".replace("G", " ") for row in rows), frame]).moves
