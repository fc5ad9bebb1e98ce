"""Every task as a Gymnasium environment: `gymnasium.make("maze_test:MazeTest-v0", task=...)`."""

from __future__ import annotations

import string
from typing import Any, NoReturn

from maze_test._util.extras import require_extra
from maze_test.errors import OptionError
from maze_test.integrations._playing import Player
from maze_test.task.options import describe
from maze_test.task.registry import TASK

require_extra("gymnasium", "The Gymnasium adapter", "gymnasium")

import gymnasium  # noqa: E402
from gymnasium.vector.utils import create_shared_memory  # noqa: E402

__all__ = ["MazeTestEnv"]

_LONGEST_SAMPLE = 40


class AnyText(gymnasium.spaces.Text):
    """Holds every string. `Text` itself needs each character listed, and a length."""

    def __init__(self) -> None:
        super().__init__(2**31 - 1, min_length=0, charset=string.printable)

    def contains(self, x: object) -> bool:
        return isinstance(x, str)

    def sample(self, mask: Any = None, probability: Any = None) -> str:
        if mask is None and probability is None:
            mask = (int(self.np_random.integers(_LONGEST_SAMPLE)), None)
        return str(super().sample(mask, probability))

    @property
    def is_np_flattenable(self) -> bool:
        return False


@create_shared_memory.register(AnyText)
def _refuse_shared_memory(space: AnyText, n: int = 1, ctx: object = None) -> NoReturn:
    # Gymnasium reads shared text once, before any is written, and returns those zeros for ever.
    raise OptionError(
        "an async vector environment cannot pass text through shared memory: give "
        'make_vec vector_kwargs={"shared_memory": False}, or AsyncVectorEnv shared_memory=False'
    )


class MazeTestEnv(gymnasium.Env):
    """Observations and actions are text. `settings` are the task's options, and `split`,
    `reader`, `measure` and `revision`.
    """

    def __init__(self, task: str = TASK.default, render_mode: None = None, **settings: Any) -> None:
        if render_mode is not None:
            raise OptionError(f"there is no render_mode {describe(render_mode)}: print the text")
        self._player = Player.of(task, settings)
        self.observation_space, self.action_space = AnyText(), AnyText()

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[str, dict[str, Any]]:
        """Start the item of `seed`, or `options["item"]`, or else the next that is drawn."""
        super().reset(seed=seed)
        others = dict(options or {})
        item = others.pop("item", None)
        if others:
            raise OptionError(f"the only option of reset is item, not {describe(list(others))}")
        if item is None:
            item = (
                self._player.drawn_item(self._draw_seed)
                if seed is None
                else self._player.item(seed)
            )
        return self._player.start(item), {}

    def step(
        self, action: str | None, *, truncated: bool = False
    ) -> tuple[str, float, bool, bool, dict[str, Any]]:
        """`truncated` says that the reply was cut off at the token limit."""
        turn, outcome = self._player.step(action, truncated)
        return turn.observation, turn.reward, turn.done and not truncated, truncated, outcome

    def _draw_seed(self, bound: int) -> int:
        return int(self.np_random.integers(bound))
