"""The fields of a record: their labels, and what a line or a JSON member states of them."""

from __future__ import annotations

import dataclasses
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property, lru_cache, partial
from typing import Any, NamedTuple

from maze_test import _core
from maze_test.replies._markup import unquoted
from maze_test.replies._values import CELL, CELL_NAME, INTEGER, Cells, Kind, agreed_value, is_blank
from maze_test.replies._words import has_words, objection, pattern, words

Pair = tuple[str, str]
"""A field's name, and the text of its value."""

_BREAK = r"(?:[,;](?!\d{3}(?!\d))|[|:=→—]|\.(?!\d)|->| - | and | with )"
_BREAKS = re.compile(_BREAK)
_AFTER_LABEL = (
    r"[ *_`\"']*(?:\((?P<remark>[^()]*)\))?[ *_`\"')\]]*"
    r"(?:(?P<mark>=>|->|[:=?|→—\t]|(?<= )- )|<copulas>)?"
)
_ONE_VALUE = r"[\W_]{0,8}[\w.,]{1,40}[^\w(]{0,8}(?:\([^()]*\)\W*)?"
_LONGEST_LINE = 2000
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
        self._read_short = lru_cache(1024)(self._read)
        self._name_of_short = lru_cache(1024)(self._name_of)

    @cached_property
    def _labels(self) -> _core.Labels:
        labels = [(name, place) for place, name in enumerate(self.known)]
        labels += [
            (it, place) for place, own in enumerate(self.known.values()) for it in own.labels
        ]
        return _core.Labels(labels, words("fillers"))

    def read(self, name: str, text: str) -> Any:
        return (
            self._read_short(name, text) if len(text) < _LONGEST_CACHED else self._read(name, text)
        )

    def _read(self, name: str, text: str) -> Any:
        kind = self.known[name].kind
        value, _, remark = text.partition("(")
        is_own_label = remark and self.name_of(remark.rstrip(" .").removesuffix(")")) == name
        return kind.read(value if is_own_label else text, self._leads[name])

    @cached_property
    def _leads(self) -> dict[str, tuple[str, ...]]:
        leads = {}
        for name, field in self.known.items():
            # A boolean's labels are values too.
            labels = () if field.kind.name == "boolean" else (name, *field.labels)
            short = (it.lower() for it in labels if len(it) < _SHORTEST_QUESTION)
            leads[name] = (*field.leads, *short)
        return leads

    def is_readable(self, name: str, text: str) -> bool:
        return self.read(name, text) is not None

    def name_of(self, label: str) -> str | None:
        """The field that a key or a heading names."""
        return self._name_of_short(label) if len(label) < _LONGEST_CACHED else None

    def _name_of(self, label: str) -> str | None:
        label = _core.narrowed(unquoted(f'"{label}"')).lstrip("0123456789")
        lead, pairs, _ = self.statements(f"{label}: 0")
        return (
            pairs[0][0] if len(pairs) == 1 and pairs[0][1] == " 0" and not has_words(lead) else None
        )

    def statements(self, line: str) -> tuple[str, list[Pair], bool]:
        """The words before a line's first label, its labelled values, and whether a mark ties them.

        A label starts the line, or follows a break or a value. Without a mark such as a colon, it
        counts only beside a readable value: `health 8`, `the health is 8` or `8 health`.
        """
        lead, position, is_explicit = line, 0, False
        pairs: list[Pair] = []
        for label in self._labels_in(line[:_LONGEST_LINE]):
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
        """Each label, but for those that a remark ties to some moment or limit: `Health (max)`."""
        found = self._labels.find(line)
        for place, (start, end, meaning) in enumerate(found):
            if place + 1 < len(found) and found[place + 1][2] == meaning:
                following = found[place + 1]
                if line[end : following[0]].isspace():  # beside its translation
                    found[place + 1] = (start, *following[1:])
                    continue
            tail = pattern(_AFTER_LABEL).match(line, end)
            remark = (tail and tail["remark"]) or ""
            if tail and not (remark and pattern(r"\d|<qualifiers>").search(remark.lower())):
                name = (remark and self.name_of(remark)) or self._names[meaning]
                # A question may end in an instruction, and that in a full stop.
                stop = end - start > _SHORTEST_QUESTION and line.startswith(".", tail.end())
                yield _Label(name, start, end, tail.end() + stop, tail["mark"] or "." * stop)

    def _starts_value(self, name: str, text: str) -> bool:
        value = _BREAKS.split(text, maxsplit=1)[0]
        is_listing = isinstance(self.known[name].kind, Cells)
        return is_listing or any(self.is_readable(name, it) for it in (value, *value.split()[:1]))

    def members(self, text: str) -> list[Pair]:
        """What a JSON object states. Beside a field's own key, a synonym is something else."""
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

    def values(self, pairs: Iterable[Pair]) -> dict[str, Any]:
        """The value of each asked field that is stated. A hedged or unreadable one stays text."""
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

    def _inside(self, name: str, text: str) -> Iterator[Pair]:
        """A value, and any parts of it: `{"value": 8, "why": …}`, `7 (4 copper, gold: 3)`."""
        field = self.known[name]
        members = members_of(text) if text.startswith("{") and name in self._nestable else []
        own = [value for key, value in members if is_wrapper(key)]
        if field.kind is CELL and len(members) == 2 and not own:
            own = [", ".join(f"{key} {unquoted(value)}" for key, value in members)]
        if members:
            parts = self.members(text)
        else:
            remark = re.search(r"\(([^()]*)\)", text[:_LONGEST_CACHED]) if field.parts else None
            parts = self.statements(remark[1])[1] if remark else []
        parts = [(field.parts[part], value) for part, value in parts if part in field.parts]
        yield from ((name, it) for it in own or [text] * (not members or not parts))
        yield from parts

    @cached_property
    def _nestable(self) -> set[str]:
        return {name for name, it in self.known.items() if not isinstance(it.kind, Cells)}

    def count_readable(self, given: Mapping[str, Any]) -> int:
        values = ((name, given[name]) for name in self.required if name in given)
        return sum(type(it) is not str or self.read(name, it) == it for name, it in values)

    def by_place(self, values: Sequence[str], needs_all: bool) -> list[Pair]:
        """Values that only their places tie to the fields: one for each, which mostly fit."""
        if len(values) != len(self.required):
            return []
        pairs = list(zip(self.required, values, strict=True))
        fitting = sum(self.is_readable(*it) for it in pairs)
        return (
            pairs if fitting == len(pairs) or (not needs_all and fitting * 2 > len(pairs)) else []
        )


def members_of(text: str) -> list[Pair]:
    """Those of a JSON object or list. A comment that hedges on a value stays with it."""
    return [
        (key, f"{value} {note}" if note and objection("", note.strip("/*# ")) else value)
        for key, value, note in _core.json_members(text)
    ]


def is_wrapper(key: str) -> bool:
    """Whether a JSON key holds a whole answer or value, as `finalState` and `total` do."""
    said = re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", unquoted(f'"{key[:_LONGEST_CACHED]}"')).lower()
    return bool(pattern("<wrappers>$").search(said)) and not pattern("<qualifiers>").search(said)


def _is_in_brackets(before: str, openings: str) -> bool:
    return sum(map(before.count, openings)) > sum(map(before.count, ")}"))


def _letters(key: str) -> str:
    return re.sub(r"[\W_]", "", key).lower()
