"""The adapter for lm-evaluation-harness: a file in `tasks` for each task, which names `task`."""

from __future__ import annotations

import os
from hashlib import blake2b
from pathlib import Path

from maze_test._util.disk import whole_file
from maze_test.integrations._settings import identifier
from maze_test.task.registry import task_classes


def lm_eval_folder() -> Path:
    """Give the folder for `--include_path`: a copy with their files, if packages add tasks."""
    shipped = Path(__file__).absolute().parent / "tasks"
    files = {path.name: path.read_bytes() for path in shipped.glob("*yaml")}
    added = {
        f"{name}.yaml": f"include: _common_yaml\ntask: maze_test_{name}\n".encode()
        for name in map(identifier, task_classes())
        if f"{name}.yaml" not in files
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
