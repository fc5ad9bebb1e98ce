"""Adapters that serve every task inside other frameworks, one module or package for each.

`gymnasium`, `openenv`, `reasoning_gym`, `trl` and `verl` are imported by their users. verifiers,
Inspect and lm-evaluation-harness find theirs by name. The names here serve the command, and the
packages of verifiers' ids.
"""

from pathlib import Path

from maze_test.integrations._lm_eval import lm_eval_folder
from maze_test.integrations._verifiers import EnvironmentId

__all__ = ["EnvironmentId", "lm_eval_folder", "skill_folder"]


def skill_folder() -> Path:
    """The folder of the Agent Skill."""
    return Path(__file__).absolute().parent / "skills" / "maze-test"
