"""Builds and reads chat messages."""

import json
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

_USER_ROLES = frozenset(("user", "human"))
# The model's own role has many names: assistant, model, ai, gpt.
_OTHER_ROLES = _USER_ROLES | {"system", "developer", "tool", "function", "ipython", "observation"}
_REASONING_TYPES = frozenset(("thinking", "reasoning", "reasoning_text", "summary_text"))
_CALL_TYPES = frozenset(("function", "function_call", "tool_call", "tool_use"))
_DEEPEST = 6


class Message(NamedTuple):
    """What the model said, and its reasoning, which earns nothing. None where there is none."""

    text: str | None = None
    reasoning: str | None = None


def chat_messages(
    prompt: str, turns: Iterable[tuple[str, str]] = (), *, system: str | None = None
) -> list[dict[str, str]]:
    """List the prompt, then each reply with the observation that followed it, if one did."""
    messages = [{"role": "system", "content": system}] if system else []
    messages.append({"role": "user", "content": prompt})
    for reply, observation in turns:
        messages.append({"role": "assistant", "content": reply})
        if observation:
            messages.append({"role": "user", "content": observation})
    return messages


def read_message(value: object) -> Message:
    """Find the model's final words in a text, a message, a list of parts or a list of messages.

    Each may be a dictionary or an SDK's object. Of several messages the model's last counts, and
    never a user's or a tool's. A refusal is text, and the arguments of a tool call follow the
    text as JSON. Any other value is itself the answer, and comes back as JSON. Never raises.
    """
    if value is None or isinstance(value, str):
        return Message(value)
    if not is_message(value):
        return Message(_as_json(value))
    entries = as_list(value)
    if entries and all(map(_role, entries)):
        value = _last_of_the_model(entries)
    return read_parts(value)


def is_message(value: object) -> bool:
    """Check whether `value` is a message, a list of messages or a list of content parts."""
    if entries := as_list(value):
        marks = ("role", "type", "from", "text", "content")
        return all(member(entry, *marks) is not None for entry in entries)
    return bool(_role(value)) or any(has_member(value, it) for it in ("content", "parts"))


def read_parts(value: object) -> Message:
    """Join all the text and all the reasoning in a message or in its parts."""
    pieces = list(_pieces(value, False, _DEEPEST))
    said = [text for is_reasoning, text in pieces if not is_reasoning]
    reasoning = "".join(text for is_reasoning, text in pieces if is_reasoning)
    return Message("".join(said) if said else None, reasoning or None)


def member(value: object, *names: str) -> Any:
    """Return the first key or attribute that is not None, which Parquet puts in absent keys."""
    for name in names:
        found = value.get(name) if isinstance(value, Mapping) else getattr(value, name, None)
        if found is not None:
            return found
    return None


def has_member(value: object, name: str) -> bool:
    return name in value if isinstance(value, Mapping) else hasattr(value, name)


def as_list(value: Any) -> list[Any]:
    """Return the entries of a list, a tuple or pandas' array of one. Anything else has none."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    return list(value) if isinstance(value, list | tuple) and not hasattr(value, "_fields") else []


def _role(message: object) -> str:
    role = member(message, "role")
    if role is None and has_member(message, "value"):  # ShareGPT
        role = member(message, "from")
    if role is None and member(message, "type") in ("ai", "human", "system", "tool"):  # LangChain
        role = member(message, "type")
    return "" if role is None else str(getattr(role, "value", role)).strip().lower()


def _last_of_the_model(messages: list[Any]) -> object:
    roles = list(map(_role, messages))
    # In a conversation that ends on a question, the model's messages were only examples.
    if roles[0] in _OTHER_ROLES and roles[-1] in _USER_ROLES:
        return None
    own = (it for it in reversed(messages) if _role(it) not in _OTHER_ROLES)
    return next(own, None)


def _pieces(value: object, is_reasoning: bool, depth: int) -> Iterator[tuple[bool, str]]:
    """Yield each text in a message or a part, and whether it is reasoning."""
    if isinstance(value, str):
        yield is_reasoning, value
        return
    if value is None or depth == 0 or _role(value) in _OTHER_ROLES:
        return
    if entries := as_list(value):
        for entry in entries:
            yield from _pieces(entry, is_reasoning, depth - 1)
        return
    kind = str(member(value, "type") or "")
    if kind.endswith(("_result", "_output")):  # a tool's
        return
    is_reasoning = is_reasoning or kind in _REASONING_TYPES or member(value, "thought") is True
    reasoning = _first_filled(value, "reasoning_content", "reasoning", "thinking", "summary")
    yield from _pieces(reasoning, True, depth - 1)
    content = _first_filled(value, "content", "parts", "text", "value", "refusal")
    if _role(value) and isinstance(content, Mapping) and member(content, "type", "text") is None:
        content = _as_json(content)  # structured output, already parsed
    yield from _pieces(content, is_reasoning, depth - 1)
    only_call = value if kind in _CALL_TYPES else member(value, "function_call", "functionCall")
    for call in as_list(member(value, "tool_calls")) or [only_call]:
        arguments = member(member(call, "function"), "arguments")
        if arguments := arguments or member(call, "arguments", "args", "input"):
            yield is_reasoning, "\n" + _as_json(arguments)


def _first_filled(value: object, *names: str) -> object:
    """Return the first member that holds something, or else an empty text if one is there."""
    found = [member(value, name) for name in names]
    filled = (it for it in found if as_list(it) or (isinstance(it, str | Mapping) and it))
    return next(filled, next((it for it in found if isinstance(it, str)), None))


def _as_json(value: object) -> str:
    if isinstance(value, str):
        return value
    try:
        return json.dumps(value, ensure_ascii=False, default=lambda it: as_list(it) or str(it))
    except (TypeError, ValueError, RecursionError):
        return ""
