"""Writes a folder of shards that an interrupted run can finish.

While it is unfinished, a hidden folder inside holds the plan and a note for each shard: its size,
where the search stood, and its fingerprints. The card and the manifest come last. Only the shards
that a manifest or a plan lists are ever deleted or replaced.
"""

from __future__ import annotations

import json
import os
import shutil
import sys
from array import array
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from hashlib import blake2b
from itertools import chain, islice
from pathlib import Path
from typing import Any

from maze_test._util.disk import sole_writer, whole_file
from maze_test._util.terminal import progress_bar
from maze_test.datasets._batch import MOST_REQUESTS, OversizeError, within_limits
from maze_test.datasets._card import card, is_card
from maze_test.datasets._drafts import DRAFTS, Draft, drafts_folder
from maze_test.datasets._recipe import Part, Progress, Recipe, Source, write_parts
from maze_test.datasets._shards import MANIFEST, is_shard, listed_shards, load_record, shard_rows
from maze_test.errors import GenerationError, OptionError
from maze_test.task import FORMAT_VERSION
from maze_test.task.sampling import Mix

Record = dict[str, Any]


def write_folder(
    folder: Path,
    recipe: Recipe,
    shard_size: int,
    overwrite: bool,
    start: Callable[[], Source],
    show_progress: bool,
) -> list[Path]:
    is_new = not folder.exists()
    folder.mkdir(parents=True, exist_ok=True)
    try:
        with sole_writer(folder, folder / ".lock"):
            manifest = _Folder(folder, recipe, shard_size, start, show_progress).write(overwrite)
            return [folder / name for name in listed_shards(manifest)]
    finally:
        if is_new:
            with suppress(OSError):  # succeeds only where a failure left nothing
                folder.rmdir()


class _Folder:
    def __init__(
        self,
        folder: Path,
        recipe: Recipe,
        shard_size: int,
        start: Callable[[], Source],
        show_progress: bool,
    ) -> None:
        self._folder, self._recipe, self._start = folder, recipe, start
        self._show_progress = show_progress
        self._card, self._manifest = folder / "README.md", folder / MANIFEST
        self._work = folder / ".unfinished"
        self._plan = self._work / "plan.json"
        self._settings = _settings(recipe, shard_size)

    def write(self, overwrite: bool) -> Record:
        """Gives the manifest."""
        plan, manifest = load_record(self._plan), load_record(self._manifest)
        ours = self._own_shards(plan, manifest)
        if plan.get("settings") == self._settings:
            self._check_names_free(plan, ours)
        else:
            is_same = manifest.get("settings") == self._settings
            if is_same and not overwrite and self._is_whole(manifest):
                return manifest
            if not (overwrite or is_same):
                self._check_empty(plan or manifest)
            plan = self._begin(ours, MOST_REQUESTS if self._recipe.is_batch else None)
        while True:
            try:
                self._write_or_clean_up(plan)
                break
            except OversizeError as error:
                if not error.rows_that_fit:
                    raise
                ours = self._own_shards(plan, manifest)
                # With room to spare, since a later shard's rows may be longer.
                plan = self._begin(ours, max(1, error.rows_that_fit * 9 // 10))
        if plan.get("aside"):
            self._swap_in(plan, ours)
        manifest = _description(plan) | {"sizes": self._sizes(plan)}
        self._save(self._card, card(self._recipe, len(manifest["sizes"]), _digest(manifest)))
        self._save(self._manifest, json.dumps(manifest))
        shutil.rmtree(self._work)
        return manifest

    def _is_whole(self, manifest: Record) -> bool:
        return self._card.exists() and manifest.get("sizes") == self._sizes(manifest)

    def _sizes(self, record: Record) -> list[int | None]:
        return [_size(self._folder / name) for name in listed_shards(record)]

    def _own_shards(self, plan: Record, manifest: Record) -> set[str]:
        listed = {*listed_shards(manifest), *filter(is_shard, plan.get("replaces", ()))}
        if not plan.get("aside"):
            listed.update(listed_shards(plan))
        return listed.intersection(os.listdir(self._folder))

    def _check_empty(self, earlier: Record) -> None:
        if isinstance(theirs := earlier.get("settings"), dict):
            ours = self._settings
            changed = ", ".join(it for it in ours | theirs if theirs.get(it) != ours.get(it))
            raise OptionError(
                f"{self._folder} holds a dataset with other settings ({changed}): "
                "choose another folder, or replace it with --overwrite"
            )
        if any(not name.startswith(".") for name in os.listdir(self._folder)):
            self._check_names_free({"settings": self._settings}, set())
            raise OptionError(
                f"{self._folder} exists and is not empty: "
                "choose another folder, or write beside its files with --overwrite"
            )

    def _check_names_free(self, plan: Record, ours: set[str]) -> None:
        if self._card.exists() and not is_card(self._card):
            raise OptionError(f"{self._card} is not a dataset's card: choose another folder")
        theirs = [self._folder / name for name in listed_shards(plan) if name not in ours]
        if self._work.is_dir():
            theirs += [path for path in self._work.iterdir() if not _is_work_file(path.name)]
        if clash := next(filter(os.path.lexists, theirs), None):
            raise OptionError(
                f"{clash} is in the way, and no manifest here lists it as part of a dataset: "
                "move it, or choose another folder"
            )

    def _begin(self, ours: set[str], most_rows: int | None) -> Record:
        # Shards that replace others wait aside, so that a failure loses nothing.
        plan = {"settings": self._settings, "aside": bool(ours), "replaces": sorted(ours)}
        if most_rows and most_rows < self._settings["shard_size"]:
            plan["shard_rows"] = most_rows
        self._check_names_free(plan, ours)
        shutil.rmtree(self._work, ignore_errors=True)
        self._work.mkdir()
        self._save(self._plan, json.dumps(plan))
        return plan

    def _write_or_clean_up(self, plan: Record) -> None:
        place = self._work if plan.get("aside") else self._folder
        shards = [place / name for name in listed_shards(plan)]
        try:
            self._write_shards(shards, shard_rows(plan))
        except BaseException as error:
            # Keep only what is worth resuming: too few items would be too few again.
            written = list(filter(Path.exists, shards))
            if isinstance(error, GenerationError | OversizeError) or not written:
                for shard in written:
                    shard.unlink()
                shutil.rmtree(self._work, ignore_errors=True)
            raise

    def _write_shards(self, shards: list[Path], full: int) -> None:
        source, n, done = self._start(), self._recipe.n, 0
        while done < len(shards) and (kept := self._kept(shards[done], min(full, n - done * full))):
            source.skip(kept)
            done += 1
        with (
            progress_bar(n, "items", done=min(n, done * full), show=self._show_progress) as advance,
            drafts_folder(self._work) as drafts,
            # A batch's bytes are counted on their way to the file.
            closing(source.parts(full, None if self._recipe.is_batch else drafts)) as parts,
        ):
            for number, shard in enumerate(shards[done:], done):
                own = _first_rows(parts, min(full, n - number * full), advance)
                self._save_note(shard, self._write_shard(shard, source, own))

    def _write_shard(self, shard: Path, source: Source, parts: Iterator[Part]) -> list[Progress]:
        first = [*islice(parts, 1)]
        if first and isinstance(draft := first[0].content, Draft):
            next(parts, None)  # raises if the set ran short within the draft
            os.replace(draft.path, shard)
            return [first[0].progress]
        noted, parts = [Progress(0, b"", [])], chain(first, parts)
        with whole_file(shard, self._work / "draft") as file:
            parts = within_limits(parts) if self._recipe.is_batch else parts
            write_parts(file, source, parts, noted.append)
        return noted

    def _note(self, shard: Path) -> Path:
        return self._work / f"{shard.name}.note"

    def _save_note(self, shard: Path, noted: list[Progress]) -> None:
        """A line of JSON, and then the fingerprints as they are."""
        packed = _little_endian(b"".join(it.fingerprints for it in noted))
        note = {"size": _size(shard), "positions": noted[-1].positions, "packed": len(packed)}
        with whole_file(self._note(shard), self._work / "draft") as file:
            file.writelines([json.dumps(note).encode(), b"\n", packed])

    def _kept(self, shard: Path, rows: int) -> Progress | None:
        """What an earlier run noted, if it left the shard and the note whole."""
        with suppress(FileNotFoundError, LookupError, RecursionError, TypeError, ValueError):
            line, _, packed = self._note(shard).read_bytes().partition(b"\n")
            if (note := json.loads(line))["size"] != _size(shard):
                return None
            if "fingerprints" in note:  # as version 0.1 wrote them
                return Progress(rows, array("Q", note["fingerprints"]).tobytes(), note["positions"])
            if note["packed"] == len(packed):
                return Progress(rows, _little_endian(packed), note["positions"])
        return None

    def _swap_in(self, plan: Record, old: set[str]) -> None:
        new = listed_shards(plan)
        replaces = sorted({*old, *new})  # a run that stops halfway owns some of both
        self._save(self._plan, json.dumps(plan | {"replaces": replaces}))
        for name in old:
            (self._folder / name).unlink(missing_ok=True)
        for name in new:
            os.replace(self._work / name, self._folder / name)

    def _save(self, path: Path, text: str) -> None:
        with whole_file(path, self._work / "draft") as file:
            file.write(text.encode())


def _first_rows(
    parts: Iterator[Part], rows: int, advance: Callable[[int], object]
) -> Iterator[Part]:
    while rows:
        yield (part := next(parts))
        advance(part.progress.rows)
        rows -= part.progress.rows


def _is_work_file(name: str) -> bool:
    return name in ("draft", DRAFTS, "plan.json", ".DS_Store") or is_shard(
        name.removesuffix(".note")
    )


def _little_endian(numbers: bytes) -> bytes:
    """From this machine's order, or back to it."""
    swapped = array("Q", numbers)
    if sys.byteorder == "big":
        swapped.byteswap()
    return swapped.tobytes()


def _description(plan: Record) -> Record:
    return {key: plan[key] for key in ("settings", "shard_rows") if key in plan}


def _settings(recipe: Recipe, shard_size: int) -> Record:
    """What must be the same for a run to go on from another, under the names that users know.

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
    } | {name: _digest(value) for name, value in layout.sent.items()}
    if layout.think:
        own["think"] = True
    if not isinstance(items, Mix):
        return own | {"items": _digest([_digest(item.to_dict()) for item in items])}
    if items.paired:
        own["paired"] = True
    tasks = items.tasks
    own |= {"task": [task.name for task in tasks], "revision": [task.revision for task in tasks]}
    own["seed"] = _digest(items.seed)
    # A task's option may have the name of a setting.
    return own | {
        f"task.{name}" if name in own else name: _digest([it.resolved.get(name) for it in tasks])
        for name in sorted({name for task in tasks for name in task.options})
    }


def _digest(value: object) -> str:
    return blake2b(json.dumps(value, sort_keys=True).encode(), digest_size=16).hexdigest()


def _size(path: Path) -> int | None:
    return path.stat().st_size if path.exists() else None
