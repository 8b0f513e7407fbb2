"""The benchmarks' outcomes for each question, which ship with the course."""

import csv
import json
import re
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from course_lib.settings import CourseError

NUMBER = re.compile(r"-?(0|[1-9]\d*)(\.\d+)?")
PACKAGE = Path(__file__).parents[1]
RESULTS = (
    PACKAGE / "results"
    if (PACKAGE / "results").is_dir()
    else PACKAGE.parent / "benchmarks" / "results"
)


def stored(benchmark: str) -> dict[str, list[Any]]:
    """Each method's rows, with columns as attributes. `rate` and `paired` take them."""
    if not (path := RESULTS / f"{benchmark}.csv").exists():
        known = ", ".join(sorted(file.stem for file in RESULTS.glob("*.csv")))
        raise CourseError(
            f"There are no stored outcomes named {benchmark!r}. There are: {known}."
        )
    methods: dict[str, list[Any]] = {}
    with path.open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file):
            values = {
                name: json.loads(text) if NUMBER.fullmatch(text) else text
                for name, text in row.items()
            }
            if row.get("correct") == "":  # undecided
                values["correct"] = None
            outcome = SimpleNamespace(
                **values, question=row["id"], source="SmolLM3-3B, stored outcomes"
            )
            methods.setdefault(row["method"], []).append(outcome)
    return methods
