"""The functions that disguise letters. Each has a name, which an item's metadata keeps."""

from functools import cache
from string import ascii_lowercase, ascii_uppercase

BINARY = "binary"
COMMONEST_FIRST = "etaoinshrdlcumwfgypbvkjxqz"
"""The letters by their frequency in English."""


def rotation_name(places: int) -> str:
    return f"rot{places}"


ENCODINGS = (BINARY, *map(rotation_name, range(1, 26)))


def encode(text: str, encoding: str | None) -> str:
    """Only the letters a to z and A to Z change, and none does without an `encoding`."""
    return text.translate(_table(encoding)) if encoding else text


@cache
def _table(encoding: str) -> dict[int, str]:
    if encoding == BINARY:
        return {ord(letter): f"{ord(letter):08b}" for letter in ascii_lowercase + ascii_uppercase}
    places = ENCODINGS.index(encoding)
    return {
        ord(letter): alphabet[(index + places) % 26]
        for alphabet in (ascii_lowercase, ascii_uppercase)
        for index, letter in enumerate(alphabet)
    }
