"""Reads the user's lists of words and of pangrams, as the values of two options.

Every item repeats its options, and must be made again from them. So a short file resolves to its
entries, and a long one to its path with a digest, which a changed file does not match.
"""

from __future__ import annotations

import json
import os
import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping, Set
from typing import Any

from maze_test._core import PANGRAM_MAX_LETTERS, pangram_check
from maze_test._util.files import STDIN, read_text
from maze_test.errors import InputError, OptionError
from maze_test.task.options import Kind, describe

_MOST_FILE_CHARACTERS = 32 * 2**20
_MOST_STORED_CHARACTERS = 32_000
_MOST_WORDS_NAMED = 5
# Any word of a table can be the right token, and a reply gives up with this one.
_GIVING_UP = "null"
_PIN = re.compile(r"(.+)#sha256=([0-9a-f]{64})", re.DOTALL)

Cleaner = Callable[[Iterable[str], str, str], list[str]]
"""Cleans entries and drops repeats. Its messages name their source and unit (`line` or `entry`)."""


class PinnedFile(str):
    """The text `PATH#sha256=DIGEST`, which also carries the file's clean lines through a pickle."""

    text: str


class ListFile(Kind):
    metavar = "FILE"
    reads_files = True

    def __init__(self, entries: str, clean: Cleaner) -> None:
        self.allowed = f"a file's path or a list of {entries}"
        self._entries, self._clean = entries, clean

    def check(self, value: Any) -> list[str] | PinnedFile:
        if isinstance(value, PinnedFile):
            return value
        if isinstance(value, (str, os.PathLike)):
            return self._read(os.fsdecode(value))
        if isinstance(value, (Set, Mapping, bytes)) or not hasattr(value, "__len__"):
            raise ValueError
        return self._cleaned(_texts(value, "the list"), "the list", "entry")

    def _read(self, reference: str) -> list[str] | PinnedFile:
        from hashlib import sha256

        pin = _PIN.fullmatch(reference)
        path = pin[1] if pin else reference
        try:
            text = read_text(path, _MOST_FILE_CHARACTERS)
        except InputError as fault:
            raise UnusableListError(str(fault)) from None
        if text.lstrip().startswith(("[", "{")):
            entries = self._cleaned(_json_texts(text, path), path, "entry")
        else:
            entries = self._cleaned(text.split("\n"), path, "line")
        text = "\n".join(entries)
        digest = sha256(text.encode()).hexdigest()
        if pin and pin[2] != digest:
            raise UnusableListError(
                f"{path} no longer has the {self._entries} that these options name"
            )
        can_be_read_again = path != STDIN and os.path.isfile(path)
        if len(text) <= _MOST_STORED_CHARACTERS or not can_be_read_again:
            return entries
        pinned = PinnedFile(f"{path}#sha256={digest}")
        pinned.text = text
        return pinned

    def _cleaned(self, entries: Iterable[str], source: str, unit: str) -> list[str]:
        if clean := self._clean(entries, source, unit):
            return clean
        raise UnusableListError(f"{source} has no usable {self._entries}")


class UnusableListError(InputError, OptionError):
    """A list that cannot be read is also an option's bad value."""


def as_lines(value: list[str] | PinnedFile | None) -> str:
    """Join a checked list into lines, as the core takes it."""
    return value.text if isinstance(value, PinnedFile) else "\n".join(value or ())


def _json_texts(text: str, path: str) -> list[str]:
    try:
        value = json.loads(text)
    except (ValueError, RecursionError) as fault:
        raise UnusableListError(
            f"{path} starts like JSON, but cannot be read as JSON: {fault}"
        ) from None
    if not isinstance(value, list):
        raise UnusableListError(f"{path} holds a JSON object, not an array")
    return _texts(value, path)


def _texts(values: Iterable[object], source: str) -> list[str]:
    texts = []
    for number, value in enumerate(values, 1):
        if not isinstance(value, str):
            raise UnusableListError(f"{source}, entry {number}: {describe(value)} is not text")
        texts.append(value)
    return texts


def clean_words(entries: Iterable[str], source: str, unit: str) -> list[str]:
    """Keep the words of a to z, in lower case. Any other entry is named in a warning."""
    words: dict[str, None] = {}
    left_out: dict[str, int] = {}
    for number, entry in enumerate(entries, 1):
        word = entry.strip().lower()
        if not word.isascii():
            word = _visible(word).strip()
        is_word = word.isascii() and word.isalpha() and len(word) <= PANGRAM_MAX_LETTERS
        if is_word and word != _GIVING_UP:
            words[word] = None
        elif word:
            left_out.setdefault(entry.strip(), number)
    if left_out:
        _warn_of(left_out, source, unit)
    return list(words)


def _visible(text: str) -> str:
    """Drop the invisible marks that joined files and web pages leave, and narrow wide letters."""
    return unicodedata.normalize("NFKC", re.sub("[\u00ad\u200b-\u200f\u2060\ufeff]", "", text))


def _warn_of(left_out: dict[str, int], source: str, unit: str) -> None:
    import logging

    first = list(left_out.items())[:_MOST_WORDS_NAMED]
    named = ", ".join(f"{describe(entry)} ({unit} {number})" for entry, number in first)
    more = len(left_out) - len(first)
    logging.getLogger("maze_test").warning(
        f"Left out of {source}, since a word is 1 to {PANGRAM_MAX_LETTERS} of the letters "
        f"a to z, and not {_GIVING_UP}: {named}{f' and {more:,} more' if more else ''}."
    )


def clean_pangrams(entries: Iterable[str], source: str, unit: str) -> list[str]:
    """Reduce each pangram to lower-case words without accents or punctuation, and check it."""
    pangrams: dict[str, None] = {}
    for number, entry in enumerate(entries, 1):
        text = unicodedata.normalize("NFD", _visible(entry).casefold())
        # An accent or an apostrophe does not end a word.
        sentence = " ".join(re.findall(r"[^\W_]+", re.sub("[\u0300-\u036f'‘’ʼ]", "", text)))
        if not sentence or sentence in pangrams:
            continue
        try:
            pangram_check(sentence)
            if _GIVING_UP in sentence.split():
                raise OptionError(f"it has the word {_GIVING_UP}, with which a reply gives up")
        except OptionError as fault:
            named = f"{source}, {unit} {number}: {describe(entry.strip())}"
            raise UnusableListError(f"{named} is no usable pangram: {fault}") from None
        pangrams[sentence] = None
    return list(pangrams)
