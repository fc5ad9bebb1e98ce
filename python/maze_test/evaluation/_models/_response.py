"""What comes of one request."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal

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
