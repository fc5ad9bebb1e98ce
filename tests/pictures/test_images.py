"""`map_format="image"`: the same item, with its map in a picture."""

import base64
import hashlib
import io
import json
import pickle
import re
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from maze_test import InputError, Item, OptionError, Score, Task, load_task
from maze_test.cli import main
from maze_test.task.options import Choice, Option, OptionSet
from maze_test.task.scene import Look, Mark, Scene
from tests.pictures.cases import BOARD

# What the prompts say of each symbol, as a colour that a cell holds most of.
TRACK_COLOURS = {
    "T": (220, 50, 50),
    "H": (240, 100, 150),
    "K": (245, 195, 40),
    "D": (160, 110, 60),
    "C": (30, 180, 170),
    "P": (145, 85, 215),
    "F": (30, 120, 225),
    "S": (125, 135, 150),
}
PACMAN_COLOURS = {
    "P": (255, 210, 40),
    "C": (220, 50, 50),
    "G": (145, 85, 215),
    ".": (245, 135, 25),
    "O": (30, 120, 225),
}
SETTINGS = [
    ("maze-track", {}),
    ("maze-track", {"rules": "walls", "rows": 2, "cols": 5, "moves": 3}),
    ("maze-track", {"rules": "potions", "rows": 16, "cols": 28, "language": "zh"}),
    ("maze-track", {"rules": "warps", "rows": 11, "cols": 16}),
    ("maze-track", {"rules": "warps", "language": "zh", "schedule": "growing"}),
    ("pacman-path", {}),
    ("pacman-path", {"difficulty": 9, "dot_density": 0.5, "pellets": 9, "language": "zh"}),
    ("pacman-path", {"board": BOARD}),
]


def pixels(png):
    return np.asarray(Image.open(io.BytesIO(png)))


def cells_of(image):
    """Cuts an image at its grid lines. The first row and column hold the labels."""
    is_line = (image == image[32, 32]).all(axis=2)
    ys, xs = (np.flatnonzero(is_line.mean(axis=axis) > 0.6)[1::2] for axis in (1, 0))
    assert len({*np.diff(ys), *np.diff(xs)}) == 1, "the cells are squares of one size"
    assert not any(edge % 32 for edge in (*ys, *xs))
    rows = [np.split(band, xs, axis=1)[:-1] for band in np.split(image, ys)[:-1]]
    return [[cell[1:-1, 1:-1] for cell in row] for row in rows]


def symbol_in(cell, colours, floor):
    if cell.max() < 70:
        return "#"
    if cell.min() == 255:
        return floor
    near = {
        name: (abs(cell - np.array(rgb)).max(axis=2) < 14).sum() for name, rgb in colours.items()
    }
    return max(near, key=near.get)


def glyphs_in(cell):
    """Each run of inked columns, scaled to one size."""
    ink = cell.min(axis=2) < 150
    ink = ink[ink.any(axis=1)]
    spans = re.finditer("1+", "".join(str(int(it)) for it in ink.any(axis=0)))
    shapes = (Image.fromarray(ink[:, it.start() : it.end()] * np.uint8(255)) for it in spans)
    return [np.asarray(shape.resize((10, 14), Image.Resampling.BOX), float) for shape in shapes]


def read_names(cells):
    """Reads each cell's text by comparing its glyphs with those on the axes."""
    labels = [(chr(65 + at), cell) for at, cell in enumerate(cells[0][1:])]
    labels += [(str(at), row[0]) for at, row in enumerate(cells) if at]
    known = [pair for text, cell in labels for pair in zip(text, glyphs_in(cell), strict=True)]

    def read(glyph, kind):
        fits = (it for it in known if kind(it[0]))
        return min(fits, key=lambda it: ((it[1] - glyph) ** 2).sum())[0]

    return [
        "".join(read(g, str.isdigit if at else str.isalpha) for at, g in enumerate(glyphs_in(cell)))
        for row in cells[1:]
        for cell in row[1:]
    ]


@pytest.mark.parametrize(("name", "options"), SETTINGS)
def test_a_map_is_read_back_from_its_pixels_alone(name, options):
    for seed in range(2):
        item = load_task(name, map_format="image", **options).item(seed)
        (png,) = item.images
        cells = cells_of(pixels(png))
        if "warps" in item.metadata:
            assert read_names(cells) == list(item.metadata["warps"].values())
            continue
        legend = (TRACK_COLOURS, ".") if name == "maze-track" else (PACMAN_COLOURS, " ")
        read = ["".join(symbol_in(cell, *legend) for cell in row[1:]) for row in cells[1:]]
        assert read == item.metadata["grid" if name == "maze-track" else "board"]
        for axis in (cells[0][1:], [row[0] for row in cells[1:]]):
            assert len({cell.tobytes() for cell in axis}) == len(axis), "each has its own label"


@pytest.mark.parametrize(("name", "options"), SETTINGS)
def test_an_image_item_is_its_text_twin_without_the_map(name, options):
    text, image = load_task(name, **options), load_task(name, map_format="image", **options)
    assert (text.has_images, image.has_images) == (False, True)
    assert image.difficulty == text.difficulty
    twins = zip(text.items(1 if "board" in options else 3), image.items(3), strict=False)
    for written, drawn in twins:
        assert (written.images, written.has_images, drawn.has_images) == ((), False, True)
        assert (drawn.seed, drawn.answer) == (written.seed, written.answer)
        assert drawn.metadata == written.metadata
        assert drawn.id != written.id
        assert drawn.prompt.endswith(written.prompt[-150:])
        assert "#" not in drawn.prompt
        assert len(re.findall(r"[A-Z]\d", drawn.prompt)) <= 1, "it names only the start"
        assert image.multi_turn or image.score(drawn, image.solution(drawn)).correct


def test_the_pixels_never_change():
    digest = hashlib.sha256()
    for name, options in SETTINGS:
        digest.update(pixels(load_task(name, map_format="image", **options).item(1).images[0]).data)
    assert digest.hexdigest()[:16] == "bb8ed741c367be04"


def test_a_stored_item_holds_no_image_and_draws_it_again():
    item = load_task(map_format="image").item(5)
    images, row = item.images, json.dumps(item.to_dict())
    assert len(row) < len(json.dumps(load_task().item(5).to_dict())) + 200
    assert len(pickle.dumps(item)) < 2 * len(row)
    assert Item.from_dict(json.loads(row)).images == images


@pytest.mark.parametrize("name", ["maze-track", "pacman-path"])
def test_a_damaged_item_is_refused(name):
    item = replace(load_task(name, map_format="image").item(1), metadata={"grid": [], "board": 3})
    with pytest.raises((InputError, OptionError)):
        assert item.images


def test_an_episode_opens_with_the_image_and_goes_on_in_text():
    task = load_task(map_format="image", turns=True)
    episode = task.episode(item := task.item(1))
    episode.step("no idea")
    opening, *later = episode.messages
    url = f"data:image/png;base64,{base64.b64encode(item.images[0]).decode()}"
    assert opening["content"] == [
        {"type": "image_url", "image_url": {"url": url}},
        {"type": "text", "text": item.prompt},
    ]
    assert [message["content"] for message in later] == ["no idea", *episode.observations]


@pytest.mark.parametrize(
    ("name", "options", "largest"),
    [("maze-track", {}, 39), ("maze-track", {"rules": "warps"}, 19), ("pacman-path", {}, 39)],
)
def test_a_map_too_large_to_read_is_refused_with_the_largest_that_fits(name, options, largest):
    options = options | {"map_format": "image", "rows": largest}
    (png,) = load_task(name, **options, cols=largest).item(1).images
    assert max(pixels(png).shape) <= 1312
    with pytest.raises(OptionError, match=f"largest that fits is {largest} by {largest}"):
        load_task(name, **options, cols=largest + 2)


def test_a_board_of_ones_own_has_the_same_limit():
    with pytest.raises(OptionError, match="3 by 43 is too large"):
        load_task("pacman-path", map_format="image", board=["#" * 43, f"#P{'.' * 39}C#", "#" * 43])


class Spot(Task):
    name = "spot"
    declared_options = OptionSet(Option("map_format", Choice("image"), "image", "the map"))

    def generate(self, seed):
        return "Which column has the heart?", str(seed % 9), {"column": seed % 9}

    @classmethod
    def grade(cls, item, reply, strict):
        return Score("complete", reply == item.answer, 0.0, {})

    @classmethod
    def scene(cls, item, reply, strict):
        heart = Mark((0, item.metadata["column"]), Look("heart", "H", "heart", "pink"))
        return Scene([" " * 9] * 9, "ABCDEFGHI", [heart], "en")


def test_any_task_with_a_scene_can_have_images():
    task = Spot()
    assert len({task.content(seed) for seed in range(9)}) == 9
    cells = cells_of(pixels(task.images(task.item(4))[0]))
    assert "".join(symbol_in(cell, TRACK_COLOURS, ".") for cell in cells[1][1:]) == "....H...."


def test_question_writes_the_image_beside_the_text(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    item = load_task(map_format="image").item(3)
    command = ["question", "--task", "maze-track", "--seed", "3", "--map-format", "image"]
    assert main(command) == 0
    (file,), printed = tmp_path.iterdir(), capsys.readouterr()
    assert (printed.out, file.read_bytes()) == (f"{item.prompt}\n", item.images[0])
    assert file.name in printed.err

    assert main([*command, "--json", "--image", "map.png"]) == 0
    assert json.loads(capsys.readouterr().out)["images"] == ["map.png"]
    assert (tmp_path / "map.png").read_bytes() == item.images[0]

    assert main([*command, "--image", "map.txt"]) == main(["question", "--image", "a.png"]) == 1
    assert capsys.readouterr().out == ""
