"""A suite's definition, and the folder that holds one model's runs of it."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from importlib.resources import files
from typing import Any

import msgspec

from maze_test._util.disk import whole_file
from maze_test._util.files import read_text
from maze_test.errors import InputError, OptionError
from maze_test.evaluation._records import Run
from maze_test.task import Task
from maze_test.task.options import SEED, Choice, Option, Switch, describe
from maze_test.task.registry import load_task

MANIFEST = "suite.json"
_DEFINITIONS = files("maze_test") / "suites"

DEFAULT_SUITE = "core-2"
SUITE = Option(
    "suite",
    Choice(*sorted(file.name.removesuffix(".json") for file in _DEFINITIONS.iterdir())),
    None,
    f"the frozen set to run (default: that of the folder, or else {DEFAULT_SUITE})",
)
QUICK = Option(
    "quick", Switch(), False, "a quick check, with only the first few items of each part"
)


class Part(msgspec.Struct, frozen=True):
    """One run of a suite."""

    name: str
    task: str
    revision: int
    options: dict[str, Any]
    split: str
    n: int
    lengths: tuple[int, int] | None = None
    """The shortest and longest length to try, if the part is a horizon."""
    method: str | None = None
    """A horizon's method, as a run's settings name it."""
    vary: list[dict[str, Any]] | None = None
    """Options that are each asked on the same seeds."""
    optional: str | None = None
    """The cause of an `EndpointError` that leaves the part out, and lets the suite go on."""

    @property
    def tasks(self) -> list[Task]:
        each = self.vary or [{}]
        return [load_task(self.task, revision=self.revision, **self.options | o) for o in each]


@dataclass(frozen=True)
class SuiteFolder:
    """A folder of runs, with what its manifest says of them."""

    path: str
    suite: str
    seed: int
    quick: bool
    left_out: dict[str, str] = field(default_factory=dict, compare=False)
    """The reason for each part that the model cannot take."""

    @cached_property
    def parts(self) -> list[Part]:
        """The suite's parts. The first gives its main result."""
        definition = json.loads((_DEFINITIONS / f"{self.suite}.json").read_text(encoding="utf-8"))
        parts = []
        for part in definition["parts"]:
            quick = {"n": part["quickN"], "lengths": part.get("quickLengths", part.get("lengths"))}
            part |= {"split": definition["split"]} | (quick if self.quick else {})
            parts.append(msgspec.convert(part, Part))
        return parts

    @property
    def parts_taken(self) -> list[Part]:
        return [part for part in self.parts if part.name not in self.left_out]

    def file(self, part: Part) -> str:
        return os.path.join(self.path, f"{part.name}.jsonl")

    def to_dict(self) -> dict[str, Any]:
        left_out = {"leftOut": self.left_out} if self.left_out else {}
        return {"suite": self.suite, "seed": self.seed, "quick": self.quick} | left_out

    def save(self) -> None:
        os.makedirs(self.path, exist_ok=True)
        with whole_file(os.path.join(self.path, MANIFEST)) as file:
            file.write(f"{json.dumps(self.to_dict())}\n".encode())


def suite_in(path: str) -> SuiteFolder | None:
    """Read a folder's manifest, or give None where it has none."""
    name = os.path.join(path, MANIFEST)
    if not os.path.isfile(name):
        return None
    try:
        stored = json.loads(read_text(name))
        suite, seed, quick = (o.check(stored[o.name]) for o in (SUITE, SEED, QUICK))
        folder = SuiteFolder(
            path, suite, seed, quick, msgspec.convert(stored.get("leftOut", {}), dict[str, str])
        )
        if folder.left_out.keys() - {part.name for part in folder.parts if part.optional}:
            raise ValueError
        return folder
    except OptionError as error:
        raise InputError(f"{name}: {error}") from None
    except (ValueError, LookupError, TypeError, RecursionError, msgspec.ValidationError):
        raise InputError(f"{name} is not as maze-test suite writes it") from None


def listed_runs(given: object) -> list[Run | str]:
    """Take one run, file or folder, or several, and give them as a list."""
    is_one = isinstance(given, (str, bytes, dict)) or not isinstance(given, Iterable)
    sources: Any = [given] if is_one else given
    listed: list[Run | str] = []
    for source in sources:
        if not isinstance(source, (Run, str, os.PathLike)):
            raise OptionError(f"a run is a Run, a run file or a folder, not {describe(source)}")
        listed.append(source if isinstance(source, Run) else os.fspath(source))
    return listed


def run_files(folder: str) -> list[str]:
    """List the runs in a folder: a suite's in its own order, or else every JSON Lines file."""
    if suite := suite_in(folder):
        names = [suite.file(part) for part in suite.parts_taken]
    else:
        names = [
            os.path.join(folder, n) for n in sorted(os.listdir(folder)) if n.endswith(".jsonl")
        ]
    if not (found := [name for name in names if os.path.isfile(name)]):
        raise InputError(f"cannot read {folder}: it is a folder with no run in it")
    return found


def departure(folder: SuiteFolder, part: Part, run: Run, first: Run) -> str | None:
    """Say how a run is not this part of the suite, or was not asked as the `first` part was."""
    wanted: dict[str, Any] = {"command": "horizon" if part.lengths else "eval", "task": part.task}
    wanted |= {"revision": part.revision, "seed": folder.seed, "split": part.split}
    wanted |= {"n": part.n, "samples": 1, "method": part.method, "vary": part.vary}
    wanted |= {"paired": part.vary and True, "source": None if part.lengths else "task"}
    if part.lengths:
        wanted |= {
            "options": part.options,
            "minMoves": part.lengths[0],
            "maxMoves": part.lengths[1],
        }
    else:
        options = part.tasks[0].options.items()
        wanted["options"] = {k: v for k, v in options if k not in (part.vary or [{}])[0]}
    found = run.plan | run.settings
    for key, value in wanted.items():
        if found.get(key) != value:
            if key in ("options", "vary"):
                return f"its options are not those of {folder.suite}"
            return f"its {key} is {describe(found.get(key))}, not {describe(value)}"
    for key in sorted({*run.settings, *first.settings} - {*wanted}):
        if run.settings.get(key) != first.settings.get(key):
            return f"its setting {key} is not that of the folder's first part"
    return None
