"""Paints a figure as PNG, with Pillow."""

from __future__ import annotations

import io
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache
from itertools import pairwise

from PIL import Image, ImageDraw, ImageFont

from maze_test.errors import OptionError
from maze_test.pictures._figure import Icon, Labels, Lines, figure_of
from maze_test.pictures._icons import FLOOR, PAPER, SIDE, icon_of
from maze_test.pictures._plan import Point
from maze_test.task.scene import Look, Scene

# Pillow's own font has only Latin letters. It finds these by name among the system's.
_CHINESE_FONTS = (
    "NotoSansCJK-Regular.ttc",
    "NotoSansCJK-VF.ttc",
    "NotoSansSC-Regular.otf",
    "SourceHanSans-Regular.ttc",
    "wqy-microhei.ttc",
    "wqy-zenhei.ttc",
    "DroidSansFallbackFull.ttf",
    "PingFang.ttc",
    "Hiragino Sans GB.ttc",
    "STHeiti Light.ttc",
    "msyh.ttc",
    "simsun.ttc",
)
_ANCHORS = {"start": "ls", "middle": "ms", "end": "rs"}
_MOST_PIXELS = 40_000_000
_CURVE_PIECES = 12


def png_of(scene: Scene, with_route: bool) -> bytes:
    """At twice the SVG's size, unless the map is very large."""
    _, width, height, (left, top, across, down), parts = figure_of(scene, with_route)
    # Pillow does not smooth edges, so the picture is painted larger and then reduced.
    scale = next((s for s in (4, 2) if width * height * s * s <= _MOST_PIXELS), 1)
    image = Image.new("RGB", (width * scale, height * scale), PAPER)
    pen = ImageDraw.Draw(image)
    floor = [scale * edge for edge in (left, top, left + across, top + down)]
    pen.rounded_rectangle(floor, 6 * scale, FLOOR)
    for part in parts:
        match part:
            case Lines(lines, colour, thickness):
                for line in lines:
                    _stroke(pen, _scaled(line, scale), colour, thickness * scale)
            case Icon(look, (x, y), size, _):
                icon = _icon(look, size * scale)
                corner = round((x - size / 2) * scale), round((y - size / 2) * scale)
                image.paste(icon, corner, icon)
            case Labels(texts, size, colour, anchor):
                font = _font(size * scale, all(text.isascii() for _, text in texts))
                for (x, y), text in texts:
                    pen.text((x * scale, y * scale), text, colour, font, _ANCHORS[anchor])
    file = io.BytesIO()
    image.reduce(min(scale, 2)).save(file, "PNG")
    return file.getvalue()


@cache
def _font(size: int, latin: bool) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    if latin:
        return ImageFont.load_default(size)
    for name in _CHINESE_FONTS:
        with suppress(OSError):
            return ImageFont.truetype(name, size)
    raise OptionError(
        "a PNG's legend in this language needs a font such as Noto Sans CJK, and none is "
        "installed: install one, write SVG, or use --lang en"
    )


def _scaled(points: Sequence[Point], scale: float) -> list[Point]:
    return [(x * scale, y * scale) for x, y in points]


def _stroke(pen: ImageDraw.ImageDraw, points: Sequence[Point], colour: str, width: float) -> None:
    """Pillow's own wide lines lie up to a pixel off their round ends."""
    reach = max(0, (width - 1) / 2)
    for (x, y), (to_x, to_y) in pairwise(points):
        if length := abs(complex(to_x - x, to_y - y)):
            dx, dy = (to_y - y) * reach / length, (x - to_x) * reach / length
            sides = [(x + dx, y + dy), (to_x + dx, to_y + dy), (to_x - dx, to_y - dy)]
            pen.polygon([*sides, (x - dx, y - dy)], colour)
    for x, y in points:
        pen.ellipse((x - reach, y - reach, x + reach, y + reach), colour)


@cache
def _icon(look: Look, size: int) -> Image.Image:
    image = Image.new("RGBA", (4 * size, 4 * size))
    pen, scale = ImageDraw.Draw(image), 4 * size / SIDE
    for path, fill, stroke, width in icon_of(look):
        for outline in _outlines(path):
            if fill:
                pen.polygon(_scaled(outline, scale), fill)
            if stroke:
                _stroke(pen, _scaled(outline, scale), stroke, width * scale)
    return image.reduce(4)


def _outlines(path: str) -> Iterator[list[Point]]:
    for piece in path.split("M")[1:]:
        points: list[complex] = []
        for command, text in re.findall(r"([LQCZ])([^LQCZ]*)", f"L{piece}"):
            numbers = [float(number) for number in text.split()]
            given = list(map(complex, numbers[::2], numbers[1::2]))
            if command in "QC":
                times = (step / _CURVE_PIECES for step in range(1, _CURVE_PIECES + 1))
                given = [_on_curve([points[-1], *given], time) for time in times]
            points += given or points[:1]
        yield [(point.real, point.imag) for point in points]


def _on_curve(controls: list[complex], time: float) -> complex:
    while len(controls) > 1:
        controls = [a + (b - a) * time for a, b in pairwise(controls)]
    return controls[0]
