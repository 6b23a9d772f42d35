"""The manual's examples run, its links lead somewhere, and its generated pages are current."""

import re
import subprocess
import sys

import pytest

from tests.cells import Cells
from tests.manual import DOCS, pages

PAGES = [DOCS.parent / "README.md", *sorted(DOCS.glob("*.md"))]
EXAMPLE = re.compile(r"^```(moo|python|text)\n(.*?)^```$", re.MULTILINE | re.DOTALL)


def examples(page, *kinds):
    return [found for found in EXAMPLE.finditer(page.read_text(encoding="utf-8")) if found[1] in kinds]


@pytest.mark.parametrize("page", [page for page in PAGES if examples(page, "moo")], ids=lambda page: page.name)
def test_cells_show_what_the_page_says(page, tmp_path, monkeypatch):
    """A `text` block straight after a `moo` block holds lines that it shows, in order."""
    monkeypatch.chdir(tmp_path)
    run, blocks = Cells(), examples(page, "moo", "text")
    for block, following in zip(blocks, [*blocks[1:], None], strict=True):
        if block[1] == "moo":
            expected = (
                following[2] if following and following[1] == "text" and following.start() - block.end() < 3 else ""
            )
            shown = run.attempt(block[2]) if expected else run(block[2])
            lines = iter(shown.splitlines())
            assert all(line in lines for line in expected.splitlines()), f"{block[2]}\nshowed:\n{shown}"
    run.shell.close()


@pytest.mark.parametrize("page", [page for page in PAGES if examples(page, "python")], ids=lambda page: page.name)
def test_python_examples_run(page, tmp_path):
    program = "\n".join(block[2] for block in examples(page, "python"))
    runner = ["-m", "IPython", "--ipython-dir", tmp_path] if program.startswith("%") else []
    subprocess.run([sys.executable, *runner, "-c", program], cwd=tmp_path, check=True)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)
    targets = [target for target in re.findall(r"\]\(([^)#]+)[^)]*\)", prose) if "://" not in target]
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text(encoding="utf-8")
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []


def test_generated_pages_are_current():
    stale = [name for name, text in pages().items() if (DOCS / name).read_text(encoding="utf-8") != text]
    assert stale == [], "run: python -m tests.manual"
