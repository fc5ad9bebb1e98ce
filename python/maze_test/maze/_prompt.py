"""Writes a walk as a question, and its answers as a key."""

# Without postponed annotations: `NamedTuple` would compile each, which slows the command's start.
import json
from collections.abc import Mapping, Sequence
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

from maze_test import _core
from maze_test.maze._fields import FIELD_TYPES, asked_fields
from maze_test.maze._options import MATERIALS
from maze_test.maze._phrases import (
    counted,
    field_form,
    listed,
    move_phrases,
    phrases_of,
    piece_phrases,
    row_phrases,
    rules_text,
)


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
        self._names_treasure_types = bool(set(setting.treasure_types) - {"treasure"})
        self.asked = asked_fields(
            setting.kinds,
            setting.materials,
            setting.treasure_types,
            setting.complexity == "advanced",
        )
        self._rule_list = rules_text(
            phrases, setting.kinds, setting.complexity, bool(setting.materials)
        )
        self._question_form = _core.QuestionForm(
            rows=row_phrases(phrases),
            pieces=piece_phrases(phrases),
            moves=move_phrases(phrases, setting.move_format == "compact"),
            interval=setting.checkpoints,
        )
        self._key_heading: str = phrases["answer"]["heading"]

    def question(self, walk: _core.MazeWalk, seed: int | None) -> str:
        return self._question_form.fill(walk, seed, self, "\n\n")

    def sections(self, walk: _core.MazeWalk, seed: int | None) -> Sections:
        return Sections(*self._question_form.fill(walk, seed, self, "\0").split("\0"))

    def values(self, walk: _core.MazeWalk) -> dict[str, Any]:
        """The asked fields at the end of the walk."""
        return self._json_form.values(walk)

    def key(self, walk: _core.MazeWalk, checkpoints: Mapping[str, str]) -> str:
        """The answers as a numbered list."""
        key = self._key_heading + self._key_form.fill(walk)
        if checkpoints:
            label = self._phrases["answer"]["checkpoints"]
            cells = ", ".join(f"{move}: {cell}" for move, cell in checkpoints.items())
            key += f"\n{len(self.asked) + 1}. {label}{self._marks['colon']}{cells}"
        return key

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

    # The core asks for `template`, `keys_held` and `detail`, and remembers what they say.

    def template(
        self,
        *,
        rows: int,
        cols: int,
        treasures: int,
        shows_seed: bool,
        has_moves: bool,
        checkpoints: int,
    ) -> str:
        """The question, with the blanks that `question.rs` lists left in braces."""
        sections = Sections(
            self._map(rows, cols, shows_seed),
            self._rules(treasures),
            self._actions(has_moves),
            self._questions(checkpoints),
        )
        return "{break}".join(sections)

    def _map(self, rows: int, cols: int, shows_seed: bool) -> str:
        words = self._phrases["map"]
        lines = [
            words["heading"],
            *([self._phrases["seed"]] if shows_seed else []),
            self._map_frame(rows, cols),
            "```\n{grid}\n```" if self.setting.map_format == "grid" else "{rows}",
            words["ends"],
            *([words["contents"], "{pieces}"] if self.setting.kinds else [words["empty"]]),
        ]
        return "\n".join(lines)

    def _map_frame(self, rows: int, cols: int) -> str:
        """The size, the names of cells, and how to read the terrain."""
        words, space = self._phrases["map"], self._marks["space"]
        last = _core.cell_name(rows - 1, cols - 1)
        names = words["names"].format(last=last) + (space + words["wide"] if cols > 26 else "")
        if self.setting.map_format == "grid":
            legend = words["grid"] + (space + words["stacked"] if cols > 26 else "")
        else:
            legend = words["rows"]["intro"] + space + words["spans"]
        counts = self._phrases["counts"]
        height, width = counted(counts["row"], rows), counted(counts["column"], cols)
        return f"{words['intro'].format(rows=height, cols=width)}{space}{names}\n{legend}"

    def detail(self, traits: _core.PieceTraits) -> str:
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

    def _rules(self, treasures: int) -> str:
        words = self._phrases["rules"]
        start = words["start"].replace("{treasures}", self._treasures("treasure", treasures))
        return f"{words['heading']}\n{start}\n{self._rule_list}"

    def keys_held(self, keys: Sequence[int]) -> str:
        counts, materials = self._phrases["counts"], self._phrases["materials"]
        held = [
            counted(counts["materialKey"], count, material=materials[material])
            for material, count in zip(("ordinary", *MATERIALS), keys, strict=True)
            if count and self.setting.materials
        ]
        return listed(self._phrases, held) if held else counted(counts["key"], keys[0])

    def _actions(self, has_moves: bool) -> str:
        words = self._phrases["actions"]
        if not has_moves:
            return f"{words['heading']}\n{words['none']}"
        legend = [words["compact"]] if self.setting.move_format == "compact" else []
        intro = self._marks["space"].join([words["intro"], *legend, words["repeats"]])
        return f"{words['heading']}\n{intro}\n{{moves}}"

    def _questions(self, checkpoints: int) -> str:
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


class Problem:
    """A walk, and the writer that says what is asked about it."""

    __slots__ = ("shown_seed", "walk", "writer")

    def __init__(self, walk: _core.MazeWalk, writer: Writer, shown_seed: int | None = None) -> None:
        self.walk, self.writer, self.shown_seed = walk, writer, shown_seed

    def sections(self) -> Sections:
        return self.writer.sections(self.walk, self.shown_seed)

    def question(self) -> str:
        return self.writer.question(self.walk, self.shown_seed)

    def key(self) -> str:
        return self.writer.key(self.walk, self.checkpoints())

    def expected(self) -> dict[str, Any]:
        return self.writer.values(self.walk)

    def item_parts(self) -> tuple[str, str, dict[str, Any]]:
        """An item's prompt, answer and metadata."""
        checkpoints = self.checkpoints()
        metadata = {"answers": self.expected(), "moveCount": len(self.walk)}
        if checkpoints:
            metadata["checkpoints"] = checkpoints
        return self.question(), self.writer.reply(self.walk, checkpoints), metadata

    def checkpoints(self) -> dict[str, str]:
        interval = self.writer.setting.checkpoints
        if not interval:
            return {}
        cells = self.walk.checkpoints(interval)
        return {str(interval * number): cell for number, cell in enumerate(cells, 1)}
