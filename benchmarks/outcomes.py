"""Writing per-question outcomes to benchmarks/results.

They hold no question's text, and an answer's only where the task is our own.
"""

import csv
from typing import Any

from course_lib.evaluation.results import Outcome
from course_lib.evaluation.stored import RESULTS
from course_lib.settings import CourseError

Row = dict[str, Any]


def row(outcome: Outcome, **more: Any) -> Row:
    run, question = outcome.run, outcome.question
    if outcome.broken:
        raise CourseError(f"Nothing was saved, as {question.id} broke: {run.error}")
    return {
        "id": question.id,
        "hops": question.hops,
        "correct": "" if outcome.correct is None else int(outcome.correct),
        "stop_reason": run.stop_reason,
        **vars(run.usage),
        **more,
    }


def read(benchmark: str) -> list[Row]:
    if not (path := RESULTS / f"{benchmark}.csv").exists():
        return []
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def save(benchmark: str, method: str, rows: list[Row]) -> None:
    """Replace one method's rows and keep the others'."""
    table = [entry for entry in read(benchmark) if entry["method"] != method]
    table += [{"method": method} | entry for entry in rows]
    table.sort(key=lambda entry: entry["method"])
    columns = list(dict.fromkeys(name for entry in table for name in entry))
    draft = RESULTS / f"{benchmark}.tmp"
    with draft.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, columns, lineterminator="\n")
        writer.writeheader()
        writer.writerows(table)
    draft.replace(draft.with_suffix(".csv"))
    right = sum(int(entry["correct"] or 0) for entry in rows)
    print(f"{benchmark}, {method}: {right}/{len(rows)}", flush=True)
