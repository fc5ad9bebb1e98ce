"""What a task tells the pictures about an item. It holds no rule, only what the rules gave."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Literal, NamedTuple

Cell = tuple[int, int]
"""A row and a column, counted from 0."""

WALL = "#"
OFFSETS = {"U": (-1, 0), "D": (1, 0), "L": (0, -1), "R": (0, 1)}


def moved(cell: Cell, move: str) -> Cell:
    """Return the cell that a move of `UDLR` leads to, whatever is in the way."""
    return cell[0] + OFFSETS[move][0], cell[1] + OFFSETS[move][1]


class Layer(NamedTuple):
    """A path of an icon, which is 24 units square, in SVG's absolute commands M, L, Q, C and Z.

    A colour is `own` for the look's, `ink`, `paper` or `#rrggbb`. An empty one is not painted.
    """

    path: str
    fill: str = "own"
    stroke: str = "ink"
    width: float = 1.2


def circle(x: float, y: float, radius: float) -> str:
    """Write the path of a circle, for a `Layer`."""
    r, k = radius, round(radius * 0.552, 2)
    return (
        f"M{x - r:g} {y:g}C{x - r:g} {y - k:g} {x - k:g} {y - r:g} {x:g} {y - r:g}"
        f"C{x + k:g} {y - r:g} {x + r:g} {y - k:g} {x + r:g} {y:g}"
        f"C{x + r:g} {y + k:g} {x + k:g} {y + r:g} {x:g} {y + r:g}"
        f"C{x - k:g} {y + r:g} {x - r:g} {y + k:g} {x - r:g} {y:g}Z"
    )


class Look(NamedTuple):
    """One entry of the legend. `drawing/icons.py` has the stock shapes, colours and badges."""

    label: str
    letters: str
    """What a terminal shows: one or two characters."""
    shape: str
    colour: str
    badge: str = ""
    """A small sign that tells things of one shape apart without colour."""
    icon: tuple[Layer, ...] = ()
    """The task's own drawing of the shape, from the bottom layer up."""
    turns: bool = False
    """Whether this is a walker whose icon faces right, and is turned the way that it goes."""


class Mark(NamedTuple):
    """A thing on the map."""

    cell: Cell
    look: Look
    detail: str = ""


class Event(NamedTuple):
    """Something that happened in a move. A replay's search for the next skips the `minor` ones."""

    text: str
    tone: Literal["good", "bad", "plain", "minor"]


class Step(NamedTuple):
    """The state after a move, with a reading for each gauge, and the mark that it used up."""

    readings: Sequence[object]
    events: Sequence[Event] = ()
    spent: int | None = None


class Route(NamedTuple):
    """A walk on the map, as moves over `UDLR`.

    `cells` and `steps` give the start, and then one entry a move. They are functions, since a still
    picture of a long route needs no steps, and a map alone needs neither.
    """

    walker: Look
    moves: str
    cells: Callable[[], Sequence[Cell]]
    gauges: Sequence[str]
    steps: Callable[[], Iterator[Step]]
    jumps: bool = False
    """Whether a move can end in any cell, so that no trail is drawn."""


class Fault(NamedTuple):
    """A reply's mistake, somewhere in the moves `first` to `last`, and a cell that shows it."""

    text: str
    first: int
    last: int
    cell: Cell | None = None
    stretch: bool = False
    """Whether those moves are marked on the map."""


class Blank(NamedTuple):
    """A value that a person can fill in. `path` is its place in the answer's JSON object."""

    path: tuple[str, ...]
    label: str
    kind: Literal["text", "integer", "choice"]
    choices: Sequence[tuple[object, str]] = ()
    """Each value with its name."""


class Exchange(NamedTuple):
    """One turn of an episode, which ends once `moves` moves of the route have been made."""

    reply: str
    observation: str
    moves: int
    revealed: Sequence[Cell] = ()
    """The cells that the observation showed for the first time."""
    faded: Sequence[Cell] = ()
    """The cells that the observation before showed, and that none will show again."""


class Control(NamedTuple):
    """A key that a person can press, named as browsers name it, and the reply that it sends."""

    key: str
    reply: str


class Scene(NamedTuple):
    """A map, and what happens on it. Its words are in `language`."""

    terrain: Sequence[str]
    """Rows of one length. Every character but `WALL` is floor."""
    columns: Sequence[str]
    """The columns' names, in letters or in numbers. Rows are numbered from 1."""
    marks: Sequence[Mark]
    language: str
    route: Route | None = None
    guide: Sequence[Cell] = ()
    """The right route, where `route` is a reply's and differs from it."""
    faults: Sequence[Fault] = ()
    blanks: Sequence[Blank] = ()
    is_answer: bool = False
    """Whether the map itself gives the answer away."""
    turns: Sequence[Exchange] = ()
    seen_at_first: Sequence[Cell] | None = None
    """The cells that the opening shows, where the rest of the map is hidden from the model."""
    in_view: Sequence[Cell] | None = None
    """The cells that the last observation shows, where those that it showed before have faded."""
    controls: Sequence[Control] = ()
    texts: Mapping[Cell, str] = {}
    """A few capitals or digits that are written in a cell."""

    def cell_name(self, cell: Cell) -> str:
        row, column = cell[0] + 1, self.columns[cell[1]]
        return f"{column}{row}" if column.isalpha() else f"({row}, {column})"

    def holds(self, cell: Cell) -> bool:
        return 0 <= cell[0] < len(self.terrain) and 0 <= cell[1] < len(self.columns)
