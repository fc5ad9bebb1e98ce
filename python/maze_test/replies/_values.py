"""Parses one value with its unit or remark. A hedge is no value."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cache

from maze_test.replies._dressing import undress
from maze_test.replies._numbers import number_pattern, whole_number
from maze_test.replies._wording import any_of, pattern

Value = int | bool | str

LONGEST_VALUE = 1000
"""Characters of a value with its remark. `Kind.read` is given no more."""
_SHOWN = 60
_SUM = r"\d+(?: *[-+*x×] *\d+)+"
_SET_OFF = re.compile(r"[(\[,;:|#\n—→←✓✔✅❌✗]|[.!](?!\d)|-(?!\d)|//")


@dataclass(frozen=True)
class Kind:
    """A type of value: how to spot one in lower-case text, and what that one says."""

    candidate: re.Pattern[str]
    meaning: Callable[[str], Value | None]
    any_unit: bool = False
    """Whether any word may follow. A count has many units, but `no idea` is not `no`."""

    def read(self, text: str) -> Value | None:
        """The value that `text` starts with, unless the rest takes it back or offers another."""
        text = undress(text).lower().strip("{}|:=, \t\n")
        text = undress(text.lstrip("✓✔✅❌✗"))
        for _ in range(3):
            found = self.candidate.match(text)
            if not (lead := pattern("leads").match(text)) or (found and found.end() >= lead.end()):
                break
            text = text[lead.end() :].lstrip(" :*\"'")
        if self.any_unit and (worked := re.match(rf"{_SUM} *= *", text)):
            text = text[worked.end() :]
        if not (found := self.candidate.match(text)):
            return None
        value, rest = self.meaning(found[0]), text[found.end() :]
        return value if value is None or not rest or self._stands(value, rest) else None

    def _stands(self, value: Value, rest: str) -> bool:
        mark = _SET_OFF.search(rest)
        reason = pattern("reasons").search(rest)
        split = min(it.start() if it else len(rest) for it in (mark, reason))
        unit, remark = rest[:split], rest[split:]
        if not self._is_unit(unit) or self._rivals(value, unit):
            return False
        if pattern("bounds").match(remark.lstrip("([,;:-— ")):
            return False
        if not self._rivals(value, remark):
            return True
        if pattern("hedges").search(remark):
            return False
        # Other values are in order only where the remark explains this one.
        others = pattern("links").sub("", pattern("units").sub("", self.candidate.sub("", remark)))
        if self.any_unit:
            for word in unit.split():
                others = others.replace(word, "")
        return any(map(str.isalpha, others)) or _works_out(remark, value)

    def _is_unit(self, text: str) -> bool:
        if not (unknown := pattern("units").sub("", self.candidate.sub("", text)).strip(" *_\"'")):
            return True
        is_attached = text[0].isascii() and text[0].isalpha()  # 8k, 8th
        if not self.any_unit or is_attached or re.search(r"[^\w\s'*\"]|[\d²³¹⁰-⁹¼-¾]", unknown):
            return False
        return not any(pattern(entry).search(text) for entry in ("bounds", "hedges", "scales"))

    def _rivals(self, value: Value, text: str) -> bool:
        return any(self.meaning(found[0]) != value for found in self.candidate.finditer(text))


def _works_out(remark: str, value: Value) -> bool:
    """Whether the remark is the working: `(10 - 2)` for 8, but not the range `(7-9)`."""
    if re.search(rf"(?:=|\([^()]*(?:→|->)) *{value}\W*$", remark):
        return True
    if not (terms := re.search(_SUM, remark)):
        return False
    total = 0
    for term in re.findall(r"[-+]?[^-+]+", terms[0].replace(" ", "")):
        product = 1
        for factor in re.split("[*x×]", term):
            product *= int(factor)
        total += product
    return total == value


@cache
def integer() -> Kind:
    nothing = pattern("nothing")
    return Kind(
        re.compile(rf"^{nothing.pattern}|{number_pattern()}"),
        lambda text: 0 if nothing.fullmatch(text) else whole_number(text),
        any_unit=True,
    )


def one_of(meanings: Mapping[str, Value]) -> Kind:
    """A value from a list, by any of its lower-case words."""
    return Kind(re.compile(any_of(meanings)), meanings.get)


def settle(statements: Iterable[str], read: Callable[[str], Value | None]) -> Value:
    """The one value that all the statements give, or else their text, which equals no value."""
    values: dict[Value, str] = {}
    for text in statements:
        value = read(text)
        if value is None:
            return shown(text)
        values.setdefault(value, text)
        if len(values) > 1:
            return shown(" | ".join(map(str.strip, values.values())))
    return next(iter(values))


def shown(text: str) -> str:
    """Text that could not be read, short and fit for any file."""
    text = text.strip()
    text = text if len(text) <= _SHOWN else text[: _SHOWN - 1] + "…"
    return text.encode(errors="replace").decode()
