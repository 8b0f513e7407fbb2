"""What the site and the slides make of a lesson. CI builds the real ones."""

import base64
import shutil
import subprocess
import sys

import nbformat
import pytest
from bs4 import BeautifulSoup
from isolation import ROOT, isolated
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

pytest.importorskip(
    "mkdocs", reason="needs the dev extra: python start.py test --extra dev"
)

PLAN = """# Plans

## Three hours

| [A](../notebooks/00_a.ipynb) | “An extra”, `spare` |

## Trouble"""
PROSE = """## A loop, in `code`

[Help](../docs/teaching.md#trouble), [source](../mkdocs.yml), and take `agent.py` home.

<details><summary>Guess</summary>

It is **six**.

</details>

```mermaid
flowchart LR
    Q[Question] --> A[Answer]
```

> **Exercise: loop (2 minutes).** Write it."""


def shown(kind, content):
    return new_code_cell("x", outputs=[new_output("display_data", {kind: content})])


def build(root, prose, picture=True):
    for folder in ("docs/widgets", "notebooks"):
        (root / folder).mkdir(parents=True)
    shutil.copytree(ROOT / "scripts", root / "scripts")
    shutil.copy(ROOT / "mkdocs.yml", root)
    (root / "README.md").write_bytes(b"# Home\n\n[A](notebooks/00_a.ipynb#A-Title)")
    (root / "docs/teaching.md").write_text(PLAN, encoding="utf-8")
    (root / "notebooks/agent.py").write_bytes(b"import os\n")
    if picture:
        shutil.copy(ROOT / "docs/trace.png", root / "docs/widgets/00_a-1.png")
    reply = new_output("stream", text="<b>[x](gone.md)</b>")
    cells = [
        new_markdown_cell(f"# A Title\n\nWelcome.\n\n{prose}"),
        new_code_cell("print(reply)", outputs=[reply]),
        shown("text/markdown", "```python\nimport os\n```"),
        shown("text/html", f"<i>{'27/40 ' * 12}</i>"),
        new_code_cell("our_answer", metadata={"tags": ["widget", "folded"]}),
        new_markdown_cell("> **Exercise: a spare one.**"),
        new_code_cell("check(spare)", metadata={"tags": ["exercise"]}),
        new_markdown_cell("## An extra\n\nFor another day."),
    ]
    nbformat.write(new_notebook(cells=cells), root / "notebooks/00_a.ipynb")
    command = [sys.executable, "-m", "mkdocs", "build", "--strict"]
    return subprocess.run(
        command, cwd=root, env=isolated(), capture_output=True, encoding="utf-8"
    )


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    root = tmp_path_factory.mktemp("course")
    result = build(root, PROSE)
    assert result.returncode == 0, result.stderr
    return root / "site"


def parsed(path):
    return BeautifulSoup(path.read_bytes(), "html.parser")


def test_a_lesson_becomes_a_page_with_its_outputs_as_text(site):
    page = parsed(site / "notebooks/00_a.html")
    assert page.select_one(".output pre").text == "<b>[x](gone.md)</b>"
    assert page.select('a[href="../docs/teaching.html#trouble"]')
    assert (site / "mkdocs.yml").exists()
    guess, code = page.select("article details")
    assert guess.strong.text == "six" and code.code.text.strip() == "our_answer"


def test_diagrams_and_widgets_are_pictures(site):
    page = parsed(site / "notebooks/00_a.html")
    svg = base64.b64decode(page.select_one("img.diagram")["src"].split(",")[1])
    assert b"<svg" in svg and b"Question" in svg and "flowchart" not in page.text
    assert page.select("img.widget")


def test_the_take_home_agent_is_highlighted_and_is_a_file(site):
    page = parsed(site / "notebooks/00_a.html")
    assert page.select_one(".output .highlight .kn").text == "import"
    link = page.select_one("a[download]")["href"]
    assert (site / "notebooks" / link).read_bytes() == b"import os\n"


def test_slides_hold_the_lesson_and_give_no_guess_away(site):
    deck = parsed(site / "slides/index.html")
    assert deck.h2.text == "A Title" and deck.h3.text == "A loop, in code"
    assert deck.select("img.diagram") and deck.select("img.widget")
    words = " ".join(body.text for body in deck.select(".body"))
    assert "Exercise: loop" in words and "27/40" in words and "six" not in words
    assert "spare" not in words and "another day" not in words
    for tag in deck.select("script[src], link[rel=stylesheet]"):
        address = tag.get("src") or tag["href"]
        assert (site / "slides" / address.split("?")[0]).is_file()


def test_broken_links_and_remote_or_missing_pictures_fail_the_build(tmp_path):
    links = "[a](01_gone.ipynb) [b](../docs/teaching.md#nowhere)"
    result = build(tmp_path, f"{links} ![c](https://example.test/c.png)", picture=False)
    assert result.returncode != 0
    for cause in ("01_gone", "#nowhere", "example.test/c.png", "start.py pictures"):
        assert cause in result.stderr
