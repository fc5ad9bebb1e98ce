"""Writes a folder of shards that an interrupted run can finish.

While it is unfinished, a hidden folder inside holds the settings and a note for each shard: its
size, where the search stood, and its fingerprints. The card and the manifest come last.
"""

from __future__ import annotations

import json
import os
import shutil
from array import array
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, suppress
from hashlib import blake2b
from itertools import islice
from pathlib import Path
from typing import Any

from maze_test._util.disk import sole_writer, whole_file
from maze_test.datasets._card import card, is_card
from maze_test.datasets._formats import Encoded, write_rows
from maze_test.datasets._recipe import Recipe
from maze_test.datasets._shards import is_shard, listed_shards, shard_name, shards_in
from maze_test.errors import GenerationError, OptionError
from maze_test.task import FORMAT_VERSION
from maze_test.task.sampling import Selection

Rows = Iterator[tuple[int, Encoded]]
Producer = Callable[[Selection[Encoded]], AbstractContextManager[Rows]]
"""Gives the rest of a selection's rows, each with its fingerprint."""


def write_folder(
    folder: Path, recipe: Recipe, shard_size: int, overwrite: bool, produce: Producer
) -> list[Path]:
    is_new = not folder.exists()
    folder.mkdir(parents=True, exist_ok=True)
    try:
        with sole_writer(folder, folder / ".lock"):
            return _Folder(folder, recipe, shard_size).write(overwrite, produce)
    finally:
        if is_new:
            with suppress(OSError):  # succeeds only where a failure left nothing
                folder.rmdir()


class _Folder:
    def __init__(self, folder: Path, recipe: Recipe, shard_size: int) -> None:
        self._folder, self._recipe, self._shard_size = folder, recipe, shard_size
        self._card, self._manifest = folder / "README.md", folder / ".maze-test.json"
        self._work = folder / ".unfinished"
        self._plan = self._work / "plan.json"
        self._settings = _settings(recipe, shard_size)
        total = max(1, -(-recipe.n // shard_size))
        self._names = [
            shard_name(recipe.split, number, total, recipe.file_format) for number in range(total)
        ]

    def write(self, overwrite: bool, produce: Producer) -> list[Path]:
        plan, manifest = _load(self._plan), _load(self._manifest)
        is_resumed = plan.get("settings") == self._settings
        if not is_resumed:
            is_same = manifest.get("settings") == self._settings
            if is_same and not overwrite and self._is_whole(manifest):
                return [self._folder / name for name in self._names]
            if not (overwrite or is_same):
                self._check_empty(plan or manifest)
        ours = self._own_shards(plan, manifest)
        self._check_names_free(ours)
        if not is_resumed:
            plan = self._begin(ours)
        # Shards that replace others wait aside, so that a failure loses nothing.
        place = self._work if plan.get("aside") else self._folder
        try:
            self._write_shards(place, produce)
        except BaseException as error:
            # Keep only what is worth resuming: too few items would be too few again.
            written = [place / name for name in self._names if (place / name).exists()]
            if isinstance(error, GenerationError) or not written:
                for shard in written:
                    shard.unlink()
                shutil.rmtree(self._work)
            raise
        if place != self._folder:
            self._swap_in(plan, ours)
        self._finish()
        return [self._folder / name for name in self._names]

    def _is_whole(self, manifest: dict[str, Any]) -> bool:
        return self._card.exists() and manifest.get("sizes") == self._sizes()

    def _sizes(self) -> list[int | None]:
        return [_size(self._folder / name) for name in self._names]

    def _check_empty(self, earlier: dict[str, Any]) -> None:
        if isinstance(theirs := earlier.get("settings"), dict):
            ours = self._settings
            changed = ", ".join(name for name in ours if theirs.get(name) != ours[name])
            raise OptionError(
                f"{self._folder} holds a dataset with other settings ({changed}): "
                "choose another folder, or replace it with --overwrite"
            )
        if any(not name.startswith(".") for name in os.listdir(self._folder)):
            self._check_names_free(set())
            raise OptionError(
                f"{self._folder} exists and is not empty: "
                "choose another folder, or write beside its files with --overwrite"
            )

    def _own_shards(self, plan: dict[str, Any], manifest: dict[str, Any]) -> set[str]:
        """The shards here that the manifest or an unfinished run lists. No other may be touched."""
        listed = {*listed_shards(manifest), *plan.get("replaces", ())}
        if not plan.get("aside"):
            listed.update(listed_shards(plan))
        return listed & {shard.name for shard in shards_in(self._folder)}

    def _check_names_free(self, ours: set[str]) -> None:
        if self._card.exists() and not is_card(self._card):
            raise OptionError(f"{self._card} is not a dataset's card: choose another folder")
        theirs = [self._folder / name for name in self._names if name not in ours]
        if self._work.is_dir() and not self._plan.exists():
            theirs += [path for path in self._work.iterdir() if not _is_work_file(path.name)]
        if clash := next(filter(os.path.lexists, theirs), None):
            raise OptionError(
                f"{clash} is in the way, and no manifest here lists it as part of a dataset: "
                "move it, or choose another folder"
            )

    def _begin(self, ours: set[str]) -> dict[str, Any]:
        shutil.rmtree(self._work, ignore_errors=True)
        self._work.mkdir()
        plan = {"settings": self._settings, "aside": bool(ours), "replaces": sorted(ours)}
        self._save(self._plan, json.dumps(plan).encode())
        return plan

    def _write_shards(self, place: Path, produce: Producer) -> None:
        recipe, selection = self._recipe, Selection(self._recipe.streams())
        done = 0
        while done < len(self._names) and self._restore(place / self._names[done], selection):
            done += 1
        with produce(selection) as rows:
            for name in self._names[done:]:
                fingerprints = array("Q")
                with whole_file(place / name, self._work / "draft") as file:
                    shard = _noting(islice(rows, self._shard_size), fingerprints)
                    write_rows(file, shard, recipe.layout, recipe.file_format)
                note = {
                    "size": _size(place / name),
                    "positions": selection.positions,
                    "fingerprints": fingerprints.tolist(),
                }
                self._save(self._work / f"{name}.note", json.dumps(note).encode())

    def _restore(self, shard: Path, selection: Selection[Encoded]) -> bool:
        """Move the selection past a shard, if an earlier run left it whole."""
        note = _load(self._work / f"{shard.name}.note")
        if note.get("size", -1) != _size(shard):
            return False
        for fingerprint in note["fingerprints"]:
            selection.seen.add(fingerprint)
        selection.found += len(note["fingerprints"])
        selection.positions = note["positions"]
        return True

    def _swap_in(self, plan: dict[str, Any], old: set[str]) -> None:
        replaces = sorted({*old, *self._names})  # a run that stops halfway owns some of both
        self._save(self._plan, json.dumps(plan | {"replaces": replaces}).encode())
        for name in old:
            (self._folder / name).unlink(missing_ok=True)
        for name in self._names:
            os.replace(self._work / name, self._folder / name)

    def _finish(self) -> None:
        manifest = {"settings": self._settings, "sizes": self._sizes()}
        self._save(self._card, card(self._recipe, len(self._names), _digest(manifest)).encode())
        self._save(self._manifest, json.dumps(manifest).encode())
        shutil.rmtree(self._work)

    def _save(self, path: Path, data: bytes) -> None:
        with whole_file(path, self._work / "draft") as file:
            file.write(data)


def _is_work_file(name: str) -> bool:
    return name == "draft" or is_shard(name.removesuffix(".note"))


def _noting(rows: Rows, fingerprints: array[int]) -> Iterator[Encoded]:
    for fingerprint, row in rows:
        fingerprints.append(fingerprint)
        yield row


def _settings(recipe: Recipe, shard_size: int) -> dict[str, Any]:
    """What must be the same for a run to go on from another, under the names that users know.

    A folder without answers must not give away its seed, or a secret list of words.
    """
    tasks = recipe.tasks
    option_names = sorted({name for task in tasks for name in task.options})
    return {
        "format_version": FORMAT_VERSION,
        "task": [task.name for task in tasks],
        "revision": [task.revision for task in tasks],
        "n": recipe.n,
        "seed": _digest(recipe.seed),
        "split": recipe.split,
        "layout": recipe.layout.name,
        "answers": recipe.layout.answers,
        "model": recipe.layout.model,
        "shard_format": recipe.file_format,
        "shard_size": shard_size,
    } | {name: _digest([task.resolved.get(name) for task in tasks]) for name in option_names}


def _digest(value: object) -> str:
    return blake2b(json.dumps(value, sort_keys=True).encode(), digest_size=16).hexdigest()


def _load(path: Path) -> dict[str, Any]:
    try:
        value = json.loads(path.read_bytes())
    except (FileNotFoundError, ValueError):
        return {}
    return value if isinstance(value, dict) else {}


def _size(path: Path) -> int | None:
    return path.stat().st_size if path.exists() else None
