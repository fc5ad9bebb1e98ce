"""Every task as an OpenEnv server: `uvicorn.run(create_app(task), host="127.0.0.1")`."""

from __future__ import annotations

import secrets
from copy import copy
from functools import partial
from typing import Any
from uuid import uuid4

from maze_test._util.extras import require_extra
from maze_test.errors import OptionError
from maze_test.integrations._playing import Player
from maze_test.task.options import Integer, Option, describe
from maze_test.task.registry import TASK

require_extra("openenv", "The OpenEnv adapter", "openenv")

from openenv.core import env_server  # noqa: E402

__all__ = ["create_app"]

_SESSIONS = Option("max_sessions", Integer(1, 100_000), 64, "the most episodes in play at once")


class Reply(env_server.Action):
    """The model's whole reply. `truncated` says that it was cut off at the token limit."""

    text: str | None
    truncated: bool = False


class Message(env_server.Observation):
    """The newest `text`, and all the `messages` to send the model next.

    After the last turn, `metadata` has the score.
    """

    text: str
    messages: list[dict[str, Any]]


class _Environment(env_server.Environment):
    SUPPORTS_CONCURRENT_SESSIONS = True

    def __init__(self, player: Player) -> None:
        super().__init__()
        self._player = copy(player)
        self._state = env_server.State()

    def reset(self, seed: int | None = None, episode_id: str | None = None, **more: Any) -> Message:
        if more:
            raise OptionError(f"reset takes seed and episode_id, not {describe(list(more))}")
        opening = self._player.start(self._player.item(seed, secrets.randbelow))
        self._state = env_server.State(episode_id=episode_id or str(uuid4()))
        return Message(text=opening, messages=self._player.episode.messages)

    def step(self, action: Reply, timeout_s: float | None = None, **_: Any) -> Message:
        # The reply comes back in `messages`, whose UTF-8 cannot hold half of a surrogate pair.
        reply = (action.text or "").encode(errors="replace").decode()
        turn, outcome = self._player.step(reply, action.truncated)
        self._state.step_count += 1
        return Message(
            text=turn.observation,
            messages=self._player.episode.messages,
            reward=turn.reward,
            done=turn.done,
            metadata=outcome,
        )

    @property
    def state(self) -> env_server.State:
        """Clients can read this, so it holds nothing of the item, not even its seed."""
        return self._state


def create_app(
    task: str = TASK.default, *, max_sessions: int = _SESSIONS.default, **settings: Any
) -> Any:
    """Make the ASGI app. An episode needs its WebSocket, which OpenEnv's clients use.

    `settings` are the task's options, and `split`, `reader`, `measure` and `revision`.
    """
    return env_server.create_app(
        partial(_Environment, Player("OpenEnv", task, settings)),
        Reply,
        Message,
        env_name="maze-test",
        max_concurrent_envs=_SESSIONS.check(max_sessions),
    )
