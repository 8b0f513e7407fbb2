"""Reading a lesson, and telling the learner's cells from the course's.

A cell of the course has the hash of its source as its id. Editors keep a cell's id, so
a cell whose id is not that hash is one that the learner changed or added.
"""

import hashlib
import json
import re
from pathlib import Path

import nbformat
from nbformat import NotebookNode

LESSON = re.compile(r"\d\d_\w+\.ipynb")
CHECKED = re.compile(r"""^check\( \s* ["']? (\w+)""", re.MULTILINE | re.VERBOSE)
DEFINED = re.compile(r"^def (\w+)", re.MULTILINE)


def lessons_in(folder: Path) -> list[Path]:
    return sorted(p for p in folder.glob("*.ipynb") if LESSON.fullmatch(p.name))


def parse(content: bytes) -> NotebookNode | None:
    """None if this is not a notebook, as after a merge conflict."""
    try:
        notebook = nbformat.v4.to_notebook(json.loads(content))
        whole = all(isinstance(cell.source, str) for cell in notebook.cells)
    except (ValueError, AttributeError, TypeError):
        return None
    return notebook if whole else None


def serialise(notebook: NotebookNode) -> bytes:
    return f"{nbformat.v4.writes(notebook)}\n".encode()


def id_for(source: str) -> str:
    return hashlib.sha256(source.encode()).hexdigest()[:8]


def seal(cells: list[NotebookNode]) -> None:
    """Mark these cells as the course's."""
    seen: list[str] = []
    for cell in cells:
        digest = id_for(cell.source)
        cell.id = f"{digest}-{seen.count(digest)}" if digest in seen else digest
        seen.append(digest)


def is_learners(cell: NotebookNode) -> bool:
    sealed = cell.get("id", "").startswith(id_for(cell.source))
    return not sealed and bool(cell.source.strip())


def is_exercise(cell: NotebookNode) -> bool:
    return "exercise" in cell.metadata.get("tags", [])


def has_answers(notebook: NotebookNode) -> bool:
    return any(is_exercise(cell) and is_learners(cell) for cell in notebook.cells)


def names_in(cell: NotebookNode) -> list[str]:
    """The functions that a cell checks, and then those that it defines."""
    if cell.cell_type != "code":
        return []
    return CHECKED.findall(cell.source) + DEFINED.findall(cell.source)


def exercises_of(notebook: NotebookNode) -> list[str]:
    """The exercises of a lesson that nobody has worked in."""
    return [
        name
        for cell in filter(is_exercise, notebook.cells)
        for name in names_in(cell)[:1]
    ]


def clear(cell: NotebookNode) -> None:
    if cell.cell_type == "code":
        cell.outputs = []
        cell.execution_count = None
