import re
import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

import maze_test
from maze_test import InputError, OptionError, load_task
from maze_test.pacman import check_board
from tests.pacman import solver

BOARD = """\
#######
#P.G.C#
#.###.#
#..O .#
#######"""


def block(text):
    return f"<answer>\n{text}\n</answer>"


def failed(score):
    return re.findall(r"The ([a-z ]+) check failed", "\n".join(score.notes))


@pytest.mark.parametrize(
    "reply",
    [
        block(BOARD),
        f"<answer>{BOARD}</answer>",
        block(f"```\n{BOARD}\n```"),
        block(f"Here it is:\n```text\n{BOARD}\n```"),
        block(textwrap.indent(f"```\n{BOARD}\n```", "  ")),
        block(textwrap.indent(BOARD, "    ")),
        block(textwrap.indent(BOARD, "\t")),
        f"<answer>```{BOARD}```</answer>",
        f"<answer>```\n{BOARD}```</answer>",
        block(f"`{BOARD}`"),
        block(f"Board:\n{BOARD}\n\nP starts at the top."),
        f"<answer>地图如下：\n{textwrap.indent(BOARD, '  ')}</answer>",
        f"{block(BOARD)}\nThe board is between <answer> and </answer>.",
        f"<answer>{textwrap.indent(BOARD, '    ').lstrip()}</answer>",
        block(f"\n  \n{BOARD}\n\n"),
        block(BOARD.replace("\n", "  \n")),
        block(f"```\n{BOARD}\n```").replace("\n", "\r\n"),
        f"A draft:\n{block('###')}\nBetter:\n{block(BOARD)}",
    ],
)
@pytest.mark.parametrize("reader", ["lenient", "strict"])
def test_dressing_is_forgiven(reply, reader):
    score = check_board(reply, 5, 7, reader=reader)
    assert (score.correct, score.reward, score.notes) == (True, 1, ())


@pytest.mark.parametrize(
    "reply",
    [BOARD, "\ufeff" + BOARD, f"<answer>\n{BOARD}", f"### 地图\n{BOARD}\nOK.",
     f"###\n#P#\nNo. Again:\n```\n{BOARD}\n```\nP is at the top."],
)  # fmt: skip
def test_a_board_outside_a_block_loses_the_format_and_under_strict_everything(reply):
    score = check_board(reply, 5, 7)
    assert (score.correct, score.metrics) == (True, {"validity": 1, "format": 0, "progress": 1})
    assert check_board(reply, 5, 7, reader="strict").reward == 0


@pytest.mark.parametrize(
    ("old", "new", "checks", "validity", "reason"),
    [
        ("#.###.#", "#.###. ", ["border"], 0.75, "row 3, column 7 is ' '"),
        ("#.###.#", "..###.#", ["border"], 0.75, "row 3, column 1 is '.'"),
        ("#.###.#", "X.###.#", ["border", "pieces"], 0.5, "unknown symbol 'X'"),
        ("G", ".", ["pieces"], 0.75, "there is no 'G'"),
        ("O", ".", ["pieces"], 0.75, "there is no 'O'"),
        (".", " ", ["pieces"], 0.75, "there is no '.'"),
        ("O ", "OX", ["pieces", "route"], 0.5, "row 4, column 5 is the unknown symbol 'X'"),
        (
            "O ",
            "OP",
            ["pieces", "route"],
            0.5,
            "'P' is 2, not 1 (the second is at row 4, column 5)",
        ),
        ("#.###.#", "hello w", ["border", "pieces", "route"], 0.25, "row 3, column 1 is 'h'"),
        ("#.###.#", "#.###.#\n", ["size", "route"], 0, "the number of rows is 6"),
        ("C", ".", ["pieces", "route"], 0.5, "the number of 'C' is 0, not 1"),
        ("O ", "OG", ["route"], 0.75, "no safe route"),
        ("#.###.#", "#.###.##", ["size"], 0, "row 3 has 8"),
        ("#.###.#", "#.###.#\n#.###.#", ["size"], 0, "the number of rows is 6"),
        ("O .#", "OG#", ["size", "route"], 0, "row 4 has 6"),
    ],
)
@pytest.mark.parametrize("wrap", [block, str])
def test_each_failed_check_is_named(old, new, checks, validity, reason, wrap):
    score = check_board(wrap(BOARD.replace(old, new)), 5, 7)
    assert (failed(score), score.correct, score.metrics["validity"]) == (checks, False, validity)
    assert score.reward == pytest.approx(0.8 * validity + 0.2 * (wrap is block))
    assert reason in score.explain()


@pytest.mark.parametrize(
    "board",
    [BOARD.replace("\n", "\n\n", 1), f"{BOARD}\n\n{BOARD}", "#\n" * 10**6, "#" * 10**6 + "\n#"],
    ids=["gap", "two boards", "tall", "wide"],
)
def test_other_shapes_fail_by_size(board):
    score = check_board(block(board), 5, 7)
    assert ("size" in failed(score), score.reward) == (True, 0.2)


def test_an_extra_row_without_walls_is_not_taken_for_a_remark():
    for board in (f".......\n{BOARD}", f"{BOARD}\nXXXXXXX"):
        assert "size" in failed(check_board(block(board), 5, 7))


def test_a_board_may_be_rows_or_a_file(tmp_path):
    path = tmp_path / "board.txt"
    path.write_text(BOARD, encoding="utf-16")
    assert (
        check_board(path, 5, 7) == check_board(BOARD.split("\n"), 5, 7) == check_board(BOARD, 5, 7)
    )


def test_a_board_smaller_than_any_item_can_be_checked():
    assert check_board("#######\n#P.OCG#\n#######", 3, 7).correct


def test_rows_and_columns_are_not_swapped():
    assert failed(check_board(block(BOARD), 7, 5)) == ["size"]


@pytest.mark.parametrize(
    "reply",
    [None, "", block(""), block("#"), block("I cannot.\nSorry."), block("...\n..."),
     block("# Plan\nDraw walls."), f"<think>{block(BOARD)}", "\ud800\n\ud800"],
    ids=ascii,
)  # fmt: skip
def test_nothing_earns_nothing(reply):
    score = check_board(reply, 5, 7)
    assert (score.status, score.metrics) == (
        "no-answer",
        {"validity": 0, "format": 0, "progress": 0},
    )
    assert score.reward == 0


@pytest.mark.parametrize("rows", [0, -1, 10**30, "5", None])
def test_a_bad_size_is_refused(rows):
    with pytest.raises(OptionError, match="rows must be"):
        check_board(BOARD, rows, 7)


def test_sides_are_drawn_from_7_to_21_unless_given():
    task, narrow = load_task("pacman-build"), load_task("pacman-build", cols=8)
    for side in ("rows", "cols"):
        assert {task.item(seed).metadata[side] for seed in range(300)} == set(range(7, 22))
    assert {narrow.item(seed).metadata["cols"] for seed in range(30)} == {8}


def strict_item(**changes):
    """Asks for exactly what BOARD has, but for the changes."""
    asked = {
        "rows": 5,
        "cols": 7,
        "ghosts": 1,
        "pellets": 1,
        "minRouteLength": 8,
        "minInnerWalls": 3,
    }
    return load_task("pacman-build", strict=True).item(0).to_dict() | {"metadata": asked | changes}


@pytest.mark.parametrize(
    ("changes", "board", "checks"),
    [
        ({}, BOARD, []),
        ({"ghosts": 2}, BOARD, ["ghosts"]),
        ({}, BOARD.replace("P.G", "PGG"), ["ghosts"]),
        ({"pellets": 2}, BOARD, ["pellets"]),
        ({"minRouteLength": 9}, BOARD, ["route length"]),
        ({"minInnerWalls": 4}, BOARD, ["inner walls"]),
        ({}, BOARD.replace("P.G.C", "PG.#C"), ["reachable dots"]),
        ({}, BOARD.replace("P.G.C", "PGO#C").replace("O ", "  "), ["reachable dots"]),
        ({}, BOARD.replace("#.###.#", "#.###.."), ["border"]),
    ],
)
def test_under_strict_any_failed_check_takes_all_validity(changes, board, checks):
    score = maze_test.score(strict_item(**changes), block(board))
    assert (failed(score), score.correct) == (checks, not checks)
    assert score.metrics == {"validity": 0 if checks else 1, "format": 1, "progress": not checks}


@pytest.mark.parametrize(
    ("changes", "board", "causes"),
    [
        ({}, BOARD, []),
        ({}, "", []),
        ({"rows": 6, "ghosts": 2}, BOARD, ["wrong-size"]),
        ({}, BOARD.replace("#.###.#", "#.###.."), ["open-border"]),
        ({}, BOARD.replace("C", "."), ["wrong-pieces"]),
        ({"pellets": 2}, BOARD, ["wrong-pieces"]),
        ({}, BOARD.replace("O ", "O#"), ["no-route"]),
        ({"minRouteLength": 9}, BOARD, ["wrong-length"]),
        ({"minInnerWalls": 4}, BOARD, ["too-few-walls"]),
        ({}, BOARD.replace("P.G.C", "PG.#C"), ["unreachable-dots"]),
    ],
)
def test_the_first_check_that_fails_is_the_cause(changes, board, causes):
    assert maze_test.score(strict_item(**changes), block(board)).likely_causes == causes


def test_a_damaged_item_is_named():
    with pytest.raises(InputError, match="no usable ghosts"):
        maze_test.score(strict_item(ghosts=-1), block(BOARD))


@given(
    rows=st.none() | st.integers(5, 30),
    cols=st.none() | st.integers(5, 30),
    language=st.sampled_from(["en", "zh"]),
    seed=st.integers(0, 2**53 - 1),
)
def test_the_reference_meets_the_numbers_in_the_prompt(seed, **options):
    task = load_task("pacman-build", strict=True, **options)
    item = task.item(seed)
    stated = dict(re.findall(r"^(\d)\. (.*)", item.prompt, re.MULTILINE))
    numbers = {check: list(map(int, re.findall(r"\d+", text))) for check, text in stated.items()}
    rows = item.answer.split("\n")[1:-1]
    inside = "".join(row[1:-1] for row in rows[1:-1])
    cells = solver.cells_of(rows)
    percent, walls = numbers["8"]

    assert [len(rows), *set(map(len, rows))] == numbers["1"]
    assert "".join(rows).count("#") - inside.count("#") == 2 * sum(numbers["1"]) - 4
    assert [inside.count(symbol) for symbol in "GO"] == numbers["5"] + numbers["6"]
    assert len(solver.shortest(rows)) >= numbers["7"][0]
    assert inside.count("#") >= walls
    assert (walls - 1) * 100 < percent * len(inside) <= walls * 100
    assert {at for at in cells if cells[at] in ".O"} <= set(solver.routes_from_pacman(cells))
    assert task.score(item, item.answer).reward == 1
    assert task.score(item, item.prompt).reward == 0
