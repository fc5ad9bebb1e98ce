"""A simulated model, for tests that go the whole way."""

import json
import math
import random
import re
from dataclasses import replace

from maze_test.task import Task

_TURNED = {"U": "R", "R": "D", "D": "L", "L": "U"}
_WRONG_STATE = '<answer>{"cell": "Z99"}</answer>'


def _knowing(monkeypatch):
    """A function from what a model is asked to its task and item, for any item made from now on."""
    made, make = {}, Task.item

    def noted(task, number):
        item = make(task, number)
        _, known = made.get(item.prompt, (task, item))
        # Walks in turns of every length open alike.
        if item.options.get("moves", 0) >= known.options.get("moves", 0):
            made[item.prompt] = task, item
        return item

    def find(asked):
        opening = asked if isinstance(asked, str) else asked[0]["content"]
        return made[opening if isinstance(opening, str) else opening[-1]["text"]]

    monkeypatch.setattr(Task, "item", noted)
    return find


def simulated(monkeypatch, slip, seed=0):
    """A model of any task, which knows each item that is made and slips on a move by chance.

    On `maze-track` it writes out its steps, with each slip a turned move. Elsewhere a slip makes
    it answer another item, and an item without a length counts as 100 moves.
    """
    find = _knowing(monkeypatch)

    def model(asked):
        task, item = find(asked)
        if item.options.get("schedule") == "growing":
            first_slip = (
                random.Random(f"{seed} {item.seed}").expovariate(slip) if slip else math.inf
            )
            return _next_leg(item, asked, first_slip, _WRONG_STATE)
        chance = random.Random(f"{seed} {item.seed} {item.options.get('moves')}")
        if task.name == "maze-track":
            moves = (_TURNED[m] if chance.random() < slip else m for m in item.metadata["moves"])
            item = with_moves(item, "".join(moves))
        elif chance.random() >= (1 - slip) ** item.options.get("moves", 100):
            item = task.item(item.seed + 1)
        if not task.multi_turn:
            return task.solution(item) if task.name == "maze-track" else item.answer
        turns, turn = task.work_out_turns(item), 0 if isinstance(asked, str) else len(asked) // 2
        return turns[turn].answer if turn < len(turns) else "I am lost."

    return model


def with_moves(item, moves):
    return replace(item, metadata=item.metadata | {"moves": moves})


def walker(monkeypatch, first_slip, slip=_WRONG_STATE):
    """A model for walks in turns, which replies `slip` in the leg with its seed's `first_slip`."""
    find = _knowing(monkeypatch)

    def model(messages):
        _, item = find(messages)
        return _next_leg(item, messages, first_slip(item.seed), slip)

    return model


def _next_leg(item, messages, first_slip, slip):
    leg = int(re.search(r"(?m)^Leg (\d+):", messages[-1]["content"])[1]) - 1
    if item.metadata["legEnds"][leg] >= first_slip:
        return slip
    return f"<answer>{json.dumps(item.metadata['states'][leg])}</answer>"
