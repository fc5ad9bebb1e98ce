"""A simulated model, for tests that go the whole way."""

import json
import random
import re
from dataclasses import replace

from maze_test.task import Task

_TURNED = {"U": "R", "R": "D", "D": "L", "L": "U"}


def simulated(monkeypatch, slip, seed=0):
    """A model of any task, which knows each item that is made and slips on a move by chance.

    On `maze-track` it writes out its steps, with each slip a turned move. Elsewhere a slip makes
    it answer another item, and an item without a length counts as 100 moves.
    """
    made, make = {}, Task.item

    def noted(task, number):
        item = make(task, number)
        made[item.prompt] = task, item
        return item

    def model(asked):
        is_text = isinstance(asked, str)
        task, item = made[asked if is_text else asked[0]["content"]]
        chance = random.Random(f"{seed} {item.seed} {item.options.get('moves')}")
        if task.name == "maze-track":
            moves = (_TURNED[m] if chance.random() < slip else m for m in item.metadata["moves"])
            item = with_moves(item, "".join(moves))
        elif chance.random() >= (1 - slip) ** item.options.get("moves", 100):
            item = make(task, item.seed + 1)
        if not task.multi_turn:
            return task.solution(item) if task.name == "maze-track" else item.answer
        turns, turn = task.work_out_turns(item), 0 if is_text else len(asked) // 2
        return turns[turn].answer if turn < len(turns) else "I am lost."

    monkeypatch.setattr(Task, "item", noted)
    return model


def with_moves(item, moves):
    return replace(item, metadata=item.metadata | {"moves": moves})


def walker(monkeypatch, first_slip, slip='<answer>{"cell": "Z99"}</answer>'):
    """A model for walks in turns, which replies `slip` in the leg with its seed's `first_slip`."""
    made, make = {}, Task.item

    def noted(task, number):
        item = make(task, number)
        if item.options.get("moves", 0) >= made.get(item.prompt, item).options.get("moves", 0):
            made[item.prompt] = item
        return item

    def model(messages):
        item = made[messages[0]["content"]]
        leg = int(re.search(r"(?m)^Leg (\d+):", messages[-1]["content"])[1]) - 1
        if item.metadata["legEnds"][leg] >= first_slip(item.seed):
            return slip
        return f"<answer>{json.dumps(item.metadata['states'][leg])}</answer>"

    monkeypatch.setattr(Task, "item", noted)
    return model
