"""Reads, solves and scores a user's own board."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence

from maze_test._core import PACMAN_MAX_SIDE, PacmanBrief, PacmanSolved, pacman_solve
from maze_test._util.files import STDIN, read_text
from maze_test.errors import InputError, OptionError
from maze_test.pacman._prompt import LANGUAGES, path_prompt
from maze_test.pacman._scoring import score_drawing, score_moves
from maze_test.pacman._stored import plain_text
from maze_test.task import Reader, Score, reply_text
from maze_test.task.options import READER, THINKING, Integer, Option, describe

BoardSource = str | Sequence[str] | os.PathLike[str]

_SIDE = Option("side", Integer(1, PACMAN_MAX_SIDE), None, "a side of the board to check")
_FENCE = re.compile(r"^[ \t]*(?:```|~~~)[`~]*[\w-]*[ \t]*$", re.MULTILINE)
_FILE_NAME = re.compile(r"[^#\r\n]+\.[a-z]{2,4}")
_MOST_CHARACTERS = 4 * PACMAN_MAX_SIDE**2


def solve(board: BoardSource) -> str:
    """Find a shortest safe route that eats the most dots, as a string over `UDLR`.

    `board` is a text, a list of rows or a `pathlib.Path`. A board that is malformed, or has no
    safe route, raises `OptionError`.
    """
    return solve_board(board).moves


def score_route(
    board: BoardSource, reply: str | None, *, reader: Reader = "lenient", thinking: bool = False
) -> Score:
    """Score a reply as `pacman-path` would on this board."""
    text = solve_board(board).text
    # The reader passes over a copy of the prompt, whose language is unknown here.
    prompts = "\n".join(path_prompt(text, language) for language in LANGUAGES)
    reply = reply_text(reply, THINKING.check(thinking))
    return score_moves(text, reply, prompts, READER.check(reader) == "strict", "en")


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
    reply = reply_text(None if text is None else _text_of(text), THINKING.check(thinking))
    return score_drawing(PacmanBrief(rows, cols), reply, "", READER.check(reader) == "strict", "en")


def solve_board(board: object) -> PacmanSolved:
    """Read and solve a `BoardSource`."""
    if isinstance(board, os.PathLike):
        return solve_file(os.fspath(board))
    text = _text_of(board)
    if _FILE_NAME.fullmatch(text):
        raise OptionError(f"{describe(text)} is not a board: give a file as a pathlib.Path")
    # Fences are blanked, not removed, so that a message has the text's own line number.
    return pacman_solve(_FENCE.sub("", plain_text(text).lstrip("\ufeff")))


def solve_file(path: str) -> PacmanSolved:
    """Read and solve the board in a file, and name the file in any refusal."""
    text = _file_text(path)
    try:
        return solve_board(text)
    except OptionError as error:
        raise OptionError(f"{'standard input' if path == STDIN else path}: {error}") from None


def _text_of(board: object) -> str:
    if isinstance(board, str):
        return board
    if isinstance(board, os.PathLike):
        return _file_text(os.fspath(board))
    if isinstance(board, Sequence) and all(isinstance(row, str) for row in board):
        return "\n".join(row.rstrip("\r\n") for row in board)
    raise OptionError(f"a board is a text, a list of rows or a path, not {describe(board)}")


def _file_text(path: str) -> str:
    try:
        return read_text(path, _MOST_CHARACTERS)
    except InputError as error:
        raise OptionError(str(error)) from None
