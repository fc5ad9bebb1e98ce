"""Runs the installed command, as a user would."""

import json
import os
import subprocess
import sys

COMMAND = [sys.executable, "-m", "maze_test"]


def run(*args, stdin="", env=None, timeout=120, **settings):
    return subprocess.run(
        [*COMMAND, *map(str, args)],
        input=stdin,
        capture_output=True,
        encoding="utf-8",
        env=os.environ | (env or {}),
        timeout=timeout,
        **settings,
    )


def output_of(*args, **settings):
    result = run(*args, **settings)
    assert result.returncode == 0, result.stderr
    return result.stdout


def json_of(*args, **settings):
    return json.loads(output_of(*args, "--json", **settings))


def error_of(*args, **settings):
    """The message of a command that must fail plainly."""
    result = run(*args, **settings)
    assert result.returncode == 1, result.stderr
    assert "Traceback" not in result.stderr
    return result.stderr
