"""The playground in Chromium, against the real server."""

import json
import os
import re
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

import pytest
from playwright.sync_api import expect

from maze_test import generate_question, load_task
from maze_test.pangram import Feature
from maze_test.task.registry import list_tasks, task_class
from tests.browser import DESKTOP, PHONE, scrolls_sideways
from tests.web.support import ENDLESS, HOSTILE, MARKUP, serving

pytestmark = pytest.mark.slow

CLIPBOARD = ["clipboard-read", "clipboard-write"]
OPENING = {"difficulty": 5, "legs": 1}
ARROWS = {"U": "ArrowUp", "D": "ArrowDown", "L": "ArrowLeft", "R": "ArrowRight"}


@pytest.fixture
def visit(open_page, server):
    return lambda query="?task=maze", **options: settled(open_page(server.url + query, **options))


def opening_of(name):
    rungs = {"maze-explore": {"difficulty": 2}, "pacman-build": {"difficulty": 0}}
    return task_class(name).for_one_trial(({"maze-track": OPENING} | rungs).get(name, {}))


def settled(page):
    page.wait_for_selector("#work[aria-busy=false]")
    return page


def prompt_of(page):
    return settled(page).text_content("#prompt")


def address_of(page):
    return dict(parse_qsl(urlsplit(settled(page).url).query))


def enter(page, name, text):
    page.fill(f"#option-{name}", text)
    page.press(f"#option-{name}", "Enter")


def tab_to(page, selector):
    for _ in range(40):
        page.keyboard.press("Tab")
        if page.evaluate("selector => document.activeElement.matches(selector)", selector):
            return
    pytest.fail(f"Tab does not reach {selector}")


def test_a_pasted_reply_is_scored_and_then_explained(visit):
    page = visit(permissions=CLIPBOARD)
    assert prompt_of(page) == generate_question()
    asked = []
    page.on("request", lambda request: asked.append(request.url.rpartition("/")[2]))

    # Leaving the field for the button must copy the new prompt, not the one still shown.
    page.fill("#option-moves", "20")
    page.get_by_role("button", name="Copy prompt").click()
    expect(page.locator("[data-copy=prompt]")).to_have_text("Copied")
    item = load_task("maze", moves=20).item(1)
    assert page.evaluate("navigator.clipboard.readText()") == item.prompt
    assert address_of(page) == {"task": "maze", "seed": "1", "moves": "20"}
    assert page.text_content("#command") == "maze-test question --task maze --seed 1 --moves 20"
    assert 'load_task("maze", moves=20)' in page.text_content("#python")

    # As over plain HTTP from another machine, where the clipboard API is absent.
    page.evaluate("navigator.clipboard.writeText = undefined")
    page.get_by_role("button", name="Copy the command").click()
    expect(page.locator("[data-copy=command]")).to_have_text("Copied")
    assert page.evaluate("navigator.clipboard.readText()") == page.text_content("#command")

    page.click("#score")
    expect(page.locator("#reply-problem")).to_have_text("There is nothing to score yet.")
    answers = item.metadata["answers"]
    page.fill("#reply", f"<answer>{json.dumps(answers | {'finalPosition': 'A1'})}</answer>")
    page.press("#reply", "Control+Enter")
    expect(page.locator("#verdict")).to_have_text("Not correct")
    assert page.text_content("#reward") == f"{1 - 1 / len(answers):.3f}"
    assert page.locator("#marks .wrong").all_text_contents() == ["✗Final positionA1"]
    assert "answer" not in asked

    page.click("#explain")
    expect(page.locator("#marks .expected")).to_have_text(answers["finalPosition"])
    expect(page.locator("#explanation")).to_contain_text("finalPosition: expected")
    expect(page.locator("#replay .replay-counter")).to_have_text("Move 20 of 20")

    page.click("#new-seed")
    assert prompt_of(page) == load_task("maze", moves=20).item(int(address_of(page)["seed"])).prompt
    expect(page.locator("#result")).to_be_hidden()
    page.click("#score")
    expect(page.locator("#explain")).to_be_visible()
    page.go_back()
    expect(page.locator("#option-seed")).to_have_value("1")
    assert prompt_of(page) == item.prompt


def test_every_task_has_its_form_and_fits_a_phone(visit):
    page = visit(viewport=PHONE)
    for name in list_tasks():
        page.check(f"#tasks [value={name}]")
        task = opening_of(name)
        assert prompt_of(page) == task.item(1).prompt
        fields = page.locator("#fields [name]").evaluate_all("all => all.map(f => f.name)")
        declared = [option.name for option in task.declared_options if not option.kind.reads_files]
        assert sorted(fields) == sorted(["seed", *declared])
        page.get_by_label("Paste a reply").check()
        page.fill("#reply", f'<answer>{{"finalPosition": "A1", "x": "{"W" * 300}"}}</answer>')
        page.click("#reveal")
        expect(page.locator("#answer")).to_have_text(task.printout(1).answer)
        assert not scrolls_sideways(page)


def test_a_route_can_be_played_with_the_keyboard_alone(visit):
    page = visit("?task=pacman-build")
    tab_to(page, "#tasks :checked")
    page.keyboard.press("ArrowLeft")
    tab_to(page, "#option-seed")
    page.keyboard.type("5")
    page.keyboard.press("Enter")
    item = load_task("pacman-path").item(5)
    assert prompt_of(page) == item.prompt
    tab_to(page, "[name=mode]")
    page.keyboard.press("ArrowRight")
    tab_to(page, "#own input")
    moves = item.answer[8:-9]
    for key in [*map(ARROWS.get, moves), "ArrowUp", "Backspace", "Enter"]:
        page.keyboard.press(key)
    expect(page.locator("#verdict")).to_have_text("Correct")
    expect(page.locator("#result")).to_be_focused()
    tab_to(page, "#replay .replay")
    page.keyboard.press("End")
    expect(page.locator(".replay-counter")).to_have_text(f"Move {len(moves)} of {len(moves)}")


def test_the_other_tasks_can_be_answered_by_hand(visit):
    page = visit("?task=maze&moves=10&checkpoints=5", viewport=PHONE)
    page.get_by_label("Answer it yourself").check()
    key = load_task("maze", moves=10, checkpoints=5).item(1).metadata
    values = [*key["answers"].values(), *key["checkpoints"].values()]
    for blank, value in zip(page.locator("#own [id^=blank]").all(), values, strict=True):
        if isinstance(value, bool) or value in ("normal", "fast", "slow"):
            blank.select_option(json.dumps(value))
        else:
            blank.fill(str(value).lower())
    page.click("#score")
    expect(page.locator("#verdict")).to_have_text("Correct")
    expect(page.locator(".verdict")).to_contain_text(re.compile(r"Checkpoints1(?![.\d])"))
    assert not scrolls_sideways(page)

    for name in ("pacman-build", "pangram"):
        page.check(f"#tasks [value={name}]")
        settled(page).fill(
            "#own :is(input, textarea)", opening_of(name).item(1).answer[8:-9].strip()
        )
        page.click("#score")
        expect(page.locator("#verdict")).to_have_text("Correct")


def test_it_opens_on_a_walk_that_a_person_can_do_in_a_minute(visit):
    page, item = visit(""), load_task(**OPENING).item(1)
    assert prompt_of(page) == item.prompt
    assert len(item.metadata["moves"]) <= 10
    values = [value for state in item.metadata["states"] for value in state.values()]
    for blank, value in zip(page.locator("#own [id^=blank]").all(), values, strict=True):
        blank.fill(str(value))
    page.click("#score")
    expect(page.locator("#verdict")).to_have_text("Correct")
    page.keyboard.press("ArrowRight")
    expect(page.locator(".replay-counter")).to_have_text("Move 1 of 8")

    # After a click on a task, the arrow keys play it, and do not go on to the next.
    page.get_by_label("Paste a reply").check()
    page.check("#tasks [value=pacman-path]")
    settled(page).select_option("#option-map_format", "image")
    item = load_task("pacman-path", map_format="image").item(1)
    assert prompt_of(page) == item.prompt
    expect(page.locator("#images img")).to_be_visible()
    with page.expect_download() as saved:
        page.get_by_text("Save the image").click()
    assert saved.value.path().read_bytes() == item.images[0]
    for key in [*map(ARROWS.get, item.answer[8:-9]), "Enter"]:
        page.keyboard.press(key)
    expect(page.locator("#verdict")).to_have_text("Correct")


def test_an_opening_setting_gives_way_and_a_box_shows_what_is_implied(visit):
    page = visit("")
    page.select_option("#option-schedule", "growing")
    assert prompt_of(page) == load_task(difficulty=5, schedule="growing").item(1).prompt
    expect(page.locator("#option-legs")).to_have_value("")
    expect(page.locator("#option-turns")).to_be_checked()

    # What the person types is never dropped.
    enter(page, "legs", "1")
    expect(page.locator("#problem")).to_contain_text("leave out legs")
    page.select_option("#option-schedule", "even")
    assert prompt_of(page) == load_task(**OPENING).item(1).prompt
    expect(page.locator("#option-turns")).not_to_be_checked()


def test_a_board_is_typed_over_its_given_cells(visit):
    page, item = visit("?task=pacman-build&difficulty=0"), opening_of("pacman-build").item(1)
    page.get_by_label("Answer it yourself").check()
    box = page.locator("#own textarea")
    expect(box).to_have_value("\n".join(item.metadata["given"]))
    page.click("#score")
    expect(page.locator("#reply-problem")).to_have_text("There is nothing to score yet.")
    box.press("Control+Home")
    for row in item.answer[8:-9].strip().split("\n"):
        page.keyboard.type(row)
        page.keyboard.press("ArrowRight")
    page.click("#score")
    expect(page.locator("#verdict")).to_have_text("Correct")


def test_a_maze_is_explored_with_the_arrow_keys(visit):
    task = load_task("maze-explore", difficulty=1)
    page, item = visit("?task=maze-explore&difficulty=1"), task.item(1)
    episode, moves = task.episode(item), item.metadata["route"]
    page.keyboard.press("ArrowLeft")
    expect(page.locator("#turns li")).to_have_count(1)
    page.click("#restart")
    for move in moves:
        page.keyboard.press(ARROWS[move])
        episode.step(f"<answer>{move}</answer>")
    expect(page.locator("#verdict")).to_have_text("Correct")
    top, keys = (page.locator(part).bounding_box()["y"] for part in ("#map", "#own input"))
    assert keys - top < DESKTOP["height"] - 100, "the map and the keys must be in sight together"
    assert page.locator("#turns li > pre").all_text_contents() == episode.observations

    expect(page.locator("#replay .replay-legend")).to_contain_text("Faded")
    page.locator("#replay .replay").press("Home")
    page.get_by_role("button", name="Next turn").click()
    shown = page.locator(".replay-turn pre").all_text_contents()
    assert shown == [episode.observations[0], episode.replies[1]]
    page.press("#own input", "ArrowUp")
    expect(page.locator("#reply-problem")).to_have_text("The episode is over.")


def test_a_walk_is_answered_leg_by_leg(visit):
    page = visit("?task=maze-track&moves=6&legs=2&rules=walls&turns=true")
    item = load_task("maze-track", moves=6, legs=2, rules="walls", turns=True).item(1)
    for turn, state in enumerate(item.metadata["states"], 1):
        for blank, value in zip(page.locator("#own input").all(), state.values(), strict=True):
            blank.fill(str(value))
        page.get_by_role("button", name="Send").click()
        expect(page.locator("#turns li")).to_have_count(turn)
    expect(page.locator("#verdict")).to_have_text("Correct")
    expect(page.locator(".replay-turn")).to_contain_text("Turn 1 of 2")


def test_tick_boxes_the_level_and_the_address_agree(visit):
    page = visit("?task=pangram&level=CHAOS_WORDS,HARD_SCHEMA")
    assert page.locator(".bits code").all_text_contents() == [bit.name for bit in Feature]
    ticked = page.locator(".bits label:has(:checked) code")
    expect(ticked).to_have_text(["CHAOS_WORDS", "HARD_SCHEMA"])
    page.get_by_role("checkbox", name=re.compile("^MULTIZE_TOKENS")).check()
    page.get_by_label("HARD_SCHEMA").press("Space")
    assert address_of(page)["level"] == page.input_value("#option-level") == "3"
    assert prompt_of(page) == load_task("pangram", level=3).item(1).prompt
    enter(page, "level", "４")
    expect(ticked).to_have_text(["EXCLUDE_MAPPING_INFO"])
    page.reload()
    assert prompt_of(page) == load_task("pangram", level=4).item(1).prompt


def test_refused_bits_stay_ticked_so_that_they_can_be_cleared(visit):
    page = visit("?task=pangram&level=257&language=zh")
    expect(page.locator("#problem")).to_contain_text("OUTPUT_SHIFT")
    page.locator(".bits [value='256']").uncheck()
    assert address_of(page)["level"] == "1"
    expect(page.locator("#problem")).to_be_hidden()


def test_the_page_speaks_chinese(visit):
    page = visit("", locale="zh-CN")
    assert page.get_attribute("html", "lang") == "zh"
    assert prompt_of(page) == load_task(**OPENING, language="zh").item(1).prompt
    page.check("#tasks [value=maze]")
    assert prompt_of(page) == generate_question(language="zh")
    page.get_by_label("行数").fill("8")
    page.keyboard.press("Enter")
    expect(page.locator("#option-rows-help")).to_contain_text("须为 7 到 201 的奇数")
    enter(page, "rows", "11")
    page.get_by_label("粘贴回复").check()
    settled(page).fill("#reply", "<answer>null</answer>")
    page.get_by_role("button", name="评分").click()
    expect(page.locator(".verdict")).to_contain_text("放弃作答")

    page.get_by_role("button", name="English").click()
    assert prompt_of(page) == generate_question(rows=11)
    expect(page.get_by_label("Rows", exact=True)).to_have_value("11")
    assert page.input_value("#reply") == "<answer>null</answer>"
    # Whatever the browser's language, a link gives one prompt.
    page.reload()
    assert prompt_of(page) == generate_question(rows=11)


def test_replies_and_addresses_show_as_text(visit, server):
    page = visit("?task=pangram")
    reply = "<answer>x</textarea><script>alert(1)</script>\x1b[31m\u202ey</answer>" + HOSTILE
    page.fill("#reply", reply)
    page.click("#reveal")
    shown = load_task("pangram").score(load_task("pangram").item(1), reply).fields["token"].given
    assert "<script>" in shown
    for part in ("#marks", "#explanation"):
        expect(page.locator(part)).to_contain_text("<script>alert")
        assert not {"\x1b", "\u202e"} & set(page.text_content(part))

    page.goto(f"{server.url}?task=maze&rows={HOSTILE}&ui=constructor&__proto__=1")
    expect(page.locator("#problem")).to_contain_text("</textarea>")
    assert page.input_value("#option-rows").startswith(MARKUP)
    assert not page.locator("main img, main script").count()


def test_problems_are_told_and_can_be_mended(visit):
    page = visit("?task=maze&doors=many")
    expect(page.locator("#problem")).to_contain_text("doors must be an integer")
    expect(page.locator("#option-doors[aria-invalid=true]")).to_be_visible()
    expect(page.locator("#item")).to_be_hidden()
    page.click("#reset-settings")
    assert prompt_of(page) == generate_question()

    page.locator("#reply").evaluate("box => { box.hidden = true; box.value = '迷'.repeat(7e5) }")
    page.click("#score")
    expect(page.locator("#reply-problem")).to_contain_text("The reply is too long")

    for name in ENDLESS.keys() - {"task"}:
        enter(page, name, ENDLESS[name])
    page.click("#reset-settings")
    assert prompt_of(page) == generate_question()


def test_an_installed_task_gets_a_form_a_map_and_a_replay(open_page, tmp_path):
    (info := tmp_path / "toy_grid-1.0.dist-info").mkdir()
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: toy-grid\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text("[maze_test.tasks]\ntoy-grid = toy_grid:ToyGrid\n")
    paths = os.pathsep.join([str(tmp_path), str(Path(__file__).parents[1] / "plugin/toy-grid")])
    with serving("--timeout", "600", env=os.environ | {"PYTHONPATH": paths}) as server:
        page = settled(open_page(f"{server.url}?ui=zh", viewport=PHONE))
        page.check("#tasks [value=toy-grid]")
        page.click("#folded > summary")
        enter(settled(page), "side", "10")
        expect(page.locator("#problem")).to_contain_text("side须为 2 到 9 的整数")
        enter(page, "side", "4")
        assert "a 4 by 4 grid" in prompt_of(page)
        expect(page.locator("#map .replay-map")).to_be_visible()

        page.click("#reveal")
        page.fill("#own input", page.text_content("#answer")[8:-9])
        page.click("#score")
        expect(page.locator("#verdict")).to_have_text("正确")
        page.locator("#replay .replay").press("End")
        expect(page.locator(".replay-counter")).to_have_text("Move 12 of 12")
        expect(page.locator(".replay-state, .replay-events")).to_have_count(0)
        assert not scrolls_sideways(page)


def test_a_stopped_server_is_told(open_page):
    with serving("--timeout", "600") as server:
        page = settled(open_page(server.url))
    page.click("#new-seed")
    expect(page.locator("#problem")).to_contain_text("Is maze-test serve still running?")
