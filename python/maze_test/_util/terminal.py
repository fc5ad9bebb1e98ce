"""What a terminal shows and sends: safe text and its width, a view, a progress bar and keys."""

import os
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TextIO

_CONTROLS = r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
_ARROWS = {"A": "ArrowUp", "B": "ArrowDown", "C": "ArrowRight", "D": "ArrowLeft"}
_UNFINISHED_ESCAPE = r"\x1b(\[[0-9;]*|O)?"


def printable(text: str) -> str:
    """Escape control characters, and what UTF-8 or XML cannot hold, as JSON does."""
    return re.sub(_CONTROLS, lambda found: f"\\u{ord(found[0]):04x}", text)


def one_line(text: str) -> str:
    return printable(text).replace("\n", "\\n").replace("\t", "\\t")


def display_width(text: str) -> int:
    """Count a text's columns: two for a Chinese character, and none for a combining mark."""
    if text.isascii():  # spares the command the library's tables
        return len(text)
    from wcwidth import wcswidth

    return wcswidth(one_line(text))


class Redrawn:
    """A text that takes the place of the one before it. Off a terminal, it follows it."""

    def __init__(self, stream: TextIO) -> None:
        self._stream, self._shown = stream, ""

    def show(self, text: str) -> None:
        erase = ""
        if self._shown and self._stream.isatty() and os.environ.get("TERM") != "dumb":
            columns = os.get_terminal_size(self._stream.fileno()).columns or 80
            rows = sum(-(-display_width(line) // columns) or 1 for line in self._shown.split("\n"))
            erase = f"\r\x1b[{rows}A\x1b[J"
        self._shown = f"{printable(text)}\n"
        print(erase + self._shown, file=self._stream, flush=True)


@contextmanager
def progress_bar(
    total: int | None, unit: str, *, done: int = 0, show: bool = True
) -> Iterator[Callable[..., object]]:
    """Show a bar, and give a function that adds to its count and may set a remark after it.

    `done` is what an earlier run finished.
    """
    watched = sys.stderr is not None and (sys.stderr.isatty() or "ipykernel" in sys.modules)
    if not (show and watched):
        yield lambda *_: None
        return
    from tqdm import tqdm

    with tqdm(total=total, initial=done, unit=f" {unit}", dynamic_ncols=True, leave=False) as bar:

        def advance(count: int, remark: str = "") -> None:
            bar.set_postfix_str(remark, refresh=False)
            bar.update(count)

        bar.miniters, bar.dynamic_miniters = 0, False  # a remark changes while the count stands
        yield advance


def reads_keys() -> bool:
    """Check whether this system's terminals can be read a key at a time. Windows's cannot."""
    return sys.platform != "win32"


@contextmanager
def key_presses() -> Iterator[Iterator[str]]:
    """Read the keys pressed at standard input: a character, or an arrow as browsers name it.

    The terminal is put back as it was, also after Ctrl-C or a request to terminate.
    """
    import signal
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
        if not re.fullmatch(_UNFINISHED_ESCAPE, pending):
            yield _ARROWS.get(character, pending) if len(pending) > 2 else character
            pending = ""
