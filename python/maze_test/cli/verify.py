"""`maze-test verify`: checks runs against their seeds and replies."""

from collections.abc import Iterator, Mapping
from typing import Any

from maze_test._util.terminal import one_line
from maze_test.cli._output import print_json, tell
from maze_test.cli._parser import Parser
from maze_test.cli._reporting import parse_with_runs
from maze_test.evaluation import verify

_DESCRIPTION = """\
Regenerate every item of a run from its seed, and score every reply again.
The exit status is 1 if anything differs, or if the run is unfinished."""
_EXAMPLES = ("maze-test verify run.jsonl", "maze-test verify suite-of-a suite-of-b --json")
_MOST_CHANGES = 20


def run(argv: list[str]) -> int:
    parser = Parser("verify", _DESCRIPTION, _EXAMPLES)
    parser.add_json()
    args = parse_with_runs(parser, argv)
    result = verify(args.runs)
    if args.format == "json":
        print_json(result)
    else:
        lines = [line for entry in result["runs"] for line in _lines_for(entry)]
        lines += [
            "",
            "No check of a file can prove:",
            *(f"  {each}" for each in result["unproven"]),
        ]
        print("\n".join(map(one_line, lines)))
    failed = next((entry for entry in result["runs"] if not entry["ok"]), None)
    if failed:
        tell(one_line(f"maze-test: {failed['file']} fails: {_located(failed['differences'][0])}"))
    return 1 if failed else 0


def _lines_for(entry: Mapping[str, Any]) -> Iterator[str]:
    if entry["ok"]:
        results = f"{entry['results']:,} result{'s' * (entry['results'] != 1)}"
        yield f"{entry['file']}: verified, {results} of {entry['model']}"
    else:
        more = entry["differenceCount"] - 1
        rest = f", with {more:,} more after this difference" if more else ""
        yield f"{entry['file']}: FAILED{rest}"
        yield f"  {_located(entry['differences'][0])}"
    if changed := entry["changed"]:
        yield f"  It names an earlier version, and {len(changed):,} of its scores now differ:"
        yield from (f"    {_located(change)}" for change in changed[:_MOST_CHANGES])
        yield from ["    and more, which --json lists"] * (len(changed) > _MOST_CHANGES)
    yield from (f"  Not proven: {each}" for each in entry["unproven"])


def _located(found: Mapping[str, Any]) -> str:
    place = [] if found["line"] is None else [f"line {found['line']}"]
    place += (
        [] if found["index"] is None else [f"item {found['index'] + 1} (index {found['index']})"]
    )
    return ": ".join(filter(None, [", ".join(place), found["message"]]))
