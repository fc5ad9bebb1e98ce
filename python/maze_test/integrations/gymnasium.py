"""Every task as a Gymnasium environment: `gymnasium.make("maze_test:MazeTest-v0", task=...)`."""

from __future__ import annotations

import multiprocessing
import string
from collections import UserList
from typing import Any

from maze_test._util.extras import require_extra
from maze_test.errors import OptionError
from maze_test.integrations._playing import Player
from maze_test.task.options import describe
from maze_test.task.registry import TASK

require_extra("gymnasium", "The Gymnasium adapter", "gymnasium")

import gymnasium  # noqa: E402
from gymnasium.vector import utils as vector_utils  # noqa: E402

__all__ = ["MazeTestEnv"]

_LONGEST_SAMPLE = 40


class AnyText(gymnasium.spaces.Text):
    """Holds every string. `Text` itself needs each character listed, and a length."""

    def __init__(self) -> None:
        super().__init__(2**31 - 1, min_length=0, charset=string.printable)

    def contains(self, x: object) -> bool:
        return isinstance(x, str)

    def sample(self, mask: Any = None, probability: Any = None) -> str:
        if probability is not None:  # Gymnasium 1.0 has no such parameter
            return str(super().sample(mask, probability))
        return str(super().sample(mask or (int(self.np_random.integers(_LONGEST_SAMPLE)), None)))

    @property
    def is_np_flattenable(self) -> bool:
        return False


class _SharedTexts(UserList[str]):
    """The observations of an async vector environment, which copies them after each step."""

    def __deepcopy__(self, memo: object) -> tuple[str, ...]:
        return tuple(self.data[:])


# Gymnasium's own shared text has a fixed length, and is read once, before any is written.
@vector_utils.create_shared_memory.register(AnyText)
def _create_shared_texts(space: AnyText, n: int = 1, ctx: Any = multiprocessing) -> Any:
    return ctx.Manager().list([""] * n)


@vector_utils.write_to_shared_memory.register(AnyText)
def _write_shared_text(space: AnyText, index: int, value: str, shared_memory: Any) -> None:
    shared_memory[index] = value


@vector_utils.read_from_shared_memory.register(AnyText)
def _view_shared_texts(space: AnyText, shared_memory: Any, n: int = 1) -> _SharedTexts:
    texts = _SharedTexts()
    texts.data = shared_memory
    return texts


class MazeTestEnv(gymnasium.Env):
    """Observations and actions are text. `settings` are the task's options, and `split`,
    `reader`, `measure` and `revision`.
    """

    def __init__(self, task: str = TASK.default, render_mode: None = None, **settings: Any) -> None:
        if render_mode is not None:
            raise OptionError(f"there is no render_mode {describe(render_mode)}: print the text")
        self._player = Player("Gymnasium", task, settings)
        self.observation_space, self.action_space = AnyText(), AnyText()

    @property
    def messages(self) -> list[dict[str, Any]]:
        """What to send the model next, as chat messages."""
        return self._player.episode.messages

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[str, dict[str, Any]]:
        """Start the split's item for `seed`, or `options["item"]`, or else draw one."""
        super().reset(seed=seed)
        others = dict(options or {})
        item = others.pop("item", None)
        if others:
            raise OptionError(f"the only option of reset is item, not {describe(list(others))}")
        if item is None:
            item = self._player.item(seed, lambda bound: int(self.np_random.integers(bound)))
        return self._player.start(item), {}

    def step(
        self, action: str | None, *, truncated: bool = False
    ) -> tuple[str, float, bool, bool, dict[str, Any]]:
        """Play a reply. `truncated` says that it was cut off at the token limit."""
        turn, outcome = self._player.step(action, truncated)
        return turn.observation, turn.reward, turn.done and not truncated, truncated, outcome
