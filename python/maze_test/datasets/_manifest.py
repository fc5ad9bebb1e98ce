"""What a folder says of itself: the names of its shards, its settings and its card."""

from __future__ import annotations

import json
import re
from contextlib import suppress
from hashlib import blake2b
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec

from maze_test._core import VERSION
from maze_test.datasets._coordinator import Recipe
from maze_test.datasets._formats import FileFormat
from maze_test.task import FORMAT_VERSION, Task
from maze_test.task.sampling import FIXED_LIST_NOTICE, Mix

MANIFEST = ".maze-test.json"
MOST_SHARDS = 1_000_000
SHARD_NAME = re.compile(r"(train|validation|test|all)-\d{5,}-of-(\d{5,})\.(jsonl|parquet)")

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
_BY_TURN = (
    "A row is one `turn` of an item's worked solution: `prompt` is what the model sees and "
    "`completion` its reply, as TRL's `SFTTrainer` expects. `options` and `metadata` are JSON text."
)
_NO_ANSWERS = (
    "A row holds only `id`, `task` and `prompt`. "
    "A model that can run code can still work the answers out."
)
_IMAGES = " `images` holds the pictures that go before the prompt's text."
_GIVEN = "The author chose these items, so they may repeat, or overlap any other split."

_Positive = Annotated[int, msgspec.Meta(gt=0)]


class _Sharding(msgspec.Struct):
    """The settings that the shards' names follow from."""

    n: Annotated[int, msgspec.Meta(ge=0)]
    split: Literal["train", "validation", "test", "all"]
    shard_format: FileFormat
    shard_size: _Positive


class Manifest(msgspec.Struct, frozen=True, omit_defaults=True):
    """A folder's settings. A whole folder's has `sizes`, and an unfinished one's has the rest."""

    settings: dict[str, Any]
    shard_rows: _Positive | None = None
    """The items of a full shard, where a limit has lowered the size that was asked for."""
    sizes: list[int | None] | None = None
    aside: bool = False
    """Whether new shards wait in the hidden folder, so that a failure loses no old one."""
    replaces: list[str] = []
    version: str | None = None
    """That of maze-test, from 0.3 on."""

    def __post_init__(self) -> None:
        msgspec.convert(self.settings, _Sharding)

    @classmethod
    def load(cls, path: Path) -> Manifest | None:
        """Read a manifest, or return None if its file is missing or damaged."""
        with suppress(
            FileNotFoundError, NotADirectoryError, ValueError, RecursionError, msgspec.DecodeError
        ):
            return msgspec.json.decode(path.read_bytes(), type=cls)
        return None

    @property
    def shard_items(self) -> int:
        return self.shard_rows or int(self.settings["shard_size"])

    def shards(self) -> list[str]:
        total = max(1, -(-self.settings["n"] // self.shard_items))
        split, suffix = self.settings["split"], self.settings["shard_format"]
        return [
            f"{split}-{number:0{max(5, len(str(total)))}}-of-{total:05}.{suffix}"
            for number in range(min(total, MOST_SHARDS))
        ]


def settings_of(recipe: Recipe, shard_size: int, stored: Manifest | None) -> dict[str, Any]:
    """Collect what must be the same for a run to resume another, under the names users know.

    A folder without answers must not give away its seed, or a secret list of words. A setting
    that is newer than the format is there only when it is used, so that older folders resume.
    """
    layout, items = recipe.layout, recipe.items
    own = {
        "format_version": FORMAT_VERSION,
        "n": recipe.n,
        "split": recipe.split,
        "layout": layout.name,
        "answers": layout.answers,
        "model": layout.model,
        "shard_format": recipe.file_format,
        "shard_size": shard_size,
    } | {name: digest(value) for name, value in layout.request_options.items()}
    if layout.think:
        own["think"] = True
    if layout.by_turn:
        own["row_per_turn"] = True
    if not isinstance(items, Mix):
        return own | {"items": digest([digest(item.to_dict()) for item in items])}
    if items.paired:
        own["paired"] = True
    tasks = items.tasks
    own |= {"task": [task.name for task in tasks], "revision": [task.revision for task in tasks]}
    own["seed"] = digest(items.seed)
    for name in sorted({name for task in tasks for name in task.options}):
        key = f"task.{name}" if name in own else name  # an option may have a setting's name
        # An option that a task has gained since the folder was begun stood for nothing then.
        own[key] = digest([task.options.get(name) for task in tasks])
        if stored is None or stored.settings.get(key) != own[key]:
            own[key] = digest([task.resolved.get(name) for task in tasks])
    return own


def digest(value: object) -> str:
    return blake2b(json.dumps(value, sort_keys=True).encode(), digest_size=16).hexdigest()


def card(recipe: Recipe, manifest: Manifest) -> str:
    """Write the card. It has a digest, since `datasets` caches by name and `configs` alone."""
    layout, items, shards = recipe.layout, recipe.items, len(manifest.shards())
    rows = _BY_TURN if layout.by_turn else _ROWS[layout.name]
    if not layout.is_batch:
        rows = (rows if layout.answers else _NO_ANSWERS) + _IMAGES * bool(layout.images)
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
  description: maze-test set {digest(msgspec.to_builtins(manifest))}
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

{rows}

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
