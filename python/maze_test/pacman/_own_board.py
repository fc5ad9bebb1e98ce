"""The public functions, which work on a user's own board."""

from __future__ import annotations

from maze_test._core import PACMAN_MAX_SIDE, PacmanBrief
from maze_test.pacman._boards import BoardSource, board_text, solve_board
from maze_test.pacman._prompt import LANGUAGES, path_prompt
from maze_test.pacman._scoring import score_drawing, score_moves
from maze_test.task import Reader, Score, reply_text
from maze_test.task.options import READER, THINKING, Integer, Option

_SIDE = Option("side", Integer(1, PACMAN_MAX_SIDE), None, "a side of the board to check")


def solve(board: BoardSource) -> str:
    """Of the shortest safe routes, one that eats the most dots, as a string over `UDLR`.

    `board` is a text, a list of rows or a `pathlib.Path`. A board that is malformed, or has no
    safe route, raises `OptionError`.
    """
    return solve_board(board).moves


def score_route(
    board: BoardSource, reply: str | None, *, reader: Reader = "lenient", thinking: bool = False
) -> Score:
    """Score a reply as `pacman-path` would on this board."""
    text = solve_board(board).text
    prompts = "\n".join(path_prompt(text, language) for language in LANGUAGES)
    return score_moves(
        text,
        reply_text(reply, THINKING.check(thinking)),
        prompts,
        READER.check(reader) == "strict",
        "en",
    )


def check_board(
    text: BoardSource | None,
    rows: int,
    cols: int,
    *,
    reader: Reader = "lenient",
    thinking: bool = False,
) -> Score:
    """Score a drawn board, or a reply that holds one, as `pacman-build` would at this size."""
    rows, cols = _SIDE.check(rows, "rows"), _SIDE.check(cols, "cols")
    reply = reply_text(None if text is None else board_text(text), THINKING.check(thinking))
    return score_drawing(PacmanBrief(rows, cols), reply, "", READER.check(reader) == "strict", "en")
