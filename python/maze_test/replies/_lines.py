"""Finds the last group of labelled or numbered lines, which is an answer that nothing marks."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple

from maze_test.replies._layouts import Questions, in_plain_lines
from maze_test.replies._markup import strip_markup
from maze_test.replies._scanner import offers_choice
from maze_test.replies._scratch_work import explains, is_initial_state, traces_more_steps
from maze_test.replies._vocabulary import pattern

_MOST_LINES = 1000
"""Labelled and numbered lines that are looked at, from the end."""
_LONGEST_GAP = 800
"""Characters of explanation between two lines of one answer."""


class _Line(NamedTuple):
    number: int | None
    body: str
    values: list[tuple[str, str]]
    above: str
    after: str
    """The text up to the next line of this kind."""


@dataclass
class LineGroup:
    """Lines that belong together: each name with the text of a value, and the prose among them."""

    values: list[tuple[str, str]] = field(default_factory=list)
    after: str = ""
    """The text between its last line and whatever was found next."""
    prose: list[str] = field(default_factory=list)
    above: str = ""
    """The last of the text before its first line."""

    @property
    def names(self) -> set[str]:
        return {name for name, _ in self.values}

    def take_earlier(self, earlier: "LineGroup") -> None:
        self.values[:0] = earlier.values
        self.prose[:0] = earlier.prose
        self.above = earlier.above


def labelled_lines(text: str, questions: Questions, marked: bool) -> LineGroup:
    """The last answer in `text`. If the text is `marked` as one answer, all of it counts."""
    segments = _segments(_answer_lines(in_plain_lines(text, questions), questions))
    if marked:
        whole = LineGroup()
        for segment in segments:
            whole.take_earlier(segment)
        return whole
    groups = _groups(segments, questions.asked)
    last = next(groups, LineGroup())
    if not last.values or _is_whole(last, questions):
        return last
    # Neither scratch work nor what stands under "Explanation" replaces the answer above it.
    earlier = next(groups, LineGroup())
    if explains(earlier.after) and _readable(earlier, questions) > _readable(last, questions):
        return earlier
    is_on_the_way = last.names.issubset(questions.asked) and traces_more_steps(last.after)
    if is_on_the_way or is_initial_state(last.above):
        return earlier if _is_whole(earlier, questions) else LineGroup()
    return last


def _is_whole(group: LineGroup, questions: Questions) -> bool:
    return _readable(group, questions) == len(questions.asked) and not is_initial_state(group.above)


def _readable(group: LineGroup, questions: Questions) -> int:
    values = [it for it in group.values[:_MOST_LINES] if it[0] in questions.asked]
    return len({name for name, text in values if questions.is_readable(name, text)})


def _scan(text: str, questions: Questions) -> Iterator[_Line]:
    end = None
    while found := questions.labels.last_line(text, end, len(questions.asked)):
        named = [(questions.names[meaning], value) for meaning, value in found.values]
        yield _Line(found.number, found.body, named, found.above, found.after)
        if found.start == 0:
            return
        end = found.start - 1


def _lists(lines: Iterator[_Line]) -> Iterator[list[_Line]]:
    """Gathers each numbered list. Any other line comes alone."""
    gathered: list[_Line] = []
    lowest = 0
    for line in lines:
        if gathered and ((line.number or 0) > lowest or len(line.after) > _LONGEST_GAP):
            yield gathered
            gathered = []
        if gathered or line.number:
            gathered.append(line)
            lowest = line.number or lowest
        else:
            yield [line]
    if gathered:
        yield gathered


def _answer_lines(text: str, questions: Questions) -> Iterator[_Line]:
    """The lines that give values, from the last. The others become text after the one before."""
    skipped: list[str] = []
    for lines in _lists(islice(_scan(text, questions), _MOST_LINES)):
        by_number = _values_by_number(lines, questions)
        for place, line in enumerate(lines):
            values = by_number.get(place) or _labelled_values(line, questions)
            if values:
                values = values + _afterthought(values[-1][0], line.after, questions)
                yield line._replace(values=values, after="\n".join([line.after, *skipped[::-1]]))
                skipped = []
            else:
                number = f"{line.number}: " if line.number else ""
                skipped.append(f"{number}{line.body}{line.after}")


def _afterthought(name: str, after: str, questions: Questions) -> list[tuple[str, str]]:
    """A second value that the next line offers: "or 9"."""
    if not after or name not in questions.asked:
        return []
    below = after[:_LONGEST_GAP].lstrip().partition("\n")[0]
    offer = re.match(r"\W{0,4}([A-Za-z]+(?: maybe| perhaps)?|或者?)\W? ?(.*?)[)）]?$", below)
    if offer and offers_choice(offer[1]) and questions.is_readable(name, offer[2]):
        return [(name, offer[2])]
    return []


def _labelled_values(line: _Line, questions: Questions) -> list[tuple[str, str]]:
    """A label with nothing after it has its value on the next line, or is only a heading."""
    if len(line.values) != 1:
        return line.values
    name, text = line.values[0]
    if name not in questions.asked or questions.is_readable(name, text):
        return line.values
    if value := _find_value(name, text, line.after, questions):
        return [(name, value)]
    return [] if is_blank(text) else line.values


def _values_by_number(lines: list[_Line], questions: Questions) -> dict[int, list[tuple[str, str]]]:
    """The unlabelled lines of a list, if it is numbered like the questions and holds answers."""
    found: dict[int, list[tuple[str, str]]] = {}
    lone_labels: dict[int, list[tuple[str, str]]] = {}
    numbered, agreeing = 0, set()
    for place, line in enumerate(lines):
        if line.number is None:
            continue
        numbered += 1
        name = questions.asked[line.number - 1]
        if line.values and line.values[0][0] in questions.asked:
            agrees = line.values[0][0] == name
            if (
                agrees
                and not _labelled_values(line, questions)
                and not re.search("[:：?？]", line.body)
            ):
                if value := _before_own_label(name, line.body, questions):
                    found[place] = [(name, value)]
                else:
                    lone_labels[place] = [(name, line.body)]
        else:
            value = _find_value(name, line.body, line.after, questions)
            agrees = value is not None
            if value or not (line.values or is_blank(line.body)):
                found[place] = [(name, value or line.body)]
        if agrees:
            agreeing.add(line.number)
    is_credible = len(agreeing) * 2 > numbered and (1 in agreeing or len(agreeing) > 2)
    # Among bare answers, "5. Alive" is an answer too.
    return lone_labels | found if is_credible and len(found) > len(lone_labels) else {}


def _before_own_label(name: str, text: str, questions: Questions) -> str | None:
    """The value in `D6 (final position)`."""
    value, *label = re.split("[(（]", text, maxsplit=1)
    is_labelled = label and questions.name_of(label[0]) == name
    return value if is_labelled and questions.is_readable(name, value) else None


def _find_value(name: str, text: str, after: str, questions: Questions) -> str | None:
    """The value in `text`, or after a question or label in the model's own words, or below it."""
    if questions.is_readable(name, text):
        return text
    *label, value = re.split(
        r"[:：?？|]| [-–—] ", strip_markup(text[:_LONGEST_GAP]).strip("| "), maxsplit=1
    )
    if label and re.search(r"\d", label[0]):
        return None
    if label and questions.is_readable(name, label[0]):
        return None
    if label and not is_blank(value):
        return value if questions.is_readable(name, value) else None
    lines = after[:_LONGEST_GAP].lstrip().split("\n", 2)[:2]
    below, *further = (line.strip().lstrip(">→").removeprefix("- ") for line in lines)
    if not (label or is_blank(text)) or not questions.is_readable(name, below):
        return None
    # A second value under the same label is a remark or a hedge, as it would be on one line.
    return ", ".join([below, *(it for it in further if questions.is_readable(name, it))])


def is_blank(text: str) -> bool:
    """Whether a value is absent, or is the prompt's placeholder for one."""
    if len(text) > _LONGEST_GAP:
        return False
    return re.fullmatch(r"[\s|:*.…)\]]*|<[^<>]*>[\s,]*", strip_markup(text)) is not None


def _segments(lines: Iterator[_Line]) -> Iterator[LineGroup]:
    """Gathers lines that have nothing between them, from the last."""
    segment = None
    for line in lines:
        single = LineGroup(list(line.values), line.after, [line.after], line.above)
        if segment and not line.after:
            segment.take_earlier(single)
            continue
        if segment:
            yield segment
        segment = single
    if segment:
        yield segment


def _groups(segments: Iterator[LineGroup], asked: Sequence[str]) -> Iterator[LineGroup]:
    group = None
    for segment in segments:
        if group and _continues(segment, group, asked):
            group.take_earlier(segment)
            continue
        if group:
            yield group
        group = segment
    if group:
        yield group


def _continues(earlier: LineGroup, later: LineGroup, asked: Sequence[str]) -> bool:
    """Whether the two are parts of one answer, and not two answers or notes and an answer."""
    gap, first, second = earlier.after, earlier.names, later.names
    if len(gap) > _LONGEST_GAP:
        return False
    if not gap.strip():
        is_restated = bool(first & second) and len(second) >= max(len(first), 2)
        return not is_restated
    if offers_choice(gap):
        return True
    if first & second or pattern("fresh starts").search(gap.lower()):
        return False
    if all(len(line) <= 40 or ":" in line[:40] or "：" in line[:20] for line in gap.split("\n")):
        return True
    # Across sentences, only the order of the questions shows that a list goes on.
    places = [[asked.index(name) for name in part if name in asked] for part in (first, second)]
    return max(places[0], default=-1) < min(places[1], default=len(asked))
