"""Starts the command and watches it, for tests that stop it part way."""

import subprocess
import time
from contextlib import contextmanager

from tests.command import COMMAND


@contextmanager
def started(*args, **settings):
    settings = {"stderr": subprocess.PIPE, "encoding": "utf-8"} | settings
    with subprocess.Popen([*COMMAND, *map(str, args)], **settings) as process:
        try:
            yield process
        finally:
            process.kill()


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.005)
