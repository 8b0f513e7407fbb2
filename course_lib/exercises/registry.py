"""How an exercise is declared, and found again by its name."""

import importlib
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from random import Random
from typing import Any, TypeVar

from course_lib.exercises.cases import OURS, Case, Function, same
from course_lib.exercises.source import as_typed
from course_lib.settings import CourseError

Solution = TypeVar("Solution", bound=Function)
Cases = Sequence[Case] | Callable[[], Sequence[Case]]

DRAWS = 300  # of generated cases; some come out alike


@dataclass(frozen=True)
class Exercise:
    name: str
    solution: Function
    hint: str
    cases: Cases  # a function, if they are slow to build
    generate: Callable[[Random], Case] | None = None  # draws one more case
    agree: Callable[[Any, Any], bool] = same  # is (got, expected) right?
    starter: Function | None = None  # the faulty code that the learner is to mend

    @cached_property
    def source(self) -> str:
        return as_typed(self.solution)

    @cached_property
    def written(self) -> Sequence[Case]:
        return self.cases() if callable(self.cases) else self.cases

    @cached_property
    def generated(self) -> Sequence[Case]:
        """The same cases every time, smallest first."""
        if self.generate is None:
            return []
        random = Random(0)
        drawn = [self.generate(random) for _ in range(DRAWS)]
        distinct = {case.label: case for case in drawn}.values()
        return [
            replace(case, expect=case.play(self.solution))
            if case.expect is OURS
            else case
            for case in sorted(distinct, key=lambda case: len(case.label))
        ]


EXERCISES: dict[str, Exercise] = {}


def exercise(hint: str, cases: Cases, **more: Any) -> Callable[[Solution], Solution]:
    """Declare the function below as the solution of the exercise of that name.

    The arguments are the fields of `Exercise`.
    """

    def register(solution: Solution) -> Solution:
        name = solution.__name__
        EXERCISES[name] = Exercise(name, solution, hint, cases, **more)
        return solution

    return register


def lesson_files() -> list[Path]:
    return sorted(Path(__file__).parent.glob("lesson*.py"))


def find(answer: Function | str) -> Exercise:
    """The exercise that a function answers. Only its own lesson is imported."""
    if isinstance(answer, str):
        name = answer
    else:
        name = getattr(answer, "__name__", type(answer).__name__)
    definition = re.compile(rf"^def {re.escape(name)}\(", re.MULTILINE)
    for path in lesson_files():
        if name in EXERCISES:
            break
        if definition.search(path.read_text(encoding="utf-8")):
            importlib.import_module(f"{__package__}.{path.stem}")
    if name not in EXERCISES:
        raise CourseError(
            f"No exercise is called {name!r}. Pass the function itself, without "
            "calling it, and keep the name that the exercise gave it."
        )
    return EXERCISES[name]
