"""The shapes of records with typed fields: one, or a list with one for each part of a walk."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from maze_test import _core
from maze_test.replies._fields import Field, Fields, Pair, is_wrapper, members_of
from maze_test.replies._lines import Line, LineReader
from maze_test.replies._markup import excerpt, unquoted, without_latex
from maze_test.replies._shape import Mention, Shape
from maze_test.replies._values import CELL, CELL_NAME, agreed_value, is_blank
from maze_test.replies._words import (
    has_words,
    is_start,
    objection,
    offers_choice,
    pattern,
    words,
)

Values = dict[str, Any]
"""The value of each field that a reply gives. A hedged or unreadable one is there as text."""

_MOST_LINES = 300
"""That are read, from the end, but for the steps of a walk. Each record of a list adds to them."""
_LONGEST_TEXT, _LONGEST_RECORD = 200_000, 600
_LONGEST_GAP = 800
"""Characters of explanation between two lines of one answer."""
_DEEPEST = 4
"""Objects inside one another in which an answer is sought."""
_DEEPEST_JSON = 16
"""More brackets inside one another could overflow the stack of a thread."""


@dataclass(slots=True)
class _Entry:
    """Statements that belong together, with the text between them and their neighbours."""

    pairs: list[Pair]
    before: str
    after: str = ""
    is_closed: bool = False
    """Whether it is an object or a row, to which no line adds."""
    part: int | None = None
    """The part that was named since the entry before, and the last one named anywhere above."""
    heading: int | None = None
    listed: list[list[Pair]] | None = None
    """The records of a whole list in JSON."""

    @property
    def names(self) -> set[str]:
        return {name for name, _ in self.pairs}


class Record(Shape[Values]):
    """One record of `fields`. A reply may also name the `others`, which are then passed over."""

    is_json = True

    def __init__(self, fields: Iterable[Field], others: Iterable[Field] = ()) -> None:
        self._fields, self.names = Fields(fields, others), tuple(words("record names"))
        most_lines = _MOST_LINES + sum(len(it.kind.options) for it in self._fields.asked.values())
        self._lines = LineReader(self._fields, (), most_lines)
        self._longest = _LONGEST_TEXT + 100 * most_lines

    def exact(self, text: str) -> Values | None:
        found = self._fields.exact(text, False)
        return found[0] if found else None

    def parse(self, text: str, strict: bool, is_cut: bool) -> Mention[Values] | None:
        if strict:
            values = _strict_values(text.strip(), self._fields) if _is_json(text) else {}
            return Mention(values) if values else None
        if len(text) > self._longest:
            return None
        entries = self._entries(text if is_cut else f"{text}\n", is_marked=True)
        if not entries:
            bare = re.split(r"[,;，；、]\s*|\n", without_latex(text).strip().strip("[]()").strip())
            entries = [_Entry(self._fields.by_place(bare, needs_all=False), "")]
        if any(it.is_closed and it.names & set(self._fields.required) for it in entries):
            # Lines beside an object are notes on it.
            entries = [it for it in entries if it.is_closed]
        pairs = [pair for it in entries for pair in it.pairs]
        return self._mention(_Entry(pairs, entries[0].before, entries[-1].after))

    def mentions(self, text: str) -> Iterator[Mention[Values]]:
        entries = self._entries(text[-self._longest :], is_marked=False)
        while entries:
            group = self._last_segment(entries)
            while entries and self._continues(earlier := self._last_segment(entries[:]), group):
                self._last_segment(entries)
                group = _Entry(earlier.pairs + group.pairs, earlier.before, group.after)
            found = self._mention(group)
            # Some of the fields, with more moves traced after them, are a state on the way.
            if found and (found.is_whole or not _traces_more_steps(found.after)):
                yield found

    def is_remark(self, later: Mention[Values], earlier: Mention[Values]) -> bool:
        """Fewer fields under a heading such as "Explanation" do not replace the answer above."""
        counts = [self._fields.count_readable(it.value or {}) for it in (later, earlier)]
        return counts[0] < counts[1] and _explains(earlier.after)

    def merged(self, first: Values, second: Values, strict: bool) -> Values | None:
        """A choice spoils the fields in which the two differ."""
        return (
            None
            if strict
            else {
                name: it if first.get(name, it) == it else self._hedge(name, first[name], it)
                for name, it in second.items()
            }
        )

    def _hedge(self, name: str, first: object, second: object) -> object:
        return excerpt(f"{first} | {second}") if name in self._fields.required else {}

    def _mention(self, entry: _Entry) -> Mention[Values] | None:
        values = self._fields.values(entry.pairs)
        is_whole = self._fields.count_readable(values) == len(self._fields.required)
        return Mention(values, entry.before, entry.after, is_whole) if values else None

    def _entries(self, text: str, is_marked: bool) -> list[_Entry]:
        lines, fields = self._lines.read(text), self._fields
        self._read_by_number(lines)
        loose = {name for it in lines if it.kind == "loose" for name, _ in it.pairs}
        is_prose = len(loose) * 2 <= len(fields.required)
        rows = [place for place, it in enumerate(lines) if it.kind == "row"]
        # A table of several rows traces the steps, and gives no answer.
        traced = {it for pair in pairwise(rows) if pair[1] - pair[0] == 1 for it in pair}
        for place, line in enumerate(lines):
            is_scratch = line.pairs and pattern(r"\d|<qualifiers>").search(line.lead.lower())
            if line.pairs and objection(line.lead):  # "maybe health: 8" spoils its field
                line.pairs[0] = (line.pairs[0][0], f"{line.lead} {line.pairs[0][1]}")
            if line.kind == "json":
                line.pairs = self._json(line.text, _DEEPEST)
            elif is_scratch or place in traced or (line.kind == "loose" and is_prose):
                line.pairs = []
            elif (
                not line.pairs
                and line.kind == "prose"
                and len(lines) - place <= 3
                and not is_marked
            ):
                lead, _, values = line.body.rpartition(":")  # `Answer: D6, 2, 3, …`
                line.lead = lead
                line.pairs = fields.by_place(re.split("[,;]", values.strip(" []().")), True)
        entries, gap = [], ""
        for line in lines:
            if line.pairs:
                entries.append(
                    _Entry(line.pairs, gap + line.lead, is_closed=line.kind in ("json", "row"))
                )
                gap = "" if line.kind == "json" else "\n"
            else:
                gap += line.text
        return _linked(entries, gap)

    def _json(self, text: str, depth: int) -> list[Pair]:
        """What an object states, under any keys that only wrap it, or by the questions' numbers."""
        members, fields = members_of(text) if depth else [], self._fields
        if text.startswith("["):
            return [pair for _, it in members for pair in self._json(it, depth - 1)]
        pairs = fields.members(text) if members else []
        for key, value in members:
            if "{" in value and is_wrapper(key) and not fields.name_of(key):
                inner = unquoted(value) if len(members) == 1 else value
                pairs += self._json(inner, depth - 1) if inner.startswith("{") else []
        if pairs or len(numbered := {key.lstrip("Qq"): it for key, it in members}) < len(members):
            return pairs
        values = [numbered.get(str(number), "") for number in range(1, len(fields.required) + 1)]
        return fields.by_place(values, needs_all=False)

    def _read_by_number(self, lines: list[Line]) -> None:
        """Read the unlabelled lines of each list that is numbered like the questions."""
        names = list(self._fields.asked)
        lists: list[list[tuple[int, int]]] = []
        for place, line in enumerate(lines):
            if line.number and line.number <= len(names):
                if not lists or line.number < lists[-1][-1][1]:
                    lists.append([])
                lists[-1].append((place, line.number))
        for items in lists:
            found, agreeing = {}, set()
            for place, number in items:
                line, name = lines[place], names[number - 1]
                if line.kind == "labelled" and line.pairs[0][0] in names:
                    agreeing |= {number} if line.pairs[0][0] == name else set()
                    continue
                value = self._lines.value_in(name, line.body, lines[place + 1 : place + 5])
                agreeing |= {number} if value else set()
                if value or not (
                    line.pairs or is_blank(line.body) or self._fields.name_of(line.body)
                ):
                    found[place] = [(name, value or line.body)]
            if len(agreeing) * 2 > max(len(items), 2) and (1 in agreeing or len(agreeing) > 2):
                for place, pairs in found.items():
                    lines[place].pairs, lines[place].kind, lines[place].lead = pairs, "labelled", ""

    @staticmethod
    def _last_segment(entries: list[_Entry]) -> _Entry:
        """Take the last lines that have nothing between them."""
        last = entries.pop()
        while (
            entries and entries[-1].after == "\n" and not (last.is_closed or entries[-1].is_closed)
        ):
            line = entries.pop()
            last = _Entry(line.pairs + last.pairs, line.before, last.after)
        return last

    def _continues(self, earlier: _Entry, later: _Entry) -> bool:
        """Whether the two are parts of one answer, and not two answers or notes and an answer."""
        gap, first, second = earlier.after, earlier.names, later.names
        if earlier.is_closed or later.is_closed or len(gap) > _LONGEST_GAP:
            return False
        if not gap.strip():
            return not (first & second and len(second) >= max(len(first), 2))
        if (
            first & second
            or pattern("<fresh starts>").search(gap.lower())
            or is_start(earlier.before)
        ):
            return False
        if all(len(line) <= 40 or ":" in line[:40] for line in gap.split("\n")):
            return True
        # Across sentences, only the order of the questions shows that a list goes on.
        order = list(self._fields.asked)
        places = [[order.index(name) for name in it if name in order] for it in (first, second)]
        return max(places[0], default=-1) < min(places[1], default=len(order))


class RecordList(Shape[list[Values]]):
    """`count` records of `fields`, in order. A reply may number them by one of the `units`.

    With `only_last` the prompt asks for record number `count` alone, and the value holds just that.
    """

    is_json = True

    def __init__(
        self,
        fields: Iterable[Field],
        count: int,
        units: Iterable[str] = (),
        *,
        only_last: bool = False,
        observations: Iterable[str] = (),
    ) -> None:
        self._fields, self._count, self._only_last = Fields(fields), count, only_last
        self.names, self.observations = tuple(words("record names")), tuple(observations)
        self._lines = LineReader(self._fields, tuple(units), _MOST_LINES + 100 * count)
        self._longest = _LONGEST_TEXT + _LONGEST_RECORD * count

    def exact(self, text: str) -> list[Values] | None:
        return self._fields.exact(text, not self._only_last) or None

    def parse(self, text: str, strict: bool, is_cut: bool) -> Mention[list[Values]] | None:
        if strict:
            text = f"[{text}]" if self._only_last else text.strip()
            items = members_of(text) if text.startswith("[") and _is_json(text) else []
            records = [_strict_values(it, self._fields) for _, it in items]
            is_one = not self._only_last or len(records) == 1
            return Mention(records) if any(records) and is_one else None
        entries = (
            self._entries(text if is_cut else f"{text}\n") if len(text) <= self._longest else []
        )
        if not entries or any(it.part is None or it.listed for it in entries):
            return self._mention(entries, by_number=False)
        # All that a marked text holds counts, so a part that comes twice is a choice.
        seen: dict[int | None, Values] = {}
        for entry in entries:
            if seen.setdefault(entry.part, values := self._fields.values(entry.pairs)) != values:
                return Mention(None, refusal="choice")
        return self._mention(entries, by_number=True)

    def mentions(self, text: str) -> Iterator[Mention[list[Values]]]:
        """Each list of records, or else the last record under the name of each part."""
        # A few values in a sentence are scratch work.
        required = self._fields.required
        entries = [
            it
            for it in self._entries(text[-self._longest :])
            if it.listed or (required[0] in it.names and len(it.names) * 2 > len(required))
        ]
        while entries:
            start = len(entries) - 1
            while start and _follows(entries[start - 1], entries[start]):
                start -= 1
            run = entries[start:]
            is_list = run[0].listed or (len(run) == self._count > 1 and run[-1].part is None)
            named = {} if is_list else _last_under_each_heading(entries)
            if named:
                start, run = min(named.values()), [entries[it] for it in sorted(named.values())]
            elif not is_list and len(run) == 1 and len(entries) == self._count:
                start, run = (
                    (0, entries[:]) if not any(it.listed for it in entries) else (start, run)
                )
            if found := self._mention(run, by_number=bool(named)):
                yield found
            del entries[start:]

    def is_remark(self, later: Mention[list[Values]], earlier: Mention[list[Values]]) -> bool:
        """Whether it only says the last record of a whole list again."""
        given = [it for it in later.value or () if it]
        return earlier.is_whole and not later.is_whole and given == (earlier.value or [])[-1:]

    def is_part(self, before: str, block: str) -> bool:
        entries = self._entries(f"{before[-_LONGEST_RECORD:]} {block[: 2 * _LONGEST_RECORD]}\n")
        is_one = len(self._entries(block[: 2 * _LONGEST_RECORD])) == 1
        is_named = bool(entries) and entries[-1].heading is not None and not entries[-1].listed
        return not self._only_last and self._count > 1 and is_one and is_named

    def _mention(self, entries: list[_Entry], by_number: bool) -> Mention[list[Values]] | None:
        if not entries:
            return None
        before, after = entries[0].before, entries[-1].after
        gaps = (re.split(r"[][{}\n]", it.before) for it in entries[1:] if len(it.before) < 100)
        if any(offers_choice(piece) for gap in gaps for piece in gap):
            return Mention(None, before, after, refusal="choice")
        listed: list[list[Pair]] = []
        for entry in entries:
            is_firm = len(entries) == 1 or not objection(entry.before, entry.after)
            listed += (entry.listed or [entry.pairs]) if is_firm else [[]]
        if by_number:
            listed = self._in_order(
                dict(zip((it.heading or 0 for it in entries), listed, strict=True))
            )
        records = [self._fields.values(pairs) for pairs in listed[: self._count + 1]]
        if not any(records):
            return None
        if self._only_last:
            # A list of all the parts so far ends in this one. Any other list is no one record.
            is_history = len(listed) == self._count and records[-1]
            records = records[-1:] if is_history else [it for it in records if it]
            if len(records) > 1 or len(listed) > self._count:
                return Mention(None, before, after, refusal="choice")
        size = len(self._fields.required)
        readable = sum(self._fields.count_readable(it) == size for it in records)
        is_whole = readable == len(records) == (1 if self._only_last else self._count)
        return Mention(records, before, after, is_whole)

    def _in_order(self, by_number: dict[int, list[Pair]]) -> list[list[Pair]]:
        """Numbers from 0 to one less than the count are places. Otherwise 0 is the start."""
        first = int(len(by_number) != self._count or max(by_number) >= self._count)
        last = min(max(by_number), self._count + 1)
        return [by_number.get(number, []) for number in range(first, last + 1)]

    def _entries(self, text: str) -> list[_Entry]:
        entries: list[_Entry] = []
        gap, part, heading = "", None, None
        for line in self._lines.read(text):
            listed = self._json(line.text, _DEEPEST) if line.kind == "json" else None
            if line.kind == "json" and not listed:
                line.pairs = self._object(line.text)
            elif line.body:
                self._read_unlabelled(line)
            # The number of a line may also count the fields of one record.
            is_record = len(line.pairs) > 1 or len(line.pairs) == len(self._fields.required)
            number = line.number if is_record or not has_words(line.body) else None
            if line.part is not None or number is not None:
                part = heading = number if line.part is None else line.part
            if not (line.pairs or listed):
                gap += line.text if number is None else "\n"
                continue
            gap += line.lead
            if line.kind in ("json", "row"):
                entries.append(_Entry(line.pairs, gap, "", True, part, heading, listed))
            else:
                for pair in line.pairs:
                    if part is None and not has_words(gap) and self._goes_on(entries, pair[0]):
                        entries[-1].pairs.append(pair)
                    else:
                        entries.append(_Entry([pair], gap, "", False, part, heading))
                    gap, part = "", None
            gap, part = "\n" * line.text.endswith("\n"), None
        return [it for it in _linked(entries, gap) if it.listed or not is_start(it.before)]

    def _goes_on(self, entries: list[_Entry], name: str) -> bool:
        """A field that comes again starts the next record, if it came first in the last one."""
        if not entries or entries[-1].is_closed:
            return False
        stated = entries[-1].pairs
        return name != stated[0][0] or len(stated) == 1 < len(self._fields.required)

    def _read_unlabelled(self, line: Line) -> None:
        """`C4, 17, 9` has a value for each field, and `C4, blocked 17` starts with the cell."""
        fields, first = self._fields, self._fields.required[0]
        body = re.sub(
            r"^[\s\"'*]*(?:\([^()]*\d[^()]*\)(?=[\s*]*:))?[\s:=\"'*>→•#—-]*", "", line.body
        )
        line.lead = line.lead[len(line.body) - len(body) :] if line.pairs else ""
        if not line.pairs and re.search(r"\d", body):
            values = re.split(
                r"\s*[,;|/]\s*|\s+", body.strip(" \t[](),;.|"), maxsplit=len(fields.required)
            )
            line.pairs = fields.by_place(values, needs_all=True)
        is_wanted = first not in dict(line.pairs) and (line.pairs or line.part is not None)
        lead = line.lead if line.pairs else body
        cell = re.search(CELL_NAME, lead) if fields.asked[first].kind is CELL else None
        if is_wanted and cell and (line.pairs or fields.is_readable(first, lead[cell.start() :])):
            line.lead = lead[: cell.start()]
            line.pairs.insert(0, (first, lead[cell.start() :]))

    def _object(self, text: str) -> list[Pair]:
        """What an object states of one record, by its keys or under one that only wraps it."""
        if not text.startswith("{"):
            return []
        inner = [it for key, it in members_of(text) if is_wrapper(key) and it.startswith("{")]
        return self._fields.members(text) or [
            pair for it in inner for pair in self._fields.members(it)
        ]

    def _json(self, text: str, depth: int) -> list[list[Pair]] | None:
        """The records of a list, of an object keyed by number, or of one list for each field."""
        members, fields = members_of(text) if depth else [], self._fields
        if text.startswith("["):
            records = [self._item(it) for _, it in members[: self._count + 1]]
            return records if any(records) else None
        if pairs := fields.members(text):
            columns = [members_of(it) if it.startswith("[") else [] for _, it in pairs]
            rows = zip(*columns, strict=False) if len(set(map(len, columns))) == 1 else ()
            return [
                [(it[0], cell) for it, (_, cell) in zip(pairs, row, strict=True)] for row in rows
            ] or None
        keys = [
            int(key) if re.fullmatch(r"\d{1,7}", key) else self._lines.part_in(key)
            for key, _ in members
        ]
        numbered = {
            key: self._item(it)
            for key, (_, it) in zip(keys, members, strict=True)
            if key is not None
        }
        if any(numbered.values()):
            return (
                self._in_order(numbered) if len(numbered) == len(keys) - keys.count(None) else None
            )
        inner = [it for key, it in members if it.startswith(("{", "[")) and not is_start(key)]
        found = list(filter(None, (self._json(it, depth - 1) for it in inner)))
        return found[0] if found and found.count(found[0]) == len(found) else None

    def _item(self, text: str) -> list[Pair]:
        """An entry of a list keeps its place, whatever it lacks and whatever else it holds."""
        if text.startswith("["):
            return self._fields.by_place([it for _, it in members_of(text)], needs_all=True)
        is_firm = not objection("", text.rpartition("}")[2].strip("/*# "))
        return self._object(text) if is_firm else []


def _linked(entries: list[_Entry], rest: str) -> list[_Entry]:
    for entry, after in zip(entries, [*(it.before for it in entries[1:]), rest], strict=False):
        entry.after = after
    return entries


def _follows(earlier: _Entry, later: _Entry) -> bool:
    """Whether two records have only punctuation between them, and no bracket that starts a list."""
    is_new = has_words(later.before) or re.search(r"\][^,]*\[", later.before)
    return not (is_new or earlier.listed or later.listed or later.part is not None)


def _last_under_each_heading(entries: list[_Entry]) -> dict[int, int]:
    """The places of those records, back to the last whole list."""
    named: dict[int, int] = {}
    for place in reversed(range(len(entries))):
        if entries[place].listed:
            break
        if (heading := entries[place].heading) is not None:
            named.setdefault(heading, place)
    return named


def _traces_more_steps(after: str) -> bool:
    """Whether more steps are traced after some values, and not as their explanation."""
    step = pattern(r"(?m)^\W{0,6}<steps> ?\d").search(after[: 4 * _LONGEST_GAP].lower())
    return step is not None and not _explains(after[: step.start()])


def _explains(after: str) -> bool:
    """Whether a heading such as "Explanation" follows, and no fresh start after that."""
    after = after[: 4 * _LONGEST_GAP].lower()
    heading = pattern(r"(?m)^[#*_ ]{0,8}<explanations>").search(after)
    return heading is not None and not pattern("<fresh starts>").search(after, heading.end())


def _is_json(text: str) -> bool:
    brackets = (
        re.sub(r'"(?:[^"\\]|\\.?)*"?|[^][{}"]+', "", text).replace("{", "[").replace("}", "]")
    )
    for _ in range(_DEEPEST_JSON):
        brackets = brackets.replace("[]", "")
    try:
        return not brackets and json.loads(text, parse_int=str, parse_constant=int) is not None
    except ValueError:
        return False


def _strict_values(text: str, fields: Fields) -> Values:
    """The members of a valid object that have the asked keys. One of another type stays text."""
    wordings: dict[str, list[str]] = {}
    for key, value, _ in _core.json_members(text) if text.startswith("{") else ():
        if key in fields.asked and value != "null":
            wordings.setdefault(key, []).append(value)
    values = {
        name: agreed_value(it, fields.asked[name].kind.literal) for name, it in wordings.items()
    }
    return {name: it for name, it in values.items() if name in fields.required or type(it) is dict}
