"""Feeds TRL's GRPO from a `Curriculum`, and the curriculum from its results."""

from __future__ import annotations

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from accelerate.utils import gather_object
from datasets import Image, IterableDataset
from transformers import TrainerCallback

from maze_test._util.disk import whole_file
from maze_test._util.files import read_text
from maze_test.datasets import chat_row
from maze_test.integrations._settings import figures
from maze_test.integrations.trl._rewards import score_batch, take_over_rewards
from maze_test.task import Reader
from maze_test.training import Curriculum

_MARK = "from_curriculum"
"""A column that an evaluation set lacks, so that its results never move the curriculum."""


def trainer_arguments(
    curriculum: Curriculum, measure: str, reader: Reader, thinking: bool | None
) -> dict[str, Any]:
    """Do the work of `curriculum_arguments`, which has checked the settings."""

    def reward(
        prompts: Any, completions: Any, completion_ids: Any = None, **columns: Any
    ) -> list[float]:
        results = score_batch(prompts, completions, completion_ids, columns, reader, thinking)
        take_over_rewards(columns, measure)
        if _MARK in columns:
            # Every process holds a curriculum, and they draw alike only if they hear alike.
            for item, correct in gather_object([(item, it.correct) for item, it in results]):
                curriculum.update(item, correct)
            columns["log_metric"]("difficulty", curriculum.difficulty)
        return [figures(score)[measure] for _, score in results]

    reward.__name__ = measure
    return {
        "train_dataset": _endless_dataset(curriculum),
        "reward_funcs": [reward],
        "callbacks": [_KeepsState(curriculum)],
    }


def _endless_dataset(curriculum: Curriculum) -> IterableDataset:
    def rows() -> Iterator[dict[str, Any]]:
        while True:
            row = chat_row(curriculum.sample(1)[0])
            if "images" in row:
                row["images"] = list(map(Image().decode_example, row["images"]))
            yield row | {_MARK: True}

    dataset = IterableDataset.from_generator(rows)
    # The items are random already, and a shuffle's buffer would lag a thousand prompts behind.
    dataset.shuffle = lambda *args, **settings: dataset
    return dataset


class _KeepsState(TrainerCallback):
    """Saves the curriculum in each checkpoint, and loads it when training resumes."""

    def __init__(self, curriculum: Curriculum) -> None:
        self._curriculum = curriculum

    def on_train_begin(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        self._curriculum.samples = args.num_generations
        if state.global_step:
            self._curriculum.load_state_dict(json.loads(read_text(_state_file(args, state))))

    def on_save(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        if args.should_save:
            with whole_file(_state_file(args, state)) as file:
                file.write(json.dumps(self._curriculum.state_dict()).encode())


def _state_file(args: Any, state: Any) -> Path:
    return Path(args.output_dir, f"checkpoint-{state.global_step}", "curriculum.json")
