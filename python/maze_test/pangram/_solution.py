"""Works a puzzle out step by step, from the rows and the sentence as the prompt shows them."""

from __future__ import annotations

from collections.abc import Iterable
from string import ascii_lowercase
from typing import Any, NamedTuple

from maze_test._core import PANGRAM_MAX_LETTERS, PangramFacts
from maze_test.pangram._options import CATALOGUES, feature_names
from maze_test.pangram._prompt import (
    COMMONEST_FIRST,
    GAP,
    encode,
    encoding_of,
    instruction_lines,
    rotation_name,
    shown_sentence,
)
from maze_test.task import Worked

_MOST_LISTED = 60
_LONGEST_TOKEN = 2 * (PANGRAM_MAX_LETTERS + 1)


class _Row(NamedTuple):
    number: int
    plain: str
    token: str


def work_out(facts: PangramFacts, language: str) -> Worked:
    solver = _Solver(facts, CATALOGUES[language])
    solver.uncover(instruction_lines(facts, language))
    token = solver.solve()
    return Worked("\n".join(solver.steps), f"<answer>{token}</answer>")


class _Solver:
    """Solves a puzzle, and writes a line in `steps` for each thing that it does."""

    def __init__(self, facts: PangramFacts, catalogue: dict[str, Any]) -> None:
        self.steps: list[str] = []
        self._facts, self._features = facts, feature_names(facts.features)
        self._words, self._headings = catalogue["steps"], catalogue["headings"]
        self._by_sum = "_by_sum" if "MAPPING_INFO_PUZZLE" in self._features else ""
        self._passes = 2 if "MAPPING_DEPTH" in self._features else 1

    def uncover(self, instructions: list[str]) -> None:
        """Lift the disguises of the instructions and of the sentence."""
        facts, features = self._facts, self._features
        if "OUTPUT_SHIFT_EXCLUDE_DETAILS" in features:
            heading = encode(self._headings["sentence"].rstrip(":"), rotation_name(facts.shift))
            back = range(1, facts.shift + 1)
            tries = ", ".join(f"{n} {encode(heading, rotation_name(26 - n))}" for n in back)
            self._say("find_shift", heading=heading, tries=tries, places=facts.shift)
        elif "OUTPUT_SHIFT" in features:
            self._say("shift", places=facts.shift)
        if "ENCODE_INSTRUCTIONS" in features:
            self._say("glossary")
        if self.steps:
            # The line on the answer's form has a block, which must not pass for the answer.
            lines = (f"- {line}" for line in instructions if "<answer>" not in line)
            self._say("instructions", text="\n".join(lines))
        if "ANSWER_INCEPTION" in features:
            self._say("claim")
        if "MAPPING_REDUNDANT" in features:
            self._say("redundant")
        encoding = encoding_of(facts, features)
        self._say("sentence", text=shown_sentence(facts, encoding))
        if encoding:
            self._say("undo", function=encoding.upper(), text=shown_sentence(facts, None))

    def solve(self) -> str | None:
        """Find the answer. Where the direction is not stated, plain first is tried first."""
        if "EXCLUDE_MAPPING_INFO" not in self._features:
            return self._read(self._facts.plain_first)
        self._say("try")
        if token := self._read(plain_first=True):
            return token
        self._say("retry")
        return self._read(plain_first=False)

    def _read(self, plain_first: bool) -> str | None:
        """Find the answer under one reading of the rows, if it gives one."""
        side = "plain_first" if plain_first else "token_first"
        self.steps.append(self._words[f"direction{self._by_sum}"][side])
        rows = [_Row(row.number, row.plain, row.token) for row in self._facts.rows]
        if plain_first != self._facts.plain_first:
            rows = [_Row(number, token, plain) for number, plain, token in rows]
        decoded = self._decode({row.token: row for row in rows})
        entry = decoded and self._complete(decoded, [row.plain for row in rows])
        if not entry:
            return None
        by_plain = {row.plain: row for row in rows}
        for _ in range(self._passes):
            self._say_row("token", by_plain[entry])
            entry = by_plain[entry].token
        return entry

    def _decode(self, by_token: dict[str, _Row]) -> str | None:
        space = "" if "EXCLUDE_SENTENCE_SPACES" in self._features else " "
        spelt = {token.replace(" ", space) + space: token for token in by_token}
        tokens = []
        for side in (self._facts.before, self._facts.after):
            cut, rest = cut_into_tokens("".join(word + space for word in side.split()), spelt)
            if rest:
                self._say("no_cut", text=rest.strip())
                return None
            tokens += [*cut, GAP]
        tokens.pop()
        if not space or any(" " in token for token in by_token):
            self._say("cut", text=" | ".join(tokens))
        entries = []
        for entry in tokens:
            for _ in range(0 if entry == GAP else self._passes):
                if entry not in by_token:
                    self._say("no_lookup", token=entry)
                    return None
                self._say_row("lookup", by_token[entry])
                entry = by_token[entry].plain
            entries.append(entry)
        decoded = " ".join(entries)
        self._say("decoded", text=decoded)
        return decoded

    def _complete(self, decoded: str, entries: list[str]) -> str | None:
        """Find the first plain entry with all the missing letters, sifting from the rarest."""
        self._say("letters", text=" ".join(it for it in ascii_lowercase if it in decoded))
        self._say("missing", text=" ".join(it for it in ascii_lowercase if it not in decoded))
        missing = (letter for letter in reversed(COMMONEST_FIRST) if letter not in decoded)
        for count, letter in enumerate(missing):
            entries = [entry for entry in entries if letter in entry]
            self._say(
                "also_with" if count else "with_letter", letter=letter, text=self._list(entries)
            )
            if not entries:
                return None
        return entries[0]

    def _list(self, entries: list[str]) -> str:
        text, more = ", ".join(entries[:_MOST_LISTED]), len(entries) - _MOST_LISTED
        if more > 0:
            return str(self._words["more"].format(text=text, count=more))
        return text or self._words["none"]

    def _say_row(self, key: str, row: _Row) -> None:
        factor, offset, modulus = self._facts.factor, self._facts.offset, self._facts.modulus
        remainder = (factor * row.number + offset) % modulus
        row_sum = {"factor": factor, "offset": offset, "modulus": modulus, "remainder": remainder}
        self._say(key + self._by_sum, **row._asdict(), **row_sum)

    def _say(self, key: str, **values: object) -> None:
        self.steps.append(self._words[key].format_map(values))


def cut_into_tokens(text: str, spelt: dict[str, str]) -> tuple[Iterable[str], str]:
    """Cut the longest start of `text` into tokens, and return them with the rest of it.

    `spelt` maps each token's spelling in the text to the token.
    """
    cuts: dict[int, list[str]] = {0: []}
    for start in range(len(text)):
        ends = range(start + 1, min(len(text), start + _LONGEST_TOKEN) + 1) if start in cuts else ()
        for end in ends:
            if token := spelt.get(text[start:end]):
                cuts.setdefault(end, [*cuts[start], token])
    return cuts[max(cuts)], text[max(cuts) :]
