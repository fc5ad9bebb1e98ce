"""The shape of a route. The core reads the moves, and never sees the map."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple

from maze_test import _core
from maze_test._util.catalogue import Translator
from maze_test.replies._answer import read_answer
from maze_test.replies._markup import blank_markup, with_plain_breaks, with_plain_numbering
from maze_test.replies._shape import MOST_MENTIONS, Mention, Shape
from maze_test.replies._words import (
    CATALOGUES,
    Refusal,
    corrects,
    label_before,
    meanings,
    offers_choice,
    pattern,
    words,
)

MAX_MOVES = 1_000_000
_MAX_CHARACTERS = 200_000
"""Bounds a route that is not in bare letters, so that a runaway reply cannot stall a trainer."""
_REACH = 400
"""Characters after a route in which it can be rejected."""
_ONLY_LETTERS = re.compile(r"[UDLRudlr ,\t\r\n]*")
_ONLY_A_BLOCK = re.compile(r"<answer>([UDLR][UDLR ]*)</answer>")
_NOT_RIGHT = r"right(?=[.!,])(?:(?<=s not right)|(?<=n't right)|(?<=(?:n't|not) be right))"
"""In "that is not right", the word is no direction."""
_SYMBOLS = {
    r"\uparrow": "↑",
    r"\downarrow": "↓",
    r"\leftarrow": "←",
    r"\rightarrow": "→",
    r"\to": "→",
    r"\times": "×",
}
_REFUSALS = {
    "choice": "The answer offers more than one route.",
    "doubt": "The answer hedges on its route.",
    "denial": "The reply rejects the route that it names.",
    "unclean": "The strict reader takes a block of moves and nothing else.",
    "too long": f"Past {_MAX_CHARACTERS:,} characters, a route must be bare letters.",
}


class Route(NamedTuple):
    """Moves as written: `runs` are letters over `UDLR` with their repeats, not yet spelt out.

    `clean` says that the text holds nothing else. Without runs, `refusal` may say why.
    """

    runs: tuple[tuple[str, int], ...] = ()
    clean: bool = False
    refusal: str = ""

    def refusal_in(self, language: str) -> str:
        return _translator(language)(self.refusal)

    @property
    def length(self) -> int:
        return sum(len(letters) * times for letters, times in self.runs)

    @property
    def moves(self) -> str:
        """The moves as a string over `UDLR`, of `MAX_MOVES` at most."""
        return self.first(MAX_MOVES)

    def first(self, count: int) -> str:
        """Spell out at most `count` moves. It costs the same however many follow."""
        moves = ""
        for letters, times in self.runs:
            moves += letters * min(times, (count - len(moves)) // len(letters) + 1)
            if len(moves) >= count:
                break
        return moves[:count]


class Moves(Shape[Route]):
    """A route of moves up, down, left and right, in letters, words or arrows, with any counts."""

    needs_label = True

    def __init__(self, observations: Iterable[str] = ()) -> None:
        self.names, self.observations = tuple(words("route names")), tuple(observations)

    def exact(self, text: str) -> Route | None:
        moves = _ONLY_LETTERS.fullmatch(text) and "".join(text.replace(",", "").upper().split())
        return Route(((moves, 1),), clean=True) if moves else None

    def parse_strictly(self, text: str) -> Mention[Route] | None:
        if route := self.exact(text):
            return Mention(route)
        if len(text) > _MAX_CHARACTERS:
            return Mention(None, refusal="too long")
        runs, clean, is_choice = _reader().read(_plain(text))
        if clean:
            return Mention(Route(tuple(runs), clean=True))
        if is_choice:
            return Mention(None, refusal="choice")
        return Mention(None, refusal="unclean") if runs else None

    def parse(self, text: str, is_cut: bool) -> Mention[Route] | None:
        clean = self.parse_strictly(text)
        if not clean or clean.refusal not in ("choice", "unclean"):
            return clean
        if not (found := list(self.mentions(text))):
            return None
        # The lines of a marked text are parts of one route, but for remarks and rejected ones.
        kept = [it for it in found if self.objection(it) != "denial"]
        parts = [it for it in kept if it.style != "prose"] or kept
        if any(offers_choice(it.after) for it in found[1:]):
            return Mention(None, refusal="choice")
        if refusal := next(filter(None, map(self.objection, parts or found)), None):
            return Mention(None, refusal=refusal)
        runs: list[tuple[str, int]] = []
        for place, part in enumerate(parts):
            if place and corrects(part.after):
                break
            runs[:0] = part.value.runs if part.value else ()
        return Mention(Route(tuple(runs)))

    def mentions(self, text: str) -> Iterator[Mention[Route]]:
        if route := self.exact(text):
            yield Mention(route, style="bare")
            return
        if len(text) > _MAX_CHARACTERS:
            text = text[-_MAX_CHARACTERS:].partition("\n")[2]
        skipped = ""
        found = _reader().mentions(_plain(text), MOST_MENTIONS)
        for place, (runs, is_choice, style, before, after) in enumerate(found):
            route = Route(tuple(runs), clean=style == "bare")
            # Directions in a sentence are a route only under a label, or as the reply's last word.
            is_weak = style == "prose" and (place > 0 or route.length == 1)
            if is_weak and not label_before(before, self.names):
                skipped = f"{after[:_REACH]} … {skipped}"[:_REACH]
                continue
            refusal: Refusal = "choice" if is_choice else ""
            after, skipped = f"{after} … {skipped}" if skipped else after, ""
            yield Mention(route, before, after, style != "prose", refusal, style=style)

    def objection(self, mention: Mention[Route]) -> Refusal:
        """Also take a route as denied if the reply says that it fails, or then gives up."""
        after = mention.after[:_REACH].lower()
        if not any(map(str.isalpha, after)):
            return super().objection(mention)
        gap = r"[\W_]{0,8}"
        failure = pattern(
            rf"(?:^(?:{gap}<openers>)?|(?:[,.;:!(\n，。；：（—]|<openers>){gap}<pronouns>)"
            rf"(?:{gap}<adverbs>){{0,4}}{gap}(?:<failures>|<collisions> ?(?:an? |the )?<obstacles>)"
        )
        surrender = pattern(
            r"<surrenders>(?: ?<route qualities>){0,3} ?<route names>(?: exists| to the \w+)?"
            r"[*_ ]{0,3}(?:[.!。！\n]|$)"
        )
        # What is said after "any other way" is about that one.
        about_it = pattern("<other subjects>|…").split(after, maxsplit=1)[0]
        is_denied = surrender.search(after) or failure.search(about_it)
        return "denial" if is_denied else super().objection(mention)

    def is_same(self, first: Route, second: Route) -> bool:
        return first.length == second.length and first.moves == second.moves

    def is_remark(self, later: Mention[Route], earlier: Mention[Route]) -> bool:
        """Check whether the later moves are a sentence about the earlier route, or a part of it."""
        if later.value is None or earlier.value is None:
            return False
        moves, whole = later.value.length, earlier.value.length
        label = label_before(earlier.before, self.names)
        if later.style == "prose":
            return bool(label) or moves <= whole
        is_part = moves < whole and later.value.moves in earlier.value.moves
        if label and label.is_final and later.style != "bare" and moves < whole:
            return is_part or bool(re.search(r"\w", later.before.rpartition("\n")[2]))
        return is_part and 2 * moves <= whole


def read_route(
    reply: str, prompt: str, strict: bool, limit: int | None = MAX_MOVES, shape: Moves | None = None
) -> tuple[str, Route]:
    """Read the form of a reply's final answer, and its moves or the reason why it has none.

    A route of more moves than `limit` is refused. With None, take `Route.first` of it instead.
    """
    # An episode reads a reply at every step, and the scan would be a third of that step's time.
    if limit is None and (plain := _ONLY_A_BLOCK.fullmatch(reply)):
        return "block", Route(((plain[1].replace(" ", ""), 1),), True)
    answer = read_answer(reply, prompt, shape or _any_moves(), strict)
    if answer.value is None:
        return answer.form, Route(refusal=_REFUSALS.get(answer.refusal, ""))
    if limit is not None and answer.value.length > limit:
        return answer.form, Route(refusal=f"The route has more than the limit of {limit:,} moves.")
    return answer.form, answer.value


def _plain(text: str) -> str:
    """Take the markup off a text, and put arrows for their LaTeX names and for `^>v<`."""
    if "\\" in text:
        text = re.sub(r"\\[a-z]+", lambda it: _SYMBOLS.get(it[0], it[0]), text)
    if not text.isascii():
        text = _core.narrowed(with_plain_numbering(text))
        text = text.replace("²", "^2").replace("³", "^3")
    if "~~" in text:
        text = re.sub(r"(?<!~)~~[^~\n]+~~", " # ", text)  # what is struck out leaves a mark
    text = re.sub(_NOT_RIGHT, "correct", text)
    text = blank_markup(with_plain_breaks(text))
    is_carets = re.fullmatch(r"[\^vV<>\d\s,x]+", text)
    return text.translate(str.maketrans("^vV<>", "↑↓↓←→")) if is_carets else text


_any_moves = cache(Moves)


@cache
def _translator(language: str) -> Translator:
    return Translator(CATALOGUES[language]["errors"])


@cache
def _reader() -> _core.RouteReader:
    known = [(word, "or", 0) for word in words("choices")]
    for code in CATALOGUES.languages:
        known += [(word, kind, 0) for kind, it in CATALOGUES[code]["moves"].items() for word in it]
    known += [(word, "direction", "UDLR".index(it)) for word, it in meanings("directions").items()]
    known += [(word, "numeral", value) for word, value in meanings("numerals").items()]
    known += [(word, "repeat", times) for word, times in meanings("repeats").items()]
    return _core.RouteReader(known)
