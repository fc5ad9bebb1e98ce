"""The recipe for a new language in docs/architecture.md, followed in a copy of the package."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import maze_test

SCRIPT = Path(__file__).with_name("new_language.py")
TASKS = {
    "maze": ["maze"],
    "track": ["maze-track"],
    "explore": ["maze-explore"],
    "pacman": ["pacman-path", "pacman-build"],
    "pangram": ["pangram"],
}


@pytest.mark.slow
def test_a_copied_catalogue_is_a_language_with_or_without_the_others(tmp_path):
    package = shutil.copytree(Path(maze_test.__file__).parent, tmp_path / "maze_test")
    # `xx` is in every folder. Each other code is in one folder alone.
    spoken = {}
    for number, english in enumerate(sorted(package.rglob("en.json"))):
        for code in ("xx", f"x{number}"):
            shutil.copy(english, english.with_stem(code))
        folder = english.parents[1].relative_to(package).as_posix()
        spoken |= dict.fromkeys(TASKS.get(folder, ()), f"x{number}")
    result = subprocess.run(
        [sys.executable, SCRIPT, json.dumps(spoken)],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(tmp_path)},
        capture_output=True,
        encoding="utf-8",
    )
    assert result.returncode == 0, result.stderr
    assert result.stdout.split() == [str(package), *spoken]
    assert len(spoken) == 6
