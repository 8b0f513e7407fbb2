"""Writing per-question outcomes to benchmarks/results. No text of a question or a reply goes there."""

import csv
from typing import Any

from course_lib.evaluation.runner import Outcome
from course_lib.evaluation.stored import RESULTS
from course_lib.settings import CourseError


def row(outcome: Outcome, **more: Any) -> dict[str, Any]:
    run, question = outcome.run, outcome.question
    if run.stop_reason == "model_error":
        raise CourseError(
            f"{question.id} failed for want of a model, so nothing was saved: {run.error}"
        )
    fields = {
        "id": question.id,
        "hops": question.hops,
        "correct": int(outcome.correct),
        "stop_reason": run.stop_reason,
    }
    return fields | vars(run.usage) | more


def save(benchmark: str, method: str, rows: list[dict[str, Any]]) -> None:
    """Replace one method's rows and keep the others'."""
    path = RESULTS / f"{benchmark}.csv"
    old = (
        list(csv.DictReader(path.read_text(encoding="utf-8").splitlines()))
        if path.exists()
        else []
    )
    table = [entry for entry in old if entry["method"] != method] + [
        {"method": method} | entry for entry in rows
    ]
    with (draft := path.with_suffix(".tmp")).open(
        "w", encoding="utf-8", newline=""
    ) as file:
        writer = csv.DictWriter(
            file,
            list({name: 0 for entry in table for name in entry}),
            lineterminator="\n",
        )
        writer.writeheader()
        writer.writerows(sorted(table, key=lambda entry: entry["method"]))
    draft.replace(path)
    print(
        f"{benchmark}, {method}: {sum(entry['correct'] for entry in rows)}/{len(rows)}",
        flush=True,
    )
