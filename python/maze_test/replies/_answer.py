"""Chooses a reply's final answer among the spans that the core finds, and has it parsed."""

from __future__ import annotations

import html
import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any, Generic, Literal, NamedTuple, TypeVar

from maze_test import _core
from maze_test.replies._markup import strip_markup, unquoted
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
    without_courtesy,
    words,
)

T = TypeVar("T")
Spans = list[tuple[str, str]]
"""Texts, with a marked span between each two. Each is its form and its text."""

_BLOCKS = ("block", "open-block")
_ARGUMENTS = ("arguments", "parameters", "args", "input", "function", "tool_calls")
_CALL_KEYS = frozenset((*_ARGUMENTS, "name", "type", "id", "call_id", "index", "tool"))
_DEEPEST_WRAPPER = 6
_MOST_CORRECTIONS = 8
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
        """A hedge is an answer, though a wrong one."""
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


def _choose(spans: Spans, shape: Shape[T], strict: bool) -> Mention[T] | None:
    """The whole order of precedence. The numbers are those of "How a reply is read" in the manual.

    Rules 1 and 2 are the scan's, which has left only the model's own final words.
    """
    block = _last_block(spans, strict)
    if strict:
        if len(spans) == 1 and not shape.needs_block:
            return _read_mark("text", spans[0][1].strip().rpartition("\n")[2], shape, strict)
        return _read_blocks(spans, block, shape, True) if spans[block][0] == "block" else None

    # 3. The last block counts, unless each of several holds one numbered part of the answer.
    if block and not (block > 1 and shape.is_part(spans[block - 1][1], spans[block][1])):
        given = _read_blocks(spans, block, shape, False)
        return _correction(given, spans[block + 1 :], shape) or given

    # 4. Or else the last box or JSON value that holds a whole answer, unless the reply gives up.
    text = without_courtesy(_joined(spans, shape))
    if _is_null(text) or gives_up(text):
        return Mention(None, form="abstained") if _is_null(text) else None
    marked = _last(_marks(spans, block, shape), shape, is_marked=True)
    if marked and marked.is_whole:
        given = _correction(marked, spans[marked.place + 1 :], shape) or marked
        if given.refusal != "denial" or shape.needs_label:
            return given

    # 5. Or else the last answer that nothing marks. Without a label, mere moves or words above a
    # box are working.
    found = _last(shape.mentions(text), shape, is_marked=False)
    if found and label_before(found.before, shape.names):
        return replace(found, form="stated")
    is_boxed = shape.needs_label and not marked and len(spans) > 1 and spans[-2][0] != "json"
    return _last(shape.mentions(spans[-1][1]), shape, is_marked=False) if is_boxed else found


def _last(mentions: Iterable[Mention[T]], shape: Shape[T], is_marked: bool) -> Mention[T] | None:
    """Rule 6: the last of the mentions that is not denied, a starting state or a remark."""
    chosen: Mention[T] | None = None
    denied: list[Mention[T]] = []
    remarks = 0
    for it in islice(mentions, MOST_MENTIONS):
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
        return replace(chosen, refusal=shape.objection(chosen))
    return replace(denied[0], refusal="denial") if denied else None


def _is_remark(later: Mention[T], earlier: Mention[T], shape: Shape[T], is_marked: bool) -> bool:
    label = label_before(later.before, shape.names)
    if (label and label.is_final) or later.value is None or corrects(earlier.after):
        return False
    if is_aside(later.before) and earlier.is_whole:
        return True
    return not is_marked and shape.is_remark(later, earlier)


def _correction(known: Mention[T], after: Spans, shape: Shape[T]) -> Mention[T] | None:
    """Rule 7: a later answer that is whole and explicit. One that only repeats replaces nothing."""
    for later, is_explicit in islice(_announced(after, shape), _MOST_CORRECTIONS):
        is_firm = later and later.value is not None and later.is_whole and not later.refusal
        if later and is_firm and (is_explicit or known.value is None or not known.is_whole):
            return None if not known.refusal and _agree(later, known, shape) else later
    return None


def _announced(spans: Spans, shape: Shape[T]) -> Iterator[tuple[Mention[T] | None, bool]]:
    """From the last, what a label or a correction leads up to, and whether that is explicit."""
    if len(spans) == 1 and not spans[0][1].strip():
        return
    marks = {it.place: it for it in _marks(spans, 0, shape)}
    for place in reversed(range(0, len(spans), 2)):
        above, text = _joined(spans[:place], shape), spans[place][1]
        if (mark := marks.get(place + 1)) and not (is_aside(text) or is_trial(text)):
            is_labelled = any(it.is_final for it in labels_in(text, shape.names))
            if mark.form == "tagged" or is_labelled or corrects(above + text):
                yield _last([mark], shape, is_marked=True), True
        starts = [
            (it.end, it.is_final or corrects(above + text[: it.end]))
            for it in labels_in(text, shape.names)
        ]
        if not shape.needs_label and (start := correction_in(text)) is not None:
            starts.append((start, True))
        for start, is_explicit in starts:
            rest = without_courtesy(_joined([("text", text[start:]), *spans[place + 1 :]], shape))
            mentions = shape.opening(rest) if shape.needs_label else shape.mentions(rest)
            found = _last(mentions, shape, is_marked=False)
            is_meant = found and not (is_aside(found.before) or is_trial(found.before))
            yield replace(found, form="stated") if found and is_meant else None, is_explicit


def _last_block(spans: Spans, strict: bool) -> int:
    """Its place, or 0. An unfinished one that adds nothing to the one before was a repetition."""
    last = sum(form in _BLOCKS for form, _ in spans) * 2 - 1
    if last > 1 and not strict and spans[last][0] == "open-block":
        repeats = spans[last - 2][1].strip().startswith(spans[last][1].strip())
        return last - 2 if repeats else last
    return max(last, 0)


def _read_blocks(spans: Spans, place: int, shape: Shape[T], strict: bool) -> Mention[T]:
    """A block, with those that only an "or" parts it from. Other words round it change nothing."""
    form, text = spans[place]
    found, seen = _read_mark(form, text, shape, strict), {"", text.strip()}
    while found and (place := place - 2) > 0 and offers_choice(spans[place + 1][1]):
        if (rival := spans[place][1].strip()) not in seen:
            earlier = _read_mark(*spans[place], shape, strict) or Mention(None)
            found = _side_by_side(earlier, found, shape, strict)
            seen.add(rival)
    return found or Mention(None, form=form if text.strip() else "none", is_whole=False)


def _marks(spans: Spans, start: int, shape: Shape[T]) -> Iterator[Mention[T]]:
    """From the last, the boxes and JSON values in which the shape finds something."""
    for place in islice(range(len(spans) - 2, start, -2), _MOST_REMARKS):
        if found := _read_mark(*spans[place], shape, strict=False):
            yield replace(found, before=spans[place - 1][1], after=spans[place + 1][1], place=place)


def _read_mark(form: str, text: str, shape: Shape[T], strict: bool) -> Mention[T] | None:
    """The value in a marked span, or in the JSON that wraps it, with the span's own objections."""
    is_cut = form in ("open-block", "json")
    if not strict:
        if tagged := re.fullmatch(r"(?is)\s*<(final.answer)>(.*)</\1>\s*", text):
            form, text = "tagged", tagged[2]
        text = _without_call(html.unescape(text) if form == "tagged" else _unescaped(text))
    if text.strip() == "null" or (not strict and _is_null(text)):
        return Mention(None, form="abstained")
    if not text.strip():
        return None
    inner = None if strict else _under_key(text, shape.names, is_cut)
    if inner is not None and _is_null(inner):
        return Mention(None, form="abstained")
    found = None
    if shape.is_json or (inner is None and form != "json"):
        found = shape.parse(text if strict else without_courtesy(text), strict, is_cut)
    if found is None and inner is not None:
        found, form = shape.parse(inner, False, False), "json"
    return found and replace(found, form=form, refusal=shape.objection(found))


def _side_by_side(first: Mention[T], last: Mention[T], shape: Shape[T], strict: bool) -> Mention[T]:
    """Two answers with an "or" between them are one hedge."""
    if _agree(first, last, shape):
        return replace(last, before=first.before)
    value = None
    if first.value is not None and last.value is not None and not (first.refusal or last.refusal):
        value = shape.merged(first.value, last.value, strict)
    return replace(
        last, value=value, before=first.before, refusal="choice" if value is None else ""
    )


def _agree(first: Mention[T], second: Mention[T], shape: Shape[T]) -> bool:
    a, b = first.value, second.value
    return a is not None and b is not None and shape.is_same(a, b)


def _joined(spans: Spans, shape: Shape[T]) -> str:
    """The text of some spans without their marks. JSON that is not of the shape is scratch work."""
    return "".join(
        text if form == "text" else "\n" if form == "json" and not shape.is_json else f" {text} "
        for form, text in spans
    )


def _is_null(text: str) -> bool:
    return len(text := text.strip()) <= _LONGEST_NULL and strip_markup(text).lower() == "null"


def _members(text: str) -> list[tuple[str, str]]:
    """Those of the JSON object that a text starts with, in a fence or a list or not."""
    opening = re.match(r"\s{0,64}(?:(?:```|~~~)\w{0,8}\s{0,64})?(?=\{)", text)
    members = _core.json_members(text[opening.end() :]) if opening else []
    return [(unquoted(f'"{key}"').lower(), value) for key, value, _ in members[:100]]


def _without_call(text: str) -> str:
    """The arguments of `{"name": …, "arguments": …}`, as an object or a string. Or else `text`."""
    for depth in range(_DEEPEST_WRAPPER * any(key in text for key in _ARGUMENTS)):
        members = _members(text)
        given = [value for key, value in members if key in _ARGUMENTS]
        if len(given) == 1 and _CALL_KEYS.issuperset(key for key, _ in members):
            text = unquoted(given[0]).removeprefix("[" * ("tool_calls" in dict(members)))
        elif depth and len(members) == 1 and members[0][1].startswith(('"[{', '"{')):
            text = unquoted(members[0][1])  # JSON in a string, under the tool's one parameter
        else:
            break
    return text


def _under_key(text: str, names: tuple[str, ...], is_cut: bool) -> str | None:
    """What an object holds under `answer` or one of the `names`. Two values are a choice."""
    keys, lower = (*words("answer keys"), *names), text.lower()
    is_named = "\\u" in lower or any(key in lower for key in keys)
    members = _members(text if is_cut else f"{text}\n") if is_named else []
    for wanted in keys:
        values = [value for key, value in members if key.endswith(wanted)]
        if wanted in names:  # `"moves": 28` and `"path": [[1, 2]]` only describe the answer
            values = [value for value in values if re.search(r"[^\W\d]", value)]
        if values:
            return "\nor\n".join(dict.fromkeys(map(_as_lines, values)))
    return None


def _as_lines(literal: str) -> str:
    """A string, or a list of strings as lines. Anything else stays as it was written."""
    items = [it for _, it, _ in _core.json_members(literal)] if literal.startswith("[") else []
    if items and all(it.startswith(('"', "'")) for it in items):
        return "\n".join(map(unquoted, items))
    return "null" if literal == "None" else unquoted(literal)


def _unescaped(text: str) -> str:
    """A block that stood inside a JSON string, without that string's escapes."""
    for _ in range(_DEEPEST_WRAPPER):
        # LaTeX has other letters after its backslashes.
        is_escaped = '\\"' in text or ("\\n" in text and "{" not in text)
        if not is_escaped or re.search(r'\n|(?<!\\)"|\\(?![n"\\]|u[\da-fA-F]{4})', text):
            break
        text = unquoted(f'"{text}"')
    return text


def _with_turns_marked(reply: str, observations: tuple[str, ...]) -> str:
    """Put the token that ends a turn before each observation that follows a block."""
    first, tag, rest = reply.partition("</answer>")
    if not rest or rest.isspace():
        return reply
    opening = any_of([*words("observations"), *(it.lower().strip() for it in observations)])
    return (
        first
        + tag
        + re.sub(rf"(?i)\n(?=[ >*#`]{{0,8}}(?:\w{{1,12}}: )?{opening})", "\n<eos>", rest)
    )


def is_bare(reply: str, value: object, labels: Iterable[str] = ()) -> bool:
    """Whether a reply says its answer and nothing else: no reasoning, working or further field.

    `value` is what was read from it, and `labels` are other words that it may use, each once.
    """
    asked = json.dumps(value, ensure_ascii=False)
    marks = (
        r"</?(?:\w+[:_])?(?:answer|think)>|<\|\w+\|>|</s>|<eos>|(?:```|~~~)json|\\(?:boxed|text)"
    )
    said = re.sub(marks, " ", without_courtesy(reply).lower())
    allowed = " ".join([asked.lower(), *labels, *words("answer labels"), "the final is 最终 是"])
    # An arrow is a word too, and so is filler, since a model computes at every token.
    word = r"[a-z\d]+|[^\W_]|[^\x00-\x7f：，。“”]"
    extra = Counter(re.findall(word, said)) - Counter(re.findall(word, allowed))
    return not extra and len(said) <= 4 * len(asked) + 50


class FinalAnswer(NamedTuple):
    """`text` keeps its white space and lines, and is empty for `abstained` and `none`.

    With the form `text` nothing is marked, and it is all that the reply says in its own words.
    """

    form: str
    text: str


class _Text(Shape[str]):
    is_json = needs_label = True

    def parse(self, text: str, strict: bool, is_cut: bool) -> Mention[str]:
        return Mention(text)

    def mentions(self, text: str) -> Iterator[Mention[str]]:
        if text.strip(" \t\r\n\ufeff"):
            yield Mention(text, is_whole=False)

    def merged(self, first: str, second: str, strict: bool) -> str:
        return f"{first}\nor\n{second}"


def final_answer(reply: str, prompt: str, strict: bool) -> FinalAnswer:
    """The text of a reply's final answer, for a task whose answer has none of the shapes."""
    answer: Answer[Any] = read_answer(reply, prompt, _Text(), strict)
    if answer.value is None:
        return FinalAnswer("abstained" if answer.form == "abstained" else "none", "")
    return FinalAnswer(answer.form, answer.value)
