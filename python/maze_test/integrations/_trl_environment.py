"""An episode behind a tool, for TRL's `environment_factory`."""

from __future__ import annotations

import json
from typing import Any

from maze_test._util.catalogue import Catalogues
from maze_test.datasets import item_of_row
from maze_test.errors import InputError, OptionError
from maze_test.integrations._item_set import MEASURE
from maze_test.integrations._playing import start_episode
from maze_test.integrations._scoring import measured
from maze_test.task import Episode, Reader
from maze_test.task.options import READER

_CATALOGUES = Catalogues(__file__)


class Environment:
    """Plays the item of a dataset's row, so that the replies of a group share one maze.

    TRL offers the model every public method but `reset` and `get_reward` as a tool.
    """

    def __init__(self, *, measure: str = "reward", reader: Reader = "strict") -> None:
        self._measure, self._reader = MEASURE.check(measure), READER.check(reader)
        self._episode: Episode | None = None
        self._words = _CATALOGUES["en"]

    @property
    def episode(self) -> Episode:
        if self._episode is None:
            raise OptionError("there is no episode yet: call reset with a dataset's row first")
        return self._episode

    def reset(self, **row: Any) -> str:
        """Start the row's item. TRL adds what this returns to the row's prompt."""
        if not row:
            raise InputError("the environment plays a dataset's rows: give a train_dataset")
        item = item_of_row(row)
        self._episode = start_episode(item, self._reader)
        self._words = _CATALOGUES.or_english(item.options.get("language"))
        return str(self._words["useTheTool"])

    def move(self, moves: str) -> str:
        """Give your answer for this turn, such as your next moves, and see what follows.

        Args:
            moves: What would go inside the answer block.

        Returns:
            What happened, and what you see now.
        """
        if self.episode.done:
            return str(self._words["over"])
        # A model's arguments are whatever JSON it wrote.
        text = moves if isinstance(moves, str) else json.dumps(moves, ensure_ascii=False)
        turn = self.episode.step(text if "<answer>" in text else f"<answer>{text}</answer>")
        if turn.done:
            return f"{turn.observation}\n{self._words['over']}".lstrip()
        return turn.observation

    def get_reward(self) -> float:
        """What the episode has earned, also if the model stopped before its end."""
        return measured(self.episode.score(), self._measure)
