import random
import re
from collections import Counter
from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from maze_test import OptionError, audit, load_task
from tests.pacman import solver


def failed(task, item, rows):
    score = task.score(item, "<answer>\n{}\n</answer>".format("\n".join(rows)))
    return re.findall(r"The ([a-z ]+) check failed", "\n".join(score.notes))


@given(
    rows=st.none() | st.integers(7, 40),
    cols=st.none() | st.integers(7, 40),
    language=st.sampled_from(["en", "zh"]),
    seed=st.integers(0, 2**53 - 1),
)
def test_the_reference_keeps_the_given_cells_and_has_the_asked_length(seed, **options):
    task = load_task("pacman-build", exact=True, **options)
    item = task.item(seed)
    shown, rows = solver.board_in(item.prompt), item.answer.split("\n")[1:-1]
    assert re.fullmatch(re.escape("\n".join(shown)).replace(r"\?", "."), "\n".join(rows))
    assert set("".join(shown)) == set("#PC.?")
    length = int(re.search(r"^7\. \D+(\d+)", item.prompt, re.MULTILINE)[1])
    assert len(solver.shortest(rows)) == length >= len(solver.shortest(shown)) + 8
    assert task.score(item, item.answer, reader="strict").reward == 1
    for echo in (item.prompt, "\n".join(shown)):
        assert task.score(item, echo).reward == 0


def test_a_changed_cell_and_any_other_length_fail():
    task = load_task("pacman-build", exact=True)
    item = task.item(1)
    rows = item.answer.split("\n")[1:-1]
    place = "\n".join(item.metadata["given"]).index(".")
    text = "\n".join(rows)
    assert failed(task, item, f"{text[:place]} {text[place + 1 :]}".split("\n")) == ["given cells"]
    for change in (-2, 2):
        other = item.to_dict()
        other["metadata"]["routeLength"] += change
        assert failed(task, other, rows) == ["route length"]
    assert "size" in failed(task, item, [*rows, rows[0]])


@pytest.mark.parametrize(
    ("options", "checks_at_1", "checks_at_2"),
    [
        ({}, 4, 10),
        ({"exact": False}, 4, 4),
        ({"strict": False}, 4, 4),
        ({"strict": True}, 9, 9),
        ({"exact": True}, 10, 10),
        ({"exact": True, "strict": False}, 10, 10),
        ({"difficulty": 2, "strict": True}, 10, 10),
        ({"difficulty": 2, "exact": False}, 4, 4),
    ],
    ids=str,
)
def test_exact_is_the_default_from_revision_2(options, checks_at_1, checks_at_2):
    for revision, checks in ((1, checks_at_1), (2, checks_at_2), (None, checks_at_2)):
        item = load_task("pacman-build", revision=revision, **options).item(1)
        assert len(re.findall(r"^\d+\. ", item.prompt, re.MULTILINE)) == checks
        assert load_task(item.task, revision=item.revision, **item.options).item(1) == item


@pytest.mark.parametrize("mode", [{"exact": False}, {"strict": True, "rows": 7, "cols": 7}, {}])
def test_no_prompt_is_in_two_splits(mode):
    english, chinese = (load_task("pacman-build", language=it, **mode) for it in ("en", "zh"))
    sizes = {"train": 150, "validation": 12, "test": 12}
    seeds = [item.seed for split, n in sizes.items() for item in english.items(n, split=split)]
    for task in (english, chinese):
        assert len({task.item(seed).prompt for seed in seeds}) == len(seeds)
    assert [item.seed for item in chinese.items(12)] == seeds[-12:]


@pytest.mark.parametrize("size", [{"rows": 6}, {"cols": 102}])
def test_sides_have_limits(size):
    with pytest.raises(OptionError, match="with exact, rows and cols must be from 7 to 101"):
        load_task("pacman-build", exact=True, **size)


@pytest.mark.parametrize("size", [{}, {"rows": 7, "cols": 7}], ids=str)
def test_only_a_board_drawn_in_one_pass_is_ever_right_and_seldom(size):
    earned = audit(load_task("pacman-build", **size), 150)["shortcuts"]
    assert 0.01 < earned.pop("one pass")["correct"] < 0.1
    assert max(it["correct"] for it in earned.values()) <= 0.02


def recipes(shown, draw):
    """Tests for a wall at each free cell, of other kinds than `audit` has."""
    cells = solver.cells_of(shown)
    (row, col), (to_row, to_col) = solver.find(cells, "P"), solver.find(cells, "C")
    middle = (row + to_row) // 2, (col + to_col) // 2
    for axis, phase in product((0, 1), (0, 1)):
        ends = 1, len(shown[0] if axis == 0 else shown) - 2
        yield lambda at, a=axis, p=phase, e=ends: at[a] % 2 == p and at[1 - a] != e[at[a] // 2 % 2]
        yield lambda at, a=axis, gap=ends[phase]: at[a] == middle[a] and at[1 - a] != gap
    for share in (0.2, 0.3, 0.4):
        yield lambda at, share=share: draw.random() < share
    yield lambda at: at[0] % 2 + at[1] % 2 == 0 or ((at[0] + at[1]) % 2 and draw.random() < 0.4)


@pytest.mark.parametrize("size", [{"rows": 7, "cols": 7}, {"rows": 9, "cols": 9}], ids=str)
def test_no_pattern_of_walls_is_right_on_more_than_2_percent(size):
    """Each is spared the pieces, and may wall off for nothing what Pac-Man cannot reach."""
    task, draw, right = load_task("pacman-build", exact=True, **size), random.Random(1), Counter()
    for item in map(task.item, range(400)):
        shown, asked = solver.board_in(item.prompt), item.metadata
        cells = solver.cells_of(shown)
        for number, is_wall in enumerate(recipes(shown, draw)):
            kept = {at: it for at, it in cells.items() if it != "?" or not is_wall(at)}
            routes = solver.routes_from_pacman(kept)
            right[number] += (
                all(at in routes for at in kept if kept[at] != "?")
                and len(routes[solver.find(kept, "C")]) == asked["routeLength"]
                and (size["rows"] - 2) * (size["cols"] - 2) - len(routes) >= asked["minInnerWalls"]
            )
    assert max(right.values()) <= 0.02 * 400
