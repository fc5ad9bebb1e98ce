"""What the playground's server gives for settings and replies."""

import json
import shlex
import subprocess

import pytest

from maze_test import load_task
from maze_test.cli import main
from maze_test.task.registry import list_tasks, task_class
from maze_test.web._page import CATALOGUES
from maze_test.web._settings import offered_options
from tests.command import COMMAND
from tests.web.support import MAZE

SETTINGS = [
    {},
    {"moves": "30", "checkpoints": "10", "lang": "zh", "seed": str(2**53 - 1), "revision": "1"},
    {"scenario": "wander", "style": "7", "map_format": "GRID", "braid": "1e-7"},
    {"profile": "advanced-rules", "doorCount": "4", "show_seed": "yes"},
    {"rows": "9", "trap-damage": "1, 3", "key_materials": ",", "medicines": "1", "cols": " "},
    {"complexity": "advanced", "potion_kinds": "haste , slow", "show_seed": "false"},
    {"task": "pacman-path", "ghosts": "0", "dot_density": ".5", "seed": "0"},
    {"task": "pacman-build", "strict": "true", "rows": "9", "language": "zh"},
    {"task": "Pangram", "level": "chaos-words | HARD_SCHEMA", "number": "20"},
    {"task": "pangram", "level": "65535", "source": "classic", "activation": "0.5"},
]
FILE_OPTIONS = [
    (name, option)
    for name in list_tasks()
    for option in task_class(name).declared_options
    if option.kind.reads_files
]


@pytest.mark.parametrize("settings", SETTINGS, ids=str)
def test_the_command_the_call_and_the_address_give_the_same_prompt(server, settings, capsys):
    question = server.ask("question", MAZE | settings)
    program, *arguments = shlex.split(question["command"])
    assert (program, main(arguments)) == ("maze-test", 0)
    assert capsys.readouterr().out == question["prompt"] + "\n"
    exec(question["python"], {})
    assert capsys.readouterr().out == question["prompt"] + "\n"
    assert server.ask("question", question["settings"]) == question


def test_the_command_works_in_a_shell(server):
    question = server.ask("question", MAZE | SETTINGS[4])
    line = question["command"].replace("maze-test", shlex.join(COMMAND), 1)
    assert subprocess.check_output(["sh", "-c", line], encoding="utf-8")[:-1] == question["prompt"]


def test_the_call_names_only_what_it_must(server):
    assert 'load_task("maze", scenario="success")' in server.ask("question", MAZE)["python"]
    assert 'load_task("maze", moves=20)' in server.ask("question", MAZE | {"moves": "20"})["python"]


@pytest.mark.parametrize("name", list_tasks())
def test_the_key_is_sent_only_when_it_is_asked_for(server, name):
    more = {"moves": 20, "checkpoints": 5} if name == "maze" else {}
    settings = {"task": name, "seed": "3"} | {key: str(value) for key, value in more.items()}
    item = load_task(name, **more).item(3)
    question = server.ask("question", settings)
    assert question.pop("prompt") == item.prompt
    shown = {"settings", "resolved", "command", "python", "id", "entry", "blanks", "map"}
    assert set(question) == shown | {"multiTurn", "controls", "images", "draft"}
    assert question["draft"] in item.prompt
    if name in ("pacman-build", "pangram"):
        assert question["map"] is None
    else:
        assert not any(question["map"][part] for part in ("route", "guide", "faults", "crosses"))

    wrong = '<answer>{"finalPosition": "A1", "checkpoints": {"5": "A1"}}</answer>'
    for replies in ([], [""], ["<answer>null</answer>"], ["<answer>U</answer>"], [wrong]):
        scored = server.ask("score", settings, replies=replies)
        assert scored.pop("replay", None) is None
        assert set(scored) == {"score"}
        assert set(scored["score"]) == {"status", "correct", "reward", "metrics", "fields", "notes"}
        assert all(set(field) == {"name", "given", "right"} for field in scored["score"]["fields"])
        assert item.answer[8:-9] not in json.dumps(scored).replace(r"\n", "\n")

    right = [turn.answer for turn in task_class(name).work_out_turns(item)]
    told = server.ask("answer", settings, replies=right)
    assert told["score"]["correct"]
    assert told["score"]["explanation"] == load_task(name).score(item, right).explain()
    assert bool(told["replay"]) == (name != "pangram")


@pytest.mark.parametrize("fade", [False, True])
def test_the_page_gets_no_more_of_a_hidden_maze_than_is_known(server, fade):
    task = load_task("maze-explore", fade=fade)
    settings = {"task": "maze-explore", "fade": str(fade)}
    episode = task.episode(task.item(1))
    for turn in task.work_out_turns(episode.item)[:4]:
        episode.step(turn.answer)
    scene, width = episode.scene(), task.options["cols"]
    opening = server.ask("question", settings)["map"]
    played = server.ask("play", settings, replies=episode.replies)
    assert played.keys() == {"observations", "map", "done"}
    assert played["observations"] == episode.observations
    later = {*scene.seen_at_first, *(cell for turn in scene.turns for cell in turn.revealed)}
    faded = {cell for turn in scene.turns for cell in turn.faded}
    assert bool(faded) == fade
    for shown, seen in ((opening, scene.seen_at_first), (played["map"], later - faded)):
        cells = {row * width + col for row, col in seen}
        runs = zip(*(shown["walls"][at::3] for at in range(3)), strict=True)
        walls = {row * width + col for row, *ends in runs for col in range(*ends)}
        assert walls <= cells == set(shown["seenAtFirst"])
        assert {mark[0] for mark in shown["marks"]} <= cells
        assert not shown["route"]
        assert len(cells) < width**2 / 2


def test_a_blank_field_stands_for_its_default_even_where_items_do_not_store_it(server):
    assert server.ask("question", {"task": "pacman-path"})["resolved"]["map_format"] == "grid"


def test_a_person_gets_a_blank_for_every_leg_or_a_box_for_all(server):
    question = server.ask("question", {"task": "maze-track", "difficulty": "15"})
    assert question["blanks"][-1]["path"][0] == f"leg {question['resolved']['legs']}"
    assert server.ask("question", {"task": "maze-track", "legs": "100"})["entry"] == "text"


def test_a_board_without_given_cells_starts_from_its_outer_walls(server):
    settings = {"task": "pacman-build", "rows": "7", "cols": "8", "exact": "false"}
    draft = server.ask("question", settings)["draft"]
    assert draft.split("\n") == ["########", *["#      #"] * 5, "########"]


def test_a_pangrams_answer_comes_with_its_steps(server):
    task = load_task("pangram", language="zh")
    steps = server.ask("answer", {"task": "pangram", "language": "zh"})["solution"]
    assert task.solution(task.item(1)).startswith(steps)
    assert task.item(1).metadata["word"] in steps


def test_the_reader_can_be_strict(server):
    settings, item = {"task": "pacman-path"}, load_task("pacman-path").item(1)
    unclosed = item.answer.removesuffix("</answer>")
    assert server.ask("score", settings, replies=[unclosed])["score"]["correct"]
    assert not server.ask("score", settings, replies=[unclosed], reader="strict")["score"][
        "correct"
    ]


@pytest.mark.parametrize("name", list_tasks())
def test_any_reply_gets_a_score(server, name):
    odd = "<answer>\ud800\x00 1e999\n##\n#\ud800</answer>"
    huge = '<answer>{"health": 1e999, "keys": NaN, "finalPosition": "\\ud800"}</answer>'
    for reply in (odd, huge, "<answer>" + "#" * 400 + "\n#" * 400 + "</answer>"):
        for what in ("score", "answer"):
            assert not server.ask(what, {"task": name}, replies=[reply])["score"]["correct"]


@pytest.mark.parametrize(("name", "option"), FILE_OPTIONS, ids=lambda o: getattr(o, "name", o))
def test_no_request_can_name_a_file(server, tmp_path, name, option):
    (file := tmp_path / "own.txt").write_text("the quick brown fox jumps over the lazy dog\n")
    for spelling in (option.name, option.json_key, option.flags[0][2:]):
        for what in ("question", "score", "answer"):
            refusal = server.ask(what, {"task": name, spelling: str(file)}, 400)
            assert refusal["error"].startswith(f"{option.name} reads a file")
    assert f'"name":"{option.name}"' not in server.request("GET", "/")[1]


@pytest.mark.parametrize(
    ("settings", "setting", "words"),
    [
        ({"rows": "203"}, "rows", "from 7 to 201 in the playground"),
        ({"moves": "10001"}, "moves", "to 10,000 in the playground"),
        ({"task": "pacman-build", "cols": "202"}, "cols", "to 201 in the playground"),
        ({"task": "maze-track", "difficulty": "31"}, None, "to 10,000 in the playground"),
        ({"task": "pangram", "number": "5001"}, "number", "to 5,000 in the playground"),
        ({"trap_damages": "1," * 501}, "trap_damages", "up to 1,000 characters"),
        ({"task": "maze-track", "map_format": "image", "rows": "40"}, None, "39 by 39"),
        ({"seed": "-1"}, "seed", "an integer from 0"),
        ({"braid": "nan"}, "braid", "a number from 0 to 1"),
        ({"task": "mase"}, "task", "did you mean maze"),
        ({"profile": "extreme", "chests": "400"}, None, "up to 1,000,000 characters"),
        ({"movs": "20"}, None, "did you mean moves"),
        ({"revision": "9"}, None, "no revision 9"),
        ({"doors": "1", "doorCount": "2"}, None, "given twice"),
        ({"moves": "20", "scenario": "success"}, None, "belongs to the scenario wander"),
        ({"min_distance": "110", "max_attempts": "1"}, None, "distance"),
    ],
)
def test_bad_settings_are_named(server, settings, setting, words):
    refusal = server.ask("question", MAZE | settings, 400)
    assert words in refusal["error"]
    assert refusal.get("setting") == setting


def test_the_longest_walk_has_a_replay(server):
    replay = server.ask("answer", MAZE | {"moves": "10000", "rows": "201", "cols": "201"})["replay"]
    assert len(replay["route"]["moves"]) == 10_000


def test_the_catalogues_cover_the_same_words_and_every_option():
    def keys(table):
        return {key: keys(value) if type(value) is dict else None for key, value in table.items()}

    apart = dict.fromkeys(("options", "names", "errors"))
    for language in CATALOGUES.languages:
        words = CATALOGUES[language]
        assert keys(words | apart) == keys(CATALOGUES["en"] | apart)
        for name in list_tasks():
            task, form = load_task(name), task_class(name).form(language)
            labels = words["options"] | form.options
            assert form.title
            assert form.about
            # English takes its help from the declarations.
            lengths = {len(labels[option.name]) for option in offered_options(type(task))}
            assert lengths == {1 if language == "en" else 2}
            metrics = task.score(task.item(1), "").metrics
            assert metrics.keys() <= (words["names"] | form.names).keys()
