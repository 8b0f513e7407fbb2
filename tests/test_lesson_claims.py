"""A sentence that claims a difference, or none, must fit the interval on show.

The intervals are read from the stored outputs, which nbval keeps true. The lessons word
every such claim with "clear" or "clearly", so one that is not listed fails here too.
"""

import re
import tomllib
from pathlib import Path

import nbformat
import pytest
from isolation import lessons

LISTED = Path(__file__).with_name("lesson_claims.toml")
CLAIMS = tomllib.loads(LISTED.read_text(encoding="utf-8"))
INTERVAL = re.compile(r"\((?:95% interval )?([+-]\d+) to ([+-]\d+)[);]")
CLAIM = re.compile(r"\bclearly\b|\b(?:no|a|does) clear\b", re.IGNORECASE)
each_lesson = pytest.mark.parametrize("path", lessons(), ids=lambda path: path.stem)


def cells(path, kind):
    notebook = nbformat.read(path, as_version=4)
    return [cell for cell in notebook.cells if cell.cell_type == kind]


def sentences(path):
    text = " ".join(cell.source for cell in cells(path, "markdown"))
    return re.split(r"(?<=[.?]) ", " ".join(text.split()))


def verdicts(path):
    """Each paired interval, named by its row, or else by the line that made it."""
    for cell in cells(path, "code"):
        for output in cell.outputs:
            text = output.get("data", {}).get("text/plain", "")
            baseline = re.search(r"Points( against .+?)  ", text)
            for line in text.splitlines():
                if found := INTERVAL.search(line):
                    label, *others = line.split("  ")
                    name = label if others else cell.source.splitlines()[-1]
                    name += baseline[1] if baseline else ""
                    yield name, verdict(*map(int, found.groups()))


def verdict(low, high):
    if low > 0:
        return "better"
    return "worse" if high < 0 else "unclear"


@each_lesson
def test_each_claim_fits_its_interval(path):
    shown, prose = list(verdicts(path)), " ".join(sentences(path))
    for words, pairs in CLAIMS.get(path.stem[:2], {}).items():
        assert words in prose, "The lesson no longer says this."
        for pair, claimed in pairs.items():
            found = {verdict for name, verdict in shown if name == pair}
            assert found == {claimed}, f"{words!r} rests on {pair!r}"


@each_lesson
def test_each_claim_is_listed(path):
    listed = CLAIMS.get(path.stem[:2], {})
    unlisted = [
        sentence
        for sentence in filter(CLAIM.search, sentences(path))
        if not any(words in sentence for words in listed)
    ]
    assert unlisted == [], f"Add these to {LISTED.name}."
