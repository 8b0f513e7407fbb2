"""Results as rows, and as a file for a spreadsheet."""

import csv
import re
from dataclasses import asdict
from pathlib import Path
from typing import Any

from course_lib.evaluation.runner import Results

FORMULA = re.compile(r"[\t\r]|\s*(?!-\d+(?:\.\d+)?\Z)[-=+@＝＋－＠]")


def rows(results: Results) -> list[dict[str, Any]]:
    return [
        {
            "id": o.question.id,
            "question": o.question.text,
            "expected": o.question.answer,
            "answer": o.run.answer,
        }
        | {
            "correct": o.correct,
            "stop_reason": o.run.stop_reason,
            **asdict(o.run.usage),
        }
        | {"seconds": round(o.seconds, 2), "source": o.source}
        for o in results
    ]


def write_csv(results: Results, path: str | Path) -> None:
    """Text that a spreadsheet would run as a formula gets an apostrophe in front."""
    table = rows(results)
    with Path(path).open(
        "w", encoding="utf-8-sig", errors="replace", newline=""
    ) as file:
        writer = csv.writer(file, quoting=csv.QUOTE_ALL)
        writer.writerow(table[0])
        writer.writerows(
            [
                f"'{v}" if isinstance(v, str) and FORMULA.match(v) else v
                for v in row.values()
            ]
            for row in table
        )
