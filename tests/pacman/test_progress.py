from hypothesis import given
from hypothesis import strategies as st

from maze_test import load_task
from tests.pacman import solver

TASK = load_task("pacman-path", rows=9, cols=9, braid=1)
ITEMS = st.integers(0, 10**6).map(TASK.item)
MOVES = st.text("UDLR", max_size=12)
BACK = dict(zip("UDLR", "DURL", strict=True))


def progress(item, text):
    return TASK.score(item, f"<answer>{text}</answer>").metrics["progress"]


def by_definition(rows, moves):
    cells = solver.cells_of(rows)
    from_cherry = {cell: "P" if symbol == "C" else "" for cell, symbol in cells.items()}
    distances = {it: len(route) for it, route in solver.routes_from_pacman(from_cherry).items()}
    trail = [solver.find(cells, "P")]
    for move in moves:
        there = dict(solver.neighbours(cells, trail[-1])).get(move)
        if there is None or cells[trail[-1]] == "C":
            break
        trail.append(there)
    shortest = distances[trail[0]]
    wasted = (n for n, cell in enumerate(trail) if distances[cell] != shortest - n)
    leading = next(wasted, len(trail)) - 1
    return leading / (len(moves) if cells[trail[-1]] == "C" else shortest)


@given(item=ITEMS, known=st.integers(0, 30), noise=MOVES, goes_on=st.booleans())
def test_progress_is_as_defined_and_1_only_for_a_correct_route(item, known, noise, goes_on):
    rows = solver.board_in(item.prompt)
    best = solver.shortest(rows)
    moves = best[:known] + noise + best[known:] * goes_on
    score = TASK.score(item, f"<answer>{moves}</answer>")
    assert score.metrics["progress"] == by_definition(rows, moves)
    assert (score.metrics["progress"] == 1) == score.correct


@given(item=ITEMS, known=st.integers(1, 30), times=st.integers(1, 50), noise=MOVES)
def test_no_trick_earns_more_than_the_moves_that_are_known(item, known, times, noise):
    best = solver.shortest(solver.board_in(item.prompt))
    start, rest = best[:known], best[known:]
    honest = progress(item, start)
    assert honest == len(start) / len(best)
    stall = (BACK[start[-1]] + start[-1]) * times
    tricks = [
        start + stall,
        start + stall + rest + noise,
        start[0] + BACK[start[0]] + best,
        " or ".join(start + move for move in "UDLR"),
        f"{best} or {noise}U",
        "null",
    ]
    assert max(progress(item, trick) for trick in tricks) <= honest
    assert progress(item, best + noise + "U") < 1
