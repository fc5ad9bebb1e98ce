"""The same seeds give the same mazes, moves and answers as `ziioai/maze-test`."""

import json
from hashlib import sha256

import pytest

from maze_test import GenerationError, OptionError, generate_trial
from maze_test.maze import simulate
from tests.command import json_of

ERRORS = {"invalid-option": OptionError, "no-maze-found": GenerationError}


def lines_of(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def digest(text):
    return sha256(text.encode()).hexdigest()


def as_vector(piece):
    names = {"treasure_type": "treasureType", "lock_material": "lockMaterial", "treasures": "count"}
    details = {names.get(name, name): value for name, value in vars(piece).items()}
    details |= {"cell": details.pop("position").name, "type": piece.type, "id": None}
    if piece.type == "door":
        del details["type"]
    return {name: value for name, value in details.items() if value not in (None, "ordinary")}


def keys_of(state):
    return {"ordinary": state.keys, **state.keys_by_material}


def test_trials(vectors):
    lines = lines_of(vectors / "trials.jsonl")
    assert len(lines) >= 1000
    for line in lines:
        if "error" in line:
            with pytest.raises(ERRORS[line["error"]]):
                generate_trial(line["options"])
            continue
        trial = generate_trial(line["options"])
        maze, start = trial.maze, trial.initial_state
        moves = "".join(action[0].upper() for action in trial.actions)
        ours = {
            "options": line["options"],
            "effectiveSeed": maze.seed,
            "grid": list(maze.terrain),
            "gridSha256": digest("\n".join(maze.terrain)),
            "entry": maze.entry.name,
            "goal": maze.goal.name,
            "doors": [as_vector(door) for door in maze.doors],
            "objects": [as_vector(piece) for piece in maze.objects],
            "initial": {
                "health": start.health,
                "maxHealth": start.health_max,
                "keys": keys_of(start),
            },
            "actions": moves,
            "actionsSha256": digest(moves),
            "actionCount": len(moves),
            "metrics": maze.metrics.to_dict(),
            "answers": trial.answers.to_dict(),
        }
        assert {key: ours[key] for key in line} == line


def test_walks(vectors):
    steps_checked = 0
    for line in lines_of(vectors / "walks.jsonl"):
        maze = generate_trial(line["options"]).maze
        keys = dict(line["initial"]["keys"])
        start = {"health": line["initial"]["health"], "healthMax": line["initial"]["maxHealth"]}
        start |= {"keys": keys.pop("ordinary"), "keysByMaterial": keys}
        walk = simulate(maze, line["actions"], start)
        assert walk.answers.to_dict() == line["answers"], line["options"]
        for step, expected in zip(walk.trace, line.get("steps", ()), strict="steps" in line):
            ours = step.after.to_dict() | {
                "cell": step.after.position.name,
                "moved": step.moved,
                "reason": step.reason,
                "events": [event["type"] for event in step.events],
                "keys": keys_of(step.after),
            }
            assert {key: ours[key] for key in expected} == expected, (line["options"], step)
            steps_checked += 1
    assert steps_checked > 100


def test_published_references(vectors):
    trials = json.loads((vectors / "published.json").read_text(encoding="utf-8"))["trials"]
    assert trials
    for published in trials:
        trial = generate_trial(published["options"])
        assert len(trial.actions) == published["moveCount"]
        fields = trial.score(trial.answer).fields
        assert {name: field.expected for name, field in fields.items()} == published["reference"]


def shape(value):
    if isinstance(value, dict):
        return {key: shape(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return [shape(inner) for inner in value]
    names = {bool: "boolean", int: "number", float: "number", str: "string", type(None): "null"}
    return names[type(value)]


def has_shape(ours, theirs):
    """We may add keys, but keep theirs, in their order."""
    if isinstance(theirs, dict):
        kept = isinstance(ours, dict) and [key for key in ours if key in theirs] == list(theirs)
        return kept and all(has_shape(ours[key], theirs[key]) for key in theirs)
    if isinstance(theirs, list):
        return all(any(has_shape(entry, wanted) for entry in ours) for wanted in theirs)
    return ours == theirs.replace("<text>", "string")


def test_json_shapes(vectors):
    shapes = json.loads((vectors / "json_shapes.json").read_text(encoding="utf-8"))
    flags = ["--seed=42", "--complexity=advanced", "--scenario=mechanism-tour"]
    trial = generate_trial(seed=42, complexity="advanced", scenario="mechanism-tour")
    assert has_shape(shape(json_of("question", *flags)), shapes["questionJson"])
    assert has_shape(shape(json_of("answer", *flags)), shapes["answerJson"])
    assert has_shape(shape(trial.to_dict(trace=True)), shapes["generateTrial"])

    basic = shape(generate_trial(seed=42).to_dict())
    assert basic["initialState"] == shapes["basicVariants"]["initialState"]
    for name in ("doors", "objects"):
        assert all(entry in shapes["basicVariants"][name] for entry in basic["maze"][name])


def test_event_shapes(vectors):
    known = json.loads((vectors / "json_shapes.json").read_text(encoding="utf-8"))["traceEvents"]
    seen = set()
    for complexity in ("basic", "advanced"):
        for seed in range(12):
            for step in generate_trial(seed=seed, scenario="wander", complexity=complexity).trace:
                for event in step.events:
                    assert shape(event) in known[event["type"]]
                    seen.add(event["type"])
    assert seen == set(known)
