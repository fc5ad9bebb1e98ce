"""Splits a written route into moves, repeat counts and other words."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator
from typing import Literal, NamedTuple

from maze_test.replies._markup import blank_markup
from maze_test.replies._numbers import number_pattern, whole_number
from maze_test.replies._vocabulary import meanings, words

Notation = Literal["letters", "compass", "words", "arrows", "group"]


class Moves(NamedTuple):
    """Moves that a count can repeat as one. `wordlike` ones, such as `see`, may be prose."""

    letters: str
    notation: Notation
    times: int | None = None
    wordlike: bool = False


class Count(NamedTuple):
    """A repeat count that stands apart. `x2` `trails` its move, and `2 steps` has a `unit`."""

    times: int
    trails: bool = False
    unit: bool = False


Token = Moves | Count | Literal["pause", "or", "stray"]

_ARROWS = {
    arrow: way
    for way, arrows in zip("UDLR", ("↑⬆⇧⇑▲🔼", "↓⬇⇩⇓▼🔽", "←⬅⇦⇐◀⟵", "→➡⇨⇒▶⟶⮕"), strict=True)
    for arrow in arrows
}
ARROWS = "".join(_ARROWS)
_WORDS = meanings("directions")
_NUMERALS = meanings("numerals")
_REPEATS = meanings("repeats")
_CHOICES = frozenset(words("choices"))
_PAUSES = {"then", "and"}
_SPELT_LIKE_MOVES = {"dud", "dull", "lull", "url", "dr", "ur", "dll"}
_FROM_COMPASS = str.maketrans("NSWE", "UDLR")
_FROM_CARETS = str.maketrans("^vV<>", "↑↓↓←→")
_HUGE = 10**9
_LONGEST_NUMBER = 80
"""Characters of a number in words."""

_LETTER_OR_DIGIT = r"[^\W_\u4e00-\u9fff]"
_TOKEN = re.compile(
    r"(?P<coordinates>[(\[] ?\d+ ?, ?\d+ ?[)\]])"
    r"|(?P<group>\([^()]*\))"
    r"|(?P<pause>[,;\n、。\]][\s,;]*|[-=]>)"
    r"|(?P<trailing>(?:[xX×]|(?<!\*)\*|(?:by|for) ) ?(?P<times>[0-9]+)(?![a-zA-Z0-9]))"
    rf"|(?P<word>{_LETTER_OR_DIGIT}+(?:(?:['’](?=[a-z])|(?<=\d)\.(?=\d)){_LETTER_OR_DIGIT}+)*)"
    r"|(?P<chinese>[\u4e00-\u9fff]+)"
    r"|(?P<other>\.{3}|[^\s\[(){}\"'“”‘’`*_$.:|/\\+×·•–—>\ufe0e\ufe0f\ufeff\u200b-])"
)
_UNIT = re.compile(
    r" *(?:(?:x|times?|steps?|cells?|squares?|spaces?|moves?)(?: to the)?\b|步)", re.IGNORECASE
)
_COUNTED_PIECE = re.compile(r"x?(\d+)x?|([a-wyz]+)|x", re.IGNORECASE)
_CHINESE_PIECE = re.compile(
    f"(?P<way>[{''.join(it for it in _WORDS if not it.isascii())}])"
    f"|(?P<count>[{''.join(it for it in _NUMERALS if not it.isascii())}]{{1,16}})"
    r"|(?P<pause>然后|接着|最后|先|再)|(?P<filler>移动|[向往朝走移步格次])|."
)
_ORDINAL = r"(?:(?:step|move) ?\d+ ?[.):]|第 ?\d+ ?步:?|\(?\d+[.):、](?!\d))"
_LINE_ORDINAL = re.compile(rf"^[ \t*-]*{_ORDINAL}", re.IGNORECASE | re.MULTILINE)
_TABLE_ORDINAL = re.compile(r"^ {0,8}\| *\d+ *\|", re.MULTILINE)
_ANY_ORDINAL = re.compile(rf"(?P<cell>\(\d+, ?\d+\))|(?<![^\s,;]){_ORDINAL}", re.IGNORECASE)
_THOUSANDS = re.compile(r"(?<![^ x×])[1-9]\d{0,2}(?:,\d{3}){1,6}(?![\w)\]])")
_WITHDRAWN = re.compile(r"~~[^~\n]+~~|(?:\bnot|不是) ?[UDLR]+\b|(?<![A-Za-z])[UDLR]+ ?\?")
_LATEX = {
    r"\uparrow": "↑",
    r"\downarrow": "↓",
    r"\leftarrow": "←",
    r"\rightarrow": "→",
    r"\to": "→",
    r"\times": "×",
}
_REPEATED_LIST = re.compile(r"\[([^\[\]()]*)\](?= ?[xX×*] ?\d)")
_POWER = re.compile(r"\^\{?(\d+)\}?")
_GROUP_COUNT = re.compile(r" (?=\d+\()")
_ONLY_CARETS = re.compile(r"[\^vV<>\d\s,x]+")
_LINKING_ARROW = re.compile(r"(?<=[\w)]) ?[→⇒⟶] ?(?=[^\W\d]|\(|\d+ ?[^\W\d])")


def plain_route(text: str) -> str:
    """The text without markup, step numbers, and arrows that only link one move to the next."""
    text = unicodedata.normalize("NFKC", text).replace("\r", "\n")
    text = _WITHDRAWN.sub(" # ", text)  # moves that are struck out, denied or only asked about
    for command, symbol in _LATEX.items():
        text = text.replace(command, symbol)
    text = _THOUSANDS.sub(lambda it: it[0].replace(",", ""), blank_markup(text))
    if "|" in text:
        text = _TABLE_ORDINAL.sub(",", text)
    numbered = _LINE_ORDINAL.match(text.lstrip())
    if numbered:
        text = _ANY_ORDINAL.sub(lambda it: it["cell"] or ",", text)
    else:
        text = _LINE_ORDINAL.sub(",", text)
    text = _GROUP_COUNT.sub(",", _REPEATED_LIST.sub(r"(\1)", text))
    if _ONLY_CARETS.fullmatch(text):
        return text.translate(_FROM_CARETS)
    text = _POWER.sub(r"×\1 ", text)
    linked = _LINKING_ARROW.sub(",", text)
    return text if any(arrow in linked for arrow in _ARROWS) else linked


def tokens(text: str) -> Iterator[Token | list[Token]]:
    """The tokens of a `plain_route`. Those in one pair of round brackets come as a list."""
    position = 0
    while found := _TOKEN.search(text, position):
        kind, word, position = found.lastgroup, found[0], found.end()
        if kind == "pause":
            yield "pause"
        elif kind == "group":
            yield [token for token in tokens(word[1:-1]) if not isinstance(token, list)]
        elif kind == "chinese":
            yield from _chinese(word)
        elif word in _ARROWS:
            yield Moves(_ARROWS[word], "arrows")
        elif kind in ("trailing", "word"):
            read: list[Token]
            if kind == "trailing":
                read = [Count(_number(found["times"]), trails=True)]
            elif word.lower() in _NUMERALS:
                times, position = _number_in_words(text, found)
                read = [Count(times)]
            else:
                read = _word(word)
            if isinstance(read[0], Count) and (unit := _UNIT.match(text, position)):
                read, position = [read[0]._replace(unit=True)], unit.end()
            yield from read
        else:
            yield "stray"


def _number(digits: str) -> int:
    digits = digits.lstrip("0")
    return int(digits or 0) if len(digits) < 10 else _HUGE


def _number_in_words(text: str, first: re.Match[str]) -> tuple[int, int]:
    """Its value and its end: all of `twenty-one`, but only the first word of `two and three`."""
    phrase = re.match(
        number_pattern(), text[first.start() : first.start() + _LONGEST_NUMBER].lower()
    )
    if phrase and (value := whole_number(phrase[0])) is not None:
        return value, first.start() + phrase.end()
    return _NUMERALS[first[0].lower()], first.end()


def _word(word: str) -> list[Token]:
    lower = word.lower()
    if not word.isascii():
        return ["stray"]
    if lower in _PAUSES:
        return ["pause"]
    if lower in _CHOICES:
        return ["or"]
    if lower in _REPEATS:
        return [Count(_REPEATS[lower], trails=True)]
    if (digits := lower.removesuffix("x")).isdigit():
        return [Count(_number(digits))]
    if word.isalpha():
        return [_spelt(word) or "stray"]
    return _counted(word) if word.isalnum() else ["stray"]


def _spelt(word: str) -> Moves | None:
    lower, upper = word.lower(), word.upper()
    if lower in _WORDS:
        return Moves(_WORDS[lower], "words")
    if not upper.strip("UDLR"):
        return Moves(upper, "letters", wordlike=word != upper and lower in _SPELT_LIKE_MOVES)
    if not upper.strip("NSWE"):
        return Moves(upper.translate(_FROM_COMPASS), "compass", wordlike=word != upper)
    return None


def _counted(word: str) -> list[Token]:
    """`R2D3`, `2R3D` or `rightx2`: counts lead or trail their moves, as the first one does."""
    leading, pending = word[0].isdigit(), None
    read: list[Moves] = []
    for digits, spelling in _COUNTED_PIECE.findall(word):
        if digits and leading:
            pending = _number(digits)
        elif digits and read and read[-1].times is None:
            last = read.pop()
            read.append(last._replace(letters=last.letters[:-1], times=1))
            read.append(last._replace(letters=last.letters[-1], times=_number(digits)))
        elif spelling and (moves := _spelt(spelling)):
            if pending is not None:
                read.append(moves._replace(letters=moves.letters[0], times=pending))
                moves, pending = moves._replace(letters=moves.letters[1:], times=1), None
            read.append(moves)
        else:
            return ["stray"]
    if pending is not None or len({moves.notation for moves in read}) > 1:
        return ["stray"]
    return [moves for moves in read if moves.letters]


def _chinese(run: str) -> Iterator[Token]:
    """Chinese has no spaces, so a phrase counts only if all of it is about moves."""
    for phrase in re.split("(或者?|还是|[是为])", run):
        pieces = list(_CHINESE_PIECE.finditer(phrase))
        if phrase in _CHOICES:
            yield "or"
        elif not all(piece.lastgroup for piece in pieces):
            yield "stray"
        else:
            for piece in pieces:
                if piece.lastgroup == "way":
                    yield Moves(_WORDS[piece[0]], "words")
                elif piece.lastgroup == "count":
                    yield "stray" if (times := whole_number(piece[0])) is None else Count(times)
                elif piece.lastgroup == "pause":
                    yield "pause"
