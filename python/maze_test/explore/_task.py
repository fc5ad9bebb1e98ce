"""`maze-explore`, as the registry serves it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, ClassVar

from maze_test._core import ExploreMap
from maze_test._util.catalogue import form_words
from maze_test.explore._game import ExploreGame
from maze_test.explore._options import LADDER, OPTIONS, resolve
from maze_test.explore._prompt import writer_for
from maze_test.explore._shortcuts import shortcuts
from maze_test.explore._solution import answer_block, careful_turns, explored_route, searched_route
from maze_test.explore._stored import Puzzle, Setting
from maze_test.task import Item, Score, Shortcut, Task, Worked
from maze_test.task.form import Form
from maze_test.task.scene import Scene


class ExploreTask(Task):
    name = "maze-explore"
    declared_options = OPTIONS
    ladder = LADDER
    revised_defaults: ClassVar = {2: {"fade": True}}

    @classmethod
    def resolve_options(cls, given: dict[str, Any]) -> dict[str, Any]:
        return resolve(given)

    @cached_property
    def difficulty(self) -> int | None:
        """The ladder serves the whole map too."""
        if self.resolved["full_map"]:
            return type(self)(self.options | {"full_map": False}, self.revision).difficulty
        return super().difficulty

    @cached_property
    def _setting(self) -> Setting:
        return Setting(**self.resolved)

    def _map(self, seed: int) -> ExploreMap:
        design = {name: self.resolved[name] for name in ("rows", "cols", "doors", "traps")}
        return ExploreMap.generate(**design, seed=seed)

    def generate(self, seed: int) -> tuple[str, str, dict[str, Any]]:
        setting, maze = self._setting, self._map(seed)
        rows, route, writer = maze.rows(), maze.route(), writer_for(setting)
        par = maze.par(setting.reach, len(route) if setting.full_map else setting.moves_per_turn)
        if setting.full_map:
            shown = writer.whole_map(rows)
        else:
            play = Puzzle(setting, maze, par["mean"], par["budget"]).start(1)
            shown = play.situation(writer.wording)
        metadata = {
            "par": par["mean"],
            "budget": par["budget"],
            "shortest": len(route),
            "route": route,
            "map": rows,
        }
        return writer.opening(par["budget"], shown), f"<answer>{route}</answer>", metadata

    def content(self, seed: int) -> bytes:
        return self._map(seed).walls().encode()

    @classmethod
    def form(cls, language: str) -> Form:
        words = form_words(__file__, cls.name, language)
        return Form(**words, entry="moves", first=True, opening={"difficulty": "2"})

    @classmethod
    def grade(cls, item: Item, reply: str, strict: bool) -> Score:
        return _played_at_once(item, reply, strict).score()

    def shortcuts(self, examples: Sequence[Item]) -> dict[str, Shortcut]:
        return shortcuts(self._setting)

    @classmethod
    def work_out(cls, item: Item) -> Worked:
        puzzle = Puzzle.of(item)
        return searched_route(puzzle) if puzzle.setting.full_map else explored_route(puzzle)

    @classmethod
    def scene(cls, item: Item, reply: str | None, strict: bool) -> Scene:
        return _played_at_once(item, item.answer if reply is None else reply, strict).scene()

    @classmethod
    def is_multi_turn(cls, options: Mapping[str, Any]) -> bool:
        return not options.get("full_map")

    @classmethod
    def new_game(cls, item: Item, strict: bool) -> ExploreGame:
        return ExploreGame(item, strict)

    @classmethod
    def work_out_turns(cls, item: Item) -> Sequence[Worked]:
        puzzle = Puzzle.of(item)
        if puzzle.setting.full_map:
            return [searched_route(puzzle)]
        return [Worked(said, answer_block(moves)) for said, moves in careful_turns(puzzle)]

    @classmethod
    def most_actions(cls, item: Item) -> int:
        puzzle = Puzzle.of(item)
        return 1 if puzzle.setting.full_map else puzzle.budget


def _played_at_once(item: Item, reply: str, strict: bool) -> ExploreGame:
    game = ExploreGame(item, strict, whole_route=True)
    game.take_turn(reply)
    return game
