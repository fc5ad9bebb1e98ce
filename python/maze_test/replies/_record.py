"""The shape of one record with typed fields."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise

from maze_test.replies._fields import Field, Fields, Pair, Values
from maze_test.replies._json import is_valid, is_wrapper, members_of
from maze_test.replies._lines import DEEPEST, LONGEST_TEXT, MOST_LINES, Entry, Line, LineReader
from maze_test.replies._markup import excerpt, unquoted, without_latex
from maze_test.replies._shape import Mention, Shape
from maze_test.replies._values import is_blank
from maze_test.replies._words import is_start, names_a_moment, objection, pattern, words

_LONGEST_GAP = 800
"""Characters of explanation between two lines of one answer."""


class Record(Shape[Values]):
    """One record of `fields`. A reply may also name the `others`, which are then passed over."""

    is_json = True

    def __init__(self, fields: Iterable[Field], others: Iterable[Field] = ()) -> None:
        self._fields, self.names = Fields(fields, others), tuple(words("record names"))
        most_lines = MOST_LINES + sum(len(it.kind.options) for it in self._fields.asked.values())
        self._lines = LineReader(self._fields, (), most_lines)
        self._longest = LONGEST_TEXT + 100 * most_lines

    def exact(self, text: str) -> Values | None:
        found = self._fields.exact(text, False)
        return found[0] if found else None

    def parse_strictly(self, text: str) -> Mention[Values] | None:
        values = self._fields.strict_values(text.strip()) if is_valid(text) else {}
        return Mention(values) if values else None

    def parse(self, text: str, is_cut: bool) -> Mention[Values] | None:
        if len(text) > self._longest:
            return None
        # Python's spelling of the asked form is common, and can take the same shortcut.
        as_json = text.replace("'", '"').replace(": True", ": true").replace(": False", ": false")
        if values := self.exact(as_json):
            return Mention(values)
        entries = self._entries(text if is_cut else f"{text}\n", is_marked=True)
        if not entries:
            bare = re.split(r"[,;，；、]\s*|\n", without_latex(text).strip().strip("[]()").strip())
            return self._mention(Entry(self._fields.by_place(bare, needs_all=False), ""))
        if any(it.is_closed and it.names & set(self._fields.required) for it in entries):
            # Lines beside an object are notes on it.
            entries = [it for it in entries if it.is_closed]
        pairs = [pair for it in entries for pair in it.pairs]
        return self._mention(Entry(pairs, entries[0].before, entries[-1].after))

    def mentions(self, text: str) -> Iterator[Mention[Values]]:
        entries = self._entries(text[-self._longest :], is_marked=False)
        while entries:
            group = entries.pop()
            while entries and self._continues(entries[-1], group):
                earlier = entries.pop()
                group = Entry(earlier.pairs + group.pairs, earlier.before, group.after)
            found = self._mention(group)
            # Some of the fields, with more moves traced after them, are a state on the way.
            if found and (found.is_whole or not _traces_more_steps(found.after)):
                yield found

    def is_remark(self, later: Mention[Values], earlier: Mention[Values]) -> bool:
        """Check whether the later one only has fewer fields, under a heading like "Explanation"."""
        counts = [self._fields.count_readable(it.value or {}) for it in (later, earlier)]
        return counts[0] < counts[1] and _explains(earlier.after)

    def merged(self, first: Values, second: Values, strict: bool) -> Values | None:
        """Spoil only the fields in which the two records differ."""
        if strict:
            return None
        values = dict(second)
        for name, value in second.items():
            if first.get(name, value) != value:
                is_required = name in self._fields.required
                values[name] = excerpt(f"{first[name]} | {value}") if is_required else {}
        return values

    def _mention(self, entry: Entry) -> Mention[Values] | None:
        values = self._fields.values(entry.pairs)
        is_whole = self._fields.is_whole(values)
        return Mention(values, entry.before, entry.after, is_whole) if values else None

    def _entries(self, text: str, is_marked: bool) -> list[Entry]:
        """Make an entry of each object, each table row and each unbroken run of labelled lines."""
        lines = self._lines.read(text)
        self._read_by_number(lines)
        working = self._working(lines)
        entries = [Entry([], "", is_closed=True)]  # holds the text before the first
        for place, line in enumerate(lines):
            last, pairs, lead = entries[-1], line.pairs, line.lead
            if line.kind == "json":
                pairs = self._json(line.text, DEEPEST)
            elif place in working:
                pairs = []
            elif pairs and lead and objection(lead):  # "maybe health: 8" spoils its field
                pairs[0] = (pairs[0][0], f"{lead} {pairs[0][1]}")
            elif not pairs and line.kind == "prose" and not is_marked and len(lines) - place <= 3:
                lead, _, values = line.body.rpartition(":")  # `Answer: D6, 2, 3, …`
                pairs = self._fields.by_place(re.split("[,;]", values.strip(" []().")), True)

            if not pairs:
                last.after += line.text
            elif last.after == "\n" and not (lead or last.is_closed or line.is_closed):
                last.pairs += pairs
            else:
                last.after += lead
                after = "" if line.kind == "json" else "\n"
                entries.append(Entry(pairs, last.after, after, line.is_closed))
        return entries[1:]

    def _working(self, lines: list[Line]) -> set[int]:
        """Find the places of the lines that state values on the way, and so give no answer."""
        rows = [place for place, it in enumerate(lines) if it.kind == "row"]
        # A table of several rows traces the steps.
        working = {it for pair in pairwise(rows) if pair[1] - pair[0] == 1 for it in pair}
        # Sentences that name half of the fields or fewer are only prose.
        loose = {name for it in lines if it.kind == "loose" for name, _ in it.pairs}
        is_prose = len(loose) * 2 <= len(self._fields.required)
        for place, line in enumerate(lines):
            is_dated = line.pairs and line.lead and names_a_moment(line.lead)
            if is_dated or (is_prose and line.kind == "loose"):
                working.add(place)
        return working

    def _json(self, text: str, depth: int) -> list[Pair]:
        """Read an object by its keys and by those that only wrap it, or else by their numbers."""
        members, fields = members_of(text) if depth else [], self._fields
        if text.startswith("["):
            return [pair for _, it in members for pair in self._json(it, depth - 1)]
        pairs = fields.members(text) if members else []
        for key, value in members:
            if "{" in value and is_wrapper(key) and not fields.name_of(key):
                inner = unquoted(value) if len(members) == 1 else value
                pairs += self._json(inner, depth - 1) if inner.startswith("{") else []
        numbered = {key.lstrip("Qq"): it for key, it in members}
        if pairs or len(numbered) < len(members):  # a number that comes twice is a hedge
            return pairs
        values = [numbered.get(str(number), "") for number in range(1, len(fields.required) + 1)]
        return fields.by_place(values, needs_all=False)

    def _read_by_number(self, lines: list[Line]) -> None:
        """Label the unlabelled lines of each list that is numbered like the questions."""
        names = list(self._fields.asked)
        lists: list[list[tuple[int, int]]] = []
        for place, line in enumerate(lines):
            if line.number and line.number <= len(names):
                if not lists or line.number < lists[-1][-1][1]:
                    lists.append([])
                lists[-1].append((place, line.number))
        for items in lists:
            # A list answers the questions only if most of its items fit their own.
            found, fitting = {}, set()
            for place, number in items:
                line, name = lines[place], names[number - 1]
                if line.kind == "labelled" and line.pairs[0][0] in names:
                    if line.pairs[0][0] == name:
                        fitting.add(number)
                elif value := self._lines.value_in(name, line.body, lines[place + 1 : place + 5]):
                    fitting.add(number)
                    found[place] = [(name, value)]
                elif not (line.pairs or is_blank(line.body) or self._fields.name_of(line.body)):
                    found[place] = [(name, line.body)]
            if len(fitting) * 2 > max(len(items), 2) and (1 in fitting or len(fitting) > 2):
                for place, pairs in found.items():
                    lines[place].pairs, lines[place].kind, lines[place].lead = pairs, "labelled", ""

    def _continues(self, earlier: Entry, later: Entry) -> bool:
        """Check whether two entries are parts of one answer, not two answers or notes and one."""
        gap, first, second = earlier.after, earlier.names, later.names
        if earlier.is_closed or later.is_closed or len(gap) > _LONGEST_GAP:
            return False
        if not gap.strip():
            return not (first & second and len(second) >= max(len(first), 2))
        starts_afresh = pattern("<fresh starts>").search(gap.lower())
        if first & second or starts_afresh or is_start(earlier.before):
            return False
        if all(len(line) <= 40 or ":" in line[:40] for line in gap.split("\n")):
            return True
        # Across sentences, only the order of the questions shows that a list goes on.
        order = list(self._fields.asked)
        places = [[order.index(name) for name in it if name in order] for it in (first, second)]
        return max(places[0], default=-1) < min(places[1], default=len(order))


def _traces_more_steps(after: str) -> bool:
    """Check whether more steps are traced after some values, and not as their explanation."""
    step = pattern(r"(?m)^\W{0,6}<steps> ?\d").search(after[: 4 * _LONGEST_GAP].lower())
    return step is not None and not _explains(after[: step.start()])


def _explains(after: str) -> bool:
    """Check whether a heading such as "Explanation" follows, and no fresh start after that."""
    after = after[: 4 * _LONGEST_GAP].lower()
    heading = pattern(r"(?m)^[#*_ ]{0,8}<explanations>").search(after)
    return heading is not None and not pattern("<fresh starts>").search(after, heading.end())
