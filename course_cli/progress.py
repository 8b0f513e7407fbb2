"""`react-course progress`."""

from __future__ import annotations

import itertools
import os
import time
from collections import defaultdict
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import click

from course_cli import lab
from course_cli.common import json_option, say

if TYPE_CHECKING:
    from course_cli.desk.progress import Standing


@dataclass
class Learner:
    name: str
    folder: Path
    exercises: list[Standing]
    solved: int = 0
    next: Standing | None = None
    last_saved: str = ""
    problem: str = ""  # why the folder could not be read


def names_of(folders: list[Path]) -> list[str]:
    """What tells the folders apart: /home/ada/react-course is ada."""
    columns = itertools.zip_longest(*(f.parts for f in folders), fillvalue="")
    differing = [column for column in columns if len(set(column)) > 1]
    parts = zip(*differing, strict=True)
    return [Path(*own).as_posix() for own in parts] or [folders[0].name]


def read_learner(name: str, folder: Path, course: dict[str, list[str]]) -> Learner:
    from course_cli.desk.cells import lessons_in
    from course_cli.desk.progress import SOLVED, standings, up_next

    try:
        os.listdir(folder)  # a search would hide why it finds nothing
        places = (folder, folder / lab.COPY, folder / "react-course")
        lessons = next(filter(None, map(lessons_in, places)), None)
        if not lessons:
            return Learner(name, folder, [], problem="it holds no lessons")
        exercises = standings(lessons[0].parent, course)
        saved = max(path.stat().st_mtime for path in lessons)
    except OSError as error:
        return Learner(name, folder, [], problem=str(error.strerror).lower())
    return Learner(
        name,
        folder,
        exercises,
        solved=sum(standing.state == SOLVED for standing in exercises),
        next=up_next(exercises),
        last_saved=time.strftime("%Y-%m-%d %H:%M", time.localtime(saved)),
    )


def aligned(rows: list[list[str]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]


def for_one(learner: Learner) -> list[str]:
    from course_cli.desk.progress import NOT_STARTED, SOLVED

    rows = []
    for lesson, group in itertools.groupby(learner.exercises, lambda s: s.lesson):
        own = list(group)
        solved = sum(standing.state == SOLVED for standing in own)
        begun = [s for s in own if s.state not in (SOLVED, NOT_STARTED)]
        notes = [f"{s.exercise}: {s.detail or s.state}" for s in begun] or [""]
        rows.append([lesson, f"{solved}/{len(own)}", notes[0]])
        rows += [["", "", note] for note in notes[1:]]
    total = f"Solved {learner.solved} of {len(learner.exercises)}."
    if learner.next:
        total += f" Next: {learner.next.exercise}, in {learner.next.lesson}.ipynb."
    return [*aligned(rows), "", total]


def for_class(learners: list[Learner]) -> list[str]:
    from course_cli.desk.progress import FAILING

    rows = [["Learner", "Solved", "Last saved", "Next"]]
    stuck = defaultdict(list)
    for learner in learners:
        if learner.problem:
            rows.append([learner.name, "", "", f"(not read: {learner.problem})"])
            continue
        solved = f"{learner.solved}/{len(learner.exercises)}"
        ahead = learner.next
        place = f"{ahead.lesson[:2]} {ahead.exercise}" if ahead else "(finished)"
        rows.append([learner.name, solved, learner.last_saved, place])
        for standing in learner.exercises:
            if standing.state == FAILING:
                exercise = f"{standing.lesson[:2]} {standing.exercise}"
                stuck[exercise].append(f"{learner.name} ({standing.detail})")
    lines = [*aligned(rows), "", "Stuck on:" if stuck else "No check is failing."]
    for exercise in sorted(stuck, key=lambda name: (-len(stuck[name]), name)):
        lines += [f"  {exercise}", *(f"    {who}" for who in stuck[exercise])]
    return lines


@click.command()
@click.argument("folders", metavar="[DIR]...", nargs=-1, type=Path)
@json_option
def progress(folders: tuple[Path, ...], as_json: bool) -> None:
    """Show which exercises are solved, and what is next.

    DIR is your own copy by default. Given several learners' folders, this shows who is
    stuck on what. It reads the saved notebooks, and runs none of their code.
    """
    from course_cli.desk.cells import exercises_of, lessons_in, parse
    from course_cli.desk.checkout import without_answers
    from course_lib.settings import CourseError

    course = {
        path.name: exercises_of(notebook)
        for path in lessons_in(lab.LESSONS)
        if (notebook := parse(without_answers(path)))
    }
    given = [folder.expanduser().resolve() for folder in folders]
    places = list(dict.fromkeys(given)) or [lab.default_folder()]
    learners = [
        read_learner(name, folder, course)
        for name, folder in zip(names_of(places), places, strict=True)
    ]
    if all(learner.problem for learner in learners):
        raise CourseError(
            f"Cannot read {places[0]}: {learners[0].problem}. "
            "Give the folder of a copy, or make one with `react-course lab`."
        )
    if as_json:
        say({"learners": [asdict(learner) for learner in learners]})
    elif len(learners) == 1:
        say("\n".join(for_one(learners[0])))
    else:
        say("\n".join(for_class(learners)))
