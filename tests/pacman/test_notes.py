import json
import re
from pathlib import Path
from string import Formatter

import pytest

import maze_test
from maze_test import load_task


def placeholders(entry):
    if isinstance(entry, dict):
        return {key: placeholders(value) for key, value in entry.items()}
    return {name for _, name, _, _ in Formatter().parse("".join(entry)) if name}


def test_both_catalogues_have_the_same_entries_and_placeholders():
    folder = Path(maze_test.__file__).parent / "pacman" / "locales"
    english, chinese = (json.loads((folder / f"{it}.json").read_bytes()) for it in ("en", "zh"))
    assert placeholders(english) == placeholders(chinese)


@pytest.mark.parametrize(
    ("name", "options", "answers"),
    [
        (
            "pacman-path",
            {"board": ["P.G", "#.C"]},
            ["", "U", "D", "RR", "R", "RLRDR", "RDRR", "R or D"],
        ),
        ("pacman-build", {}, ["", "#P#\n#P.", "#PX#\n#GC#", "#\n" * 2000, "#" * 2000 + "\n#"]),
        ("pacman-build", {"exact": True}, ["#P#.\n#.C#", "#..\n..."]),
    ],
)
def test_the_notes_of_a_chinese_item_are_chinese(name, options, answers):
    task = load_task(name, language="zh", **options)
    for answer, form in [(it, form) for it in answers for form in ("<answer>{}</answer>", "{}")]:
        notes = task.score(task.item(1), form.format(answer)).notes
        assert notes
        assert not re.search("[a-z]{2}", "".join(notes).replace("<answer>", ""))
