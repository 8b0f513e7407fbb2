"""Run a learner's function on an exercise's cases, and sum up in a few lines."""

import functools
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from course_lib.exercises.attempts import Failure, attempt
from course_lib.exercises.cases import Case, Function
from course_lib.exercises.registry import Exercise
from course_lib.exercises.source import has_placeholder, same_code
from course_lib.exercises.verdicts import State, Verdict


@dataclass(frozen=True)
class Grade:
    verdict: Verdict
    message: str

    @property
    def passed(self) -> bool:
        return self.verdict.state == "passed"


class Watched:
    """A function, and whether it has done anything yet but return None."""

    def __init__(self, function: Function) -> None:
        functools.update_wrapper(self, function)
        self.function = function
        self.idle = True

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        was_idle = self.idle
        self.idle = False  # and so it stays, if the call raises
        value = self.function(*args, **kwargs)
        self.idle = was_idle and value is None
        return value


def failures(
    function: Function, cases: Iterable[Case], exercise: Exercise
) -> Iterator[Failure]:
    """Each failure in turn. After an endless loop, no further case is tried."""
    for case in cases:
        if failure := attempt(function, case, exercise):
            yield failure
            if failure.endless:
                return


def graded(
    exercise: Exercise, state: State, passed: int, total: int, message: str
) -> Grade:
    summary = message.partition("\n")[0]
    return Grade(Verdict(exercise.name, state, passed, total, summary), message)


def grade_generated(function: Function, exercise: Exercise) -> Grade:
    """The grade of a function that has passed the written cases."""
    written = len(exercise.written)
    failure = next(failures(function, exercise.generated, exercise), None)
    if failure:
        # In the count, all the generated cases together are one more case.
        message = (
            f"{written} of {written + 1} cases pass.\n"
            f"The last tries {len(exercise.generated)} generated inputs. "
            f"This is the smallest that fails:\n{failure.report}"
        )
        return graded(exercise, "failing", written, written + 1, message)
    total = written + 1 if exercise.generated else written
    message = (
        f"All {total} cases pass. To compare with ours, run solution({exercise.name})."
    )
    return graded(exercise, "passed", total, total, message)


def grade(function: Function, exercise: Exercise) -> Grade:
    watched = Watched(function)
    failed = list(failures(watched, exercise.written, exercise))
    if not failed:
        return grade_generated(function, exercise)

    name = exercise.name
    total = len(exercise.written)
    if failed[-1].endless:  # some cases were not tried, so there is no count to give
        return graded(exercise, "failing", 0, total, failed[-1].report)

    passed = total - len(failed)
    message = f"{passed} of {total} cases pass.\n{failed[0].report}"
    if exercise.starter and same_code(function, exercise.starter):
        return graded(exercise, "not started", passed, total, message)
    if has_placeholder(function):
        if watched.idle:
            message = (
                f"Not started: {name} returns None. For a nudge, run hint({name})."
            )
            return graded(exercise, "not started", 0, total, message)
        message = f"Not finished: {name} still has a `...`. So far {message}"
    return graded(exercise, "failing", passed, total, message)
