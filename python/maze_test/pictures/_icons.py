"""The one set of icons and colours, which SVG, PNG and the replay's canvas all draw.

An icon is 24 units square. Its paths use only the absolute commands M, L, Q, C and Z.
"""

from __future__ import annotations

from functools import cache
from typing import NamedTuple

from maze_test.task.scene import Look

SIDE = 24
PAPER, FLOOR, WALL, INK, FAINT = "#ffffff", "#f7f5ef", "#39445a", "#222a38", "#667085"
GUIDE, STRETCH = "#1a9150", "#f7a072"
ROUTE = ("#9fdcd6", "#82cdd9", "#6cbbe0", "#62a5e6", "#638de6", "#6b73df")
"""From the first moves to the last."""

# A fill, and the nearest of a terminal's 256 colours that can be read on the floor.
COLOURS = {
    "blue": ("#1f7ae0", 26),
    "brown": ("#b48d5c", 94),
    "copper": ("#d2743a", 166),
    "gold": ("#f2c12e", 136),
    "green": ("#1fa35c", 28),
    "grey": ("#7b8798", 240),
    "indigo": ("#4338ca", 56),
    "pink": ("#ee5c93", 162),
    "purple": ("#9256d9", 92),
    "red": ("#dc3838", 160),
    "silver": ("#bcc6d4", 60),
    "teal": ("#19b3a6", 30),
    "yellow": ("#ffcf24", 136),
}


class Layer(NamedTuple):
    """A path. An empty colour is not painted."""

    path: str
    fill: str
    stroke: str = ""
    width: float = 0


def _circle(x: float, y: float, radius: float) -> str:
    r, k = radius, round(radius * 0.552, 2)
    return (
        f"M{x - r:g} {y:g}C{x - r:g} {y - k:g} {x - k:g} {y - r:g} {x:g} {y - r:g}"
        f"C{x + k:g} {y - r:g} {x + r:g} {y - k:g} {x + r:g} {y:g}"
        f"C{x + r:g} {y + k:g} {x + k:g} {y + r:g} {x:g} {y + r:g}"
        f"C{x - k:g} {y + r:g} {x - r:g} {y + k:g} {x - r:g} {y:g}Z"
    )


def _badge(name: str, x: float, y: float, r: float) -> str:
    corners = {
        "square": [(-0.9, -0.9), (0.9, -0.9), (0.9, 0.9), (-0.9, 0.9)],
        "triangle": [(0, -1.2), (1.2, 0.9), (-1.2, 0.9)],
    }.get(name, [(0, -1.2), (1.1, 0), (0, 1.2), (-1.1, 0)])
    if name == "circle":
        return _circle(x, y, r)
    return "M" + "L".join(f"{x + dx * r:g} {y + dy * r:g}" for dx, dy in corners) + "Z"


_CROSS = "M4 4L20 20M20 4L4 20"
# A shape's outlined body, and what is drawn on it in white.
_SHAPES = {
    "bolt": ("M14.5 2L4.5 13.5L11 13.5L9.5 22L19.5 10L13 10Z", ""),
    "chest": ("M2.5 20L2.5 10Q2.5 5 7.5 5L16.5 5Q21.5 5 21.5 10L21.5 20Z", ""),
    "diamond": ("M12 3L21 12L12 21L3 12Z", _circle(12, 12, 2)),
    "door": ("M4.5 22L4.5 9.5C4.5 -0.5 19.5 -0.5 19.5 9.5L19.5 22Z", ""),
    "face": (_circle(12, 12, 9.5), _circle(8.6, 10, 1.7) + _circle(15.4, 10, 1.7)),
    "flag": ("M5 22L5 2.5L7.2 2.5L7.2 3.5L21 3.5L17 8.5L21 13.5L7.2 13.5L7.2 22Z", ""),
    "flask": (
        "M8.5 3L15.5 3L14.5 5L14.5 9.5L20 18.5Q21 21 18 21L6 21Q3 21 4 18.5L9.5 9.5L9.5 5Z",
        _circle(10.3, 17, 1.5) + _circle(13.5, 14, 1.1),
    ),
    "ghost": (
        "M3.5 21.5L3.5 11C3.5 -0.3 20.5 -0.3 20.5 11L20.5 21.5L16.3 18L12 21.5L7.7 18Z",
        _circle(8.7, 10.5, 2.2) + _circle(15.3, 10.5, 2.2),
    ),
    "heart": ("M12 20.5C-3 10.5 6 -0.5 12 7.5C18 -0.5 27 10.5 12 20.5Z", ""),
    "hourglass": ("M5 3L19 3Q19 9 13.5 12Q19 15 19 21L5 21Q5 15 10.5 12Q5 9 5 3Z", ""),
    "pacman": ("M12 12L20.2 6.3C15 -1.5 2 2 2 12C2 22 15 25.5 20.2 17.7Z", ""),
    "pellet": (_circle(12, 12, 5.5), ""),
    "plus": ("M9 3L15 3L15 9L21 9L21 15L15 15L15 21L9 21L9 15L3 15L3 9L9 9Z", ""),
    "skull": (
        "M7.5 21L7.5 17Q3.5 15 3.5 11C3.5 0 20.5 0 20.5 11Q20.5 15 16.5 17L16.5 21Z",
        _circle(8.6, 11, 2.3) + _circle(15.4, 11, 2.3) + "M12 14.5L13.3 17L10.7 17Z",
    ),
    "spikes": ("M2 19.5L5 7L8.5 14.5L12 3.5L15.5 14.5L19 7L22 19.5Z", ""),
    "start": (_circle(12, 12, 9), "M9.3 7.3L17 12L9.3 16.7Z"),
}


def fill_of(look: Look) -> str:
    return COLOURS.get(look.colour, COLOURS["grey"])[0]


@cache
def icon_of(look: Look) -> tuple[Layer, ...]:
    """From the bottom layer up. An unknown shape is a diamond, and an unknown colour grey."""
    fill = fill_of(look)

    def body(path: str) -> Layer:
        return Layer(path, fill, INK, 1.2)

    if look.shape == "dot":
        return (Layer(_circle(12, 12, 2.2), fill),)
    if look.shape == "tick":
        return (Layer("M12 7L12 17", "", fill, 2.6),)
    if look.shape == "cross":  # thin, so that what it marks shows through
        return Layer(_CROSS, "", PAPER, 4.6), Layer(_CROSS, "", fill, 2.6)
    if look.shape == "cherry":
        stalks = Layer("M7 14Q10 6 17 2.5Q15 8 17 14", "", GUIDE, 1.8)
        return stalks, body(_circle(7, 16, 4.6)), body(_circle(16.8, 17, 4.6))
    if look.shape == "key":
        blade = "M9 10.3L22.5 10.3L22.5 17.5L19.8 17.5L19.8 13.7L18 13.7L18 16.5L15.3 16.5"
        hole = Layer(_badge(look.badge, 7.2, 12, 1.8), PAPER, INK, 0.8)
        return body(f"{blade}L15.3 13.7L9 13.7Z"), body(_badge(look.badge, 7.2, 12, 5.3)), hole
    outline, white = _SHAPES.get(look.shape, _SHAPES["diamond"])
    layers = [body(outline)]
    if look.shape == "chest":
        layers.append(Layer("M2.5 11.5L21.5 11.5", "", INK, 1.2))
    if look.shape in ("chest", "door"):
        layers.append(Layer(_badge(look.badge, 12, 12.5, 3.3), PAPER, INK, 1.1))
    if look.shape == "face":
        layers.append(Layer("M8 14.8Q12 18.6 16 14.8", "", PAPER, 1.5))
    if look.shape == "pacman":
        layers.append(Layer(_circle(11.5, 6.8, 1.3), INK))
    return (*layers, Layer(white, PAPER)) if white else tuple(layers)
