"""Checks, hints and solutions. Each `lessonNN.py` declares one lesson's exercises."""

import sys
import textwrap

from course_lib.exercises.cases import Function, case, require, scenario, such_that
from course_lib.exercises.grading import Grade, grade
from course_lib.exercises.registry import exercise, find
from course_lib.exercises.verdicts import save
from course_lib.settings import CourseError

__all__ = [
    "case",
    "check",
    "exercise",
    "hint",
    "passes",
    "require",
    "scenario",
    "solution",
    "such_that",
]

WIDTH = 80


def say(text: str) -> None:
    """Print in short lines, because JupyterLab breaks a long one in mid-word."""
    for line in text.splitlines():
        wrapped = textwrap.fill(
            line,
            WIDTH,
            subsequent_indent=line.removesuffix(line.lstrip()),
            break_on_hyphens=False,
            break_long_words=False,
        )
        print(wrapped)


def grade_of(answer: Function | str, name: str) -> Grade:
    task = find(name or answer)
    function: object = answer
    if isinstance(answer, str):
        function = getattr(sys.modules["__main__"], answer, None)
    if not callable(function):
        raise CourseError(
            f"There is no function {task.name} yet. "
            "Run the cell that defines it, then check again."
        )
    return grade(function, task)


def check(answer: Function | str, name: str = "") -> None:
    """Try your function on the exercise's cases.

    Pass the exercise's `name` if your function has another.
    """
    result = grade_of(answer, name)
    say(result.message)
    save(result.verdict)


def passes(answer: Function | str, name: str = "") -> bool:
    """Whether `check` would pass your function. Nothing is printed."""
    return grade_of(answer, name).passed


def hint(answer: Function | str) -> None:
    """A nudge that does not give the code away."""
    say(find(answer).hint)


def solution(answer: Function | str) -> None:
    """One right answer. The tests put it through the same check."""
    from IPython.display import display

    from course_lib.display.code import listing

    display(listing(find(answer).source))
