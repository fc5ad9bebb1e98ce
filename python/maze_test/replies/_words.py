"""What the words round an answer say of it: that it is final, in doubt, denied or an aside.

The words of every language count at once, since a model may answer in any of them.
"""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from string import ascii_lowercase
from typing import Any, Literal, NamedTuple

from maze_test._util.catalogue import Catalogues
from maze_test.replies._markup import strip_markup, without_latex

Refusal = Literal["", "choice", "doubt", "denial", "unclean", "too long"]

CATALOGUES = Catalogues(__file__)

_INCLUDES = {
    "hedges": ("choices", "doubts", "corrections"),
    "fresh starts": ("corrections",),
    "openers": ("apologies",),
    "answer labels": ("answer keys",),
    "other subjects": ("suppositions",),
    "starts": ("beginnings",),
    "misgivings": ("doubts",),
}
_REACH = 16_000
"""Characters at the end of a text in which an answer can be announced."""
_MOST_LABELS = 8
_WORD = re.compile(r"[^\W_]")
_LONGEST_SENTENCE = 200
_LONGEST_CLAUSE = 40
_SENTENCE_END = r"[.!?;]\W{0,2}\s|[。！？；\n]"
_CLAUSE_END = rf"{_SENTENCE_END}|[,，]|[.!?;)）]$"
_TAG = r"[(\[（【](?:(?P<refusal><refusals>)|<misgivings>)的?[)\]）】]"
"""A verdict in brackets, such as "(wrong)" or "[not sure]"."""
_CROSSES = ("❌", "✗", "✘")
_VERDICT = rf"(?:{_TAG}|(?P<cross>[{''.join(_CROSSES)}]))"
_BESIDE = ' *_`"“”$:：\ufe0f'
"""The formatting that may stand between an answer and a verdict on the same line."""
_MARKUP_ALONE = r"(?:[\W_]|json|text)*"
_CLOSING_VERDICT = rf"[{_BESIDE}]*(?:\n[` ]+)?(?:\n[{_BESIDE}]*)?{_VERDICT}{_MARKUP_ALONE}"
"""A verdict beside an answer, on its next line, or under its fence, which may be blanked out."""
_OPENING_VERDICT = rf"[\W_]*\n[\W_]*(?:<refusals>[*_ ]*[:：]|{_VERDICT}){_MARKUP_ALONE}"
_TABLE_HEADER = r"(?m)^\|.*\n[-|: ]+$"


@cache
def words(entry: str) -> list[str]:
    """List the words of an entry of `locales`, with those of the entries that it includes."""
    entries = (entry, *_INCLUDES.get(entry, ()))
    return [
        word for code in CATALOGUES.languages for it in entries for word in CATALOGUES[code][it]
    ]


@cache
def meanings(entry: str) -> dict[str, Any]:
    """Map each word of an entry to what it stands for, such as a number or a direction."""
    return {
        word: it for code in CATALOGUES.languages for word, it in CATALOGUES[code][entry].items()
    }


def any_of(phrases: Iterable[str]) -> str:
    """Make a pattern for the longest of the phrases. One in Latin letters must be a whole word."""
    ordered = sorted(set(phrases), key=lambda phrase: (-len(phrase), phrase))
    latin = "|".join(re.escape(it) for it in ordered if it[0].isalpha() and it[0] < "\u0250")
    other = "|".join(re.escape(it) for it in ordered if not (it[0].isalpha() and it[0] < "\u0250"))
    return f"(?:(?<![a-z])(?:{latin or '(?!)'})(?![a-z])|{other or '(?!)'})"


@cache
def pattern(template: str) -> re.Pattern[str]:
    """Compile a pattern for lower-case text, in which `<entry>` is any word of that entry."""
    return re.compile(re.sub(r"(?<!P)<([a-z ]+)>", lambda it: any_of(words(it[1])), template))


def _lowered(text: str) -> str:
    """Put a text in lower case, with every character in its place. Only İ would become two."""
    return text.replace("İ", "I").lower()


def has_words(text: str) -> bool:
    """Check whether a text has a letter or a digit, beyond a fence's language or a closing tag."""
    if "``" in text or "~~" in text or "</" in text:
        text = re.sub(r"(?:```|~~~)[a-z]*|</\w+>", "", text)
    return _WORD.search(text) is not None


class Label(NamedTuple):
    """Words that announce an answer, which starts at `end`."""

    end: int
    is_final: bool
    """Whether it says "answer" or "final route", and not only "route"."""


@cache
def _label_pattern(names: tuple[str, ...]) -> re.Pattern[str]:
    return pattern(
        rf"(?P<noun>{any_of([*words('answer labels'), *names])})"
        r"(?: ?[(（][^()（）\n]{1,24}[)）])?"
        r"[*_ ]{0,4}(?:<assertions>(?:,? <conclusions>,?)?[*_ ]{0,4}[:：]?|[:：]"
        r"|(?P<heading>(?=\r?\n)))|<restatements>[:：]?"
    )


def labels_in(text: str, names: tuple[str, ...]) -> Iterator[Label]:
    """Find the labels that announce an answer, by that word or one of its `names`, last first."""
    offset = max(len(text) - _REACH, 0)
    lower = _lowered(text[offset:])
    cues = [*names, *words("answer labels"), *words("restatements")]
    if not (places := [place for cue in cues if (place := lower.find(cue)) >= 0]):
        return
    for found in reversed(list(_label_pattern(names).finditer(lower, min(places)))[-_MOST_LABELS:]):
        before = lower[max(found.start() - _LONGEST_SENTENCE, 0) : found.start()]
        if found["heading"] is not None:
            if any(map(str.isalpha, pattern("<emphases>").sub("", before.rpartition("\n")[2]))):
                continue
        elif not found["noun"] and not corrects(before):
            continue
        clause = re.split(_CLAUSE_END, before)[-1][-_LONGEST_CLAUSE:] + found[0]
        if not (is_aside(before) or objection(clause) or _is_verdict(lower[found.end() :])):
            is_final = found["noun"] not in names or pattern("<emphases>").search(clause)
            yield Label(offset + found.end(), bool(is_final))


def label_before(before: str, names: tuple[str, ...]) -> Label | None:
    """Find the label that the text ends with."""
    before = before[-_LONGEST_SENTENCE:]
    label = next(labels_in(before, names), None)
    return label if label and not has_words(before[label.end :]) else None


def _is_verdict(text: str) -> bool:
    """Check whether "the answer is" goes on to judge it: "right", but not "right, down"."""
    text = strip_markup(text[:_LONGEST_CLAUSE])
    verdict = pattern("<verdicts>").match(text)
    goes_on = pattern(r"[,\s*]{0,4}(?:then )?(?:x?\d|<directions>|<numerals>|<repeats>)")
    return verdict is not None and not goes_on.match(text, verdict.end())


def correction_in(text: str) -> int | None:
    """Find where the text first takes back what came before it."""
    offset = max(len(text) - _REACH, 0)
    lower = _lowered(text[offset:])
    is_likely = any(word in lower for word in words("corrections"))
    found = pattern("<corrections>").search(lower) if is_likely else None
    return offset + found.start() if found else None


def corrects(text: str) -> bool:
    return correction_in(text) is not None


def offers_choice(gap: str) -> bool:
    """Check whether the text between two answers says only "or". "Or rather" corrects."""
    if len(gap) > _LONGEST_SENTENCE:
        return False
    plain = re.sub(r"(?:\\|```|~~~|</?)[a-z]+", " ", gap.lower())
    if pattern(r"\A[\W_]*\n[^\w\n]*(?:<choices>|(?<=\s)/(?=\s))[^\w\n]*\n").match(plain):
        return True  # on a line of its own, whatever leads up to the second answer
    offer = pattern("(?:<choices>|<doubts>)(?: ?(?:<choices>|<doubts>))?是?")
    return gap.strip() == "/" or bool(offer.fullmatch(" ".join(re.findall(r"[^\W_]+", plain))))


def is_aside(before: str) -> bool:
    """Check whether the words before an answer make it an example, a supposition or an old one."""
    # A heading's colon carries its sentence over to the next lines.
    lead = before[-_LONGEST_SENTENCE:].lower()
    lead = re.sub(r"(?:[:：]|(?<= be| is))(?:[\W_]|json|text)*$|[,， ]+$", "", lead)
    sentence, clause = (re.split(end, lead)[-1] for end in (_SENTENCE_END, _CLAUSE_END))
    return _says("suppositions", sentence) or _says("asides", clause)


def is_start(before: str) -> bool:
    """Check whether values stand under or after words such as "Initial state"."""
    lines = before[-2 * _LONGEST_SENTENCE :].lower().split("\n")
    if has_words(lines[-1]):
        # "Starting from A1, the states are" goes on to something else.
        return pattern(r"\W*<starts>(?!.*[,，].*<assertions>)").match(lines[-1]) is not None
    headings = (it for it in lines[::-1] if has_words(it) and not re.match(r" *[-*•] .*[^:]$", it))
    return pattern(r"\W*<beginnings>\W*").fullmatch(next(headings, "")) is not None


def names_a_moment(text: str) -> bool:
    """Check whether words tie a value to some moment or limit, as "move 5" and "max" do."""
    return pattern(r"\d|<qualifiers>").search(text.lower()) is not None


def objection(before: str, after: str = "") -> Refusal:
    """Say what the words beside an answer hold against it: "maybe X", "X?", "X is wrong"."""
    before, after = before[-_LONGEST_SENTENCE:], after[:_LONGEST_SENTENCE]
    if "~~" in before and re.search(r"(?<!~)~~\s*$", before) and re.match(r"\s*~~", after):
        return "denial"
    return _objection_before(_plain(before)) or _objection_after(_plain(after))


def is_crossed_out(before: str, after: str) -> bool:
    """Check whether a cross such as ❌ stands right beside an answer, or alone under it."""
    is_beside = before.rstrip(_BESIDE).endswith(_CROSSES) or after.lstrip(_BESIDE).startswith(
        _CROSSES
    )
    return is_beside or after.strip(f"{_BESIDE}\n") in _CROSSES


def rejects_previous(gap: str) -> bool:
    """Check whether the text between two answers is only a verdict on the first: X (wrong) Y."""
    is_short = len(gap) <= _LONGEST_CLAUSE
    return is_short and pattern(_CLOSING_VERDICT).fullmatch(gap.lower()) is not None


def rejects_next(gap: str) -> bool:
    """Check whether the text between two answers is only a label that rejects the second."""
    is_label = len(gap) <= _LONGEST_CLAUSE and pattern(_OPENING_VERDICT).fullmatch(gap.lower())
    return bool(is_label) and (objection(gap) == "denial" or is_crossed_out(gap, ""))


def _plain(text: str) -> str:
    text = re.sub(r"<\|\w+\|>", "\n", text) if "<|" in text else text
    return text.lower().replace("’", "'")


def _objection_before(before: str) -> Refusal:
    if not any(it.isalpha() or it in _CROSSES for it in before):
        return ""
    lead = _without_opening_markup(before)
    is_above = re.match("[^:：]*\n", between := before[len(lead) :])
    # From the line above, a verdict must open the paragraph that the answer is in.
    opening = rf"(?:\A|\n *\n|[:：])[{_BESIDE}]*" if is_above else ""
    is_near = lead.endswith((*")]）】", *_CROSSES)) and not (is_above and "\n\n" in between)
    if is_near and (verdict := pattern(f"{opening}{_VERDICT}$").search(lead)):
        return "denial" if verdict["refusal"] or verdict["cross"] else "doubt"
    clause = re.split(_CLAUSE_END, lead)[-1][-_LONGEST_CLAUSE:]
    if pattern("<negations>(?: be)?(?: <pronouns>| the answer)?$").search(clause):
        return "denial"
    clause = pattern("<idioms>").sub(" ", clause)
    # A line above speaks of the answer only if a colon or its last words lead up to it.
    if is_above and not pattern("(?:<assertions>|<doubts>|<disbeliefs>)$").search(clause):
        return ""
    # "That was wrong: X" corrects.
    refusal = pattern(r"<refusals>(?: [a-z]+|[^ -~]{0,4})(?: ?<assertions>| was)?$").search(clause)
    is_correction = refusal and (
        corrects(clause[: refusal.start()])
        or pattern("(?:<copulas>|'s) ?<refusals>的?$").search(clause)
    )
    if (refusal and not is_correction) or _says("disbeliefs", clause):
        return "denial"
    return "doubt" if pattern(r"<doubts>|<options> ?[a-e\d一二三]$").search(clause) else ""


def _objection_after(after: str) -> Refusal:
    if not (said := after.lstrip(" \t\r\n*_`~\"'”$}]\\,，(（[【—-")):
        return ""
    is_beside = "\n" not in after[: len(after) - len(said)]
    remark = pattern(r"[?？]|<misgivings>[\W_]*(?:\n|$)").match(said)
    if remark or (is_beside and pattern("<choices>|<doubts>").match(said)):
        return "doubt"
    subject = r"[\W_]{0,8}(?:<openers>[\W_]{0,4}){0,2}<pronouns>"
    failure = pattern(rf"(?:{subject}|(?P<bare>))(?: ?<adverbs>){{0,4}} ?<failures>").match(said)
    is_about_it = failure and (
        is_beside or failure["bare"] is None or pattern("<copulas>").match(said)
    )
    return "denial" if is_about_it else ""


def _without_opening_markup(before: str) -> str:
    """Drop what opens an answer from the end of a text: a colon, fence, bracket or command."""
    if "|" in before:
        before = re.sub(_TABLE_HEADER, "", before)
    for _ in range(_MOST_LABELS):
        before = before.rstrip(" \t\r\n*_`~\"'“$:：#>[({（\\|•-")
        word = before[len(before.rstrip(ascii_lowercase)) :]
        if not word or not before.removesuffix(word).endswith(("```", "~~~", "\\")):
            break
        before = before.removesuffix(word)
    return before


def _says(entry: str, text: str) -> bool:
    return pattern(f"<{entry}>").search(text) is not None


def is_trial(before: str) -> bool:
    """Check whether the words before a value only put it to the test: "let me check X"."""
    lead = _without_opening_markup(_plain(before[-_LONGEST_CLAUSE:]))
    return pattern("<trials>$").search(lead) is not None


def gives_up(text: str) -> bool:
    """Check whether a text ends in a sentence, or an answer, such as "I give up"."""
    ending = _plain(without_latex(text[-_LONGEST_SENTENCE:]))
    opening = r"(?:[\n.!;。！；]|,? but|<answer labels>(?: ?<assertions>)?)[\W_]{0,8}"
    speaker = r"(?:<apologies>\W{0,2})?(?:i |there is |我)?"
    sentence = pattern(rf"{opening}{speaker}<give ups>(?: ?<pronouns>)?[\W_]*$")
    return sentence.search(ending) is not None


def without_courtesy(text: str) -> str:
    """Drop closing sentences such as "Hope this helps!"."""
    for _ in range(_MOST_LABELS):
        tail = text.rstrip()[-_LONGEST_SENTENCE:]
        *before, last = re.split(_SENTENCE_END, tail.rstrip(" .!?*_)。！？"))
        if not before:  # the tail starts in mid-sentence, or the text is one sentence
            break
        rest = text[: text.rfind(last)].rstrip()
        is_courtesy = pattern("<courtesies>").match(last.lower().lstrip(" *_(")) or (
            last and not last.isascii() and re.fullmatch(r"[\s\U0001f300-\U0001faff]+", last)
        )
        if not is_courtesy or not rest or re.search("[:：]", last + rest[-1]):
            break
        text = rest
    return text
