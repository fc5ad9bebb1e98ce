"""The stock icons and colours.

Items' images are made of them, so a change to one that an image shows needs a new revision.
"""

from __future__ import annotations

from functools import cache

from maze_test.task.scene import Layer, Look, circle

SIDE = 24
PAPER, FLOOR, WALL_FILL, GRID, INK = "#ffffff", "#ffffff", "#272d3a", "#9aa2b1", "#1a1f2b"
GUIDE, STRETCH = "#1a9150", "#f7a072"
ROUTE = ("#9fdcd6", "#82cdd9", "#6cbbe0", "#62a5e6", "#638de6", "#6b73df")
"""From the first moves to the last."""

# A fill, and the nearest of a terminal's 256 colours that can be read on the floor.
COLOURS = {
    "blue": ("#1f7ae0", 26),
    "brown": ("#a06e3c", 94),
    "copper": ("#d2743a", 166),
    "gold": ("#f2c12e", 136),
    "green": ("#1fa35c", 28),
    "grey": ("#7b8798", 240),
    "indigo": ("#4338ca", 56),
    "navy": ("#17408b", 18),
    "orange": ("#f28518", 166),
    "pink": ("#ee5c93", 162),
    "purple": ("#9256d9", 92),
    "red": ("#dc3838", 160),
    "silver": ("#bcc6d4", 60),
    "teal": ("#19b3a6", 30),
    "yellow": ("#ffcf24", 136),
}


def _badge(name: str, x: float, y: float, r: float) -> str:
    corners = {
        "square": [(-0.9, -0.9), (0.9, -0.9), (0.9, 0.9), (-0.9, 0.9)],
        "triangle": [(0, -1.2), (1.2, 0.9), (-1.2, 0.9)],
    }.get(name, [(0, -1.2), (1.1, 0), (0, 1.2), (-1.1, 0)])
    if name == "circle":
        return circle(x, y, r)
    return "M" + "L".join(f"{x + dx * r:g} {y + dy * r:g}" for dx, dy in corners) + "Z"


_CROSS = "M4 4L20 20M20 4L4 20"
# A shape's outlined body, and what is drawn on it in white.
_SHAPES = {
    "bolt": ("M14.5 2L4.5 13.5L11 13.5L9.5 22L19.5 10L13 10Z", ""),
    "chest": ("M1 19.5L1 10Q1 5.5 5.5 5.5L18.5 5.5Q23 5.5 23 10L23 19.5Z", ""),
    "diamond": ("M12 3L21 12L12 21L3 12Z", circle(12, 12, 2)),
    "door": ("M5.5 23L5.5 1L18.5 1L18.5 23Z", ""),
    "face": (circle(12, 12, 9.5), circle(8.6, 10, 1.7) + circle(15.4, 10, 1.7)),
    "flag": ("M5 22L5 2.5L7.2 2.5L7.2 3.5L21 3.5L17 8.5L21 13.5L7.2 13.5L7.2 22Z", ""),
    "flask": (
        "M8.5 3L15.5 3L14.5 5L14.5 9.5L20 18.5Q21 21 18 21L6 21Q3 21 4 18.5L9.5 9.5L9.5 5Z",
        circle(10.3, 17, 1.5) + circle(13.5, 14, 1.1),
    ),
    "heart": ("M12 20.5C-3 10.5 6 -0.5 12 7.5C18 -0.5 27 10.5 12 20.5Z", ""),
    "hourglass": ("M5 3L19 3Q19 9 13.5 12Q19 15 19 21L5 21Q5 15 10.5 12Q5 9 5 3Z", ""),
    "plus": ("M9 3L15 3L15 9L21 9L21 15L15 15L15 21L9 21L9 15L3 15L3 9L9 9Z", ""),
    "skull": (
        "M7.5 21L7.5 17Q3.5 15 3.5 11C3.5 0 20.5 0 20.5 11Q20.5 15 16.5 17L16.5 21Z",
        circle(8.6, 11, 2.3) + circle(15.4, 11, 2.3) + "M12 14.5L13.3 17L10.7 17Z",
    ),
    "spikes": ("M2 19.5L5 7L8.5 14.5L12 3.5L15.5 14.5L19 7L22 19.5Z", ""),
    "start": (circle(12, 12, 9), "M9.3 7.3L17 12L9.3 16.7Z"),
}


def fill_of(look: Look) -> str:
    return COLOURS.get(look.colour, COLOURS["grey"])[0]


@cache
def icon_of(look: Look) -> tuple[Layer, ...]:
    """Return a look's layers in their colours. An unknown shape is a diamond, and colour grey."""
    named = {"own": fill_of(look), "ink": INK, "paper": PAPER}
    return tuple(
        Layer(path, named.get(fill, fill), named.get(stroke, stroke), width if stroke else 0)
        for path, fill, stroke, width in look.icon or _stock_icon(look)
    )


def _stock_icon(look: Look) -> tuple[Layer, ...]:
    if look.shape == "dot":
        return (Layer(circle(12, 12, 2.8), stroke=""),)
    if look.shape == "cross":  # thin, so that what it marks shows through
        return Layer(_CROSS, "", PAPER, 4.6), Layer(_CROSS, "", "own", 2.6)
    if look.shape == "key":
        blade = "M9 10.3L22.5 10.3L22.5 17.5L19.8 17.5L19.8 13.7L18 13.7L18 16.5L15.3 16.5"
        bow, hole = (_badge(look.badge or "circle", 6.7, 12, radius) for radius in (5.3, 1.8))
        return Layer(f"{blade}L15.3 13.7L9 13.7Z"), Layer(bow), Layer(hole, PAPER, INK, 0.8)
    outline, white = _SHAPES.get(look.shape, _SHAPES["diamond"])
    layers = [Layer(outline)]
    if look.shape == "chest":
        layers.append(Layer("M1 11.5L23 11.5M5.5 5.5L5.5 19.5M18.5 5.5L18.5 19.5", "", INK, 1.2))
        layers.append(Layer(_badge(look.badge or "circle", 12, 12, 2.8), PAPER, INK, 1.1))
    if look.shape == "door" and look.badge:
        layers.append(Layer(_badge(look.badge, 12, 12, 3.3), PAPER, INK, 1.1))
    elif look.shape == "door":
        panels = "M8 3.5L16 3.5L16 9.5L8 9.5ZM8 15.5L16 15.5L16 20.5L8 20.5Z"
        layers += [Layer(panels, "", INK, 0.7), Layer(circle(15.6, 12.5, 1.5), PAPER, INK, 0.7)]
    if look.shape == "face":
        layers.append(Layer("M8 14.8Q12 18.6 16 14.8", "", PAPER, 1.5))
    return (*layers, Layer(white, PAPER, "")) if white else tuple(layers)
