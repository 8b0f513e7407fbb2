"""Word, PowerPoint, Excel and their kin, as headings, paragraphs and table rows.

anydoc does the reading, on this computer. We take the words that a person would read.
"""

import io
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from typing import Any

from course_lib.settings import CourseError
from course_lib.tools.passages import Block, Heading, Table, as_text

MAX_UNPACKED_MB = 100
SUFFIXES = {
    *(".doc", ".docx", ".docm", ".odt", ".rtf", ".epub"),
    *(".ppt", ".pptx", ".pptm", ".ppsx", ".odp"),
    *(".xls", ".xlsx", ".xlsm", ".xlsb", ".ods"),
}


def read_office(data: bytes, suffix: str) -> list[Block]:
    import anydoc

    try:
        if zipfile.is_zipfile(io.BytesIO(data)):
            data = _repacked(data)
    except (zipfile.BadZipFile, zlib.error, SyntaxError, RuntimeError, EOFError):
        raise CourseError("it is damaged or locked with a password") from None
    # People rename files, so the content has the first word.
    kind = anydoc.format_from_bytes(data) or anydoc.format_from_extension(suffix)
    try:
        document = anydoc.to_document(data, kind)
    except anydoc.EncryptedError:
        raise CourseError("it is locked with a password") from None
    except anydoc.ResourceLimitError:
        raise CourseError("it is too large or too deeply nested to read") from None
    except anydoc.ConvertError:
        raise CourseError("it is damaged") from None
    blocks = list(_blocks(document.blocks))
    if document.notes:
        blocks.append(Heading(1, "Notes"))
    for note in document.notes:
        blocks += [f"(note {note.id})", *_blocks(note.blocks)]
    return blocks


def _repacked(data: bytes) -> bytes:
    """The same file, with what anydoc would misread put right."""
    output = io.BytesIO()
    with (
        zipfile.ZipFile(io.BytesIO(data)) as source,
        zipfile.ZipFile(output, "w") as target,
    ):
        size = sum(member.file_size for member in source.infolist())
        if size > MAX_UNPACKED_MB * 10**6:
            raise CourseError(f"it unpacks to more than {MAX_UNPACKED_MB} MB")
        for name in source.namelist():
            part = source.read(name)
            marks = (b"superscript", b"baseline=", b"hidden=", b"vanish")
            if name.endswith(".xml") and any(mark in part for mark in marks):
                part = _corrected(part)
            target.writestr(name, part)
    return output.getvalue()


def _corrected(xml: bytes) -> bytes:
    from lxml import etree

    root = etree.fromstring(xml, etree.XMLParser(resolve_entities=False))
    # A row that a filter hides is still part of the data.
    for line in root.iter("{*}row", "{*}col"):
        line.attrib.pop("hidden", None)
    for run in root.iter("{*}r"):
        style, text = run.find("{*}rPr"), run.find("{*}t")
        if style is None or text is None or not text.text:
            continue
        hidden = style.find("{*}vanish")
        if hidden is not None and not {"0", "false"} & set(hidden.values()):
            text.text = ""
        elif _is_raised(style) and text.text[0] in "0123456789-−":
            text.text = f"^{text.text}"  # or 10³ would read as 103
    return etree.tostring(root)


def _is_raised(style: Any) -> bool:
    in_word = any("superscript" in setting.values() for setting in style)
    in_powerpoint = style.get("baseline", "0")[:1] not in "0-"
    return in_word or in_powerpoint


def _blocks(blocks: Iterable[Any]) -> Iterator[Block]:
    for block in blocks:
        match block.kind:
            case "heading":
                yield Heading(block.level, _words(block.content))
            case "paragraph":
                yield _words(block.content)
            case "code_block" | "math":
                yield block.text
            case "block_quote":
                yield from _blocks(block.blocks)
            case "list":
                yield from _items(block.list)
            case "table":
                yield _table(block.table.grid)


def _items(listing: Any) -> Iterator[Block]:
    for number, item in enumerate(listing.items, listing.start):
        marker = f"{number}." if listing.marker == "decimal" else "-"
        yield item.marker_label or marker
        yield from _blocks(item.blocks)


def _table(grid: list[list[Any]]) -> Table:
    rows: Table = []
    for slots in grid:
        row = []
        for column, slot in enumerate(slots):
            if slot.cell:
                row.append(as_text(_blocks(slot.cell.blocks)))
            elif slot.origin_col == column:  # merged with the cell above
                row.append(rows[-1][column])
            else:
                row.append("")
        rows.append(row)
    return rows


def _words(inlines: Iterable[Any]) -> str:
    parts = []
    for inline in inlines:
        match inline.kind:
            case "text" if not (inline.style and inline.style.strike):
                parts.append(inline.text)
            case "math":
                parts.append(f" {inline.text} ")
            case "link":
                parts.append(_words(inline.content))
            case "note_ref":
                parts.append(f" (note {inline.note_id})")
            case "checkbox":
                parts.append("[x] " if inline.checked else "[ ] ")
            case "line_break":
                parts.append("\n")
    return "".join(parts)
