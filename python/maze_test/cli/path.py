"""`maze-test path`: prints where the files that other tools read are installed."""

from pathlib import Path

from maze_test import integrations
from maze_test.cli._output import print_json
from maze_test.cli._parser import Parser
from maze_test.task.options import Choice, Option

_FOLDERS = {"lm-eval": "lm_eval_tasks", "skill": "skills/maze-test"}
_NAME = Option("name", Choice(*_FOLDERS), None, "the lm-eval tasks, or the agent skill")
_EXAMPLES = (
    'lm-eval run --include_path "$(maze-test path lm-eval)" --tasks maze_test_maze ...',
    'cp -r "$(maze-test path skill)" .agents/skills/',
)


def run(argv: list[str]) -> int:
    parser = Parser("path", "Print the folder of files that another tool reads.", _EXAMPLES)
    parser.usage = f"%(prog)s {{{','.join(_FOLDERS)}}} [options]"
    parser.add_argument("name", nargs="?", help=_NAME.help)
    parser.add_json()
    args = parser.parse(argv)
    if args.name is None:
        parser.error(f"say which folder: {' or '.join(_FOLDERS)}")
    name = _NAME.check(args.name, "the folder")
    folder = Path(integrations.__file__).absolute().parent / _FOLDERS[name]
    if args.format == "json":
        print_json({"name": name, "path": str(folder)})
    else:
        print(folder)
    return 0
