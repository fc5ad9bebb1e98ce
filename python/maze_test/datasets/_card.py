"""The card of a folder: a README that the Hugging Face Hub and `datasets` understand."""

from __future__ import annotations

import json
from pathlib import Path

from maze_test._core import VERSION
from maze_test.datasets._recipe import Recipe
from maze_test.task import FORMAT_VERSION, Task
from maze_test.task.sampling import FIXED_LIST_NOTICE

_HEADING = "# A maze-test dataset"
_ROWS = {
    "default": "A row is an item. `options` and `metadata` are JSON text, and `answer` is a reply "
    "that is wholly right. `maze_test.score(row, reply)` scores a reply.",
    "chat": "A row is an item whose `prompt` is a list of messages, as TRL expects. `options` and "
    "`metadata` are JSON text, and `answer` is a reply that is wholly right.",
    "verl": "A row has the columns that verl expects. `extra_info` holds the whole item.",
    "openai-batch": "A row is a request for an OpenAI batch. `custom_id` is the item's id.",
}
_NO_ANSWERS = (
    "A row holds only `id`, `task` and `prompt`. "
    "A model that can run code can still work the answers out."
)


def card(recipe: Recipe, shards: int, digest: str) -> str:
    """`datasets` caches by a folder's name and `configs` alone: `digest` tells sets apart there."""
    layout = recipe.layout
    is_open = layout.answers and layout.name != "openai-batch"
    names = ", ".join(dict.fromkeys(f"`{task.name}`" for task in recipe.tasks))
    tasks = "\n".join(json.dumps(_described(task, is_open)) for task in recipe.tasks)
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
| Seed | {recipe.seed if is_open else "withheld"} |
| Layout | {layout.name} |
| Format version | {FORMAT_VERSION} |
| Written by | maze-test {VERSION} |

## Rows

{_ROWS[layout.name] if layout.answers or layout.name == "openai-batch" else _NO_ANSWERS}

## Splits

{_about_splits(recipe)}

## Options

Rows take the lines below in turn.

```json
{tasks}
```
"""


def _described(task: Task, is_open: bool) -> dict[str, object]:
    options = {
        name: value
        for name, value in task.options.items()
        if is_open or not task.declared_options[name].kind.reads_files
    }
    return {"task": task.name, "revision": task.revision, "options": options}


def _about_splits(recipe: Recipe) -> str:
    if any(stream.is_fixed_list() for stream in recipe.streams()):
        return FIXED_LIST_NOTICE
    distinct = "No two items have the same content (a maze's walls, a board or a sentence)."
    if recipe.split == "all":
        return f"{distinct} The set ignores the partition, so it may overlap any split."
    return (
        f"{distinct} A hash of that content decides its split, so `train`, `validation` and "
        "`test` never share any, whatever their seeds and sizes."
    )


def is_card(path: Path) -> bool:
    with open(path, "rb") as file:
        return _HEADING.encode() in file.read(1000)
