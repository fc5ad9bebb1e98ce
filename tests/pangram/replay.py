"""Checks a worked solution, line by line, against the solver that reads only the prompt."""

import re
from string import ascii_lowercase

from tests.pangram.solver import check, says

QUOTED = re.compile('["“]([a-z ]+)["”]')


def replay(task, item):
    solved, reply = check(item), task.solution(item)
    assert task.score(item, reply, reader="strict").correct
    steps, _, answer = reply.rpartition("\n\n")
    assert f"{solved.blocks['sentence']}\n" in steps
    assert (item.options["language"] == "zh") == bool(re.search("[一-鿿]", steps))
    # What precedes this is a reading that failed.
    lines = re.split("So the other reading holds|所以应采用另一种读法", steps)[-1].split("\n")
    at = next(place for place, line in enumerate(lines) if says(line, "^Decoded: |^还原后："))
    decoded, letters, missing, *sifting = (re.split(": |：", line)[-1] for line in lines[at:])
    passes = 2 if "MAPPING_DEPTH" in item.metadata["features"] else 1

    lookups = [_row(line, solved, -1) for line in lines[:at] if says(line, 'stands for "|的原词是')]
    assert " ".join(plain for plain, _ in lookups[passes - 1 :: passes]) == " ".join(
        decoded.replace("___", "").split()
    )
    assert decoded == solved.sentence
    assert letters.split() == sorted(set(decoded) & set(ascii_lowercase))
    assert missing.split() == sorted(set(ascii_lowercase) - set(decoded))

    entries = [plain for plain, _ in solved.rows]
    sifted = [re.search(r"\b([a-z])(?::| 的)", line)[1] for line in lines[at + 3 : -passes]]
    assert sorted(sifted) == missing.split()
    for letter, listed in zip(sifted, sifting, strict=False):
        entries = [entry for entry in entries if letter in entry]
        assert re.split(r" and \d|，另有", listed)[0].split(", ") == entries[:60]
    entry = entries[0]
    for line in lines[-passes:]:
        plain, token = _row(line, solved, 1)
        assert plain == entry
        entry = token
    assert answer == f"<answer>{entry}</answer>"


def _row(line, solved, order):
    """The row that a line cites, which is in the table and has the number and the sum it says."""
    row = tuple(QUOTED.findall(line))[::order]
    assert row in solved.numbers
    if found := re.search(r"\((\d+) × (\d+) \+ (\d+)\) mod (\d+) = (\d+)", line):
        factor, number, offset, modulus, remainder = map(int, found.groups())
        assert (number, remainder) == (solved.numbers[row], (factor * number + offset) % modulus)
    return row
