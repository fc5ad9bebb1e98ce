"""Writes a puzzle's key as an item's metadata, and reads it back."""

from __future__ import annotations

from string import ascii_lowercase
from typing import Any, NamedTuple

from maze_test._core import PangramFacts
from maze_test.errors import InputError
from maze_test.pangram._options import CATALOGUES, feature_names
from maze_test.pangram._prompt import ENCODINGS, GAP, encoding_of
from maze_test.task import Item


def metadata_of(facts: PangramFacts) -> dict[str, Any]:
    features, accepted = feature_names(facts.features), facts.accepted
    return {
        "sentence": facts.sentence,
        "word": facts.word,
        "token": accepted[0],
        "accepted": accepted,
        "features": list(features),
        "tokensBefore": facts.before,
        "tokensAfter": facts.after,
        "encoding": encoding_of(facts, features),
    }


class Key(NamedTuple):
    sentence: str
    word: str
    token: str
    before: str
    after: str
    accepted: list[str]
    features: list[str]
    encoding: str | None


def read_key(item: Item) -> Key:
    """Read the key of an item, which may have been stored and damaged."""
    stored = item.metadata
    names = ("sentence", "word", "token", "tokensBefore", "tokensAfter")
    bad = [name for name in names if not isinstance(stored.get(name), str)]
    bad += [name for name in ("accepted", "features") if not _is_texts(stored.get(name))]
    if stored.get("encoding") not in (None, *ENCODINGS):
        bad.append("encoding")
    if bad:
        raise InputError(f"the item's metadata has no usable {', '.join(bad)}")
    sentence, word, token, before, after = (stored[name] for name in names)
    accepted, features = list(stored["accepted"]), list(stored["features"])
    return Key(sentence, word, token, before, after, accepted, features, stored.get("encoding"))


def _is_texts(value: Any) -> bool:
    """Tell whether a value is a list of texts, which a table may give back as an array."""
    is_list = hasattr(value, "__iter__") and not isinstance(value, (str, dict))
    return is_list and all(isinstance(entry, str) for entry in value)


def key_summary(item: Item) -> str:
    """Show the sentence, its missing letters and the answer, in the item's language."""
    key = read_key(item)
    decoded = " ".join(GAP if word == key.word else word for word in key.sentence.split())
    steps = {
        "tokens": f"{key.before} {GAP} {key.after}".strip(),
        "decoded": decoded,
        "missing": ", ".join(letter for letter in ascii_lowercase if letter not in decoded),
        "word": key.word,
        "token": key.token,
        "others": ", ".join(token for token in key.accepted if token != key.token),
    }
    wording = CATALOGUES[item.options.get("language")]["solution"]
    return "\n".join(wording[step].format(text=text) for step, text in steps.items() if text)
