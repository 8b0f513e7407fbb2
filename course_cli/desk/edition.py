"""The files of a fresh copy: lessons with no outputs, their samples, and the docs."""

from pathlib import Path

from course_cli.desk.cells import LESSON, clear, lessons_in, parse, seal, serialise
from course_cli.desk.checkout import without_answers
from course_cli.desk.links import place_of, relink
from course_lib.settings import CourseError


def edition(lessons: Path) -> dict[str, bytes]:
    """Each file's content, by its path in the copy."""
    if not lessons_in(lessons):
        raise CourseError(f"{lessons} holds no lessons. Install the course again.")
    files = read_sources(lessons)
    return {place_of(path): for_learner(path, files) for path in files}


def read_sources(lessons: Path) -> dict[str, bytes]:
    """Each file's content, by its path in the repository."""
    files = {}
    for path in sorted(lessons.rglob("*")):
        name = path.relative_to(lessons)
        hidden = any(part.startswith((".", "__pycache__")) for part in name.parts)
        if path.is_file() and not hidden:
            read = without_answers if LESSON.fullmatch(str(name)) else Path.read_bytes
            files[f"notebooks/{name.as_posix()}"] = read(path)
    for path in sorted(lessons.parent.glob("docs/[!.]*.*")):
        files[f"docs/{path.name}"] = path.read_bytes()
    return files


def for_learner(path: str, files: dict[str, bytes]) -> bytes:
    if path.startswith("docs/") and path.endswith(".md"):
        return relink(files[path].decode(), path, files).encode()
    if not LESSON.fullmatch(place_of(path)):
        return files[path]
    if not (notebook := parse(files[path])):
        raise CourseError(f"The course's {path} is damaged. Get the course again.")
    for cell in notebook.cells:
        clear(cell)
        if cell.cell_type == "markdown":
            cell.source = relink(cell.source, path, files)
    seal(notebook.cells)
    return serialise(notebook)
