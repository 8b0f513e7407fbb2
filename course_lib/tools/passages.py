"""Cut a document into short passages, each under all the headings that lead to it."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from course_lib.tools.pages import sentences

PASSAGE_WORDS = 80
PASSAGE_CHARACTERS = 1000
HEADING_CHARACTERS = 80


class Heading(NamedTuple):
    level: int  # 1 is the outermost; 0 is a page, which is a place and not a subject
    text: str


Table = list[list[str]]
Block = Heading | Table | str  # what a reader makes of a file


class Passage(NamedTuple):
    headings: tuple[Heading, ...]
    text: str


def as_text(blocks: Iterable[Block]) -> str:
    parts = []
    for block in blocks:
        if isinstance(block, list):
            parts += [cell for row in block for cell in row]
        else:
            parts.append(block.text if isinstance(block, Heading) else block)
    return " ".join(" ".join(parts).split())


def passages(blocks: Iterable[Block]) -> Iterator[Passage]:
    for headings, body in _sections(blocks):
        for words in _packed(body):
            text = unicodedata.normalize("NFC", " ".join(words))
            for start in range(0, len(text), PASSAGE_CHARACTERS):
                yield Passage(headings, text[start : start + PASSAGE_CHARACTERS])


def _sections(
    blocks: Iterable[Block],
) -> Iterator[tuple[tuple[Heading, ...], list[Table | str]]]:
    headings: tuple[Heading, ...] = ()
    body: list[Table | str] = []
    for block in blocks:
        if not isinstance(block, Heading):
            if isinstance(block, list) or block.strip():
                body.append(block)
        elif title := unicodedata.normalize("NFC", as_text([block])):
            parents = tuple(above for above in headings if above.level < block.level)
            if body or parents != headings:
                # A heading with nothing at all under it is its own text.
                yield headings, body or [headings[-1].text]
            headings = (*parents, Heading(block.level, title[:HEADING_CHARACTERS]))
            body = [title] if len(title) > HEADING_CHARACTERS else []
    yield headings, body or [heading.text for heading in headings[-1:]]


def _packed(body: list[Table | str]) -> Iterator[list[str]]:
    """Whole sentences and rows. Only one that is too long for a passage is cut."""
    words: list[str] = []
    for block in body:
        for header, unit in _units(block):
            room = PASSAGE_WORDS - len(header)
            for start in range(0, len(unit), room):
                piece = unit[start : start + room]
                if len(words) + len(piece) > PASSAGE_WORDS:
                    yield words
                    words = list(header)
                words += piece
    yield words


def _units(block: Table | str) -> Iterator[tuple[list[str], list[str]]]:
    """The words of each sentence or row, after those that must open its passage."""
    if isinstance(block, str):
        for item in re.split(r"\n[ \t]*\n|\n(?=[ \t]*[-*|])", block):
            for sentence in sentences(item):
                yield [], sentence.split()
        return
    # The first row with several cells names the columns. A title may stand above it.
    header: list[str] | None = None
    for row in block:
        if filled := sum(bool(cell.strip()) for cell in row):
            words = f"| {' | '.join(row)} |".split()
            yield header or [], words
            if header is None and filled > 1:
                header = words if len(words) <= PASSAGE_WORDS // 2 else []
