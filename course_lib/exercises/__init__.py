"""Checks, hints and solutions. Each `lessonNN.py` here declares the exercises of one lesson."""

import sys
import textwrap
from collections.abc import Callable
from typing import Any

from course_lib.exercises.grading import grade
from course_lib.exercises.registry import case, exercise, find, scenario, such_that
from course_lib.settings import CourseError

__all__ = ["case", "check", "exercise", "hint", "scenario", "solution", "such_that"]


def say(text: str) -> None:
    """Print in short lines, because JupyterLab would break a long one in the middle of a word."""
    for line in text.splitlines():
        indent = line[: len(line) - len(line.lstrip())]
        print(
            textwrap.fill(
                line,
                88,
                subsequent_indent=indent,
                break_on_hyphens=False,
                break_long_words=False,
            )
        )


def check(answer: Callable[..., Any] | str, name: str = "") -> None:
    """Try your function on the exercise's cases. Pass `name` if your function is not named as the exercise is."""
    task = find(name or answer)
    function = (
        getattr(sys.modules["__main__"], answer, None)
        if isinstance(answer, str)
        else answer
    )
    if not callable(function):
        raise CourseError(
            f"There is no function {task.name} yet. Run the cell that defines it, then check again."
        )
    say(grade(function, task).message)


def hint(answer: Callable[..., Any] | str) -> None:
    """A nudge that does not give the code away."""
    say(find(answer).hint)


def solution(answer: Callable[..., Any] | str) -> None:
    """One right answer. The tests put it through the same check."""
    from IPython.display import display

    from course_lib.display.code import listing

    display(listing(find(answer).source))
