"""`maze-test report`: summarises and compares runs."""

from maze_test._options import Choice, Option
from maze_test.cli._parser import Parser
from maze_test.cli._reporting import print_report
from maze_test.evaluation import read_run, report

_FORMAT = Option("format", Choice("text", "json", "csv", "markdown"), "text", "how to print it")
_EXAMPLES = (
    "maze-test report a.jsonl b.jsonl",
    "maze-test report mixed.jsonl --by moves --markdown",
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
    # argparse gives `files` only the first unbroken row of names.
    args, rest = parser.parse_known_args(argv)
    files = args.files + parser.parse(rest).files
    if not files:
        parser.error("name a run file")
    print_report(report([read_run(file) for file in files], args.by), args.format)
    return 0
