"""A case: one use of a learner's function, and what should come of it."""

import copy
import inspect
import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

Function = Callable[..., Any]

OURS: Any = object()  # as an expectation: whatever the solution gives


class Mistake(Exception):
    """What a case found wrong. Its text follows the case's label, as one sentence."""


def require(condition: object, otherwise: str) -> None:
    if not condition:
        raise Mistake(otherwise)


@dataclass(frozen=True, repr=False)
class such_that:
    """An expectation that many values meet, such as "a list of two"."""

    description: str
    holds: Callable[[Any], object]

    def __repr__(self) -> str:
        return self.description


NO_MISTAKE = such_that("no mistake", lambda _: True)


@dataclass(frozen=True)
class Case:
    """`play(function)` returns the value to judge, or raises a `Mistake`."""

    label: str  # the input, as the learner reads it; {name} is the function's name
    play: Callable[[Function], Any]
    expect: Any = OURS  # or a value, a `such_that`, or the class of an exception
    why: str = ""  # what the case is about, in words that lead to the fix


def scenario(
    label: str, play: Callable[[Function], Any], *, expect: Any = NO_MISTAKE, why: str
) -> Case:
    """A case with a set-up of its own."""
    return Case(label, play, expect, why)


def case(*arguments: Any, expect: Any = OURS, why: str = "") -> Case:
    """One call, which must leave its arguments as they were."""
    shown = ", ".join(
        value.__name__ if inspect.isroutine(value) else repr(value)
        for value in arguments
    )
    return Case(
        f"{{name}}({shown})",
        lambda function: call_on_copies(function, *arguments),
        expect,
        why,
    )


class ChangedArgument(Mistake):
    """A mistake that has its own reason, whatever the case was about."""


def call_on_copies(function: Function, *arguments: Any) -> Any:
    """Call the function, and object if it changes what it was given."""
    copies = [copy.deepcopy(argument) for argument in arguments]
    result = function(*copies)
    for before, after in zip(arguments, copies, strict=True):
        if before != after:
            now = repr(after)
            how = f"to {now}" if len(now) < 200 else "or something inside it"
            kind = type(before).__name__
            raise ChangedArgument(f"changed the {kind} that it was given, {how}.")
    return result


def same(got: Any, expected: Any) -> bool:
    """Equality that overlooks rounding, and a list given for a tuple."""
    if isinstance(expected, such_that):
        try:
            return bool(expected.holds(got))
        except Exception:  # a value of the wrong shape is not the one expected
            return False
    if isinstance(expected, list | tuple) and isinstance(got, list | tuple):
        return len(got) == len(expected) and all(map(same, got, expected))
    if isinstance(expected, dict) and isinstance(got, dict):
        if got.keys() != expected.keys():
            return False
        return all(same(got[key], expected[key]) for key in expected)
    if isinstance(expected, float) and isinstance(got, int | float):
        return math.isclose(got, expected, abs_tol=1e-9)
    return bool(got == expected)
