"""The folders of files that other tools read."""

from __future__ import annotations

import os
from hashlib import blake2b
from pathlib import Path

from maze_test._util.disk import whole_file
from maze_test.integrations._item_set import identifier
from maze_test.task.registry import task_classes

_HERE = Path(__file__).absolute().parent
_TASK_FILE = """\
include: _common_yaml
task: maze_test_{identifier}
dataset_kwargs: {{ task_name: "{name}" }}
metadata: {{ version: {revision} }}
"""


def skill_folder() -> Path:
    return _HERE / "skills" / "maze-test"


def lm_eval_folder() -> Path:
    """The harness needs a file for each task, so other packages' tasks get a copy with theirs."""
    shipped = _HERE / "lm_eval_tasks"
    files = {path.name: path.read_bytes() for path in shipped.glob("*yaml")}
    added = {
        f"{identifier(name)}.yaml": _TASK_FILE.format(
            identifier=identifier(name), name=name, revision=task.latest_revision
        ).encode()
        for name, task in task_classes().items()
        if f"{identifier(name)}.yaml" not in files
    }
    if not added:
        return shipped
    files |= added
    digest = blake2b(repr(sorted(files.items())).encode(), digest_size=8).hexdigest()
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache").absolute()
    folder = cache / "maze-test" / f"lm-eval-{digest}"
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        if not (folder / name).exists():
            with whole_file(folder / name) as file:
                file.write(content)
    return folder
