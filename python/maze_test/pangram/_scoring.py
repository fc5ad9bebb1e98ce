"""Reads the token out of a reply, and judges it."""

from __future__ import annotations

import json
import re

from maze_test.pangram._ciphers import encode
from maze_test.pangram._key import Key, read_key
from maze_test.replies import FinalAnswer, final_answer, undress
from maze_test.task import FieldScore, Item, Score, Status

_LABEL = re.compile(
    r"(?:(?:so|thus|therefore|hence),? )?(?:(?:the|my) )?(?:(?:final|missing|correct|right) )?"
    r"(?:answer|token)[*_]*(?: ?[:=]| is\b:?)(?:\*\*|__)?"
    r"|(?:所以|因此)?,?(?:最终|缺失的|正确的?)?(?:答案|代号)[*_]*(?::|[是为]:?)(?:\*\*|__)?",
    re.IGNORECASE,
)
_JSON_KEYS = ("answer", "token")
_MOST_CHARACTERS_KEPT = 200


def score_reply(item: Item, reply: str, strict: bool) -> Score:
    key = read_key(item)
    # A prompt that asks for no form cannot insist on the block.
    has_form = "HARD_SCHEMA" not in key.features
    found = final_answer(reply, item.prompt, strict and has_form)
    if found.form == "abstained" and "null" in key.accepted:
        found = FinalAnswer("block", "null")
    if found.form in ("abstained", "none"):
        return _unanswered(key, "abstained" if found.form == "abstained" else "no-answer")
    if strict and found.form not in ("block", "text"):
        return _unanswered(key, "no-answer")
    given = _strict_value(found) if strict else _lenient_value(found)
    if not given:
        return _unanswered(key, "no-answer")
    token = _token_meant(given, key, either_form=not has_form)
    right = token is not None
    metrics = {"novel": float(right and token != key.token)}
    field = FieldScore(token or key.token, token or given[:_MOST_CHARACTERS_KEPT], right)
    notes = () if right else _why_wrong(given, key)
    return Score("complete", right, float(right), metrics, {"token": field}, notes)


def _unanswered(key: Key, status: Status) -> Score:
    return Score(status, False, 0.0, {"novel": 0.0}, {"token": FieldScore(key.token, None, False)})


def _strict_value(found: FinalAnswer) -> str:
    text = found.text.strip()
    return text.rpartition("\n")[2].strip() if found.form == "text" else text


def _lenient_value(found: FinalAnswer) -> str:
    if found.form == "json":
        return _json_value(found.text)
    text = found.text
    if found.form == "text":
        lines = (line for line in reversed(text.splitlines()) if line.strip(" \t`$*-_"))
        text = next(lines, "")
    return _bare(text)


def _bare(text: str) -> str:
    text = " ".join(undress(text).split())
    label = _LABEL.match(text)
    return undress(text[label.end() :]) if label else text


def _json_value(text: str) -> str:
    """The one token of an object such as {"answer": "fox"}, or else the text, which is wrong."""
    try:
        pairs = json.loads(text, object_pairs_hook=tuple)
        (value,) = {value for name, value in pairs if name.lower() in _JSON_KEYS}
    except (ValueError, TypeError, AttributeError, RecursionError):
        return text
    return _bare(value) if isinstance(value, str) else text


def _token_meant(given: str, key: Key, either_form: bool) -> str | None:
    """The right token that `given` is, or that it completes the sentence with."""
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


def _why_wrong(given: str, key: Key) -> tuple[str, ...]:
    if given.lower() in key.accepted:
        return ("The token must keep its letter case.",)
    if _bare(given) in key.accepted:
        return ("The strict reader takes the token alone, without quotes or other dressing.",)
    if given.lower() == key.word:
        return ("That is the plain word, and its token is wanted.",)
    if any(given == encode(token, key.encoding) for token in key.accepted):
        return ("The token is wanted as the table has it, not passed through the function.",)
    if any(given in token.split() for token in key.accepted):
        return ("That is one word of the token, and the whole token is wanted.",)
    return ()
