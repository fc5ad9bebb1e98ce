import pytest

from maze_test import audit, load_task


def earned(name, n, **options):
    return audit(load_task(name, **options), n)["shortcuts"]


@pytest.mark.slow
def test_only_walks_earn_more_than_the_format():
    shortcuts = earned("pacman-path", 1000)
    for name in ("fixed route", "straight at the cherry", "ignore ghosts"):
        assert 0.149 < shortcuts[name]["reward"] < 0.17
        assert shortcuts[name]["correct"] < 0.02
    assert shortcuts["left hand"]["reward"] > 0.68
    assert shortcuts["greedy walk"]["reward"] > 0.78
    assert shortcuts["greedy walk, loops erased"]["correct"] > 0.74
    for name in ("contrary start", "greedy from the cherry", "random walk"):
        assert shortcuts[name]["correct"] < 0.35
        assert shortcuts[f"{name}, loops erased"]["correct"] > 0.6


@pytest.mark.parametrize(("difficulty", "least", "most"), [(4, 0.62, 0.82), (9, 0.22, 0.42)])
def test_counting_corridors_sets_the_floor_of_deceptive_boards(difficulty, least, most):
    result = audit(load_task("pacman-path", difficulty=difficulty), 150)
    counted = result["shortcuts"]["counted fork, from both ends"]["correct"]
    assert least < counted == result["guessFloor"]["correct"] < most


def test_path_shortcuts_win_where_they_should():
    assert earned("pacman-path", 50, ghosts=0)["ignore ghosts"]["correct"] == 1
    for result in earned("pacman-path", 5, board=["P#.G", "..#G", "#.CG"]).values():
        assert result["correct"] == 1


def test_an_empty_room_passes_the_plain_checks_and_a_fixed_board_only_at_its_size():
    shortcuts = earned("pacman-build", 200, exact=False)
    assert shortcuts["empty room"] == {"reward": 1, "correct": 1}
    assert shortcuts["fixed board"]["correct"] < 0.02
    assert earned("pacman-build", 20, exact=False, rows=9, cols=9)["fixed board"]["correct"] == 1


@pytest.mark.parametrize("size", [{}, {"rows": 5, "cols": 5}, {"rows": 5, "cols": 40}], ids=str)
def test_an_empty_room_is_never_correct_under_strict(size):
    task = load_task("pacman-build", strict=True, **size)
    empty_room = task.shortcuts([task.item(0)])["empty room"]
    for item in map(task.item, range(200)):
        score = task.score(item, empty_room(item))
        assert (score.correct, score.reward) == (False, 0.2)
        assert "The inner walls check failed" in score.explain()
        assert not any(check in score.explain() for check in ("size", "ghosts", "pellets"))


def test_a_snake_passes_strict():
    assert earned("pacman-build", 300, strict=True)["snake"]["correct"] > 0.98


def test_walls_piled_in_a_corner_do_not_pass_strict():
    assert earned("pacman-build", 300, strict=True)["piled walls"]["correct"] == 0
