"""`maze-test report`: summarises and compares runs."""

from maze_test.cli._output import tell
from maze_test.cli._parser import Parser
from maze_test.cli._reporting import print_report
from maze_test.evaluation import read_run, report
from maze_test.task.options import Choice, Option

_FORMAT = Option("format", Choice("text", "json", "csv", "markdown"), "text", "how to print it")
_EXAMPLES = (
    "maze-test report a.jsonl b.jsonl",
    "maze-test report mixed.jsonl --by moves --markdown",
    "maze-test report a.jsonl b.jsonl --html report.html",
)


def run(argv: list[str]) -> int:
    parser = Parser("report", "Summarise runs, and compare each pair of them.", _EXAMPLES)
    parser.usage = "%(prog)s FILE... [options]"
    parser.add_argument("files", nargs="*", metavar="FILE", help="a run of eval or horizon")
    parser.add_argument("--by", metavar="OPTION", help="group the items by an option, or by task")
    parser.add_option(_FORMAT)
    for form, name in (("json", "JSON"), ("csv", "CSV"), ("markdown", "Markdown")):
        parser.add_argument(
            f"--{form}", dest="format", action="store_const", const=form, help=f"print {name}"
        )
    parser.add_argument("--html", metavar="FILE", help="also write a page with plots and replays")
    # argparse gives `files` only the first unbroken row of names.
    args, rest = parser.parse_known_args(argv)
    files = args.files + parser.parse(rest).files
    if not files:
        parser.error("name a run file")
    runs = [read_run(file) for file in files]
    summary = report(runs, args.by)
    if args.html is not None:
        from maze_test.evaluation import write_html

        write_html(args.html, runs, summary)
        tell(f"Wrote {args.html}")
    print_report(summary, args.format)
    return 0
