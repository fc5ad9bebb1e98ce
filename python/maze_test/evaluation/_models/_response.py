"""What comes of one request."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import Any, Literal

from maze_test.replies import classify_finish

Cause = Literal[
    "context",
    "rejected",
    "content-filter",
    "rate-limit",
    "server",
    "connection",
    "timeout",
    "bad-response",
    "exception",
]


@dataclass(frozen=True)
class Failure:
    """Why a request got no reply."""

    cause: Cause
    message: str


def finish_failure(reason: str | None) -> Failure | None:
    """The failure that a finish reason stands for, if the provider ended the reply."""
    finish = classify_finish(reason)
    if finish == "content-filter":
        return Failure(finish, f"the provider's content filter stopped the reply ({reason})")
    if finish == "transient":
        return Failure("server", f"the reply broke off, with finish reason {reason}")
    return None


@dataclass(frozen=True)
class Response:
    """What came of asking once, retries included: a reply, or an `error`."""

    reply: str | None = field(default=None, repr=False)
    reasoning: str | None = field(default=None, repr=False)
    finish_reason: str | None = None
    usage: dict[str, int] = field(default_factory=dict, hash=False)
    served_model: str | None = None
    seconds: float = 0.0
    attempts: int = 1
    error: Failure | None = None

    def replace(self, **changes: Any) -> Response:
        return replace(self, **changes)

    @property
    def prompt_was_cut(self) -> bool:
        """The server replied, but its count of tokens shows that it dropped part of the prompt."""
        return self.error is not None and self.error.cause == "context" and "prompt" in self.usage

    @property
    def is_only_reasoning(self) -> bool:
        """All the text came as reasoning, which earns nothing."""
        return bool((self.reasoning or "").strip()) and not (self.reply or "").strip()
