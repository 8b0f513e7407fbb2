"""Run a learner's function on an exercise's cases, and say what happened in a few lines."""

import functools
import inspect
import io
import math
import re
import sys
import time
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from dataclasses import dataclass
from types import FrameType
from typing import Any

from course_lib.exercises.registry import Case, Exercise, Function, such_that

PATIENCE = 2.0  # seconds that a function may go on looping
FREE_LAPS = 50  # the clock starts after this many, so that a slow import is not taken for a loop


@dataclass(frozen=True)
class Grade:
    passed: bool
    message: str


class Endless(BaseException):
    """Not an Exception, so that the `except Exception` in a learner's agent loop lets it through."""


@contextmanager
def loop_guard(namespace: object) -> Iterator[None]:
    """Stop a loop in the learner's code that will not end. Tracing does this on every platform; signals do not."""
    laps, deadline = 0, math.inf

    def enter(frame: FrameType, *_: object) -> Any:
        previous = frame.f_lasti  # a generator resumes part-way

        def step(frame: FrameType, event: str, _: object) -> Any:
            nonlocal laps, deadline, previous
            if event == "line":
                if frame.f_lasti <= previous:  # a jump back, to the top of a loop
                    laps += 1
                    if laps == FREE_LAPS:
                        deadline = time.monotonic() + PATIENCE
                    if time.monotonic() > deadline:
                        raise Endless
                previous = frame.f_lasti
            return step

        return step if frame.f_globals is namespace else None

    outer = sys.gettrace()
    sys.settrace(enter)
    try:
        yield
    finally:
        sys.settrace(outer)


def same(got: Any, expected: Any) -> bool:
    """Equality that overlooks rounding, and a list given for a tuple."""
    if isinstance(expected, such_that):
        try:
            return bool(expected.holds(got))
        except Exception:  # a value of the wrong shape is simply not the one expected
            return False
    if isinstance(expected, list | tuple) and isinstance(got, list | tuple):
        return len(got) == len(expected) and all(map(same, got, expected))
    if isinstance(expected, dict) and isinstance(got, dict):
        return got.keys() == expected.keys() and all(
            same(got[key], expected[key]) for key in expected
        )
    if isinstance(expected, float) and isinstance(got, int | float):
        return math.isclose(got, expected, abs_tol=1e-9)
    return bool(got == expected)


def clip(text: str) -> str:
    return text if len(text) <= 600 else f"{text[:400]} … {text[-150:]}"


def explain(error: BaseException, namespace: object) -> str:
    """An exception in a line, with the learner's own line that led to it."""
    frames = zip(
        traceback.walk_tb(error.__traceback__),
        traceback.extract_tb(error.__traceback__),
        strict=True,
    )
    lines = [
        summary.line for (frame, _), summary in frames if frame.f_globals is namespace
    ]
    place = f"\n    at your line: {lines[-1]}" if lines and lines[-1] else ""
    if isinstance(error, Endless):
        return (
            f"was still looping after {PATIENCE:g} seconds, so it was stopped.{place}"
        )
    if isinstance(error, AssertionError) and str(error) and not lines:
        return clip(str(error))  # a scenario's own verdict
    return f"raised {type(error).__name__}: {clip(str(error))}{place}"


def attempt(function: Function, case: Case, namespace: object) -> tuple[str, bool]:
    """What is wrong with the function on one case, if anything, and whether it had to be stopped."""
    raises = isinstance(case.expect, type) and issubclass(case.expect, Exception)
    printed, endless = io.StringIO(), False
    try:
        with redirect_stdout(printed), loop_guard(namespace):
            got = case.play(function)
        wanted = (
            f"it to raise {case.expect.__name__}" if raises else clip(repr(case.expect))
        )
        problem = (
            ""
            if same(got, case.expect)
            else f"returned {clip(repr(got))}; expected {wanted}."
        )
    except (Exception, Endless, SystemExit) as error:
        problem = (
            ""
            if raises and isinstance(error, case.expect)
            else explain(error, namespace)
        )
        endless = isinstance(error, Endless)
    if problem and printed.getvalue():
        problem += f"\nIt printed:\n{clip(printed.getvalue().rstrip())}"
    return problem, endless


def has_placeholder(function: Function) -> bool:
    try:
        return bool(
            re.search(
                r"(^|[=:]|return)\s*\.\.\.\s*(#.*)?$", inspect.getsource(function), re.M
            )
        )
    except (OSError, TypeError):  # typed at a prompt, or not a plain function
        return False


def grade(function: Function, exercise: Exercise) -> Grade:
    name, cases = exercise.name, exercise.cases()
    namespace = getattr(inspect.unwrap(function), "__globals__", None)
    only_none = True

    @functools.wraps(function)
    def watched(*args: Any, **kwargs: Any) -> Any:
        nonlocal only_none
        so_far, only_none = only_none, False  # stays False if the call raises
        value = function(*args, **kwargs)
        only_none = so_far and value is None
        return value

    failures, endless = [], False
    for case in cases:
        problem, endless = attempt(watched, case, namespace)
        if problem:
            failures.append(
                f"{clip(case.label.replace('{name}', name, 1))}\n{problem}\n{case.why}"
            )
        if endless:
            return Grade(False, failures[-1])
    if not failures:
        return Grade(
            True,
            f"All {len(cases)} cases pass. To compare with ours, run solution({name}).",
        )
    report = f"{len(cases) - len(failures)} of {len(cases)} cases pass.\n{failures[0]}"
    if not has_placeholder(function):
        return Grade(False, report)
    if only_none:
        return Grade(
            False, f"Not started: {name} returns None. For a nudge, run hint({name})."
        )
    return Grade(
        False,
        f"Not started, or not finished: {name} still has a `...`. So far {report}",
    )
