"""Puts a puzzle into words."""

from __future__ import annotations

import re
from functools import lru_cache
from itertools import permutations
from typing import Any

from maze_test._core import PangramFacts
from maze_test.pangram._ciphers import BINARY, encode, rotation_name
from maze_test.pangram._features import CATALOGUES, feature_names

GAP = "___"
_OTHER_BLOCK_ORDERS = list(permutations(range(3)))[1:]
# Quoted text and tags are matched too, so that their letters are passed over.
_INSTRUCTION_PARTS = re.compile(r'("[^"]*"|<answer>\w*</answer>|</?answer>)|([A-Za-z]+)')


def encoding_of(facts: PangramFacts, features: tuple[str, ...]) -> str | None:
    """The name of the function that the sentence's tokens pass through, if they do."""
    if "INDIRECT_SYMBOLS" not in features:
        return None
    return rotation_name(facts.rotation) if facts.rotation else BINARY


def write_prompt(facts: PangramFacts, language: str) -> str:
    wording = CATALOGUES[language]
    features = feature_names(facts.features)
    headings = wording["headings"]
    instructions = _instructions(facts, features, language)
    opening = ""
    if "ENCODE_INSTRUCTIONS" in features:
        instructions, glossary = _in_tokens(instructions, facts.spare)
        instructions += f"\n\n{headings['glossary']}\n{glossary}"
        opening = wording["instructions_in_tokens"] + "\n\n"
    blocks = [
        f"{headings['instructions']}\n{instructions}",
        f"{headings['table']}\n{facts.table}",
        f"{headings['sentence']}\n{_sentence(facts, features)}",
    ]
    if "INSTRUCTION_ORDER" in features:
        order = _OTHER_BLOCK_ORDERS[facts.ranks[-1] % len(_OTHER_BLOCK_ORDERS)]
        blocks = [blocks[index] for index in order]
    prompt = opening + "\n\n".join(blocks)
    if "OUTPUT_SHIFT" in features:
        line = wording["shift_unstated" if "OUTPUT_SHIFT_EXCLUDE_DETAILS" in features else "shift"]
        return f"{line.format(places=facts.shift)}\n\n{encode(prompt, rotation_name(facts.shift))}"
    return prompt


def _sentence(facts: PangramFacts, features: tuple[str, ...]) -> str:
    before, after = facts.around_gap
    gap = GAP
    if shown := facts.shown:
        word, is_first = shown
        gap = f"[{word} {GAP}]" if is_first else f"[{GAP} {word}]"
    sentence = encode(f"{before} {gap} {after}".strip(), encoding_of(facts, features))
    return sentence.replace(" ", "") if "EXCLUDE_SENTENCE_SPACES" in features else sentence


def _instructions(facts: PangramFacts, features: tuple[str, ...], language: str) -> str:
    """One line each, and each understood in any order."""
    operator, place, plain_first = facts.row_form
    wording = CATALOGUES[language]["instructions"]
    lines = [wording["setting"], wording["row"][place].format(operator=operator)]
    if "POOR_CODING_PRACTICES" in features:
        lines.append(wording["untidy"])
    lines += _direction(facts, features, wording, plain_first)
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
    return "- " + "\n- ".join(lines)


def _direction(
    facts: PangramFacts, features: tuple[str, ...], wording: dict[str, Any], plain_first: bool
) -> list[str]:
    stated = "plain_first" if plain_first else "token_first"
    key = "unstated" if "EXCLUDE_MAPPING_INFO" in features else stated
    if "MAPPING_INFO_PUZZLE" not in features:
        return [wording["direction"][key]]
    factor, offset, modulus = facts.row_sum
    formula = wording["row_sum"].format(factor=factor, offset=offset, modulus=modulus)
    return [formula + wording["direction_by_sum"][key]]


@lru_cache(maxsize=1024)
def _fixed_lines(features: tuple[str, ...], language: str) -> tuple[str, ...]:
    """The instructions that are the same for every seed."""
    wanted = {
        "paired_words": "MULTIZE_I_TOKENS" in features,
        "paired_tokens": "MULTIZE_TOKENS" in features,
        "no_spaces": "EXCLUDE_SENTENCE_SPACES" in features,
        "partial": "PARTIAL_REASONING" in features,
        "decoding": True,
        "pangram": True,
        "one_answer": "EXTRA_WORDS" not in features,
        "several_answers": "EXTRA_WORDS" in features,
        "case": True,
        "answer_not_encoded": "INDIRECT_SYMBOLS" in features and "HARD_SCHEMA" not in features,
        "answer_form": "HARD_SCHEMA" not in features,
    }
    wording = CATALOGUES[language]["instructions"]
    return tuple(wording[key] for key, is_wanted in wanted.items() if is_wanted)


def _in_tokens(instructions: str, spare: list[str]) -> tuple[str, str]:
    """The instructions with a token for each word, and the glossary of those tokens.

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
