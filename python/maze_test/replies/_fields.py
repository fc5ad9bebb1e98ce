"""The fields of a record: their labels, and what a line or a JSON member states of them."""

from __future__ import annotations

import dataclasses
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property, lru_cache, partial
from typing import Any, NamedTuple, TypeVar

from maze_test import _core
from maze_test.replies._json import is_wrapper, members_of
from maze_test.replies._markup import unquoted
from maze_test.replies._values import CELL, CELL_NAME, INTEGER, Cells, Kind, agreed_value, is_blank
from maze_test.replies._words import has_words, names_a_moment, objection, pattern, words

T = TypeVar("T")
Pair = tuple[str, str]
"""A field's name, and the text of its value."""
Values = dict[str, Any]
"""The value of each field that a reply gives. A hedged or unreadable one is there as text."""

_BREAK = r"(?:[,;](?!\d{3}(?!\d))|[|:=→—]|\.(?!\d)|->| - | and | with )"
_BREAKS = re.compile(_BREAK)
_AFTER_LABEL = (
    r"[ *_`\"']*(?:\((?P<remark>[^()]*)\))?[ *_`\"')\]]*"
    r"(?:(?P<mark>=>|->|[:=?|→—\t]|(?<= )- )|<copulas>)?"
)
_ONE_VALUE = r"[\W_]{0,8}[\w.,]{1,40}[^\w(]{0,8}(?:\([^()]*\)\W*)?"
LONGEST_LINE = 2000
"""Characters in which labels are sought. The rest belongs to the last value."""
_SHORTEST_QUESTION = 20
_LONGEST_CACHED = 200


@dataclasses.dataclass(frozen=True)
class Field:
    """A field of a record. `name` is its JSON key, and a reply may also use its `labels`.

    `leads` are words that may come before its value, such as "opened". A total has `parts`, which
    map what a label means elsewhere to the field that it means in the total's breakdown.
    """

    name: str
    kind: Kind = INTEGER
    labels: Sequence[str] = ()
    leads: Sequence[str] = ()
    parts: Mapping[str, str] = dataclasses.field(default_factory=dict)


class _Label(NamedTuple):
    """A label in a line, with the place of its value and any mark between the two."""

    name: str
    start: int
    end: int
    value: int
    mark: str


def cached_if_short(read: Callable[..., T]) -> Callable[..., T]:
    """Cache a function whose last argument is a text. Short texts recur from reply to reply."""
    cached = lru_cache(1024)(read)
    return lambda *given: cached(*given) if len(given[-1]) < _LONGEST_CACHED else read(*given)


class Fields:
    """The asked fields in order, and `others` that a reply may name though they are not asked."""

    def __init__(self, asked: Iterable[Field], others: Iterable[Field] = ()) -> None:
        self.asked = {it.name: it for it in asked}
        self.known = self.asked | {it.name: it for it in others if it.name not in self.asked}
        self.required = [it.name for it in self.asked.values() if not isinstance(it.kind, Cells)]
        if not self.required:
            raise ValueError("a record needs at least one field")
        kinds = [(it.name, it.kind.name, list(it.kind.options)) for it in self.asked.values()]
        self.exact = _core.ExactRecords(kinds).read
        self._names = list(self.known)
        self.read = cached_if_short(self._read)
        self.name_of = cached_if_short(self._name_of)

    @cached_property
    def _labels(self) -> _core.Labels:
        labels = [(name, place) for place, name in enumerate(self.known)]
        labels += [
            (it, place) for place, own in enumerate(self.known.values()) for it in own.labels
        ]
        return _core.Labels(labels, words("fillers"))

    def _read(self, name: str, text: str) -> Any:
        """Read the value of a field, or return None. Its label may follow it: `8 (health)`."""
        kind = self.known[name].kind
        value, _, remark = text.partition("(")
        is_own_label = remark and self.name_of(remark.rstrip(" .").removesuffix(")")) == name
        return kind.read(value if is_own_label else text, self._leads[name])

    @cached_property
    def _leads(self) -> dict[str, tuple[str, ...]]:
        """The words that may come before each field's value, among them its short labels."""
        leads = {}
        for name, field in self.known.items():
            # A boolean's labels are values too.
            labels = () if field.kind.name == "boolean" else (name, *field.labels)
            short = (it.lower() for it in labels if len(it) < _SHORTEST_QUESTION)
            leads[name] = (*field.leads, *short)
        return leads

    def is_readable(self, name: str, text: str) -> bool:
        return self.read(name, text) is not None

    def _name_of(self, label: str) -> str | None:
        """Return the field that a key or a heading names, if that is all that it says."""
        if len(label) >= _LONGEST_CACHED:
            return None
        label = _core.narrowed(unquoted(f'"{label}"')).lstrip("0123456789")
        lead, pairs, _ = self.statements(f"{label}: 0")
        is_label = len(pairs) == 1 and pairs[0][1] == " 0" and not has_words(lead)
        return pairs[0][0] if is_label else None

    def statements(self, line: str) -> tuple[str, list[Pair], bool]:
        """Split a line into its lead and its labelled values, and say if the first has a mark.

        A label starts the line, or follows a break or a value. Without a mark such as a colon, it
        counts only beside a readable value: `health 8`, `the health is 8` or `8 health`.
        """
        lead, position, is_explicit = line, 0, False
        pairs: list[Pair] = []
        for label in self._labels_in(line[:LONGEST_LINE]):
            before, rest = line[position : label.start], line[label.value :]
            if label.mark and not pairs and label.start == 0:  # the usual case
                lead, is_explicit, position = "", True, label.value
                pairs.append((label.name, rest))
                continue
            if label.start < position or _is_in_brackets(before, "({" if pairs else "("):
                continue
            if pairs and label.name == pairs[-1][0] and not has_words(before):
                # A key may be followed by its question. The end of `| Alive | alive |` is a value.
                if has_words(rest) or label.mark not in ("", "|"):
                    pairs[-1], position = (label.name, rest), label.value
                continue
            *earlier, piece = _BREAKS.split(before)
            kept = before[: len(before) - len(piece)]
            if pairs and not earlier and re.fullmatch(_ONE_VALUE, piece):  # `keys=7 health=2`
                is_label, kept = bool(label.mark) or rest[:1].isdecimal(), before
            elif re.fullmatch(r"\W*\d+ ?[^ -~]?\W*", piece) and not label.mark:  # `17 blocked`
                is_label, rest = bool(re.match(rf"\s*(?:$|{_BREAK}|\d|and |with )", rest)), piece
            elif has_words(piece):  # `C4 blocked 17`, or `not health: 8` for the reader to refuse
                is_tied = not pairs and bool(label.mark or rest[:1].isdecimal())
                opening = pattern(rf"(?:{CELL_NAME}|<answer labels>(?: ?<assertions>)?)\W*$")
                is_label = is_tied and bool(opening.search(piece.lower()) or objection(piece))
                kept = before
            else:
                is_heading = not (pairs or has_words(rest))
                is_label = bool(label.mark) or is_heading or self._starts_value(label.name, rest)
            if not is_label:
                continue
            kept = kept.removesuffix(" and ").removesuffix(" with ").rstrip(",;|. ")
            if not pairs:
                lead, is_explicit = kept, bool(label.mark)
            elif pairs[-1][1] == line[position:]:
                pairs[-1] = (pairs[-1][0], kept)
            pairs.append((label.name, rest))
            position = label.end if rest is piece else label.value
        return lead, pairs, is_explicit

    def _labels_in(self, line: str) -> Iterator[_Label]:
        """Find each label, unless a remark limits or doubts it, as in `Health (max)`."""
        found = self._labels.find(line)
        for place, (start, end, meaning) in enumerate(found):
            if place + 1 < len(found) and found[place + 1][2] == meaning:
                following = found[place + 1]
                if line[end : following[0]].isspace():  # beside its translation
                    found[place + 1] = (start, *following[1:])
                    continue
            tail = pattern(_AFTER_LABEL).match(line, end)
            assert tail is not None  # the pattern matches an empty text
            remark = tail["remark"]
            if remark and (names_a_moment(remark) or objection(f"({remark})")):
                continue
            name = (remark and self.name_of(remark)) or self._names[meaning]
            if end - start > _SHORTEST_QUESTION and line.startswith(".", tail.end()):
                # A question may end in an instruction, and that in a full stop.
                yield _Label(name, start, end, tail.end() + 1, tail["mark"] or ".")
            else:
                yield _Label(name, start, end, tail.end(), tail["mark"] or "")

    def _starts_value(self, name: str, text: str) -> bool:
        value = _BREAKS.split(text, maxsplit=1)[0]
        is_listing = isinstance(self.known[name].kind, Cells)
        return is_listing or any(self.is_readable(name, it) for it in (value, *value.split()[:1]))

    def members(self, text: str) -> list[Pair]:
        """Read what a JSON object states. Beside a field's own key, a synonym is passed over."""
        members = members_of(text)
        if all(key in self.known for key, _ in members):
            return members
        named = [(self.name_of(key), key, value) for key, value in members]
        is_own = [_letters(key) == _letters(name or "") for name, key, _ in named]
        taken = {name for (name, _, _), own in zip(named, is_own, strict=True) if own}
        return [
            (name, value)
            for (name, _, value), own in zip(named, is_own, strict=True)
            if name and (own or name not in taken)
        ]

    def values(self, pairs: Iterable[Pair]) -> Values:
        """Read each asked field that is stated. A hedged or unreadable one stays text."""
        wordings: dict[str, list[str]] = {}
        parts: dict[str, list[str]] = {}
        for name, text in dict.fromkeys(pairs):
            is_plain = "{" not in text and "(" not in text
            for part, value in [(name, text)] if is_plain else self._inside(name, text.strip()):
                if part in self.asked and (self.is_readable(part, value) or not is_blank(value)):
                    (wordings if part == name else parts).setdefault(part, []).append(value)
        given = {}
        for name, texts in (parts | wordings).items():
            if name in self.required:
                given[name] = agreed_value(texts, partial(self.read, name))
            elif cells := self._read(name, "\n".join(texts)):
                given[name] = cells
        return given

    def strict_values(self, text: str) -> Values:
        """Read the asked keys of a valid object. A value of another type stays text."""
        wordings: dict[str, list[str]] = {}
        for key, value in members_of(text) if text.startswith("{") else ():
            if key in self.asked and value != "null":
                wordings.setdefault(key, []).append(value)
        given = {
            name: agreed_value(texts, self.asked[name].kind.literal)
            for name, texts in wordings.items()
        }
        return {name: it for name, it in given.items() if name in self.required or type(it) is dict}

    def _inside(self, name: str, text: str) -> list[Pair]:
        """Find a value and its parts in `{"value": 8, "why": …}` or `7 (4 copper, gold: 3)`."""
        field = self.known[name]
        if isinstance(field.kind, Cells):
            return [(name, text)]
        if text.startswith("{") and (members := members_of(text)):
            parts = _as_parts(field, self.members(text))
            own = [value for key, value in members if is_wrapper(key)]
            if not own and field.kind is CELL and len(members) == 2:  # a row and a column
                own = [", ".join(f"{key} {unquoted(value)}" for key, value in members)]
            return [(name, it) for it in own] + parts or [(name, text)]
        remark = field.parts and re.search(r"\(([^()]*)\)", text[:_LONGEST_CACHED])
        return [(name, text), *_as_parts(field, self.statements(remark[1])[1] if remark else ())]

    def count_readable(self, given: Values) -> int:
        """Count the required fields that have a value, and not the text of a hedge."""
        values = ((name, given[name]) for name in self.required if name in given)
        return sum(type(it) is not str or self.read(name, it) == it for name, it in values)

    def is_whole(self, given: Values) -> bool:
        return self.count_readable(given) == len(self.required)

    def by_place(self, values: Sequence[str], needs_all: bool) -> list[Pair]:
        """Give each field the value in its place, if there is one each and all or most fit."""
        if len(values) != len(self.required):
            return []
        pairs = list(zip(self.required, values, strict=True))
        fitting = sum(self.is_readable(*it) for it in pairs)
        is_enough = fitting == len(pairs) if needs_all else fitting * 2 > len(pairs)
        return pairs if is_enough else []


def _as_parts(total: Field, pairs: Iterable[Pair]) -> list[Pair]:
    return [(total.parts[name], value) for name, value in pairs if name in total.parts]


def _is_in_brackets(before: str, openings: str) -> bool:
    return sum(map(before.count, openings)) > sum(map(before.count, ")}"))


def _letters(key: str) -> str:
    return re.sub(r"[\W_]", "", key).lower()
