"""`maze-test mcp`: lets an agent play a set of items from inside its own harness."""

import secrets
import socket
from contextlib import ExitStack
from pathlib import Path

from maze_test._util.extras import require_extra
from maze_test._util.files import STDIN
from maze_test.cli._asking import add_item_options, add_stored_task, evaluation_of, peek
from maze_test.cli._output import tell
from maze_test.cli._parser import Parser
from maze_test.datasets import MODEL
from maze_test.errors import OptionError
from maze_test.evaluation import SET_SEED, agent_run, agent_run_file, serve, stored_settings
from maze_test.task.options import Integer, Option
from maze_test.task.registry import AGENT_TASK
from maze_test.task.sampling import SPLIT

_DESCRIPTION = """\
Serve items to an agent as an MCP server, and keep its play in a run file.
The same command resumes the run."""
_EXAMPLES = (
    "maze-test mcp -n 20 --name my-agent",
    "maze-test mcp --difficulty 3 --name my-agent --port 8765",
)
_NAME = Option("name", MODEL.kind, "agent", "the agent's name in reports, and its run file's")
_PORT = Option(
    "port", Integer(0, 65535), None, "serve HTTP on this loopback port, not stdio; 0 picks one"
)


def run(argv: list[str]) -> int:
    parser = Parser("mcp", _DESCRIPTION, _EXAMPLES)
    parser.add_option(_NAME, metavar="NAME")
    parser.add_option(_PORT)
    parser.add_argument(
        "-o", "--output", metavar="FILE", help="the run file (default: in your state folder)"
    )
    add_item_options(parser)
    parser.add_option(SET_SEED, default=None, help="by default a random one", group="items")
    parser.add_option(SPLIT, default=None, group="items")
    if {"-h", "--help"}.isdisjoint(argv):
        require_extra("mcp", "an MCP server", "mcp", "platformdirs")
        add_stored_task(parser, argv, path := _run_file(argv), AGENT_TASK)
    else:
        parser.add_task(argv, default=AGENT_TASK)
    args = parser.parse(argv)
    if args.port is None:
        _require_out_of_reach({"-o": args.output, "--items": args.items})
    if args.seed is None and args.items is None:
        args.seed = stored_settings(path).get("seed", secrets.randbelow(2**53))
    evaluation = evaluation_of(
        parser, args, n=args.n, seed=args.seed, split=args.split, output=path
    )
    with ExitStack() as stack:
        listener = None
        if args.port is not None:
            listener = stack.enter_context(socket.create_server(("127.0.0.1", args.port)))
        played = stack.enter_context(agent_run(evaluation, args.name, path, listener is not None))
        tell(f"The run is kept in {path}")
        if listener:
            print(f"http://127.0.0.1:{listener.getsockname()[1]}/mcp", flush=True)
        serve(played, listener)
    return 0


def _run_file(argv: list[str]) -> Path:
    """Find the run file before parsing, since its task decides which flags there are."""
    if output := peek(argv, "-o", "--output"):
        return Path(output).expanduser()
    return agent_run_file(peek(argv, "--name") or _NAME.default)


def _require_out_of_reach(files: dict[str, str | None]) -> None:
    """Refuse files in the working folder, which under stdio is the agent's too."""
    for flag, name in files.items():
        if name == STDIN:
            raise OptionError(f"{flag} cannot be standard input or output, where the agent speaks")
        if name and Path(name).expanduser().resolve().is_relative_to(Path.cwd().resolve()):
            raise OptionError(
                f"the file of {flag} holds the keys, and the agent can read the working folder: "
                "name a file outside it"
            )
