"""`check_task` passes a sound task, and names what is wrong with any other."""

import random

import pytest

from maze_test import MazeTestError, Score
from maze_test.task import Worked, check_task
from maze_test.task.options import Integer, Option
from tests.task.counting import Counting


class Salted(Counting):
    def number(self, seed):
        return hash(f"{seed}") % 10**6


def varied(**members):
    return type("Varied", (Counting,), members | {"__module__": __name__})


def grading(grade):
    return {"grade": classmethod(lambda cls, item, reply, strict: grade(item, reply, strict))}


def with_metadata(**more):
    def generate(self, seed):
        prompt, answer, metadata = Counting.generate(self, seed)
        return prompt, answer, metadata | more

    return {"generate": generate}


def verdict(right, **metrics):
    return Score("complete", right, float(right), metrics)


def test_a_sound_task_passes():
    assert check_task(Counting) is check_task(Counting({"language": "zh"}), n=2) is None


@pytest.mark.parametrize(
    ("members", "named"),
    [
        ({"number": lambda self, seed: random.randrange(99)}, "content must not depend"),
        ({"content": lambda self, seed: random.random() and None}, "global random state"),
        ({"content": lambda self, seed: self.generate(seed)[0].encode()}, "depend on language"),
        ({"content": lambda self, seed: "text"}, "bytes or None"),
        (with_metadata(cell=(1, 2)), "come back from JSON"),
        (with_metadata(cells={1}), "not JSON serializable"),
        (with_metadata(next=-1), "answer must be correct"),
        ({"length_option": "language"}, "length_option"),
        ({"ladder": ({"digits": 2}, {"digits": 2})}, "rungs 0 and 1"),
        ({"work_out": classmethod(lambda cls, item: Worked("", "0"))}, "solution must be correct"),
        (grading(lambda item, reply, _: verdict(item.answer in reply)), "unfinished thought"),
        (grading(lambda item, reply, _: verdict(reply[-1] == ">")), "never raise"),
        (grading(lambda *_: Score("complete", True, 2.0)), "from 0 to 1"),
        (
            grading(lambda item, reply, _: verdict(reply == item.answer, **{reply[:1]: 0})),
            "same metric names",
        ),
        ({"shortcuts": lambda self, examples: {}}, "guess floor"),
        (
            {
                "declared_options": Counting.declared_options.with_option(
                    Option("split", Integer(0, 1), 0, "")
                )
            },
            "use the name split",
        ),
    ],
)
def test_a_broken_promise_is_named(members, named, monkeypatch):
    task = varied(**members)
    monkeypatch.setitem(globals(), "Varied", task)
    with pytest.raises(AssertionError, match=named) as refusal:
        check_task(task)
    assert isinstance(refusal.value, MazeTestError)


def test_items_that_differ_between_processes_are_found():
    with pytest.raises(AssertionError, match="same in every process"):
        check_task(Salted)
