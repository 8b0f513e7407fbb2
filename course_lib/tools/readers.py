"""Turn a Markdown, text, HTML, PDF or Word file into sections, each with its page or heading."""

import re
import zipfile
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

from course_lib.settings import CourseError

MAX_UNPACKED_MB = 100
HEADINGS = ["h1", "h2", "h3", "h4", "h5", "h6"]
BLOCKS = "p div li dt tr pre section article blockquote table title br hr header footer aside figcaption option".split()
Sections = Iterator[tuple[str, str]]  # page or heading, text


def _by_heading(markdown: str) -> Sections:
    heading, body, fenced = "", list[str](), False
    for line in markdown.split("\n"):
        fenced ^= line.lstrip().startswith(("```", "~~~"))
        if fenced or not re.match(r"#{1,6}\s", line):
            body.append(line)
            continue
        if any(map(str.strip, body)):
            yield heading, "\n".join(body)
            body = []
        else:  # a heading with nothing under it opens the next section's text
            body = [heading, ""]
        heading = re.sub(r"^#+| #+ *$", "", line).strip()
    yield heading, "\n".join(body).strip() or heading


def _html(path: Path) -> Sections:
    from bs4 import BeautifulSoup, NavigableString, Tag

    page = BeautifulSoup(path.read_bytes(), "lxml")
    for tag in page(["script", "style", "nav", "template", "del", "s"]):
        tag.clear()
    parts = []
    for node in page.descendants:
        if (
            isinstance(before := node.previous_sibling, Tag)
            and before.name in BLOCKS + HEADINGS
        ):
            parts.append("\n\n")
        if isinstance(node, Tag):
            marks = {"td": " | ", "th": " | ", "dd": " ", "sup": "^"}
            parts.append(
                "\n\n# "
                if node.name in HEADINGS
                else "\n\n "
                if node.name in BLOCKS
                else marks.get(node.name, "")
            )
        elif type(node) is NavigableString:  # not a comment or a doctype
            parts.append(re.sub(r"\s+", " ", node))
    return _by_heading("".join(parts))


def _pdf(path: Path) -> Sections:
    import pypdfium2

    with closing(pypdfium2.PdfDocument(path)) as pdf:
        for number, page in enumerate(pdf, 1):
            text = page.get_textpage().get_text_bounded()
            page.close()
            yield (
                f"page {number}",
                re.sub("[\0\x02\ufffe]", "", text),
            )  # PDFium's marks for a word split over lines


def _word(path: Path) -> Sections:
    import docx
    from docx.table import Table
    from lxml.etree import strip_tags

    with zipfile.ZipFile(path) as archive:
        if (
            sum(member.file_size for member in archive.infolist())
            > MAX_UNPACKED_MB * 10**6
        ):
            raise CourseError(f"it unpacks to more than {MAX_UNPACKED_MB} MB")
    document = docx.Document(str(path))
    # python-docx passes over what these enclose: tracked insertions, form controls and fields.
    strip_tags(
        document.element,
        "{*}ins",
        "{*}moveTo",
        "{*}sdt",
        "{*}sdtContent",
        "{*}fldSimple",
        "{*}smartTag",
    )
    headings = {
        style.style_id
        for style in document.styles
        if (style.name or "").startswith(("Heading", "Title"))
    }

    def lines(container: Any) -> Iterator[str]:
        for block in container.iter_inner_content():
            if isinstance(block, Table):
                yield from (
                    "| " + " | ".join(" ".join(lines(cell)) for cell in row.cells)
                    for row in block.rows
                )
            else:  # block.style would search all the styles again for each paragraph
                yield ("# " if block._p.style in headings else " ") + " ".join(
                    block.text.split()
                )

    return _by_heading("\n\n".join(lines(document)))


READERS: dict[str, Callable[[Path], Sections]] = {
    **dict.fromkeys(
        [".md", ".markdown"],
        lambda path: _by_heading(path.read_text(encoding="utf-8-sig")),
    ),
    **dict.fromkeys(
        [".txt", ".text", ".rst"],
        lambda path: iter([("", path.read_text(encoding="utf-8-sig"))]),
    ),
    **dict.fromkeys([".html", ".htm", ".xhtml"], _html),
    ".pdf": _pdf,
    ".docx": _word,
}
