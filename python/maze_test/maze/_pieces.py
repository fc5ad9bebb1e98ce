"""A maze's cells, its doors and objects, and the events that they cause."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Any, ClassVar, NamedTuple

from maze_test import _core
from maze_test._core import PieceTraits, StepEvents
from maze_test.errors import OptionError
from maze_test.maze._options import MATERIALS, POTION_KINDS, STRENGTH, TREASURE_TYPES
from maze_test.task.options import Choice, Integer, Kind, Option, describe, suggestion

_ROW = Option("row", Integer(1, _core.MAX_SIDE), None, "")
_COL = Option("col", _ROW.kind, None, "")


class Cell(NamedTuple):
    """A row and a column, both counted from 1."""

    row: int
    col: int

    @property
    def name(self) -> str:
        return cell_name(*self)

    def __str__(self) -> str:
        return self.name


CellLike = str | Sequence[int] | Mapping[str, int]


def cell_name(row: int, col: int) -> str:
    """The name of a row and a column counted from 1: `cell_name(7, 2)` is `B7`."""
    return _core.cell_name(_ROW.check(row) - 1, _COL.check(col) - 1)


def parse_cell(cell: CellLike) -> Cell:
    """The cell of a name such as `B7`, a (row, col) pair, or a mapping with `row` and `col`."""
    if isinstance(cell, str):
        row, col = _core.parse_cell_name(core_text(cell.strip()))
        return Cell(row + 1, col + 1)
    pair: Any = (cell.get("row"), cell.get("col")) if isinstance(cell, Mapping) else cell
    try:
        row, col = pair
    except (TypeError, ValueError):
        raise OptionError(
            f"a cell is a name such as 'B7' or a (row, col) pair, not {describe(cell)}"
        ) from None
    return Cell(_ROW.check(row), _COL.check(col))


def core_text(text: str) -> str:
    """A user's text without lone surrogates, which Rust cannot take."""
    return text if text.isascii() else text.encode(errors="replace").decode()


_MATERIAL = Choice("ordinary", *MATERIALS)
_KINDS: dict[str, Kind] = {
    "material": _MATERIAL,
    "lock_material": _MATERIAL,
    "treasure_type": Choice(*TREASURE_TYPES),
    "kind": Choice(*POTION_KINDS),
}
"""Every other attribute is a strength."""
_POTION_DEFAULTS = {
    "healing": {"potency": 1},
    "poison": {"potency": 1, "duration": 3},
    "antidote": {},
    "haste": {"duration": 4},
    "slow": {"duration": 4},
}


class _Position:
    """Takes any spelling of a cell, and gives a `Cell`."""

    def __get__(self, piece: Piece | None, owner: type) -> Cell:
        if piece is None:
            raise AttributeError("position")  # tells dataclasses that there is no default
        position: Cell = piece.__dict__["position"]
        return position

    def __set__(self, piece: Piece, cell: CellLike) -> None:
        piece.__dict__["position"] = parse_cell(cell)


@dataclass(frozen=True)
class Piece:
    """`id`, such as `chest-2`, is given by the maze that holds the piece."""

    type: ClassVar[str]
    position: _Position = _Position()
    id: str = field(default="", kw_only=True, compare=False)

    def __post_init__(self) -> None:
        for name in [declared.name for declared in fields(self)][2:]:
            value = getattr(self, name)
            if value is not None or name not in ("potency", "duration"):
                option = Option(name, _KINDS.get(name, STRENGTH), None, "")
                called = f"{name} of the {self.type} at {self.position}"
                object.__setattr__(self, name, option.check(value, called))

    def to_dict(self) -> dict[str, Any]:
        head = {"id": self.id, "type": self.type, "position": self.position._asdict()}
        return head | _present(self._details())

    def _details(self) -> dict[str, Any]:
        return {declared.name: getattr(self, declared.name) for declared in fields(self)[2:]}

    def _traits(self) -> PieceTraits:
        raise NotImplementedError


def _present(details: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in details.items() if value not in (None, "ordinary")}


@dataclass(frozen=True)
class Door(Piece):
    type = "door"
    material: str = "ordinary"

    def to_dict(self) -> dict[str, Any]:
        head = {"id": self.id, "position": super().to_dict()["position"], "state": "closed"}
        return head | _present(self._details())

    def _traits(self) -> PieceTraits:
        return PieceTraits("door", material=self.material)


@dataclass(frozen=True)
class Key(Piece):
    type = "key"
    material: str = "ordinary"

    def _traits(self) -> PieceTraits:
        return PieceTraits("key", material=self.material)


@dataclass(frozen=True)
class Chest(Piece):
    type = "chest"
    treasures: int = 1
    treasure_type: str = "treasure"
    lock_material: str = "ordinary"

    def _details(self) -> dict[str, Any]:
        contents = [{"type": self.treasure_type, "count": self.treasures}]
        return {
            "treasures": self.treasures,
            "contents": contents,
            "lockMaterial": self.lock_material,
        }

    def _traits(self) -> PieceTraits:
        return PieceTraits(
            "chest", material=self.lock_material, treasure=self.treasure_type, amount=self.treasures
        )


@dataclass(frozen=True)
class Trap(Piece):
    type = "trap"
    damage: int = 1

    def _traits(self) -> PieceTraits:
        return PieceTraits("trap", amount=self.damage)


@dataclass(frozen=True)
class Medicine(Piece):
    """A medicine room."""

    type = "medicine"
    recovery: int = 1

    def _traits(self) -> PieceTraits:
        return PieceTraits("medicine", amount=self.recovery)


@dataclass(frozen=True)
class Potion(Piece):
    """`potency` is what healing restores, or what poison deals in a move."""

    type = "potion"
    kind: str = "healing"
    potency: int | None = None
    duration: int | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        defaults = _POTION_DEFAULTS[self.kind]
        for name in ("potency", "duration"):
            if getattr(self, name) is None:
                object.__setattr__(self, name, defaults.get(name))
            elif name not in defaults:
                raise OptionError(f"the {self.kind} potion at {self.position} takes no {name}")

    def _traits(self) -> PieceTraits:
        return PieceTraits(self.kind, amount=self.potency or 0, duration=self.duration or 0)


_CLASSES = {kind.type: kind for kind in (Door, Key, Chest, Trap, Medicine, Potion)}
_TYPE = Option("an object's type", Choice(*_CLASSES), None, "")


def piece_of(cell: str, traits: PieceTraits) -> Piece:
    """The piece that the core describes."""
    kind, amount = traits.kind, traits.amount
    if kind in ("door", "key"):
        return (Door if kind == "door" else Key)(cell, traits.material)
    if kind in ("trap", "medicine"):
        return (Trap if kind == "trap" else Medicine)(cell, amount)
    if kind == "chest":
        return Chest(cell, amount, traits.treasure, traits.material)
    return Potion(cell, kind, amount or None, traits.duration or None)


def as_piece(given: object, default_type: str | None = None) -> Piece:
    """A piece, or the piece of a mapping with the JSON keys."""
    if isinstance(given, Piece):
        return given
    if not isinstance(given, Mapping):
        raise OptionError(f"a door or object is a mapping or e.g. a Trap, not {describe(given)}")
    renamed = {"lockMaterial": "lock_material", "treasureType": "treasure_type"}
    renamed |= {"cell": "position", "count": "treasures"}
    values = {renamed.get(key, str(key)): value for key, value in given.items()}
    kind = _CLASSES[_TYPE.check(values.pop("type", default_type))]
    if values.pop("state", "closed") != "closed":
        raise OptionError("every door starts closed; leave an open one out")
    if "contents" in values:
        values |= _chest_contents(values.pop("contents"))
    known = [declared.name for declared in fields(kind)]
    for key in values.keys() - known:
        raise OptionError(f"a {kind.type} has no {describe(key)}{suggestion(key, known)}")
    if "position" not in values:
        raise OptionError(f"the {kind.type} {describe(given)} lacks a position")
    return kind(**values)


def _chest_contents(contents: object) -> dict[str, Any]:
    match contents:
        case [{"type": treasure_type, "count": count}]:
            return {"treasure_type": treasure_type, "treasures": count}
    raise OptionError(f"a chest's contents are one type with its count, not {describe(contents)}")


_ON_USE = {
    "door": "open-door",
    "key": "collect-key",
    "chest": "open-chest",
    "trap": "trigger-trap",
    "medicine": "use-medicine",
    "potion": "drink-potion",
}


def events_of(step: StepEvents, pieces: Sequence[Piece]) -> Iterator[dict[str, Any]]:
    """Amounts are as the piece states them; the states show what the limits of health left."""
    if step.used is not None:
        piece = pieces[step.used]
        yield _about(_ON_USE[piece.type], piece) | _effect(piece)
    if step.passed_chest is not None:
        yield _about("pass-closed-chest", pieces[step.passed_chest])
    if step.reached_goal:
        yield {"type": "reach-goal"}
    if step.poison_damage:
        yield {"type": "poison-tick", "damage": step.poison_damage}
    if step.speed_expired:
        yield {"type": "speed-expired"}
    if step.died:
        yield {"type": "die"}


def _about(event: str, piece: Piece) -> dict[str, Any]:
    material = piece._traits().material
    named = {} if material in ("", "ordinary") else {"material": material}
    return {"type": event, "id": piece.id} | named


def _effect(piece: Piece) -> dict[str, Any]:
    traits = piece._traits()
    kind, amount = traits.kind, traits.amount
    if kind == "door":
        return {"keyCost": 1, "timeCost": 0}
    if kind == "chest":
        return {
            "keyCost": 1,
            "treasures": amount,
            "contents": [{"type": traits.treasure, "count": amount}],
        }
    effect = {
        "potionKind": piece.type == "potion" and kind,
        "damage" if kind in ("trap", "poison") else "recovery": amount,
        "duration": traits.duration,
    }
    return {name: value for name, value in effect.items() if value}
