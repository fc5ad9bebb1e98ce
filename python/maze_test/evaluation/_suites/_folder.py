"""A suite's definition, and the folder that holds one model's runs of it."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable
from dataclasses import dataclass
from importlib.resources import files
from typing import Any

from maze_test._util.disk import whole_file
from maze_test._util.files import read_text
from maze_test.errors import InputError, OptionError
from maze_test.evaluation._records import Run
from maze_test.task.options import SEED, Choice, Option, Switch, describe
from maze_test.task.registry import load_task

MANIFEST = "suite.json"
_DEFINITIONS = files("maze_test") / "suites"

SUITE = Option(
    "suite",
    Choice(*sorted(file.name.removesuffix(".json") for file in _DEFINITIONS.iterdir())),
    "core-1",
    "the frozen set to run",
)
QUICK = Option(
    "quick", Switch(), False, "a quick check, with only the first few items of each part"
)


@dataclass(frozen=True)
class Part:
    """One run of a suite. With `lengths`, the shortest and longest to try, it is a search."""

    name: str
    task: str
    revision: int
    options: dict[str, Any]
    split: str
    n: int
    lengths: tuple[int, int] | None

    @property
    def stored_options(self) -> dict[str, Any]:
        """As the run's settings hold them."""
        if self.lengths:
            return self.options
        return load_task(self.task, revision=self.revision, **self.options).options


@dataclass(frozen=True)
class SuiteFolder:
    path: str
    suite: str
    seed: int
    quick: bool

    @property
    def parts(self) -> list[Part]:
        """The headline first."""
        definition = json.loads((_DEFINITIONS / f"{self.suite}.json").read_text(encoding="utf-8"))
        return [
            Part(
                **{key: part[key] for key in ("name", "task", "revision", "options")},
                split=definition["split"],
                n=part["quickN" if self.quick else "n"],
                lengths=tuple(part["lengths"]) if "lengths" in part else None,
            )
            for part in definition["parts"]
        ]

    def file(self, part: Part) -> str:
        return os.path.join(self.path, f"{part.name}.jsonl")

    def to_dict(self) -> dict[str, Any]:
        return {"suite": self.suite, "seed": self.seed, "quick": self.quick}

    def save(self) -> None:
        os.makedirs(self.path, exist_ok=True)
        with whole_file(os.path.join(self.path, MANIFEST)) as file:
            file.write(f"{json.dumps(self.to_dict())}\n".encode())


def suite_in(path: str) -> SuiteFolder | None:
    """None where `path` is no suite's folder."""
    name = os.path.join(path, MANIFEST)
    if not os.path.isfile(name):
        return None
    try:
        stored = json.loads(read_text(name))
        return SuiteFolder(path, *(o.check(stored[o.name]) for o in (SUITE, SEED, QUICK)))
    except OptionError as error:
        raise InputError(f"{name}: {error}") from None
    except (ValueError, LookupError, TypeError, RecursionError):
        raise InputError(f"{name} is not as maze-test suite writes it") from None


def listed_runs(given: object) -> list[Run | str]:
    """One run, file or folder, or several."""
    is_one = isinstance(given, (str, bytes, dict)) or not isinstance(given, Iterable)
    sources: Any = [given] if is_one else given
    listed: list[Run | str] = []
    for source in sources:
        if not isinstance(source, (Run, str, os.PathLike)):
            raise OptionError(f"a run is a Run, a run file or a folder, not {describe(source)}")
        listed.append(source if isinstance(source, Run) else os.fspath(source))
    return listed


def run_files(folder: str) -> list[str]:
    """The runs in a folder: a suite's in its own order, or else every JSON Lines file."""
    if suite := suite_in(folder):
        names = [suite.file(part) for part in suite.parts]
    else:
        names = [
            os.path.join(folder, n) for n in sorted(os.listdir(folder)) if n.endswith(".jsonl")
        ]
    if not (found := [name for name in names if os.path.isfile(name)]):
        raise InputError(f"cannot read {folder}: it is a folder with no run in it")
    return found


def departure(folder: SuiteFolder, part: Part, run: Run, first: Run) -> str | None:
    """How a run is not this part of the suite, or was not asked as the folder's `first` was."""
    wanted: dict[str, Any] = {"command": "horizon" if part.lengths else "eval", "task": part.task}
    wanted |= {"revision": part.revision, "seed": folder.seed, "split": part.split}
    wanted |= {"options": part.stored_options, "n": part.n, "samples": 1}
    if part.lengths:
        wanted |= dict(zip(("minMoves", "maxMoves"), part.lengths, strict=True))
    else:
        wanted["source"] = "task"
    found = run.plan | run.settings
    for key, value in wanted.items():
        if found.get(key) != value:
            if key == "options":
                return f"its options are not those of {folder.suite}"
            return f"its {key} is {describe(found.get(key))}, not {describe(value)}"
    for key in sorted({*run.settings, *first.settings} - {*wanted, "source"}):
        if run.settings.get(key) != first.settings.get(key):
            return f"its setting {key} is not that of the folder's first part"
    return None
