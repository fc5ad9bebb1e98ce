"""What a model is asked, and what comes of it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple

from maze_test.task import Episode, Item

Cause = Literal[
    "context",
    "rejected",
    "content-filter",
    "rate-limit",
    "server",
    "connection",
    "timeout",
    "bad-response",
    "cached",
    "exception",
]


@dataclass(frozen=True)
class Failure:
    """Why a request got no reply that can be scored."""

    cause: Cause
    message: str


@dataclass(frozen=True)
class Response:
    """What came of asking once, retries included. With an `error`, a reply is kept unscored."""

    reply: str | None = field(default=None, repr=False)
    reasoning: str | None = field(default=None, repr=False)
    finish_reason: str | None = None
    usage: dict[str, int] = field(default_factory=dict, hash=False)
    served_model: str | None = None
    seconds: float = 0.0
    attempts: int = 1
    error: Failure | None = None
    response_id: str | None = None
    tool_calls: list[dict[str, Any]] | None = field(default=None, hash=False, repr=False)
    """In the form of chat completions, whichever API gave them."""
    carried: dict[str, Any] | None = field(default=None, hash=False, repr=False)
    """What goes back to the endpoint in later turns, as it came: fields of a chat message, or the
    `output` of the Responses API. A field that only repeats `reasoning` holds None."""
    reasoning_sent: bool | None = None
    """Whether the request held the earlier turns' reasoning. None where they had none."""
    may_be_cut: bool | None = None
    """The count of the prompt's tokens was too low, but an honest server could have given it."""

    def replace(self, **changes: Any) -> Response:
        return replace(self, **changes)

    @property
    def prompt_was_cut(self) -> bool:
        """The server replied, but its count of tokens proves that it dropped part of the prompt."""
        return self.error is not None and self.error.cause == "context" and "prompt" in self.usage

    @property
    def has_reasoning(self) -> bool:
        """Whether the model reasoned apart from its reply, in the open or not."""
        return bool((self.reasoning or "").strip() or self.usage.get("reasoning"))

    @property
    def is_only_reasoning(self) -> bool:
        """All the text came as reasoning, which earns nothing."""
        return bool((self.reasoning or "").strip()) and not (self.reply or "").strip()


class Question(NamedTuple):
    """An episode at the point where its next reply is due. The item alone is its opening."""

    item: Item
    messages: Sequence[dict[str, Any]] = ()
    turns: Sequence[Response] = ()
    """Every earlier response of the episode."""
    shown: Sequence[tuple[int | None, str, str]] = ()
    """The turns that `messages` holds, as `Episode.shown_turns` gives them."""
    sample: int = 0
    forbids_reasoning: bool = False

    @classmethod
    def of(
        cls,
        episode: Episode,
        turns: Sequence[Response],
        sample: int = 0,
        forbids_reasoning: bool = False,
    ) -> Question:
        shown = episode.shown_turns
        return cls(episode.item, episode.messages, turns, shown, sample, forbids_reasoning)

    @property
    def has_images(self) -> bool:
        return any(not isinstance(message["content"], str) for message in self.messages[:1])

    @property
    def shown_whole(self) -> list[Response]:
        """The earlier responses that the model is shown as it gave them."""
        return [self.turns[index] for index, _, _ in self.shown if index is not None]


def size_of(text: str) -> int:
    """The bytes of a text in UTF-8."""
    return len(text.encode(errors="replace"))
