"""Works a walk out in writing: a line for each move, with the state that it leaves."""

from __future__ import annotations

from functools import lru_cache

from maze_test import _core
from maze_test.errors import OptionError
from maze_test.maze._events import event_describer
from maze_test.maze._options import CATALOGUES
from maze_test.maze._phrases import around_blanks, field_form
from maze_test.maze._prompt import Writer
from maze_test.task import Worked

_MOST_MOVES = 2_000_000
"""A line takes about 100 bytes."""


def work_out(walk: _core.MazeWalk, writer: Writer) -> Worked:
    language = writer.setting.language
    if len(walk) > _MOST_MOVES:
        raise OptionError(
            f"a solution has a line for each move, and {len(walk):,} moves are past its limit "
            f"of {_MOST_MOVES:,}"
        )
    catalogue, describe_events = CATALOGUES[language], event_describer(walk.layout(), language)
    stop = catalogue["punctuation"]["stop"] + catalogue["punctuation"]["space"]
    events = {
        step: "".join(event.text + stop for event in describe_events(step))
        for step in walk.distinct_events()
    }
    phrases, state = _phrases(language, writer.asked)
    steps = phrases.describe(walk, state, writer.setting.checkpoints, events)
    answer = writer.reply(walk, writer.checkpoints(walk))
    return Worked(f"{catalogue['solution']['intro']}\n{steps}", answer)


@lru_cache(maxsize=64)
def _phrases(language: str, asked: tuple[str, ...]) -> tuple[_core.StepPhrases, _core.FieldForm]:
    """Give the core the words of a line, and the form of the state that ends it."""
    catalogue = CATALOGUES[language]
    words, comma = catalogue["solution"], catalogue["punctuation"]["details"]

    def by_direction(sentence: str) -> list[list[str]]:
        names = catalogue["actions"]["directions"]
        return [around_blanks(sentence.replace("{direction}", names[way])) for way in "UDLR"]

    lines = _core.StepPhrases(
        start=words["start"],
        towards=by_direction(words["towards"]),
        nowhere=by_direction(words["nowhere"]),
        now=words["now"],
        checkpoint=around_blanks(words["checkpoint"]),
    )
    cell, *others = asked
    return lines, field_form([("", cell, ""), *((f"{comma}{name}=", name, "") for name in others)])
