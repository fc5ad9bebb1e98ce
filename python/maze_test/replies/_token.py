"""The shape of one value: a word, a number or a cell."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from typing import Any

from maze_test.replies._markup import excerpt, strip_markup
from maze_test.replies._shape import MOST_MENTIONS, Mention, Shape
from maze_test.replies._values import Kind
from maze_test.replies._words import (
    any_of,
    corrects,
    has_words,
    is_aside,
    label_before,
    labels_in,
    objection,
    offers_choice,
    pattern,
    words,
)

_LONGEST_SENTENCE = 400
_LONGEST_ANSWER = 100_000
"""Characters. A longer text is cut short unread, and is wrong."""
_BREAK = r"(\n|[.!](?=[*_\"'`”]{0,4} )|[。！])"
_REMARK = r" ?\(| [-—] |—|, ?(?=<explainers>)"


class Token(Shape[Any]):
    """One value of a `kind`, or with none a word or a few, as text.

    Any word can be the answer, so one is taken out of a sentence only if the rest is plain
    explanation. That may also use the words of `glossary`, and name the `subject` that the answer
    stands for. `fits` says whether a text outside any mark can be meant as the answer.
    """

    needs_label = True

    def __init__(
        self,
        kind: Kind | None = None,
        names: Iterable[str] = (),
        *,
        glossary: Iterable[str] = (),
        subject: str = "",
        fits: Callable[[str], bool] = lambda text: len(text.split()) == 1,
        needs_block: bool = True,
    ) -> None:
        self.names, self.needs_block = tuple(names), needs_block
        self._kind, self._glossary, self._subject, self._fits = kind, glossary, subject, fits

    def exact(self, text: str) -> Any:
        is_word = text.isascii() and text.isalpha() and len(text) <= _LONGEST_SENTENCE
        return text if is_word and not self._kind and text.lower() != "null" else None

    def parse(self, text: str, strict: bool, is_cut: bool) -> Mention[Any] | None:
        if not strict:
            return self._mention(text)
        if not self._kind:
            return Mention(text.strip())
        value = self._kind.literal(text.strip())
        value = self._kind.literal(f'"{text.strip()}"') if value is None else value
        return Mention(excerpt(f"{text!r}") if value is None else value)

    def mentions(self, text: str) -> Iterator[Mention[Any]]:
        """The last line, or else the last sentence that is labelled or set off, and its rival."""
        found = self._sentences(text[-_LONGEST_ANSWER:], from_end=True)
        cues = (*words("answer labels"), *self.names)
        for place, (sentence, before, after) in enumerate(found):
            said = f"{before[-_LONGEST_SENTENCE:]}{sentence}".lower()
            is_prose = not re.fullmatch(r"\W*\w+(?: \w+)?\W*", sentence)
            if place and is_prose and not any(cue in said for cue in cues):
                continue
            it = self._mention(sentence, before, after)
            is_line = not has_words(before.rpartition("\n")[2] + after.partition("\n")[0])
            is_set_off = re.fullmatch(r"\s*(\*\*|`).+\1\s*", sentence) or not has_words(before)
            is_labelled = it.style == "labelled" or label_before(before, self.names)
            if it.is_whole and (is_labelled or (is_line and (place == 0 or is_set_off))):
                rest = after.lower().lstrip(" \n.!*_(。")
                if place and (
                    corrects(rest) or pattern("^<choices>|<doubts>|<disclaimers>").search(rest)
                ):
                    break
                yield it
                if is_aside(before):
                    continue
                if place + 2 < len(found) and offers_choice(found[place + 1][0]):
                    yield self._mention(found[place + 2][0], "", "or")
                return
        if found:
            yield self._mention(text[-_LONGEST_ANSWER:].rstrip().rpartition("\n")[2])

    def opening(self, text: str) -> list[Mention[Any]]:
        return [self._mention(*it) for it in self._sentences(text, from_end=False)[:1]]

    def _sentences(self, text: str, from_end: bool) -> list[tuple[str, str, str]]:
        """Those that have words, each with the text before and after it."""
        size = MOST_MENTIONS * _LONGEST_SENTENCE // 4
        whole_line = len(text.rstrip().rpartition("\n")[2])
        text = text[-max(size, whole_line + 1) :] if from_end else text[:_LONGEST_ANSWER]
        found, start = [], 0
        for place, piece in enumerate(re.split(_BREAK, text)):
            if place % 2 == 0 and has_words(piece):
                found.append((piece, start, start + len(piece)))
            start += len(piece)
        found = found[: -MOST_MENTIONS - 1 : -1] if from_end else found[:1]
        return [(it, text[:a], text[b:]) for it, a, b in found if has_words(strip_markup(it))]

    def _mention(self, text: str, before: str = "", after: str = "") -> Mention[Any]:
        """The value without its formatting, and without prose round it that offers no other."""
        if len(text) > _LONGEST_ANSWER:
            return Mention(excerpt(text), is_whole=False)
        text = pattern(r"^(?:#{1,6}|[>-]) |</\w+>|<<wrappers>>(?=.*</)").sub("", text.strip())
        text = " ".join(strip_markup(text).split())
        style = ""
        for _ in range(2):  # as in "Answer: the token is fox"
            if end := self._end_of_label(text[:_LONGEST_SENTENCE]):
                text, style = strip_markup(text[end:]), "labelled"
        if self._kind:
            value = self._kind.read(text)
            given = excerpt(text) if value is None else value
            return Mention(given, before, after, value is not None, style=style)
        word, *remark = pattern(_REMARK).split(text, maxsplit=1)
        text = strip_markup(
            (word if remark and self._is_remark(remark[0]) else text).rstrip("!✅✓✔ ")
        )
        # A prompt may show the gap in brackets, and models copy them.
        text = strip_markup(text[1:-1]) if re.fullmatch(r"\[[^][]*\]|<[^<>]*>", text) else text
        is_whole = text.lower() != self._subject and self._fits(text)
        return Mention(text or None, before, after, is_whole, style=style)

    def _end_of_label(self, text: str) -> int:
        """Where the value starts, after words such as "so the token for that entry is"."""
        if label := _label_pattern(self.names).search(text.lower()):
            lead = f"{text[: label.start()]} {label['qualifier']}"
            is_plain = not objection(text[: label.end()]) and (self._kind or self._explains(lead))
            return label.end() if is_plain and len(text.lower()) == len(text) else 0
        arrow = re.match(r'(\w+)[" ]*(?:→|-?->)', text)
        if arrow and arrow[1] == self._subject:
            return arrow.end()
        restated = next(labels_in(text, ()), None)
        return restated.end if restated and self._kind else 0

    def _is_remark(self, text: str) -> bool:
        """A lone word is a second answer, however common it is."""
        said = re.findall("[a-z]{2,}", text.lower())
        is_lone_word = len(said) == 1 and said != [self._subject] and "原词" not in text
        return len(text) <= _LONGEST_SENTENCE and not is_lone_word and self._explains(text)

    def _explains(self, prose: str) -> bool:
        prose = prose.lower()
        if pattern(r"<negations>|[?不非]|<choices>|<doubts>").search(prose):
            return False
        prose = pattern(r"<namings>\W{0,5}(?!the\b|word\b)[a-z]+").sub(" ", prose)
        known = {self._subject, *self.names, *self._glossary, *words("plain words")}
        return known.issuperset(re.findall("[a-z]{2,}", prose))


@cache
def _label_pattern(names: tuple[str, ...]) -> re.Pattern[str]:
    return pattern(
        rf"{any_of([*words('answer labels'), *names])}(?P<qualifier>[^,.;:=]{{0,80}}?)"
        r"(?:[:=]| [-—] |(?<!that )(?<!which )(?<!不)<assertions>(?: filled (?:with|by))? ?:?)"
    )
