"""`report --html`, read in Chromium."""

import json
import re
import subprocess
import sys
from base64 import b64decode
from dataclasses import replace
from xml.etree import ElementTree

import pytest
from playwright.sync_api import expect

from maze_test import load_task
from maze_test.cli import main
from maze_test.evaluation import evaluate, read_run, report, save_run
from maze_test.evaluation._reports import _page
from maze_test.task.sampling import mixed_items
from tests.browser import DESKTOP, PHONE, scrolls_sideways
from tests.evaluation.support import summary_of
from tests.web.support import HOSTILE, HOSTILE_AS_TEXT

MAZES = list(load_task("maze", moves=20).items(20))
OTHERS = [load_task(name).item(1) for name in ("pacman-path", "pacman-build", "pangram")]


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run_of(items, reply, name="m", **settings):
    """`reply` gets the item's place and the item."""
    replies = {item.prompt: reply(place, item) for place, item in enumerate(items)}

    def model(prompt):
        if replies[prompt] is None:
            raise ConnectionError
        return replies[prompt]

    return evaluate(model, items=items, name=name, **settings)


def astray(item):
    return f"<answer>{json.dumps(item.metadata['answers'] | {'finalPosition': 'A1'})}</answer>"


def html_of(folder, *args):
    assert main(["report", *map(str, args), "--html", str(folder / "report.html")]) == 0
    return folder / "report.html"


def data_of(file):
    return json.loads(re.search('id="data">(.*?)</script>', file.read_text("utf-8"))[1])["runs"]


def chart_texts(page):
    """The words in each chart, once the browser has drawn it."""
    charts = page.locator("img.chart").all()
    assert all(chart.bounding_box()["height"] > 80 for chart in charts)
    drawn = (b64decode(chart.get_attribute("src").partition(",")[2]) for chart in charts)
    return [[t.text for t in ElementTree.fromstring(svg).iterfind(".//{*}text")] for svg in drawn]


@pytest.fixture(scope="module")
def compared(tmp_path_factory):
    folder = tmp_path_factory.mktemp("compared")
    files = [folder / "a.jsonl", folder / "a-much-longer-name.jsonl"]
    run_of(MAZES, lambda at, item: item.answer if at % 4 else astray(item), output=files[0])
    run_of(MAZES, lambda at, item: "no idea" if at % 2 else astray(item), output=files[1])
    return html_of(folder, *files), report([read_run(file) for file in files])


@pytest.mark.parametrize("viewport", [PHONE, DESKTOP], ids=["phone", "desktop"])
@pytest.mark.slow
def test_the_plots_draw_the_reports_figures(open_page, compared, viewport):
    file, summary = compared
    page = open_page(file, viewport, java_script_enabled=viewport is DESKTOP)
    expect(page.locator("table").first).to_contain_text("75.0% [50.9, 91.3]")
    for words, measure in zip(chart_texts(page), ("exact match", "reward"), strict=True):
        assert {measure, summary["labels"][0], "guess floor"} <= {*words}
    assert page.locator(".bars .figure").all_inner_texts() == [
        "m (a.jsonl)",
        "m (a-much-longer-name.jsonl)",
    ]
    first, second = (page.locator(".bar").nth(nth).bounding_box()["width"] for nth in (0, 1))
    assert first == pytest.approx(second, abs=1)
    field = ".bars tr:has-text('finalPosition')"
    assert page.locator(f"{field} td").all_text_contents() == ["75.0%", "0.0%"]
    filled = page.locator(f"{field} rect").first.bounding_box()["width"]
    assert filled / first == pytest.approx(0.75, abs=0.01)
    assert not scrolls_sideways(page)


def test_failed_items_are_browsed_with_the_keyboard(open_page, compared):
    page = open_page(compared[0], PHONE)
    names = page.locator(".failure summary b")
    expect(names).to_have_text([f"Item {number}" for number in (1, 5, 9, 13, 17)])
    page.get_by_role("link", name="Failed items").press("Enter")
    for key in ("Tab", "ArrowDown"):
        page.keyboard.press(key)
    expect(page.locator(".filters p")).to_have_text("Failed: 20 of 20 scored.")
    page.get_by_role("button", name="Show more (5 left)").press("Enter")
    expect(page.locator("summary:focus b")).to_have_text("Item 16")

    page.select_option("#kind", "wrong")
    expect(names).to_have_count(10)
    for key in ("Tab", "Enter"):
        page.press(":focus" if key == "Enter" else "#kind", key)
    expect(page.locator(".reply pre")).to_have_text(astray(MAZES[0]))
    truth = MAZES[0].metadata["answers"]["finalPosition"]
    expect(page.locator(".wrong-fields td")).to_have_text(["finalPosition", truth, "A1"])
    expect(page.locator(".replay-faults")).to_contain_text("A1")
    page.press(".replay", "ArrowLeft")
    expect(page.locator(".replay-counter")).to_have_text("Move 19 of 20")
    assert not scrolls_sideways(page)


@pytest.mark.slow
def test_all_that_a_run_holds_shows_as_text(open_page, tmp_path):
    reply = f"\ud800{HOSTILE}<answer>RR</answer>"
    run = run_of([MAZES[0], *OTHERS], lambda *_: reply, samples=2)
    # Only the stored scores of a task that is not installed are shown as they are.
    absent = replace(run.results[-1].item, task=HOSTILE)
    run = replace(
        run, results=[*run.results[:-2], *(replace(r, item=absent) for r in run.results[-2:])]
    )
    noted = {"notes": [HOSTILE], "likelyCauses": [HOSTILE], "metrics": {HOSTILE: 1}}
    noted["fields"] = {HOSTILE: {"expected": HOSTILE, "given": HOSTILE, "right": False}}
    results = [
        replace(r, response=replace(r.response, reasoning=HOSTILE), score=r.score | noted)
        for r in run.results
    ]
    settings = run.settings | {"model": HOSTILE + "\ud800", "system": HOSTILE}
    save_run(replace(run, results=results, settings=settings), "a&b.jsonl")
    page = open_page(html_of(tmp_path, "a&b.jsonl", "--by", "task"), PHONE)
    for summary in page.locator(".failure > summary").all()[::2]:
        summary.click()
    expect(page.locator(".reply pre")).to_contain_text([HOSTILE_AS_TEXT] * 4)
    expect(page.locator(".replay")).to_have_count(2)
    expect(page.locator("header p")).to_contain_text(HOSTILE_AS_TEXT)
    assert not {"\x1b", "\u202e"} & set(page.text_content("main"))
    assert not page.locator("main img:not(.chart), main script").count()
    assert not scrolls_sideways(page)


@pytest.mark.slow
def test_an_image_item_is_shown_as_the_model_saw_it_beside_the_paired_difference(
    open_page, tmp_path
):
    tasks = [load_task("maze-track", moves=8, map_format=form) for form in ("grid", "image")]
    answers = {item.prompt: item.answer for item in mixed_items(tasks, 20, paired=True)}
    run = evaluate(
        lambda p: answers[p] if isinstance(p, str) else "?",
        tasks,
        n=20,
        paired=True,
        output="a.jsonl",
    )
    page = open_page(html_of(tmp_path, "a.jsonl"), PHONE)
    expect(page.locator(".findings")).to_contain_text("grid leads image by 100.0 points [")
    page.locator(".failure > summary").first.click()
    shown = page.locator(".shown img")
    seen = next(result.item.images[0] for result in run.results if not result.correct)
    assert b64decode(shown.get_attribute("src").partition(",")[2]) == seen
    expect(shown).to_have_js_property("complete", True)
    assert shown.bounding_box()["height"] > 200
    assert not scrolls_sideways(page)


def horizon_file(right_of_ten):
    items = [item for moves in right_of_ten for item in load_task(moves=moves).items(10)]
    run = run_of(items, lambda at, i: i.answer * (at % 10 < right_of_ten[i.options["moves"]]))
    save_run(replace(run, settings=run.settings | {"command": "horizon"}), "h.jsonl")
    return "h.jsonl"


def test_the_horizon_is_drawn_above_the_tables(open_page, tmp_path):
    file = horizon_file({10: 9, 20: 5, 40: 1})
    horizon = summary_of(read_run(file))["horizon"]["horizon50"]["moves"]
    page = open_page(html_of(tmp_path, file), PHONE)
    (words,) = chart_texts(page)
    assert any(word.startswith(f"m: {horizon} [") for word in words)
    assert (
        page.locator(".chart").bounding_box()["y"] < page.locator("table").first.bounding_box()["y"]
    )
    assert "50.0%" not in page.locator(".findings, table").first.inner_text()
    assert not scrolls_sideways(page)


def test_runs_without_a_curve_or_a_score_still_have_a_page(open_page, tmp_path):
    never = horizon_file({10: 0})
    run = read_run(never)
    save_run(replace(run, results=()), "empty.jsonl")
    run_of(MAZES[:2], lambda at, item: item.answer if at == 0 else None, output="errors.jsonl")
    page = open_page(html_of(tmp_path, "empty.jsonl", never, "errors.jsonl"))
    expect(page.locator(".notes")).to_contain_text("No reply was an exact match")
    assert "50% horizon: maze-track" in chart_texts(page)[0]
    expect(page.locator(".filters p")).to_have_text("No reply was scored.")
    page.select_option("#run", "2")
    expect(page.locator(".filters p")).to_have_text("Every scored reply is an exact match.")


def test_a_large_run_gives_a_bounded_page(tmp_path, monkeypatch):
    run_of(MAZES, lambda _, item: "x" * 40_000 + astray(item), output="a.jsonl")
    monkeypatch.setattr(_page, "_MOST_OF_A_RUN", 5)
    (listed,) = data_of(html_of(tmp_path, "a.jsonl"))
    assert listed["failed"] == 20
    assert [item["name"] for item in listed["items"]] == [f"Item {n}" for n in (1, 5, 9, 13, 17)]
    reply = listed["items"][0]["reply"]
    assert f"[{10_000 + len(astray(MAZES[0])):,} characters left out]" in reply
    assert reply.endswith(astray(MAZES[0]))

    monkeypatch.setattr(_page, "_MOST_BYTES", 50_000)
    monkeypatch.setattr(_page, "_MOST_REPLAY_MOVES", 10)
    (listed,) = data_of(html_of(tmp_path, "a.jsonl"))
    assert [item["noReplay"] for item in listed["items"]] == [
        "this replay can have up to 10 moves, not 20"
    ] * 2


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("a.jsonl", "a.jsonl exists and is not a page"),
        ("b.jsonl", "b.jsonl exists and is not a page"),
        (".", "takes a file's name"),
        ("-", "takes a file's name"),
        ("nowhere/report.html", "nowhere/report.html: No such file"),
    ],
)
def test_a_bad_name_loses_nothing(tmp_path, capsys, name, words):
    for file in ("a.jsonl", "b.jsonl"):
        run_of(MAZES[:1], lambda *_: "", output=file)
    before = {file: file.read_bytes() for file in tmp_path.iterdir()}
    assert main(["report", "--html", name, "a.jsonl"]) == 1
    assert words in capsys.readouterr().err
    assert {file: file.read_bytes() for file in tmp_path.iterdir()} == before


def test_it_needs_no_web_extra_and_still_prints(tmp_path):
    run_of(OTHERS[:1], lambda *_: "<answer>U</answer>", output="a.jsonl")
    absent = "sys.modules.update(dict.fromkeys(['starlette', 'uvicorn', 'pyarrow', 'dask']))"
    script = f"import sys; {absent}; from maze_test.cli import main; sys.exit(main())"
    command = [sys.executable, "-c", script, "report", "a.jsonl", "--json", "--html", "r.html"]
    assert json.loads(subprocess.check_output(command))["runs"][0]["n"] == 1
    assert data_of(tmp_path / "r.html")[0]["items"][0]["replay"]["route"]
