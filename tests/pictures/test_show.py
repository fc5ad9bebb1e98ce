"""The command."""

import json
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from PIL import Image

from maze_test.cli import main
from tests.command import COMMAND
from tests.pictures.cases import ESCAPES, WANDER, block, flags, wander, wrong_reply

DOCS = Path(__file__).parents[2] / "docs"


@pytest.fixture
def show(tmp_path, monkeypatch, capsys):
    """Gives what the command prints, or its message where it must fail."""
    monkeypatch.chdir(tmp_path)
    for name in ("NO_COLOR", "FORCE_COLOR", "TERM"):
        monkeypatch.delenv(name, raising=False)

    def show(*args, fails=False):
        status = main(["show", *args])
        out, err = capsys.readouterr()
        assert status == fails, err
        return err if fails else out

    return show


def test_the_manuals_picture_is_what_its_command_gives(show):
    page = (DOCS / "pictures.md").read_text(encoding="utf-8")
    commands = [shlex.split(line) for line in re.findall(r"^maze-test show (.*)", page, re.M)]
    show(*next(command for command in commands if "track.svg" in command))
    assert Path("track.svg").read_bytes() == (DOCS / "images/track.svg").read_bytes()


def test_the_map_is_that_of_the_question_with_the_same_options(show, capsys):
    main(["question", "--task", "pacman-path", "--seed", "9"])
    board = capsys.readouterr().out.split("```\n")[1].splitlines()
    lines = show("--task", "pacman-path", "--seed", "9").split("\n\n")[0].split("\n")
    assert [line[3::2].replace("█", "#") for line in lines[-len(board) :]] == board


def test_a_file_is_written_by_its_extension_in_any_case(show):
    told = json.loads(show("-o", "迷宫 1.PNG", "--json"))
    assert told == {"output": "迷宫 1.PNG", "format": "png", "bytes": os.path.getsize("迷宫 1.PNG")}
    with Image.open("迷宫 1.PNG") as image:
        assert image.format == "PNG"
    assert show("--lang", "zh", "-o", "zh.png") == show("-o", "a.htm") == ""
    assert Path("zh.png").read_bytes() == Path("迷宫 1.PNG").read_bytes(), "its legend is English"
    assert Path("a.htm").read_bytes().startswith(b"<!doctype html>")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_reply_is_marked_and_explained(show, encoding):
    Path("reply.txt").write_text(f"Hm.\n{wrong_reply(wander())}\n", encoding, newline="\r\n")
    args = ["--seed=42", *flags(WANDER), "--reply", "reply.txt"]
    text = show(*args)
    assert " 1 X ██" in text
    assert "after move 80" in text
    told = json.loads(show(*args, "--json"))
    assert text.startswith("\n".join(told["lines"]))
    assert told["score"]["firstError"]["firstWrong"]["given"] == "A1"


@pytest.mark.parametrize(
    ("task", "answer"),
    [
        ("maze", {"finalPosition": ESCAPES, "health": ESCAPES}),
        ("pacman-path", f"RR{ESCAPES}"),
        ("pacman-build", f"\n{'#' * 20}\n#P{ESCAPES}#\n{'#' * 20}\n"),
    ],
)
def test_a_replys_escapes_never_reach_the_terminal(show, task, answer):
    Path("reply.txt").write_text(ESCAPES + block(answer), "utf-8")
    text = show("--task", task, "--reply", "reply.txt")
    assert "Not correct" in text
    assert text.replace("\n", "").isprintable()


@pytest.mark.parametrize(
    ("args", "message"),
    [
        ("-o maze.jpg", "ends in .svg, .png or .html"),
        ("-o missing/maze.svg", "missing/maze.svg: No such file"),
        ("--reply missing.txt -o maze.svg", "cannot read missing.txt"),
        ("--task pangram", "pangram has no map"),
        ("--task pangram --reply reply.html -o page.html", "pangram has no map"),
        ("--task pacman-build --board reply.html", "holds no board"),
        ("--reply reply.html -o ./reply.html", "is the reply"),
        ("--rows 2001 --cols 2001 -o maze.png", "up to 1,002,001 cells"),
    ],
)
def test_a_refusal_names_its_cause_and_writes_nothing(show, args, message):
    Path("reply.html").write_text("kept")
    assert message in show(*args.split(), fails=True).replace("\\", "/")
    assert {path.name: path.read_text() for path in Path().iterdir()} == {"reply.html": "kept"}


def test_a_pipe_gets_colour_only_when_it_is_asked_for(show, monkeypatch):
    assert "\x1b" not in show()
    assert "\x1b" in show("--color", "always")
    monkeypatch.setenv("FORCE_COLOR", "1")
    assert "\x1b" in show()
    assert "\x1b" not in show("--color", "never")
    monkeypatch.setenv("NO_COLOR", "1")
    assert "\x1b" not in show()


@pytest.mark.skipif(os.name == "nt", reason="needs a pseudo-terminal")
def test_a_terminal_gets_colour_and_lines_that_fit():
    ours, theirs = os.openpty()
    environment = os.environ | {"TERM": "xterm", "COLUMNS": "40", "NO_COLOR": ""}
    with subprocess.Popen([*COMMAND, "show", "--cols=31"], stdout=theirs, env=environment):
        os.close(theirs)
        with open(ours, encoding="utf-8") as terminal:
            lines = [terminal.readline() for _ in range(35)]
    plain = [re.sub(r"\x1b\[[\d;]*m", "", line) for line in lines]
    assert plain != lines
    assert max(len(line.rstrip("\n")) for line in plain) == 39


@pytest.mark.parametrize(
    ("command", "unwanted"), [("question", "pictures|_scene"), ("show", "numpy|starlette")]
)
def test_a_command_does_not_import_what_it_does_not_use(command, unwanted):
    code = f"import sys, maze_test.cli as c; c.main([{command!r}]); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code]).splitlines()[-1].decode()
    assert f"maze_test.cli.{command}" in modules
    assert not re.findall(unwanted, modules)
