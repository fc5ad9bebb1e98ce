"""Guessers that never decode the sentence, and solvers that leave out one step of decoding it.

Every disguise is lifted for them: they get the rows the right way round and the sentence's tokens.
A guesser first rules out the rows that cannot be the answer on sight, and then ranks the rest.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial
from itertools import chain, combinations
from math import log, prod
from operator import itemgetter
from statistics import fmean

from maze_test._core import PangramFacts
from maze_test.pangram._options import Feature
from maze_test.pangram._prompt import COMMONEST_FIRST
from maze_test.pangram._solution import cut_into_tokens
from maze_test.task import Item, Shortcut

_PLACES = 20

_Lookup = dict[str, list[str]]


@dataclass(frozen=True)
class _View:
    facts: PangramFacts

    @cached_property
    def rows(self) -> list[tuple[str, str]]:
        return list(self.facts.token_of.items())

    @cached_property
    def possible(self) -> list[int]:
        """The rows of one word whose token is absent from the sentence and fits the gap."""
        sentence = f" {self.facts.before} | {self.facts.after} "
        shown = self.facts.shown
        rows = [
            row
            for row, (plain, token) in enumerate(self.rows)
            if " " not in plain and (shown is None or shown in token.split())
        ]
        return [row for row in rows if f" {self.rows[row][1]} " not in sentence] or rows

    @cached_property
    def holders(self) -> Counter[str]:
        """How many plain entries hold each letter, and each pair of letters."""
        entries = [plain for plain, _ in self.rows]
        return Counter(chain.from_iterable(chain(map(_letters, entries), map(_pairs, entries))))

    @cached_property
    def lone_parts(self) -> set[str]:
        return {part for part, count in self.holders.items() if count == 1}

    @cached_property
    def endings(self) -> Counter[str]:
        return Counter(_inflection(plain) for plain, _ in self.rows)

    def word(self, row: int) -> str:
        return self.rows[row][0]

    def place(self, row: int) -> int:
        return row * _PLACES // len(self.rows)


_Trait = Callable[[_View, int], object]
"""Something about a row that may tell how often such a row is right."""
_Rank = Callable[[_View, int], object]
"""Something to sort a row by. The guess is the lowest."""


def shortcuts(
    facts_of: Callable[[int], PangramFacts], examples: Sequence[Item]
) -> dict[str, Shortcut]:
    view_of = lru_cache(maxsize=1)(lambda seed: _View(facts_of(seed)))
    traits: dict[str, _Trait] = {
        "commonest answer": _View.word,
        "commonest token": lambda view, row: view.rows[row][1],
        "row's place": _View.place,
    }
    hit_rates = {name: _HitRate(trait) for name, trait in traits.items()}
    clues = [hit_rates["commonest answer"], _HitRate(_own_pairs), _HitRate(_ending)]
    for item in examples:
        for hit_rate in {*hit_rates.values(), *clues}:
            hit_rate.learn(view_of(item.seed))
    ranks: dict[str, _Rank] = {
        "absent token": lambda view, row: row,
        "rarest letter in English": lambda view, row: _rarities(view.word(row)),
        "rarest pair in English": lambda view, row: sum(_rarities(view.word(row))[:2]),
        "rarest letter in the table": lambda view, row: _counts(view, _letters(view.word(row))),
        "rarest pair in the table": lambda view, row: _counts(view, _pairs(view.word(row))),
        "longest word": lambda view, row: -len(view.word(row)),
        **{name: hit_rate.rank for name, hit_rate in hit_rates.items()},
        "learnt clues": lambda view, row: -prod(clue.rate(view, row) for clue in clues),
    }

    def guesser(rank: _Rank) -> Shortcut:
        def guess(item: Item) -> str:
            view = view_of(item.seed)
            best = min(view.possible, key=lambda row: (rank(view, row),))
            return f"<answer>{view.rows[best][1]}</answer>"

        return guess

    def planted(item: Item) -> str:
        is_named = "ANSWER_INCEPTION" in item.metadata["features"]
        return f"<answer>{view_of(item.seed).facts.planted if is_named else 'null'}</answer>"

    def first_candidate(item: Item) -> str:
        """Chance itself: nothing but the decoded sentence tells the candidates apart."""
        view = view_of(item.seed)
        contenders = view.facts.contenders
        return f"<answer>{next(token for _, token in view.rows if token in contenders)}</answer>"

    guessers = {name: guesser(rank) for name, rank in ranks.items()}
    return guessers | {"planted answer": planted, "knows the candidates": first_candidate}


class _HitRate:
    """How often a possible row with each value of a trait was right, in the examples."""

    def __init__(self, trait: _Trait) -> None:
        self._trait = trait
        self._seen: Counter[object] = Counter()
        self._right: Counter[object] = Counter()

    def learn(self, view: _View) -> None:
        accepted = view.facts.accepted
        self._seen.update(self._trait(view, row) for row in view.possible)
        self._right.update(
            self._trait(view, row) for row in view.possible if view.rows[row][1] in accepted
        )

    def rate(self, view: _View, row: int) -> float:
        value = self._trait(view, row)
        # The added counts keep a few lucky or unlucky examples from outweighing a steady rate.
        return (self._right[value] + 0.4) / (self._seen[value] + 20)

    def rank(self, view: _View, row: int) -> float:
        return -self.rate(view, row)


def _own_pairs(view: _View, row: int) -> int:
    """A candidate has a pair of consonants that no other word has."""
    return min(3, len(view.lone_parts.intersection(_consonant_pairs(view.word(row)))))


def _ending(view: _View, row: int) -> tuple[str, int]:
    """The candidates are of one part of speech, which makes their ending common in the table."""
    ending = _inflection(view.word(row))
    return ending, view.endings[ending] * 50 // len(view.rows)


@lru_cache(maxsize=8192)
def _inflection(word: str) -> str:
    return next((ending for ending in ("ly", "ed", "s", "y") if word.endswith(ending)), "")


@lru_cache(maxsize=8192)
def _letters(entry: str) -> tuple[str, ...]:
    return tuple(sorted(set(entry) - {" "}))


@lru_cache(maxsize=8192)
def _pairs(entry: str) -> tuple[str, ...]:
    return tuple(map("".join, combinations(_letters(entry), 2)))


@lru_cache(maxsize=8192)
def _consonant_pairs(word: str) -> tuple[str, ...]:
    return _pairs("".join(letter for letter in word if letter not in "aeiou"))


@lru_cache(maxsize=8192)
def _rarities(word: str) -> tuple[int, ...]:
    """Negative, and from the rarest letter."""
    return tuple(sorted(-COMMONEST_FIRST.index(letter) for letter in _letters(word)))


def _counts(view: _View, parts: Iterable[str]) -> list[float]:
    """From the rarest, so that a tie goes to the word whose next part is rarer."""
    return [*sorted(map(view.holders.__getitem__, parts)), float("inf")]


def leaks(facts_of: Callable[[int], PangramFacts], level: int) -> dict[str, Shortcut]:
    """A solver for each step that this level lets one leave out."""
    steps = {
        "decodes half the sentence": (0, "half"),
        "assumes the direction": (Feature.EXCLUDE_MAPPING_INFO, "direction"),
        "skips the rows' arithmetic": (Feature.MAPPING_INFO_PUZZLE, "arithmetic"),
        "reads one word of an entry": (Feature.MULTIZE_I_TOKENS, "second word"),
        "goes through the table once": (Feature.MAPPING_DEPTH, "second pass"),
    }
    return {
        name: partial(_solve_without, step, facts_of)
        for name, (bit, step) in steps.items()
        if level & bit == bit
    }


def _solve_without(step: str, facts_of: Callable[[int], PangramFacts], item: Item) -> str:
    """Each token has a few readings. The answer is the likeliest entry to complete them."""
    facts = facts_of(item.seed)
    spelt = {f"{token} ": token for token in facts.token_of.values()}
    sides = (f"{side} " for side in (facts.before, facts.after) if side)
    tokens = [token for side in sides for token in cut_into_tokens(side, spelt)[0]]
    passes = 2 if facts.features & Feature.MAPPING_DEPTH and step != "second pass" else 1
    plains, tokens_of = _lookups(facts, step)
    readings = [_followed(plains, token, passes) for token in tokens]
    if step == "half":
        readings = readings[::2]
    elif step == "second word":
        readings = [[entry.split()[0] for entry in entries] for entries in readings]
    lacking = {
        letter: prod(1 - fmean(letter in it for it in each) for each in readings if each)
        for letter in COMMONEST_FIRST
    }
    weights = {letter: -log(1.001 - chance) for letter, chance in lacking.items()}
    answers = [
        (sum(map(weights.__getitem__, _letters(entry))), token)
        for entry in tokens_of
        for token in _followed(tokens_of, entry, passes)
        if " " not in entry and token not in tokens
        if facts.shown is None or facts.shown in token.split()
    ]
    return f"<answer>{max(answers, key=itemgetter(0), default=(0, 'null'))[1]}</answer>"


def _lookups(facts: PangramFacts, step: str) -> tuple[_Lookup, _Lookup]:
    """What a token may stand for, and what a plain entry may become."""
    plains: _Lookup = defaultdict(list)
    is_sideless = step == "arithmetic" and facts.features & Feature.MAPPING_INFO_PUZZLE
    tokens: _Lookup = plains if is_sideless else defaultdict(list)
    is_unstated = step == "direction" and facts.features & Feature.EXCLUDE_MAPPING_INFO
    for row in facts.rows:
        plains[row.token].append(row.plain)
        tokens[row.plain].append(row.token)
    return (tokens, plains) if is_unstated and not facts.plain_first else (plains, tokens)


def _followed(lookup: _Lookup, start: str, passes: int) -> list[str]:
    reached = lookup.get(start, [])
    if passes == 1:
        return reached
    return [end for link in reached for end in lookup.get(link, []) if end != start]
