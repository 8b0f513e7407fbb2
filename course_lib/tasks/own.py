"""The learner's own questions, from a spreadsheet, CSV, TSV, JSON or JSON Lines."""

import csv
import io
import json
import re
import unicodedata
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from course_lib.settings import CourseError, decode
from course_lib.tasks.question import Question
from course_lib.tools.office import read_office
from course_lib.tools.passages import Table

MAX_MEGABYTES = 20
HEADER_LINES = 50  # how far down the header may stand
NO_ANSWER = "(no answer)"
NO_HEADER = (
    'no header with the columns "question" and "answer" '
    f"is in the first {HEADER_LINES} lines"
)
FORMULA_ERROR = re.compile(r"#(N/A|(DIV/0|NULL|NUM|REF|SPILL|VALUE)!|NAME\?)")
Rows = Iterator[tuple[str, str, str]]  # where it stands, question, answer


def read_questions(path: str | Path) -> list[Question]:
    """The file's questions, numbered from 1.

    A row that is in doubt stops the reading: none is dropped silently.
    """
    path = Path(path).expanduser()
    try:
        questions = [
            _question(number, *row) for number, row in enumerate(_rows(path), 1)
        ]
    except OSError as error:
        raise CourseError(f"Cannot read {path}: {error.strerror}.") from None
    except UnicodeError:
        raise CourseError(
            f'{path} is not text. Save it again as .xlsx or "CSV UTF-8".'
        ) from None
    except (ValueError, CourseError) as error:
        raise CourseError(f"{path}: {error}.") from None
    if not questions:
        raise CourseError(f"{path} holds no questions.")
    return questions


def _rows(path: Path) -> Rows:
    if path.stat().st_size > MAX_MEGABYTES * 10**6:
        raise ValueError(f"it is larger than {MAX_MEGABYTES} MB. Split it")
    data = path.read_bytes()
    if zipfile.is_zipfile(io.BytesIO(data)) or path.suffix.lower() == ".xlsx":
        return _workbook_rows(data)
    text = decode(data)
    is_json = path.suffix.lower() in (".jsonl", ".ndjson", ".json")
    if re.match(r"\s*\[\s*[{\]]", text):
        return _array_rows(text)
    if is_json or text.lstrip().startswith("{"):
        return _json_lines_rows(text)
    return _csv_rows(text)


def _tidy(text: str) -> str:
    return unicodedata.normalize("NFC", text).replace("\xa0", " ").strip()


def _question(number: int, place: str, question: str, answer: str) -> Question:
    question, answer = _tidy(question), _tidy(answer)
    if not question:
        raise ValueError(f"{place} has no question. Add one, or delete the row")
    if not answer:
        raise ValueError(
            f"{place} has no answer. Add one, or write {NO_ANSWER} if there is none"
        )
    if FORMULA_ERROR.fullmatch(answer):
        raise ValueError(f"{place} has a formula's error, {answer}, as its answer")
    gold = None if answer.lower() == NO_ANSWER else answer
    return Question(str(number), question, gold)


def _columns(names: list[str]) -> list[int] | None:
    """Where the question and the answer stand, if these names include both."""
    names = [name.strip().lower().removesuffix("s") for name in names]
    if "question" not in names or "answer" not in names:
        return None
    if names.count("question") + names.count("answer") > 2:
        raise ValueError(
            "there is more than one question or answer column. Rename the others"
        )
    return [names.index("question"), names.index("answer")]


def _is_data(cells: list[str], columns: list[int]) -> bool:
    """Neither an empty row nor the header again."""
    return any(cell.strip() for cell in cells) and _columns(cells) != columns


def _workbook_rows(data: bytes) -> Rows:
    """Every sheet that has the header, with each cell as the spreadsheet shows it."""
    blocks = read_office(data, ".xlsx")
    sheets = [block for block in blocks if isinstance(block, list)]
    if not any(_columns(cells) for sheet in sheets for cells in sheet[:HEADER_LINES]):
        raise ValueError(NO_HEADER)
    for sheet in sheets:
        yield from _sheet_rows(sheet)


def _sheet_rows(sheet: Table) -> Rows:
    for start, header in enumerate(sheet[:HEADER_LINES], 1):
        if columns := _columns(header):
            for number, cells in enumerate(sheet[start:], 1):
                if _is_data(cells, columns):
                    question, answer = (cells[column] for column in columns)
                    words = " ".join(filter(None, cells))[:40]
                    yield f"row {number} below the header ({words})", question, answer
            return


def _parse_json(text: str) -> Any:
    """Numbers stay as they were written."""
    return json.loads(text, parse_int=str, parse_float=str)


def _array_rows(text: str) -> Rows:
    try:
        items = _parse_json(text)
    except (ValueError, RecursionError) as error:
        raise ValueError(f"it is not valid JSON ({error})") from None
    for number, item in enumerate(items, 1):
        yield _json_row(f"item {number}", item)


def _json_lines_rows(text: str) -> Rows:
    for line, source in enumerate(text.split("\n"), 1):
        if not source.strip():
            continue
        try:
            item = _parse_json(source)
        except (ValueError, RecursionError):
            item = None
        yield _json_row(f"line {line}", item)


def _json_row(place: str, item: Any) -> tuple[str, str, str]:
    if not isinstance(item, dict) or not (columns := _columns(list(item))):
        example = '{"question": "...", "answer": "..."}'
        raise ValueError(f"{place} is not one JSON object such as {example}")
    question, answer = (list(item.values())[column] for column in columns)
    if not isinstance(question, str) or not isinstance(answer, str | None):
        raise ValueError(
            f"{place} needs text or a number as its question and its answer"
        )
    return place, question, NO_ANSWER if answer is None else answer


def _csv_header(lines: list[str]) -> tuple[int, str, list[str], list[int]]:
    """The header's line, separator, cells and columns. A title may stand above it."""
    for line, source in enumerate(lines[:HEADER_LINES], 1):
        for separator in ",;\t|":
            start = [source[:10_000]]
            cells = next(csv.reader(start, delimiter=separator, skipinitialspace=True))
            if columns := _columns(cells):
                return line, separator, cells, columns
    raise ValueError(NO_HEADER)


def _csv_rows(text: str) -> Rows:
    lines = io.StringIO(text).readlines()
    start, separator, header, columns = _csv_header(lines)
    reader = csv.reader(
        lines[start:], delimiter=separator, skipinitialspace=True, strict=True
    )
    line = start + 1
    try:
        for row in reader:
            cells = [cell.strip() for cell in row]
            cells += [""] * (len(header) - len(row))
            if _is_data(cells, columns):
                if any(cells[len(header) :]):
                    raise ValueError(
                        f"line {line} has more cells than the header. "
                        f"Put quotes round text with {separator!r}"
                    )
                question, answer = (cells[column] for column in columns)
                if separator == ";":
                    _check_decimal_comma(answer, line)
                yield f"line {line}", question, answer
            line = start + reader.line_num + 1
    except csv.Error as error:
        raise ValueError(
            f"line {line} is not valid CSV ({error}). Check its quotes"
        ) from None


def _check_decimal_comma(answer: str, line: int) -> None:
    """Spreadsheets separate with semicolons where the comma is the decimal sign."""
    if re.fullmatch(r"-?[1-9]\d{0,2},\d{3}", answer):
        whole, decimal = answer.replace(",", ""), answer.replace(",", ".")
        raise ValueError(
            f"on line {line}, {answer} could be {whole} or {decimal}. "
            "Write the one you mean"
        )
