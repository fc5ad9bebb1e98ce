from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from maze_test import OptionError, load_task
from maze_test.pacman import solve
from tests.pacman import solver


def boards(n, **options):
    task = load_task("pacman-path", **options)
    return [task.item(seed).metadata["board"] for seed in range(n)]


def moves_of(item):
    return item.answer.removeprefix("<answer>").removesuffix("</answer>")


@pytest.mark.slow
@pytest.mark.parametrize(("side", "room"), [(5, 5), (7, 15)])
def test_ten_thousand_crowded_boards_are_solved_from_the_prompt(side, room):
    tasks = [
        load_task(
            "pacman-path", rows=side, cols=side, ghosts=ghosts, pellets=room - ghosts,
            braid=braid, language=language,
        )
        for ghosts in range(room + 1)
        for braid in (0, 0.6, 1)
        for language in ("en", "zh")
    ]  # fmt: skip
    for seed in range(10_000):
        task = tasks[seed % len(tasks)]
        item = task.item(seed)
        rows = solver.board_in(item.prompt)
        pieces = ["".join(rows).count(symbol) for symbol in "PCGO"]
        assert pieces == [1, 1, item.options["ghosts"], item.options["pellets"]]
        assert task.score(item, f"<answer>{solver.shortest(rows)}</answer>").correct, rows


def assert_best(rows, moves):
    routes = dict(solver.every_route(rows))
    fewest = min(map(len, routes))
    assert len(moves) == fewest
    assert routes[moves] == max(dots for route, dots in routes.items() if len(route) == fewest)


@given(
    rows=st.sampled_from([5, 7, 9]),
    cols=st.sampled_from([5, 7, 9, 11]),
    ghosts=st.integers(0, 3),
    braid=st.floats(0, 1),
    dot_density=st.floats(0, 1),
    language=st.sampled_from(["en", "zh"]),
    seed=st.integers(0, 2**53 - 1),
)
def test_the_reference_and_its_metadata_match_brute_force(seed, **options):
    task = load_task("pacman-path", **options)
    item = task.item(seed)
    rows = solver.board_in(item.prompt)
    assert_best(rows, moves_of(item))
    reward = task.score(item, item.answer).reward
    assert item.metadata == {"board": rows, "length": len(moves_of(item)), "reward": reward}
    assert (len(rows), *set(map(len, rows))) == (options["rows"], options["cols"])


@given(st.lists(st.sampled_from("...   O#G"), min_size=14, max_size=14), st.randoms())
def test_solve_matches_brute_force_in_open_rooms_where_routes_tie(cells, random):
    cells += "PC"
    random.shuffle(cells)
    rows = ["######", *(f"#{''.join(cells[at : at + 4])}#" for at in range(0, 16, 4)), "######"]
    if solver.shortest(rows):
        assert_best(rows, solve(rows))
    else:
        with pytest.raises(OptionError, match="no safe route"):
            solve(rows)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"braid": 0.05},
        {"braid": 1},
        {"ghosts": 50},
        {"rows": 5, "cols": 5, "ghosts": 2},
        {"rows": 7, "cols": 7, "ghosts": 12},
        {"rows": 5, "cols": 31},
        {"rows": 31, "cols": 31, "ghosts": 3},
    ],
    ids=str,
)
def test_ghosts_block_every_direct_route_on_boards_with_a_loop(options):
    looped = list(filter(solver.has_loop, boards(200, **options)))
    forced = [len(solver.shortest(rows, "#")) < len(solver.shortest(rows)) for rows in looped]
    assert len(looped) > 20
    assert sum(forced) >= 0.95 * len(looped)


@pytest.mark.slow
def test_no_fixed_reply_is_valid_on_one_percent_of_default_boards():
    """Follows every string of moves for as long as it is safe on over 1% of the boards."""
    games = [solver.cells_of(rows) for rows in boards(1000)]
    limit = len(games) // 100
    # A repeated state is dropped only when it comes back with no more wins, so none is missed.
    most_wins = {}
    pending = [(tuple((at, solver.find(cells, "P")) for at, cells in enumerate(games)), 0)]
    while pending:
        alive, wins = pending.pop()
        for down, right in solver.STEPS.values():
            moved = [(at, (row + down, col + right)) for at, (row, col) in alive]
            met = [games[at].get(cell) for at, cell in moved]
            state = tuple(
                it for it, tile in zip(moved, met, strict=True) if tile not in (None, "C")
            )
            won = wins + met.count("C")
            assert won <= limit
            if won + len(state) > limit and most_wins.get(state, -1) < won:
                most_wins[state] = won
                pending.append((state, won))


def test_pacman_and_the_cherry_vary_over_the_board():
    games = [solver.cells_of(rows) for rows in boards(1000)]
    for symbol in "PC":
        places = Counter(solver.find(cells, symbol) for cells in games)
        assert len(places) > 70
        assert max(places.values()) < 50


@pytest.mark.parametrize("density", [0, 0.3, 1])
def test_dot_density_is_the_share_of_free_cells_with_a_dot(density):
    cells = Counter("".join(row for rows in boards(200, dot_density=density) for row in rows))
    assert cells["."] / (cells["."] + cells[" "]) == pytest.approx(density, rel=0.05)


def test_near_seeds_and_seeds_that_wrap_are_unrelated():
    task = load_task("pacman-path")
    seeds = [low + high for low in range(300) for high in (0, 2**32)]
    assert len({task.item(seed).prompt for seed in seeds}) == len(seeds)


def test_the_largest_board_is_solved():
    task = load_task("pacman-path", rows=1001, cols=1001, braid=0, ghosts=100_000)
    item = task.item(1)
    assert task.score(item, item.answer).correct


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"rows": 5, "cols": 5, "ghosts": 5}, "8 pieces .* only 7 floor cells"),
        ({"pellets": 1_000_000}, "pellets=1000000"),
        ({"ghosts": 10**30}, "ghosts must be"),
        ({"rows": 6}, "rows must be an odd integer from 5"),
        ({"cols": 3}, "cols must be"),
        ({"rows": 1003}, "to 1,001"),
        ({"dot_density": 1.5}, "dot_density must be"),
    ],
)
def test_bad_options_are_refused_when_the_task_is_loaded(options, message):
    with pytest.raises(OptionError, match=message):
        load_task("pacman-path", **options)
