"""Draws a `Scene`, and knows nothing else of its task.

`figure` lays the one picture out, from the shapes and colours in `icons`. An item's image, a
PNG or SVG file and a notebook's output are all that figure.
"""

from maze_test.task.drawing._png import image_of, png_of
from maze_test.task.drawing._svg import notebook_svg, svg_of
from maze_test.task.drawing.figure import check_size

__all__ = ["check_size", "image_of", "notebook_svg", "png_of", "svg_of"]
