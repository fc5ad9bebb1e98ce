"""`maze-test play`: lets a person play an item of any task, seeing only what a model would."""

from __future__ import annotations

import io
import secrets
import sys
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Generator, Iterator, Mapping
from contextlib import closing
from itertools import takewhile

from maze_test._util.terminal import key_presses, printable, reads_keys
from maze_test.cli._output import print_json, tell
from maze_test.cli._parser import Parser, one_trial_task
from maze_test.task import Episode
from maze_test.task.options import READER, SEED

_EXAMPLES = (
    "maze-test play",
    "maze-test play --seed 7 --difficulty 2 --lang zh",
    "maze-test play --task pacman-path --seed 7",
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

    def show(text: str) -> None:
        if args.format == "text":
            print(f"{printable(text)}\n", flush=True)
        elif at_terminal:  # stdout is kept for the JSON
            tell(f"{text}\n")

    show(episode.item.prompt)
    controls = _controls(episode) if at_terminal and not args.typed and reads_keys() else {}
    if controls:
        replies = _pressed(controls)
    else:
        replies = _lines(at_terminal) if task.multi_turn else _one_reply(at_terminal)
    with closing(replies):
        for reply in replies:
            if observation := episode.step(reply).observation:
                show(observation)
            if episode.done:
                break
    if task.multi_turn and not episode.done:
        tell("The episode is not over. This is what it has earned so far.")
    if args.format == "json":
        print_json(_as_json(episode))
    else:
        print(printable(episode.score().explain()))
    return 0


def _controls(episode: Episode) -> dict[str, str]:
    scene = episode.scene()
    return dict(scene.controls) if scene else {}


def _pressed(controls: Mapping[str, str]) -> Generator[str, None, None]:
    with key_presses() as keys:
        tell("Move with the arrow keys, and press q to stop.")
        for key in keys:
            if key in _QUIT_KEYS:
                return
            if key in controls:
                yield controls[key]


def _lines(at_terminal: bool) -> Generator[str, None, None]:
    if at_terminal:
        tell("Type one reply a line, and press Ctrl-D to stop.")
    yield from (line.strip() for line in _input() if line.strip())


def _one_reply(at_terminal: bool) -> Generator[str, None, None]:
    if at_terminal:
        tell("Type your reply, and then an empty line.")
    yield "".join(takewhile(str.strip, _input()) if at_terminal else _input())


def _input() -> Iterator[str]:
    """Lines of standard input as they arrive, in whichever encoding a shell pipes them."""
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
