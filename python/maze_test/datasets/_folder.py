"""Writes a folder of shards that an interrupted run can finish.

While it is unfinished, a hidden folder inside holds the plan and a note for each shard: its size,
where the search stood, and its fingerprints. The card and the manifest come last. Only the shards
that a manifest or a plan lists are ever deleted or replaced.
"""

from __future__ import annotations

import logging
import os
import shutil
import sys
from array import array
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any

import msgspec

from maze_test._core import VERSION
from maze_test._util.disk import sole_writer, whole_file
from maze_test._util.terminal import progress_bar
from maze_test.datasets._coordinator import Checkpoint, Draft, Finished, Recipe, source_of
from maze_test.datasets._formats import Encoded, Encoder
from maze_test.datasets._manifest import (
    MANIFEST,
    SHARD_NAME,
    Manifest,
    card,
    digest,
    is_card,
    settings_of,
)
from maze_test.datasets._requests import MOST_REQUESTS, requests_per_file
from maze_test.datasets._workers import Workers
from maze_test.errors import GenerationError, OptionError
from maze_test.task.registry import CLASSIC_TASK
from maze_test.task.sampling import Mix

_WORK, _PLAN, _DRAFT, _DRAFTS = ".unfinished", "plan.json", "draft", "drafts"
_SETTINGS_WITH_FLAGS = ("task", "revision", "n", "split", "layout", "shard_size", "shard_format")

_log = logging.getLogger("maze_test")


class _Note(msgspec.Struct, omit_defaults=True):
    """A line of JSON, which `packed` bytes of fingerprints follow."""

    size: int | None
    positions: list[int]
    packed: int = 0
    fingerprints: list[int] = []
    """Where version 0.1 kept them."""


class _OversizeError(Exception):
    """Only the first `args[0]` requests of a shard fit in one of OpenAI's batches."""


def resumed(folder: Path, recipe: Recipe, shard_size: int, unset: set[str]) -> Recipe:
    """Return the recipe that began an unfinished folder, if this command did, or else `recipe`.

    `unset` names which of `seed` and `split` the command leaves to their defaults.
    """
    if (plan := Manifest.load(folder / _WORK / _PLAN)) is None:
        return recipe
    items, split, layout = recipe.items, recipe.split, recipe.layout
    seed = _kept_seed(plan)
    if plan.version is None:  # the defaults and the rows of 0.2 and before
        seed, split = 0, "test" if "split" in unset else split
        layout = replace(layout, by_turn=False, token_limit_field="max_tokens")
    with suppress(ValueError, TypeError):  # the plan is another command's
        if isinstance(items, Mix):
            revisions = zip(items.tasks, plan.settings.get("revision", ()), strict=True)
            tasks = tuple(it.at_revision(old) if it.follows_latest else it for it, old in revisions)
            seed = seed if "seed" in unset and seed is not None else items.seed
            items = replace(items, tasks=tasks, seed=seed, split=split)
        begun = replace(recipe, items=items, split=split, layout=layout)
        if settings_of(begun, shard_size, plan) == plan.settings:
            if plan.version is None:
                _log.warning(
                    "An earlier version began %s, so it keeps that one's revision and defaults.",
                    folder,
                )
            return begun
    return recipe


def earlier_default_task(path: str) -> str | None:
    """Name the task of an unfinished folder that was begun while that task was the default."""
    with suppress(OSError):
        plan = Manifest.load(Path(os.path.expanduser(path), _WORK, _PLAN))
        if plan and plan.version is None and CLASSIC_TASK in plan.settings.get("task", ()):
            return CLASSIC_TASK
    return None


def _seed_file(seed_digest: object) -> Path:
    """Name the file that keeps a secret seed. It is outside the folder, which may be shared."""
    state = os.environ.get("XDG_STATE_HOME") or os.path.expanduser("~/.local/state")
    return Path(state, "maze-test", "seeds", digest(seed_digest))


def _kept_seed(plan: Manifest) -> int | None:
    with suppress(OSError, ValueError):
        return int(_seed_file(plan.settings.get("seed")).read_bytes())
    return None


@contextmanager
def keeping_seed(folder: Path, seed: int) -> Iterator[None]:
    """Remember a seed that was drawn, for as long as the folder needs it to resume."""
    path = _seed_file(digest(seed))
    with suppress(OSError):  # the seed is also told, and can be given
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        path.write_bytes(b"%d" % seed)
    try:
        yield
    finally:
        with suppress(OSError):
            plan = Manifest.load(folder / _WORK / _PLAN)
            if plan is None or plan.settings.get("seed") != digest(seed):
                path.unlink()


class Folder:
    """One run's writing of a recipe into a folder."""

    def __init__(
        self, folder: Path, recipe: Recipe, shard_size: int, workers: Workers, show_progress: bool
    ) -> None:
        self._folder, self._recipe, self._workers = folder, recipe, workers
        self._show_progress = show_progress
        self._card, self._work = folder / "README.md", folder / _WORK
        stored = Manifest.load(self._work / _PLAN) or Manifest.load(folder / MANIFEST)
        self._settings = settings_of(recipe, shard_size, stored)

    def write(self, overwrite: bool, on_start: Callable[[], None]) -> list[Path]:
        """Write the shards and list them. `on_start` is called once the folder is known free."""
        is_new = not self._folder.exists()
        self._folder.mkdir(parents=True, exist_ok=True)
        try:
            with sole_writer(self._folder, self._folder / ".lock"):
                return [self._folder / name for name in self._write(overwrite, on_start).shards()]
        finally:
            if is_new:
                with suppress(OSError):  # succeeds only where a failure left nothing
                    self._folder.rmdir()

    def _write(self, overwrite: bool, on_start: Callable[[], None]) -> Manifest:
        plan, old = Manifest.load(self._work / _PLAN), Manifest.load(self._folder / MANIFEST)
        ours = self._own_shards(plan, old)
        if plan and plan.settings == self._settings:
            self._check_names_free(plan, ours)
        else:
            if old and old.settings == self._settings:
                if not overwrite and self._card.exists() and old.sizes == self._sizes(old):
                    return old
            elif not overwrite:
                self._check_empty(plan or old)
            plan = self._begin(ours, MOST_REQUESTS if self._recipe.layout.is_batch else None)
        on_start()
        while True:
            try:
                self._write_or_clean_up(plan)
                break
            except _OversizeError as error:
                ours = self._own_shards(plan, old)
                # With room to spare, since a later shard's rows may be longer.
                plan = self._begin(ours, max(1, error.args[0] * 9 // 10))
        if plan.aside:
            self._swap_in(plan, ours)
        manifest = Manifest(plan.settings, plan.shard_rows, self._sizes(plan))
        self._save(self._card, card(self._recipe, manifest).encode())
        self._save(self._folder / MANIFEST, msgspec.json.encode(manifest))
        shutil.rmtree(self._work)
        return manifest

    def _sizes(self, manifest: Manifest) -> list[int | None]:
        return [_size(self._folder / name) for name in manifest.shards()]

    def _own_shards(self, plan: Manifest | None, manifest: Manifest | None) -> set[str]:
        listed = set(manifest.shards() if manifest else ())
        if plan:
            listed.update(filter(SHARD_NAME.fullmatch, plan.replaces))
            listed.update(() if plan.aside else plan.shards())
        return listed.intersection(os.listdir(self._folder))

    def _check_empty(self, earlier: Manifest | None) -> None:
        if earlier:
            ours, theirs = self._settings, earlier.settings
            changed = [name for name in ours | theirs if theirs.get(name) != ours.get(name)]
            flags = _flags_for(theirs, changed)
            raise OptionError(
                f"{self._folder} holds a dataset with other settings ({', '.join(changed)}): "
                + (f"to go on with it, give {' '.join(flags)}; or else " if flags else "")
                + "choose another folder, or replace it with --overwrite"
            )
        if any(not name.startswith(".") for name in os.listdir(self._folder)):
            self._check_names_free(Manifest(self._settings), set())
            raise OptionError(
                f"{self._folder} exists and is not empty: "
                "choose another folder, or write beside its files with --overwrite"
            )

    def _check_names_free(self, plan: Manifest, ours: set[str]) -> None:
        if self._card.exists() and not is_card(self._card):
            raise OptionError(f"{self._card} is not a dataset's card: choose another folder")
        theirs = [self._folder / name for name in plan.shards() if name not in ours]
        if self._work.is_dir():
            theirs += [path for path in self._work.iterdir() if not _is_work_file(path.name)]
        if clash := next(filter(os.path.lexists, theirs), None):
            raise OptionError(
                f"{clash} is in the way, and no manifest here lists it as part of a dataset: "
                "move it, or choose another folder"
            )

    def _begin(self, ours: set[str], most_items: int | None) -> Manifest:
        lowered = most_items if most_items and most_items < self._settings["shard_size"] else None
        plan = Manifest(
            self._settings, lowered, aside=bool(ours), replaces=sorted(ours), version=VERSION
        )
        self._check_names_free(plan, ours)
        shutil.rmtree(self._work, ignore_errors=True)
        self._work.mkdir()
        self._save(self._work / _PLAN, msgspec.json.encode(plan))
        return plan

    def _write_or_clean_up(self, plan: Manifest) -> None:
        shards = [(self._work if plan.aside else self._folder) / name for name in plan.shards()]
        try:
            self._write_shards(shards, plan.shard_items)
        except BaseException as error:
            # Keep only what is worth resuming: too few items would be too few again.
            written = list(filter(Path.exists, shards))
            if isinstance(error, GenerationError | _OversizeError) or not written:
                for shard in written:
                    shard.unlink()
                shutil.rmtree(self._work, ignore_errors=True)
            raise

    def _write_shards(self, shards: list[Path], full: int) -> None:
        source, n, done = source_of(self._recipe, self._workers), self._recipe.n, 0
        while done < len(shards) and (kept := self._kept(shards[done], min(full, n - done * full))):
            source.skip(kept)
            done += 1
        with (
            progress_bar(n, "items", done=min(n, done * full), show=self._show_progress) as advance,
            self._drafts_folder() as drafts,
            closing(source.batches(full, drafts)) as batches,
        ):
            for number, shard in enumerate(shards[done:], done):
                noted = [Checkpoint(0)]
                contents = _next_items(batches, min(full, n - number * full), noted, advance)
                self._write_shard(shard, source.encoder, contents)
                if self._recipe.layout.is_batch and len(counts := requests_per_file(shard)) > 1:
                    raise _OversizeError(counts[0])
                self._save_note(shard, noted)

    @contextmanager
    def _drafts_folder(self) -> Iterator[str]:
        """Make a folder for drafts, which only this run's workers on the same disk can find."""
        shutil.rmtree(self._work / _DRAFTS, ignore_errors=True)
        folder = self._work.absolute() / _DRAFTS / os.urandom(8).hex()
        folder.mkdir(parents=True)
        try:
            yield str(folder)
        finally:
            with suppress(OSError):  # first, so that a cancelled call can add nothing to it
                folder.rename(folder.with_suffix(".ended"))
            shutil.rmtree(folder.parent, ignore_errors=True)

    def _write_shard(self, shard: Path, encoder: Encoder, contents: Iterator[Encoded]) -> None:
        first = next(contents, None)
        if isinstance(first, Draft):
            next(contents, None)  # raises if the set ran short within the draft
            os.replace(first.path, shard)
            return
        with whole_file(shard, self._work / _DRAFT) as file:
            encoder.write(file, chain([first], contents))

    def _save_note(self, shard: Path, noted: list[Checkpoint]) -> None:
        packed = _little_endian(b"".join(checkpoint.fingerprints for checkpoint in noted))
        note = _Note(_size(shard), [*noted[-1].positions], len(packed))
        self._save(self._work / f"{shard.name}.note", msgspec.json.encode(note) + b"\n" + packed)

    def _kept(self, shard: Path, items: int) -> Checkpoint | None:
        """Read an earlier run's checkpoint, if it left both the shard and its note whole."""
        with suppress(FileNotFoundError, OverflowError, ValueError, msgspec.DecodeError):
            line, _, packed = (self._work / f"{shard.name}.note").read_bytes().partition(b"\n")
            note = msgspec.json.decode(line, type=_Note)
            if note.size == _size(shard) and note.packed == len(packed):
                fingerprints = _little_endian(packed) + array("Q", note.fingerprints).tobytes()
                return Checkpoint(items, fingerprints, note.positions)
        return None

    def _swap_in(self, plan: Manifest, old: set[str]) -> None:
        # A run that stops halfway owns some of both sets.
        both = msgspec.structs.replace(plan, replaces=sorted({*old, *plan.shards()}))
        self._save(self._work / _PLAN, msgspec.json.encode(both))
        for name in old:
            (self._folder / name).unlink(missing_ok=True)
        for name in plan.shards():
            os.replace(self._work / name, self._folder / name)

    def _save(self, path: Path, data: bytes) -> None:
        with whole_file(path, self._work / _DRAFT) as file:
            file.write(data)


def _next_items(
    batches: Iterator[Finished], items: int, noted: list[Checkpoint], advance: Callable[[int], Any]
) -> Iterator[Encoded | Draft]:
    """Yield the contents of the next `items` items, and add their checkpoints to `noted`."""
    while items:
        content, checkpoint = next(batches)
        noted.append(checkpoint)
        yield content
        advance(checkpoint.items)
        items -= checkpoint.items


def _flags_for(settings: dict[str, Any], changed: list[str]) -> list[str]:
    """List the flags that give the changed settings, or none if the manifest hides one."""
    flags = []
    for name in changed:
        value = settings.get(name)
        if name == "seed":
            flags.append("--seed 0" if value == digest(0) else "the --seed that began it")
        elif name in _SETTINGS_WITH_FLAGS and value is not None:
            value = value[0] if isinstance(value, list) and value else value
            flags.append(f"{'-' if name == 'n' else '--'}{name.replace('_', '-')} {value}")
        elif not {"task", "revision"} & set(changed):  # an option may follow from those
            return []
    return flags


def _is_work_file(name: str) -> bool:
    is_shard = SHARD_NAME.fullmatch(name.removesuffix(".note")) is not None
    return is_shard or name in (_DRAFT, _DRAFTS, _PLAN, ".DS_Store")


def _little_endian(numbers: bytes) -> bytes:
    """Convert 64-bit numbers between this machine's byte order and the stored one."""
    swapped = array("Q", numbers)
    if sys.byteorder == "big":
        swapped.byteswap()
    return swapped.tobytes()


def _size(path: Path) -> int | None:
    return path.stat().st_size if path.exists() else None
