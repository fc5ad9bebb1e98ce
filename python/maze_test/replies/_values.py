"""The kinds of value, each parsed with its unit or remark. A hedge is no value."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache, cached_property
from math import prod
from typing import Any

from maze_test import _core
from maze_test.replies._markup import excerpt, strip_markup, unquoted
from maze_test.replies._words import any_of, meanings, objection, pattern, words

CELL_NAME = r"(?<![A-Za-z\d])[A-Za-z]{1,4}[1-9]\d{0,6}(?![A-Za-z\d])"

_LONGEST_VALUE = 1000
"""Characters of a value with its remark."""
_LARGEST = 2**63 - 1
"""No stored number is larger, so that every table and JSON reader can hold it."""
_MOST_WORDINGS = 16
"""More wordings of one value are taken for a hedge, unread."""
_DIGITS = r"[-+]?(?:[1-9]\d{0,2}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)?(?:e[-+]?\d+)?"
_MOST_LEADS = 8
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


class Kind:
    """A kind of value: how to spot one in lower-case text, and what that one says."""

    name = ""
    options: Sequence[str] = ()
    is_count = False
    """Whether any word may follow. A count has many units, but `no idea` is not `no`."""

    @cached_property
    def candidate(self) -> re.Pattern[str]:
        """The pattern of anything that may be a value of this kind."""
        raise NotImplementedError

    def meaning(self, text: str) -> Any:
        """Return the value of a match of `candidate`, or None."""
        raise NotImplementedError

    def literal(self, text: str) -> Any:
        """Read a JSON literal, if it has the asked type."""
        raise NotImplementedError

    def read(self, text: str, leads: tuple[str, ...] = ()) -> Any:
        """Read the value that `text` starts with, unless the rest takes it back or offers another.

        `leads` may come before the value and leave it as it is: `the explorer opened 8`.
        """
        if len(text := text.strip()) > _LONGEST_VALUE:
            return None
        if self.candidate.fullmatch(plain := text.strip("* ").lower()):
            return self.meaning(plain)
        text = strip_markup(unquoted(text).replace('\\"', '"')).lower().strip("{}|:=, \t\n")
        if text.startswith("<") and text.endswith(">"):  # the brackets of a placeholder
            text = text[1:-1]
        text = strip_markup(re.sub(_POINTER, "", text))
        lead_words = _lead_pattern(leads)
        for _ in range(_MOST_LEADS):
            found = self.candidate.match(text)
            if not (lead := lead_words.match(text)) or (found and found.end() >= lead.end()):
                break
            text = text[lead.end() :].lstrip(" :*\"'")
        if self.is_count and (worked := re.match(_CALCULATION, text)):
            text = text[worked.end() :]
        if not (found := self.candidate.match(text)):
            return None
        value, rest = self.meaning(found[0]), text[found.end() :]
        stands = value is None or not rest or self._stands(found[0], value, rest, lead_words)
        return value if stands else None

    def _stands(self, word: str, value: object, rest: str, leads: re.Pattern[str]) -> bool:
        """Check whether the `rest` of a text is only a unit and a remark on the value."""
        mark = _SET_OFF.search(rest)
        reason = pattern("<reasons>").search(rest)
        split = min(it.start() if it else len(rest) for it in (mark, reason))
        unit, remark = rest[:split], rest[split:]
        if not self._is_unit(word, unit, leads) or self._rivals(value, unit):
            return False
        if pattern("<bounds>").match(remark.lstrip("([,;:-— ")) or objection("", remark):
            return False
        # "Moves 3, 4 and 17" are no rivals to a count.
        remark = pattern(r"(?:<steps>|#) ?\d[\d, -]*").sub(" ", remark)
        if not self._rivals(value, remark):
            return True
        if pattern("<hedges>").search(remark):
            return False
        update = pattern("<updates>").search(remark)
        later = update and self.candidate.search(remark, update.end())
        if later and self.meaning(later[0]) != value:
            return False
        # Other values are in order only where the remark explains this one.
        others = pattern("<links>").sub("", self._other_words(remark))
        if self.is_count:
            for noun in unit.split():
                others = others.replace(noun, "")
        return any(map(str.isalpha, others)) or _works_out(remark, value)

    def _is_unit(self, word: str, text: str, leads: re.Pattern[str]) -> bool:
        """Check whether `text` may follow the `word` that gave the value."""
        if not (unknown := self._other_words(text).strip(" *_\"'")):
            return True
        is_attached = text[0].isascii() and text[0].isalpha()  # 8k, 8th
        if not self.is_count or is_attached or re.search(r"[^\w\s'*\"]|[\d²³¹⁰-⁹¼-¾]", unknown):
            return False
        # These words also start phrases that give no number: "no idea", 无法确定, 一样.
        is_idiom = not word.isascii() and not pattern("<units>").match(text.lstrip())
        if is_idiom or pattern("<nothing>").fullmatch(word) or pattern("<denials>").fullmatch(word):
            return not pattern("<units>").sub("", leads.sub("", text)).strip(" *_\"'")
        return not pattern("<bounds>|<hedges>|<scales>|<disclaimers>").search(text)

    def _other_words(self, text: str) -> str:
        return pattern("<units>").sub("", self.candidate.sub("", text))

    def _rivals(self, value: object, text: str) -> bool:
        """Check whether a text names any other value of this kind."""
        return any(self.meaning(found[0]) != value for found in self.candidate.finditer(text))


def _works_out(remark: str, value: object) -> bool:
    """Check whether a remark is the calculation: `(10 - 2)` for 8, but not the range `(7-9)`."""
    if re.search(rf"(?:=|\([^()]*(?:→|->)) *{value}\W*$", remark):
        return True
    if not (terms := re.search(_SUM, remark)):
        return False
    products = re.findall(r"[-+]?[^-+]+", terms[0].replace(" ", ""))
    total = sum(prod(map(int, re.split("[*x×]", it))) for it in products)
    return total == value


@cache
def _lead_pattern(leads: tuple[str, ...]) -> re.Pattern[str]:
    return re.compile(any_of([*words("leads"), *leads]))


class _Integer(Kind):
    name, is_count = "integer", True

    @cached_property
    def candidate(self) -> re.Pattern[str]:
        in_words = "<numerals>(?:[ -]?(?:<numeral joiners> )?<numerals>)*"
        return pattern(rf"^(?:<nothing>|<denials>(?= ?[^\W\d]))|(?<![a-z\d]){_DIGITS}|{in_words}")

    def meaning(self, text: str) -> int | None:
        if text[-1].isdecimal():
            return self.literal(text.replace(",", ""))
        if not (values := [meanings("numerals")[it] for it in pattern("<numerals>").findall(text)]):
            return 0
        if pattern("<numeral joiners>").search(text) and max(values) < 100:
            return None
        total = _core.add_up(values, not text.isascii())
        return None if total is None or total > _LARGEST else total

    def literal(self, text: str) -> int | None:
        parts = re.fullmatch(r"([-+]?\d{1,30})(?:\.(\d{1,30}))?(?:[eE]([-+]?\d{1,2}))?", text)
        if not parts:
            return None
        # In integers, since a float would round 8.00000000000000001 to 8.
        whole, decimals, exponent = parts.groups("")
        shift = int(exponent or 0) - len(decimals)
        value, fraction = divmod(int(whole + decimals) * 10 ** max(shift, 0), 10 ** max(-shift, 0))
        return None if fraction or abs(value) > _LARGEST else int(value)


class _Cell(Kind):
    name = "cell"

    @cached_property
    def candidate(self) -> re.Pattern[str]:
        return re.compile(re.sub(r"\?P<\w+>", "?:", "|".join(words("cells"))))

    def meaning(self, text: str) -> str | None:
        found = next(filter(None, (re.fullmatch(form, text) for form in words("cells"))), None)
        return found and f"{found['column'].upper()}{int(found['row'])}"

    def literal(self, text: str) -> str | None:
        return text[1:-1].upper() if re.fullmatch(f'"{CELL_NAME}"', text, re.ASCII) else None


class _Choice(Kind):
    def __init__(self, name: str, synonyms: Mapping[str, Iterable[str]]) -> None:
        self.name, self.options, self._synonyms = name, list(synonyms), synonyms

    @cached_property
    def _meanings(self) -> dict[str, object]:
        if self.name == "choice":
            return {word.lower(): it for it, own in self._synonyms.items() for word in (it, *own)}
        return {
            word.lower(): it == "true"
            for it, own in self._synonyms.items()
            for word in (*words(it), *own)
        }

    @cached_property
    def candidate(self) -> re.Pattern[str]:
        return re.compile(any_of(self._meanings))

    def meaning(self, text: str) -> object:
        return self._meanings[text]

    def literal(self, text: str) -> object:
        if self.name == "boolean":
            return {"true": True, "false": False}.get(text)
        return it if text.startswith('"') and (it := unquoted(text)) in self.options else None


def one_of(options: Iterable[str] | Mapping[str, Iterable[str]]) -> Kind:
    """Make the kind that is one of some words. A mapping gives each its synonyms.

    The options `true` and `false` are read as booleans.
    """
    synonyms = options if isinstance(options, Mapping) else dict.fromkeys(options, ())
    return _Choice("boolean" if set(synonyms) == {"true", "false"} else "choice", synonyms)


INTEGER: Kind = _Integer()
CELL: Kind = _Cell()
BOOLEAN = one_of(["true", "false"])


class Cells(Kind):
    """A cell for each of some moves. A record is whole without them."""

    name = "cells"

    def __init__(self, moves: Iterable[str]) -> None:
        self.options = list(moves)

    def literal(self, text: str) -> dict[str, str] | None:
        members = _core.json_members(text) if text.startswith("{") else []
        return self._agreed([(move, it) for move, it, _ in members if it != "null"], CELL.literal)

    def read(self, text: str, leads: tuple[str, ...] = ()) -> dict[str, str] | None:
        """Read `20: D6`, `after move 20 → D6`, `D6 (move 20)`, or one bare cell for each move."""
        text = _core.narrowed(text[: 65_536 + 100 * len(self.options)]).lower()
        cell_first = rf"({CELL_NAME})[*`\"']{{0,2}} ?\([^\d()]{{0,16}}(\d{{1,12}})\D?\)"
        move_first = pattern(
            r"(?<![a-z\d])(\d{1,12})(?:[^\w\n]{1,12}(?:cell|position))?"  # {"move": 5, "cell": …}
            r"(?:[^\W\da-z]|[ \"'*`)]){0,8}(?:(?:[:=→|,]|->|- |<leads>)[\s\"'*`]{0,8}){1,5}"
            rf"([\[<]?\"?{CELL_NAME}"  # the cell, and all up to the next move
            r"(?:(?![,;|] ?\D{0,16}(?<![a-z])\d| \d+[:=]|, \.\.\.)[^\n}\]]){0,80})"
        )
        if re.match(rf"\W{{0,16}}{cell_first}", text):
            found = [(move, cell) for cell, move in re.findall(cell_first, text)]
        elif not (found := move_first.findall(text)):
            bare = re.match(rf"(?:\W{{0,32}}{CELL_NAME})+(?= ?[^\w ]|\s*$)", text)
            cells = re.findall(CELL_NAME, bare[0]) if bare else []
            if len(cells) == len(self.options):
                found = list(zip(self.options, cells, strict=True))
        return self._agreed(found, lambda text: CELL.read(text.rstrip(",;| ")))

    def _agreed(
        self, found: list[tuple[str, str]], read: Callable[[str], Any]
    ) -> dict[str, str] | None:
        wordings: dict[str, list[str]] = {move: [] for move in self.options}
        for move, cell in found:
            wordings.get(move, []).append(cell)
        return {move: agreed_value(it, read) for move, it in wordings.items() if it} or None


def agreed_value(wordings: Iterable[str], read: Callable[[str], Any]) -> Any:
    """Read the one value that all the wordings give. Or else return their text, as no value."""
    texts = list(dict.fromkeys(wordings))
    value = read(texts[0]) if len(texts) <= _MOST_WORDINGS else None
    if value is not None and (len(texts) == 1 or all(read(it) == value for it in texts)):
        return value
    return excerpt(" | ".join(it.strip("* ") for it in texts))


def is_blank(text: str) -> bool:
    """Check whether a text that gives no value is empty, null, or the prompt's placeholder."""
    blank = r"[\s|:*.…)\]]*|<[^<>]*>[\s,]*|null|None|undefined"
    return len(text) <= _LONGEST_VALUE and re.fullmatch(blank, strip_markup(text)) is not None
