"""Checks a run against what its seeds and replies give."""

from maze_test.evaluation._verify._recheck import Recheck, mend_keys, rechecks, task_of, verdict
from maze_test.evaluation._verify._verify import verify

__all__ = ["Recheck", "mend_keys", "rechecks", "task_of", "verdict", "verify"]
