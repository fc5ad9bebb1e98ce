"""Runs a page's examples in order, in the current folder: `python manual.py PAGE`.

`python` blocks share one namespace, and `bash` blocks stop at the first failure. An `output`
block is what the example before it prints, where `…` stands for any text.
"""

import io
import re
import subprocess
import sys
from contextlib import redirect_stdout
from pathlib import Path

FENCE = re.compile(r"^(`{3,})(\w*)\n(.*?)^\1$", re.MULTILINE | re.DOTALL)


def run_examples(page):
    printed = ""
    for _, language, code in FENCE.findall(page.read_text(encoding="utf-8")):
        if language == "python":
            with redirect_stdout(io.StringIO()) as output:
                exec(compile(code, str(page), "exec"), vars(sys.modules["__main__"]))
            printed = output.getvalue()
        elif language == "bash":
            printed = subprocess.check_output(["bash", "-euo", "pipefail", "-c", code]).decode()
        elif language == "output":
            pattern = ".*".join(map(re.escape, code.strip().split("…")))
            assert re.fullmatch(pattern, printed.strip(), re.DOTALL), f"{code}\nbut got\n{printed}"


if __name__ == "__main__":
    # Imported afresh, so that an example's names cannot replace this file's.
    from manual import run_examples

    run_examples(Path(sys.argv[1]))
