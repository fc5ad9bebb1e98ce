"""`maze-test serve`: runs the playground."""

from contextlib import suppress

from maze_test._util.extras import require_extra
from maze_test.cli._output import tell
from maze_test.cli._parser import Parser
from maze_test.task.options import Integer, Number, Option

_PORT = Option("port", Integer(0, 65535), 8765, "the port; 0 takes a free one")
_TIMEOUT = Option("timeout", Number(0.1, 3600), 15, "time limit for one request, in seconds")
_EXAMPLES = (
    "maze-test serve --open",
    "maze-test serve --host 0.0.0.0 --port 9000 --allow-host box.example",
)


def run(argv: list[str]) -> int:
    parser = Parser("serve", "Run the playground, and print its address.", _EXAMPLES)
    parser.group("the address").add_argument(
        "--host",
        default="127.0.0.1",
        metavar="ADDRESS",
        help="where to listen (default: %(default)s, for this machine only)",
    )
    parser.add_option(_PORT, group="the address")
    parser.group("the address").add_argument(
        "--allow-host",
        action="append",
        default=[],
        metavar="NAME",
        help="another name under which browsers reach it; can be repeated",
    )
    parser.add_option(_TIMEOUT)
    parser.add_argument("--open", action="store_true", help="open it in a browser")
    args = parser.parse(argv)
    require_extra("web", "the playground", "starlette", "uvicorn")
    from maze_test.web import Playground

    playground = Playground(args.host, args.port, args.allow_host, args.timeout)
    with suppress(KeyboardInterrupt):
        if not playground.is_local:
            tell("There is no login: anyone who can reach this port can use the playground.")
        tell("The playground is running; Ctrl-C stops it.")
        print(playground.url, flush=True)
        if args.open:
            _open_browser(playground.url)
        playground.run()
    return 0


def _open_browser(url: str) -> None:
    import threading
    import webbrowser

    # A browser that runs in the terminal returns only when it is closed.
    threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()
