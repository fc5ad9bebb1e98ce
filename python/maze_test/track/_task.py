"""`maze-track`, as the registry serves it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar

from maze_test import _core
from maze_test._util.catalogue import form_words
from maze_test.task import Task, Worked
from maze_test.task.form import Form
from maze_test.task.options import asks_for_images, check_image_size
from maze_test.track._options import LADDER, OPTIONS, WARPS, even_legs, is_growing, resolve
from maze_test.track._prompt import turn_answer, writer_for
from maze_test.track._scoring import score_reply
from maze_test.track._stored import stored_track

if TYPE_CHECKING:
    from maze_test.task import Game, Item, Score, Shortcut
    from maze_test.task.scene import Scene


class TrackTask(Task):
    name = "maze-track"
    declared_options = OPTIONS
    ladder = LADDER
    length_option = "moves"
    survival_options: ClassVar = {"schedule": "growing"}

    def __init__(
        self, options: Mapping[str, object] | None = None, revision: int | None = None
    ) -> None:
        super().__init__(options, revision)
        drawn = {name: self.resolved[name] for name in ("rules", "rows", "cols", "moves")}
        self._recipe = _core.TrackRecipe(**drawn, legs=even_legs(self.resolved))
        self._writer = writer_for(self.resolved)

    @classmethod
    def check_options(cls, options: Mapping[str, object]) -> dict[str, Any]:
        """Let a rung's number of legs give way to the options that the user set beside it."""
        checked, given = super().check_options(options), cls.declared_options.check(options)
        if "difficulty" in given and "legs" not in given:
            legs = min(checked.pop("legs"), checked["moves"])
            return checked if is_growing(given) or given.get("direct") else checked | {"legs": legs}
        return checked

    @classmethod
    def resolve_options(cls, given: dict[str, Any]) -> dict[str, Any]:
        options = resolve(given)
        if asks_for_images(options):
            check_image_size(options["rows"], options["cols"], with_texts=options["rules"] == WARPS)
        return options

    @classmethod
    def horizon_options(cls, given: dict[str, Any]) -> dict[str, Any]:
        # One leg is the only number that a walk of any length can have.
        return given if is_growing(given) else {"legs": 1} | given

    @property
    def forbids_reasoning(self) -> bool:
        return bool(self.resolved["direct"])

    def turn_ends(self) -> Sequence[int]:
        is_open_ended = self.multi_turn and is_growing(self.resolved)
        return _core.track_leg_ends(self.resolved["moves"], None) if is_open_ended else ()

    def generate(self, seed: int) -> tuple[str, str, dict[str, Any]]:
        track = self._recipe.generate(seed)
        return self._writer.prompt(track), track.answer(), track.metadata()

    def content(self, seed: int) -> bytes:
        return self._recipe.content(seed)

    @classmethod
    def form(cls, language: str) -> Form:
        return Form(
            **form_words(__file__, cls.name, language),
            entry="blanks",
            highest={"moves": 10_000, "legs": 1_000},
            first=True,
            opening={"difficulty": "5", "legs": "1"},
        )

    @classmethod
    def grade(cls, item: Item, reply: str, strict: bool) -> Score:
        return score_reply(item, reply, strict)

    @property
    def floor_argument(self) -> str:
        return (
            "The map and the moves are drawn apart, and no item is rejected for how its walk turns "
            "out, so neither tells anything about the other. A guess is right only by the luck of "
            "a short walk or a small map."
        )

    def shortcuts(self, examples: Sequence[Item]) -> dict[str, Shortcut]:
        from maze_test.track._shortcuts import fit_shortcuts

        return fit_shortcuts(examples)

    @classmethod
    def work_out(cls, item: Item) -> Worked:
        track = stored_track(item)
        steps = [] if item.options.get("direct") else writer_for(item.options).steps(track)
        return Worked("\n".join(steps), track.answer())

    @classmethod
    def scene(cls, item: Item, reply: str | None, strict: bool) -> Scene:
        from maze_test.track._scene import track_scene

        return track_scene(item, None if reply is None else cls.grade(item, reply, strict))

    @classmethod
    def draw(cls, item: Item) -> tuple[bytes, ...]:
        from maze_test.track._scene import track_image

        return (track_image(item),)

    @classmethod
    def is_multi_turn(cls, options: Mapping[str, Any]) -> bool:
        return bool(options.get("turns"))

    @classmethod
    def new_game(cls, item: Item, strict: bool) -> Game:
        from maze_test.track._game import LegByLeg

        return LegByLeg(item, strict)

    @classmethod
    def work_out_turns(cls, item: Item) -> Sequence[Worked]:
        if not cls.is_multi_turn(item.options):
            return [cls.work_out(item)]
        track = stored_track(item)
        legs = zip(writer_for(item.options).steps(track), track.states(), strict=True)
        return [Worked(steps, turn_answer(state)) for steps, state in legs]
