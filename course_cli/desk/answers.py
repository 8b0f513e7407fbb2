"""Carrying what a learner wrote in old lessons into new ones."""

import copy
import itertools
import re
import uuid
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell

from course_cli.desk.cells import (
    LESSON,
    clear,
    id_for,
    is_exercise,
    is_learners,
    names_in,
    parse,
)
from course_lib.exercises.verdicts import saved_verdicts

Cells = list[NotebookNode]
HEADING = """## From your earlier copy

You wrote or changed these cells, and the new lesson has no place for them."""


def passages(notebook: NotebookNode) -> Iterator[Cells]:
    """Each unbroken stretch of the learner's cells, with at most one exercise in it."""
    written = [cell for cell in notebook.cells if cell.source.strip()]
    if all(map(is_learners, written)):
        # An editor replaced every id, so only the exercises can be told apart.
        yield from ([cell] for cell in written if is_exercise(cell))
        return
    for mine, stretch in itertools.groupby(written, is_learners):
        if mine:
            yield from split_at_exercises(stretch)


def split_at_exercises(cells: Iterable[NotebookNode]) -> Iterator[Cells]:
    passage: Cells = []
    current: set[str] = set()
    for cell in cells:
        if is_exercise(cell) and (names := set(names_in(cell))):
            if current and not current & names:
                yield passage
                passage = []
            current = names
        passage.append(cell)
    yield passage


class Work:
    """A learner's cells: `answers` by exercise, and `others` by lesson."""

    def __init__(
        self, home: Mapping[str, str], files: Iterable[tuple[str, bytes]]
    ) -> None:
        """`home` gives the new lesson of each exercise. `files` are the old ones."""
        self.home = home
        self.answers: dict[str, Cells] = {}
        self.others: dict[str, Cells] = defaultdict(list)
        for name, content in files:
            if LESSON.fullmatch(name) and (notebook := parse(content)):
                self.gather(name, notebook)

    def lessons(self) -> set[str]:
        """The new lessons that get some of this work."""
        noted = {lesson for lesson, cells in self.others.items() if cells}
        return noted | {self.home[exercise] for exercise in self.answers}

    def gather(self, lesson: str, notebook: NotebookNode) -> None:
        """Take the learner's cells. Of two answers, the one gathered first stands."""
        found: dict[str, Cells] = defaultdict(list)
        for passage in passages(notebook):
            found[self.exercise_in(passage)] += passage
        for name, cells in found.items():
            if name and name not in self.answers:
                self.answers[name] = cells
                continue
            placed = {cell.source for cell in self.answers.get(name, [])}
            self.others[lesson] += [c for c in cells if c.source not in placed]

    def exercise_in(self, passage: Cells) -> str:
        tagged = list(filter(is_exercise, passage))
        names = (name for cell in tagged or passage for name in names_in(cell))
        return next((name for name in names if name in self.home), "")

    def put_into(self, lesson: str, fresh: NotebookNode) -> None:
        cells: Cells = []
        for cell in fresh.cells:
            name = self.exercise_in([cell]) if is_exercise(cell) else ""
            answer = self.answers.get(name, [])
            if not any(map(is_exercise, answer)):
                cells.append(cell)
            cells += map(carried, answer)
        if others := self.others[lesson]:
            cells.append(new_markdown_cell(HEADING, id=id_for(HEADING)))
            texts = dict.fromkeys(map(as_text, others))
            cells += [new_markdown_cell(text, id=new_id()) for text in texts]
        fresh.cells = cells


def new_id() -> str:
    return str(uuid.uuid4())


def carried(cell: NotebookNode) -> NotebookNode:
    """The cell as it was, but not yet run. A check's verdict stays, for `progress`."""
    cell = copy.deepcopy(cell)
    cell.id = new_id()
    if saved_verdicts(cell.get("outputs", [])):
        cell.execution_count = None
    else:
        clear(cell)
    return cell


def as_text(cell: NotebookNode) -> str:
    """Code becomes Markdown, since it might not run in the new lesson."""
    if cell.cell_type == "markdown":
        return cell.source
    fence = "```" + max(re.findall(r"`+", cell.source), key=len, default="")
    return f"{fence}python\n{cell.source}\n{fence}"
