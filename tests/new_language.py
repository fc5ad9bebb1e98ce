"""Uses each task in its new languages. test_new_language.py runs it in a copy of the package."""

import json
import re
import sys
from contextlib import redirect_stdout
from io import StringIO
from pathlib import Path

import maze_test
from maze_test import evaluate, load_task
from maze_test.cli import main
from maze_test.web import _views
from maze_test.web._page import CATALOGUES, playground_page, translated

FIELD = re.compile(r"(?m)^.*(?=: expected)")


def output_of(*args):
    with redirect_stdout(StringIO()) as output:
        assert main(args) == 0, args
    return output.getvalue()


def use(name, code):
    task = load_task(name, difficulty=1, language=code)
    wrong = task.item(2).answer
    Path("reply.txt").write_text(wrong, encoding="utf-8")
    commands = [["question"], ["answer", "--solution"]]
    commands += [["score", "--reply", "reply.txt", "--explain"]]
    if name != "pangram":
        commands += [["show", "--reply", "reply.txt"], ["show", "-o", "page.html"]]
    for command in commands:
        flags = *command, "--task", name, "--difficulty", "1", "--lang"
        new, english = output_of(*flags, code), output_of(*flags, "en")
        # Only in English does an explanation call a field by its key.
        assert FIELD.sub("", new) == FIELD.sub("", english), flags

    settings = {"task": name, "difficulty": "1", "language": code}
    for language in CATALOGUES.languages:
        asked = _views.PageRequest(settings, [wrong], "lenient", language)
        assert _views.question(asked)["prompt"] == task.item(1).prompt
        assert _views.answer(asked)["score"]["explanation"]

    run = f"{name}-{code}.jsonl"
    evaluate(lambda _: wrong, task, n=2, output=run)
    assert name in output_of("report", run, "--html", "report.html")


if __name__ == "__main__":
    print(Path(maze_test.__file__).parent)
    assert '"xx"' in playground_page(1000)
    assert translated("unknown option 'x'", "xx") == "unknown option 'x'"
    for name, own_code in json.loads(sys.argv[1]).items():
        use(name, own_code)
        use(name, "xx")
        print(name)
