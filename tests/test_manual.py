"""The manual's examples run, and its links lead somewhere."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests import manual

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def run_page(page, folder):
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    return subprocess.run(
        [sys.executable, manual.__file__, page],
        cwd=folder,
        env=os.environ | {"PATH": path, "HF_HUB_OFFLINE": "1", "HF_HOME": str(folder / ".cache")},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        timeout=600,
    )


def prose_of(page):
    return manual.FENCE.sub("", page.read_text(encoding="utf-8"))


@pytest.mark.skipif(sys.platform == "win32", reason="the examples are for a POSIX shell")
@every_page
@pytest.mark.slow
def test_examples(page, tmp_path):
    result = run_page(page, tmp_path)
    assert result.returncode == 0, result.stderr


@pytest.mark.parametrize(
    "example", ["```python\n1 / 0\n```", "```python\nprint(12)\n```\n```output\n1\n```"]
)
def test_a_wrong_example_is_caught(example, tmp_path):
    (tmp_path / "page.md").write_text(example)
    assert run_page(tmp_path / "page.md", tmp_path).returncode == 1


@every_page
def test_links(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose_of(page)):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.+)", prose_of(target), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


@pytest.mark.parametrize("readme", ["README.md", "README.zh.md"])
def test_the_readme_lists_every_page(readme):
    listed = set(re.findall(r"\(docs/([\w-]+\.md)", prose_of(ROOT / readme)))
    assert listed == {page.name for page in ROOT.glob("docs/*.md")}
