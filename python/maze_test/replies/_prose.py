"""What the words round an answer say of it: that it is final, in doubt, or only an aside."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from maze_test.replies._markup import strip_markup
from maze_test.replies._scanner import FinalAnswer, own_words, scanner
from maze_test.replies._tool_calls import without_call
from maze_test.replies._vocabulary import any_of, lowered, pattern, words

_REACH = 16_000
"""Characters at the end of a reply in which an answer can be announced."""
_MOST_LABELS = 8
_LONGEST_SENTENCE = 200
_LONGEST_CLAUSE = 40
_SENTENCE_END = r"[.!?;]\W{0,2}\s|[。！？；\n]"
_CLAUSE_END = rf"{_SENTENCE_END}|[,，]"


class Label(NamedTuple):
    """Words that announce an answer, which starts at `end`."""

    start: int
    end: int
    is_final: bool
    """Whether it says "answer" or "final route", and not only "route"."""


@cache
def _label_pattern(names: tuple[str, ...]) -> re.Pattern[str]:
    noun = any_of([*words("answer labels"), *names])
    verb = rf"{pattern('assertions').pattern}(?:,? {pattern('conclusions').pattern},?)?"
    return re.compile(
        rf"(?P<noun>{noun})(?: ?[(（][^()（）\n]{{1,24}}[)）])?[*_ ]{{0,4}}"
        rf"(?:(?:{verb})[*_ ]{{0,4}}[:：]?|[:：]|(?P<heading>(?=\r?\n)))"
        rf"|{pattern('restatements').pattern}[:：]?"
    )


def labels_in(text: str, names: Sequence[str]) -> Iterator[Label]:
    """From the last, the labels that announce an answer, by that word or one of its `names`."""
    offset = max(len(text) - _REACH, 0)
    lower = lowered(text[offset:])
    if not (first := _cues(tuple(names), False).search(lower)):
        return
    matches = _label_pattern(tuple(names)).finditer(lower, first.start())
    for found in reversed(list(matches)[-_MOST_LABELS:]):
        before = lower[max(found.start() - _LONGEST_SENTENCE, 0) : found.start()]
        clause = re.split(_CLAUSE_END, before)[-1][-_LONGEST_CLAUSE:]
        if found["heading"] is not None:
            line = before.rpartition("\n")[2]
            if any(map(str.isalpha, pattern("emphases").sub("", line))):
                continue
        if not found["noun"] and not corrects(before):
            continue
        rest = strip_markup(lower[found.end() : found.end() + _LONGEST_CLAUSE])
        if is_aside(before) or is_doubted(f"{clause} -") or _is_verdict(rest):
            continue
        is_final = found["noun"] not in names or pattern("emphases").search(f"{clause} {found[0]}")
        yield Label(offset + found.start(), offset + found.end(), bool(is_final))


@cache
def _cues(names: tuple[str, ...], with_corrections: bool) -> re.Pattern[str]:
    """A quick test for the words without which nothing is announced."""
    cues = [*names, *words("answer labels"), *words("restatements")]
    return re.compile("|".join(map(re.escape, cues + words("corrections") * with_corrections)))


def _is_verdict(text: str) -> bool:
    """Whether "the answer is" goes on to judge it: "right", but not "right, down"."""
    verdict = pattern("verdicts").match(text)
    goes_on = rf"[,\s*]{{0,4}}(?:then )?(?:x?\d|{pattern('directions').pattern}|{_numerals()})"
    return verdict is not None and not re.match(goes_on, text[verdict.end() :])


def _numerals() -> str:
    return f"{pattern('numerals').pattern}|{pattern('repeats').pattern}"


def later_answers(
    after: str, prompt: str, names: Sequence[str]
) -> Iterator[tuple[FinalAnswer, bool]]:
    """From the last, what may be answers after a marked one, and whether each is explicit."""
    if not _cues(tuple(names), True).search(after[-_REACH:].lower()):
        return
    text = own_words(after, prompt)
    correction = pattern("corrections").search(lowered(text), max(len(text) - _REACH, 0))
    corrected_at = correction.start() if correction else len(text)
    labels = list(labels_in(text, names))
    found = [
        (it.end, FinalAnswer("stated", text[it.end :]), it.is_final or it.start > corrected_at)
        for it in labels
    ]
    braced = scanner().final_answer(text, "", False)
    if braced and braced.form in ("boxed", "json"):
        start = text.rfind(braced.text, 0, len(text) - len(braced.after))
        is_labelled = any(it.is_final and it.end <= start for it in labels)
        if (is_labelled or corrected_at < start) and not is_aside(text[:start]):
            found.append((start + 1, FinalAnswer(braced.form, without_call(braced.text)), True))
    if correction:
        found.append((corrected_at, FinalAnswer("text", text[corrected_at:]), True))
    for _, answer, is_explicit in sorted(found, reverse=True):
        yield answer, is_explicit


def corrects(text: str) -> bool:
    """Whether the text takes back what came before it."""
    return pattern("corrections").search(text.lower()) is not None


def last_clause(before: str) -> str:
    """The words that lead up to an answer, in lower case."""
    lead = re.sub(r"(?:[\W_]|json|boxed)+$", "", before[-_LONGEST_SENTENCE:].lower())
    return str(re.split(_CLAUSE_END, lead)[-1][-_LONGEST_CLAUSE:])


def is_aside(before: str) -> bool:
    """Whether the words before an answer make it an example, a supposition or an old one."""
    lower = before[-_LONGEST_SENTENCE:].lower()
    # A heading's colon carries its sentence over to the next lines.
    lead = re.sub(r"[:：](?:[\W_]|json|text|boxed)*$", "", lower)
    sentence = re.split(_SENTENCE_END, lead)[-1]
    clause = re.split(_CLAUSE_END, lead)[-1]
    return bool(pattern("suppositions").search(sentence) or pattern("asides").search(clause))


def is_doubted(before: str, after: str = "") -> bool:
    """Whether the words beside an answer make it a hedge: "maybe X", "X (perhaps)", "X?"."""
    if before.strip() and pattern("doubts").search(pattern("idioms").sub(" ", last_clause(before))):
        return True
    if not after.strip():
        return False
    remark = strip_markup(after[:_LONGEST_CLAUSE]).lower().strip(" ,()")
    return remark == "?" or pattern("doubts").fullmatch(remark) is not None


def without_courtesy(text: str) -> str:
    """The text without closing sentences such as "Hope this helps!"."""
    for _ in range(_MOST_LABELS):
        tail = text.rstrip()[-_LONGEST_SENTENCE:]
        last = re.split(_SENTENCE_END, tail.rstrip(" .!?*_)。！？"))[-1]
        rest = text[: text.rfind(last)].rstrip()
        is_courtesy = pattern("courtesies").match(last.lower().lstrip(" *_(")) or (
            last and not last.isascii() and re.fullmatch(r"[\s\U0001f300-\U0001faff]+", last)
        )
        if not is_courtesy or not rest or re.search("[:：]", last + rest[-1]):
            break
        text = rest
    return text
