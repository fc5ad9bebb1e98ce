"""Reads what models write when they ignore the asked form."""

import re

from maze_test.maze._reading._fields import (
    CHECKPOINTS,
    HEALTH,
    Asked,
    Reading,
    Statement,
    Value,
)
from maze_test.maze._reading._objects import (
    GROUPS,
    NULLS,
    breakdown,
    group_statements,
    object_statements,
)
from maze_test.maze._reading._statements import (
    are_answers,
    is_readable,
    read_statements,
    read_value,
    unquoted,
)
from maze_test.maze._reading._vocabulary import (
    checkpoint_words,
    is_wrapper,
    labels,
    maximum_health,
    names,
)
from maze_test.replies import (
    LONGEST_BARE_LIST,
    FinalAnswer,
    LineGroup,
    Questions,
    excerpt,
    final_answer,
    has_program,
    is_doubted,
    is_initial_state,
    labelled_lines,
    object_members,
    own_words,
    traces_more_steps,
    without_latex,
    without_programs,
)

_PARTS = {field for group in GROUPS.values() for field in group}
# With two backslashes a command is inside a JSON string, and is dealt with as a value.
_LATEX = re.compile(r"\\(?<!\\\\)(?:text|math|begin|boxed|\{)")


def read_free_form(answer: FinalAnswer, reply: str, prompt: str, asked: Asked) -> Reading:
    if answer.form in ("block", "open-block"):
        reading = _read_marked(answer.text, asked, whole=answer.form == "block")
    elif answer.form == "stated":
        reading = _read_unmarked(answer.text, asked)
    else:
        reading = _read_without_block(answer, reply, prompt, asked)
    if isinstance(health := reading.given.get(HEALTH), str) and "/" in health:
        reading.given[HEALTH] = _over_maximum(health, prompt)
    return reading


def whole_answer(answer: FinalAnswer, prompt: str, asked: Asked) -> dict[str, Value] | None:
    """The fields of an answer that gives a readable value for each."""
    reading = read_free_form(answer, answer.text, prompt, asked)
    texts = [(name, it) for name, it in reading.given.items() if isinstance(it, str)]
    is_whole = reading.status == "complete" and all(is_readable(*it) for it in texts)
    return reading.given if is_whole else None


def _over_maximum(text: str, prompt: str) -> Value:
    """`8/10` is a health of 8 where 10 is the maximum, and otherwise a hedge or a fraction."""
    if text.endswith("…") or not (maximum := maximum_health(prompt)):
        return text
    value = read_value(HEALTH, re.sub(rf"/ ?{maximum}(?![.,]?\d)", "", text, count=1))
    return text if value is None else value


def _read_without_block(answer: FinalAnswer, reply: str, prompt: str, asked: Asked) -> Reading:
    if has_program(reply):
        reply, prompt = without_programs(own_words(reply, prompt)), ""
        answer = final_answer(reply, prompt, strict=False)
    if answer.form not in ("boxed", "json"):
        return _read_unmarked(answer.text, asked)
    reading = _read_marked(answer.text, asked, whole=answer.form == "boxed")
    if reading.status in ("complete", "abstained"):
        return reading
    said = own_words(reply, prompt)
    if _is_fragment(reading):
        lines = _read_lines(said, asked, marked=False)
        if (
            answer.form == "json"
            and lines.status == "partial"
            and not reading.given
            and "\n" in answer.text
        ):
            # The lines of an object about something else hold no answer.
            lines = _read_lines(said.replace(answer.text, ""), asked, marked=False)
        return lines if lines.given else reading
    if answer.form == "boxed":
        return reading
    # An object with only some fields may be a state on the way.
    above, _, after = said.rpartition(answer.text)
    lines = _read_lines(after, asked, marked=False)
    return (
        lines
        if lines.status == "complete" or is_initial_state(above) or traces_more_steps(after)
        else reading
    )


def _read_unmarked(text: str, asked: Asked) -> Reading:
    """Labelled lines, unless they lack fields and the text ends like `Answer: D6, 2, 3, …`."""
    reading = _read_lines(text, asked, marked=False)
    if reading.status != "complete":
        for line in reversed(text[-LONGEST_BARE_LIST:].rstrip().rsplit("\n", 3)[-3:]):
            values = _bare_values(re.split("[:：]", line)[-1], asked)
            if values and all(is_readable(*it) for it in values):
                return read_statements(values, asked)
    return reading


def _is_fragment(reading: Reading) -> bool:
    """Whether braces may hold only one line's value: `Health: \\boxed{8}`, `Keys: {"gold": 1}`."""
    return reading.status != "abstained" and _PARTS.issuperset(reading.given)


def _read_marked(text: str, asked: Asked, whole: bool) -> Reading:
    if _LATEX.search(text):
        text = without_latex(text)
    members = object_members(text, whole)
    match members:
        case [(key, str(value))] if is_wrapper(key):
            if value in NULLS:
                return Reading("abstained", {}, {})
            text = unquoted(value).strip("\"'")
            members = object_members(text, True)
    reading = read_statements(object_statements(members, asked.fields), asked)
    if members and is_doubted(text.partition("{")[0], text.rpartition("}")[2]):
        return reading._replace(
            given={name: excerpt(f"{it}?") for name, it in reading.given.items()},
            checkpoints={move: excerpt(f"{it}?") for move, it in reading.checkpoints.items()},
        )
    if not _is_fragment(reading) or (members and text.lstrip().startswith("{")):
        return reading
    lines = _read_lines(text, asked, marked=True)
    if lines.given:
        return lines
    return read_statements(values, asked) if (values := _bare_values(text, asked)) else reading


def _read_lines(text: str, asked: Asked, marked: bool) -> Reading:
    lines = labelled_lines(text, Questions(asked.fields, labels(), names(), is_readable), marked)
    statements: list[Statement] = []
    for name, value in dict.fromkeys(lines.values):
        if name in GROUPS:
            members = object_members(value if "{" in value else f"{{{value}}}", True)
            statements += group_statements(name, members)
        else:
            statements.append((name, value))
    stated = {name for name, _ in statements}
    statements += [part for it in statements for part in breakdown(*it) if part[0] not in stated]
    if asked.moves:
        statements += _checkpoints_in_prose(lines, asked, is_labelled=CHECKPOINTS in stated)
    return read_statements(statements, asked)


def _checkpoints_in_prose(lines: LineGroup, asked: Asked, is_labelled: bool) -> list[Statement]:
    # They are the question after the last field, so its number may be their only label.
    if number := re.match(rf"[\s*]{{0,8}}{len(asked.fields) + 1}[.)、]", lines.after):
        return [(CHECKPOINTS, lines.after[number.end() :])]
    prose = "\n".join(lines.prose)
    opening = prose[:LONGEST_BARE_LIST].lower()
    is_named = is_labelled or any(word in opening for word in checkpoint_words())
    return [(CHECKPOINTS, prose)] if is_named else []


def _bare_values(text: str, asked: Asked) -> list[Statement]:
    """Values without labels or numbers, exactly one for each question."""
    if len(text) > LONGEST_BARE_LIST:
        return []
    values = re.split(r"[,;，；、]\s*|\n", text.strip().strip("[]()").strip())
    statements = list(zip(asked.fields, values, strict=False))
    return statements if len(values) == len(asked.fields) and are_answers(statements) else []
