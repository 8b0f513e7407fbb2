"""How far a learner has come, read from the saved notebooks of their copy."""

from dataclasses import dataclass
from pathlib import Path

from nbformat import NotebookNode

from course_cli.desk.cells import is_exercise, is_learners, names_in, parse
from course_lib.exercises.verdicts import saved_verdicts

SOLVED = "solved"
FAILING = "failing"
UNCHECKED = "written, not checked"
NOT_STARTED = "not started"
UNREADABLE = "unreadable"


@dataclass(frozen=True)
class Standing:
    lesson: str
    exercise: str
    state: str
    detail: str = ""


def standings(folder: Path, course: dict[str, list[str]]) -> list[Standing]:
    """One for each exercise of `course`, which lists them by lesson."""
    found = []
    for lesson, exercises in course.items():
        path = folder / lesson
        notebook = parse(path.read_bytes()) if path.exists() else NotebookNode(cells=[])
        for name in exercises:
            state = state_of(name, notebook) if notebook else (UNREADABLE, "")
            found.append(Standing(path.stem, name, *state))
    return found


def state_of(exercise: str, notebook: NotebookNode) -> tuple[str, str]:
    """The check that ran last decides, wherever in the lesson it is."""
    in_order = sorted(notebook.cells, key=lambda c: c.get("execution_count") or 0)
    verdicts = [
        verdict
        for cell in in_order
        for verdict in saved_verdicts(cell.get("outputs", []))
        if verdict.exercise == exercise
    ]
    if verdicts and verdicts[-1].state == "passed":
        return SOLVED, ""
    if verdicts:
        return FAILING, f"{verdicts[-1].passed} of {verdicts[-1].total} cases pass"
    written = any(
        is_exercise(cell) and is_learners(cell) and exercise in names_in(cell)
        for cell in notebook.cells
    )
    return (UNCHECKED if written else NOT_STARTED), ""


def up_next(standings: list[Standing]) -> Standing | None:
    """The first open exercise of the furthest lesson begun, or after it, or before."""
    begun = [s.lesson for s in standings if s.state != NOT_STARTED]
    furthest = max(begun, default="")
    unsolved = [s for s in standings if s.state != SOLVED]
    ahead = [s for s in unsolved if s.lesson >= furthest]
    return next(iter(ahead or unsolved), None)
