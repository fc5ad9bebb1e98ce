"""The replay, in Chromium."""

import io

import pytest
from PIL import Image, ImageChops, ImageColor
from playwright.sync_api import expect

from maze_test import generate_trial, load_task, score
from maze_test.pictures import page, replay_of, scene_of, trial_page
from maze_test.task.drawing import icons, svg_of
from tests.browser import DESKTOP, PHONE, scrolls_sideways
from tests.pictures.cases import ESCAPES, HOSTILE, WANDER, block, on_board, wander, wrong_reply

TRIAL = generate_trial(seed=42, **WANDER)

pytestmark = pytest.mark.slow


@pytest.fixture
def replay(open_page, tmp_path):
    def replay(item, reply=None, scene=None, **options):
        scored = None if reply is None else score(item, reply)
        file = tmp_path / "trial.html"
        html = trial_page(item, scene or scene_of(item, reply), reply, scored)
        file.write_bytes(html.encode())
        return open_page(file, offline=True, **options)

    return replay


def state_of(tab):
    return dict(zip(*(tab.locator(tag).all_text_contents() for tag in ("dt", "dd")), strict=True))


def move_of(tab):
    return int(tab.locator("input").input_value())


def map_of(tab):
    return Image.open(io.BytesIO(tab.locator(".replay-canvases").screenshot())).convert("RGB")


def pixels_of(image, colour):
    counts = {rgb: count for count, rgb in image.getcolors(2**24)}
    return counts.get(ImageColor.getrgb(colour), 0)


def test_the_keyboard_alone_steps_through_the_true_states(replay):
    tab = replay(wander())
    notable = [
        step.step
        for step in TRIAL.trace
        if "door" in (step.reason or "") or any(e["type"] != "poison-tick" for e in step.events)
    ]
    for key, move in [
        ("ArrowLeft", 0),
        ("Shift+ArrowRight", notable[0]),
        ("Shift+ArrowRight", notable[1]),
        ("ArrowRight", notable[1] + 1),
        ("End", 200),
        ("ArrowRight", 200),
        ("ArrowLeft", 199),
        ("Shift+ArrowLeft", max(move for move in notable if move < 199)),
        ("Home", 0),
    ]:
        tab.keyboard.press(key)
        true = TRIAL.trace[move - 1].after if move else TRIAL.trace[0].before
        state = state_of(tab)
        assert move_of(tab) == move
        assert (state["Position"], state["Health"]) == (true.position.name, str(true.health))
        assert true.position.name in tab.get_by_role("status").text_content()

    names = []
    for _ in range(12):
        tab.keyboard.press("Tab")
        names.append(tab.evaluate("document.activeElement.ariaLabel"))
        if names[-1] in ("Next move", "Move"):
            tab.keyboard.press("Space" if names[-1] == "Next move" else "ArrowRight")
    assert {"Zoom in", "Move", "Play", "Next move", "Moves per second"} <= set(names)
    assert move_of(tab) == 2, "each key made one move, and Space did not also play"


def test_play_pause_and_scrub_through_ten_thousand_moves(replay):
    item = wander(moves=10_000, checkpoints=1000)
    tab = replay(item)
    tab.keyboard.press("Space")
    expect(tab.locator("input")).not_to_have_value("0")
    tab.get_by_role("button", name="Pause").click()
    paused = move_of(tab)
    tab.evaluate("new Promise((done) => setTimeout(done, 200))")
    assert move_of(tab) == paused

    for move in ("9000", "2000", "7000"):
        tab.locator("input").fill(move)
        assert state_of(tab)["Position"] == item.metadata["checkpoints"][move]
    tab.get_by_label("Moves per second").select_option("2500")
    tab.get_by_role("button", name="Play").click()
    expect(tab.locator(".replay-counter")).to_have_text("Move 10,000 of 10,000")
    expect(tab.get_by_role("button", name="Play")).to_be_visible()
    assert state_of(tab)["Elapsed time"] == str(item.metadata["answers"]["elapsedTime"])
    assert tab.locator("*").count() < 300, "the page has no element for each move or cell"
    assert pixels_of(map_of(tab), icons.COLOURS["indigo"][0]) > 30, "the walker is in sight"


def test_going_back_leaves_no_trace_of_later_moves(replay):
    tab = replay(wander())
    tab.locator("input").fill("40")
    before = map_of(tab)
    tab.locator("input").fill("200")
    assert ImageChops.difference(before, map_of(tab)).getbbox()
    tab.locator("input").fill("40")
    assert ImageChops.difference(before, map_of(tab)).getbbox() is None


def test_a_wrong_reply_opens_at_its_mistake(replay):
    item = wander()
    tab = replay(item, wrong_reply(item, health=999))
    assert move_of(tab) == 80
    assert state_of(tab)["Position"] == item.metadata["checkpoints"]["80"]
    assert pixels_of(map_of(tab), icons.STRETCH) > 200
    expect(tab.locator(".verdict")).to_contain_text("Not correct")
    tab.get_by_role("button", name="Wrong or missing at the end: Health").click()
    assert move_of(tab) == 200

    event = tab.locator(".replay-events button").nth(4)
    move = int(event.locator("span").first.text_content())
    event.press("Enter")
    tab.keyboard.press("ArrowLeft")
    assert move_of(tab) == move - 1, "the keys still work after an event is chosen"


def test_zooming_dragging_and_pointing(replay):
    tab = replay(wander())
    box = tab.locator(".replay-canvases").bounding_box()
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2

    def cell_in_the_middle():
        tab.mouse.move(x + 1, y)
        tab.mouse.move(x, y)
        return tab.locator(".replay-tip").text_content().split(" ")[0]

    assert cell_in_the_middle() == "K11"
    tab.keyboard.press("+")
    for key in "wa" * 8:
        tab.keyboard.press(key)
    corner = cell_in_the_middle()
    assert corner < "K"
    tab.mouse.down()
    tab.mouse.move(x - 150, y)
    tab.mouse.up()
    assert cell_in_the_middle() > corner
    tab.keyboard.press("0")
    assert cell_in_the_middle() == "K11"


def test_a_reply_stays_text(replay):
    item = wander()
    reply = f"\n{HOSTILE}{ESCAPES}\ud800{wrong_reply(item, cell=HOSTILE)}"
    scene = scene_of(item, wrong_reply(item))
    scene = scene._replace(faults=[scene.faults[0]._replace(text=HOSTILE + ESCAPES)])
    tab = replay(item, reply, scene)
    assert tab.locator("#reply pre").text_content().startswith(f"\n{HOSTILE}\\u001b[2J")
    assert f"{HOSTILE}\\u001b[2J" in tab.locator(".replay-faults").text_content()
    assert tab.locator("#prompt pre").text_content() == item.prompt
    assert (tab.locator("img").count(), tab.locator("script").count()) == (0, 2)


def test_a_very_long_reply_keeps_its_start_and_its_answer():
    item, reply = on_board(), f"Start {'hm ' * 500_000}{block('RRRR')}"
    html = trial_page(item, scene_of(item, reply), reply, score(item, reply))
    assert len(html) < 300_000
    assert all(part in html for part in ("Start hm", "1,300,027 characters left", "&gt;RRRR&lt;"))


@pytest.mark.parametrize("language", ["en", "zh"])
def test_the_state_is_beside_the_map_on_a_desktop_and_below_it_on_a_phone(replay, language):
    item = wander(language=language)
    tab = replay(item, "x" * 500 + wrong_reply(item), viewport=PHONE, has_touch=True)
    assert tab.locator("html").get_attribute("lang") == language
    tab.locator(".replay-buttons button").nth(4).tap()
    assert move_of(tab) == 81
    for viewport in (PHONE, DESKTOP):
        tab.set_viewport_size(viewport)
        canvas = tab.locator(".replay-map canvas").first
        expect(canvas).to_have_attribute("width", str(canvas.evaluate("c => c.clientWidth")))
        picture, side = (tab.locator(f".replay-{n}").bounding_box() for n in ("map", "side"))
        assert (side["x"] > picture["x"] + picture["width"]) == (viewport is DESKTOP)
        assert not scrolls_sideways(tab)


def test_pacman_replays_a_route_and_shows_a_drawn_board(replay):
    tab = replay(on_board(), block("DDRRUU"))
    assert state_of(tab) == {
        "Row and column": "(4, 4)",
        "Dots eaten": "4 / 10",
        "Shortest safe route": "4",
    }
    expect(tab.locator(".replay-events")).to_contain_text("runs into a ghost")
    assert pixels_of(map_of(tab), icons.GUIDE) > 100

    item = load_task("pacman-build").item(1)
    tab = replay(item, item.answer)
    tab.keyboard.press("Space")
    assert pixels_of(map_of(tab), icons.WALL_FILL) > 1000
    assert tab.locator("input").count() == 0
    expect(replay(item, "No.").locator("#replay")).to_contain_text("no board")


def test_a_page_holds_many_replays_even_where_they_start_hidden(open_page, tmp_path):
    script, file = tmp_path / "own.js", tmp_path / "many.html"
    script.write_text(
        'var replays = [..."ab"].map((id) => mountReplay(document.getElementById(id), DATA[id]));'
    )
    data = {"a": replay_of(scene_of(on_board())), "b": replay_of(scene_of(wander()))}
    body = '<div id="a"></div><div id="b" hidden></div>'
    file.write_bytes(page("Many", "en", body, data, [script]).encode())
    tab = open_page(file)
    first, second = tab.locator("#a"), tab.locator("#b")
    tab.evaluate("replays[1].seek(150); document.getElementById('b').hidden = false")
    first.get_by_role("button", name="Next move").click()
    assert (move_of(first), move_of(second)) == (1, 150)
    assert pixels_of(map_of(second), icons.WALL_FILL) > 1000
    tab.evaluate("replays[0].destroy()")
    assert tab.locator(".replay").count() == 1


@pytest.mark.parametrize("language", ["en", "zh"])
def test_no_text_of_an_svg_is_cut_off_or_overlaps(open_page, tmp_path, language):
    item, file = wander(language=language, rows=13, cols=61), tmp_path / "maze.svg"
    file.write_bytes(svg_of(scene_of(item, wrong_reply(item)), True).encode())
    faults = open_page(file).evaluate("""() => {
      const whole = document.documentElement.viewBox.baseVal;
      const boxes = [...document.querySelectorAll("text")].map((t) => [t.textContent, t.getBBox()]);
      const meet = (a, b) => a !== b && a.x < b.x + b.width && b.x < a.x + a.width
        && Math.abs(a.y - b.y) < 9;
      return boxes.length < 40 ? ["too few texts"] : boxes.filter(([, box]) =>
        box.x < 0 || box.x + box.width > whole.width || box.y + box.height > whole.height
        || boxes.some(([, other]) => meet(box, other))).map(([text]) => text);
    }""")
    assert faults == []
