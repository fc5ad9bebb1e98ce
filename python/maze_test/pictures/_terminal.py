"""Draws a scene in characters, two to a cell, and more where cells hold texts."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby, pairwise
from operator import itemgetter

from maze_test._util.terminal import display_width, printable
from maze_test.task.drawing.figure import LEGEND_WORDS, legend_of, route_cells, still_marks
from maze_test.task.drawing.icons import COLOURS
from maze_test.task.scene import OFFSETS, WALL, Cell, Look, Scene

Tile = tuple[str, str]
"""Some characters, and the parameters of the ANSI escape that colours them."""

# The map sets both of its colours, so that it reads on a light and on a dark terminal.
_FLOOR, _WALL, _AXIS = "48;5;255", "38;5;238;48;5;238", "2"
_ROUTE, _GUIDE = f"38;5;32;{_FLOOR}", f"38;5;28;{_FLOOR}"
_BITS = {OFFSETS[move]: bit for move, bit in zip("UDLR", (1, 2, 4, 8), strict=True)}
_JOINTS = " ╵╷│╴┘┐┤╶└┌├─┴┬┼"
_LEGEND_WIDTH = 78


def text_of(scene: Scene, with_route: bool, colour: bool = False, width: int | None = None) -> str:
    """Draw a scene as text. A map wider than `width` comes in strips, since wrapping garbles it."""
    words, cells = LEGEND_WORDS[scene.language], route_cells(scene.route if with_route else None)
    marks = still_marks(scene, cells)
    tiles: dict[Cell, Tile] = dict.fromkeys(scene.guide if cells else (), ("* ", _GUIDE))
    lines = {} if scene.route and scene.route.jumps else dict(_route_tiles(cells))
    looks = {look: _tile(look) for look in legend_of(marks)}
    legend = [(tile, look.label) for look, tile in looks.items()]
    legend += [(("──", _ROUTE), words["line"])] if lines else []
    legend += [(("* ", _GUIDE), words["guide"])] if tiles.keys() - lines.keys() else []
    tiles |= lines
    taken: set[Cell] = set()
    for cell, look, _ in marks:
        if cell in taken:  # two things share a cell, with a letter each
            tiles[cell] = look.letters[0] + tiles[cell][0][0], looks[look][1]
        elif look.shape != "dot" or cell not in tiles:
            tiles[cell] = looks[look]
        if look.shape != "dot":
            taken.add(cell)

    longest = max(map(len, scene.texts.values()), default=0)
    for cell, text in scene.texts.items():
        letters, style = tiles.get(cell, ("", f"38;5;{COLOURS['navy'][1]};{_FLOOR}"))
        tiles[cell] = printable(text).rjust(longest) + letters, style

    across, side = range(len(scene.columns)), longest + 2
    per_strip = max(1, (width - len(str(len(scene.terrain))) - 1) // side) if width else len(across)
    strips = (across[first : first + per_strip] for first in across[::per_strip])
    blocks = [_strip(scene, tiles, strip, side) for strip in strips]
    blocks.append(_legend(legend, min(width or _LEGEND_WIDTH, _LEGEND_WIDTH)))
    return "\n\n".join("\n".join(_painted(row, colour) for row in block) for block in blocks)


def _strip(
    scene: Scene, tiles: Mapping[Cell, Tile], across: range, side: int
) -> Iterator[list[Tile]]:
    margin, wall, floor = len(str(len(scene.terrain))), ("█" * side, _WALL), ("", _FLOOR)
    for labels in _column_labels([scene.columns[x] for x in across], side):
        yield [(" " * (margin + 1) + labels, _AXIS)]
    for y, line in enumerate(scene.terrain):
        row = [tiles.get((y, x), wall if line[x] == WALL else floor) for x in across]
        yield [(f"{y + 1:>{margin}} ", _AXIS), *((text.ljust(side), style) for text, style in row)]


def _legend(entries: Sequence[tuple[Tile, str]], width: int) -> Iterator[list[Tile]]:
    widest = max((display_width(label) for _, label in entries), default=0) + 2
    per_line = max(1, width // (widest + 3))
    for first in range(0, len(entries), per_line):
        row: list[Tile] = []
        for tile, label in entries[first : first + per_line]:
            row += [tile, (f" {label}", ""), (" " * (widest - display_width(label)), "")]
        yield row[:-1]


def _painted(row: Sequence[Tile], colour: bool) -> str:
    runs = ((style, "".join(text for text, _ in run)) for style, run in groupby(row, itemgetter(1)))
    return "".join(
        f"\x1b[{style}m{text}\x1b[0m" if colour and style else text for style, text in runs
    )


def _tile(look: Look) -> Tile:
    ink = COLOURS.get(look.colour, COLOURS["grey"])[1]
    style = (
        f"1;38;5;231;48;5;{ink}" if look.shape in ("face", "cross") else f"1;38;5;{ink};{_FLOOR}"
    )
    return printable(look.letters)[:2].ljust(2), style


def _column_labels(columns: Sequence[str], side: int) -> Iterator[str]:
    """Yield the lines above the map. A name of several letters runs downwards."""
    height = len(columns[-1])
    for letters in zip(*(name.rjust(height) for name in columns), strict=True):
        yield (" " * (side - 1)).join(letters).rstrip()


def _route_tiles(cells: Sequence[Cell]) -> Iterator[tuple[Cell, Tile]]:
    joints: defaultdict[Cell, int] = defaultdict(int)
    for a, b in pairwise(cells):
        if a != b:
            joints[a] |= _BITS[b[0] - a[0], b[1] - a[1]]
            joints[b] |= _BITS[a[0] - b[0], a[1] - b[1]]
    for cell, bits in joints.items():
        yield cell, (_JOINTS[bits] + ("─" if bits & _BITS[0, 1] else " "), _ROUTE)
