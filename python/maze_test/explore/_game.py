"""Plays the replies to one item, and scores them."""

from __future__ import annotations

from functools import cache, partial
from typing import TYPE_CHECKING, Any

from maze_test.explore._options import CATALOGUES
from maze_test.explore._prompt import writer_for
from maze_test.explore._stored import Puzzle, Setting
from maze_test.replies import Moves, read_route
from maze_test.task import Diagnosis, Game, Item, Score, Status
from maze_test.task.scene import Scene

if TYPE_CHECKING:
    from maze_test._core import _Tally

_REWARD_FOR_WINNING = 0.5
_REWARD_FOR_PROGRESS = 0.4
_REWARD_FOR_PROGRESS_FADING = 0.25
_CAUSES = {"goal": None, "death": "died", "strikes": "strikes", "budget": "out-of-moves"}
"""Why a game with each ending is not won."""


@cache
def _shape() -> Moves:
    """Declare moves, and the words with which a model starts to invent the next observation."""
    told = [CATALOGUES[language]["events"] for language in CATALOGUES.languages]
    return Moves(
        it[key].partition("{")[0].rstrip(".。") for it in told for key in ("moved", "stayed")
    )


class ExploreGame(Game):
    """Plays one item. With `whole_route`, one reply may spend the whole budget."""

    def __init__(self, item: Item, strict: bool, *, whole_route: bool = False) -> None:
        self._puzzle = puzzle = Puzzle.of(item)
        self._prompt, self._strict, self._whole_route = item.prompt, strict, whole_route
        self._wording = writer_for(puzzle.setting).wording
        self._limit = puzzle.budget if whole_route else puzzle.setting.moves_per_turn
        self._play = puzzle.start(self._limit)
        self._turns: list[str] = []
        """The moves that each reply was charged for. Only an unreadable one has none."""
        self._abstained = False

    @property
    def done(self) -> bool:
        return self._play.ending is not None

    def take_turn(self, reply: str) -> str:
        """Play a reply, and give the moves that it is charged for."""
        form, route = read_route(reply, self._prompt, self._strict, None, _shape())
        # One move past the limit shows that some were dropped.
        charged = self._play.take_turn(len(self._turns) + 1, route.first(self._limit + 1))
        self._turns.append(charged)
        self._abstained = form == "abstained"
        return charged

    def play(self, reply: str) -> str | None:
        return self._play.observation(self._wording) if self.take_turn(reply) else None

    def reminder(self) -> str:
        expected = self._puzzle.setting.words["reminder"].format(self._limit)
        return f"{expected}\n{self._play.situation(self._wording)}"

    def history_note(self, history: int) -> str:
        setting = self._puzzle.setting
        return str(setting.words["history"].format(history)) if setting.fades else ""

    def score(self) -> Score:
        puzzle, tally, ending = self._puzzle, self._play.tally(), self._play.ending
        moves, turns, progress = tally["moves"], len(self._turns), tally["progress"]
        won, fades = ending == "goal", puzzle.setting.fades
        efficiency = min(1.0, puzzle.par / moves) if won else 0.0
        if won:
            reward = _REWARD_FOR_WINNING + (1 - _REWARD_FOR_WINNING) * efficiency
        else:
            reward = (_REWARD_FOR_PROGRESS_FADING if fades else _REWARD_FOR_PROGRESS) * progress
        metrics = {
            "progress": progress,
            "efficiency": efficiency,
            "turns": float(turns),
            "blocked": tally["blocked"] / (moves or 1),
            "retraced": tally["retraced"] / (moves or 1),
            "invalid": self._turns.count("") / (turns or 1),
        }
        if fades:
            metrics["strikes"] = float(len(tally["strikes"]))
        status: Status = "complete" if moves else "abstained" if self._abstained else "no-answer"
        note = puzzle.setting.words["notes"][ending or ("short" if moves else "no-moves")]
        note = note.format(moves=moves, par=f"{puzzle.par:.1f}", progress=f"{progress:.0%}")
        diagnose = partial(_diagnose, puzzle.setting, tally, self._cause() if moves else None)
        return Score(status, won, reward, metrics, {}, () if reward == 1 else (note,), diagnose)

    def _cause(self) -> str | None:
        """Say why the game is not won."""
        if ending := self._play.ending:
            return _CAUSES[ending]
        if self._whole_route and self._play.blocked_by:
            return f"hit-{self._play.blocked_by}"
        return "stopped-short" if self._turns[-1] else "unreadable-replies"

    def scene(self) -> Scene:
        from maze_test.explore._scene import play_scene, with_turns

        scene = play_scene(self._puzzle, "".join(self._turns), _mistakes(self._play.tally()))
        return scene if self._whole_route else with_turns(scene, self._puzzle, self._turns)


def _diagnose(setting: Setting, tally: _Tally, cause: str | None) -> Diagnosis:
    notes, mistakes = setting.words["notes"], _mistakes(tally)
    told = [notes[mistake["kind"]].format(**mistake) for mistake in mistakes]
    # The score's own note tells of an ending that the rules brought about.
    if cause in notes and cause not in _CAUSES.values():
        told.append(notes[cause])
    return Diagnosis(mistakes[0] if mistakes else None, (cause,) if cause else (), tuple(told))


def _mistakes(tally: _Tally) -> list[dict[str, Any]]:
    """List every strike, the first bump into a seen wall and the first loop, in order."""
    found: list[dict[str, Any]] = [{"kind": "strike", **at} for at in tally["strikes"]]
    firsts = {"wall": tally["wall"], "loop": tally["loop"]}
    found += (
        {"kind": kind, **at} for kind, at in firsts.items() if at and at not in tally["strikes"]
    )
    return sorted(found, key=lambda mistake: mistake["move"])
