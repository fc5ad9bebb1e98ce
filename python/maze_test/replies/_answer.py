"""Chooses a reply's final answer among the spans that the core finds, and has it parsed."""

from __future__ import annotations

import html
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice
from typing import Generic, Literal, TypeVar

from maze_test import _core
from maze_test.replies._json import under_key, unescaped, without_call
from maze_test.replies._markup import strip_markup
from maze_test.replies._shape import MOST_MENTIONS, Mention, Shape
from maze_test.replies._words import (
    Refusal,
    any_of,
    correction_in,
    corrects,
    gives_up,
    is_aside,
    is_start,
    is_trial,
    label_before,
    labels_in,
    offers_choice,
    rejects_next,
    rejects_previous,
    without_courtesy,
    words,
)

T = TypeVar("T")
Spans = list[tuple[str, str]]
"""The form and the text of each span of a reply.

Plain texts, which may be empty, have the even places. Between each two is a marked span: first
any blocks, and then the other tags, boxes and JSON values that follow the last block.
"""

_MOST_CORRECTIONS = 8
_MOST_MARKS = 12
_MOST_REMARKS = 12
_LONGEST_NULL = 40
"""Characters of a `null` with all its formatting."""


@dataclass(slots=True)
class Answer(Generic[T]):
    """A reply's final answer. `value` is None where there is none, and `refusal` may say why.

    `form` is `block`, `open-block`, `tagged`, `boxed`, `json`, `stated` (after a label), `text`,
    `abstained` or `none`.
    """

    form: str
    value: T | None = None
    refusal: Refusal = ""

    @property
    def status(self) -> Literal["complete", "abstained", "no-answer"]:
        """The status of its score. A hedge is a complete answer, though a wrong one."""
        if self.value is not None or self.refusal in ("choice", "doubt"):
            return "complete"
        return "abstained" if self.form == "abstained" else "no-answer"


def read_answer(reply: str, prompt: str, shape: Shape[T], strict: bool = False) -> Answer[T]:
    """Read a reply's final answer as a `shape`. It never raises on a reply."""
    if shape.observations:
        reply = _with_turns_marked(reply, shape.observations)
    spans = _core.scan_reply(reply, prompt, strict and shape.needs_block)
    is_one_block = len(spans) == 3 and spans[1][0] == "block" and not spans[2][1]
    if is_one_block and (value := shape.exact(spans[1][1])) is not None:
        return Answer("block", value)
    found = _choose(spans, shape, strict)
    if found is None:
        return Answer("none")
    return Answer(found.form, None if found.refusal else found.value, found.refusal)


def _with_turns_marked(reply: str, observations: tuple[str, ...]) -> str:
    """Put the token that ends a turn before each observation that follows a block."""
    first, tag, rest = reply.partition("</answer>")
    if not rest or rest.isspace():
        return reply
    opening = any_of([*words("observations"), *(it.lower().strip() for it in observations)])
    rest = re.sub(rf"(?i)\n(?=[ >*#`]{{0,8}}(?:\w{{1,12}}: )?{opening})", "\n<eos>", rest)
    return first + tag + rest


def _choose(spans: Spans, shape: Shape[T], strict: bool) -> Mention[T] | None:
    """Apply the whole order of precedence, numbered as in "How a reply is read" in the manual.

    The scan has applied rules 1 and 2, and left only the model's own final words.
    """
    block = _last_block(spans, strict)
    if strict:
        if len(spans) == 1 and not shape.needs_block:
            return _read_mark("text", spans[0][1].strip().rpartition("\n")[2], shape, strict)
        return _read_block(spans, block, shape, strict) if spans[block][0] == "block" else None

    # 3. The last block counts, unless each of several holds one numbered part of the answer.
    if block and not (block > 1 and shape.is_part(spans[block - 1][1], spans[block][1])):
        given = _read_block(spans, block, shape, strict)
        return _correction(given, spans[block + 1 :], shape) or given

    # 4. Or else the last box or JSON value that holds a whole answer, unless the reply gives up.
    text = without_courtesy(_joined(spans, shape))
    if _is_null(text):
        return Mention(None, form="abstained")
    if gives_up(text):
        return None
    marked = _last_meant(_marks(spans, block, shape), shape, is_marked=True)
    if marked and marked.is_whole:
        given = _correction(marked, spans[marked.place + 1 :], shape) or marked
        if given.refusal != "denial" or shape.needs_label:
            return given

    # 5. Or else the last answer that nothing marks.
    found = _last_meant(shape.mentions(text), shape)
    if found and label_before(found.before, shape.names):
        return replace(found, form="stated")
    # Without a label, mere moves or words above a box are working.
    if shape.needs_label and not marked and len(spans) > 1 and spans[-2][0] != "json":
        return _last_meant(shape.mentions(spans[-1][1]), shape)
    return found


def _last_meant(
    mentions: Iterable[Mention[T]], shape: Shape[T], is_marked: bool = False
) -> Mention[T] | None:
    """Apply rule 6: take the last mention that is not denied, a starting state or a remark.

    `mentions` come from the last to the first. If all are denied, the result says so.
    """
    chosen: Mention[T] | None = None
    denied: list[Mention[T]] = []
    remarks = 0
    for it in _without_earlier_verdicts(islice(mentions, MOST_MENTIONS)):
        if denied and rejects_next(it.after):
            it.after = ""
        if chosen and offers_choice(it.after):
            chosen = _side_by_side(it, chosen, shape, strict=False)
        elif shape.objection(it) == "denial" or any(_agree(it, no, shape) for no in denied):
            denied.append(it)
        elif is_start(it.before) and not shape.needs_label:
            continue
        elif chosen is None:
            chosen = it
        elif remarks < _MOST_REMARKS and _is_remark(chosen, it, shape, is_marked):
            chosen, remarks = it, remarks + 1
        else:
            break
    if chosen:
        chosen.refusal = shape.objection(chosen)
        return chosen
    return replace(denied[0], refusal="denial") if denied else None


def _without_earlier_verdicts(mentions: Iterator[Mention[T]]) -> Iterator[Mention[T]]:
    """Take "(wrong)" from before a mention, where it belongs to the one that it follows."""
    for it in mentions:
        while rejects_previous(it.before) and (earlier := next(mentions, None)):
            yield replace(it, before="")
            it = earlier
        yield it


def _is_remark(later: Mention[T], earlier: Mention[T], shape: Shape[T], is_marked: bool) -> bool:
    """Check whether the later mention only comments on the earlier one, which then stands."""
    label = label_before(later.before, shape.names)
    if (label and label.is_final) or later.value is None or corrects(earlier.after):
        return False
    if is_aside(later.before) and earlier.is_whole:
        return True
    return not is_marked and shape.is_remark(later, earlier)


def _correction(known: Mention[T], after: Spans, shape: Shape[T]) -> Mention[T] | None:
    """Apply rule 7: find a later answer that is whole and explicit, and is not the `known` one."""
    if len(after) == 1 and not after[0][1].strip():
        return None
    is_lacking = known.value is None or not known.is_whole
    for later, is_explicit in islice(_announced(after, shape), _MOST_CORRECTIONS):
        if not later or later.value is None or not later.is_whole or later.refusal:
            continue
        if is_explicit or is_lacking:
            return None if not known.refusal and _agree(later, known, shape) else later
    return None


def _announced(spans: Spans, shape: Shape[T]) -> Iterator[tuple[Mention[T] | None, bool]]:
    """Find what each label or correction leads up to, from the last, and whether it is explicit."""
    marks = {it.place: it for it in _marks(spans, 0, shape)}
    for place in reversed(range(0, len(spans), 2)):
        above, text = _joined(spans[:place], shape), spans[place][1]
        labels = list(labels_in(text, shape.names))
        if (mark := marks.get(place + 1)) and not _is_passing(text):
            is_labelled = any(it.is_final for it in labels)
            if mark.form == "tagged" or is_labelled or corrects(above + text):
                yield _last_meant([mark], shape), True
        starts = [(it.end, it.is_final or corrects(above + text[: it.end])) for it in labels]
        if not shape.needs_label and (start := correction_in(text)) is not None:
            starts.append((start, True))
        for start, is_explicit in starts:
            rest = without_courtesy(text[start:] + _joined(spans[place + 1 :], shape))
            mentions = shape.opening(rest) if shape.needs_label else shape.mentions(rest)
            found = _last_meant(mentions, shape)
            is_meant = found and not _is_passing(found.before)
            yield replace(found, form="stated") if found and is_meant else None, is_explicit


def _is_passing(before: str) -> bool:
    """Check whether the words before a value only give it as an example, or put it to the test."""
    return is_aside(before) or is_trial(before)


def _last_block(spans: Spans, strict: bool) -> int:
    """Return the place of the last block, or 0. One that breaks off in a repetition is none."""
    last = sum(form in ("block", "open-block") for form, _ in spans) * 2 - 1
    if last > 1 and not strict and spans[last][0] == "open-block":
        repeats = spans[last - 2][1].strip().startswith(spans[last][1].strip())
        return last - 2 if repeats else last
    return max(last, 0)


def _read_block(spans: Spans, place: int, shape: Shape[T], strict: bool) -> Mention[T]:
    """Read a block, with those that only an "or" parts it from. Other words change nothing."""
    form, text = spans[place]
    found, seen = _read_mark(form, text, shape, strict), {"", text.strip()}
    while found and (place := place - 2) > 0 and offers_choice(spans[place + 1][1]):
        if (rival := spans[place][1].strip()) not in seen:
            earlier = _read_mark(*spans[place], shape, strict) or Mention(None)
            found = _side_by_side(earlier, found, shape, strict)
            seen.add(rival)
    return found or Mention(None, form=form if text.strip() else "none", is_whole=False)


def _marks(spans: Spans, start: int, shape: Shape[T]) -> Iterator[Mention[T]]:
    """Read the marked spans after the place `start`, from the last to the first."""
    for place in islice(range(len(spans) - 2, start, -2), _MOST_MARKS):
        if found := _read_mark(*spans[place], shape, strict=False):
            found.before, found.after, found.place = spans[place - 1][1], spans[place + 1][1], place
            if place > 1 and rejects_previous(found.before):
                found.before = ""
            yield found


def _read_mark(form: str, text: str, shape: Shape[T], strict: bool) -> Mention[T] | None:
    """Read the value in a marked span, or in the JSON that wraps it there."""
    is_cut, inner = form in ("open-block", "json"), None
    if not strict:
        if tagged := re.fullmatch(r"(?is)\s*<(final.answer)>(.*)</\1>\s*", text):
            form, text = "tagged", tagged[2]
        text = without_call(html.unescape(text) if form == "tagged" else unescaped(text))
        inner = under_key(text, shape.names, is_cut)
    if not text.strip():
        return None
    if text.strip() == "null" or (not strict and _is_null(inner or text)):
        return Mention(None, form="abstained")

    found = None
    if strict:
        found = shape.parse_strictly(text)
    elif shape.is_json or (inner is None and form != "json"):
        found = shape.parse(without_courtesy(text), is_cut)
    if found is None and inner is not None:
        found, form = shape.parse(inner, is_cut=False), "json"
    if found:
        found.form, found.refusal = form, shape.objection(found)
    return found


def _side_by_side(first: Mention[T], last: Mention[T], shape: Shape[T], strict: bool) -> Mention[T]:
    """Make one hedge of two answers that have an "or" between them."""
    if _agree(first, last, shape):
        return replace(last, before=first.before)
    value = None
    if first.value is not None and last.value is not None and not (first.refusal or last.refusal):
        value = shape.merged(first.value, last.value, strict)
    refusal: Refusal = "choice" if value is None else ""
    return replace(last, value=value, before=first.before, refusal=refusal)


def _agree(first: Mention[T], second: Mention[T], shape: Shape[T]) -> bool:
    a, b = first.value, second.value
    return a is not None and b is not None and shape.is_same(a, b)


def _joined(spans: Spans, shape: Shape[T]) -> str:
    """Join some spans without their marks. JSON is scratch work, unless the shape is JSON."""
    return "".join(
        text if form == "text" else "\n" if form == "json" and not shape.is_json else f" {text} "
        for form, text in spans
    )


def _is_null(text: str) -> bool:
    return len(text := text.strip()) <= _LONGEST_NULL and strip_markup(text).lower() == "null"
