"""Tells scratch work from an answer, where nothing marks either."""

import re

from maze_test.replies._markup import strip_markup
from maze_test.replies._vocabulary import pattern

_REACH = 3200
"""Characters after some values that can show what they are."""
_CODE = (
    r"\n[ \t]{0,16}(?:def \w+\(|import \w|from \w+ import |function \w+\(|(?:for|while) \("
    r"|(?:for|while) [^\n]{1,120}:\r?\n)"
)


def has_program(text: str) -> bool:
    return "`" in text and without_programs(text) != text


def without_programs(text: str) -> str:
    """The text without its fenced programs, whose variables only look like answers."""
    parts = text.split("```", 200)
    parts[1::2] = ["\n" if re.search(_CODE, part) else part for part in parts[1::2]]
    return "```".join(parts)


def is_initial_state(above: str) -> bool:
    """Whether values stand under a heading such as "Initial state"."""
    lines = above[-400:].split("\n")
    if not lines[-1].strip():
        lines.pop()
    while lines and lines[-1].lstrip().startswith(("- ", "* ", "• ")) and lines[-1][-1] != ":":
        lines.pop()
    heading = next((line for line in reversed(lines) if line.strip("` \r")), "")
    heading = strip_markup(heading.strip("#-:：=* \r")).lower()
    return pattern("beginnings").fullmatch(heading) is not None


def traces_more_steps(after: str) -> bool:
    """Whether more steps are traced after some values, and not as their explanation."""
    step = re.search(rf"(?m)^\W{{0,6}}{pattern('steps').pattern} ?\d", after[:_REACH].lower())
    return step is not None and not explains(after[: step.start()])


def explains(after: str) -> bool:
    """Whether a heading such as "Explanation" follows, and no fresh start after that."""
    after = after[:_REACH].lower()
    heading = re.search(rf"(?m)^[#*_ ]{{0,8}}{pattern('explanations').pattern}", after)
    return heading is not None and not pattern("fresh starts").search(after, heading.end())
