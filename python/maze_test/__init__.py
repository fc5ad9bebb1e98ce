"""Reasoning tasks for language models, generated fast and scored exactly."""

from typing import TYPE_CHECKING

from maze_test._core import VERSION
from maze_test._util.extras import when_imported
from maze_test._util.lazy import lazy_exports
from maze_test.errors import GenerationError, InputError, MazeTestError, OptionError
from maze_test.task import Task, score
from maze_test.task.registry import audit, list_tasks, load_task, register_task

if TYPE_CHECKING:
    from maze_test.evaluation import evaluate
    from maze_test.maze import Trial, generate_answer, generate_question, generate_trial
    from maze_test.task import Episode, Item, Score
    from maze_test.training import Curriculum

__version__ = VERSION
__all__ = [
    "Curriculum",
    "Episode",
    "GenerationError",
    "InputError",
    "Item",
    "MazeTestError",
    "OptionError",
    "Score",
    "Task",
    "Trial",
    "__version__",
    "audit",
    "evaluate",
    "generate_answer",
    "generate_question",
    "generate_trial",
    "list_tasks",
    "load_task",
    "register_task",
    "score",
]
__getattr__, __dir__ = lazy_exports(globals(), "task", "maze", "training", "evaluation")
# `gymnasium.make("maze_test:MazeTest-v0")` only imports this package, which may have come first.
when_imported(
    "gymnasium",
    lambda gymnasium: gymnasium.register(
        "MazeTest-v0", "maze_test.integrations.gymnasium:MazeTestEnv"
    ),
)
