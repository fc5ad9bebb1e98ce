"""Reads what models write when they ignore the asked form."""

import re
from collections.abc import Sequence

from maze_test import _core
from maze_test.maze._reading._fields import CHECKPOINTS, Reading
from maze_test.maze._reading._objects import GROUPS, NULLS, group_statements, object_statements
from maze_test.maze._reading._statements import (
    Statement,
    are_answers,
    checkpoints_in,
    is_readable,
    read_statements,
    unquoted,
)
from maze_test.maze._reading._vocabulary import checkpoint_words, is_wrapper, labels, names
from maze_test.replies import FinalAnswer
from maze_test.replies._dressing import without_latex
from maze_test.replies._lines import LONGEST_BARE_LIST, Questions, labelled_lines

_PARTS = {field for group in GROUPS.values() for field in group}
# With two backslashes a command is inside a JSON string, and is dealt with as a value.
_LATEX = re.compile(r"\\(?<!\\\\)(?:text|math|begin|boxed|\{)")


def read_free_form(answer: FinalAnswer, reply: str, prompt: str, asked: Sequence[str]) -> Reading:
    if answer.form == "text":
        return _read_lines(answer.text, asked, marked=False)
    reading = _read_marked(answer.text, asked, whole=answer.form in ("block", "boxed"))
    if answer.form in ("boxed", "json") and _is_fragment(reading):
        lines = _read_lines(_core.own_words(reply, prompt), asked, marked=False)
        return lines if lines.given else reading
    return reading


def _is_fragment(reading: Reading) -> bool:
    """Whether braces may hold only one line's value: `Health: \\boxed{8}`, `Keys: {"gold": 1}`."""
    return reading.status != "abstained" and _PARTS.issuperset(reading.given)


def _read_marked(text: str, asked: Sequence[str], whole: bool) -> Reading:
    if _LATEX.search(text):
        text = without_latex(text)
    members = _core.object_members(text, whole)
    match members:
        case [(key, str(value))] if is_wrapper(key):
            if value in NULLS:
                return Reading("abstained", {}, {})
            text = unquoted(value).strip("\"'")
            members = _core.object_members(text, True)
    reading = read_statements(object_statements(members, asked), asked)
    if not _is_fragment(reading) or (members and text.lstrip().startswith("{")):
        return reading
    lines = _read_lines(text, asked, marked=True)
    if lines.given:
        return lines
    return read_statements(values, asked) if (values := _bare_values(text, asked)) else reading


def _read_lines(text: str, asked: Sequence[str], marked: bool) -> Reading:
    run = labelled_lines(text, Questions(asked, labels(), names(), is_readable), marked)
    statements: list[Statement] = []
    for name, value in dict.fromkeys(run.values):
        if name in GROUPS:
            members = _core.object_members(value if "{" in value else f"{{{value}}}", True)
            statements += group_statements(name, members)
        else:
            statements.append((name, value))
    listed = [value for name, value in statements if name == CHECKPOINTS]
    prose = "\n".join(run.prose)
    if listed or any(word in prose[:LONGEST_BARE_LIST].lower() for word in checkpoint_words()):
        statements += checkpoints_in("\n".join([*listed, prose]))
    return read_statements(statements, asked)


def _bare_values(text: str, asked: Sequence[str]) -> list[Statement]:
    """Values without labels or numbers, exactly one for each question."""
    if len(text) > LONGEST_BARE_LIST:
        return []
    values = re.split(r"[,;，；、]\s*|\n", text.strip().strip("[]()").strip())
    statements = list(zip(asked, values, strict=False))
    return statements if len(values) == len(asked) and are_answers(statements) else []
