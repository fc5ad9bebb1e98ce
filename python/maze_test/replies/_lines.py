"""Splits a text into lines, JSON values and rows of tables, each with what it states."""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from typing import Literal

from maze_test import _core
from maze_test.replies._fields import Fields, Pair
from maze_test.replies._markup import strip_markup, with_plain_numbering, without_latex
from maze_test.replies._values import CELL_NAME, INTEGER, is_blank
from maze_test.replies._words import any_of, has_words, meanings, objection, pattern

_LONGEST_LINE = 2000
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


class LineReader:
    """`units` are the words for one numbered part of the answer, if it has several."""

    def __init__(self, fields: Fields, units: tuple[str, ...], most_lines: int) -> None:
        self._fields, self._units, self._most_lines = fields, units, most_lines

    def read(self, text: str) -> list[Line]:
        """The last lines of a text. The steps of a walk are passed over unread."""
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
        """JSON values and the texts between them. JSON after a label is that label's value."""
        text = text.replace("\r\n", "\n").replace("\r", "\n").replace("｛", "{").replace("｝", "}")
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
        item = pattern(_LIST_ITEM).match(line.text)
        number, start = _number_of(item) if item else None, item.end() if item else 0
        is_listed = number is not None or bool(item and item["bullet"])
        lines = []
        for part, text in self._split_at_parts(line.text[start:]):
            body = text.rstrip("\n")
            lead, pairs, is_explicit = self._fields.statements(body)
            if shared := self._shared(body):
                lead, pairs, is_explicit = "", shared, True
            is_loose = not is_explicit and (not is_listed or has_words(lead))
            kind: Literal["loose", "labelled"] = "loose" if is_loose else "labelled"
            lines.append(Line(text, kind if pairs else "prose", pairs, lead, None, body, part))
        lines[0].text, lines[0].number = line.text[:start] + lines[0].text, number
        return lines

    def _shared(self, body: str) -> list[Pair]:
        """`coins / gems: 5 / 4`"""
        labels, values = (side.replace("/", ",").split(",") for side in body.partition(":")[::2])
        if not 1 < len(labels) == len(values):
            return []
        names = [name for label in labels if (name := self._fields.name_of(label))]
        return list(zip(names, values, strict=True)) if len(set(names)) == len(labels) else []

    def _look_below(self, line: Line, lines: list[Line], place: int) -> None:
        """A value may follow its question, stand under its label, or be hedged on the next line."""
        name, text = line.pairs[-1]
        if name in self._fields.asked and name not in self._fields.required:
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
        """The value in `text`, after a question in the model's own words, or on the lines below."""
        is_readable = self._fields.is_readable
        further = []
        for line in below:
            if line.pairs or line.number or line.kind != "prose" or line.part is not None:
                break
            further += [line] * has_words(line.text)
        if not is_readable(name, text):
            *label, value = re.split(r"[:?|]| [-—] ", strip_markup(text).strip("| "), maxsplit=1)
            if label and not has_words(label[0]) and "?" in text:
                return None
            if label and (
                re.search(r"[\d{]", label[0]) or is_readable(name, label[0]) or objection(label[0])
            ):
                return None
            if not is_blank(value):
                return value if label and is_readable(name, value) else None
            if not further or not is_readable(name, text := further[0].body.lstrip("→")):
                return None
            further[0].text, further[0].body = "\n", ""
            # A second value under the label is a remark or a hedge, as it would be on one line.
            further = further[1:]
            text += "".join(f", {it.body}" for it in further[:1] if is_readable(name, it.body))
        offer = further and pattern(r"\W{0,4}(?:(?:<choices>|<doubts>)\W{0,2})+(.*?)\)?$").match(
            further[0].body.lower()
        )
        return f"{text} or {offer[1]}" if offer and is_readable(name, offer[1]) else text

    @cached_property
    def _part_mark(self) -> re.Pattern[str]:
        unit = any_of(self._units)
        return pattern(
            rf"{unit}[ _#-]{{0,2}}(\d{{1,7}}(?!\d)|<numerals>)|(<ordinals>) {unit}"
            rf"|第 ?(\d{{1,7}}|<numerals>+) ?{unit}"
        )

    def _split_at_parts(self, line: str) -> Iterator[tuple[int | None, str]]:
        """The text before the first name of a part, and each part with the text after its name."""
        part, start, lower = None, 0, line.lower()
        for mark in (
            self._part_mark.finditer(lower) if any(it in lower for it in self._units) else ()
        ):
            before = lower[start : mark.start()]
            # A part in a remark, or one that a value is compared with, starts nothing.
            if before.count("(") > before.count(")") or pattern("<references> ?$").search(before):
                continue
            yield part, line[start : mark.start()]
            part, start = self.part_in(mark[0]), mark.end()
        yield part, line[start:]

    def part_in(self, text: str) -> int | None:
        """The number of the part that a text names."""
        lower = text.lower()
        if not (mark := any(it in lower for it in self._units) and self._part_mark.search(lower)):
            return None
        said = next(filter(None, mark.groups()))
        number: int | None = meanings("ordinals").get(said) or INTEGER.read(said)
        return number

    def _table(self, header: str, pieces: deque[Line]) -> list[Line] | None:
        """If `header` starts a table with a column for each field or part, take its rows."""
        delimiter = next((it for it in "|\t," if it in header), None)
        if len(header) > _LONGEST_LINE or len(cells := _cells(header, delimiter)) < 2:
            return None
        parts = [self.part_in(cell) for cell in cells[1:]] if delimiter else []
        is_turned = len(parts) > 1 and None not in parts
        has_start = delimiter == "|" and pattern(r"\W*<beginnings>\W*").fullmatch(cells[1].lower())
        columns = [] if re.search(r"\d", header) else [self._column(cell) for cell in cells]
        is_wide = len(set(columns) - {None}) > 1 and not set(columns).isdisjoint(self._fields.asked)
        if not (is_turned or has_start or (is_wide and (delimiter == "|" or None not in columns))):
            return None
        rows = []
        while pieces and pieces[0].kind == "prose":
            row = _cells(pieces[0].text, delimiter)
            if has_words(pieces[0].text):
                if len(row) != len(cells):
                    break
                rows.append(row)
            elif (
                not pieces[0].text.strip()
                and rows
                and "".join(it.text for it in islice(pieces, 2)).isspace()
            ):
                break
            pieces.popleft()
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
        """The field that a column holds, or `#part` or `#step` if it holds their numbers."""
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


def _plain_lines(text: str, most: int) -> list[str]:
    """The last lines in plain characters, with one for each item of HTML or of an inline list."""
    text = text[-most * _LONGEST_LINE // 10 :]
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
        is_list = len(line) < _LONGEST_LINE and re.match(r"\W{0,4}1[.)]", line)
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
