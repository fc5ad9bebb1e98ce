import pickle
import textwrap

import pytest

import maze_test
from maze_test import OptionError, load_task
from maze_test.pacman import check_board, score_route, solve
from tests.command import error_of, json_of, output_of
from tests.pacman import solver

BOARD = "#######\n#P.G.C#\n#.###.#\n#..O .#\n#######\n"
BEST = "DDRRRRUU"
PATH = ("--task", "pacman-path")


def test_the_published_example(vectors):
    path = vectors / "pacman_example.txt"
    text = path.read_text()
    moves = solve(text)
    assert len(moves) == len(solver.shortest(text.split())) == 17
    assert solve(path) == moves
    score = score_route(text, f"<answer>{moves}</answer>")
    assert (score.correct, score.metrics["dots"]) == (True, 16 / (text.count(".") + 1))
    assert score_route(text, "D4 R6").first_error["hit"] == "ghost"
    assert check_board(text, 11, 13).correct
    assert output_of("answer", *PATH, "--board", path) == f"<answer>{moves}</answer>\n"


@pytest.mark.parametrize(
    "board",
    [
        BOARD.splitlines(),
        tuple(BOARD.splitlines(keepends=True)),
        "\ufeff" + BOARD.replace("\n", "\r\n"),
        BOARD.replace("\n", "\r"),
        BOARD.replace("\n", " \t\n", 2),
        "\n\n" + textwrap.indent(BOARD, "    ") + "  \n",
        f"```text\n{BOARD}```\n",
        f"\ufeff```\n{BOARD}```",
    ],
)
def test_boards_as_people_keep_them(board):
    assert solve(board) == BEST
    assert load_task("pacman-path", board=board).options["board"] == BOARD.splitlines()


@pytest.mark.parametrize(
    ("board", "message"),
    [
        (BOARD.replace("#.###.#", "#.##.#"), "line 3, column 7: ragged.* 6 cells.* have 7"),
        (BOARD.replace("#.###.#", "#.####.#"), "line 3, column 8: ragged"),
        (BOARD[1:], "line 1, column 7: ragged"),
        (BOARD.replace("\n", "\n\n", 1), "line 2, column 1: ragged"),
        (BOARD.replace("O", "P"), "line 4, column 4: a second P; the first is at line 2, column 2"),
        (BOARD.replace("O", "C"), "line 4, column 4: a second C"),
        (BOARD.replace("O", "0"), "line 4, column 4: unknown symbol '0'"),
        (BOARD.lower(), "line 2, column 2: unknown symbol 'p'"),
        (BOARD.replace("O", "\x1b"), r"line 4, column 4: unknown symbol '\\u\{1b\}'"),
        (BOARD.replace("O", "\ud800"), "line 4, column 4: unknown symbol"),
        ("```\n\n" + textwrap.indent(BOARD.replace("O", "豆"), "  "), "line 6, column 6: unknown"),
        (BOARD.replace("P", "."), "has no P"),
        (BOARD.replace("C", "."), "has no C"),
        (BOARD.replace("O", "G"), "no safe route"),
        (" \n", "empty"),
        ("P" + "." * 1000 + "C", "1002 columns, and the limit is 1001"),
        ("boards/one.txt", "give a file as a pathlib.Path"),
        (b"PC", "a board is a text"),
        (None, "a board is a text"),
    ],
    ids=lambda value: ascii(value)[:30],
)
def test_a_bad_board_gets_its_line_and_column(board, message):
    with pytest.raises(OptionError, match=message):
        solve(board)
    with pytest.raises(OptionError, match=message):
        score_route(board, "")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_an_item_outlives_its_file(tmp_path, encoding):
    path = tmp_path / "board.txt"
    path.write_text(BOARD, encoding=encoding, newline="\r\n")
    task = load_task("pacman-path", board=str(path))
    assert task == load_task("pacman-path", board=path)
    path.unlink()
    item = task.item(3)
    assert load_task(item.task, **item.options).item(3) == item
    assert pickle.loads(pickle.dumps(task)) == task
    assert maze_test.score(item.to_dict(), BEST).correct


def test_a_board_refuses_options_that_it_would_ignore():
    with pytest.raises(OptionError, match="ghosts shapes a generated board"):
        load_task("pacman-path", board=BOARD, ghosts=2)


def test_the_command_asks_solves_and_scores_on_a_file(tmp_path):
    path = tmp_path / "board.txt"
    path.write_text(BOARD)
    assert BOARD in output_of("question", *PATH, "--board", path, "--lang", "zh")
    assert json_of("answer", *PATH, "--board", "-", stdin=BOARD)["metadata"]["length"] == 8
    score = json_of("score", *PATH, "--board", path, "--reply", "-", stdin="<answer>RR</answer>")
    assert (score["reward"], score["firstError"]["hit"]) == (0.15, "ghost")
    path.write_text(BOARD.replace("O", "P"))
    assert f"{path}: line 4, column 4" in error_of("answer", *PATH, "--board", path)
    assert error_of("answer", *PATH, "--board", "no.txt").startswith(
        "maze-test: cannot read no.txt"
    )


def test_the_command_checks_a_drawn_board(tmp_path):
    path = tmp_path / "board.txt"
    path.write_text(BOARD)
    build = (
        "score",
        "--task",
        "pacman-build",
        "--exact=false",
        "--board",
        path,
        "--rows",
        5,
        "--cols",
    )
    assert json_of(*build, 7)["correct"]
    assert "The size check failed" in output_of(*build, 8)
