"""Solves a puzzle from its prompt alone. It shares no code with the package."""

import re
from dataclasses import dataclass
from functools import lru_cache
from string import ascii_lowercase

HEADINGS = {
    "Instructions:": "instructions",
    "Glossary:": "glossary",
    "Table:": "table",
    "Sentence:": "sentence",
    "说明：": "instructions",
    "对照表：": "table",
    "句子：": "sentence",
}
PLACES = {"before": 0, "between": 1, "after": 2, "之前": 0, "之间": 1, "之后": 2}


@dataclass
class Solution:
    blocks: dict
    """By name, in the prompt's order, unshifted, and with the instructions in plain words."""
    rows: list
    """Each row's plain entry and token, without the rows that the rules say to ignore."""
    sentence: str
    """Decoded, with its gap."""
    answers: dict
    """The plain entry of each right token."""
    numbers: dict
    """The printed number of each of `rows`, or its place in the table."""


def solve(prompt):
    """Fails unless the prompt has one reading that gives an answer, and one decoding under it."""
    blocks = read_blocks(prompt)
    rules = blocks["instructions"].lower()
    assert says(rules, "is a pangram|全字母句，即")
    lines = blocks["table"].split("\n")
    entries = [read_row(line, number, rules) for number, line in enumerate(lines, 1)]
    sentence = without_function(blocks["sentence"], rules)
    solutions = []
    for plain_first in directions(rules, len(entries)):
        numbers = {
            row if first else row[::-1]: number
            for number, (row, first) in enumerate(zip(entries, plain_first, strict=True), 1)
            if all(re.search("[a-z]", entry) for entry in row)
        }
        rows = list(numbers)
        found = [
            Solution(blocks, rows, decoded, completions(decoded, rows, gap, rules), numbers)
            for decoded, gap in decodings(sentence, rows, rules)
        ]
        if any(solution.answers for solution in found):
            solutions += found
    assert len(solutions) == 1, f"{len(solutions)} ways to read the prompt"
    (solution,) = solutions
    if says(rules, "exactly one plain entry|恰有一条"):
        assert len(solution.answers) == 1
    else:
        assert says(rules, "more than one plain entry|不止一条")
        assert len(solution.answers) > 1
    return solution


@lru_cache(maxsize=256)
def says(rules, pattern):
    found = re.search(pattern, rules)
    return found and ([group for group in found.groups() if group is not None] or True)


def rotated(text, places):
    moved = ascii_lowercase[places % 26 :] + ascii_lowercase[: places % 26]
    both_cases = ascii_lowercase + ascii_lowercase.upper()
    return text.translate(str.maketrans(both_cases, moved + moved.upper()))


def unshifted(prompt):
    first, _, rest = prompt.partition("\n\n")
    if "Caesar-shifted" not in first:
        return prompt
    stated = says(first, r"forward in the alphabet by (\d+)")
    shifts = [int(stated[0])] if stated else range(1, 26)
    (shift,) = (s for s in shifts if rotated("Sentence:\n", s) in rest)
    return rotated(rest, -shift)


def read_blocks(prompt):
    parts = unshifted(prompt).split("\n\n")
    in_tokens = "glossary, which lists each as token = word" in parts[0]
    blocks = {}
    for part in parts[1:] if in_tokens else parts:
        heading, _, body = part.partition("\n")
        if of_table := says(
            heading, r"Table, part (\d) of (\d):|对照表（第 (\d) 部分，共 (\d) 部分）："
        ):
            blocks["table {} of {}".format(*of_table)] = body
        else:
            blocks[HEADINGS[heading]] = body
    if parts := sorted(name for name in blocks if name.startswith("table ")):
        assert parts == [f"table {n} of {len(parts)}" for n in range(1, len(parts) + 1)]
        blocks["table"] = "\n".join(blocks[name] for name in parts)
    if in_tokens:
        glossary = dict(entry.split(" = ") for entry in blocks["glossary"].split("; "))
        blocks["instructions"] = re.sub(
            r'"[^"]*"|</?answer>(?:null)?|([a-z]+)',
            lambda found: glossary[found[1]] if found[1] else found[0],
            blocks["instructions"],
        )
    return blocks


def read_row(line, number, rules):
    if says(rules, "multiply its number|行号"):
        shown, _, line = line.partition(". ")
        assert int(shown) == number
    operator, place = says(rules, r'operator "(.+?)" (\w+) them|符号“(.+?)”写在两者(..)')
    text = (
        "[a-z ]+|[?!.-]+" if says(rules, "only punctuation means nothing|只有标点") else "[a-z ]+"
    )
    if says(rules, "quotes and separators change|引号和分隔符"):
        entry, separator, ending = f"""["'`]({text})["'`]""", "[ ,;|]*", "[ ,;]*"
    else:
        entry, separator, ending = f'"({text})"', " ", ""
    parts = [entry, entry]
    parts.insert(PLACES[place], re.escape(operator))
    return re.fullmatch(separator.join(parts) + ending, line).groups()


def directions(rules, count):
    """For each reading that the rules allow: whether each row has its plain entry first."""
    by_sum = says(
        rules,
        r"multiply its number by (\d+), add (\d+), and take the remainder on division by (\d+)"
        r"|行号乘以 (\d+)，加上 (\d+)，再除以 (\d+) 取余数",
    )
    like_even = [True] * count
    if by_sum:
        factor, offset, modulus = map(int, by_sum)
        like_even = [(factor * n + offset) % modulus % 2 == 0 for n in range(1, count + 1)]
    readings = {"plain": like_even, "token": [not even for even in like_even]}
    if says(rules, "only one of the two readings|两种读法中只有一种"):
        return readings.values()
    (first,) = says(
        rules,
        r"(?:in every row|is even \(0 is even\),) the (plain|token)(?: entry)? comes first"
        r"|(?:每一行都是|偶数（包括 0）时，)(原词|代号)在前",
    )
    return [readings["plain" if first in ("plain", "原词") else "token"]]


def without_function(sentence, rules):
    if says(rules, '["“]binary["”]'):
        return re.sub("[01]{8}", lambda bits: chr(int(bits[0], 2)), sentence)
    places = says(rules, r"moved forward in the alphabet by (\d+)|排在它后面的第 (\d+) 个字母")
    return rotated(sentence, -int(places[0])) if places else sentence


def decodings(sentence, rows, rules):
    """Each plain sentence, with a pattern for the tokens that fit its gap."""
    space = "" if says(rules, "every space has been removed|空格已全部删去") else " "
    if says(rules, "square brackets|方括号"):
        before, first, second, after = re.split(r"\[([a-z]*) ?___ ?([a-z]*)\]", sentence)
        gap = f"{first} [a-z]+" if first else f"[a-z]+ {second}"
    else:
        (before, after), gap = sentence.split("___"), ".+"
    meanings = {}
    for plain, token in rows:
        meanings.setdefault(token.replace(" ", space) + space, []).append(plain)
    sides = (side.strip() + space if side.strip() else "" for side in (before, after))
    starts, ends = (cuts(side, meanings) for side in sides)
    sentences = [[*start, "___", *end] for start in starts for end in ends]
    if says(rules, "exactly twice|恰好换两次"):
        plain_of = {token: plain for plain, token in rows} | {"___": "___"}
        sentences = [[plain_of.get(token) for token in tokens] for tokens in sentences]
    return [(" ".join(entries), gap) for entries in sentences if None not in entries]


def cuts(text, meanings):
    if not text:
        return [[]]
    return [
        [plain, *rest]
        for length in range(1, len(text) + 1)
        for plain in meanings.get(text[:length], ())
        for rest in cuts(text[length:], meanings)
    ]


def completions(decoded, rows, gap, rules):
    missing = set(ascii_lowercase) - set(decoded)
    answers = {token: plain for plain, token in rows if missing <= set(plain)}
    if says(rules, "answer goes through the table twice|答案同样要替换两次"):
        token_of = dict(rows)
        answers = {token_of.get(token, "no token"): plain for token, plain in answers.items()}
    fitting = {token: plain for token, plain in answers.items() if re.fullmatch(gap, token)}
    assert not fitting or fitting == answers, "a word completes the pangram, but misfits the gap"
    return fitting


def check(item):
    """The solver and the item's key agree, and the table is sound."""
    solution, key = solve(item.prompt), item.metadata
    assert sorted(solution.answers) == sorted(key["accepted"])
    assert solution.answers[key["token"]] == key["word"]
    assert solution.sentence.replace("___", key["word"]) == key["sentence"]
    assert all(plain != token for plain, token in solution.rows)
    for column in zip(*solution.rows, strict=True):
        assert len(set(column)) == len(column)
    return solution
