"""The terminal's picture, the SVG and the PNG."""

import re
from dataclasses import replace
from xml.etree import ElementTree

import pytest
from IPython.core.formatters import DisplayFormatter

from maze_test import OptionError, generate_trial, load_task
from maze_test.maze._scene import trial_scene
from maze_test.pictures import scene_of, text_of
from maze_test.task.drawing import icons, png_of, svg_of
from maze_test.task.scene import Layer, Look, Mark, Scene
from tests.pictures.cases import ESCAPES, HOSTILE, block, on_board, wander, wrong_reply

SVG = "{http://www.w3.org/2000/svg}"
TOUR = generate_trial(seed=42, profile="advanced-rules")


def test_the_terminal_shows_a_board_its_route_and_a_mistake():
    assert text_of(scene_of(on_board(), block("DDRRUU")), True).split("\n") == [
        "  1 2 3 4 5 6 7",
        "1 ██████████████",
        "2 ██S * * * C ██",
        "3 ██│ ██XG██. ██",
        "4 ██└───PO. . ██",
        "5 ██████████████",
        "",
        "S  Start                .  Dot                  C  Cherry",
        "G  Ghost                O  Power pellet         P  Pac-Man",
        "X  The reply's mistake  ── Route                *  A shortest route",
    ]


def test_colour_adds_nothing_but_escapes():
    scene = trial_scene(TOUR)
    coloured = text_of(scene, True, colour=True)
    assert "\x1b[" in coloured
    assert re.sub(r"\x1b\[[\d;]*m", "", coloured) == text_of(scene, True)


@pytest.mark.parametrize("width", [30, 61, 80])
def test_a_wide_map_comes_in_strips_that_fit_and_join_up(width):
    scene = trial_scene(generate_trial(seed=1, rows=11, cols=61))
    text = text_of(scene, True, width=width)
    assert max(map(len, text.split("\n"))) <= width
    strips = [strip.split("\n")[-11:] for strip in text.split("\n\n")[:-1]]
    joined = ["".join(line[3:] for line in lines) for lines in zip(*strips, strict=True)]
    assert joined == [line[3:] for line in text_of(scene, True).split("\n")[2:13]]


def test_an_svgs_objects_lie_under_the_labels_of_their_cells():
    root = ElementTree.fromstring(svg_of(trial_scene(TOUR), False))
    texts = {text.text: text for text in root.iter(f"{SVG}text")}
    found = []
    for use in root.iterfind(f"{SVG}use[{SVG}title]"):
        name, label, *_ = use[0].text.split(" · ")
        column, row = re.fullmatch(r"([A-Z]+)(\d+)", name).groups()
        assert 0 < int(texts[column].get("x")) - int(use.get("x")) < 32
        assert 0 < int(texts[row].get("y")) - int(use.get("y")) < 40
        assert label in texts, "the legend names it"
        found.append(name)
    maze = TOUR.maze
    cells = [maze.entry, maze.goal, *(piece.position for piece in maze.doors + maze.objects)]
    assert sorted(found) == sorted(cell.name for cell in cells)


def test_without_the_route_a_picture_does_not_depend_on_the_moves():
    scene = trial_scene(TOUR)
    for draw in (svg_of, text_of):
        assert draw(scene, False) == draw(scene._replace(route=None), True) != draw(scene, True)


def test_objects_differ_without_their_colours():
    item = wander()
    scenes = [
        scene_of(item, wrong_reply(item)),
        trial_scene(TOUR),
        trial_scene(generate_trial()),
    ]
    for family in (scenes, [scene_of(on_board())]):
        looks = {mark.look for scene in family for mark in scene.marks} | {family[0].route.walker}
        outlines = {tuple(layer.path for layer in icons.icon_of(look)) for look in looks}
        assert len(outlines) == len({look.letters for look in looks}) == len(looks) >= 5


@pytest.mark.parametrize(
    ("layer", "named"),
    [
        (Layer("M0 0A1 1 0 0 0 2 2"), "a path takes"),
        (Layer("L1 1"), "a path takes"),
        (Layer("M1 1 2"), "a path takes"),
        (Layer("M1 1L2 2", "green"), "#rrggbb"),
    ],
)
def test_a_tasks_own_icon_is_refused_where_it_cannot_be_painted(layer, named):
    mark = Mark((0, 0), Look("Thing", "T", "own", "red", icon=(layer,)))
    with pytest.raises(OptionError, match=named):
        png_of(Scene([" "], "A", [mark], "en"), False)


def test_warps_show_their_names_and_no_trail():
    item = load_task(rules="warps", rows=3, cols=4, moves=30).item(1)
    names, scene = list(item.metadata["warps"].values()), scene_of(item)
    assert re.findall(r"[A-D][1-3]", text_of(scene, True)) == names
    svg = svg_of(scene, True)
    assert re.findall(r">([A-D][1-3])</text>", svg) == names
    assert "Route" not in svg + text_of(scene, True)


def test_markup_and_escapes_stay_text_in_an_svg():
    mark = Mark((0, 0), Look("Thing", "T", "diamond", "red"), f"{HOSTILE}{ESCAPES}\ud800\uffff")
    root = ElementTree.fromstring(svg_of(Scene([" "], "A", [mark], "en"), False).encode())
    assert f"{HOSTILE}\\u001b[2J" in root.find(f"{SVG}use/{SVG}title").text


def test_a_route_too_long_to_draw_is_refused_and_its_map_is_not():
    scene = trial_scene(TOUR)
    scene = scene._replace(route=scene.route._replace(moves="U" * 1_000_001))
    with pytest.raises(OptionError, match="up to 1,000,000 moves"):
        svg_of(scene, True)
    assert svg_of(scene, False) == svg_of(trial_scene(TOUR), False)


def test_a_reply_stuck_in_a_loop_makes_no_larger_picture():
    few, many = (svg_of(scene_of(on_board(), block("RL" * n)), True) for n in (12, 12_000))
    assert few == many


def displayed(thing):
    return DisplayFormatter().format(thing)[0]


def test_ipython_draws_trials_mazes_and_items():
    assert displayed(TOUR)["image/svg+xml"] == svg_of(trial_scene(TOUR), True)
    assert displayed(TOUR.maze)["image/svg+xml"] == svg_of(trial_scene(TOUR), False)
    for task in ("maze", "pacman-path", "pacman-build"):
        item = load_task(task).item(1)
        assert displayed(item)["image/svg+xml"] == svg_of(scene_of(item), True)


def test_ipython_prints_only_the_repr_of_what_has_no_picture(capsys):
    for thing in (
        load_task("pangram").item(1),
        generate_trial(rows=203, cols=203),
        replace(wander(), seed=43),
        replace(wander(), task="of-a-later-version"),
        replace(on_board(), metadata={}, options={}),
    ):
        assert displayed(thing) == {"text/plain": repr(thing)}
    assert capsys.readouterr() == ("", "")
