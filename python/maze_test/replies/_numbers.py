"""Whole numbers in digits or in words."""

import re
from functools import cache

from maze_test.replies._vocabulary import meanings, pattern

LARGEST = 2**63 - 1
"""No stored value is larger, so that every table and JSON reader can hold it."""

_DIGITS = r"[-+]?(?:[1-9]\d{0,2}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)?(?:e[-+]?\d+)?"


@cache
def number_pattern() -> str:
    numeral, joiner = pattern("numerals").pattern, pattern("numeral joiners").pattern
    return rf"(?<![a-z\d]){_DIGITS}|{numeral}(?:[ -]?(?:{joiner} )?{numeral})*"


def whole_number(text: str) -> int | None:
    """What a match of `number_pattern` says, unless it is a fraction, too large or ill-formed."""
    return from_digits(text.replace(",", "")) if text[-1].isdecimal() else _from_words(text)


def from_digits(text: str) -> int | None:
    if len(text) < 19 and text.isdecimal():
        return int(text)
    parts = re.fullmatch(r"([-+]?\d{1,30})(?:\.(\d{1,30}))?(?:[eE]([-+]?\d{1,2}))?", text)
    if not parts:
        return None
    # In integers, since a float would round 8.00000000000000001 to 8.
    whole, decimals, exponent = parts.groups("")
    shift = int(exponent or 0) - len(decimals)
    value, fraction = divmod(int(whole + decimals) * 10 ** max(shift, 0), 10 ** max(-shift, 0))
    return None if fraction or abs(value) > LARGEST else int(value)


def _from_words(text: str) -> int | None:
    """Reads `two hundred and one` and `二百零一`, but not `eight nine` or `七八`."""
    values: list[int] = [meanings("numerals")[word] for word in pattern("numerals").findall(text)]
    if len(values) == 1:
        return values[0]
    if not text.isascii():
        # 十 multiplies, unlike "ten", and 一百二 is short for 一百二十.
        if values[-2] >= 100 and values[-1] < 10:
            values.append(values[-2] // 10)
        return _add_up(values, smallest_multiplier=10)
    if pattern("numeral joiners").search(text) and max(values) < 100:
        return None
    return _add_up(values, smallest_multiplier=100)


def _add_up(values: list[int], smallest_multiplier: int) -> int | None:
    """Each term must fit into the zeros at the end of the one before."""
    terms: list[int] = []
    for place, value in enumerate(values):
        if value >= smallest_multiplier and str(value).rstrip("0") == "1":
            factor = 0
            while terms and terms[-1] < value:
                factor += terms.pop()
            value *= factor or 1
        if value == 0:
            if not terms or terms[-1] < 100 or place == len(values) - 1:
                return None
        elif terms and (
            terms[-1] % 10 ** len(str(value)) or 10 <= terms[-1] < 20 < smallest_multiplier
        ):
            return None
        else:
            terms.append(value)
    return sum(terms) if sum(terms) <= LARGEST else None
