"""How long each lesson takes, by the formula in docs/teaching.md.

python scripts/lesson_minutes.py lists each lesson's sections and exercises.
"""

import math
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path

import nbformat
from isolation import lessons
from nbformat import NotebookNode

WORDS_A_MINUTE = 200
LINES_A_MINUTE = 15
MINUTES_FOR_AN_OUTPUT = 0.25
MINUTES_FOR_A_PANEL = 2

HEADING = re.compile(r"^#{2,3} (.+)$", re.MULTILINE)
STATEMENT = re.compile(r"^> \*\*Exercise.*?\((\d+) minutes\).*(?:\n>.*)*", re.MULTILINE)
FENCE = re.compile(r"^```.*?^```", re.MULTILINE | re.DOTALL)
FUNCTION = re.compile(r"^def (\w+)", re.MULTILINE)
TRIAL = re.compile(r"^(?:try|score)_yours\(\s*(\w+)", re.MULTILINE)


@dataclass(frozen=True)
class Part:
    section: str
    minutes: float
    exercise: str = ""  # the exercise that it belongs to, if any


def parts(lesson: Path) -> Iterator[Part]:
    section = "Opening"
    stated = 0  # the minutes of the exercise whose cell comes next
    for cell in nbformat.read(lesson, as_version=4).cells:
        if cell.cell_type == "markdown":
            stated = sum(map(int, STATEMENT.findall(cell.source)))
            prose = STATEMENT.sub("", FENCE.sub("", cell.source))
            first, *rest = HEADING.split(prose)
            yield reading(section, first)
            for section, text in zip(rest[::2], rest[1::2], strict=True):
                yield reading(section, text)
        elif stated:
            names = re.findall(r"^check\((\w+)\)", cell.source, re.MULTILINE)
            yield Part(section, stated, (names or FUNCTION.findall(cell.source))[0])
            stated = 0
        else:
            tried = TRIAL.findall(cell.source)
            yield Part(section, running(cell), tried[0] if tried else "")


def reading(section: str, text: str) -> Part:
    words = 0 if section == "References" else len(re.findall(r"\w\S*", text))
    return Part(section, words / WORDS_A_MINUTE)


def running(cell: NotebookNode) -> float:
    tags = cell.metadata.get("tags", [])
    lines = [line for line in cell.source.splitlines() if line.strip()]
    code = 0 if "folded" in tags else len(lines) / LINES_A_MINUTE
    if "widget" in tags:
        return code + MINUTES_FOR_A_PANEL
    return code + (MINUTES_FOR_AN_OUTPUT if cell.outputs else 0)


def minutes(lesson: Path, leave_out: Collection[str] = ()) -> int:
    """To the next five. `leave_out` names sections and exercises."""
    found = list(parts(lesson))
    known = {name for part in found for name in (part.section, part.exercise)}
    if unknown := set(leave_out) - known:
        raise ValueError(f"{lesson.name} has no section or exercise {unknown}.")
    total = sum(
        part.minutes
        for part in found
        if part.section not in leave_out and part.exercise not in leave_out
    )
    return 5 * math.ceil(total / 5)


def main() -> None:
    for lesson in lessons():
        print(f"{lesson.stem}: {minutes(lesson)} minutes")
        totals: dict[str, float] = {}
        for part in parts(lesson):
            name = f"  exercise {part.exercise}" if part.exercise else part.section
            totals[name] = totals.get(name, 0) + part.minutes
        for name, total in totals.items():
            print(f"  {total:5.1f}  {name}")


if __name__ == "__main__":
    main()
