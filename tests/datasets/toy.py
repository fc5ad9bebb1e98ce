"""A task whose content is known, with seeds that fail on request."""

import os
import time

from maze_test import GenerationError, Task
from maze_test.task.options import Integer, Option, OptionSet

_PERCENT = Integer(0, 100)


class Toy(Task):
    name = "toy"
    declared_options = OptionSet(
        Option("contents", Integer(0, 10**12), 10**12, "how many there are; 0 is a fixed list"),
        Option("label", Integer(0, 100), 0, "changes the prompt alone"),
        Option("no_content", _PERCENT, 0, "seeds whose content fails"),
        Option("no_item", _PERCENT, 0, "seeds whose item fails"),
        Option("crash", _PERCENT, 0, "seeds that end the process"),
        Option("sleep", Integer(0, 1000), 0, "seconds that an item takes"),
    )

    def content(self, seed):
        if seed // 7 % 100 < self.resolved["no_content"]:
            raise GenerationError("no walls fit")
        contents = self.resolved["contents"]
        return b"%d" % (seed % contents) if contents else None

    def generate(self, seed):
        content = self.content(seed) or b""
        if seed // 701 % 100 < self.resolved["no_item"]:
            raise GenerationError("no doors fit")
        if seed % 100 < self.resolved["crash"]:
            os._exit(1)
        if self.resolved["sleep"]:
            time.sleep(self.resolved["sleep"])
        return f"Say 好 {self.resolved['label']}", "好", {"content": content.decode()}

    @classmethod
    def grade(cls, item, reply, strict):
        raise NotImplementedError

    def shortcuts(self, examples):
        return {}


def toy(**options):
    return Toy(options)


def contents_of(items):
    return [item.metadata["content"] for item in items]


def files_in(folder):
    return {
        str(path.relative_to(folder)): path.read_bytes()
        for path in folder.rglob("*")
        if path.is_file()
    }
