"""The words of every language at once, since a model may answer in any of them."""

import re
from collections.abc import Iterable
from functools import cache
from typing import Any

from maze_test._util.catalogue import Catalogues, Translator

_INCLUDES = {
    "hedges": ("choices", "doubts", "corrections"),
    "fresh starts": ("corrections",),
    "answer labels": ("answer keys",),
    "other subjects": ("suppositions",),
}


@cache
def _catalogues() -> list[dict[str, Any]]:
    catalogues = Catalogues(__file__)
    return [catalogues[language] for language in catalogues.languages]


@cache
def words(entry: str) -> list[str]:
    """The words of an entry of `locales`, with those of the entries that it includes."""
    entries = (entry, *_INCLUDES.get(entry, ()))
    return [word for catalogue in _catalogues() for it in entries for word in catalogue[it]]


@cache
def meanings(entry: str) -> dict[str, Any]:
    """What each word of an entry stands for, such as a number or a direction."""
    return {word: it for catalogue in _catalogues() for word, it in catalogue[entry].items()}


@cache
def translator(language: str) -> Translator:
    """Of the readers' own sentences."""
    return Translator(Catalogues(__file__).or_english(language)["errors"])


def lowered(text: str) -> str:
    """In lower case, with every character in its place. Only İ would become two."""
    return text.replace("İ", "I").lower()


def any_of(phrases: Iterable[str]) -> str:
    """A pattern for the longest of the phrases. One in Latin letters must be a whole word."""
    ordered = sorted(set(phrases), key=lambda phrase: (-len(phrase), phrase))
    latin = "|".join(re.escape(it) for it in ordered if it[0].isalpha() and it[0] < "\u0250")
    other = "|".join(re.escape(it) for it in ordered if not (it[0].isalpha() and it[0] < "\u0250"))
    return f"(?:(?<![a-z])(?:{latin or '(?!)'})(?![a-z])|{other or '(?!)'})"


@cache
def pattern(entry: str) -> re.Pattern[str]:
    """Matches the words of an entry in lower-case text."""
    return re.compile(any_of(words(entry)))
