"""Reads single key presses from a terminal."""

import os
import re
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec

_ARROWS = {"A": "ArrowUp", "B": "ArrowDown", "C": "ArrowRight", "D": "ArrowLeft"}
_UNFINISHED_ESCAPE = re.compile(r"\x1b(\[[0-9;]*|O)?")


def reads_keys() -> bool:
    """Whether this system's terminals can be read a key at a time. Windows's cannot."""
    return find_spec("termios") is not None


@contextmanager
def key_presses() -> Iterator[Iterator[str]]:
    """The keys pressed at standard input: a character, or an arrow as browsers name it.

    The terminal is put back as it was, also after Ctrl-C or a request to terminate.
    """
    import termios
    import tty

    terminal = sys.stdin.fileno()
    settings = termios.tcgetattr(terminal)
    handlers = {
        signal.SIGTERM: signal.signal(signal.SIGTERM, signal.default_int_handler),
        # A shell resets the terminal while a job is suspended.
        signal.SIGCONT: signal.signal(signal.SIGCONT, lambda *_: tty.setcbreak(terminal)),
    }
    try:
        tty.setcbreak(terminal, termios.TCSADRAIN)
        yield _keys(terminal)
    finally:
        # Flushing keeps keys that were pressed after the end away from the shell.
        termios.tcsetattr(terminal, termios.TCSAFLUSH, settings)
        for number, handler in handlers.items():
            signal.signal(number, handler)


def _keys(terminal: int) -> Iterator[str]:
    pending = ""
    while character := os.read(terminal, 1).decode("latin-1"):
        pending = character if character == "\x1b" else pending + character
        if not _UNFINISHED_ESCAPE.fullmatch(pending):
            yield _ARROWS.get(character, pending) if len(pending) > 2 else character
            pending = ""
