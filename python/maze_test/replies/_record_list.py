"""The shape of a list of records, with one for each numbered part of a walk."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from maze_test.replies._fields import Field, Fields, Pair, Values
from maze_test.replies._json import is_valid, is_wrapper, members_of
from maze_test.replies._lines import DEEPEST, LONGEST_TEXT, MOST_LINES, Entry, Line, LineReader
from maze_test.replies._shape import Mention, Shape
from maze_test.replies._values import CELL, CELL_NAME
from maze_test.replies._words import has_words, is_start, objection, offers_choice, words

_LONGEST_RECORD = 600
_BEFORE_VALUES = r"^[\s\"'*]*(?:\([^()]*\d[^()]*\)(?=[\s*]*:))?[\s:=\"'*>→•#—-]*"
"""What follows the name of a part, as in `Leg 1 (20 moves): C4, 17`."""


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
        self._lines = LineReader(self._fields, tuple(units), MOST_LINES + 100 * count)
        self._longest = LONGEST_TEXT + _LONGEST_RECORD * count

    def exact(self, text: str) -> list[Values] | None:
        return self._fields.exact(text, not self._only_last) or None

    def parse_strictly(self, text: str) -> Mention[list[Values]] | None:
        text = f"[{text}]" if self._only_last else text.strip()
        items = members_of(text) if text.startswith("[") and is_valid(text) else []
        records = [self._fields.strict_values(it) for _, it in items]
        is_too_many = self._only_last and len(records) > 1
        return Mention(records) if any(records) and not is_too_many else None

    def parse(self, text: str, is_cut: bool) -> Mention[list[Values]] | None:
        if len(text) > self._longest:
            return None
        entries = self._entries(text if is_cut else f"{text}\n")
        if any(it.part is None or it.listed for it in entries):
            return self._mention(entries, by_number=False)
        # All that a marked text holds counts, so a part that comes twice is a choice.
        seen: dict[int | None, Values] = {}
        for entry in entries:
            values = self._fields.values(entry.pairs)
            if seen.setdefault(entry.part, values) != values:
                return Mention(None, refusal="choice")
        return self._mention(entries, by_number=True)

    def mentions(self, text: str) -> Iterator[Mention[list[Values]]]:
        # A few values in a sentence are scratch work.
        required = self._fields.required
        entries = [
            it
            for it in self._entries(text[-self._longest :])
            if it.listed or (required[0] in it.names and len(it.names) * 2 > len(required))
        ]
        while entries:
            places, by_number = self._last_answer(entries)
            if found := self._mention([entries[it] for it in places], by_number):
                yield found
            del entries[places[0] :]

    def _last_answer(self, entries: list[Entry]) -> tuple[list[int], bool]:
        """Find the places of the entries that form the last answer, and whether they are numbered.

        That is a whole list, or else the last record under the name of each part, or else the
        records that stand together at the end.
        """
        last = start = len(entries) - 1
        while start and _follows(entries[start - 1], entries[start]):
            start -= 1
        run = list(range(start, last + 1))
        if entries[last].listed or (len(run) == self._count > 1 and entries[last].part is None):
            return run, False
        named: dict[int, int] = {}
        for place in reversed(range(len(entries))):
            if entries[place].listed:
                break
            if (heading := entries[place].heading) is not None:
                named.setdefault(heading, place)
        if named:
            return sorted(named.values()), True
        # Records may also have words between them, if there is just one for each part.
        is_one_each = len(entries) == self._count and not any(it.listed for it in entries)
        return list(range(len(entries))) if len(run) == 1 and is_one_each else run, False

    def is_remark(self, later: Mention[list[Values]], earlier: Mention[list[Values]]) -> bool:
        """Check whether the later mention only says the last record of a whole list again."""
        given = [it for it in later.value or () if it]
        return earlier.is_whole and not later.is_whole and given == (earlier.value or [])[-1:]

    def is_part(self, before: str, block: str) -> bool:
        block = block[: 2 * _LONGEST_RECORD]
        if self._only_last or self._count < 2 or len(self._entries(block)) != 1:
            return False
        entries = self._entries(f"{before[-_LONGEST_RECORD:]} {block}\n")
        return bool(entries) and entries[-1].heading is not None and not entries[-1].listed

    def _mention(self, entries: list[Entry], by_number: bool) -> Mention[list[Values]] | None:
        """Make one list of the entries. One that is hedged or denied leaves an empty record."""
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
            numbers = (it.heading or 0 for it in entries)
            listed = self._in_order(dict(zip(numbers, listed, strict=True)))
        records = [self._fields.values(pairs) for pairs in listed[: self._count + 1]]
        if not any(records):
            return None
        if self._only_last:
            # A list of all the parts so far ends in this one. Any other list is no one record.
            is_history = len(listed) == self._count and records[-1]
            records = records[-1:] if is_history else [it for it in records if it]
            if len(records) > 1 or len(listed) > self._count:
                return Mention(None, before, after, refusal="choice")
        is_full = len(records) == (1 if self._only_last else self._count)
        return Mention(records, before, after, is_full and all(map(self._fields.is_whole, records)))

    def _in_order(self, by_number: dict[int, list[Pair]]) -> list[list[Pair]]:
        """List records by their numbers. Number 0 is the start, unless the reply counts from 0."""
        counts_from_zero = len(by_number) == self._count and max(by_number) < self._count
        last = min(max(by_number), self._count + 1)
        return [by_number.get(it, []) for it in range(0 if counts_from_zero else 1, last + 1)]

    def _entries(self, text: str) -> list[Entry]:
        """Make an entry of each record, and of each whole list in JSON, but for starting states."""
        entries = [Entry([], "", is_closed=True)]  # holds the text before the first
        part = heading = None
        for line in self._lines.read(text):
            listed = self._json(line.text, DEEPEST) if line.kind == "json" else None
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
                entries[-1].after += line.text if number is None else "\n"
                continue
            entries[-1].after += line.lead
            if line.is_closed:
                entries.append(
                    Entry(line.pairs, entries[-1].after, "", True, part, heading, listed)
                )
            else:
                for pair in line.pairs:
                    if part is not None or self._starts_record(pair[0], entries[-1]):
                        entries.append(Entry([], entries[-1].after, "", False, part, heading))
                    entries[-1].pairs.append(pair)
                    entries[-1].after, part = "", None
            entries[-1].after, part = "\n" if line.text.endswith("\n") else "", None
        return [it for it in entries[1:] if it.listed or not is_start(it.before)]

    def _starts_record(self, name: str, last: Entry) -> bool:
        """Check whether a field starts a new record: after words, or if the last began with it."""
        if last.is_closed or has_words(last.after):
            return True
        return name == last.pairs[0][0] and not len(last.pairs) == 1 < len(self._fields.required)

    def _read_unlabelled(self, line: Line) -> None:
        """Label the values of `C4, 17, 9` by their places, and the cell of `C4, blocked 17`."""
        fields, first = self._fields, self._fields.required[0]
        body = re.sub(_BEFORE_VALUES, "", line.body)
        line.lead = line.lead[len(line.body) - len(body) :] if line.pairs else ""
        if not line.pairs and re.search(r"\d", body):
            bare = body.strip(" \t[](),;.|")
            values = re.split(r"\s*[,;|/]\s*|\s+", bare, maxsplit=len(fields.required))
            line.pairs = fields.by_place(values, needs_all=True)
        lacks_cell = fields.asked[first].kind is CELL and first not in dict(line.pairs)
        if not lacks_cell or not (line.pairs or line.part is not None):
            return
        lead = line.lead if line.pairs else body
        cell = re.search(CELL_NAME, lead)
        if cell and (line.pairs or fields.is_readable(first, lead[cell.start() :])):
            line.lead = lead[: cell.start()]
            line.pairs.insert(0, (first, lead[cell.start() :]))

    def _object(self, text: str) -> list[Pair]:
        """Read an object as one record, by its keys or under one that only wraps it."""
        if not text.startswith("{"):
            return []
        if pairs := self._fields.members(text):
            return pairs
        inner = [it for key, it in members_of(text) if is_wrapper(key) and it.startswith("{")]
        return [pair for it in inner for pair in self._fields.members(it)]

    def _json(self, text: str, depth: int) -> list[list[Pair]] | None:
        """Read the records of a list, of one list for each field, or of numbered members."""
        members = members_of(text) if depth else []
        if text.startswith("["):
            records = [self._item(it) for _, it in members[: self._count + 1]]
            return records if any(records) else None
        if pairs := self._fields.members(text):
            columns = [
                [(name, cell) for _, cell in members_of(it)] if it.startswith("[") else []
                for name, it in pairs
            ]
            is_table = len(set(map(len, columns))) == 1 and columns[0]
            return list(map(list, zip(*columns, strict=True))) if is_table else None
        numbered = [
            (number, self._item(it))
            for key, it in members
            if (number := self._number_in(key)) is not None
        ]
        if any(dict(numbered).values()):  # a number that comes twice is a hedge
            return self._in_order(dict(numbered)) if len(dict(numbered)) == len(numbered) else None
        # Any key may wrap the list, as long as no other holds a different one.
        inner = [it for key, it in members if it.startswith(("{", "[")) and not is_start(key)]
        found = list(filter(None, (self._json(it, depth - 1) for it in inner)))
        return found[0] if found and found.count(found[0]) == len(found) else None

    def _number_in(self, key: str) -> int | None:
        return int(key) if re.fullmatch(r"\d{1,7}", key) else self._lines.part_in(key)

    def _item(self, text: str) -> list[Pair]:
        """Read one item of a list. It keeps its place, whatever it lacks or holds besides."""
        if text.startswith("["):
            return self._fields.by_place([it for _, it in members_of(text)], needs_all=True)
        is_firm = not objection("", text.rpartition("}")[2].strip("/*# "))
        return self._object(text) if is_firm else []


def _follows(earlier: Entry, later: Entry) -> bool:
    """Check whether only punctuation, and no bracket that starts a list, parts two records."""
    is_new = has_words(later.before) or re.search(r"\][^,]*\[", later.before)
    return not (is_new or earlier.listed or later.listed or later.part is not None)
