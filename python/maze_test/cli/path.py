"""`maze-test path`: prints where the files that other tools read are installed."""

from maze_test.cli._output import print_json
from maze_test.cli._parser import Parser
from maze_test.integrations import lm_eval_folder, skill_folder
from maze_test.task.options import Choice, Option

_FOLDERS = {"lm-eval": lm_eval_folder, "skill": skill_folder}
_NAME = Option("name", Choice(*_FOLDERS), None, "the lm-eval tasks, or the agent skill")
_EXAMPLES = (
    'lm-eval run --include_path "$(maze-test path lm-eval)" --tasks TASK ...',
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
    folder = _FOLDERS[name]()
    if args.format == "json":
        print_json({"name": name, "path": str(folder)})
    else:
        print(folder)
    return 0
