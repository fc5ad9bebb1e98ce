"""What a TRL rollout earns: reward functions for one reply, and an environment for many."""

from __future__ import annotations

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import fields
from typing import Any

from maze_test._util.catalogue import Catalogues
from maze_test.datasets import item_of_row
from maze_test.errors import InputError, OptionError
from maze_test.integrations._playing import decode_reply, play, score_reply
from maze_test.integrations._settings import MEASURE, figures
from maze_test.replies import opens_thought, read_message
from maze_test.task import Episode, Item, Reader, Score
from maze_test.task.options import READER

_CATALOGUES = Catalogues(__file__)
_COLUMNS = (*(field.name for field in fields(Item)), "format_version", "extra_info")
_THINKING = """

`thinking` says that the chat template opens the thought, so a completion that never closes it
earns nothing. By default the prompt and the trainer's template decide.
"""


def _reward_function(measure: str, summary: str) -> Callable[..., list[float]]:
    def function(
        prompts: Sequence[Any],
        completions: Sequence[Any],
        completion_ids: Any = None,
        *,
        reader: Reader = "strict",
        thinking: bool | None = None,
        **given: Any,
    ) -> list[float]:
        results = score_batch(prompts, completions, completion_ids, given, reader, thinking)
        return [figures(score)[measure] for _, score in results]

    # TRL logs a function under its name, and pickle finds it by that.
    function.__name__ = function.__qualname__ = measure
    function.__doc__ = summary + _THINKING
    return function


progress = _reward_function("progress", "How far each completion got before its first mistake.")
correct = _reward_function("correct", "1 for each completion that is an exact match, or else 0.")
reward = _reward_function("reward", "The task's partial credit for each completion, from 0 to 1.")


class Environment:
    """Plays the item of a dataset's row, so that the replies of a group share one maze.

    TRL offers the model every public method but `reset` and `get_reward` as a tool.
    """

    def __init__(self, *, measure: str = "progress", reader: Reader = "strict") -> None:
        self._measure, self._reader = MEASURE.check(measure), READER.check(reader)
        self._episode: Episode | None = None
        self._words = _CATALOGUES["en"]
        self._is_paid = False

    @property
    def episode(self) -> Episode:
        if self._episode is None:
            raise OptionError("there is no episode yet: call reset with a dataset's row first")
        return self._episode

    def reset(self, **row: Any) -> str:
        """Start the row's item. TRL adds what this returns to the row's prompt."""
        if not row:
            raise InputError("the environment plays a dataset's rows: give a train_dataset")
        item = item_of_row(row)
        self._episode, self._is_paid = play(item, [], self._reader), False
        self._words = _CATALOGUES[item.options.get("language")]
        return str(self._words["useTheTool"])

    def move(self, moves: str) -> str:
        """Give your answer for this turn, such as your next moves, and see what follows.

        Args:
            moves: What would go inside the answer block.

        Returns:
            What happened, and what you see now.
        """
        if self.episode.done:
            return str(self._words["over"])
        # A model's arguments are whatever JSON it wrote.
        text = moves if isinstance(moves, str) else json.dumps(moves, ensure_ascii=False)
        turn = self.episode.step(text if "<answer>" in text else f"<answer>{text}</answer>")
        if turn.done:
            return f"{turn.observation}\n{self._words['over']}".lstrip()
        return turn.observation

    def get_reward(self) -> float:
        """What the episode has earned, also if the model stopped before its end."""
        return 0.0 if self._is_paid else figures(self.episode.score())[self._measure]


def take_over_rewards(given: Mapping[str, Any], measure: str) -> None:
    """Have a batch's environments give 0, since TRL adds their reward to that of the caller."""
    for environment in _environments(given):
        if environment._measure not in ("progress", measure):
            raise OptionError(f"give measure={environment._measure!r} to curriculum_arguments")
        environment._is_paid = True


def score_batch(
    prompts: Sequence[Any],
    completions: Sequence[Any],
    completion_ids: Any,
    given: Mapping[str, Any],
    reader: Reader,
    thinking: bool | None,
) -> list[tuple[Item, Score]]:
    """Give each completion's item and score. `given` is the rest of a reward function's input."""
    if environments := _environments(given):
        return [(it.episode.item, it.episode.score()) for it in environments]
    # The trainer passes its own state beside the dataset's columns.
    columns = {name: given[name] for name in _COLUMNS if name in given} | {"prompt": prompts}
    if len(columns) == 1:
        raise InputError(
            "the reward function got none of the dataset's columns: keep them all, "
            "and leave remove_unused_columns off"
        )
    for name, column in columns.items():
        if len(column) != len(completions):
            raise InputError(f"{len(completions)} completions, but {len(column)} of {name}")
    # TRL passes neither its tokenizer nor its token limit, but it does pass one of its methods.
    trainer = getattr(given.get("log_metric"), "__self__", None)
    results = []
    for place, completion in enumerate(completions):
        item = item_of_row({name: column[place] for name, column in columns.items()})
        ids = None if completion_ids is None else list(completion_ids[place])
        text, opened, truncated = _read(prompts[place], completion, ids, trainer, thinking)
        results.append(
            (item, score_reply(item, text, reader, truncated=truncated, thinking=opened))
        )
    return results


def _environments(given: Mapping[str, Any]) -> Sequence[Environment]:
    environments = given.get("environments") or ()
    return environments if all(isinstance(it, Environment) for it in environments) else ()


def _read(
    prompt: Any, completion: Any, ids: list[int] | None, trainer: Any, thinking: bool | None
) -> tuple[str | None, bool, bool]:
    """Give a completion's text, whether it starts inside a thought, and whether it was cut off."""
    processor = getattr(trainer, "processing_class", None)
    tokenizer: Any = getattr(processor, "tokenizer", processor)
    text, reasoning = read_message(completion)
    # A parser that has set the thought apart has also taken its closing mark.
    is_parsed, truncated = reasoning is not None, False
    if tokenizer is not None and ids is not None:
        marked, truncated = decode_reply(tokenizer, ids, trainer.max_completion_length)
        is_parsed = is_parsed or text != tokenizer.decode(ids, skip_special_tokens=True)
        text = text if is_parsed else marked
    if thinking is None:
        opened = not is_parsed and opens_thought(_written_out(prompt, trainer, processor))
    else:
        opened = thinking and reasoning is None
    return text, opened, truncated


def _written_out(prompt: Any, trainer: Any, processor: Any) -> str:
    """Write out the end of what the model was given, as far as it can be known."""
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
