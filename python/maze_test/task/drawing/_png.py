"""Paints a figure as PNG. It uses no font, so the pixels are the same on every machine."""

from __future__ import annotations

from functools import lru_cache

from maze_test import _core
from maze_test.task.drawing.figure import Boxes, Figure, Icon, Text, figure_of
from maze_test.task.drawing.icons import SIDE, icon_of
from maze_test.task.scene import Layer, Look, Scene

# Strokes in a box of 10 by 14 units. With the gap to the next, a glyph is as wide as it is high.
_GLYPH_HEIGHT, _GLYPH_WIDTH, _STROKE = 14, 10, 2.2
_OVAL = "M5 0C-2.4 0 -2.4 14 5 14C12.4 14 12.4 0 5 0"
_BOWL = "M0.5 14L0.5 0L5 0C11.5 0 11.5 8 5 8L0.5 8"
_GLYPHS = {
    "A": "M0 14L5 0L10 14M1.8 9.5L8.2 9.5",
    "B": "M5 6.6C10.5 6.6 10.5 0 5 0L0.5 0L0.5 14L5.3 14C11.3 14 11.3 6.6 5.3 6.6L0.5 6.6",
    "C": "M10 1.8Q8.5 0 6 0C-2 0 -2 14 6 14Q8.5 14 10 12.2",
    "D": "M0.5 0L0.5 14L3.5 14C12.2 14 12.2 0 3.5 0Z",
    "E": "M9.5 0L1 0L1 14L9.5 14M1 6.8L8 6.8",
    "F": "M9.5 0L1 0L1 14M1 6.8L8 6.8",
    "G": "M9.6 1.6Q8.2 0 5.8 0C-2 0 -2 14 5.8 14Q8.2 14 10 12.8L10 7.5L5.8 7.5",
    "H": "M0.5 0L0.5 14M9.5 0L9.5 14M0.5 6.8L9.5 6.8",
    "I": "M1.5 0L8.5 0M5 0L5 14M1.5 14L8.5 14",
    "J": "M3.5 0L8.5 0L8.5 9.5C8.5 15 1.5 15.3 0.5 11",
    "K": "M1 0L1 14M9.5 0L1 8.5M4 5.8L10 14",
    "L": "M1 0L1 14L9.5 14",
    "M": "M0 14L0 0L5 9.5L10 0L10 14",
    "N": "M0.5 14L0.5 0L9.5 14L9.5 0",
    "O": _OVAL,
    "P": _BOWL,
    "Q": _OVAL + "M5.8 10L10.3 15.3",
    "R": _BOWL + "M5 8L9.8 14",
    "S": "M9.2 1.5C6 -1.5 0.6 0 0.8 3.6C1 8 9.4 5.6 9.5 10.2C9.6 14.4 3.5 15.3 0.4 12.2",
    "T": "M0 0L10 0M5 0L5 14",
    "U": "M0.5 0L0.5 9C0.5 15.7 9.5 15.7 9.5 9L9.5 0",
    "V": "M0 0L5 14L10 0",
    "W": "M-0.7 0L2 14L5 4L8 14L10.7 0",
    "X": "M0.3 0L9.7 14M9.7 0L0.3 14",
    "Y": "M0 0L5 7.5L10 0M5 7.5L5 14",
    "Z": "M0.7 0L9.3 0L0.5 14L9.5 14",
    "0": "M5 0C-0.4 0 -0.4 14 5 14C10.4 14 10.4 0 5 0",
    "1": "M2 3L5.8 0L5.8 14",
    "2": "M1 2.6C2.5 -1.4 9 -0.8 9 3.8C9 7 4 10 1 14L9.3 14",
    "3": "M1.2 1.6C4 -1.4 8.8 0 8.6 3.4Q8.4 6.6 4 6.6Q9.2 6.6 9.2 10.3C9.2 14.5 3 15.2 0.8 12.2",
    "4": "M7.3 14L7.3 0L0.3 10L10 10",
    "5": "M8.6 0L2 0L1.4 6.4C5 4.2 9.2 5.8 9.2 9.6C9.2 14.5 3.2 15.2 0.8 12.3",
    "6": "M8 0.4C3 -1 0.8 3.5 0.8 9C0.8 15.7 9.3 15.5 9.3 9.6C9.3 4.6 2.4 4.4 0.8 9",
    "7": "M0.7 0L9.3 0L3.7 14",
    "8": "M5 6.5C0 6 0.2 0 5 0C9.8 0 10 6 5 6.5C-0.9 7 -0.7 14 5 14C10.7 14 10.9 7 5 6.5",
    "9": "M2 13.6C7 15 9.2 10.5 9.2 5C9.2 -1.7 0.7 -1.5 0.7 4.4C0.7 9.4 7.6 9.6 9.2 5",
    " ": "",
    ",": "M4 13L2.8 16",
    ".": "M4 13.8L4 14",
    "'": "M5 0L5 4",
    "-": "M2 8L8 8",
    "(": "M7 -1Q1 7 7 15",
    ")": "M3 -1Q9 7 3 15",
    "?": "M1.5 2.4C3 -1.4 9 -0.6 8.7 3.4C8.5 6.5 5 6 5 9.3M5 13.8L5 14",
}


def image_of(scene: Scene) -> bytes:
    """Paint the map as a model sees it: with no route, and no legend, which the prompt gives."""
    return _painted(figure_of(scene, with_route=False, with_legend=False))


def png_of(scene: Scene, with_route: bool) -> bytes:
    """Paint the map with its legend, which can hold only Latin letters."""
    return _painted(figure_of(scene, with_route))


def _painted(figure: Figure) -> bytes:
    canvas = _core.Canvas(figure.width, figure.height)
    for part in figure.parts:
        if isinstance(part, Icon):
            canvas.paint(_icon(part.look, part.size), part.left, part.top)
        elif isinstance(part, Boxes):
            canvas.fill(part.boxes, part.colour)
        else:
            _write(canvas, part)
    return canvas.png()


def _write(canvas: _core.Canvas, line: Text) -> None:
    text, left, middle, size, centred, colour = line
    if centred:
        left -= ((len(text) - 1) * size + size * _GLYPH_WIDTH // _GLYPH_HEIGHT) // 2
    for place, letter in enumerate(text.upper()):
        canvas.paint(_glyph(letter, size, colour), left + place * size, middle - size // 2)


@lru_cache(maxsize=1024)
def _icon(look: Look, size: int) -> _core.Sprite:
    return _core.Sprite(icon_of(look), size)


@lru_cache(maxsize=1024)
def _glyph(letter: str, size: int, colour: str) -> _core.Sprite:
    strokes = Layer(_GLYPHS.get(letter, _GLYPHS["?"]), "", colour, _STROKE)
    return _core.Sprite([strokes], size * SIDE // _GLYPH_HEIGHT)
