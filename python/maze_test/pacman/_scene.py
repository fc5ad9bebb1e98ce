"""Describes boards and routes for the pictures."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from itertools import accumulate
from textwrap import dedent
from typing import Any

from maze_test._core import PACMAN_MAX_SIDE, PacmanGame, pacman_replay, pacman_solve
from maze_test.pacman._prompt import CATALOGUES
from maze_test.pacman._scoring import BOARD
from maze_test.pacman._stored import with_board
from maze_test.replies import read_answer, read_route
from maze_test.task import Item
from maze_test.task.drawing import image_of
from maze_test.task.scene import (
    WALL,
    Cell,
    Event,
    Fault,
    Layer,
    Look,
    Mark,
    Route,
    Scene,
    Step,
    circle,
    moved,
)

_ICONS = {
    "cherry": (
        Layer("M7 14Q10 6 17 2.5Q15 8 17 14", "", "#1a9150", 1.8),
        Layer(circle(7, 16, 4.6)),
        Layer(circle(16.8, 17, 4.6)),
    ),
    "ghost": (
        Layer("M3.5 21.5L3.5 11C3.5 -0.3 20.5 -0.3 20.5 11L20.5 21.5L16.3 18L12 21.5L7.7 18Z"),
        Layer(circle(8.7, 10.5, 2.2) + circle(15.3, 10.5, 2.2), "paper", ""),
    ),
    "pacman": (
        Layer("M12 12L20.2 6.3C15 -1.5 2 2 2 12C2 22 15 25.5 20.2 17.7Z"),
        Layer(circle(11.5, 6.8, 1.3), "ink", ""),
    ),
    "pellet": (
        Layer("M12 2L15 8.8L22.3 9.5L16.8 14.4L18.4 21.6L12 17.8L5.6 21.6L7.2 14.4L1.7 9.5L9 8.8Z"),
    ),
}
_LOOKS = {
    "P": ("pacman", "yellow"),
    "C": ("cherry", "red"),
    "G": ("ghost", "purple"),
    "O": ("pellet", "blue"),
    ".": ("dot", "orange"),
    "?": ("diamond", "pink"),
}
_FOOD = ("dot", "pellet")

Words = Mapping[str, Any]


def path_scene(item: Item, reply: str | None, strict: bool) -> Scene:
    """Describe the board with the reply's route, or with the reference route if it has none."""
    solved = with_board(item, pacman_solve)
    board, best = solved.text, solved.moves
    given = "" if reply is None else read_route(reply, item.prompt, strict)[1].moves
    game = pacman_replay(board, given or best)
    language = CATALOGUES.language_in(item.options)
    words, scene = CATALOGUES[language]["scene"], _board_scene(board.split("\n"), language)

    (start,) = (mark for mark in scene.marks if mark.look.shape == "pacman")
    cells = _cells(start.cell, game.moves[: game.made])
    if game.ending not in ("cherry", "short"):
        cells.append(cells[-1])  # the move that lost the game is shown, as a blocked one
    steps = partial(_steps, scene, game, cells, words)
    route = Route(start.look, game.moves[: len(cells) - 1], lambda: cells, words["gauges"], steps)
    faults = list(_faults(game, cells, words))
    guide = _cells(start.cell, best) if faults else []
    if reply is not None and not given:
        faults = [Fault(words["noMoves"], 0, 0)]
    return scene._replace(route=route, faults=faults, guide=guide)


def path_image(item: Item) -> bytes:
    return image_of(_board_scene(with_board(item, pacman_solve).text.split("\n"), "en"))


def build_scene(item: Item, reply: str | None, strict: bool) -> Scene | None:
    """Describe the reply's board as it was drawn, ragged or not, or else the reference board."""
    text = item.answer if reply is None else reply
    board = read_answer(text, item.prompt, BOARD, strict).value or ""
    rows = [row.rstrip() for row in dedent(board).rstrip().lstrip("\n").split("\n")]
    width = max(map(len, rows))
    if not width or max(width, len(rows)) > PACMAN_MAX_SIDE:
        return None
    scene = _board_scene([row.ljust(width) for row in rows], CATALOGUES.language_in(item.options))
    return scene._replace(is_answer=reply is None)


def _board_scene(rows: Sequence[str], language: str) -> Scene:
    labels = CATALOGUES[language]["scene"]["labels"]
    looks = {
        symbol: Look(
            labels[symbol], symbol, shape, colour, icon=_ICONS.get(shape, ()), turns=symbol == "P"
        )
        for symbol, (shape, colour) in _LOOKS.items()
    }
    marks = [
        Mark((row, col), looks.get(symbol, looks["?"]))
        for row, line in enumerate(rows)
        for col, symbol in enumerate(line)
        if symbol not in (WALL, " ")
    ]
    return Scene(rows, [str(col + 1) for col in range(len(rows[0]))], marks, language)


def _cells(start: Cell, moves: str) -> list[Cell]:
    return list(accumulate(moves, moved, initial=start))


def _steps(scene: Scene, game: PacmanGame, cells: Sequence[Cell], words: Words) -> Iterator[Step]:
    """Yield the state after each move, with what was eaten and how the game ended."""
    food = {mark.cell: at for at, mark in enumerate(scene.marks) if mark.look.shape in _FOOD}
    (start,) = (at for at, mark in enumerate(scene.marks) if mark.cell == cells[0])
    for move, cell in enumerate(cells):
        eaten, events = food.pop(cell, None), []
        if eaten is not None:
            shape = scene.marks[eaten].look.shape
            events.append(Event(words["events"][shape], "minor" if shape == "dot" else "good"))
        if move == len(cells) - 1:
            tone: Any = "good" if game.ending == "cherry" else "bad"
            events.append(Event(words["events"][game.ending], tone))
        readings = scene.cell_name(cell), f"{game.dots - len(food)} / {game.dots}", game.shortest
        yield Step(readings, events, eaten if move else start)


def _faults(game: PacmanGame, cells: Sequence[Cell], words: Words) -> Iterator[Fault]:
    last = len(cells) - 1
    if game.ending != "cherry":
        hit = None if game.ending == "short" else moved(cells[-1], game.moves[game.made])
        yield Fault(words["events"][game.ending], last, last, hit)
    elif len(game.moves) > game.shortest:
        text = words["longer"].format(given=len(game.moves), best=game.shortest)
        move = min(game.direct + 1, game.made)
        yield Fault(text, move, move, stretch=game.made > game.shortest)
