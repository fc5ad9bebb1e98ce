import os
import signal
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from maze_test.task import registry
from tests.browser import browser, open_page  # noqa: F401

# A shell ignores SIGINT in what it starts in the background, and the commands that tests
# interrupt would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def vectors():
    """The folder of other tools' results, which is not part of this repository."""
    folder = os.environ.get("MAZE_TEST_VECTORS")
    if not folder:
        pytest.skip("MAZE_TEST_VECTORS does not name the folder of reference vectors")
    return Path(folder)


@pytest.fixture(autouse=True)
def own_registry(monkeypatch):
    """A task that one test registers is unknown to the next."""
    monkeypatch.setattr(registry, "_classes", registry._classes.copy())
