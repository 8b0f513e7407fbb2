"""Results as rows, and as a file for a spreadsheet."""

import csv
import io
import re
import shutil
from dataclasses import asdict
from pathlib import Path
from typing import Any
from uuid import uuid4

from course_lib.evaluation.results import Results
from course_lib.settings import CourseError

FORMULA = re.compile(
    r"""[\t\r]
      | \s* (?!-\d+(?:\.\d+)?\Z)    # a negative number is no formula
        [-=+@＝＋－＠]""",
    re.VERBOSE,
)


def rows(results: Results) -> list[dict[str, Any]]:
    return [
        {
            "id": outcome.question.id,
            "question": outcome.question.text,
            "expected": outcome.question.answer,
            "answer": outcome.run.answer,
            "correct": outcome.correct,
            "stop_reason": outcome.run.stop_reason,
            **asdict(outcome.run.usage),
            "seconds": round(outcome.seconds, 2),
            "source": outcome.source,
            "verdict": outcome.verdict,
            "judge": outcome.judge,
            "error": outcome.run.error,
        }
        for outcome in results
    ]


def as_text(value: Any) -> Any:
    """Text that a spreadsheet would run as a formula gets an apostrophe in front."""
    return f"'{value}" if isinstance(value, str) and FORMULA.match(value) else value


def write_csv(results: Results, path: str | Path) -> None:
    table = rows(results)
    text = io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_ALL)
    writer.writerow(table[0] if table else [])
    writer.writerows(map(as_text, row.values()) for row in table)
    try:
        replace(Path(path), text.getvalue().encode("utf-8-sig", errors="replace"))
    except OSError as error:
        raise CourseError(f"Cannot write {path}: {error.strerror}.") from None


def replace(path: Path, content: bytes) -> None:
    """Write a file in one step, so that a failure leaves the earlier one as it was."""
    if path.exists() and not path.is_file():  # such as /dev/stdout
        path.write_bytes(content)
        return
    path = path.resolve()
    draft = path.with_name(f".{uuid4().hex}.part")
    try:
        draft.write_bytes(content)
        if path.exists():
            path.open("ab").close()  # a file that is read-only is not ours to replace
            shutil.copymode(path, draft)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
