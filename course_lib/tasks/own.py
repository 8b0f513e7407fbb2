"""The learner's own questions, from CSV, TSV or JSON Lines, also as a spreadsheet saves them."""

import csv
import io
import json
import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path

from course_lib.settings import CourseError
from course_lib.tasks.question import Question

MAX_MEGABYTES = 20
NO_ANSWER = "(no answer)"
Rows = Iterator[tuple[int, str, str]]  # line number, question, answer


def read_questions(path: str | Path) -> list[Question]:
    """The file's questions, numbered from 1. A row that is in doubt stops the reading: none is dropped silently."""
    path = Path(path).expanduser()
    try:
        if path.stat().st_size > MAX_MEGABYTES * 10**6:
            raise CourseError(f"{path} is larger than {MAX_MEGABYTES} MB. Split it.")
        text = unicodedata.normalize(
            "NFC", path.read_text(encoding="utf-8-sig")
        ).replace("\xa0", " ")
    except OSError as error:
        raise CourseError(f"Cannot read {path}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise CourseError(
            f'{path} is not UTF-8 text. Save it again as "CSV UTF-8".'
        ) from None
    is_json = path.suffix.lower() in (
        ".jsonl",
        ".ndjson",
        ".json",
    ) or text.lstrip().startswith("{")
    questions: list[Question] = []
    try:
        for line, question, answer in (
            _json_rows(text) if is_json else _table_rows(text)
        ):
            if not question:
                raise ValueError(
                    f"line {line} has no question. Add one, or delete the row"
                )
            if not answer:
                raise ValueError(
                    f"line {line} has no answer. Add one, or write {NO_ANSWER} if there is none"
                )
            questions.append(
                Question(
                    str(len(questions) + 1),
                    question,
                    None if answer.lower() == NO_ANSWER else answer,
                )
            )
    except ValueError as error:
        raise CourseError(f"{path}: {error}.") from None
    if not questions:
        raise CourseError(f"{path} holds no questions.")
    return questions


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


def _json_rows(text: str) -> Rows:
    for line, source in enumerate(text.split("\n"), 1):
        if not source.strip():
            continue
        try:
            row = json.loads(source, parse_int=str, parse_float=str)
        except (ValueError, RecursionError):
            row = None
        if not isinstance(row, dict) or not (columns := _columns(list(row))):
            raise ValueError(
                f'line {line} is not one JSON object such as {{"question": "...", "answer": "..."}}'
            )
        question, answer = (list(row.values())[column] for column in columns)
        if not isinstance(question, str) or not isinstance(answer, str | None):
            raise ValueError(
                f"line {line} needs text or a number as its question and its answer"
            )
        yield line, question.strip(), NO_ANSWER if answer is None else answer.strip()


def _header(lines: list[str]) -> tuple[int, str, list[str], list[int]]:
    """The header's line number, separator, cells and columns. A title may stand above it."""
    for line, source in enumerate(lines[:50], 1):
        for separator in ",;\t|":
            cells = next(
                csv.reader(
                    [source[:10_000]], delimiter=separator, skipinitialspace=True
                )
            )
            if columns := _columns(cells):
                return line, separator, cells, columns
    raise ValueError(
        'no header with the columns "question" and "answer" is in the first 50 lines'
    )


def _table_rows(text: str) -> Rows:
    lines = io.StringIO(text).readlines()
    start, separator, header, columns = _header(lines)
    reader = csv.reader(
        lines[start:], delimiter=separator, skipinitialspace=True, strict=True
    )
    line = start + 1
    try:
        for row in reader:
            cells = [cell.strip() for cell in row] + [""] * (len(header) - len(row))
            if (
                any(cells) and _columns(cells) != columns
            ):  # neither empty nor the header again
                if any(cells[len(header) :]):
                    raise ValueError(
                        f"line {line} has more cells than the header. Put quotes round text with {separator!r}"
                    )
                question, answer = (cells[column] for column in columns)
                if separator == ";" and re.fullmatch(r"-?[1-9]\d{0,2},\d{3}", answer):
                    readings = (
                        f"{answer.replace(',', '')} or {answer.replace(',', '.')}"
                    )
                    raise ValueError(
                        f"on line {line}, {answer} could be {readings}. Write the one you mean"
                    )
                yield line, question, answer
            line = start + reader.line_num + 1
    except csv.Error as error:
        raise ValueError(
            f"line {line} is not valid CSV ({error}). Check its quotes"
        ) from None
