"""Puts a puzzle into words, and disguises its letters."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import permutations
from string import ascii_lowercase, ascii_uppercase
from typing import Any

from maze_test._core import PangramFacts
from maze_test.pangram._options import CATALOGUES, feature_names

BINARY = "binary"
COMMONEST_FIRST = "etaoinshrdlcumwfgypbvkjxqz"
"""The letters by their frequency in English."""


def rotation_name(places: int) -> str:
    return f"rot{places}"


ENCODINGS = (BINARY, *map(rotation_name, range(1, 26)))


def encode(text: str, encoding: str | None) -> str:
    """Disguise the letters a to z and A to Z. Without an `encoding`, nothing changes."""
    return text.translate(_table(encoding)) if encoding else text


@cache
def _table(encoding: str) -> dict[int, str]:
    if encoding == BINARY:
        return {ord(letter): f"{ord(letter):08b}" for letter in ascii_lowercase + ascii_uppercase}
    places = ENCODINGS.index(encoding)
    return {
        ord(letter): alphabet[(index + places) % 26]
        for alphabet in (ascii_lowercase, ascii_uppercase)
        for index, letter in enumerate(alphabet)
    }


GAP = "___"
_OTHER_BLOCK_ORDERS = list(permutations(range(3)))[1:]
# Quoted text and tags are matched too, so that their letters are passed over.
_INSTRUCTION_PARTS = re.compile(r'("[^"]*"|<answer>\w*</answer>|</?answer>)|([A-Za-z]+)')


def encoding_of(facts: PangramFacts, features: tuple[str, ...]) -> str | None:
    """Name the encoding of the sentence's tokens, if they have one."""
    if "INDIRECT_SYMBOLS" not in features:
        return None
    return rotation_name(facts.rotation) if facts.rotation else BINARY


def write_prompt(facts: PangramFacts, language: str) -> str:
    wording = CATALOGUES[language]
    features = feature_names(facts.features)
    headings = wording["headings"]
    instructions = "- " + "\n- ".join(instruction_lines(facts, language))
    opening = ""
    if "ENCODE_INSTRUCTIONS" in features:
        instructions, glossary = _in_tokens(instructions, facts.spare)
        instructions += f"\n\n{headings['glossary']}\n{glossary}"
        opening = wording["instructions_in_tokens"] + "\n\n"
    blocks = [
        f"{headings['instructions']}\n{instructions}",
        *_table_blocks(facts, features, headings),
        f"{headings['sentence']}\n{shown_sentence(facts, encoding_of(facts, features))}",
    ]
    if "INSTRUCTION_ORDER" in features:
        blocks = [blocks[index] for index in _block_order(len(blocks), facts.ranks)]
    prompt = opening + "\n\n".join(blocks)
    if "OUTPUT_SHIFT" in features:
        line = wording["shift_unstated" if "OUTPUT_SHIFT_EXCLUDE_DETAILS" in features else "shift"]
        return f"{line.format(places=facts.shift)}\n\n{encode(prompt, rotation_name(facts.shift))}"
    return prompt


def _table_blocks(
    facts: PangramFacts, features: tuple[str, ...], headings: dict[str, str]
) -> list[str]:
    if "MAPPING_SPLIT" not in features:
        return [f"{headings['table']}\n{facts.table}"]
    parts = facts.table.split("\n\n")
    return [
        f"{headings['table_part'].format(part=number, parts=len(parts))}\n{part}"
        for number, part in enumerate(parts, 1)
    ]


def _block_order(count: int, ranks: bytes) -> Sequence[int]:
    """Choose another order for the instructions, the table's blocks and the sentence."""
    if count == len(_OTHER_BLOCK_ORDERS[0]):
        return _OTHER_BLOCK_ORDERS[ranks[-1] % len(_OTHER_BLOCK_ORDERS)]
    # Each order keeps the table's blocks apart in at least one place.
    order = sorted(range(1, count - 1), key=lambda block: ranks[-5 - block])
    between, anywhere = (0, count - 1) if ranks[-1] % 2 else (count - 1, 0)
    order.insert(1 + ranks[-3] % (len(order) - 1), between)
    order.insert(ranks[-4] % count, anywhere)
    return order


def shown_sentence(facts: PangramFacts, encoding: str | None) -> str:
    gap = GAP
    if word := facts.shown:
        gap = f"[{word} {GAP}]" if facts.shown_first else f"[{GAP} {word}]"
    sentence = encode(f"{facts.before} {gap} {facts.after}".strip(), encoding)
    is_spaced = "EXCLUDE_SENTENCE_SPACES" not in feature_names(facts.features)
    return sentence if is_spaced else sentence.replace(" ", "")


def instruction_lines(facts: PangramFacts, language: str) -> list[str]:
    """Write the instructions, each of which can be understood in any order."""
    features = feature_names(facts.features)
    wording = CATALOGUES[language]["instructions"]
    row_form = wording["row"][facts.operator_place].format(operator=facts.operator)
    lines = [wording["setting"], row_form]
    if "POOR_CODING_PRACTICES" in features:
        lines.append(wording["untidy"])
    lines.append(_direction(facts, features, wording))
    if "INDIRECT_SYMBOLS" in features:
        places = facts.rotation
        lines.append(wording["rotation"].format(places=places) if places else wording["binary"])
    lines += _fixed_lines(features, language)
    if "ANSWER_INCEPTION" in features:
        claims = wording["claims"]
        lines.append(claims[facts.ranks[-2] % len(claims)].format(token=facts.planted))
    if "INSTRUCTION_ORDER" in features:
        shuffled = [line for _, line in sorted(zip(facts.ranks, lines, strict=False))]
        lines = shuffled if shuffled != lines else lines[::-1]
    return lines


def _direction(facts: PangramFacts, features: tuple[str, ...], wording: dict[str, Any]) -> Any:
    stated = "plain_first" if facts.plain_first else "token_first"
    key = "unstated" if "EXCLUDE_MAPPING_INFO" in features else stated
    if "MAPPING_INFO_PUZZLE" not in features:
        return wording["direction"][key]
    row_sum = wording["row_sum"].format(
        factor=facts.factor, offset=facts.offset, modulus=facts.modulus
    )
    return row_sum + wording["direction_by_sum"][key]


@lru_cache(maxsize=1024)
def _fixed_lines(features: tuple[str, ...], language: str) -> tuple[str, ...]:
    """List the instructions that are the same for every seed."""
    twice = "_twice" if "MAPPING_DEPTH" in features else ""
    numbered = "_numbered" if "MAPPING_INFO_PUZZLE" in features else ""
    wanted = {
        f"split{numbered}": "MAPPING_SPLIT" in features,
        "redundant": "MAPPING_REDUNDANT" in features,
        "paired_words": "MULTIZE_I_TOKENS" in features,
        "paired_tokens": "MULTIZE_TOKENS" in features,
        "no_spaces": "EXCLUDE_SENTENCE_SPACES" in features,
        "partial": "PARTIAL_REASONING" in features,
        f"decoding{twice}": True,
        "pangram": True,
        f"one_answer{twice}": "EXTRA_WORDS" not in features,
        f"several_answers{twice}": "EXTRA_WORDS" in features,
        "case": True,
        "answer_not_encoded": "INDIRECT_SYMBOLS" in features and "HARD_SCHEMA" not in features,
        "careful": "REASONING_MODE" in features,
        "answer_form": "HARD_SCHEMA" not in features,
    }
    wording = CATALOGUES[language]["instructions"]
    return tuple(wording[key] for key, is_wanted in wanted.items() if is_wanted)


def _in_tokens(instructions: str, spare: list[str]) -> tuple[str, str]:
    """Replace each word of the instructions by a token, and write the glossary of those tokens.

    The table cannot serve: one needs the instructions to read it, and their words could fill
    the gap.
    """
    tokens: dict[str, str] = {}

    def token_of(part: re.Match[str]) -> str:
        if part[1]:
            return part[1]
        word = part[2].lower()
        if word not in tokens:
            tokens[word] = spare.pop(-2 if spare[-1] == word else -1)
        return tokens[word]

    encoded = _INSTRUCTION_PARTS.sub(token_of, instructions)
    return encoded, "; ".join(sorted(f"{token} = {word}" for word, token in tokens.items()))
