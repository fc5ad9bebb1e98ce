"""`pacman-path` and `pacman-build`, as tasks."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar

from maze_test._core import PacmanDesigner, PacmanGenerator, PacmanSolved
from maze_test._util.catalogue import form_words
from maze_test.errors import OptionError
from maze_test.pacman._options import (
    BUILD_LADDER,
    BUILD_OPTIONS,
    GENERATION_OPTIONS,
    PATH_LADDER,
    PATH_OPTIONS,
)
from maze_test.pacman._own_board import solve_board
from maze_test.pacman._prompt import CATALOGUES, build_prompt, image_prompt, path_prompt
from maze_test.pacman._scoring import (
    BUILD_WEIGHTS,
    PATH_WEIGHTS,
    reference_reward,
    score_drawing,
    score_moves,
)
from maze_test.pacman._solution import build_solution, path_solution
from maze_test.pacman._stored import brief_of, build_metadata, with_board
from maze_test.task import Item, Score, Shortcut, Task, Worked
from maze_test.task.form import Form
from maze_test.task.options import asks_for_images, check_image_size

if TYPE_CHECKING:
    from maze_test.task.scene import Scene

_GENERATION = tuple(option.name for option in GENERATION_OPTIONS)


class PathTask(Task):
    """Find a shortest safe route from Pac-Man to the cherry."""

    name = "pacman-path"
    declared_options = PATH_OPTIONS
    reward_weights = PATH_WEIGHTS
    ladder = PATH_LADDER

    def __init__(
        self, options: Mapping[str, object] | None = None, revision: int | None = None
    ) -> None:
        super().__init__(options, revision)
        if not self.resolved["board"]:
            self._generator = PacmanGenerator(**{name: self.resolved[name] for name in _GENERATION})

    @classmethod
    def resolve_options(cls, given: dict[str, Any]) -> dict[str, Any]:
        options = super().resolve_options(given)
        if asks_for_images(options):
            board = given.get("board")
            size = (len(board), len(board[0])) if board else (options["rows"], options["cols"])
            check_image_size(*size)
        if "board" not in given:
            return options
        unset = dict.fromkeys(_GENERATION) | {"deceptive": False}
        for name, value in unset.items():
            if given.get(name, value) is not value:
                raise OptionError(f"{name} shapes a generated board, so it cannot go with board")
        return options | unset

    def _solved(self, seed: int) -> PacmanSolved:
        if self.resolved["board"]:
            return solve_board(self.resolved["board"])
        return self._generator.board(seed)

    def generate(self, seed: int) -> tuple[str, str, dict[str, Any]]:
        solved = self._solved(seed)
        board, moves = solved.text, solved.moves
        metadata = {
            "board": board.split("\n"),
            "length": len(moves),
            "reward": reference_reward(solved),
        }
        language = self.resolved["language"]
        prompt = image_prompt(language) if self.has_images else path_prompt(board, language)
        return prompt, f"<answer>{moves}</answer>", metadata

    def content(self, seed: int) -> bytes | None:
        return None if self.resolved["board"] else self._solved(seed).text.encode()

    @classmethod
    def form(cls, language: str) -> Form:
        return Form(
            **form_words(__file__, cls.name, language),
            entry="moves",
            highest={"rows": 201, "cols": 201},
        )

    @classmethod
    def grade(cls, item: Item, reply: str, strict: bool) -> Score:
        language = CATALOGUES.language_in(item.options)
        return with_board(item, lambda it: score_moves(it, reply, item.prompt, strict, language))

    @classmethod
    def work_out(cls, item: Item) -> Worked:
        return path_solution(item)

    def shortcuts(self, examples: Sequence[Item]) -> dict[str, Shortcut]:
        from maze_test.pacman._shortcuts import path_shortcuts

        return path_shortcuts(examples)

    @classmethod
    def scene(cls, item: Item, reply: str | None, strict: bool) -> Scene:
        from maze_test.pacman._scene import path_scene

        return path_scene(item, reply, strict)

    @classmethod
    def draw(cls, item: Item) -> tuple[bytes, ...]:
        from maze_test.pacman._scene import path_image

        return (path_image(item),)


class BuildTask(Task):
    """Draw a board that passes the stated checks."""

    name = "pacman-build"
    declared_options = BUILD_OPTIONS
    reply_flags = ("--board",)
    reward_weights = BUILD_WEIGHTS
    ladder = BUILD_LADDER
    revised_defaults: ClassVar = {2: {"exact": True}}

    def __init__(
        self, options: Mapping[str, object] | None = None, revision: int | None = None
    ) -> None:
        super().__init__(options, revision)
        asked = {name: self.resolved[name] for name in ("rows", "cols", "exact")}
        self._designer = PacmanDesigner(**asked)

    @classmethod
    def check_options(cls, options: Mapping[str, object]) -> dict[str, Any]:
        given = super().check_options(options)
        # `strict` chooses a mode, so the default mode gives way to it.
        return {"exact": False} | given if "strict" in given else given

    @classmethod
    def resolve_options(cls, given: dict[str, Any]) -> dict[str, Any]:
        options = super().resolve_options(given)
        return options | {"strict": options["strict"] or options["exact"]}

    def generate(self, seed: int) -> tuple[str, str, dict[str, Any]]:
        design = self._designer.design(seed)
        asked = build_metadata(design, self.resolved["strict"])
        prompt = build_prompt(asked, self.resolved["language"])
        return prompt, f"<answer>\n{design.board}\n</answer>", asked

    def content(self, seed: int) -> bytes | None:
        """Return only what the prompt states, so that one prompt always lies in one split."""
        is_plain = not self.resolved["strict"]
        if is_plain and self.revision == 1:  # its published sets repeat prompts across splits
            return None
        design = self._designer.design(seed)
        numbers = [design.rows, design.cols]
        if not is_plain:
            numbers += [design.ghosts, design.pellets, design.route, design.min_walls]
        # The given cells are the puzzle, whatever numbers go with them.
        return (design.given or str(numbers)).encode()

    @classmethod
    def form(cls, language: str) -> Form:
        return Form(
            **form_words(__file__, cls.name, language),
            entry="board",
            highest={"rows": 201, "cols": 201},
            opening={"difficulty": "0"},
            draft=_unfinished_board,
        )

    @classmethod
    def grade(cls, item: Item, reply: str, strict: bool) -> Score:
        language = CATALOGUES.language_in(item.options)
        return score_drawing(brief_of(item), reply, item.prompt, strict, language)

    @classmethod
    def work_out(cls, item: Item) -> Worked:
        return build_solution(item)

    def shortcuts(self, examples: Sequence[Item]) -> dict[str, Shortcut]:
        from maze_test.pacman._shortcuts import build_shortcuts

        return build_shortcuts(examples)

    @classmethod
    def scene(cls, item: Item, reply: str | None, strict: bool) -> Scene | None:
        from maze_test.pacman._scene import build_scene

        return build_scene(item, reply, strict)


def _unfinished_board(item: Item) -> str:
    """Return the cells that the prompt gives, or else the outer walls alone."""
    rows, cols = item.metadata["rows"], item.metadata["cols"]
    walls = ["#" * cols, *["#".ljust(cols - 1) + "#"] * (rows - 2), "#" * cols]
    return "\n".join(item.metadata.get("given") or walls)
