"""Judges a reply."""

from __future__ import annotations

import re
from functools import cache, partial

from maze_test.pangram._key import Key, read_key
from maze_test.pangram._options import CATALOGUES
from maze_test.pangram._prompt import encode
from maze_test.replies import Token, read_answer, strip_markup
from maze_test.task import FieldScore, Item, Score

_MOST_CHARACTERS_KEPT = 200
_LONGEST_ATTEMPT = 2000
_PLACEHOLDERS = ("none", "n/a", "masked", "redacted")
"""What a provider or a log puts in place of a reply."""


def score_reply(item: Item, reply: str, strict: bool) -> Score:
    key = read_key(item)
    # A prompt that asks for no form cannot insist on the block.
    has_form = "HARD_SCHEMA" not in key.features
    shape = Token(
        names=_words("names"),
        glossary=_words("glossary"),
        subject=key.word,
        fits=partial(_is_attempt, key),
        needs_block=has_form,
    )
    answer = read_answer(reply, item.prompt, shape, strict)
    if (given := answer.value) is None:
        field = FieldScore(key.token, None, False)
        return Score(answer.status, False, 0.0, {"novel": 0.0}, {"token": field})
    token = _token_meant(given, key, either_form=not has_form)
    right = token is not None
    metrics = {"novel": float(right and token != key.token)}
    # A lone surrogate would keep the score from being written to a file.
    kept = token or given[:_MOST_CHARACTERS_KEPT].encode(errors="replace").decode()
    field = FieldScore(token or key.token, kept, right)
    if not right and not _is_attempt(key, given, answer.form in ("block", "tagged", "boxed")):
        return Score("no-answer", False, 0.0, metrics, {"token": field}, _notes(item, "no_attempt"))
    notes = () if right else _notes(item, _why_wrong(given, key))
    return Score("complete", right, float(right), metrics, {"token": field}, notes)


@cache
def _words(entry: str) -> tuple[str, ...]:
    """Collect the words with which a reply in any language names or explains its token."""
    return tuple(it for code in CATALOGUES.languages for it in CATALOGUES[code]["reading"][entry])


def _is_attempt(key: Key, given: str, is_marked: bool = False) -> bool:
    """Tell whether a text is meant as an answer, unlike "no idea" or a line of working."""
    given = given[:_LONGEST_ATTEMPT].lower()
    if not re.search("[a-z0-9]", given) or given.strip("[]") in _PLACEHOLDERS:
        return False
    if is_marked:
        return True
    most_words = 2 if {"MULTIZE_TOKENS", "PARTIAL_REASONING"} & set(key.features) else 1
    offers = re.split(r"\bor\b|[,/(或]", given)
    if all(len(re.findall(r"[^\W\d]+", it)) <= most_words for it in offers):
        return True
    tokens = f"{key.before} {key.after}"
    known = f"{key.sentence} {tokens} {encode(tokens, key.encoding)}".lower().split()
    return 2 * len(set(given.split()) & set(known)) >= len(tokens.split())


def _token_meant(given: str, key: Key, either_form: bool) -> str | None:
    """Find the right token that `given` is, or that it completes the sentence with."""
    if given in key.accepted:
        return given
    # The prompt may show the sentence without spaces, and with brackets round the gap.
    squeezed = re.sub(r"[\s\[\]]", "", given)
    before, after = (encode(side, key.encoding) for side in (key.before, key.after))
    for token in key.accepted:
        encoded = encode(token, key.encoding)
        sentences = (
            key.before + token + key.after,
            before + token + after,
            before + encoded + after,
        )
        if any(squeezed == sentence.replace(" ", "") for sentence in sentences):
            return token
        if either_form and key.encoding and squeezed == encoded.replace(" ", ""):
            return token
    return None


def _notes(item: Item, reason: str | None) -> tuple[str, ...]:
    return (CATALOGUES[item.options.get("language")]["notes"][reason],) if reason else ()


def _why_wrong(given: str, key: Key) -> str | None:
    if given.lower() in key.accepted:
        return "case"
    if strip_markup(given) in key.accepted:
        return "markup"
    if given.lower() == key.word:
        return "plain_word"
    if any(given == encode(token, key.encoding) for token in key.accepted):
        return "encoded"
    if any(given in token.split() for token in key.accepted):
        return "one_word"
    return None
