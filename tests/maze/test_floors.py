"""What the guessers of `audit` earn, and that each leaves unread what it claims to."""

import random
from statistics import mean

import pytest

from maze_test import Score, Task, _core, audit, generate_trial, load_task
from maze_test.maze import simulate
from maze_test.task.audit import guess_floor

FITTED = ["constant", "skim", "no-map", "tail", "joint"]


def earned(task, guess, n):
    scores = [task.score(item, guess(item)) for item in map(task.item, range(n))]
    return mean(score.reward for score in scores), mean(score.correct for score in scores)


@pytest.mark.parametrize(
    ("moves", "name", "reward", "exact"),
    [
        (10, "pillars", 0.85, 0.6),
        (10, "pairs", 0.91, 0.75),
        (10, "no-moves", 0.85, 0.3),
        (50, "pairs", 0.7, 0.29),
        (50, "no-moves", 0.72, 0),
        (200, "no-moves", 0.52, 0),
        (200, "beam", 0.92, 0.8),
    ],
)
def test_a_guesser_is_as_strong_as_published(moves, name, reward, exact):
    task = load_task("maze", moves=moves)
    examples = [task.item(seed) for seed in range(1000, 1010)]
    found = earned(task, (task.shortcuts(examples) | task.leaks(examples))[name], 150)
    assert found[0] >= reward
    assert found[1] >= exact


def test_the_floor_counts_every_shortcut_and_no_leak():
    result = audit("maze", 100)
    shortcuts = result["shortcuts"]
    assert list(shortcuts) == [*FITTED, "pillars", "pairs", "no-moves"]
    assert max(shortcuts[name]["reward"] for name in FITTED) < 0.4
    assert result["guessFloor"] == {
        "reward": shortcuts["no-moves"]["reward"],
        "correct": shortcuts["pairs"]["correct"],
    }
    assert result["leaks"]["beam"]["correct"] > 0.7 > result["guessFloor"]["reward"]
    assert result["duplicates"] == 0


@pytest.mark.parametrize("guess", ["guess_by_pillars", "guess_by_pairs", "guess_by_beam"])
def test_a_guess_without_the_map_is_the_same_on_other_walls(guess):
    for seed in range(10):
        trial = generate_trial(seed=seed, moves=60)
        walk, maze = trial._walk, trial.maze
        opened = _core.MazeLayout(
            ["." * maze.cols] * maze.rows,
            maze.entry.name,
            maze.goal.name,
            walk.layout().pieces(),
            (2, 1, 3),
        ).walk(walk.moves(), walk.start())
        assert opened.fields() != walk.fields()
        assert getattr(opened, guess)() == getattr(walk, guess)()


def test_the_guess_without_the_moves_is_the_same_for_other_moves():
    for seed in range(10):
        trial = generate_trial(seed=seed, moves=60)
        moves = random.Random(seed).choices("UDLR", k=60)
        other = simulate(trial.maze, moves, trial.initial_state)._native
        assert other.guess_from_objects() == trial._walk.guess_from_objects()


@pytest.mark.parametrize(
    "options",
    [
        {"rows": 7, "cols": 7, "moves": 500},
        {"braid": 1, "moves": 30, "rows": 7, "cols": 101},
        {"difficulty": 0},
        {"moves": 30_000},
    ],
)
def test_every_guesser_answers_at_any_size(options):
    task = load_task("maze", **options)
    items = [task.item(seed) for seed in range(3)]
    for guess in (task.shortcuts(items) | task.leaks(items)).values():
        assert {task.score(item, guess(item)).status for item in items} == {"complete"}


def test_a_classic_trial_needs_no_map():
    result = audit(load_task("maze", profile="long-horizon"), 50)
    assert result["shortcuts"]["skim"]["reward"] >= 0.98
    assert result["shortcuts"]["pillars"] == {"reward": 1, "correct": 1}
    assert result["leaks"] == {}


def test_guessing_fields_together_gets_more_exact_matches():
    shortcuts = audit(load_task("maze", profile="quick"), 1000)["shortcuts"]
    assert shortcuts["joint"]["correct"] > shortcuts["tail"]["correct"] + 0.03


def test_the_audit_finds_that_neighbouring_classic_seeds_share_mazes():
    assert audit(load_task("maze", scenario="death-and-stop"), 200)["duplicates"] > 0.2


@pytest.mark.parametrize(
    ("turns", "size", "most"), [(0, 10, 1000), (0, 10**6, 6), (10**4, 10, 504)]
)
def test_the_work_of_a_reports_floor_is_bounded(turns, size, most):
    made = []

    class Large(Task):
        name = f"large-{turns}-{size}"

        def generate(self, seed):
            made.append(seed)
            return "x" * size, "", {}

        @classmethod
        def grade(cls, item, reply, strict):
            return Score("complete", False, 0.25)

        @classmethod
        def score(cls, item, reply):
            return cls.grade(item, reply, False)

        def shortcuts(self, examples):
            return {"any": lambda item: [""] * turns or ""}

    assert guess_floor(Large()) == {"reward": 0.25, "correct": 0}
    assert len(made) == most
