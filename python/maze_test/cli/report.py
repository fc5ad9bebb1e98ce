"""`maze-test report`: summarises and compares runs."""

from collections.abc import Sequence
from typing import Any

from maze_test.cli._output import tell
from maze_test.cli._parser import Parser
from maze_test.cli._reporting import parse_with_runs, print_report
from maze_test.evaluation import MEASURE, report
from maze_test.task.options import Choice, Option

_FORMS = {"json": "JSON", "csv": "CSV", "markdown": "Markdown", "latex": "the main tables as LaTeX"}
_FORMAT = Option("format", Choice("text", *_FORMS), "text", "how to print it")
_EXAMPLES = (
    "maze-test report a.jsonl b.jsonl --html report.html",
    "maze-test report a.jsonl b.jsonl --by moves --by language --plot figure.pdf",
    "maze-test report suite-of-a suite-of-b --latex",
)


def run(argv: list[str]) -> int:
    parser = Parser("report", "Summarise runs, and compare each pair of them.", _EXAMPLES)
    parser.add_argument(
        "--by",
        metavar="OPTION",
        action="append",
        help="group the items by an option, task or difficulty; repeat it to group by several",
    )
    parser.add_option(_FORMAT, group="output")
    output = parser.group("output")
    for form, name in _FORMS.items():
        output.add_argument(
            f"--{form}", dest="format", action="store_const", const=form, help=f"print {name}"
        )
    output.add_argument("--html", metavar="FILE", help="also write a page with plots and replays")
    output.add_argument("--plot", metavar="FILE", help="also write a figure: .svg, .pdf or .png")
    parser.add_option(MEASURE, group="output")
    parser.add_argument(
        "--price",
        metavar="[MODEL=]IN,OUT",
        action="append",
        default=[],
        help="the price of a million prompt and completion tokens, for all models or for one",
    )
    args = parse_with_runs(parser, argv)
    prices = _prices(parser, args.price)
    outputs = {"html": args.html, "plot": args.plot}
    summary = report(args.runs, args.by, prices=prices, measure=args.measure, **outputs)
    for name in filter(None, outputs.values()):
        tell(f"Wrote {name}")
    print_report(summary, args.format)
    return 0


def _prices(parser: Parser, texts: Sequence[str]) -> Any:
    prices = {model: price for model, _, price in (text.rpartition("=") for text in texts)}
    if len(prices) < len(texts) or ("" in prices and len(prices) > 1):
        parser.error("give --price once for all models, or once for each as MODEL=IN,OUT")
    return prices.get("", prices)
