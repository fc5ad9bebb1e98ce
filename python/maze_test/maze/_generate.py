"""Makes a trial in one call, from options or from a maze of the user's own."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from maze_test.errors import OptionError
from maze_test.maze._options import movement_time
from maze_test.maze._task import MazeTask
from maze_test.maze._trial import Trial, trial_of
from maze_test.task.options import SEED, describe

if TYPE_CHECKING:  # printing a question needs none of the lower level
    from maze_test.maze._maze import Maze
    from maze_test.maze._walk import InitialState

_CACHEABLE = frozenset({int, float, str, bool, type(None)})


def generate_trial(options: Mapping[str, Any] | None = None, /, **keywords: Any) -> Trial:
    """A maze trial. Options are keywords, or one mapping with the JSON keys.

    The scenario defaults to `success`, which can be guessed; `maze-track` measures a model.
    """
    if options is not None:
        keywords = _flattened(options) | keywords
    seed = keywords.pop("seed", None)
    seed = SEED.default if seed is None else SEED.check(seed)
    make = _cached_task if _CACHEABLE.issuperset(map(type, keywords.values())) else _task
    return make(**keywords)._trial(seed)


def generate_question(options: Mapping[str, Any] | None = None, /, **keywords: Any) -> str:
    """The question of `generate_trial` with the same options."""
    return generate_trial(options, **keywords).question


def generate_answer(options: Mapping[str, Any] | None = None, /, **keywords: Any) -> str:
    """The answer key of `generate_trial` with the same options."""
    return generate_trial(options, **keywords).answer


def _task(revision: int | None = None, **options: Any) -> MazeTask:
    return MazeTask.for_one_trial(options, revision)


_cached_task = lru_cache(maxsize=64, typed=True)(_task)


def _flattened(options: object) -> dict[str, Any]:
    """Also takes the `options` of a trial's JSON, which nests some under `mechanisms`."""
    if not isinstance(options, Mapping):
        raise OptionError(
            f"options are keywords or one mapping, not {describe(options)}; try seed=…"
        )
    flat = {str(key): value for key, value in options.items()}
    if isinstance(flat.get("mechanisms"), Mapping):
        flat = {str(key): value for key, value in flat.pop("mechanisms").items()} | flat
        flat.setdefault("revision", 1)  # the JSON names none while there is only one
        times = movement_time(flat.get("complexity", ""))
        if flat.pop("movementTime", times) != times:
            raise OptionError(f"movementTime follows from complexity, and must be {times}")
    return flat


def build_trial(
    maze: Maze,
    moves: str | Iterable[str],
    start: InitialState | Mapping[str, Any] | None = None,
    **options: Any,
) -> Trial:
    """A question and its key for your own moves.

    `options` are `language`, `style`, `map_format`, `move_format` and `checkpoints`.
    """
    from maze_test.maze._own_item import setting_of
    from maze_test.maze._walk import simulate

    revision = MazeTask(revision=options.pop("revision", None)).revision
    walk = simulate(maze, moves, start)
    return trial_of(walk, setting_of(walk, options, revision))
