"""The rules of the layout that import-linter cannot state."""

import ast
import re
from pathlib import Path

import pytest

import maze_test
from maze_test.task.registry import BUILT_IN

ROOT = Path(maze_test.__file__).parent
GENERAL = [
    "_util",
    "datasets",
    "evaluation",
    "integrations",
    "pictures",
    "replies",
    "task",
    "training",
    "web",
]


def private_imports(path):
    home = (ROOT.name, *path.relative_to(ROOT).parts)
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom) and (node.module or "").startswith(f"{ROOT.name}."):
            parts = tuple(node.module.split("."))
            # What lies at the root, such as the registry, is private to users alone.
            for depth in range(2, len(parts)):
                if parts[depth].startswith("_") and parts[:depth] != home[:depth]:
                    yield f"{path.relative_to(ROOT)} imports {node.module}"


def test_no_package_imports_anothers_private_module():
    assert [found for path in ROOT.rglob("*.py") for found in private_imports(path)] == []


@pytest.mark.parametrize("package", GENERAL)
def test_no_general_package_names_a_task(package):
    names = [rf"{name}\b" for name in BUILT_IN if name != "maze"]
    pattern = re.compile("|".join([*names, "[\"'`]maze[\"'`]", "pac-?man", "wander"]), re.I)
    files = [it for it in (ROOT / package).rglob("*") if it.suffix in (".py", ".js", ".json")]
    files = [it for it in files if "BUILT_IN = " not in it.read_text(encoding="utf-8")]
    assert files
    assert [file.name for file in files if pattern.search(file.read_text(encoding="utf-8"))] == []
