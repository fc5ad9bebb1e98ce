"""Images a second on one core, beside drawing the same pictures with Pillow.

Run: python benchmarks/images.py
"""

import io
from functools import cache
from statistics import mean, median

from PIL import Image, ImageDraw, ImageFont
from timing import print_table, ratio, side_by_side

from maze_test import load_task
from maze_test.pictures import scene_of
from maze_test.task.drawing import image_of
from maze_test.task.drawing.figure import Boxes, Figure, Icon, figure_of
from maze_test.task.scene import Look, Mark, Scene

SETTINGS = (
    ("maze-track", {}),
    ("maze-track", {"rules": "warps"}),
    ("maze-track", {"rows": 39, "cols": 39}),
    ("pacman-path", {}),
)
ITEMS = 32

font = cache(ImageFont.load_default)


@cache
def sprite(look: Look, size: int) -> Image.Image:
    """One of our own icons, so that Pillow has only to paste it."""
    alone = Image.open(io.BytesIO(image_of(Scene([" "], "A", [Mark((0, 0), look)], "en"))))
    return alone.crop((36, 36, 92, 92)).resize((size, size))


def with_pillow(figure: Figure) -> bytes:
    """Pillow is given the finished layout and icons, and its quickest compression."""
    image = Image.new("RGB", (figure.width, figure.height), "white")
    pen = ImageDraw.Draw(image)
    for part in figure.parts:
        if isinstance(part, Boxes):
            for left, top, right, bottom in part.boxes:
                pen.rectangle((left, top, right - 1, bottom - 1), part.colour)
        elif isinstance(part, Icon):
            image.paste(sprite(part.look, part.size), (part.left, part.top))
        else:
            pen.text((part.x, part.y), part.text, part.colour, font(part.size * 1.4), "mm")
    file = io.BytesIO()
    image.save(file, "PNG", compress_level=1)
    return file.getvalue()


def row(name: str, options: dict[str, object]) -> list[str]:
    task = load_task(name, map_format="image", **options)
    items = [task.item(seed) for seed in range(ITEMS)]
    figures = [figure_of(scene_of(item), with_route=False, with_legend=False) for item in items]
    sizes = [len(item.images[0]) for item in items]
    ours, theirs = side_by_side(
        lambda seed: task.item(seed).images,
        lambda index: with_pillow(figures[index % ITEMS]),
        seconds=0.1,
        rounds=9,
    )
    return [
        " ".join([f"`{name}`", *(f"{option}={value}" for option, value in options.items())]),
        f"{figures[0].width}×{figures[0].height}",
        f"{median(ours):,.0f}",
        f"{median(theirs):,.0f}",
        f"{ratio(ours, theirs):.1f}",
        f"{mean(sizes) / 1000:.0f}",
        f"{mean(len(with_pillow(figure)) for figure in figures[:8]) / 1000:.0f}",
    ]


def main() -> None:
    print_table(
        ["Item", "Pixels", "Items with image/s", "Pillow, images/s", "Ratio", "kB", "Pillow, kB"],
        [row(*setting) for setting in SETTINGS],
    )


if __name__ == "__main__":
    main()
