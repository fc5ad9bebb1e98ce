"""Keeps the frameworks on this machine. Each file here runs in its framework's environment."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

SWITCHES = {
    "DO_NOT_TRACK": "1",
    "HF_DATASETS_OFFLINE": "1",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "LOCAL_API_KEY": "unused",
    "PRIME_RUNS_MODE": "disabled",
    "WANDB_MODE": "disabled",
}
# Libraries read these as they are imported, which is before any fixture runs.
os.environ.update(SWITCHES)


@pytest.fixture
def command(tmp_path):
    """Runs one of the environment's programs, with a home that holds no login and no cache."""

    def run(program, *args, env=None, status=0):
        alone = {"HOME": str(tmp_path), "HF_HUB_OFFLINE": "1", "PATH": os.environ["PATH"]}
        result = subprocess.run(
            [Path(sys.executable).with_name(program), *map(str, args)],
            cwd=tmp_path,
            env=SWITCHES | alone | {"COLUMNS": "200"} | (env or {}),
            capture_output=True,
            encoding="utf-8",
            timeout=300,
        )
        assert result.returncode == status, result.stdout[-3000:] + result.stderr[-3000:]
        return result

    return run
