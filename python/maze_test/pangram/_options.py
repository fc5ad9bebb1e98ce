"""The options of `pangram`, the bits of a level, and the ladder."""

from __future__ import annotations

import re
from enum import IntFlag
from functools import lru_cache
from itertools import accumulate
from operator import or_
from typing import Any, NamedTuple

from maze_test._core import PANGRAM_MAX_CANDIDATES, PANGRAM_MAX_NUMBER
from maze_test._util.catalogue import Catalogues
from maze_test.pangram._lists import ListFile, clean_pangrams, clean_words
from maze_test.task.options import (
    Choice,
    Integer,
    Kind,
    Number,
    Option,
    OptionSet,
    language_option,
    suggestion,
)

CATALOGUES = Catalogues(__file__)
_FIRST_16 = 2**16 - 1


class Feature(IntFlag):
    """One way to change the puzzle. A level is any combination of them."""

    CHAOS_WORDS = 1
    MULTIZE_TOKENS = 2
    EXCLUDE_MAPPING_INFO = 4
    MULTIZE_I_TOKENS = 8
    PARTIAL_REASONING = 16
    INDIRECT_SYMBOLS = 32
    EXCLUDE_SENTENCE_SPACES = 64
    INSTRUCTION_ORDER = 128
    OUTPUT_SHIFT = 256
    OUTPUT_SHIFT_EXCLUDE_DETAILS = 512
    MAPPING_INFO_PUZZLE = 1024
    POOR_CODING_PRACTICES = 2048
    EXTRA_WORDS = 4096
    ENCODE_INSTRUCTIONS = 8192
    HARD_SCHEMA = 16384
    ANSWER_INCEPTION = 32768
    REASONING_MODE = 65536
    MAPPING_DEPTH = 131072
    MULTIZE_PLACEMENT = 262144
    MAPPING_SPLIT = 524288
    MAPPING_REDUNDANT = 1048576

    # The spellings that people know from node-llm-test.
    PARTIAL_REASINING = PARTIAL_REASONING
    OUTPUT_SHIFT_EXLCUDE_DETAILS = OUTPUT_SHIFT_EXCLUDE_DETAILS
    REASNING_MODE = REASONING_MODE
    SPLIT_MAPPING = MAPPING_SPLIT

    def __invert__(self) -> Feature:
        """Return the other features of the first 16, or of all if this holds a later one.

        `~Feature.CHAOS_WORDS` names a published level, which later bits must not change.
        """
        return Feature(self.value ^ (_FIRST_16 if self.value <= _FIRST_16 else _ANY_LEVEL.high))


ENGLISH_ONLY = Feature.OUTPUT_SHIFT | Feature.ENCODE_INSTRUCTIONS
_NAME_OF = {feature.value: str(feature.name) for feature in Feature}
_ANY_LEVEL = Integer(0, sum(_NAME_OF))


@lru_cache(maxsize=1024)
def feature_names(level: int) -> tuple[str, ...]:
    """Name the bits that are set, from the lowest."""
    return tuple(name for bit, name in _NAME_OF.items() if level & bit)


class Flag(NamedTuple):
    """One tick box of a form."""

    bit: int
    name: str
    description: str


class Level(Kind):
    """An integer, given as such or as the names and numbers of its bits."""

    metavar = "LEVEL"
    allowed = f"{_ANY_LEVEL.allowed}, or names of features joined by commas"

    def flags(self, language: str = "en") -> list[Flag]:
        """List every bit, with one line on what it does."""
        descriptions = CATALOGUES[language]["features"]
        return [Flag(bit, name, descriptions[name]) for bit, name in _NAME_OF.items()]

    def check(self, value: Any) -> int:
        if isinstance(value, str):
            value = re.split("[,|]", value)
        level = 0
        for part in value if isinstance(value, (list, tuple, set, frozenset)) else [value]:
            level |= _bits_named(part) if isinstance(part, str) else _ANY_LEVEL.check(part)
        return level

    def parse(self, text: str) -> object:
        return _ANY_LEVEL.parse(text)


def _bits_named(text: str) -> int:
    name = text.strip().upper().replace("-", "_")
    if name in Feature.__members__:
        return Feature[name].value
    try:
        return _ANY_LEVEL.check(_ANY_LEVEL.parse(name))
    except ValueError:
        raise ValueError(suggestion(name, _NAME_OF.values())) from None


OPTIONS = OptionSet(
    Option("level", Level(), 0, "the features: 0 to 2097151, or their names joined by commas"),
    Option("activation", Number(0, 1), 1.0, "the chance that each feature of the level is applied"),
    Option(
        "source",
        Choice("generated", "classic"),
        "generated",
        "generated sentences, or well-known pangrams",
    ),
    Option(
        "pangram_file",
        ListFile("pangrams", clean_pangrams),
        None,
        "your own pangrams, one a line, in place of the classic ones",
    ),
    Option(
        "candidates",
        Integer(2, PANGRAM_MAX_CANDIDATES),
        8,
        "how many words could be the answer until the sentence is decoded",
    ),
    Option(
        "number",
        Integer(0, PANGRAM_MAX_NUMBER),
        None,
        "number of extra words in the table (default: as many as the word list has, or 0)",
    ),
    Option(
        "wordlist_file",
        ListFile("words", clean_words),
        None,
        "where the further words come from: one a line, or a JSON array",
    ),
    language_option(CATALOGUES.languages),
)

# Each rung adds these to the one below. None is for English only, and none makes the puzzle easier.
_RUNG_FEATURES = (
    Feature.MULTIZE_TOKENS | Feature.MULTIZE_I_TOKENS,
    Feature.EXCLUDE_MAPPING_INFO | Feature.EXCLUDE_SENTENCE_SPACES | Feature.INDIRECT_SYMBOLS,
    Feature.MAPPING_REDUNDANT | Feature.MAPPING_SPLIT | Feature.INSTRUCTION_ORDER,
    Feature.MAPPING_INFO_PUZZLE | Feature.POOR_CODING_PRACTICES | Feature.MULTIZE_PLACEMENT,
    Feature.CHAOS_WORDS,
    Feature.MAPPING_DEPTH,
)
LADDER = (
    {"candidates": 2},
    {"candidates": 4},
    {"candidates": 8},
    *({"level": int(level)} for level in accumulate(_RUNG_FEATURES, or_)),
)
