"""Parses one value with its unit or remark. A hedge is no value."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass

from maze_test.replies._markup import strip_markup
from maze_test.replies._numbers import number_pattern, whole_number
from maze_test.replies._prose import is_doubted
from maze_test.replies._vocabulary import any_of, pattern, words

Value = int | bool | str

LONGEST_VALUE = 1000
"""Characters of a value with its remark. `ValueType.read` is given no more."""
_SHOWN = 60
_MOST_LEADS = 8
_UNIT_SPOILERS = ("bounds", "hedges", "scales", "disclaimers")
_SUM = r"\d+(?: *[-+*x×] *\d+)+"
_TERM = r"\d{1,18}[^\d=,;→+*×-]{0,24}"
_ARROW = r"(?:→|->) *"
# What may come before a count: a sum, its history, or the things that were counted.
_CALCULATION = (
    rf"(?:{_SUM} *= *|{_TERM}(?:[-+*×] *{_TERM}){{1,40}}= *|(?:\d+ *{_ARROW}){{2,}}"
    rf"|(?:[a-z]{{1,4}}\d{{1,7}}[, ]{{1,2}})+(?:= *|{_ARROW}))"
)
_POINTER = r"^(?:[✓✔✅❌✗→⇒]+|[-=]>|— )"
_SET_OFF = re.compile(r"[(\[,;:|#\n—→←✓✔✅❌✗]|[.!](?!\d)|-(?!\d)|//|^ ?=")


@dataclass(frozen=True)
class ValueType:
    """A type of value: how to spot one in lower-case text, and what that one says."""

    candidate: re.Pattern[str]
    meaning: Callable[[str], Value | None]
    leads: re.Pattern[str]
    """Words that may come before the value and leave it as it is: `there were 8`."""
    any_unit: bool = False
    """Whether any word may follow. A count has many units, but `no idea` is not `no`."""

    def read(self, text: str) -> Value | None:
        """The value that `text` starts with, unless the rest takes it back or offers another."""
        text = strip_markup(text).lower().strip("{}|:=, \t\n")
        if text.startswith("<") and text.endswith(">"):  # the brackets of a placeholder
            text = text[1:-1]
        text = strip_markup(re.sub(_POINTER, "", text))
        for _ in range(_MOST_LEADS):
            found = self.candidate.match(text)
            if not (lead := self.leads.match(text)) or (found and found.end() >= lead.end()):
                break
            text = text[lead.end() :].lstrip(" :*\"'")
        if self.any_unit and (worked := re.match(_CALCULATION, text)):
            text = text[worked.end() :]
        if not (found := self.candidate.match(text)):
            return None
        value, rest = self.meaning(found[0]), text[found.end() :]
        stands = value is None or not rest or self._stands(found[0], value, rest)
        return value if stands else None

    def _stands(self, word: str, value: Value, rest: str) -> bool:
        mark = _SET_OFF.search(rest)
        reason = pattern("reasons").search(rest)
        split = min(it.start() if it else len(rest) for it in (mark, reason))
        unit, remark = rest[:split], rest[split:]
        if not self._is_unit(word, unit) or self._rivals(value, unit):
            return False
        if pattern("bounds").match(remark.lstrip("([,;:-— ")) or is_doubted("", remark):
            return False
        # "Moves 3, 4 and 17" are no rivals to a count.
        remark = re.sub(rf"(?:{pattern('steps').pattern}|#) ?\d[\d, -]*", " ", remark)
        if not self._rivals(value, remark):
            return True
        if pattern("hedges").search(remark):
            return False
        update = pattern("updates").search(remark)
        later = update and self.candidate.search(remark, update.end())
        if later and self.meaning(later[0]) != value:
            return False
        # Other values are in order only where the remark explains this one.
        others = pattern("links").sub("", pattern("units").sub("", self.candidate.sub("", remark)))
        if self.any_unit:
            for noun in unit.split():
                others = others.replace(noun, "")
        return any(map(str.isalpha, others)) or _works_out(remark, value)

    def _is_unit(self, word: str, text: str) -> bool:
        """Whether `text` may follow the `word` that gave the value."""
        if not (unknown := pattern("units").sub("", self.candidate.sub("", text)).strip(" *_\"'")):
            return True
        is_attached = text[0].isascii() and text[0].isalpha()  # 8k, 8th
        if not self.any_unit or is_attached or re.search(r"[^\w\s'*\"]|[\d²³¹⁰-⁹¼-¾]", unknown):
            return False
        # These words also start phrases that give no number: "no idea", 无法确定, 一样.
        is_idiom = not word.isascii() and not pattern("units").match(text.lstrip())
        if is_idiom or pattern("nothing").fullmatch(word) or pattern("denials").fullmatch(word):
            return not pattern("units").sub("", self.leads.sub("", text)).strip(" *_\"'")
        return not any(pattern(entry).search(text) for entry in _UNIT_SPOILERS)

    def _rivals(self, value: Value, text: str) -> bool:
        return any(self.meaning(found[0]) != value for found in self.candidate.finditer(text))


def _works_out(remark: str, value: Value) -> bool:
    """Whether the remark is the calculation: `(10 - 2)` for 8, but not the range `(7-9)`."""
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


def lead_pattern(phrases: Iterable[str]) -> re.Pattern[str]:
    """The leads of any value, with a task's own."""
    return re.compile(any_of([*words("leads"), *phrases]))


def integer_type(leads: re.Pattern[str]) -> ValueType:
    """A count, in digits or in words."""
    zero = {*words("nothing"), *words("denials")}
    nothing, denial = pattern("nothing").pattern, pattern("denials").pattern
    return ValueType(
        re.compile(rf"^(?:{nothing}|{denial}(?= ?[^\W\d]))|{number_pattern()}"),
        lambda text: 0 if text in zero else whole_number(text),
        leads,
        any_unit=True,
    )


def choice_type(meanings: Mapping[str, Value], leads: re.Pattern[str]) -> ValueType:
    """A value from a list, by any of its lower-case words."""
    return ValueType(re.compile(any_of(meanings)), meanings.get, leads)


def agreed_value(statements: Iterable[str], read: Callable[[str], Value | None]) -> Value:
    """The one value that all the statements give, or else their text, which equals no value."""
    values: dict[Value, str] = {}
    for text in statements:
        value = read(text)
        if value is None:
            return excerpt(text.lstrip("* "))
        values.setdefault(value, text)
        if len(values) > 1:
            return excerpt(" | ".join(map(str.strip, values.values())))
    return next(iter(values))


def excerpt(text: str) -> str:
    """Text that could not be read, short and fit for any file."""
    text = text.strip()
    text = text if len(text) <= _SHOWN else text[: _SHOWN - 1] + "…"
    return text.encode(errors="replace").decode()
