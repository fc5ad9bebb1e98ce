"""The least task that keeps the contract, for tests to vary."""

from maze_test import Score, Task
from maze_test.replies import final_answer
from maze_test.task.options import Integer, Option, OptionSet, language_option

DIGITS = Option("digits", Integer(1, 12), 6, "the length of the number")


class Counting(Task):
    name = "counting"
    declared_options = OptionSet(DIGITS, language_option(["en", "zh"]))
    ladder = tuple({"digits": digits} for digits in range(1, 9))
    length_option = "digits"

    def number(self, seed):
        return seed * 2654435761 % 10 ** self.resolved["digits"]

    def content(self, seed):
        return b"%d" % self.number(seed)

    def generate(self, seed):
        number = self.number(seed)
        wording = {"en": "What follows {}?", "zh": "{} 之后是几？"}[self.resolved["language"]]
        return wording.format(number), f"<answer>{number + 1}</answer>", {"next": number + 1}

    @classmethod
    def grade(cls, item, reply, strict):
        given = final_answer(reply, item.prompt, strict).text.strip()
        right = given == str(item.metadata["next"])
        return Score("complete" if given else "no-answer", right, float(right))
