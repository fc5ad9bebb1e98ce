"""The card of a folder: a README that the Hugging Face Hub and `datasets` understand."""

from __future__ import annotations

import json
from pathlib import Path

from maze_test._core import VERSION
from maze_test.datasets._recipe import Recipe
from maze_test.task import FORMAT_VERSION, Task
from maze_test.task.sampling import FIXED_LIST_NOTICE, Mix

_HEADING = "# A maze-test dataset"
_ROWS = {
    "default": "A row is an item. `options` and `metadata` are JSON text, and `answer` is a "
    "correct reply. `maze_test.score(row, reply)` scores a reply.",
    "chat": "A row is an item whose `prompt` is a list of messages, as TRL expects. `options` and "
    "`metadata` are JSON text, and `answer` is a correct reply.",
    "sft": "A row is an item whose `messages` are its prompt and its worked solution, as TRL's "
    "`SFTTrainer` expects. `options` and `metadata` are JSON text.",
    "verl": "A row has the columns that verl expects. `extra_info` holds the whole item.",
    "openai-batch": "A row is a request for an OpenAI batch. `custom_id` is the item's id.",
}
_NO_ANSWERS = (
    "A row holds only `id`, `task` and `prompt`. "
    "A model that can run code can still work the answers out."
)
_GIVEN = "The author chose these items, so they may repeat, or overlap any other split."


def card(recipe: Recipe, shards: int, digest: str) -> str:
    """`datasets` caches by a folder's name and `configs` alone: `digest` tells sets apart there."""
    layout, items = recipe.layout, recipe.items
    if isinstance(items, Mix):
        named, origin = [task.name for task in items.tasks], _origin(items, layout.shows_answers)
        seed = items.seed if layout.shows_answers else "withheld"
    else:
        named, origin, seed = [item.task for item in items], _GIVEN, "none"
    names = ", ".join(f"`{name}`" for name in dict.fromkeys(named))
    # `datasets` keeps the name "all" for itself.
    hub_split = "train" if recipe.split == "all" else recipe.split
    return f"""\
---
task_categories:
- text-generation
tags:
- maze-test
- reasoning
- synthetic
configs:
- config_name: default
  description: maze-test set {digest}
  data_files:
  - split: {hub_split}
    path: {recipe.split}-*-of-{shards:05}.{recipe.file_format}
---

{_HEADING}

Generated reasoning problems with exact answers: {names}.

| Setting | Value |
|---|---|
| Items | {recipe.n:,} |
| Shards | {shards:,} |
| Split | {recipe.split} |
| Seed | {seed} |
| Layout | {layout.name} |
| Format version | {FORMAT_VERSION} |
| Written by | maze-test {VERSION} |

## Rows

{_ROWS[layout.name] if layout.answers or layout.name == "openai-batch" else _NO_ANSWERS}

## Splits

{origin}
"""


def _origin(mix: Mix, is_open: bool) -> str:
    tasks = "\n".join(json.dumps(_described(task, is_open)) for task in mix.tasks)
    return f"""\
{_about_splits(mix)}

## Options

Rows take the lines below in turn{", and the rows of a round share a seed" * mix.paired}.

```json
{tasks}
```"""


def _described(task: Task, is_open: bool) -> dict[str, object]:
    options = {
        name: value
        for name, value in task.options.items()
        if is_open or not task.declared_options[name].kind.reads_files
    }
    return {"task": task.name, "revision": task.revision, "options": options}


def _about_splits(mix: Mix) -> str:
    if mix.has_fixed_list:
        return FIXED_LIST_NOTICE
    unit = "rounds" if mix.paired else "items"
    distinct = f"No two {unit} have the same content, such as a map or a sentence."
    if mix.split == "all":
        return f"{distinct} The set ignores the partition, so it may overlap any split."
    return (
        f"{distinct} A hash of that content decides its split, so `train`, `validation` and "
        "`test` never share any, whatever their seeds and sizes."
    )


def is_card(path: Path) -> bool:
    with open(path, "rb") as file:
        return _HEADING.encode() in file.read(1000)
