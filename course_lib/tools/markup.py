"""A web page, as headings, paragraphs and tables."""

import re
from collections.abc import Iterator
from typing import Any

from course_lib.settings import decode
from course_lib.tools.passages import Block, Heading, Table, as_text

HEADINGS = {"h1", "h2", "h3", "h4", "h5", "h6"}
PARAGRAPHS = {
    *("p", "div", "pre", "blockquote", "br", "hr", "address", "option", "title"),
    *("ul", "ol", "li", "dl", "dt", "table", "caption", "tr", "td", "th"),
    *("main", "section", "article", "header", "footer", "aside"),
    *("figure", "figcaption", "details", "summary", "fieldset", "legend"),
}
UNREAD = {"script", "style", "nav", "template", "del", "s", "strike"}
STRUCK_OUT = re.compile(r"text-decoration[^;]*line-through", re.IGNORECASE)


def read_html(data: bytes) -> Iterator[Block]:
    from bs4 import BeautifulSoup
    from bs4.dammit import EncodingDetector

    label = EncodingDetector.find_declared_encoding(data, is_html=True)
    text = decode(data, labelled=bool(label))
    page = BeautifulSoup(re.sub(r"^<\?xml.*?>", "", text), "lxml")
    if page.title and not page.h1:
        page.title.name = "h1"
    return _blocks(page)


def _blocks(root: Any) -> Iterator[Block]:
    """Walks with a list of its own: unclosed tags nest deeper than Python recurses."""
    from bs4 import NavigableString, Tag

    words: list[str] = []
    waiting = root.contents[::-1]
    while waiting:
        node = waiting.pop()
        if node is None:  # the end of a paragraph
            yield " ".join("".join(words).split())
            words = []
        elif type(node) in (str, NavigableString):  # not a comment or a doctype
            words.append(node)
        elif isinstance(node, Tag) and _is_read(node):
            if node.name in HEADINGS:
                waiting += [Heading(int(node.name[1]), _text(node)), None]
            elif node.name == "table" and _holds_data(node):
                waiting += [_table(node), None, *node("caption"), None]
            elif node.name in PARAGRAPHS:
                waiting += [None, *node.contents[::-1], None]
            else:
                before = {"dd": " ", "sup": "^"}.get(node.name, "")
                waiting += [*node.contents[::-1], before]
        elif isinstance(node, Heading | list):
            yield node
    yield " ".join("".join(words).split())


def _is_read(tag: Any) -> bool:
    return tag.name not in UNREAD and not STRUCK_OUT.search(tag.get("style", ""))


def _holds_data(table: Any) -> bool:
    """Old pages use tables for layout too."""
    return bool(table.td) and not table.find(["table", *HEADINGS])


def _text(tag: Any) -> str:
    return as_text(_blocks(tag))


def _table(table: Any) -> Table:
    rows: Table = []
    spans: dict[int, int] = {}  # for a column, the last row that its cell above covers
    for number, line in enumerate(filter(_is_read, table("tr"))):
        row: list[str] = []
        for cell in [*line(["td", "th"]), None]:
            while spans.get(len(row), -1) >= number and len(row) < len(rows[-1]):
                row.append(rows[-1][len(row)])
            if cell is not None:
                spans[len(row)] = number + _span(cell, "rowspan") - 1
                row.append(_text(cell) if _is_read(cell) else "")
                row += [""] * (_span(cell, "colspan") - 1)
        rows.append(row)
    return rows


def _span(cell: Any, name: str) -> int:
    value = cell.get(name, "")
    return int(value) if re.fullmatch(r"[1-9][0-9]?", value) else 1
