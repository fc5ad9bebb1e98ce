"""Finds every state that a text gives: as an object, a row of a table, or labelled values."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field

from maze_test.maze._step_lines import is_step_line
from maze_test.replies import is_blank, object_members, without_latex
from maze_test.track import _vocabulary as vocabulary

Statement = tuple[str, str]
"""A field, and the text of its value."""

_OBJECT = re.compile(r"([{｛][^{}｛｝]{1,1500}[}｝])")
_LONGEST_LINE = 2000
_MARKUP = re.compile(r"[*`$]|</?(?:b|i|em|strong|code|li|p|ul|ol|table|thead|tbody)>")
_NUMBERING = re.compile(r"""^[\s>#"'\[{,|•-]*(\d{1,7})["']?\s*(?:[:)、]|\.(?!\d))""")
_ROW_BREAK = re.compile(r"(?<=[\])])\s*[,;]?\s*(?=[\[(]\s*[\"']?[a-z]{1,2}\d)|<br ?/?>|</tr>")
_PARTS = re.compile(r"(?:\([^()]*\)|(?<=\d),(?=\d{3}(?!\d))|[^,;|、])+")
_REMARK = re.compile(r"\([^()]*\)")
_TABLE_DELIMITERS = (r"\||</t[dh]>", r"\t", ",", r"\s+")


@dataclass
class Record:
    """What a reply states of one moment, and where that stands."""

    gap: str
    """The text since the record before, less the marks of legs."""
    leg: int | None
    """The leg named since the record before."""
    heading: int | None
    """The last leg named anywhere above."""
    statements: list[Statement] = field(default_factory=list)


class Scanner:
    def __init__(self, fields: tuple[str, ...], text: str) -> None:
        self.records: list[Record] = []
        self._fields = fields
        self._gap: list[str] = []
        self._leg: int | None = None
        self._heading: int | None = None
        self._open: Record | None = None
        """The record that the next line may add to."""
        self._delimiter = ""
        self._columns: list[str | None] = []
        self._leg_columns: list[Record] = []

        for place, piece in enumerate(_OBJECT.split(without_latex(text))):
            members = object_members(piece, True) if place % 2 else []
            if statements := vocabulary.statements_in(members, fields):
                self._start(statements)
                self._open = None
            else:
                for line in _plain_lines(piece):
                    self._read_line(line)

    def _start(self, statements: list[Statement]) -> Record:
        self._open = Record("\n".join(self._gap), self._leg, self._heading, statements)
        self.records.append(self._open)
        self._gap, self._leg = [], None
        return self._open

    def _mark(self, leg: int) -> None:
        self._leg = self._heading = leg
        self._open = None

    def _pass_over(self, text: str) -> None:
        self._gap.append(text)
        if re.search(r"\w", text):
            self._open = None

    def _read_line(self, line: str) -> None:
        if len(line) > _LONGEST_LINE or not re.search(r"\w", line):
            self._gap.append(line[:_LONGEST_LINE])
        elif self._read_table_line(line):
            pass
        elif is_step_line(line):
            self._pass_over("step")
        else:
            numbered = _NUMBERING.match(line)
            for leg, piece in vocabulary.split_at_legs(
                line[numbered.end() :] if numbered else line
            ):
                statements = self._statements(piece)
                if leg is None and numbered and self._is_numbered_leg(piece, statements):
                    leg = int(numbered[1])
                if leg is not None:
                    self._mark(leg)
                self._take(piece, statements)

    def _is_numbered_leg(self, rest: str, statements: list[Statement]) -> bool:
        """The number may also count the fields of one state, or the sentences of a remark."""
        return len(statements) > 1 or not re.search(r"\w", rest)

    def _take(self, text: str, statements: list[Statement]) -> None:
        if not statements:
            self._pass_over(text)
            return
        if lead := vocabulary.lead_of(text):
            self._pass_over(lead)
        for name, value in statements:
            stated = [name for name, _ in self._open.statements] if self._open else []
            # A field that comes again starts the next state if it came first in this one.
            if self._open is None or (len(stated) > 1 and name == stated[0]):
                self._start([(name, value)])
            else:
                self._open.statements.append((name, value))

    def _statements(self, text: str) -> list[Statement]:
        text = re.sub(r"^[\s\"']*(?:\([^()]*\d[^()]*\)(?=\s*:))?[\s:=\"'>→•#—–-]*", "", text)
        found = list(self._labelled(text))
        if not found or (len(found) == 1 and found[0][0] == "cell"):
            found = self._bare(text) or found
        return found

    def _labelled(self, text: str) -> Iterator[Statement]:
        """`cell C4, blocked: 17`, `C4 blocked=17` or `C4, 17 blocked`."""
        found: list[list[str]] = []
        for part in _PARTS.findall(text.replace(" and ", ", ")):
            hidden = _REMARK.sub(lambda remark: " " * len(remark[0]), part)
            labels = list(vocabulary.label_pattern().finditer(hidden))
            before = part[: labels[0].start()] if labels else part
            ends = [label.start() for label in labels[1:]] + [len(part)]
            count = re.search(r"(?<![a-z\d])\d+(?=\D{0,8}$)", before)
            if len(labels) == 1 and count and not re.search(r"\d", hidden[labels[0].end() :]):
                found.append([vocabulary.field_of(labels[0][0]), before.strip()])
                continue
            if cell := vocabulary.cell_in(before, opening=not found):
                found.append(["cell", cell])
            elif found and before.strip(" .[]()"):
                found[-1][1] += f", {before}"
            for label, end in zip(labels, ends, strict=False):
                found.append([vocabulary.field_of(label[0]), part[label.end() : end]])
        for name, value in found:
            value = value.strip(" :=\"'[]")
            is_value = re.search(r"\d", value) or vocabulary.read_value(name, value) is not None
            if name in self._fields and is_value:
                yield name, value

    def _bare(self, text: str) -> list[Statement]:
        """`C4, 17, 9`: a value for each field, in order."""
        values = re.split(r"\s*[,;|/、]\s*|\s+", text.strip(" \t[](),;.|"))
        if len(values) != len(self._fields) or not all(re.search(r"\d", it) for it in values):
            return []
        is_state = vocabulary.read_value("cell", values[0]) is not None
        return list(zip(self._fields, values, strict=True)) if is_state else []

    def _read_table_line(self, line: str) -> bool:
        if self._delimiter:
            if self._read_row(_cells(line, self._delimiter)):
                return True
            self._delimiter = ""
        for delimiter in _TABLE_DELIMITERS:
            if len(cells := _cells(line, delimiter)) > 1:
                self._delimiter = delimiter if self._read_header(cells) else ""
                break
        return bool(self._delimiter)

    def _read_header(self, cells: list[str]) -> bool:
        self._columns = [vocabulary.column_of(cell) for cell in cells]
        self._leg_columns = []
        if len(set(self._columns) & set(self._fields)) > 1:
            is_header = not any(re.search(r"\d", cell) for cell in cells)
            return is_header and self._columns.count(None) * 2 <= len(cells)
        legs = [vocabulary.leg_alone(cell) for cell in cells[1:]]
        if len(legs) < 2 or None in legs:
            return False
        for leg in legs:
            self._leg = self._heading = leg
            self._leg_columns.append(self._start([]))
        return True

    def _read_row(self, cells: list[str]) -> bool:
        if len(cells) != len(self._columns):
            return False
        if self._leg_columns:
            for record, value in zip(self._leg_columns, cells[1:], strict=True):
                record.statements += vocabulary.statements_in([(cells[0], value)], self._fields)
            return True
        row = [(name, cell) for name, cell in zip(self._columns, cells, strict=True) if name]
        if not any(re.search(r"\d", cell) or is_blank(cell) for _, cell in row):
            return False
        named = dict(row)
        if vocabulary.LEG in named:
            leg = vocabulary.leg_number(named[vocabulary.LEG])
            if leg is None:  # a row for the start, or for a total
                return True
            self._mark(leg)
        elif vocabulary.MOVE in named:  # the steps on the way
            return True
        elif self._columns[0] is None and (leg := vocabulary.leg_number(cells[0])) is not None:
            self._mark(leg)
        self._start([(name, cell) for name, cell in row if name in self._fields])
        self._open = None
        return True


def _plain_lines(text: str) -> list[str]:
    text = unicodedata.normalize("NFKC", text).lower().replace("│", "|")
    text = _ROW_BREAK.sub("\n", _MARKUP.sub("", text.replace("。", ".")))
    return re.sub(r"<t[rdh]>", "", text).splitlines()


def _cells(line: str, delimiter: str) -> list[str]:
    return [
        cell.strip()
        for cell in re.split(
            delimiter, line.strip().removesuffix("</td>").removesuffix("</th>").strip("|")
        )
    ]
