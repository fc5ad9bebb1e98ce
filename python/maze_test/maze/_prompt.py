"""Chooses the fields that a question asks for, and writes the question and its key."""

# Without postponed annotations: `NamedTuple` would compile each, which slows the command's start.
import json
from collections.abc import Iterator, Sequence
from functools import cache, cached_property, lru_cache
from typing import Any, NamedTuple

from maze_test import _core
from maze_test.maze._options import CATALOGUES, MATERIALS, POTION_KINDS, SPEEDS, move_times
from maze_test.maze._phrases import counted, field_form, phrases_of, question_form

TREASURE_FIELDS = {"treasure": "plainTreasures", "coin": "coins", "gem": "gems", "relic": "relics"}
FIELD_TYPES = {
    "finalPosition": "cell",
    "alive": "boolean",
    "reachedGoal": "boolean",
    "finalSpeed": "speed",
}
"""Every other field is an integer."""
FIELD_CHOICES: dict[str, Sequence[object]] = {
    "alive": (True, False),
    "reachedGoal": (True, False),
    "finalSpeed": SPEEDS,
}
"""A catalogue's `values` has a word for each, under its name in JSON."""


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
    revision: int
    """Text that is corrected reads this, and keeps the old words for earlier revisions."""
    show_seed: bool = False

    @property
    def is_timed(self) -> bool:
        return self.complexity == "advanced"

    @property
    def names_treasure_types(self) -> bool:
        return bool(set(self.treasure_types) - {"treasure"})


def _asked_fields(setting: Setting) -> tuple[str, ...]:
    asked = ["finalPosition", "keys", "treasures", "health", "alive", "reachedGoal"]
    asked += ["openedDoors", "openedChests", "triggeredTraps"]
    if "medicine" in setting.kinds:
        asked.append("usedMedicines")
    if setting.kinds.intersection(POTION_KINDS):
        asked.append("usedPotions")
    asked.append("blockedMoves")
    asked += [f"{material}Keys" for material in setting.materials]
    if setting.names_treasure_types:
        asked += [TREASURE_FIELDS[treasure] for treasure in setting.treasure_types]
    if setting.is_timed:
        asked += ["elapsedTime", "finalSpeed", "speedRemaining", "poisonRemaining"]
    return tuple(dict.fromkeys(asked))


@cache
def field_labels(language: str) -> dict[str, str]:
    return {name: words["label"] for name, words in CATALOGUES[language]["fields"].items()}


class Writer:
    """Writes the questions and keys of one setting, and keeps the text that they share."""

    def __init__(self, setting: Setting) -> None:
        self.setting, self.asked = setting, _asked_fields(setting)
        self._phrases = phrases_of(setting.language, setting.style)
        self._marks = self._phrases["punctuation"]
        compact = setting.move_format == "compact"
        self._question_form = question_form(self._phrases, compact, setting.checkpoints)

    def question(self, walk: _core.MazeWalk, seed: int, gap: str = "\n\n") -> str:
        """Write the question, with `gap` between its sections."""
        return self._question_form.fill(walk, seed if self.setting.show_seed else None, self, gap)

    def values(self, walk: _core.MazeWalk) -> dict[str, Any]:
        """Give the asked fields at the end of the walk."""
        return self._json_form.values(walk)

    def checkpoints(self, walk: _core.MazeWalk) -> dict[str, str]:
        """Give the cell at each checkpoint, by the number of its move."""
        interval = self.setting.checkpoints
        if not interval:
            return {}
        cells = walk.checkpoints(interval)
        return {str(interval * number): cell for number, cell in enumerate(cells, 1)}

    def key(self, walk: _core.MazeWalk) -> str:
        """Write the answers as a numbered list."""
        words = self._phrases["answer"]
        key: str = words["heading"] + self._key_form.fill(walk)
        if checkpoints := self.checkpoints(walk):
            cells = ", ".join(f"{move}: {cell}" for move, cell in checkpoints.items())
            key += f"\n{len(self.asked) + 1}. {words['checkpoints']}{self._marks['colon']}{cells}"
        return key

    def reply(self, walk: _core.MazeWalk, checkpoints: dict[str, str]) -> str:
        """Write the answers in the block that the question asks for."""
        more = f', "checkpoints": {json.dumps(checkpoints)}' if checkpoints else ""
        return f"<answer>{{{self._json_form.fill(walk)}{more}}}</answer>"

    def item_parts(self, walk: _core.MazeWalk, seed: int) -> tuple[str, str, dict[str, Any]]:
        """Give an item's prompt, answer and metadata."""
        metadata = {"answers": self.values(walk), "moveCount": len(walk)}
        if checkpoints := self.checkpoints(walk):
            metadata["checkpoints"] = checkpoints
        return self.question(walk, seed), self.reply(walk, checkpoints), metadata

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
        """Write the question, with the blanks that `question.rs` lists left in braces."""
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
        """State the size, the names of cells, and how to read the terrain."""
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
        """Write what follows a piece's cell in the list, such as ` (damage 2)`."""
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
        name = treasure if self.setting.names_treasure_types else "anyTreasure"
        return counted(self._phrases["counts"][name], count)

    def _rules(self, treasures: int) -> str:
        words = self._phrases["rules"]
        start = words["start"].replace("{treasures}", self._treasures("treasure", treasures))
        rules = enumerate(self._rules_that_can_act(), 1)
        listed = (words["marker"].format(n=number) + rule for number, rule in rules)
        return "\n".join([words["heading"], start, *listed])

    def _rules_that_can_act(self) -> Iterator[str]:
        rules, setting, kinds = self._phrases["rules"], self.setting, self.setting.kinds
        can_die = kinds & {"trap", "poison"}
        yield rules["move"]
        if setting.is_timed:
            yield self._time_rule()
        conditions = {
            "wall": True,
            "materials" if setting.materials else "anyKey": kinds & {"door", "chest"},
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
            "death": can_die,
            "deadTime": can_die and setting.is_timed,
        }
        yield from (rules[name] for name, holds in conditions.items() if holds)

    def _time_rule(self) -> str:
        rules, kinds = self._phrases["rules"], self.setting.kinds
        times = move_times(self.setting.complexity)
        can_have = {"normal": True, "fast": "haste" in kinds, "slow": "slow" in kinds}
        costs = [
            rules["timeAt"].format(time=time, speed=self._phrases["values"][speed])
            for speed, time in times.items()
            if can_have[speed]
        ]
        rule: str = rules["time" if len(costs) > 1 else "steadyTime"]
        return rule.format(times=self._marks["details"].join(costs), time=times["normal"])

    def keys_held(self, keys: Sequence[int]) -> str:
        """Name the keys of the start, such as `1 copper key and 2 gold keys`."""
        counts, materials = self._phrases["counts"], self._phrases["materials"]
        held = [
            counted(counts["materialKey"], count, material=materials[material])
            for material, count in zip(("ordinary", *MATERIALS), keys, strict=True)
            if count and self.setting.materials
        ]
        *others, last = held or [counted(counts["key"], keys[0])]
        return self._marks["comma"].join(others) + self._marks["and"] + last if others else last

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
