"""Published items never change: new wording or new mazes need a new revision, not new digests."""

import json
from hashlib import sha256

import pytest

from maze_test import load_task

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
