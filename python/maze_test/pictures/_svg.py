"""Writes a figure as SVG."""

from __future__ import annotations

from collections.abc import Sequence
from html import escape

from maze_test._util.terminal import printable
from maze_test.pictures._figure import Icon, Labels, Lines, Part, figure_of
from maze_test.pictures._icons import FLOOR, PAPER, SIDE, icon_of
from maze_test.pictures._plan import Point
from maze_test.task.scene import Layer, Look, Scene

_FONTS = "system-ui,-apple-system,'Segoe UI',Helvetica,Arial,sans-serif"


def svg_of(scene: Scene, with_route: bool) -> str:
    title, width, height, (left, top, across, down), parts = figure_of(scene, with_route)
    icons = {_name(part): part for part in parts if isinstance(part, Icon)}
    lines = [
        '<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" '
        f'width="{width}" height="{height}" viewBox="0 0 {width} {height}" role="img" '
        f'font-family="{_FONTS}" stroke-linecap="round" stroke-linejoin="round">',
        f"<title>{_text(title)}</title>",
        "<defs>",
        *(_definition(name, icon.look, icon.size) for name, icon in icons.items()),
        "</defs>",
        f'<rect width="{width}" height="{height}" rx="10" fill="{PAPER}"/>',
        f'<rect x="{left}" y="{top}" width="{across}" height="{down}" rx="6" fill="{FLOOR}"/>',
        *map(_element, parts),
        "</svg>\n",
    ]
    return "\n".join(lines)


def _text(text: str) -> str:
    return escape(printable(text))


def _name(icon: Icon) -> str:
    """A notebook puts many pictures in one page, so an id always stands for the same drawing."""
    return escape(
        "-".join(filter(None, (icon.look.shape, icon.look.colour, icon.look.badge, str(icon.size))))
    )


def _definition(name: str, look: Look, size: int) -> str:
    place = f"scale({size / SIDE:.3g}) translate({-SIDE // 2} {-SIDE // 2})"
    return f'<g id="{name}" transform="{place}">{"".join(map(_layer, icon_of(look)))}</g>'


def _layer(layer: Layer) -> str:
    stroke = f' stroke="{layer.stroke}" stroke-width="{layer.width:.3g}"' if layer.stroke else ""
    return f'<path d="{layer.path}" fill="{layer.fill or "none"}"{stroke}/>'


def _polyline(points: Sequence[Point]) -> str:
    return "M" + " ".join(f"{x:g} {y:g}" for x, y in points)


def _element(part: Part) -> str:
    match part:
        case Lines(lines, colour, width):
            return _layer(Layer("".join(map(_polyline, lines)), "", colour, width))
        case Icon(_, (x, y), _, title):
            tip = f"<title>{_text(title)}</title>" if title else ""
            return f'<use xlink:href="#{_name(part)}" x="{x:g}" y="{y:g}">{tip}</use>'
        case Labels(texts, size, colour, anchor):
            inner = "".join(f'<text x="{x:g}" y="{y:g}">{_text(t)}</text>' for (x, y), t in texts)
            return f'<g font-size="{size}" fill="{colour}" text-anchor="{anchor}">{inner}</g>'
