"""`maze-test play`: lets a person play an item of any task, seeing only what a model would."""

from __future__ import annotations

import io
import os
import secrets
import shutil
import sys
import textwrap
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Iterator, Mapping
from itertools import takewhile
from typing import TextIO

from maze_test._util.terminal import Redrawn, key_presses, printable, reads_keys
from maze_test.cli._output import print_json, tell
from maze_test.cli._parser import Parser, one_trial_task
from maze_test.cli.question import write_images
from maze_test.task import Episode
from maze_test.task.options import READER, SEED

_EXAMPLES = (
    "maze-test play",
    "maze-test play --seed 7 --difficulty 2 --lang zh",
    "maze-test play --task pacman-path --seed 7",
    "maze-test play --task maze-track --moves 20 --map-format image",
    "printf 'R R D\\nU\\n' | maze-test play --seed 7 --json",
)
_DEFAULT_TASK = "maze-explore"
_DRAWN_SEEDS = 10**9
_QUIT_KEYS = ("q", "Q", "\x04")


def run(argv: list[str]) -> int:
    parser = Parser(
        "play",
        f"Play an item (by default, of {_DEFAULT_TASK}) and print its score.\n"
        "Use the arrow keys where the task has them, or type one reply per line.\n"
        "For a single question, end your reply with an empty line.",
        _EXAMPLES,
    )
    parser.add_option(
        SEED, default=None, help="the item's seed (default: random; 1 if input is piped)"
    )
    parser.add_argument("--typed", action="store_true", help="type lines instead of arrow keys")
    parser.add_option(READER)
    parser.add_json()
    parser.add_task(argv, default=_DEFAULT_TASK)
    args = parser.parse(argv)
    task, at_terminal = one_trial_task(args), sys.stdin is not None and sys.stdin.isatty()
    if args.seed is None:
        args.seed = secrets.randbelow(_DRAWN_SEEDS) if at_terminal else SEED.default
        tell(f"Seed: {args.seed}")
    episode = task.episode(task.item(args.seed), reader=args.reader)

    # With --json, standard output is kept for the result.
    screen = sys.stdout if args.format == "text" else sys.stderr if at_terminal else io.StringIO()
    scene = episode.scene() if at_terminal and not args.typed and reads_keys() else None
    if scene and scene.controls:
        _play_with_keys(episode, dict(scene.controls), screen)
    else:
        _show_opening(episode, episode.item.prompt, screen)
        for reply in _lines(at_terminal) if task.multi_turn else [_one_reply(at_terminal)]:
            if observation := episode.step(reply).observation:
                _show(observation, screen)
            if episode.done:
                break
    if task.multi_turn and not episode.done:
        tell("The episode is not over. This is what it has earned so far.")
    if args.format == "json":
        print_json(_as_json(episode))
    else:
        print(printable(episode.score().explain()))
    return 0


def _show(text: str, screen: TextIO) -> None:
    """Print a message. At a terminal, a long line of English is broken between its words."""
    lines = printable(text).split("\n")
    if screen.isatty():
        width = shutil.get_terminal_size().columns
        lines = [
            textwrap.fill(line, width, break_on_hyphens=False, break_long_words=False)
            if len(line) > width and line.isascii()
            else line
            for line in lines
        ]
    print(*lines, "", sep="\n", file=screen, flush=True)


def _show_opening(episode: Episode, text: str, screen: TextIO) -> None:
    _show(text, screen)
    for file in write_images(episode.item, None):
        tell(f"The map is the picture in {os.path.abspath(file)}: open it to play.")


def _play_with_keys(episode: Episode, controls: Mapping[str, str], screen: TextIO) -> None:
    """Play with the arrow keys. Each view is drawn in the place of the one before."""
    rules, _, first_view = episode.item.prompt.rpartition("\n\n")
    _show_opening(episode, rules, screen)
    view = Redrawn(screen)
    with key_presses() as keys:
        tell("Move with the arrow keys, and press q to stop.\n")
        view.show(first_view)
        for key in takewhile(lambda key: key not in _QUIT_KEYS, keys):
            if key in controls:
                view.show(episode.step(controls[key]).observation)
            if episode.done:
                break


def _lines(at_terminal: bool) -> Iterator[str]:
    if at_terminal:
        tell("Type one reply a line, and press Ctrl-D to stop.")
    return (line.strip() for line in _input() if line.strip())


def _one_reply(at_terminal: bool) -> str:
    if at_terminal:
        tell("Type your reply, and then an empty line.")
    return "".join(takewhile(str.strip, _input()) if at_terminal else _input())


def _input() -> Iterator[str]:
    """Yield the lines of standard input as they come, in whichever encoding a shell pipes them."""
    with open(0, "rb", closefd=False) as stream:
        wide = stream.peek(2)[:2] in (BOM_UTF16_LE, BOM_UTF16_BE)
        yield from io.TextIOWrapper(stream, "utf-16" if wide else "utf-8-sig", "replace")


def _as_json(episode: Episode) -> dict[str, object]:
    item = episode.item
    turns = zip(episode.replies, episode.observations, strict=True)
    return {
        "kind": "play",
        **{name: getattr(item, name) for name in ("id", "task", "revision", "seed", "options")},
        "prompt": item.prompt,
        "turns": [{"reply": reply, "observation": observation} for reply, observation in turns],
        "done": episode.done,
        "score": episode.score().to_dict(),
    }
