"""A simulated model, for tests that go the whole way."""

import random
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
