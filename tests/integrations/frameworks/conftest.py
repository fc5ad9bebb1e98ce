"""Keeps the frameworks on this machine. Each file here runs in its framework's environment."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.integrations import mix
from tests.manual import FENCE
from tests.model_server import MODEL

DOCS = Path(__file__).parents[3] / "docs"
SWITCHES = {
    "DO_NOT_TRACK": "1",
    "FASTMCP_CHECK_FOR_UPDATES": "off",
    "GRADIO_ANALYTICS_ENABLED": "False",
    "HF_DATASETS_OFFLINE": "1",
    "HF_EVALUATE_OFFLINE": "1",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "LOCAL_API_KEY": "unused",
    "PRIME_RUNS_MODE": "disabled",
    "WANDB_MODE": "disabled",
}
# Libraries read these as they are imported, which is before any fixture runs.
os.environ.update(SWITCHES)


@pytest.fixture(autouse=True)
def _empty_home(monkeypatch, tmp_path):
    """No framework finds a login, or leaves its files behind."""
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def command(tmp_path):
    """Runs one of the environment's programs, with none of the user's keys."""
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    alone = {"HOME": str(tmp_path), "HF_HUB_OFFLINE": "1", "PATH": path, "COLUMNS": "200"}

    def run(*args, env=None, with_stderr=False):
        result = subprocess.run(
            list(map(str, args)),
            cwd=tmp_path,
            env=SWITCHES | alone | (env or {}),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            timeout=900,
        )
        assert result.returncode == 0, result.stdout[-3000:] + result.stderr[-3000:]
        return result.stdout + result.stderr * with_stderr

    return run


@pytest.fixture
def example(command):
    """Runs the blocks under a heading of the manual, and returns what they print."""

    def run(heading, replies=None, *, model=MODEL, preamble="", page="frameworks.md"):
        section = (
            (DOCS / page).read_text(encoding="utf-8").split(f"# {heading}\n")[1].split("\n##")[0]
        )
        printed = ""
        with mix.serving(replies or {}) as server:
            env = {"BASE_URL": server.base_url, "MODEL": str(model)}
            for _, language, code in FENCE.findall(section):
                if language in ("console", "bash"):
                    printed += command("bash", "-euc", re.sub(r"(?m)^\$ ", "", code), env=env)
                else:
                    printed += command("python", "-c", preamble + code, env=env)
        return printed

    return run
