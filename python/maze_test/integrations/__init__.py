"""Adapters that serve every task inside other frameworks.

`gymnasium`, `openenv`, `reasoning_gym`, `trl` and `verl` are imported by their users. verifiers,
Inspect and lm-evaluation-harness find theirs by name. The names here serve the command, and the
packages of verifiers' ids.
"""

from typing import TYPE_CHECKING

from maze_test._util.lazy import lazy_exports

if TYPE_CHECKING:
    from maze_test.integrations._folders import lm_eval_folder, skill_folder
    from maze_test.integrations._verifiers import EnvironmentId, classic_environment, v1_class

__all__ = ["EnvironmentId", "classic_environment", "lm_eval_folder", "skill_folder", "v1_class"]
__getattr__, __dir__ = lazy_exports(
    globals(),
    {
        "_folders": ("lm_eval_folder", "skill_folder"),
        "_verifiers": ("EnvironmentId", "classic_environment", "v1_class"),
    },
)
