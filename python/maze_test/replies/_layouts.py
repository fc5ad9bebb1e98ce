"""Rewrites the rarer layouts of an answer as plain `label: value` or numbered lines."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from maze_test import _core
from maze_test.replies._markup import strip_markup, without_latex
from maze_test.replies._numbers import whole_number
from maze_test.replies._vocabulary import pattern

LONGEST_BARE_LIST = 4000
"""Characters of an answer that has no plain line for each value. It must end its text."""
_MOST_LINES = 32
_LONGEST_PAIR = 60
_FIRST_ITEM = re.compile(r"[^\w\n]{0,4}1[.)、）]")
_SHARED = re.compile(r"([^:：/,，、]{1,40}[/,，、][^:：]{1,80})[:：](.*)")
_HAS_LABEL = re.compile(r"[:：]|^ *\|")
_MARK = re.compile("[,;:=，；：]")


class Questions(NamedTuple):
    """What was asked, in order. A label's meaning is its place in `names`."""

    asked: Sequence[str]
    labels: _core.Labels
    names: Sequence[str]
    is_readable: Callable[[str, str], bool]
    """Whether a text is a value for the named field."""

    def name_of(self, label: str) -> str | None:
        meaning = self.labels.meaning(label)
        return None if meaning is None else self.names[meaning]


def in_plain_lines(text: str, questions: Questions) -> str:
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    tail = text[-LONGEST_BARE_LIST:]
    if len(tail) < len(text):
        tail = tail.partition("\n")[2]
    plain = without_latex(tail) if "\\begin{" in tail else tail
    if "\n" not in plain.strip():  # a line break may be spelt out
        plain = re.sub(r"\\n(?![a-z]{1,6}\b(?!:))|\u2028", "\n", plain)
    if "<br" in plain:
        plain = re.sub(r"(?m)(^\|.*)|<br ?/?>", lambda table_row: table_row[1] or "\n", plain)
    plain = plain.replace("│", "|")
    if "</" in plain:
        plain = re.sub(r"</?(?:li|p|ul|ol|tr|table|thead|tbody)>", "\n", plain)
        plain = re.sub(r"</t[dh]>\s*<t[dh]>|</?t[dh]>", " | ", plain)
        plain = re.sub(r"<([^<>\n]{1,40})>\s*([^<>\n]*)\s*</\1>", partial(_tag, questions), plain)
    if "【" in plain:
        plain = re.sub(r"】(?![:：])", "】：", plain)
    if "、" in plain:
        plain = re.sub(r"(?m)^([#* ]{0,8})([一二三四五六七八九十]{1,3})、", _in_digits, plain)
    lines = plain.rsplit("\n", _MOST_LINES)
    if "|" in plain:
        lines = _without_start_column(lines)
    lines = _with_colons(lines, questions)
    plain = "\n".join([_one_value_a_line(line, questions) for line in lines])
    return text if plain == tail else text[: len(text) - len(tail)] + plain


def _tag(questions: Questions, element: re.Match[str]) -> str:
    return f"\n{element[1]}: {element[2]}\n" if questions.name_of(element[1]) else element[0]


def _in_digits(item: re.Match[str]) -> str:
    return f"{item[1]}{whole_number(item[2]) or item[2]}、"


def _without_start_column(lines: list[str]) -> list[str]:
    """A table may give each field at the start and then at the end."""
    kept, has_start = [], False
    for line, below in zip(lines, [*lines[1:], ""], strict=True):
        cells = line.strip().strip("|").split("|")
        if len(cells) < 3:
            has_start = False
        elif "-" in below and not below.strip("|-: "):
            has_start = pattern("beginnings").fullmatch(strip_markup(cells[1]).lower()) is not None
        kept.append("|".join(["", cells[0], *cells[2:], ""]) if has_start else line)
    return kept


def _with_colons(lines: list[str], questions: Questions) -> list[str]:
    """Lines such as `**health** 8` and `The health is 8.`, if they answer most questions."""
    short = [it for it in lines if 0 < len(it) <= _LONGEST_PAIR and not _HAS_LABEL.search(it)]
    if not _is_most(len(short), questions):
        return lines
    pairs = {}
    for line in short:
        *number, rest = re.split(r"^(\W{0,4}\d\d?[.)、])", line)
        if pair := _pair(rest.strip(), questions):
            pairs[line] = f"{''.join(number)} {pair}"
    return [pairs.get(it, it) for it in lines] if _is_most(len(pairs), questions) else lines


def _is_most(count: int, questions: Questions) -> bool:
    return count * 2 > max(len(questions.asked), 4)


def _one_value_a_line(line: str, questions: Questions) -> str:
    if "\n" in line:
        return line
    if _FIRST_ITEM.match(line) and len(items := _numbered_items(line)) > 2:
        return "\n".join(items)
    if (sides := _SHARED.match(line)) and (shared := _shared_line(sides, questions)):
        return shared
    if len(_MARK.findall(line)) < max(len(questions.asked) // 2, 3):
        return line
    return _run_on_pairs(line, questions) or re.sub(
        r"(?<=[:=：])( ?[^\s:=：,;，；|]+) +([^\d:=：,;，；|]{1,30})(?=[:=：])",
        lambda it: f"{it[1]}, {it[2]}" if questions.name_of(it[2]) else it[0],
        line,
    )


def _numbered_items(line: str) -> list[str]:
    """`1. D6 2. 0 3. 4`"""
    items = [line]
    while mark := re.search(rf"[\s,;，；]{len(items) + 1}(?:[.)] |[、）])", items[-1]):
        items[-1:] = items[-1][: mark.start()], items[-1][mark.start() + 1 :]
    return items


def _shared_line(sides: re.Match[str], questions: Questions) -> str | None:
    """`coins / gems: 5 / 4`"""
    labels, values = (re.split("[/,，、]", side) for side in sides.groups())
    names = set(map(questions.name_of, labels))
    if None in names or not len(names) == len(labels) == len(values):
        return None
    return "\n".join(map(":".join, zip(labels, values, strict=True)))


def _run_on_pairs(line: str, questions: Questions) -> str | None:
    """`So: position D6, health is 8, …`, if it answers most questions and names no move."""
    first, *pieces = re.split(r"[;，；]|,(?!\d{3})", line)
    opening, first = re.split(r"[:：](?=[^:：]*$)|^(?=[^:：]*$)", first, maxsplit=1)
    plain, pairs = [opening], 0
    for piece in (first, *pieces):
        if pair := _pair(piece.strip(), questions):
            plain.append(pair)
            pairs += 1
        else:
            plain[-1] += f", {piece}"
    is_answer = _is_most(pairs, questions) and not re.search(r"\d", plain[0])
    return "\n".join(plain) if is_answer else None


def _pair(piece: str, questions: Questions) -> str | None:
    if len(piece) > _LONGEST_PAIR or re.search("[:：=]", piece):
        return None
    for gap in re.finditer(rf" |{pattern('copulas').pattern}|(?<=[^ -~])(?=[ -~])", piece):
        label, value = piece[: gap.start()], piece[gap.end() :]
        name = questions.name_of(label)
        if name and name in questions.asked and questions.is_readable(name, value):
            return f"{label}: {value}"
    return None
