"""A maze's cells, and its pieces: the doors and the objects."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Any, ClassVar, NamedTuple

from maze_test import _core
from maze_test._core import PieceTraits
from maze_test.errors import OptionError
from maze_test.maze._options import MATERIALS, POTION_KINDS, STRENGTH, TREASURE_TYPES
from maze_test.task.options import Choice, Integer, Option, describe, suggestion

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
    """Name the cell at a row and a column counted from 1: `cell_name(7, 2)` is `B7`."""
    return _core.cell_name(_ROW.check(row) - 1, _COL.check(col) - 1)


def parse_cell(cell: CellLike) -> Cell:
    """Read a cell from a name such as `B7`, a (row, col) pair, or a mapping with those keys."""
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
    """Replace the lone surrogates in a user's text, which Rust cannot take."""
    return text if text.isascii() else text.encode(errors="replace").decode()


_MATERIAL = Choice("ordinary", *MATERIALS)
_ATTRIBUTES = {
    "material": ("material", _MATERIAL),
    "lock_material": ("material", _MATERIAL),
    "treasure_type": ("treasure", Choice(*TREASURE_TYPES)),
    "treasures": ("amount", STRENGTH),
    "damage": ("amount", STRENGTH),
    "recovery": ("amount", STRENGTH),
    "kind": ("kind", Choice(*POTION_KINDS)),
    "potency": ("amount", STRENGTH),
    "duration": ("duration", STRENGTH),
}
"""Each attribute that a piece can have, with its name in the core's traits and its values."""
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
    """A door or an object. Its `id`, such as `chest-2`, is given by the maze that holds it."""

    type: ClassVar[str]
    position: _Position = _Position()
    id: str = field(default="", kw_only=True, compare=False)

    def __post_init__(self) -> None:
        for name, value in self._attributes().items():
            if value is not None or name not in ("potency", "duration"):
                option = Option(name, _ATTRIBUTES[name][1], None, "")
                called = f"{name} of the {self.type} at {self.position}"
                object.__setattr__(self, name, option.check(value, called))

    def to_dict(self) -> dict[str, Any]:
        head = {"id": self.id, "type": self.type, "position": self.position._asdict()}
        details = self._details().items()
        return head | {key: value for key, value in details if value not in (None, "ordinary")}

    def _attributes(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name in _ATTRIBUTES}

    def _details(self) -> dict[str, Any]:
        """Give the attributes as JSON has them."""
        return self._attributes()

    def _traits(self) -> PieceTraits:
        """Describe the piece to the core, where each kind of potion is a kind of piece."""
        traits: dict[str, Any] = {"kind": self.type}
        for name, value in self._attributes().items():
            traits[_ATTRIBUTES[name][0]] = value or 0
        return PieceTraits(**traits)


@dataclass(frozen=True)
class Door(Piece):
    type = "door"
    material: str = "ordinary"

    def to_dict(self) -> dict[str, Any]:
        return {key: value for key, value in super().to_dict().items() if key != "type"}

    def _details(self) -> dict[str, Any]:
        return {"state": "closed", "material": self.material}


@dataclass(frozen=True)
class Key(Piece):
    type = "key"
    material: str = "ordinary"


@dataclass(frozen=True)
class Chest(Piece):
    type = "chest"
    treasures: int = 1
    treasure_type: str = "treasure"
    lock_material: str = "ordinary"

    def _details(self) -> dict[str, Any]:
        return {
            "treasures": self.treasures,
            "contents": [{"type": self.treasure_type, "count": self.treasures}],
            "lockMaterial": self.lock_material,
        }


@dataclass(frozen=True)
class Trap(Piece):
    type = "trap"
    damage: int = 1


@dataclass(frozen=True)
class Medicine(Piece):
    """A medicine room."""

    type = "medicine"
    recovery: int = 1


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


_CLASSES = {kind.type: kind for kind in (Door, Key, Chest, Trap, Medicine, Potion)}
_TYPE = Option("an object's type", Choice(*_CLASSES), None, "")


def pieces_of(layout: _core.MazeLayout) -> list[Piece]:
    """Make the pieces that the core describes, with their ids."""
    pieces: list[Piece] = []
    for cell, traits in layout.pieces():
        kind = _CLASSES.get(traits.kind, Potion)
        names = [declared.name for declared in fields(kind) if declared.name in _ATTRIBUTES]
        values: list[Any] = [getattr(traits, _ATTRIBUTES[name][0]) or None for name in names]
        pieces.append(kind(cell, *values))
    return numbered(pieces)


def numbered(pieces: list[Piece]) -> list[Piece]:
    """Give each piece its id. They are changed in place, so they must not be a user's own."""
    counts: Counter[str] = Counter()
    for piece in pieces:
        counts[piece.type] += 1
        object.__setattr__(piece, "id", f"{piece.type}-{counts[piece.type]}")
    return pieces


def as_piece(given: object, default_type: str | None = None) -> Piece:
    """Take a piece as it is, or make one from a mapping with the JSON keys."""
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
