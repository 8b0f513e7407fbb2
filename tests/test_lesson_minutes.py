"""Every count of minutes that we publish follows from the lessons themselves."""

import re
from datetime import datetime, timedelta
from itertools import pairwise

import nbformat
import pytest
from isolation import ROOT, lessons
from lesson_minutes import minutes
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

TEACHING = (ROOT / "docs/teaching.md").read_text(encoding="utf-8")


def plan(heading):
    """The rows of a plan: start, minutes, what is taught and what is left out."""
    section = TEACHING.split(f"\n## {heading}\n")[1].split("\n## ")[0]
    rows = re.findall(r"^\| (\d+:\d\d) \| (\d+) \|(.*)\|(.*)\|$", section, re.MULTILINE)
    return [
        (datetime.strptime(start, "%H:%M"), int(length), what, left_out)
        for start, length, what, left_out in rows
    ]


def test_the_formula_counts_words_code_panels_and_exercises(tmp_path):
    cells = [
        new_markdown_cell("word " * 2000),  # 10 minutes
        new_code_cell("x = 1\n\n" * 75),  # 5
        new_markdown_cell("## More\n> **Exercise: f (18 minutes).** Write\n> it."),
        new_code_cell("def f(): ...\ncheck(f)"),
        new_code_cell("x = 1\n" * 75, metadata={"tags": ["widget", "folded"]}),  # 2
        new_markdown_cell("## References\n" + "word " * 2000),
    ]
    nbformat.write(new_notebook(cells=cells), lesson := tmp_path / "a.ipynb")
    assert minutes(lesson) == 35
    assert minutes(lesson, ["f"]) == 20
    assert minutes(lesson, ["More"]) == 15
    with pytest.raises(ValueError, match="Less"):
        minutes(lesson, ["Less"])


@pytest.mark.parametrize("lesson", lessons(), ids=lambda path: path.stem)
def test_a_lesson_and_the_map_state_its_minutes(lesson):
    length = minutes(lesson)
    assert f"**About {length} minutes.**" in lesson.read_text(encoding="utf-8")
    if lesson != lessons()[0]:
        the_map = lessons()[0].read_text(encoding="utf-8")
        assert f"({lesson.name}) | {length} |" in the_map


@pytest.mark.parametrize(("heading", "hours"), [("Three hours", 3), ("A full day", 8)])
def test_a_plan_adds_up(heading, hours):
    rows = plan(heading)
    assert sum(length for _, length, _, _ in rows) == 60 * hours
    for (start, length, _, _), (next_start, *_) in pairwise(rows):
        assert start + timedelta(minutes=length) == next_start
    for _, length, what, left_out in rows:
        for name in re.findall(r"notebooks/(\w+\.ipynb)", what):
            names = re.findall(r"[“`](.+?)[”`]", left_out)
            assert length == minutes(ROOT / "notebooks" / name, names), name
