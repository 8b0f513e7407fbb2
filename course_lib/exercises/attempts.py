"""Try a learner's function on one case, and put what went wrong into words."""

import inspect
import io
import linecache
import traceback
from contextlib import redirect_stdout
from dataclasses import dataclass

from course_lib.exercises.cases import Case, ChangedArgument, Function, Mistake
from course_lib.exercises.registry import Exercise
from course_lib.exercises.tracing import Endless, watch

WHY_NOT_CHANGE = "The caller still needs that as it was, so work on a copy."


@dataclass(frozen=True)
class Failure:
    report: str  # the input, what came of it, and why that matters
    endless: bool


def clip(text: str) -> str:
    return text if len(text) <= 600 else f"{text[:400]} … {text[-150:]}"


def learners_line(error: BaseException, namespace: object) -> str:
    """The last line of the learner's own that led to an exception, if any did."""
    lines = [
        linecache.getline(frame.f_code.co_filename, number).strip()
        for frame, number in traceback.walk_tb(error.__traceback__)
        if frame.f_globals is namespace
    ]
    return f"\n    at your line: {lines[-1]}" if lines and lines[-1] else ""


def explain(error: BaseException, namespace: object) -> str:
    if isinstance(error, Mistake):
        return clip(str(error))
    place = learners_line(error, namespace)
    if isinstance(error, Endless):
        return f"{error}{place}"
    return f"raised {type(error).__name__}: {clip(str(error))}{place}"


def judge(function: Function, case: Case, exercise: Exercise) -> None:
    """Raise a `Mistake`, or the learner's own exception, unless the case passes."""
    if isinstance(case.expect, type) and issubclass(case.expect, Exception):
        try:
            got = case.play(function)
        except case.expect:
            return
        wanted = f"it to raise {case.expect.__name__}"
    else:
        got = case.play(function)
        if exercise.agree(got, case.expect):
            return
        wanted = repr(case.expect)
    raise Mistake(f"returned {clip(repr(got))}; expected {wanted}.")


def attempt(function: Function, case: Case, exercise: Exercise) -> Failure | None:
    namespace = getattr(inspect.unwrap(function), "__globals__", None)
    printed = io.StringIO()
    slips: list[BaseException] = []
    try:
        with redirect_stdout(printed), watch(namespace, slips):
            judge(function, case, exercise)
    except (Exception, Endless, SystemExit) as error:
        label = case.label.replace("{name}", exercise.name, 1)
        lines = [clip(label), explain(error, namespace)]
        if slips and slips[0] is not error:
            lines.append(f"An except hid that it {explain(slips[0], namespace)}")
        if printed.getvalue():
            lines += ["It printed:", clip(printed.getvalue().rstrip())]
        lines.append(WHY_NOT_CHANGE if isinstance(error, ChangedArgument) else case.why)
        return Failure("\n".join(lines).rstrip(), isinstance(error, Endless))
    return None
