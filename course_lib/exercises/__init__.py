"""Checks, hints and solutions. Each `lessonNN.py` here declares the exercises of one lesson."""

import sys
import textwrap
from collections.abc import Callable
from typing import Any

from course_lib.exercises.grading import grade
from course_lib.exercises.registry import case, exercise, find, scenario, such_that
from course_lib.settings import CourseError

__all__ = ["case", "check", "exercise", "hint", "scenario", "solution", "such_that"]


class Listing(str):
    """Source code, which a notebook highlights. As Markdown, a long line would wrap in the middle of a word."""

    def _repr_mimebundle_(self, **_: object) -> dict[str, str]:
        from pygments import formatters, highlight, lexers

        formatter = formatters.HtmlFormatter(prestyles="white-space:pre;overflow-x:auto;padding:8px;background:none")
        return {"text/html": highlight(self, lexers.PythonLexer(), formatter), "text/plain": str(self)}


def check(answer: Callable[..., Any] | str, name: str = "") -> None:
    """Try your function on the exercise's cases. Pass `name` if your function is not named as the exercise is."""
    task = find(name or answer)
    function = getattr(sys.modules["__main__"], answer, None) if isinstance(answer, str) else answer
    if not callable(function):
        raise CourseError(f"There is no function {task.name} yet. Run the cell that defines it, then check again.")
    print(grade(function, task).message)


def hint(answer: Callable[..., Any] | str) -> None:
    """A nudge that does not give the code away."""
    print("\n".join(textwrap.fill(line, 100) for line in find(answer).hint.splitlines()))


def solution(answer: Callable[..., Any] | str) -> None:
    """One right answer. The tests put it through the same check."""
    from IPython.display import display

    display(Listing(find(answer).source))
