"""`maze-test show`: draws a maze or a board, or writes its replay."""

from __future__ import annotations

import argparse
import os
import shutil
import sys
from dataclasses import replace
from pathlib import Path

from maze_test._util.disk import whole_file
from maze_test._util.files import read_text
from maze_test._util.terminal import printable
from maze_test.cli._output import print_json, tell
from maze_test.cli._parser import Parser, one_trial_task, reply_flags
from maze_test.errors import InputError, OptionError
from maze_test.pictures import scene_of, text_of, trial_page
from maze_test.task import Score
from maze_test.task.drawing import check_size, png_of, svg_of
from maze_test.task.options import READER, Choice, Option, describe
from maze_test.task.scene import Scene

_EXAMPLES = (
    "maze-test show --task maze-track --moves 20 --route",
    "maze-test show --task maze-track --seed 42 --reply reply.txt -o replay.html",
    "maze-test show --task pacman-path --seed 7 -o board.png",
    "maze-test show --task maze --profile advanced-rules --route -o maze.svg",
)
_COLOR = Option("color", Choice("auto", "always", "never"), "auto", "when to print in colour")
_KINDS = {".svg": "svg", ".png": "png", ".html": "html", ".htm": "html"}


def run(argv: list[str]) -> int:
    parser = Parser("show", "Draw the map of the question with the same options.", _EXAMPLES)
    parser.add_argument(
        "-o", "--output", metavar="FILE", help="write a picture (.svg, .png) or a replay (.html)"
    )
    parser.add_argument(
        "--route", action="store_true", help="draw the route, which reveals the answer"
    )
    parser.group("a reply").add_argument(
        *reply_flags(argv), metavar="FILE", help="mark where this reply went wrong; - reads stdin"
    )
    parser.add_option(READER, group="a reply")
    parser.add_option(_COLOR)
    parser.add_json()
    parser.add_one_trial(argv)
    args = parser.parse(argv)
    kind, task = _kind_of(args.output), one_trial_task(args)
    check_size(task.options)
    reply = None if args.reply is None else read_text(args.reply)
    item = task.item(args.seed)
    # A PNG is painted without fonts, in Latin letters only.
    drawn = replace(item, options=item.options | {"language": "en"}) if kind == "png" else item
    scene = scene_of(drawn, reply, args.reader)
    if scene is None and (reply is None or scene_of(item) is None):
        raise OptionError(f"the task {task.name} has no map to draw")
    score = None if reply is None else task.score(item, reply, reader=args.reader)
    with_route = args.route or reply is not None

    if kind == "html":
        _write(args, kind, trial_page(item, scene, reply, score).encode())
    elif scene is None:
        raise InputError("the reply holds no board that can be drawn")
    elif kind == "svg":
        _write(args, kind, svg_of(scene, with_route).encode())
    elif kind == "png":
        _write(args, kind, png_of(scene, with_route))
    else:
        _print(args, scene, with_route, score)
    return 0


def _kind_of(output: str | None) -> str:
    if output is None:
        return "text"
    if kind := _KINDS.get(Path(output).suffix.lower()):
        return kind
    raise OptionError(f"-o takes a name that ends in .svg, .png or .html, not {describe(output)}")


def _write(args: argparse.Namespace, kind: str, content: bytes) -> None:
    path = Path(args.output)
    if args.reply and path.exists() and Path(args.reply).exists() and path.samefile(args.reply):
        raise OptionError(f"{path} is the reply: give -o another name")
    with whole_file(path) as file:
        file.write(content)
    if args.format == "json":
        print_json({"output": args.output, "format": kind, "bytes": len(content)})
    else:
        tell(f"Wrote {path}")


def _print(args: argparse.Namespace, scene: Scene, with_route: bool, score: Score | None) -> None:
    if args.format == "json":
        lines = text_of(scene, with_route).split("\n")
        print_json({"lines": lines} | ({"score": score.to_dict()} if score else {}))
        return
    width = shutil.get_terminal_size().columns if sys.stdout.isatty() else None
    colour = _has_colour() if args.color == "auto" else args.color == "always"
    print(text_of(scene, with_route, colour, width))
    if score:
        print(f"\n{printable(score.explain())}")


def _has_colour() -> bool:
    if os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb":
        return False
    # Windows' old console prints escapes as text, and sets neither variable.
    understood = os.name != "nt" or "WT_SESSION" in os.environ or "TERM" in os.environ
    return bool(os.environ.get("FORCE_COLOR")) or (sys.stdout.isatty() and understood)
