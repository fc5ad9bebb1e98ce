"""What a release pickled loads in every later one."""

import pickle
from pathlib import Path

import pytest

from maze_test import Score
from tests.released.objects import public_objects

STORED = pickle.loads((Path(__file__).parent / "18707fc.pickles").read_bytes())


@pytest.fixture(scope="module")
def fresh():
    return public_objects()


@pytest.mark.parametrize("name", STORED)
def test_a_released_pickle_loads(name, fresh):
    loaded, expected = pickle.loads(STORED[name]), fresh[name]
    assert type(loaded) is type(expected)
    assert repr(loaded)
    if isinstance(loaded, Score):
        # Later releases add metrics.
        assert loaded.metrics.items() <= expected.metrics.items()
        for part in ("status", "correct", "reward", "fields", "first_error", "likely_causes"):
            assert getattr(loaded, part) == getattr(expected, part)
        assert loaded.explain()
    elif isinstance(loaded, Exception):
        assert loaded.args == expected.args
    else:
        assert loaded == expected
    assert type(pickle.loads(pickle.dumps(loaded))) is type(loaded)
