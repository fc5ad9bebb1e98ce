"""Shards that workers write themselves, so that their bytes need not pass the coordinator."""

from __future__ import annotations

import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, NamedTuple

from maze_test._util.disk import new_file

DRAFTS = "drafts"


class Draft(NamedTuple):
    """A whole file, which waits to be given its name."""

    path: str
    size: int

    def has_arrived(self) -> bool:
        """A worker in a container may have written to its own copy, or as another user."""
        try:
            file, folder = os.stat(self.path), os.stat(os.path.dirname(self.path))
        except OSError:
            return False
        return file.st_size == self.size and file.st_uid == folder.st_uid


@contextmanager
def drafts_folder(parent: Path) -> Iterator[str]:
    """Its name is new, so only a worker that shares the disk finds it, and only in this run."""
    shutil.rmtree(parent / DRAFTS, ignore_errors=True)
    folder = parent.absolute() / DRAFTS / os.urandom(8).hex()
    folder.mkdir(parents=True)
    try:
        yield str(folder)
    finally:
        with suppress(OSError):  # first, so that a cancelled call can add nothing to it
            folder.rename(folder.with_suffix(".ended"))
        shutil.rmtree(parent / DRAFTS, ignore_errors=True)


def write_draft(folder: str, write: Callable[[BinaryIO], None]) -> Draft:
    """Under a name of its own, since a cluster may run a call twice."""
    path = os.path.join(folder, os.urandom(8).hex())
    with new_file(path) as file:
        write(file)
        return Draft(path, file.tell())
