"""Splits a text into lines, JSON values and rows of tables, each with what it states."""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from typing import Literal

from maze_test import _core
from maze_test.replies._fields import LONGEST_LINE, Fields, Pair, cached_if_short
from maze_test.replies._markup import (
    strip_markup,
    with_plain_breaks,
    with_plain_numbering,
    without_latex,
)
from maze_test.replies._values import CELL_NAME, INTEGER, is_blank
from maze_test.replies._words import any_of, has_words, meanings, objection, pattern

MOST_LINES = 300
"""Only the last so many lines of a text are read. The steps of a walk do not count."""
LONGEST_TEXT = 200_000
DEEPEST = 4
"""An answer is sought through so many JSON objects inside one another."""

_CELL = r"[a-z]{1,2}\d{1,4}"
_WAY = r"(?:(?:up|down|left|right|north|south|east|west|[udlr])\b|[向往][上下左右东南西北])"
_STEP = (
    rf"\n[ \t>|#•*-]{{0,8}}(?i:(?:moves?|steps?) ?#?\d|第 ?\d+ ?步"
    rf"|\d{{1,8}}[\s.:)|、,*(-]{{1,6}}(?:{_CELL}[ ,|:(>→-]{{1,5}})?(?:move |go )?{_WAY}"
    rf"|(?:{_CELL}[ ,|:(>→-]{{1,5}})?(?:move |go )?{_WAY}[ *]*(?:[:(→]|->|to |{_CELL})).*"
)
_LIST_ITEM = (
    r"\s*(?P<bullet>[-+•#]|\*)?[\s+•*#>|_`\"'-]*(?:(?:(?:Question|Answer|Q|问题|第|\(|\[) ?)?"
    r"(?P<number>\d{1,7}|[一二三四五六七八九十]{1,3})[*\"' 题问]*[.):\]|\u20e3]|(?P<circle>[①-⑳]))?"
)
_OFFER = r"\W{0,4}(?:(?:<choices>|<doubts>)\W{0,2})+(.*?)\)?$"
# With two backslashes a command is inside a JSON string, and is dealt with as a value.
_LATEX = r"\\(?<!\\\\)(?:text|math|begin|boxed|\{)"
_HTML = (
    (r"</t[dh]>\s*<t[dh]>|</?t[dh]>", " | "),
    (r"</?(?:li|p|ul|ol|tr|table|thead|tbody)>|<br ?/?>(?![^\n]*\|)", "\n"),
    (r"</?(?:b|i|em|strong|code)>", ""),
    (r"<([^<>\n]{1,40})>\s{0,8}([^<>\n]{0,200})</\1>", r"\n\1: \2\n"),
)


@dataclass(slots=True)
class Line:
    """A line, or a part of one. Its `text` ends in the line break, if it has one."""

    text: str
    kind: Literal["prose", "loose", "labelled", "row", "json", "steps"] = "prose"
    """A `loose` line has no mark between its labels and values, and may be only prose."""
    pairs: list[Pair] = field(default_factory=list)
    lead: str = ""
    """The words before its first label."""
    number: int | None = None
    """Its number in a list, after which comes its `body`."""
    body: str = ""
    part: int | None = None
    """The numbered part of the answer that it names, as "Leg 2" does."""

    @property
    def is_closed(self) -> bool:
        """Whether it is an object or a row, to which no other line adds."""
        return self.kind in ("json", "row")

    def copy(self) -> Line:
        pairs = list(self.pairs)
        return Line(self.text, self.kind, pairs, self.lead, self.number, self.body, self.part)


@dataclass(slots=True)
class Entry:
    """Statements that belong together, with the text between them and their neighbours."""

    pairs: list[Pair]
    before: str
    after: str = ""
    is_closed: bool = False
    part: int | None = None
    """The part of the answer that was named since the entry before."""
    heading: int | None = None
    """The last part that was named anywhere above."""
    listed: list[list[Pair]] | None = None
    """The records, if it is a whole list in JSON."""

    @property
    def names(self) -> set[str]:
        return {name for name, _ in self.pairs}


class LineReader:
    """Reads lines about some `fields`. `units` are the words for a numbered part, such as "leg"."""

    def __init__(self, fields: Fields, units: tuple[str, ...], most_lines: int) -> None:
        self._fields, self._units, self._most_lines = fields, units, most_lines
        self._read_line = cached_if_short(self._lines_in)

    def read(self, text: str) -> list[Line]:
        """Read the last lines of a text. The steps of a walk are passed over unread."""
        pieces: deque[Line] = deque(maxlen=self._most_lines)
        for form, piece in self._pieces(text):
            if form == "json":
                pieces.append(Line(piece, "json"))
                continue
            for place, run in enumerate(re.split(f"({_STEP}(?:{_STEP})*)", f"\n{piece}")):
                if place % 2:
                    pieces.append(Line(run, "steps"))
                else:
                    pieces += map(Line, _plain_lines(run[place == 0 :], self._most_lines))
        lines: list[Line] = []
        while pieces:
            lines += self._next_lines(pieces)
        for place, line in enumerate(lines):
            if line.kind in ("loose", "labelled"):
                self._look_below(line, lines, place)
        return lines

    def _pieces(self, text: str) -> Iterator[tuple[str, str]]:
        """Split a text at its JSON values. JSON after a label stays there, as its value."""
        text = with_plain_breaks(text).replace("｛", "{").replace("｝", "}")
        if "\\" in text and re.search(_LATEX, text):
            text = without_latex("".join(it for _, it in _core.split_marks(text)))
        held = ""
        for form, piece in _core.split_marks(text)[-2 * self._most_lines - 1 :]:
            if form == "json":
                last = _core.narrowed(held[-200:].rpartition("\n")[2])
                pairs = self._fields.statements(last)[1] if has_words(last) else []
                if not pairs or has_words(pairs[-1][1]):
                    yield from (("text", held), ("json", piece))
                    held = ""
                    continue
                piece = piece.replace("\n", " ")
            held += piece
        yield "text", held

    def _next_lines(self, pieces: deque[Line]) -> list[Line]:
        """Take the first piece, or all those of a table, and read it."""
        line = pieces.popleft()
        if line.kind != "prose" or not has_words(line.text):
            return [line]
        if ":" not in line.text and (table := self._table(line.text, pieces)) is not None:
            return table
        return [it.copy() for it in self._read_line(line.text)]

    def _lines_in(self, line: str) -> list[Line]:
        """Read one line of text. It becomes several where it names several parts."""
        item = pattern(_LIST_ITEM).match(line)
        assert item is not None  # the pattern matches an empty text
        number, start = _number_of(item), item.end()
        is_listed = number is not None or item["bullet"]
        lines = []
        for part, text in self._split_at_parts(line[start:]):
            body = text.rstrip("\n")
            lead, pairs, is_explicit = self._fields.statements(body)
            if shared := self._shared(body):
                lead, pairs, is_explicit = "", shared, True
            is_loose = not is_explicit and (not is_listed or has_words(lead))
            kind: Literal["loose", "labelled"] = "loose" if is_loose else "labelled"
            lines.append(Line(text, kind if pairs else "prose", pairs, lead, None, body, part))
        lines[0].text, lines[0].number = line[:start] + lines[0].text, number
        return lines

    def _shared(self, body: str) -> list[Pair]:
        """Read several labels that share one colon, as in `coins / gems: 5 / 4`."""
        left, _, right = body.replace("/", ",").partition(":")
        if "," not in left or left.count(",") != right.count(","):
            return []
        names = [name for label in left.split(",") if (name := self._fields.name_of(label))]
        values = right.split(",")
        return list(zip(names, values, strict=True)) if len(set(names)) == len(values) else []

    def _look_below(self, line: Line, lines: list[Line], place: int) -> None:
        """Complete the last value of a line, which may go on or be hedged on the lines below."""
        name, text = line.pairs[-1]
        if name in self._fields.asked and name not in self._fields.required:  # a list of cells
            line.kind = "labelled"
            for below in (lines[it] for it in range(place + 1, len(lines))):
                is_entry = re.search(rf"{CELL_NAME}|\|", below.text) or not has_words(below.text)
                if not is_entry or below.pairs or below.kind == "json":
                    break
                text += f"\n{below.text}"
                below.text, below.kind, below.number, below.body = "\n", "prose", None, ""
            line.pairs[-1] = (name, text)
        elif value := self.value_in(name, text, lines[place + 1 : place + 5]):
            line.pairs[-1] = (name, value)
        elif len(line.pairs) == 1 and is_blank(text):
            line.pairs, line.kind = [], "prose"

    def value_in(self, name: str, text: str, below: list[Line]) -> str | None:
        """Find a value in `text`, after a question in the model's own words, or `below` it."""
        is_readable = self._fields.is_readable
        further = []
        for line in below:
            if line.pairs or line.number or line.kind != "prose" or line.part is not None:
                break
            if has_words(line.text):
                further.append(line)
        if not is_readable(name, text):
            *labels, value = re.split(r"[:?|]| [-—] ", strip_markup(text).strip("| "), maxsplit=1)
            for label in labels:
                is_value = re.search(r"[\d{]", label) or is_readable(name, label)
                if is_value or objection(label) or ("?" in text and not has_words(label)):
                    return None
            if not is_blank(value):
                return value if labels and is_readable(name, value) else None
            if not further or not is_readable(name, text := further[0].body.lstrip("→")):
                return None
            further[0].text, further[0].body = "\n", ""
            # A second value under the label is a remark or a hedge, as it would be on one line.
            further = further[1:]
            if further and is_readable(name, further[0].body):
                text += f", {further[0].body}"
        offer = further and pattern(_OFFER).match(further[0].body.lower())
        return f"{text} or {offer[1]}" if offer and is_readable(name, offer[1]) else text

    @cached_property
    def _part_mark(self) -> re.Pattern[str]:
        unit = any_of(self._units)
        return pattern(
            rf"(?:<part leads> )?(?:{unit}[ _#-]{{0,2}}(\d{{1,7}}(?!\d)|<numerals>)"
            rf"|(<ordinals>) {unit}|第 ?(\d{{1,7}}|<numerals>+) ?{unit})"
        )

    def _part_marks(self, lower: str) -> Iterable[re.Match[str]]:
        is_likely = self._units and any(it in lower for it in self._units)
        return self._part_mark.finditer(lower) if is_likely else ()

    def _split_at_parts(self, line: str) -> Iterator[tuple[int | None, str]]:
        """Split a line where it names a part. Each piece comes with its part's number, if any."""
        part, start, lower = None, 0, line.lower()
        for mark in self._part_marks(lower):
            before = lower[start : mark.start()]
            # A part in a remark, or one that a value is compared with, starts nothing.
            if before.count("(") > before.count(")") or pattern("<references> ?$").search(before):
                continue
            yield part, line[start : mark.start()]
            part, start = self.part_in(mark[0]), mark.end()
        yield part, line[start:]

    def part_in(self, text: str) -> int | None:
        """Return the number of the first part that a text names."""
        for mark in self._part_marks(text.lower()):
            said = next(filter(None, mark.groups()))
            number: int | None = meanings("ordinals").get(said) or INTEGER.read(said)
            return number
        return None

    def _table(self, header: str, pieces: deque[Line]) -> list[Line] | None:
        """Take the rows of the table that `header` starts. Return None if it starts none.

        A wide table has a column for each field, and a turned one for each part. A third kind has
        a row for each field, with its starting value before its final one.
        """
        delimiter = next((it for it in "|\t," if it in header), None)
        if len(header) > LONGEST_LINE or len(cells := _cells(header, delimiter)) < 2:
            return None
        parts = [self.part_in(cell) for cell in cells[1:]] if delimiter else []
        is_turned = len(parts) > 1 and None not in parts
        has_start = delimiter == "|" and pattern(r"\W*<beginnings>\W*").fullmatch(cells[1].lower())
        columns = [] if re.search(r"\d", header) else [self._column(cell) for cell in cells]
        is_wide = len(set(columns) - {None}) > 1 and not set(columns).isdisjoint(self._fields.asked)
        if not (is_turned or has_start or (is_wide and (delimiter == "|" or None not in columns))):
            return None
        rows = _take_rows(pieces, delimiter, len(cells))
        if is_wide:
            return [Line("\n"), *(self._row(columns, row) for row in rows)]
        named = [(name, row) for row in rows if (name := self._fields.name_of(row[0]))]
        if is_turned:
            return [
                Line("\n", "row", [(name, row[place]) for name, row in named], part=part)
                for place, part in enumerate(parts, 1)
            ]
        return [Line("\n", "labelled", [(name, " | ".join(row[2:]))]) for name, row in named]

    def _column(self, heading: str) -> str | None:
        """Return the field that a column holds, or `#part` or `#step` if it holds their numbers."""
        if name := self._fields.name_of(heading):
            return name
        if any(it in heading.lower() for it in self._units):
            return "#part"
        return "#step" if pattern("<steps>|<step columns>").search(heading.lower()) else None

    def _row(self, columns: list[str | None], row: list[str]) -> Line:
        pairs = [(it, cell) for it, cell in zip(columns, row, strict=True) if it and it[0] != "#"]
        part = None
        if self._units and ("#part" in columns or columns[0] is None):
            cell = row[columns.index("#part") if "#part" in columns else 0]
            digits = re.match(r"\W*(\d{1,7})(?!\d)", cell)
            part = int(digits[1]) if digits else self.part_in(f"{cell} {self._units[0]}")
        if part is None and ("#part" in columns or "#step" in columns):
            return Line(f"| {' | '.join(row)} |\n", "steps")  # or else the start, or a total
        return Line("\n", "row", pairs, part=part)


def _take_rows(pieces: deque[Line], delimiter: str | None, width: int) -> list[list[str]]:
    """Take the rows of a table, up to a line of another width or two blank lines."""
    rows = []
    while pieces and pieces[0].kind == "prose":
        if has_words(pieces[0].text):
            if len(row := _cells(pieces[0].text, delimiter)) != width:
                break
            rows.append(row)
        elif rows and "".join(it.text for it in islice(pieces, 2)).isspace():
            break
        pieces.popleft()
    return rows


def _plain_lines(text: str, most: int) -> list[str]:
    """Split off the last lines in plain characters. Each item of an HTML or inline list is one."""
    text = text[-most * LONGEST_LINE // 10 :]
    if "\n" not in text.strip():  # a line break may be spelt out
        text = re.sub(r"\\n(?![a-z]{1,6}\b(?!:))|\u2028", "\n", text)
    for tag, plain in _HTML if "<" in text else ():
        text = re.sub(tag, plain, text)
    if not text.isascii():
        text = _core.narrowed(re.sub("】(?![:：])", "】:", with_plain_numbering(text)))
    text = re.sub(
        rf"([\])])[\s,;]{{0,40}}(?=[\[(]\s{{0,40}}[\"']?{CELL_NAME}[\"']?,)", "\\1\n", text
    )
    lines = []
    for line in re.findall(".*\n|.+", text)[-most:]:
        items = [line]
        is_list = len(line) < LONGEST_LINE and re.match(r"\W{0,4}1[.)]", line)
        while is_list and (mark := re.search(rf"[\s,;]{len(items) + 1}(?:[.,] |\))", items[-1])):
            items[-1:] = f"{items[-1][: mark.start()]}\n", items[-1][mark.start() + 1 :]
        lines += items if len(items) > 2 else [line]
    return lines


def _number_of(item: re.Match[str]) -> int | None:
    if item["circle"]:
        return ord(item["circle"]) - ord("①") + 1
    return INTEGER.meaning(item["number"]) if item["number"] else None


def _cells(line: str, delimiter: str | None) -> list[str]:
    return [cell.strip() for cell in line.strip().strip("|").split(delimiter)]
