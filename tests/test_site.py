"""The site's link check can fail, and a model's words stay text. CI builds the real site."""

import shutil
import subprocess
import sys

import nbformat
import pytest
from isolation import ROOT, isolated
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

pytest.importorskip(
    "mkdocs", reason="needs the dev extra: python start.py test --extra dev"
)


def build(root, prose):
    for folder in ("docs", "notebooks", "scripts"):
        (root / folder).mkdir()
    for name in ("mkdocs.yml", "scripts/site_pages.py"):
        shutil.copy(ROOT / name, root / name)
    (root / "README.md").write_text(
        "# Home\n\n[Lesson](notebooks/00_a.ipynb#A-Title)", encoding="utf-8"
    )
    (root / "docs/setup.md").write_text("# Set-up\n\n## Trouble", encoding="utf-8")
    cell = new_code_cell(
        "print(reply)", outputs=[new_output("stream", text="<b>[x](gone.md)</b>")]
    )
    notebook = new_notebook(cells=[new_markdown_cell(f"# A Title\n\n{prose}"), cell])
    nbformat.write(notebook, root / "notebooks/00_a.ipynb")
    command = [sys.executable, "-m", "mkdocs", "build", "--strict"]
    return subprocess.run(
        command, cwd=root, env=isolated(), capture_output=True, encoding="utf-8"
    )


def test_a_lesson_becomes_a_page_with_its_outputs(tmp_path):
    result = build(
        tmp_path, "[Help](../docs/setup.md#trouble) and [source](../mkdocs.yml)"
    )
    assert result.returncode == 0, result.stderr
    page = (tmp_path / "site/notebooks/00_a.html").read_text(encoding="utf-8")
    assert (
        "&lt;b&gt;[x](gone.md)&lt;/b&gt;" in page
        and "../docs/setup.html#trouble" in page
    )
    assert (tmp_path / "site/mkdocs.yml").exists()


def test_broken_links_and_remote_pictures_fail_the_build(tmp_path):
    result = build(
        tmp_path,
        "[a](01_gone.ipynb) [b](../docs/setup.md#nowhere) ![c](https://example.test/c.png)",
    )
    assert result.returncode != 0
    assert all(
        cause in result.stderr
        for cause in ("01_gone", "#nowhere", "example.test/c.png")
    )
