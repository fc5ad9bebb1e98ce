"""Writes a walk as a question, and its answers as a key."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any, NamedTuple

from maze_test import _core
from maze_test.maze._model.fields import FIELD_TYPES, asked_fields
from maze_test.maze._options import MATERIALS, POTION_KINDS, move_time
from maze_test.maze._prompt.phrases import counted, listed, move_phrases, phrases_of, row_phrases

_SPEEDS = {"normal": None, "fast": "haste", "slow": "slow"}
"""Each speed, with the potion that brings it."""


class Sections(NamedTuple):
    """The four parts of a question."""

    map: str
    rules: str
    actions: str
    questions: str


class Setting(NamedTuple):
    """All that the text depends on, apart from the walk. It is shared by a task's trials."""

    language: str
    style: int
    map_format: str
    move_format: str
    checkpoints: int
    complexity: str
    materials: tuple[str, ...]
    treasure_types: tuple[str, ...]
    kinds: frozenset[str]
    """The kinds of door and object that the maze holds."""
    revision: int = 1
    """Text that is corrected reads this, and keeps the old words for earlier revisions."""


class Writer:
    """Keeps the text that is the same for every trial of one setting."""

    def __init__(self, setting: Setting) -> None:
        self.setting = setting
        self._phrases = phrases = phrases_of(setting.language, setting.style)
        self._marks = phrases["punctuation"]
        self._rows = row_phrases(phrases)
        self._moves = move_phrases(phrases, setting.move_format == "compact")
        self._detail = lru_cache(maxsize=4096)(self._write_detail)
        self._names_treasure_types = bool(set(setting.treasure_types) - {"treasure"})
        self.asked = asked_fields(
            setting.kinds,
            setting.materials,
            setting.treasure_types,
            setting.complexity == "advanced",
        )
        self._rules = "\n".join(
            phrases["rules"]["marker"].format(n=number) + rule
            for number, rule in enumerate(self._rules_that_can_act(), 1)
        )
        self._questions = lru_cache(maxsize=16)(self._write_questions)

    def sections(self, walk: _core.MazeWalk, seed: int | None = None) -> Sections:
        rules = self._phrases["rules"]
        interval = self.setting.checkpoints
        return Sections(
            self._map(walk.layout(), seed),
            f"{rules['heading']}\n{self._start(walk)}\n{self._rules}",
            self._actions(walk),
            self._questions(len(walk) // interval if interval else 0),
        )

    def answer(self, values: Mapping[str, Any], checkpoints: Mapping[str, str]) -> str:
        words, colon = self._phrases["values"], self._marks["colon"]
        lines = [self._phrases["answer"]["heading"]]
        for number, name in enumerate(self.asked, 1):
            value = values[name]
            if name in FIELD_TYPES:
                value = words.get(str(value).lower(), value)
            lines.append(f"{number}. {self._phrases['fields'][name]['label']}{colon}{value}")
        if checkpoints:
            cells = ", ".join(f"{move}: {cell}" for move, cell in checkpoints.items())
            lines.append(f"{len(lines)}. {self._phrases['answer']['checkpoints']}{colon}{cells}")
        return "\n".join(lines)

    def _map(self, layout: _core.MazeLayout, seed: int | None) -> str:
        words, space = self._phrases["map"], self._marks["space"]
        outline = layout.outline()
        rows, cols = outline.rows, outline.cols
        names = words["names"].format(last=outline.last) + (
            space + words["wide"] if cols > 26 else ""
        )
        if self.setting.map_format == "grid":
            legend = words["grid"] + (space + words["stacked"] if cols > 26 else "")
            terrain = f"```\n{layout.draw(True)}\n```"
        else:
            legend = words["rows"]["intro"] + space + words["spans"]
            terrain = self._rows.describe(layout)
        counts = self._phrases["counts"]
        height, width = counted(counts["row"], rows), counted(counts["column"], cols)
        lines = [
            words["heading"],
            words["intro"].format(rows=height, cols=width) + space + names,
            legend,
            terrain,
            words["ends"].format(entry=outline.entry, goal=outline.goal),
            words["contents" if self.setting.kinds else "empty"],
            *self._contents(layout),
        ]
        if seed is not None:
            lines.insert(1, self._phrases["seed"].format(seed=seed))
        return "\n".join(lines)

    def _contents(self, layout: _core.MazeLayout) -> list[str]:
        """In reading order, because the listed order can be the order of the walk."""
        pieces, marks, detail = self._phrases["pieces"], self._marks, self._detail
        groups: dict[str, list[str]] = {kind: [] for kind in pieces}
        for cell, traits in layout.pieces(True):
            groups[traits.kind].append(cell + detail(traits))
        return [
            f"- {pieces[kind]['title']}{marks['colon']}{marks['comma'].join(group)}{marks['stop']}"
            for kind, group in groups.items()
            if group
        ]

    def _write_detail(self, traits: _core.PieceTraits) -> str:
        words, parts = self._phrases["pieces"][traits.kind], []
        material, amount, duration = traits.material, traits.amount, traits.duration
        if material and self.setting.materials:
            parts.append(words["material"].format(material=self._phrases["materials"][material]))
        if "detail" in words:
            holds = self._treasures(traits.treasure, amount) if traits.treasure else ""
            parts.append(words["detail"].format(amount=amount, duration=duration, treasure=holds))
        detail = self._marks["details"].join(parts)
        return str(detail and self._marks["detail"].format(detail=detail))

    def _treasures(self, treasure: str, count: int) -> str:
        name = treasure if self._names_treasure_types else "anyTreasure"
        return counted(self._phrases["counts"][name], count)

    def _start(self, walk: _core.MazeWalk) -> str:
        start = walk.start()
        counts, materials = self._phrases["counts"], self._phrases["materials"]
        held = [
            counted(counts["materialKey"], count, material=materials[material])
            for material, count in zip(("ordinary", *MATERIALS), start.keys, strict=True)
            if count and self.setting.materials
        ]
        text: str = self._phrases["rules"]["start"].format(
            health=start.health,
            maximum=start.max_health,
            keys=listed(self._phrases, held) if held else counted(counts["key"], start.keys[0]),
            treasures=self._treasures("treasure", start.treasures),
        )
        return text

    def _rules_that_can_act(self) -> Iterator[str]:
        rules, kinds = self._phrases["rules"], self.setting.kinds
        timed = self.setting.complexity == "advanced"
        has_locks, mortal = kinds & {"door", "chest"}, kinds & {"trap", "poison"}
        yield rules["move"]
        if timed:
            yield self._time_rule()
        conditions = {
            "wall": True,
            "materials" if self.setting.materials else "anyKey": has_locks,
            "door": "door" in kinds,
            "object": kinds - {"door"},
            **{kind: kind in kinds for kind in ("key", "chest", "trap", "medicine")},
            "potion": kinds.intersection(POTION_KINDS),
            "healing": "healing" in kinds,
            "poison": "poison" in kinds,
            "poisonTick": "poison" in kinds,
            "antidote" if "poison" in kinds else "idleAntidote": "antidote" in kinds,
            "haste": "haste" in kinds,
            "slow": "slow" in kinds,
            "speedTick": kinds & {"haste", "slow"},
            "goal": True,
            "death": mortal,
            "deadTime": mortal and timed,
        }
        yield from (rules[name] for name, holds in conditions.items() if holds)

    def _time_rule(self) -> str:
        rules, times = self._phrases["rules"], move_time(self.setting.complexity)
        costs = [
            rules["timeAt"].format(time=time, speed=self._phrases["values"][speed])
            for (speed, potion), time in zip(_SPEEDS.items(), times, strict=True)
            if potion is None or potion in self.setting.kinds
        ]
        rule: str = rules["time" if len(costs) > 1 else "steadyTime"]
        return rule.format(times=self._marks["details"].join(costs), time=times[0])

    def _actions(self, walk: _core.MazeWalk) -> str:
        words = self._phrases["actions"]
        if not len(walk):
            return f"{words['heading']}\n{words['none']}"
        legend = [words["compact"]] if self.setting.move_format == "compact" else []
        intro = self._marks["space"].join([words["intro"], *legend, words["repeats"]])
        moves = self._moves.describe(walk, self.setting.checkpoints)
        return f"{words['heading']}\n{intro}\n{moves}"

    def _write_questions(self, checkpoints: int) -> str:
        words, interval = self._phrases["questions"], self.setting.checkpoints
        questions = {name: self._phrases["fields"][name]["questions"] for name in self.asked}
        blanks = {name: words["types"][FIELD_TYPES.get(name, "integer")] for name in self.asked}
        if checkpoints:
            last = interval * checkpoints
            questions["checkpoints"] = words["checkpoints"].format(interval=interval, last=last)
            shown = [
                f'"{move}": {words["types"]["cell"]}'
                for move in sorted({interval, min(2 * interval, last), last})
            ]
            if checkpoints > len(shown):
                shown.insert(-1, "...")
            blanks["checkpoints"] = "{" + ", ".join(shown) + "}"
        template = ", ".join(f'"{name}": {blank}' for name, blank in blanks.items())
        lines = [
            words["heading"],
            words["intro"],
            *(
                f"{number}. {name}{self._marks['colon']}{question}"
                for number, (name, question) in enumerate(questions.items(), 1)
            ),
            words["format"],
            f"<answer>{{{template}}}</answer>",
            words["abstain"],
        ]
        return "\n".join(lines)


writer_for = lru_cache(maxsize=64)(Writer)
