"""Writes a walk as a question, and its answers as a key."""

# Without postponed annotations: `NamedTuple` would compile each, which slows the command's start.
import json
from collections.abc import Mapping
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

from maze_test import _core
from maze_test.maze._model.fields import FIELD_TYPES, asked_fields
from maze_test.maze._options import MATERIALS
from maze_test.maze._prompt.phrases import (
    counted,
    field_form,
    listed,
    move_phrases,
    phrases_of,
    piece_phrases,
    row_phrases,
)
from maze_test.maze._prompt.rules import rules_text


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
        self._pieces = piece_phrases(phrases)
        self._names_treasure_types = bool(set(setting.treasure_types) - {"treasure"})
        self.asked = asked_fields(
            setting.kinds,
            setting.materials,
            setting.treasure_types,
            setting.complexity == "advanced",
        )
        self._rules = rules_text(
            phrases, setting.kinds, setting.complexity, bool(setting.materials)
        )
        self._questions = lru_cache(maxsize=16)(self._write_questions)
        self._map_frame = lru_cache(maxsize=16)(self._write_map_frame)
        self._keys_held = lru_cache(maxsize=1024)(self._write_keys_held)
        self._treasures_held = lru_cache(maxsize=4)(self._treasures)
        self._start = lru_cache(maxsize=16)(self._write_start)

    def sections(self, walk: _core.MazeWalk, seed: int | None) -> tuple[str, str, str, str]:
        interval = self.setting.checkpoints
        return (
            self._map(walk.layout(), seed),
            f"{self._phrases['rules']['heading']}\n{self._start(walk.start())}\n{self._rules}",
            self._actions(walk),
            self._questions(len(walk) // interval if interval else 0),
        )

    def values(self, walk: _core.MazeWalk) -> dict[str, Any]:
        """The asked fields at the end of the walk."""
        return self._json_form.values(walk)

    def key(self, walk: _core.MazeWalk, checkpoints: Mapping[str, str]) -> str:
        """The answers as a numbered list."""
        words = self._phrases["answer"]
        key = words["heading"] + self._key_form.fill(walk)
        if checkpoints:
            cells = ", ".join(f"{move}: {cell}" for move, cell in checkpoints.items())
            key += f"\n{len(self.asked) + 1}. {words['checkpoints']}{self._marks['colon']}{cells}"
        return str(key)

    def reply(self, walk: _core.MazeWalk, checkpoints: Mapping[str, str]) -> str:
        """The answers in the block that the question asks for."""
        more = f', "checkpoints": {json.dumps(checkpoints)}' if checkpoints else ""
        return f"<answer>{{{self._json_form.fill(walk)}{more}}}</answer>"

    @cached_property
    def _key_form(self) -> _core.FieldForm:
        fields, colon = self._phrases["fields"], self._marks["colon"]
        numbered = enumerate(self.asked, 1)
        blanks = [(f"\n{n}. {fields[name]['label']}{colon}", name, "") for n, name in numbered]
        return field_form(blanks, self._phrases["values"])

    @cached_property
    def _json_form(self) -> _core.FieldForm:
        blanks: list[tuple[str, str, str]] = []
        for name in self.asked:
            quote = '"' if FIELD_TYPES.get(name) in ("cell", "speed") else ""
            blanks.append((f'{", " if blanks else ""}"{name}": {quote}', name, quote))
        return field_form(blanks)

    def _map(self, layout: _core.MazeLayout, seed: int | None) -> str:
        words, outline = self._phrases["map"], layout.outline()
        lines = [
            words["heading"],
            self._map_frame(outline.rows, outline.cols, outline.last),
            f"```\n{layout.draw(True)}\n```"
            if self.setting.map_format == "grid"
            else self._rows.describe(layout),
            words["ends"].format(entry=outline.entry, goal=outline.goal),
        ]
        if self.setting.kinds:
            lines += words["contents"], self._pieces.describe(layout, self._write_detail)
        else:
            lines.append(words["empty"])
        if seed is not None:
            lines.insert(1, self._phrases["seed"].format(seed=seed))
        return "\n".join(lines)

    def _write_map_frame(self, rows: int, cols: int, last: str) -> str:
        """The size, the names of cells, and how to read the terrain."""
        words, space = self._phrases["map"], self._marks["space"]
        names = words["names"].format(last=last) + (space + words["wide"] if cols > 26 else "")
        if self.setting.map_format == "grid":
            legend = words["grid"] + (space + words["stacked"] if cols > 26 else "")
        else:
            legend = words["rows"]["intro"] + space + words["spans"]
        counts = self._phrases["counts"]
        height, width = counted(counts["row"], rows), counted(counts["column"], cols)
        return f"{words['intro'].format(rows=height, cols=width)}{space}{names}\n{legend}"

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

    def _write_start(self, start: _core.MazeStart) -> str:
        text: str = self._phrases["rules"]["start"].format(
            health=start.health,
            maximum=start.max_health,
            keys=self._keys_held(*start.keys),
            treasures=self._treasures_held("treasure", start.treasures),
        )
        return text

    def _write_keys_held(self, *keys: int) -> str:
        counts, materials = self._phrases["counts"], self._phrases["materials"]
        held = [
            counted(counts["materialKey"], count, material=materials[material])
            for material, count in zip(("ordinary", *MATERIALS), keys, strict=True)
            if count and self.setting.materials
        ]
        return listed(self._phrases, held) if held else counted(counts["key"], keys[0])

    def _actions(self, walk: _core.MazeWalk) -> str:
        words = self._phrases["actions"]
        if not len(walk):
            return f"{words['heading']}\n{words['none']}"
        moves = self._moves.describe(walk, self.setting.checkpoints)
        return f"{words['heading']}\n{self._actions_intro}\n{moves}"

    @cached_property
    def _actions_intro(self) -> str:
        words = self._phrases["actions"]
        legend = [words["compact"]] if self.setting.move_format == "compact" else []
        return str(self._marks["space"].join([words["intro"], *legend, words["repeats"]]))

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
