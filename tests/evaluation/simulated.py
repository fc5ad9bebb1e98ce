"""A simulated model, for tests that go the whole way."""

import random

from maze_test.task import Task


def simulated(monkeypatch, slip, seed=0):
    """A model of any task, which knows each item that is made and slips on a move by chance.

    An item without a length counts as 100 moves. After a slip, the model answers another item.
    """
    made, make = {}, Task.item

    def noted(task, number):
        item = make(task, number)
        made[item.prompt] = task, item
        return item

    def model(asked):
        opening, turn = (
            (asked, 0) if isinstance(asked, str) else (asked[0]["content"], len(asked) // 2)
        )
        task, item = made[opening]
        chance = random.Random(f"{seed} {item.id}").random()
        if chance >= (1 - slip) ** item.options.get("moves", 100):
            item = make(task, item.seed + 1)
        if not task.multi_turn:
            return item.answer
        turns = task.work_out_turns(item)
        return turns[turn].answer if turn < len(turns) else "I am lost."

    monkeypatch.setattr(Task, "item", noted)
    return model
