"""Files that appear only when whole, and that one process writes at a time."""

from __future__ import annotations

import errno
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from maze_test.errors import OptionError


@contextmanager
def whole_file(path: Path, draft: Path) -> Iterator[BinaryIO]:
    """Write to `draft`, which takes the name `path` once it is all on the disk."""
    try:
        with open(draft, "wb", buffering=2**20) as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        os.replace(draft, path)
    except BaseException as error:
        with suppress(OSError):
            draft.unlink()
        if isinstance(error, OSError) and error.errno and not error.filename:
            error.filename = str(path)
        raise


@contextmanager
def sole_writer(path: Path, lock: Path) -> Iterator[None]:
    """Hold `lock`, or refuse. The system frees it when a process dies."""
    try:
        descriptor = os.open(lock, os.O_RDWR | os.O_CREAT, 0o666)
    except OSError as error:
        error.filename = str(path)
        raise
    if not _acquire(descriptor, lock):
        os.close(descriptor)
        raise OptionError(f"another process is writing {path}")
    try:
        yield
    finally:
        # Unix must remove the file while it holds the lock, and Windows only can afterwards.
        with suppress(OSError):
            lock.unlink()
        os.close(descriptor)
        if sys.platform == "win32":
            with suppress(OSError):
                lock.unlink()


def _acquire(descriptor: int, lock: Path) -> bool:
    """Also refuses a lock file that its last holder removed meanwhile."""
    try:
        return try_lock(descriptor) and os.path.samestat(os.fstat(descriptor), os.stat(lock))
    except FileNotFoundError:
        return False


def try_lock(descriptor: int) -> bool:
    """Lock an open file until it is closed or the process dies. False if another holds it."""
    try:
        if sys.platform == "win32":
            import msvcrt

            # A locked byte cannot be read, so it lies far past the end.
            os.lseek(descriptor, 2**40, os.SEEK_SET)
            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except (BlockingIOError, PermissionError):
        return False
    except OSError as error:
        # Some cluster file systems have no locks, and work must still be possible there.
        if error.errno not in (errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP, errno.EINVAL):
            raise
    return True
