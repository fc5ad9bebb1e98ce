import os
from subprocess import CompletedProcess

import pytest

from maze_test.cli import main
from maze_test.evaluation._horizon import Plan
from maze_test.evaluation._models import _endpoint


@pytest.fixture(autouse=True)
def isolated(monkeypatch, tmp_path):
    """No test inherits a real key or endpoint, or waits out a real backoff."""
    for name in list(os.environ):
        if name.startswith("OPENAI_") or name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
    monkeypatch.setattr(_endpoint, "_FIRST_BACKOFF", 0.01)
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def cli(capsys, caplog):
    """Runs the command in this process, which spares each test the import of SciPy and openai."""

    def run(*args):
        caplog.clear()
        status = main([str(arg) for arg in args])
        out, err = capsys.readouterr()
        return CompletedProcess(args, status, out, caplog.text + err)

    return run


@pytest.fixture
def made_items(monkeypatch):
    """The items that searches have made, by prompt."""
    made, original = {}, Plan.items

    def noted(self, moves):
        for item in original(self, moves):
            yield made.setdefault(item.prompt, item)

    monkeypatch.setattr(Plan, "items", noted)
    return made


@pytest.fixture
def no_guess_floor(monkeypatch):
    """It takes a second or two for each set of options."""
    monkeypatch.setattr("maze_test.evaluation._reports._measures.guess_floor", lambda _: {})
