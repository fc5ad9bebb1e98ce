import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from tests.browser import browser, open_page  # noqa: F401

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
