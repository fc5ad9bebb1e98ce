"""Learns from a TRL trainer what a completion's text does not show."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from maze_test.replies import opens_thought, read_message


class Completion(NamedTuple):
    """`thinking` says that `text` starts inside a thought."""

    text: str | None
    thinking: bool
    truncated: bool


def read_completions(
    prompts: Sequence[Any],
    completions: Sequence[Any],
    completion_ids: Any,
    given: Mapping[str, Any],
    thinking: bool | None,
) -> Iterator[Completion]:
    """`given` is the rest of what a reward function gets. With `thinking=None`, it is detected."""
    # TRL passes neither its tokenizer nor its token limit, but it does pass one of its methods.
    trainer = getattr(given.get("log_metric"), "__self__", None)
    processor = getattr(trainer, "processing_class", None)
    tokenizer: Any = getattr(processor, "tokenizer", processor)
    for place, (prompt, completion) in enumerate(zip(prompts, completions, strict=True)):
        text, reasoning = read_message(completion)
        # A parser that has set the thought apart has also taken its closing mark.
        is_parsed = reasoning is not None
        truncated = False
        if tokenizer is not None and completion_ids is not None:
            ids = list(completion_ids[place])
            ends = {tokenizer.eos_token_id, tokenizer.pad_token_id}
            has_ended = bool(ids) and ids[-1] in ends.union(getattr(trainer, "eos_token_ids", ()))
            limit = getattr(trainer, "max_completion_length", None) or 0
            truncated = 0 < limit <= len(ids) and not has_ended
            is_parsed = is_parsed or text != tokenizer.decode(ids, skip_special_tokens=True)
            if not is_parsed:  # some models' reasoning marks are special tokens
                text = tokenizer.decode(ids[:-1] if has_ended else ids)
        if thinking is None:
            opened = not is_parsed and opens_thought(_written_out(prompt, trainer, processor))
        else:
            opened = thinking and reasoning is None
        yield Completion(text, opened, truncated)


def _written_out(prompt: Any, trainer: Any, processor: Any) -> str:
    """The end of what the model was given, as far as it can be known."""
    if isinstance(prompt, str):
        return prompt
    if getattr(processor, "chat_template", None) is None:
        return read_message(list(prompt)[-1:]).text or ""  # a message that the model goes on with
    return str(
        processor.apply_chat_template(
            list(prompt),
            chat_template=getattr(trainer, "chat_template", None),
            add_generation_prompt=True,
            tokenize=False,
            **getattr(trainer, "chat_template_kwargs", {}),
        )
    )
