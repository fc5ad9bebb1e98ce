"""`pacman-path` and `pacman-build`, as tasks."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar

from maze_test import _core
from maze_test._util.catalogue import Catalogues
from maze_test.errors import InputError, OptionError
from maze_test.pacman import _build, _path
from maze_test.pacman._boards import Solved, plain_text, solve_board
from maze_test.pacman._build import score_drawing
from maze_test.pacman._options import BUILD_OPTIONS, GENERATION_OPTIONS, PATH_OPTIONS
from maze_test.pacman._path import reference_reward, score_moves
from maze_test.pacman._prompts import build_prompt, path_prompt
from maze_test.pacman._shortcuts import build_shortcuts, path_shortcuts
from maze_test.task import Item, Score, Shortcut, Task
from maze_test.task.form import Form
from maze_test.task.options import Integer

if TYPE_CHECKING:
    from maze_test.task.scene import Scene

_GENERATION = tuple(option.name for option in GENERATION_OPTIONS)
_REQUIREMENTS = ("ghosts", "pellets", "minRouteLength", "minInnerWalls")
_STORED_COUNT = Integer(0, _core.PACMAN_MAX_SIDE**2)


class PathTask(Task):
    """Find a shortest safe route from Pac-Man to the cherry."""

    name = "pacman-path"
    declared_options = PATH_OPTIONS
    reward_weights = _path.WEIGHTS
    curriculum_axes: ClassVar = {
        "rows": (7, 9, 11, 15, 21, 31),
        "cols": (9, 11, 13, 17, 23, 33),
        "ghosts": (0, 1, 1, 2, 4, 8),
    }

    @classmethod
    def resolve_options(cls, given: dict[str, Any]) -> dict[str, Any]:
        options = super().resolve_options(given)
        if "board" not in given:
            _core.pacman_validate(_for_core(options))
            return options
        if clashing := [name for name in _GENERATION if name in given]:
            raise OptionError(f"{clashing[0]} shapes a generated board, so it cannot go with board")
        return options | dict.fromkeys(_GENERATION)

    @cached_property
    def _generation(self) -> tuple[int, int, int, int, float, float]:
        return _for_core(self.resolved)

    def _solved(self, seed: int) -> Solved:
        if self.resolved["board"]:
            return solve_board(self.resolved["board"])
        return Solved(*_core.pacman_generate(self._generation, seed))

    def generate(self, seed: int) -> tuple[str, str, dict[str, Any]]:
        board, moves, dots_eaten, dots = self._solved(seed)
        metadata = {
            "board": board.split("\n"),
            "length": len(moves),
            "reward": reference_reward(dots_eaten, dots),
        }
        return path_prompt(board, self.resolved["language"]), f"<answer>{moves}</answer>", metadata

    def content(self, seed: int) -> bytes | None:
        return None if self.resolved["board"] else self._solved(seed).text.encode()

    @classmethod
    def form(cls, language: str) -> Form:
        return Form(
            **Catalogues(__file__, "form").or_english(language)[cls.name],
            entry="moves",
            highest={"rows": 201, "cols": 201},
        )

    @classmethod
    def grade(cls, item: Item, reply: str, strict: bool) -> Score:
        try:
            board = plain_text("\n".join(item.metadata["board"]))
            return score_moves(board, reply, item.prompt, strict)
        except (KeyError, TypeError, OptionError) as fault:
            raise InputError(f"the item's metadata has no usable board: {fault}") from None

    def shortcuts(self, examples: Sequence[Item]) -> dict[str, Shortcut]:
        return path_shortcuts(examples)

    @classmethod
    def scene(cls, item: Item, reply: str | None, strict: bool) -> Scene:
        from maze_test.pacman._scene import path_scene

        return path_scene(item, reply, strict)


def _for_core(options: dict[str, Any]) -> tuple[int, int, int, int, float, float]:
    return tuple(options[name] for name in _GENERATION)


class BuildTask(Task):
    """Draw a board that passes the stated checks."""

    name = "pacman-build"
    declared_options = BUILD_OPTIONS
    reply_flags = ("--board",)
    reward_weights = _build.WEIGHTS
    curriculum_axes: ClassVar = {
        "rows": (7, 7, 11, 15, 21),
        "cols": (9, 9, 13, 17, 23),
        "strict": (False, True),
    }

    def _design(self, seed: int) -> tuple[str, dict[str, int]]:
        """The reference board, and what the prompt asks for."""
        board, rows, cols, requirements, percent = _core.pacman_design(
            self.resolved["rows"], self.resolved["cols"], seed
        )
        asked = {"rows": rows, "cols": cols}
        if self.resolved["strict"]:
            asked.update(zip(_REQUIREMENTS, requirements, strict=True), minInnerWallPercent=percent)
        return board, asked

    def generate(self, seed: int) -> tuple[str, str, dict[str, Any]]:
        board, asked = self._design(seed)
        prompt = build_prompt(asked, self.resolved["language"], self.resolved["strict"])
        return prompt, f"<answer>\n{board}\n</answer>", asked

    def content(self, seed: int) -> bytes | None:
        if not self.resolved["strict"]:
            return None
        _, asked = self._design(seed)
        return str([asked[key] for key in ("rows", "cols", *_REQUIREMENTS)]).encode()

    @classmethod
    def form(cls, language: str) -> Form:
        return Form(
            **Catalogues(__file__, "form").or_english(language)[cls.name],
            entry="board",
            highest={"rows": 201, "cols": 201},
        )

    @classmethod
    def grade(cls, item: Item, reply: str, strict: bool) -> Score:
        requirements = None
        if item.options.get("strict"):
            ghosts, pellets, route, walls = (_stored_count(item, key) for key in _REQUIREMENTS)
            requirements = ghosts, pellets, route, walls
        rows, cols = _stored_count(item, "rows"), _stored_count(item, "cols")
        return score_drawing(rows, cols, requirements, reply, item.prompt, strict)

    def shortcuts(self, examples: Sequence[Item]) -> dict[str, Shortcut]:
        return build_shortcuts(examples)

    @classmethod
    def scene(cls, item: Item, reply: str | None, strict: bool) -> Scene | None:
        from maze_test.pacman._scene import build_scene

        return build_scene(item, reply, strict)


def _stored_count(item: Item, key: str) -> int:
    try:
        return _STORED_COUNT.check(item.metadata.get(key))
    except ValueError:
        raise InputError(f"the item's metadata has no usable {key}") from None
