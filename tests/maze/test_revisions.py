"""Published items never change: new wording or new mazes need a new revision, not new digests."""

import json
import pickle
from hashlib import sha256

import pytest

from maze_test import generate_trial, load_task
from maze_test.maze import MazeTask, build_trial
from maze_test.maze import _task as task_module
from maze_test.maze._prompt import Writer, writer_for
from maze_test.task.options import Integer, Option

PINNED = [
    ({}, "b2294fc41412", "42b473640adc"),
    ({"moves": 10, "complexity": "basic"}, "49cfb920ba5b", "e259b92ef575"),
    ({"moves": 2000, "checkpoints": 333}, "469e85d3edb7", "ffd4a700abfc"),
    ({"map_format": "grid", "move_format": "compact", "cols": 31}, "d08462ce1910", "54a2ba35daad"),
    ({"braid": 0.5, "min_distance": 20, "show_seed": True}, "4d54f6af179c", "f008a3c97b2d"),
    ({"complexity": "intermediate", "potion_kinds": "antidote"}, "7b1d617f2996", "6c4eefb3e971"),
    ({"rows": 7, "cols": 7, "traps": 6}, "4b0d8872ac11", "a7f0a1a3e0ce"),
    ({"profile": "quick"}, "c3c0791a37d2", "1dfb0a020deb"),
    ({"profile": "long-horizon"}, "a92a47928895", "ebc272b08fcc"),
    ({"scenario": "death-and-stop", "braid": 0.3}, "027dfff98a4f", "a13afcd737fa"),
    (
        {"scenario": "treasure-and-leave", "treasure_types": "treasure,gem"},
        "ba441da58f7a",
        "bd04903edeaf",
    ),
]


def digest(**options):
    """Over 40 seeds, each in a style of its own, with the key as `maze-test answer` prints it."""
    parts = []
    for number in [*range(38), 2**32, 2**52]:
        task = load_task("maze", revision=1, style=number, **options)
        parts += [task.item(number).to_dict(), task.printout(number).answer]
    return sha256(json.dumps(parts).encode()).hexdigest()[:12]


@pytest.mark.parametrize(("options", "english", "chinese"), PINNED)
def test_revision_one_keeps_its_items(options, english, chinese):
    assert (digest(language="en", **options), digest(language="zh", **options)) == (
        english,
        chinese,
    )


@pytest.fixture
def second_revision(monkeypatch):
    """A revision that words one line otherwise."""
    write = Writer._rules
    monkeypatch.setattr(MazeTask, "latest_revision", 2)
    monkeypatch.setattr(
        Writer,
        "_rules",
        lambda self, held: write(self, held) + "!" * (self.setting.revision - 1),
    )
    task_module._cached_task.cache_clear()
    writer_for.cache_clear()
    yield
    task_module._cached_task.cache_clear()
    writer_for.cache_clear()


@pytest.mark.parametrize("revision", [1, 2])
def test_a_trial_keeps_its_revision(second_revision, revision):
    trial = generate_trial(seed=3, moves=20, revision=revision)
    assert ("!" in trial.question) == (revision == 2)
    assert load_task("maze", revision=revision)._recipe.revision == revision
    assert trial.to_dict()["options"]["revision"] == trial.to_item().revision == revision
    for again in (
        generate_trial(**trial.options),
        generate_trial(trial.to_dict()["options"]),
        pickle.loads(pickle.dumps(trial)),
    ):
        assert (again, again.question) == (trial, trial.question)
    own = build_trial(trial.maze, "UD", revision=revision).to_item()
    assert own.revision == revision
    assert MazeTask._trial_of(own).question == own.prompt


def test_json_from_before_a_second_revision_gives_the_first(request):
    trial = generate_trial(seed=3)
    stored, question = trial.to_dict()["options"], trial.question
    assert "revision" not in {*stored, *trial.options}
    request.getfixturevalue("second_revision")
    assert generate_trial(stored).question == question != generate_trial(seed=3).question


def test_a_later_option_leaves_json_and_ids_alone():
    class Later(MazeTask):
        declared_options = MazeTask.declared_options.with_option(
            Option("fog_depth", Integer(0, 9), 0, "", later=True)
        )

    before, unset, used = MazeTask(), Later(), Later({"fog_depth": 2})
    assert unset.resolved["fog_depth"] == 0
    assert unset.item(1) == before.item(1)
    assert unset._trial(1).to_dict() == before._trial(1).to_dict()
    assert unset.printout(1).answer_json(False) == before.printout(1).answer_json(False)
    assert used.item(1).id != before.item(1).id
    assert used._trial(1).to_dict()["options"]["fogDepth"] == 2
