"""Writes a figure as SVG."""

from __future__ import annotations

from html import escape

from maze_test._util.terminal import printable
from maze_test.task.drawing.figure import LEGEND_WORDS, Boxes, Icon, Part, Text, figure_of
from maze_test.task.drawing.icons import PAPER, SIDE, icon_of
from maze_test.task.scene import Layer, Scene

_FONTS = "system-ui,-apple-system,'Segoe UI',Helvetica,Arial,sans-serif"
_CAPITAL_HEIGHT = 0.72
"""In ems, in those fonts."""
_LARGEST_CELL_ON_SCREEN = 44
# A larger picture would bloat a notebook's file, and be too small to read.
_MOST_NOTEBOOK_CELLS = 201 * 201
_MOST_NOTEBOOK_MOVES = 50_000


def svg_of(scene: Scene, with_route: bool) -> str:
    width, height, cell, parts = figure_of(scene, with_route)
    size = {"rows": len(scene.terrain), "cols": len(scene.columns)}
    icons = {_name(part): part for part in parts if isinstance(part, Icon)}
    scale = min(1, _LARGEST_CELL_ON_SCREEN / cell)
    lines = [
        '<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" '
        f'width="{width * scale:.0f}" height="{height * scale:.0f}" '
        f'viewBox="0 0 {width} {height}" role="img" font-family="{_FONTS}" '
        'stroke-linecap="round" stroke-linejoin="round">',
        f"<title>{_text(LEGEND_WORDS[scene.language]['mapOf'].format_map(size))}</title>",
        "<defs>",
        *(_definition(name, icon) for name, icon in icons.items()),
        "</defs>",
        f'<rect width="{width}" height="{height}" fill="{PAPER}"/>',
        *(_element(part, scene) for part in parts),
        "</svg>\n",
    ]
    return "\n".join(lines)


def notebook_svg(scene: Scene | None) -> str | None:
    """Draw a scene for a notebook. None makes the notebook print the repr alone."""
    if scene is None or len(scene.terrain) * len(scene.columns) > _MOST_NOTEBOOK_CELLS:
        return None
    return svg_of(scene, bool(scene.route and len(scene.route.moves) <= _MOST_NOTEBOOK_MOVES))


def _text(text: str) -> str:
    return escape(printable(text))


def _name(icon: Icon) -> str:
    """Name an icon by its look, so that the pictures in one notebook can share their ids."""
    look = icon.look
    return escape("-".join(filter(None, (look.shape, look.colour, look.badge, str(icon.size)))))


def _definition(name: str, icon: Icon) -> str:
    layers = "".join(map(_layer, icon_of(icon.look)))
    return f'<g id="{name}" transform="scale({icon.size / SIDE:.3g})">{layers}</g>'


def _layer(layer: Layer) -> str:
    stroke = f' stroke="{layer.stroke}" stroke-width="{layer.width:.3g}"' if layer.stroke else ""
    return f'<path d="{layer.path}" fill="{layer.fill or "none"}"{stroke}/>'


def _element(part: Part, scene: Scene) -> str:
    match part:
        case Boxes(boxes, colour):
            path = "".join(f"M{x} {y}H{right}V{bottom}H{x}Z" for x, y, right, bottom in boxes)
            return _layer(Layer(path, colour, ""))
        case Icon(look, x, y, _, mark):
            tip = ""
            if mark and look.shape != "dot":
                facts = filter(None, (scene.cell_name(mark.cell), look.label, mark.detail))
                tip = f"<title>{_text(' · '.join(facts))}</title>"
            return f'<use xlink:href="#{_name(part)}" x="{x}" y="{y}">{tip}</use>'
        case Text(text, x, y, size, centred, colour):
            style = f'font-size="{size / _CAPITAL_HEIGHT:.0f}" fill="{colour}"'
            anchor = ' text-anchor="middle"' * centred
            return f'<text x="{x}" y="{y + size // 2}" {style}{anchor}>{_text(text)}</text>'
