import pytest

from tests.web.support import serving


@pytest.fixture(scope="session")
def server():
    with serving("--timeout", "600", "--allow-host", "Box.Example:9000") as running:
        yield running
