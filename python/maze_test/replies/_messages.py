"""Builds chat messages."""

from collections.abc import Iterable


def chat_messages(
    prompt: str, turns: Iterable[tuple[str, str]] = (), *, system: str | None = None
) -> list[dict[str, str]]:
    """The prompt, then each reply with the observation that followed it, if one did."""
    messages = [{"role": "system", "content": system}] if system else []
    messages.append({"role": "user", "content": prompt})
    for reply, observation in turns:
        messages.append({"role": "assistant", "content": reply})
        if observation:
            messages.append({"role": "user", "content": observation})
    return messages
