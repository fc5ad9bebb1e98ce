"""A reply as a task gets it."""

from typing import Literal

from maze_test.errors import OptionError

Reader = Literal["lenient", "strict"]


def reply_text(reply: object, thinking: bool = False) -> str:
    """A reply as text. Endpoints give None for a reply with no content."""
    if reply is None:
        return ""
    if not isinstance(reply, str):
        raise OptionError(f"a reply is text, not {type(reply).__name__}")
    if thinking:
        from maze_test.replies import with_open_thought

        return with_open_thought(reply)
    return reply
