"""Worked solutions, replayed line by line against the solver that reads only the prompt."""

import re
from dataclasses import replace
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from maze_test import InputError, load_task
from tests.pacman import solver

LANGUAGES = st.sampled_from(["en", "zh"])
SEEDS = st.integers(0, 2**53 - 1)
LAYERS = re.compile(r"(?:^\d+: .*\n)+", re.MULTILINE)


def cells_in(text):
    return [(int(row) - 1, int(col) - 1) for row, col in re.findall(r"\((\d+),(\d+)\)", text)]


def listed(layers):
    return {int(line.partition(":")[0]): set(cells_in(line)) for line in layers.splitlines()}


def is_a_walk(cells):
    return all(abs(a[0] - b[0]) + abs(a[1] - b[1]) == 1 for a, b in pairwise(cells))


def assert_searched(layers, cells):
    """The layers are those of a search from P, as far as C and every dot."""
    true = solver.layers(cells)
    last = max(n for n, layer in true.items() if any(cells[it] in "C.O" for it in layer))
    assert listed(layers) == {n: true[n] for n in range(1, last + 1)}


@given(
    seed=SEEDS,
    language=LANGUAGES,
    rows=st.sampled_from([9, 11, 21]),
    braid=st.sampled_from([0, 0.6, 1]),
    dot_density=st.sampled_from([0.3, 1]),
    deceptive=st.booleans(),
)
def test_a_route_follows_from_a_search(seed, **options):
    task = load_task("pacman-path", **options)
    item = task.item(seed)
    reply = task.solution(item)
    cells = solver.cells_of(solver.board_in(item.prompt))
    start, cherry, true = solver.find(cells, "P"), solver.find(cells, "C"), solver.layers(cells)
    assert cells_in(reply.partition("\n")[0]) == [start, cherry]

    [layers] = LAYERS.findall(reply)
    eaten, entered = {start: 0}, {}
    for distance, line in enumerate(layers.splitlines(), 1):
        for entry in line.removeprefix(f"{distance}: ").split("; "):
            [cell], (_, move, dots) = cells_in(entry), entry.split()
            ways = {
                way: it for way, it in solver.neighbours(cells, cell) if it in true[distance - 1]
            }
            source = ways[dict(zip("UDLR", "DURL", strict=True))[move]]
            assert eaten[source] == max(map(eaten.get, ways.values()))
            assert int(dots) == eaten[source] + (cells[cell] in ".O")
            eaten[cell], entered[cell] = int(dots), (move, source)
        assert set(cells_in(line)) == true[distance] or cell == cherry
    assert cell == cherry

    back = reply.partition(layers)[2].split("\n")[1].split("; ")
    for entry in back:
        assert (cells_in(entry), entry[-1]) == ([cell], entered[cell][0])
        cell = entered[cell][1]
    assert reply.endswith(f"<answer>{''.join(entry[-1] for entry in back[::-1])}</answer>")
    score = task.score(item, reply, reader="strict")
    assert (score.correct, score.metrics["progress"]) == (True, 1)
    assert score.reward == item.metadata["reward"]


def assert_built_and_checked(task, item):
    reply = task.solution(item)
    assert task.score(item, reply, reader="strict").reward == 1
    building, drawn, checking = reply.split("```")
    rows = drawn.strip().split("\n")
    assert checking.endswith(f"<answer>{drawn}</answer>")
    cells = solver.cells_of(rows)
    assert_searched(LAYERS.search(checking)[0], cells)
    assert f" {len(solver.shortest(rows))} " in LAYERS.split(checking)[1].partition("\n")[0]
    if item.options["strict"]:
        terms, total = re.search(r"([\d +]+) = (\d+)", checking).groups()
        assert list(map(int, terms.split("+"))) == [row.count("#") - 2 for row in rows[1:-1]]
        assert int(total) == sum(map(int, terms.split("+")))

    *plan, pieces, _ = LAYERS.split(building)[-1].split("\n")
    route, *branches = filter(None, map(cells_in, plan))
    assert (cells[route[0]], cells[route[-1]]) == ("P", "C")
    assert all(map(is_a_walk, [route, *branches]))
    assert set(cells) == set(route).union(*branches)
    placed = "".join(rows[row][col] for row, col in cells_in(pieces))
    assert placed == "O" * drawn.count("O") + "G" * drawn.count("G")
    return building


@given(
    seed=SEEDS,
    language=LANGUAGES,
    rows=st.none() | st.integers(5, 24),
    cols=st.none() | st.integers(5, 24),
    strict=st.booleans(),
)
def test_a_board_is_built_and_checked(seed, **options):
    task = load_task("pacman-build", **options)
    assert_built_and_checked(task, task.item(seed))


@given(seed=SEEDS, language=LANGUAGES, rows=st.integers(7, 15), cols=st.integers(7, 15))
def test_an_exact_length_is_reached_by_blocking_shorter_routes(seed, **options):
    task = load_task("pacman-build", exact=True, **options)
    item = task.item(seed)
    building = assert_built_and_checked(task, item)
    cells = solver.cells_of(solver.board_in(item.prompt))
    lists, words = LAYERS.findall(building), LAYERS.split(building)
    for number, (search, shortest) in enumerate(zip(lists[::2], lists[1::2], strict=True)):
        if number:
            walls = set(cells_in(words[2 * number]))
            assert walls in listed(lists[2 * number - 1]).values()
            assert {cells.pop(wall) for wall in walls} == {"?"}
        assert_searched(search, cells)
        forwards = solver.layers(cells)
        backwards = solver.layers({it: {"P": "C", "C": "P"}.get(cells[it], "") for it in cells})
        length = len(solver.routes_from_pacman(cells)[solver.find(cells, "C")])
        assert f" {length} " in words[2 * number + 1]
        assert listed(shortest) == {
            n: forwards[n] & backwards[length - n] for n in range(1, length + 1)
        }
    assert length == item.metadata["routeLength"]


@pytest.mark.parametrize(
    ("name", "options"),
    [("pacman-path", {}), ("pacman-build", {"strict": True}), ("pacman-build", {"exact": True})],
)
def test_a_solution_owes_nothing_to_the_key_or_the_seed(name, options):
    task = load_task(name, **options)
    item = task.item(5)
    assert task.solution(replace(item, answer="", seed=6)) == task.solution(item)


@pytest.mark.parametrize(
    ("options", "damage"),
    [
        ({"strict": True}, {"minRouteLength": 9999}),
        ({"strict": True}, {"rows": 0}),
        ({"strict": True}, {"rows": 10**6}),
        ({"exact": True}, {"routeLength": 0}),
        ({"exact": True}, {"given": ["P?"]}),
    ],
)
def test_a_damaged_item_is_named(options, damage):
    task = load_task("pacman-build", **options)
    item = task.item(1)
    with pytest.raises(InputError, match="the item's metadata"):
        task.solution(replace(item, metadata=item.metadata | damage))
