"""Errors, cell names and pattern matching, shared by the solver's parts."""

import re

CELL = r"[A-Z]+\d+"
Cell = tuple[int, int]  # Column and row, both from 1.


class PromptError(Exception):
    """The prompt omits or contradicts something that the answer needs."""


class UnstatedRuleError(PromptError):
    """The walk met a case for which the prompt gives no rule."""


def find(pattern: str, text: str) -> str:
    """The first group to take part in the first match, since each language has its own group."""
    match = re.search(pattern, text)
    if not match:
        raise PromptError(f"no {pattern!r} in {text!r}")
    return next(group for group in match.groups() if group is not None)


def expect(holds: object, complaint: str) -> None:
    if not holds:
        raise PromptError(complaint)


def column_number(letters: str) -> int:
    number = 0
    for letter in letters:
        number = number * 26 + ord(letter) - ord("A") + 1
    return number


def read_cell(name: str) -> Cell:
    letters = name.rstrip("0123456789")
    return column_number(letters), int(name[len(letters) :])


def cell_name(cell: Cell) -> str:
    column, row = cell
    letters = ""
    while column:
        column, digit = divmod(column - 1, 26)
        letters = chr(ord("A") + digit) + letters
    return f"{letters}{row}"
