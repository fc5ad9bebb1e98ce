import os
import stat
import sys

import pytest

from maze_test._util.disk import whole_file

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX files")


def write(path, data=b"new"):
    with whole_file(path) as file:
        file.write(data)


def test_a_failure_keeps_the_old_file_and_leaves_no_draft(tmp_path):
    write(tmp_path / "a", b"old")
    with pytest.raises(TypeError):
        write(tmp_path / "a", "not bytes")
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == {"a": b"old"}


@pytest.mark.parametrize("name", ["missing/a.svg", "."])
def test_an_error_names_the_file_that_was_asked_for(tmp_path, name):
    with pytest.raises(OSError, match="Errno") as failure:
        write(tmp_path / name)
    assert failure.value.filename == str(tmp_path / name)
    assert "partial" not in str(failure.value)


@posix
def test_a_link_a_mode_and_the_longest_name_are_kept(tmp_path):
    real, link = tmp_path / ("x" * 255), tmp_path / "link"
    link.symlink_to(real)
    write(link, b"old")
    real.chmod(0o600)
    write(link)
    assert link.is_symlink()
    assert (real.read_bytes(), stat.S_IMODE(real.stat().st_mode)) == (b"new", 0o600)


@posix
def test_pipes_and_descriptors_are_written_directly(tmp_path):
    reading, writing = os.pipe()
    write(f"/dev/fd/{writing}")
    os.close(writing)
    with open(reading, "rb") as pipe:
        assert pipe.read() == b"new"
    with open(tmp_path / "log", "ab", buffering=0) as log:
        log.write(b"old ")
        (tmp_path / "link").symlink_to(f"/dev/fd/{log.fileno()}")
        write(tmp_path / "link")
    assert (tmp_path / "log").read_bytes() == b"old new"
