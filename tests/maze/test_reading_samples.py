"""Whole replies in the manner of many model families. They are model-written and model-labelled.

In `replies/*.txt`, each follows a line `=== name | verdict`. The verdict is a status, `right`,
`wrong FIELD…` or `only FIELD…`, and may end in `+advanced` or `+checkpoints`.
"""

import dataclasses
import json
import re
from pathlib import Path

import pytest

import maze_test

KEY = {"finalPosition": "N11", "keys": 7, "treasures": 9, "health": 2, "alive": True}
KEY |= {"reachedGoal": True, "openedDoors": 0, "openedChests": 2, "triggeredTraps": 3}
BASIC = KEY | {"usedMedicines": 4, "blockedMoves": 12}
ADVANCED = KEY | {"usedPotions": 4, "blockedMoves": 12, "copperKeys": 4, "silverKeys": 0}
ADVANCED |= {"goldKeys": 3, "coins": 5, "gems": 4, "relics": 0, "elapsedTime": 1094}
ADVANCED |= {"finalSpeed": "slow", "speedRemaining": 6, "poisonRemaining": 0}
CHECKPOINTS = {"20": "R13", "40": "T16", "60": "N11"}
SHORTHAND = {
    "«right»": json.dumps(BASIC),
    "«health 3»": json.dumps(BASIC | {"health": 3}),
    "«members»": json.dumps(BASIC)[1:-1],
    "«lines»": "\n".join(f"- {name}: {json.dumps(value)}" for name, value in BASIC.items()),
}


def samples():
    for path in sorted(Path(__file__).with_name("replies").glob("*.txt")):
        text = re.sub("«.*?»", lambda it: SHORTHAND[it[0]], path.read_text(encoding="utf-8"))
        for sample in re.split("(?m)^=== ", text)[1:]:
            header, _, reply = sample.partition("\n")
            name, verdict = header.split(" | ")
            yield pytest.param(path.stem, verdict, reply.rstrip(), id=f"{path.stem}: {name}")


@pytest.mark.parametrize(("language", "verdict", "reply"), list(samples()))
def test_sample(language, verdict, reply):
    (kind, *named), *flags = (part.split() for part in verdict.split("+"))
    key = ADVANCED if ["advanced"] in flags else BASIC
    item = maze_test.load_task("maze", language=language, moves=60, checkpoints=20).item(1)
    item = dataclasses.replace(item, metadata={"answers": key, "checkpoints": CHECKPOINTS})
    score = maze_test.score(item, reply)

    right = {name for name, field in score.fields.items() if field.right}
    if kind in ("right", "wrong"):
        assert (score.status, set(key) - right) == ("complete", set(named))
    else:
        assert (score.status, right) == ("partial" if kind == "only" else kind, set(named))
    assert score.metrics["checkpoints"] == (["checkpoints"] in flags)
