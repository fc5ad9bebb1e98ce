"""`maze-test question`: prints one question, and never its answers."""

from __future__ import annotations

from typing import TYPE_CHECKING

from maze_test.cli._output import print_json, tell
from maze_test.cli._parser import Parser, one_trial_task
from maze_test.errors import OptionError
from maze_test.task.options import describe

if TYPE_CHECKING:
    from maze_test.task import Item

_EXAMPLES = (
    "maze-test question --task maze-track --seed 42",
    "maze-test question --task maze-track --difficulty 9 --lang zh",
    "maze-test question --task maze-track --map-format image --image map.png",
    "maze-test question --task pacman-path --deceptive --seed 7 --json",
    "maze-test question --task maze --scenario wander --moves 100 --map-format grid",
)


def run(argv: list[str]) -> int:
    parser = Parser("question", "Print a question.", _EXAMPLES)
    parser.add_json()
    parser.add_argument(
        "--image",
        metavar="FILE",
        help="where --map-format image writes its PNG (default: TASK-ID.png in this folder)",
    )
    parser.add_one_trial(argv)
    args = parser.parse(argv)
    task = one_trial_task(args)
    if args.image is not None and not task.has_images:
        raise OptionError("this question has no image to write: add --map-format image")
    files = write_images(task.item(args.seed), args.image) if task.has_images else []
    if args.format == "json":
        print_json(task.printout(args.seed).question_json() | ({"images": files} if files else {}))
        return 0
    print(task.printout(args.seed).question, flush=True)
    for file in files:
        tell(f"Wrote the question's image to {file}")
    return 0


def write_images(item: Item, name: str | None) -> list[str]:
    """Write the item's images, numbering any after the first, and return the files' names."""
    from pathlib import Path

    from maze_test._util.disk import whole_file

    first = Path(f"{item.task}-{item.id}.png" if name is None else name)
    if first.suffix.lower() != ".png":
        raise OptionError(f"--image takes a name that ends in .png, not {describe(name)}")
    files = []
    for number, image in enumerate(item.images, 1):
        path = first if number == 1 else first.with_stem(f"{first.stem}-{number}")
        with whole_file(path) as file:
            file.write(image)
        files.append(str(path))
    return files
