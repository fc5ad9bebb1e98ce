"""Published items never change: new wording or new boards need a new revision, not new digests."""

import json
from hashlib import sha256

import pytest

from maze_test import load_task

SEEDS = [*range(100), 2**32, 2**53 - 1]


def digest(task):
    items = json.dumps([task.item(seed).to_dict() for seed in SEEDS])
    return sha256(items.encode()).hexdigest()[:12]


@pytest.mark.parametrize(
    ("name", "options", "english", "chinese"),
    [
        ("pacman-path", {}, "54c504feaa72", "1a1211ba705d"),
        (
            "pacman-path",
            {"rows": 7, "ghosts": 9, "dot_density": 0.5},
            "09ad2ce25636",
            "f87bbc449d55",
        ),
        ("pacman-path", {"rows": 31, "braid": 0}, "0698b8a56ecd", "0506b79f9575"),
        ("pacman-path", {"board": ["P.G", "O C"]}, "0dd5b2066b6a", "472d9061a492"),
        ("pacman-build", {}, "cdd659316375", "5cc5205ac422"),
        ("pacman-build", {"strict": True}, "971b2c82e889", "7d2935c0688c"),
        ("pacman-build", {"strict": True, "rows": 6}, "f2f9d4dcebfb", "71f508560a98"),
        ("pacman-path", {"deceptive": True}, "5c23b396d18d", "45730d1c4578"),
        ("pacman-build", {"exact": True}, "3a2d8e7fee11", "62502ec260a9"),
    ],
)
def test_revision_one_keeps_its_items(name, options, english, chinese):
    assert digest(load_task(name, revision=1, language="en", **options)) == english
    assert digest(load_task(name, revision=1, language="zh", **options)) == chinese


def test_revision_two_of_build_changes_only_the_default():
    for seed in range(20):
        old = load_task("pacman-build", revision=1, exact=True).item(seed).to_dict()
        new = load_task("pacman-build", revision=2).item(seed).to_dict()
        assert {key for key in old if old[key] != new[key]} == {"id", "revision"}
