"""Files that appear only when whole, and that one process writes at a time."""

from __future__ import annotations

import errno
import os
import stat
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from maze_test.errors import OptionError

# Some cluster file systems have no locks, and work must still be possible there.
_NO_LOCKS = (errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP, errno.EINVAL)


@contextmanager
def whole_file(path: str | os.PathLike[str], draft: Path | None = None) -> Iterator[BinaryIO]:
    """Write a file that appears whole or not at all. On any failure the old one is untouched.

    A link is followed and the old file's permissions are kept. A pipe or a device is written
    directly. A caller that holds a lock may name the `draft`, so that a killed run's is reused.
    """
    name = os.fspath(path)
    target = Path(os.path.realpath(name))
    # The name is shortened, since the draft's must fit the file system too.
    draft = draft or target.with_name(f".{target.name[:40]}.{os.urandom(4).hex()}.partial")
    try:
        with open(name, "ab") if is_stream(name) else _replacing(target, draft) as file:
            yield file
    except OSError as error:
        if error.errno and str(error.filename) in ("None", str(draft), str(target)):
            error.filename = name
            del error.filename2
        raise


def is_stream(path: str | os.PathLike[str]) -> bool:
    """Check whether the name is a pipe, a device, or an open descriptor such as `/dev/stdout`."""
    try:
        mode = os.stat(path).st_mode
    except OSError:
        return False
    if not stat.S_ISREG(mode):
        return not stat.S_ISDIR(mode)
    # A shell may have opened it to append, so what a descriptor leads to must not be replaced.
    link = Path(path)
    while os.path.realpath(link.parent) != os.path.realpath("/dev/fd"):
        if not link.is_symlink():
            return False
        link = link.parent / os.readlink(link)
    return True


@contextmanager
def new_file(path: str | os.PathLike[str]) -> Iterator[BinaryIO]:
    """Create a file, which is on the disk itself by the time that it is closed."""
    with open(path, "xb", buffering=2**16) as file:
        yield file
        file.flush()
        os.fsync(file.fileno())


@contextmanager
def _replacing(target: Path, draft: Path) -> Iterator[BinaryIO]:
    try:
        # Renaming would pass over a file's write protection, which opening it reports.
        with open(target, "r+b") as old:
            mode = stat.S_IMODE(os.fstat(old.fileno()).st_mode)
    except FileNotFoundError:
        mode = None
    draft.unlink(missing_ok=True)
    try:
        with new_file(draft) as file:
            if mode is not None:
                with suppress(OSError):  # some file systems have no permissions
                    os.chmod(draft, mode)
            yield file
        os.replace(draft, target)
    except BaseException:
        with suppress(OSError):
            draft.unlink()
        raise


@contextmanager
def sole_writer(path: Path, lock: Path | None = None) -> Iterator[None]:
    """Be the only process that writes `path`, or refuse. A process that dies lets go.

    The file `lock` exists meanwhile, by default hidden beside the one that `path` leads to.
    """
    from filelock import FileLock, Timeout

    target = Path(os.path.realpath(path))
    lock = lock or target.with_name(f".{target.name}.lock")
    if lock.exists() and lock.stat().st_size:
        raise OptionError(f"{lock} is in the way: maze-test needs that name for its lock")
    with ExitStack() as stack:
        try:
            os.stat(lock.parent)  # filelock would make a missing folder
            stack.enter_context(FileLock(lock, timeout=0, fallback_to_soft=False))
        except Timeout:
            raise OptionError(f"another process is writing {path}") from None
        except OSError as error:
            if error.errno not in _NO_LOCKS:
                raise OSError(error.errno, error.strerror, str(path)) from None
        try:
            yield
        finally:
            with suppress(OSError):  # Windows removes it on release
                lock.unlink()
