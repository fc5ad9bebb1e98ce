"""Takes the one value out of a reply's final answer."""

from __future__ import annotations

import re

from maze_test.replies import (
    FinalAnswer,
    corrects,
    excerpt,
    labels_in,
    offers_choice,
    pattern,
    strip_markup,
)

_LINE_MARK = re.compile(r"^(?:#{1,6}|[>-]) ")
_LONGEST_SENTENCE = 400
_LONGEST_ANSWER = 100_000
"""Characters. A longer text is cut short unread, and is wrong."""
_LABEL = re.compile(
    r"\b(?:answer|token)\b(?P<qualifier>[^,.;:=]{0,80}?)"
    r"(?:[:=]| [-—] |(?<!that)(?<!which) (?:is|must be|should be)\b ?:?)"
    r"|\bgap (?:is|must be|should be) filled (?:with|by)(?: the token\b)? ?:?"
    r"|(?:答案|代号|记号|标记|词元)[*_ ]*(?::|(?:就|应该?)?[是为] ?:?)",
    re.IGNORECASE,
)
_REMARK = re.compile(r" ?\(| [-—] |—|, ?(?=which\b|since\b|because\b|the token\b|它|对应|即)")
# Any word can be a token, so prose with other words than these may offer a second one.
_PROSE_WORD = re.compile(
    "all|and|answer|as|because|both|completes|contains|correct|corresponding|corresponds|decodes|"
    "english|entry|fills|final|for|from|full|gap|has|hence|in|is|its?|letters?|maps|means|meaning|"
    "missing|my|need(?:ed)?|of|only|pangram|plain|provides|represents|required|right|row|sentence|"
    "since|so|stands|supplies|table|that|the|therefore|this|thus|to|token|we|which|whole|whose|"
    "with|word"
)
_NAMED_PLAIN_WORD = re.compile(
    r"(?:\b(?:(?:word|entry)(?: is)?|for|means|meaning|represents|to)\W|原词[是为]?)"
    r"\W{0,4}(?!the\b|word\b)[a-z]+"
)
_DENIAL = re.compile(r"\bnot\b|[?不非]")
_SENTENCE_END = re.compile(r"[.!][*_\"'`”]{0,4} |[。！]")
_SET_OFF_LINE = re.compile(r"^(\*\*|`)[a-z]+(?: [a-z]+)?\1$|\A[a-z]+$", re.MULTILINE)
JSON_KEYS = ("token", "代号")


def strict_value(found: FinalAnswer) -> str:
    text = found.text.strip()
    return text.rpartition("\n")[2].strip() if found.form == "text" else text


def lenient_value(found: FinalAnswer, plain_word: str) -> str:
    """Without its formatting, and without prose round it that offers no other token."""
    text = found.text
    if text.isascii() and text.isalpha() and len(text) <= _LONGEST_SENTENCE:
        return text
    if found.form == "stated":
        text = _first_sentence(text)
    elif found.form == "text":
        lines = filter(_has_words, reversed(text.splitlines()))
        text = next(lines, "")
        if offers_choice(next(lines, "")) and (rival := next(lines, "")):
            text = f"{rival} or {text}"
    if len(text.strip()) > _LONGEST_ANSWER:
        return excerpt(text)
    text = " ".join(strip_markup(_LINE_MARK.sub("", text.strip())).split())
    for _ in range(2):  # as in "Answer: the token is fox"
        if end := _end_of_label(text[:_LONGEST_SENTENCE], plain_word):
            text = strip_markup(text[end:])
    value, *remark = _REMARK.split(text, maxsplit=1)
    if remark and _is_remark(remark[0], plain_word):
        text = strip_markup(value)
    text = strip_markup(text.rstrip("!✅✓✔ "))
    # A partial gap is excerpt in brackets, and models copy them.
    return strip_markup(text[1:-1]) if re.fullmatch(r"\[[^][]*\]", text) else text


def stated_above(found: FinalAnswer) -> FinalAnswer | None:
    """The answer above the closing prose of an unmarked reply, unless that takes it back."""
    stated = _from_the_answer(found.text) if found.form == "text" else ""
    if not (sentence := _first_sentence(stated)):
        return None
    rest = stated.partition(sentence)[2].lower().lstrip(" \n.!*_(。")
    offers_more = pattern("choices").match(rest) or pattern("doubts").search(rest)
    is_withdrawn = offers_more or corrects(rest) or pattern("disclaimers").search(rest)
    return None if is_withdrawn else FinalAnswer("stated", stated)


def _from_the_answer(text: str) -> str:
    """The text from its last label, or from a word in bold or in code on a line of its own."""
    label = next(labels_in(text, JSON_KEYS), None)
    if label is None:
        alone = list(_SET_OFF_LINE.finditer(text, max(len(text) - _LONGEST_SENTENCE, 0)))
        return text[alone[0].start() :] if len(alone) == 1 else ""
    if not _has_words(text[label.end :].partition("\n")[0]):
        return text[label.end :]
    lead = text[: label.end].rpartition("\n")[2]  # which may offer a rival
    return _SENTENCE_END.split(lead)[-1] + text[label.end :]


def _has_words(line: str) -> bool:
    bare = line.strip(" \t`$*-_\\[]")
    return bool(strip_markup(bare) if bare.startswith("<") else bare)


def _first_sentence(text: str) -> str:
    lines = (it for it in text.splitlines() if _has_words(it) and not re.fullmatch(r"```\w+", it))
    return _SENTENCE_END.split(next(lines, ""), maxsplit=1)[0]


def _end_of_label(text: str, plain_word: str) -> int:
    """Where the value starts, after words such as "so the token for that entry is"."""
    if label := _LABEL.search(text):
        lead = f"{text[: label.start()]} {label['qualifier'] or ''}"
        return label.end() if _only_explains(lead, plain_word) else 0
    arrow = re.match(r'(\w+)[" ]*(?:→|-?->)', text)
    return arrow.end() if arrow and arrow[1] == plain_word else 0


def _is_remark(text: str, plain_word: str) -> bool:
    """A lone word is a second token, however common it is."""
    if len(text) > _LONGEST_SENTENCE:
        return False
    words = _words(text)
    is_lone_word = len(words) == 1 and words != [plain_word] and "原词" not in text
    return not is_lone_word and _only_explains(text, plain_word)


def _only_explains(prose: str, plain_word: str) -> bool:
    prose = prose.lower()
    others = set(_words(_NAMED_PLAIN_WORD.sub(" ", prose))) - {plain_word}
    return not (_DENIAL.search(prose) or _hedges(prose)) and all(map(_PROSE_WORD.fullmatch, others))


def _hedges(prose: str) -> bool:
    return bool(pattern("choices").search(prose) or pattern("doubts").search(prose))


def _words(text: str) -> list[str]:
    return re.findall("[a-z]{2,}", text.lower())
