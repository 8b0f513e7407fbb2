"""Turn a file into headings, paragraphs and tables, whatever its format."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from itertools import islice
from pathlib import Path

from course_lib.settings import decode
from course_lib.tools.markup import read_html
from course_lib.tools.office import SUFFIXES, read_office
from course_lib.tools.passages import Block, Heading, Table

MARKDOWN = (".md", ".markdown", ".mdx", ".qmd", ".rmd")
PROSE = ("", ".txt", ".text", ".rst")
HASH_HEADING = re.compile(r" {0,3}(#{1,6})\s+(.*)")
FENCE = re.compile(r"\s*(`{3,}(?=[^`]*$)|~{3,})")
UNDERLINE = re.compile(r"([=\-~^*+#])\1{2,}\s*")
TABLE_RULE = re.compile(r"(?=.*\|)(?=.*-)[ :|-]+")  # |---|--:|
STRUCK_OUT = re.compile(r"(`[^`]*`)|~~[^\s~][^~]*~~")  # but not in `code`


def read_blocks(path: Path) -> Iterator[Block]:
    suffix = path.suffix.lower()
    if suffix == ".pdf":
        return _pdf(path)
    if suffix in SUFFIXES:
        return iter(read_office(path.read_bytes(), suffix))
    if suffix in (".html", ".htm", ".xhtml"):
        return read_html(path.read_bytes())
    text = decode(path.read_bytes())
    if suffix in (".csv", ".tsv"):
        return iter([_csv(text)])
    if suffix in MARKDOWN:
        return _markdown(text)
    if suffix in PROSE:
        return _underlined(text, levels=[])
    return iter(text.split("\n"))  # source code: a line is a paragraph


def _pdf(path: Path) -> Iterator[Block]:
    import pypdfium2

    with closing(pypdfium2.PdfDocument(path)) as pdf:
        for number, page in enumerate(pdf, 1):
            text = page.get_textpage().get_text_bounded()
            page.close()
            # These are PDFium's marks for a word split over two lines.
            text = re.sub("[\0\x02\ufffe]", "", text)
            if text.strip():
                yield Heading(0, f"page {number}")
                yield text


def _csv(text: str) -> Table:
    """The separator is the one that gives the most rows of one width.

    The comma loses a tie, since it also stands in numbers and titles.
    """
    text = re.sub(r"^sep=.\n", "", text)  # a hint for Excel

    def rows(separator: str) -> Iterator[list[str]]:
        return csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)

    def even_rows(separator: str) -> int:
        widths = Counter(len(row) for row in islice(rows(separator), 100))
        return max((count for width, count in widths.items() if width > 1), default=0)

    return list(rows(max("\t;|,", key=even_rows)))


def _markdown(text: str) -> Iterator[Block]:
    prose: list[str] = []
    fence = ""

    def flush() -> Iterator[Block]:
        yield from _underlined("\n".join(prose), levels=["=", "-"])
        prose.clear()

    for line in text.split("\n"):
        mark = FENCE.match(line)
        if fence:
            yield line
            if mark and mark[1].startswith(fence):
                fence = ""
        elif mark:
            yield from flush()
            yield line
            fence = mark[1]
        else:
            line = STRUCK_OUT.sub(r"\1", line)
            if heading := HASH_HEADING.fullmatch(line):
                yield from flush()
                title = re.sub(r" #+$", "", heading[2].rstrip())
                yield Heading(len(heading[1]), title)
            else:
                prose.append(line)
    yield from flush()


def _underlined(text: str, levels: list[str]) -> Iterator[Block]:
    """Paragraphs, tables drawn with bars, and headings marked by a line under them.

    `levels` holds the styles of line met so far, the outermost first.
    """
    for paragraph in re.split(r"\n\s*\n", text):
        lines = paragraph.strip("\n").split("\n")
        overlined = len(lines) == 3 and lines[0] == lines[2]
        first = 1 if overlined else 0
        if len(lines) > first + 1 and UNDERLINE.fullmatch(lines[first + 1]):
            style = lines[first + 1][0] * (first + 1)
            if style not in levels:
                levels.append(style)
            yield Heading(levels.index(style) + 1, lines[first])
            lines = lines[first + 2 :]
        if len(lines) > 1 and TABLE_RULE.fullmatch(lines[1]):
            del lines[1]
            yield [line.strip().strip("|").split("|") for line in lines]
        else:
            yield "\n".join(lines)
