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
_REACH = 6000
"""Characters at the end of a text in which a sentence can give the answer."""
_BREAK = r"\n|[.!](?=[*_\"'`”]{0,4} )|[。！]"
_DECORATION = (
    r"^(?:(?:#{1,6}|[>-]) |[✅✓✔]|【<emphases>?<answer labels>】)|</\w+>|<<wrappers>>(?=.*</)"
)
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

    def parse(self, text: str, is_cut: bool) -> Mention[Any]:
        return self._mention(text)

    def parse_strictly(self, text: str) -> Mention[Any]:
        if not self._kind:
            return Mention(text.strip())
        value = self._kind.literal(text.strip())
        value = self._kind.literal(f'"{text.strip()}"') if value is None else value
        return Mention(excerpt(f"{text!r}") if value is None else value)

    def mentions(self, text: str) -> Iterator[Mention[Any]]:
        """Find the last line, or else the last labelled or set-off sentence, and any rival."""
        text = text[-_LONGEST_ANSWER:]
        last_line = text.rstrip().rpartition("\n")[2]
        tail = text[-max(_REACH, len(last_line) + 1) :]
        found = _sentences(tail, slice(-MOST_MENTIONS, None))[::-1]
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
                if place and _takes_back(after):
                    break
                yield it
                if is_aside(before):
                    continue
                if place + 2 < len(found) and offers_choice(found[place + 1][0]):
                    yield self._mention(found[place + 2][0], "", "or")
                return
        if found:
            yield self._mention(last_line)

    def opening(self, text: str) -> list[Mention[Any]]:
        return [self._mention(*it) for it in _sentences(text[:_LONGEST_ANSWER], slice(1))]

    def _mention(self, text: str, before: str = "", after: str = "") -> Mention[Any]:
        """Read a value without its formatting, and without prose round it that offers no other."""
        if len(text) > _LONGEST_ANSWER:
            return Mention(excerpt(text), is_whole=False)
        text = pattern(_DECORATION).sub("", text.strip())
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
        if remark and self._is_remark(remark[0]):
            text = word
        text = strip_markup(text.rstrip("!✅✓✔ "))
        # A prompt may show the gap in brackets, and models copy them.
        text = strip_markup(text[1:-1]) if re.fullmatch(r"\[[^][]*\]|<[^<>]*>", text) else text
        is_whole = text.lower() != self._subject and self._fits(text)
        return Mention(text or None, before, after, is_whole, style=style)

    def _end_of_label(self, text: str) -> int:
        """Find where the value starts after words such as "the token for that is", or return 0."""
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
        """Check whether a remark only explains. A lone word is a second answer, however common."""
        said = re.findall("[a-z]{2,}", text.lower())
        is_lone_word = len(said) == 1 and said != [self._subject] and "原词" not in text
        is_plain = len(text) <= _LONGEST_SENTENCE and not (is_lone_word or objection("", text))
        return is_plain and self._explains(text)

    def _explains(self, prose: str) -> bool:
        """Check whether prose has no doubt in it, and no word that could be another answer."""
        prose = prose.lower()
        if pattern(r"<negations>|[?不非]|<choices>|<doubts>").search(prose):
            return False
        prose = pattern(r"<namings>\W{0,5}(?!the\b|word\b)[a-z]+").sub(" ", prose)
        known = {self._subject, *self.names, *self._glossary, *words("plain words")}
        return known.issuperset(re.findall("[a-z]{2,}", prose))


def _sentences(text: str, wanted: slice) -> list[tuple[str, str, str]]:
    """Pick some of the sentences that have words. Each comes with the text before and after it."""
    places, start = [], 0
    for sentence in re.split(_BREAK, text):
        if has_words(sentence):
            places.append((start, start + len(sentence)))
        start += len(sentence) + 1
    found = [(text[a:b], text[:a], text[b:]) for a, b in places[wanted]]
    return [it for it in found if has_words(strip_markup(it[0]))]


def _takes_back(after: str) -> bool:
    """Check whether the sentences after an answer correct it, or put it in doubt."""
    after = after.lower().lstrip(" \n.!*_(。")
    return corrects(after) or bool(pattern("^<choices>|<doubts>|<disclaimers>").search(after))


@cache
def _label_pattern(names: tuple[str, ...]) -> re.Pattern[str]:
    return pattern(
        rf"{any_of([*words('answer labels'), *names])}(?P<qualifier>[^,.;:=]{{0,80}}?)"
        r"(?:[:=]| [-—] |(?<!that )(?<!which )(?<!不)<assertions>(?: filled (?:with|by))? ?:?)"
    )
