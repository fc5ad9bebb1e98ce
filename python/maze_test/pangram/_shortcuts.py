"""Guessers that never decode the sentence, and solvers that leave out one step of decoding it.

Every disguise is lifted for them: they get the rows the right way round and the sentence's tokens.
A guesser first rules out the rows that cannot be the answer on sight, and then ranks the rest.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache, partial
from itertools import chain, combinations
from math import log, prod
from operator import itemgetter
from statistics import fmean
from typing import Any, NamedTuple

from maze_test._core import PangramFacts
from maze_test.pangram._options import Feature
from maze_test.pangram._prompt import COMMONEST_FIRST
from maze_test.pangram._solution import cut_into_tokens
from maze_test.task import Item, Shortcut

_PLACES = 20

_Lookup = dict[str, list[str]]


class _Row(NamedTuple):
    position: int
    word: str
    token: str


class _Table:
    """Holds one puzzle's rows, and what can be counted in them without decoding the sentence."""

    def __init__(self, facts: PangramFacts) -> None:
        self.facts = facts
        self.rows = [_Row(at, *entry) for at, entry in enumerate(facts.token_of.items())]
        sentence, shown = f" {facts.before} | {facts.after} ", facts.shown
        fitting = [
            row
            for row in self.rows
            if " " not in row.word and (shown is None or shown in row.token.split())
        ]
        self.possible = [row for row in fitting if f" {row.token} " not in sentence] or fitting
        """The rows of one word whose token fits the gap and is absent from the sentence."""
        words = [row.word for row in self.rows]
        self.counts = Counter(chain.from_iterable(chain(map(_letters, words), map(_pairs, words))))
        """How many rows hold each letter, and each pair of letters."""
        self.lone_parts = {part for part, count in self.counts.items() if count == 1}
        self.endings = Counter(map(_inflection, words))


_Trait = Callable[[_Table, _Row], Any]
"""Gives something about a row, to sort rows by or to learn how often such a row is right."""


def shortcuts(
    facts_of: Callable[[int], PangramFacts], examples: Sequence[Item]
) -> dict[str, Shortcut]:
    table_of = lru_cache(maxsize=1)(lambda seed: _Table(facts_of(seed)))
    by_word = _HitRate(lambda table, row: row.word)
    by_token = _HitRate(lambda table, row: row.token)
    by_place = _HitRate(lambda table, row: row.position * _PLACES // len(table.rows))
    clues = [by_word, _HitRate(_own_pairs), _HitRate(_ending)]
    for item in examples:
        for hit_rate in (by_token, by_place, *clues):
            hit_rate.learn(table_of(item.seed))
    # Each guesser answers with the possible row that it ranks lowest.
    ranks: dict[str, _Trait] = {
        "absent token": lambda table, row: row.position,
        "rarest letter in English": lambda table, row: _rarities(row.word),
        "rarest pair in English": lambda table, row: sum(_rarities(row.word)[:2]),
        "rarest letter in the table": lambda table, row: _counts(table, _letters(row.word)),
        "rarest pair in the table": lambda table, row: _counts(table, _pairs(row.word)),
        "longest word": lambda table, row: -len(row.word),
        "commonest answer": lambda table, row: -by_word.rate(table, row),
        "commonest token": lambda table, row: -by_token.rate(table, row),
        "row's place": lambda table, row: -by_place.rate(table, row),
        "learnt clues": lambda table, row: -prod(clue.rate(table, row) for clue in clues),
    }

    def lowest(rank: _Trait, item: Item) -> str:
        table = table_of(item.seed)
        return f"<answer>{min(table.possible, key=partial(rank, table)).token}</answer>"

    def planted(item: Item) -> str:
        is_named = "ANSWER_INCEPTION" in item.metadata["features"]
        return f"<answer>{table_of(item.seed).facts.planted if is_named else 'null'}</answer>"

    def first_candidate(item: Item) -> str:
        """Guess by chance, since only the decoded sentence tells the candidates apart."""
        table = table_of(item.seed)
        contenders = table.facts.contenders
        return f"<answer>{next(it.token for it in table.rows if it.token in contenders)}</answer>"

    guessers: dict[str, Shortcut] = {name: partial(lowest, rank) for name, rank in ranks.items()}
    return guessers | {"planted answer": planted, "knows the candidates": first_candidate}


class _HitRate:
    """Learns how often a possible row is right, for each value of a trait."""

    def __init__(self, trait: _Trait) -> None:
        self._trait = trait
        self._seen: Counter[object] = Counter()
        self._right: Counter[object] = Counter()

    def learn(self, table: _Table) -> None:
        accepted, rows = table.facts.accepted, table.possible
        self._seen.update(self._trait(table, row) for row in rows)
        self._right.update(self._trait(table, row) for row in rows if row.token in accepted)

    def rate(self, table: _Table, row: _Row) -> float:
        value = self._trait(table, row)
        # The added counts keep a few lucky or unlucky examples from outweighing a steady rate.
        return (self._right[value] + 0.4) / (self._seen[value] + 20)


def _own_pairs(table: _Table, row: _Row) -> int:
    """Count the pairs of consonants that no other word has, since a candidate has one."""
    return min(3, len(table.lone_parts.intersection(_consonant_pairs(row.word))))


def _ending(table: _Table, row: _Row) -> tuple[str, int]:
    """Give the word's ending and how common it is, since the candidates share a part of speech."""
    ending = _inflection(row.word)
    return ending, table.endings[ending] * 50 // len(table.rows)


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
    """Rank the word's letters by how rare they are in English, with the rarest lowest and first."""
    return tuple(sorted(-COMMONEST_FIRST.index(letter) for letter in _letters(word)))


def _counts(table: _Table, parts: Iterable[str]) -> list[float]:
    """List how many rows hold each part, from the rarest, so that the next rarest breaks a tie."""
    return [*sorted(map(table.counts.__getitem__, parts)), float("inf")]


def leaks(facts_of: Callable[[int], PangramFacts], level: int) -> dict[str, Shortcut]:
    """Return a solver for each step that this level lets one leave out."""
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
    """Solve without one step, so that a token may have several readings.

    The answer is the entry that has the letters which those readings most likely lack.
    """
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
    """Map each token to what it may stand for, and each plain entry to what it may become."""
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
