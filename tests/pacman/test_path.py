import json
import pickle

import pytest

import maze_test
from maze_test import InputError, load_task
from maze_test.pacman import score_route
from maze_test.pictures import scene_of

BOARD = """\
#######
#P.G.C#
#.###.#
#..O .#
#######
"""
BEST = "DDRRRRUU"


def block(text):
    return f"<answer>{text}</answer>"


@pytest.mark.parametrize(
    ("moves", "validity", "dots", "efficiency", "progress"),
    [
        (BEST, 1, 6 / 8, 1, 1),
        ("RL" + BEST, 1, 7 / 8, 8 / 10, 0),
        ("RLRL" + BEST, 1, 7 / 8, 8 / 12, 0),
        (BEST + "L", 1, 6 / 8, 8 / 9, 8 / 9),
        (BEST + "UUUU", 1, 6 / 8, 8 / 12, 8 / 12),
        ("DDRLRRRRUU", 1, 6 / 8, 8 / 10, 3 / 10),
        ("DDRU" + BEST, 0, 0, 0, 3 / 8),
        ("RRRR", 0, 0, 0, 0),
        ("U" + BEST, 0, 0, 0, 0),
        (BEST[:-1], 0, 0, 0, 7 / 8),
    ],
)
def test_metrics_and_their_weights(moves, validity, dots, efficiency, progress):
    score, correct = score_route(BOARD, block(moves)), progress == 1
    assert score.metrics == {
        "progress": progress,
        "validity": validity,
        "dots": dots,
        "efficiency": efficiency,
        "format": 1,
    }
    assert score.reward == pytest.approx(0.35 * validity + 0.25 * (dots + efficiency) + 0.15)
    assert (score.status, score.correct, bool(score.notes)) == ("complete", correct, not correct)


def test_any_shortest_route_is_correct_and_dots_break_the_tie():
    rich, poor = (score_route("P.\n C", block(moves)) for moves in ("RD", "DR"))
    assert (rich.correct, rich.reward) == (True, 1)
    assert (poor.correct, poor.reward) == (True, 0.75)


def test_a_board_without_dots_can_earn_everything():
    assert score_route("P C", block("RR")).reward == 1


@pytest.mark.parametrize(
    ("board", "moves", "note", "error"),
    [
        (BOARD, "RR", "Move 2 (right from row 2, column 3) hits a ghost at row 2, column 4.",
         {"move": 2, "direction": "right", "row": 2, "col": 4, "hit": "ghost"}),
        (BOARD, "DDD", "Move 3 (down from row 4, column 2) hits a wall at row 5, column 2.",
         {"move": 3, "direction": "down", "row": 5, "col": 2, "hit": "wall"}),
        ("PC", "U", "Move 1 (up from row 1, column 1) leaves the board.",
         {"move": 1, "direction": "up", "row": 0, "col": 1, "hit": "edge"}),
        (BOARD, "DD",
         "The route ends after move 2, at row 4, column 2, without reaching the cherry.", None),
    ],
)  # fmt: skip
def test_a_failed_route_names_the_move_the_cell_and_what_it_hit(board, moves, note, error):
    score = pickle.loads(pickle.dumps(score_route(board, block(moves))))
    assert (score.notes, score.first_error) == ((note,), error)
    assert note in score.explain()


@pytest.mark.parametrize(
    ("board", "moves", "causes"),
    [
        (BOARD, BEST, []),
        (BOARD, "", []),
        (BOARD, "DDD", ["hit-wall"]),
        (BOARD, "RR", ["hit-ghost"]),
        ("PC", "U", ["left-board"]),
        (BOARD, "DDR", ["stopped-short"]),
        (BOARD, "RL" + BEST, ["too-long"]),
        (BOARD, BEST + "L", ["too-long"]),
    ],
)
def test_a_failed_route_has_its_cause(board, moves, causes):
    assert score_route(board, block(moves)).likely_causes == causes


def test_a_pellet_gives_no_protection():
    assert score_route("POGC\n....", block("RRR")).first_error["hit"] == "ghost"


@pytest.mark.parametrize(
    "reply",
    [BEST, f"<answer>{BEST}", block(f"Route: {BEST}"), rf"\boxed{{{BEST}}}",
     json.dumps({"moves": list(BEST)}), f"Going right meets the ghost.\n\nAnswer: {BEST}"],
)  # fmt: skip
def test_another_form_loses_the_format_and_under_strict_everything(reply):
    lenient, strict = score_route(BOARD, reply), score_route(BOARD, reply, reader="strict")
    assert (lenient.correct, lenient.metrics["format"]) == (True, 0)
    assert (strict.status, strict.reward) == ("no-answer", 0)


@pytest.mark.parametrize(
    "reply",
    [None, "", "Dunno", block(""), block("Dunno"), block("R99999999999"),
     block(f"{BEST} or RRRR"), f"<think>{block(BEST)}</think>", f"<think>{block(BEST)}",
     "{" * 10**6, "<answer>" * 10**5, "\ud800"],
    ids=lambda reply: ascii(reply)[:40],
)  # fmt: skip
def test_nothing_earns_nothing(reply):
    score = score_route(BOARD, reply)
    assert (score.status, score.correct, score.reward) == ("no-answer", False, 0)
    assert score.metrics == {"validity": 0, "dots": 0, "efficiency": 0, "format": 0, "progress": 0}


def test_only_the_last_block_counts():
    assert score_route(BOARD, block("RRRR") + " no, " + block(BEST)).correct
    assert not score_route(BOARD, block(BEST) + " no, " + block("RRRR")).correct
    assert not score_route(BOARD, block(BEST[:4]) + block(BEST[4:])).correct


@pytest.mark.parametrize("language", ["en", "zh"])
def test_the_example_counts_as_an_answer_but_not_in_an_echo(language):
    task = load_task("pacman-path", board=["P..", "##C"], language=language)
    item = task.item(0)
    assert block("RRD") in item.prompt
    assert task.score(item, block("RRD")).correct
    assert task.score(item, item.prompt).reward == 0
    assert score_route(["P..", "##C"], item.prompt).reward == 0
    assert task.score(item, block("null")).status == "abstained"


@pytest.mark.parametrize("board", [None, 7, [1], ["P#C"], []])
def test_a_damaged_item_is_named(board):
    row = load_task("pacman-path").item(1).to_dict() | {"metadata": {"board": board}}
    with pytest.raises(InputError, match="no usable board"):
        maze_test.score(row, block("R"))
    with pytest.raises(InputError, match="no usable board"):
        scene_of(maze_test.Item.from_dict(row))
