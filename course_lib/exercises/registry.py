"""How an exercise is declared, and found again by its name."""

import ast
import copy
import importlib
import inspect
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from course_lib.settings import CourseError

Function = Callable[..., Any]
Solution = TypeVar("Solution", bound=Function)


@dataclass(frozen=True, repr=False)
class such_that:
    """An expectation that many values meet: `such_that("a list of two", lambda got: len(got) == 2)`."""

    description: str
    holds: Callable[[Any], object]

    def __repr__(self) -> str:
        return self.description


@dataclass(frozen=True)
class Case:
    label: (
        str  # the input, as the learner reads it; {name} stands for the function's name
    )
    play: Callable[
        [Function], Any
    ]  # uses the learner's function, and returns the value to judge
    expect: Any  # a value, a `such_that`, or the class of an exception
    why: str


def case(*args: Any, expect: Any, why: str, **kwargs: Any) -> Case:
    """One call of the learner's function, on its own copy of the arguments."""

    def written(value: Any) -> str:
        return value.__name__ if inspect.isroutine(value) else repr(value)

    shown = ", ".join(
        [
            *map(written, args),
            *(f"{key}={written(value)}" for key, value in kwargs.items()),
        ]
    )
    return Case(
        f"{{name}}({shown})",
        lambda answer: answer(*copy.deepcopy(args), **copy.deepcopy(kwargs)),
        expect,
        why,
    )


def scenario(
    label: str, play: Callable[[Function], Any], *, expect: Any = ..., why: str
) -> Case:
    """A case with a set-up of its own. `play(function)` returns the value to judge, or asserts with a message."""
    return Case(
        label,
        play,
        such_that("no error", lambda _: True) if expect is ... else expect,
        why,
    )


@dataclass(frozen=True)
class Exercise:
    name: str
    solution: Function
    hint: str
    cases: Callable[[], Sequence[Case]]
    wrong: Sequence[Function]

    @property
    def source(self) -> str:
        """The solution as a learner would type it: no declaration above it, and no type hints to import names for."""
        text = inspect.getsource(self.solution)
        lines, tree = text.splitlines(), ast.parse(text)
        functions = [
            node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef)
        ]
        for node in sorted(functions, key=lambda node: -node.lineno):
            if node.returns:
                for argument in ast.walk(node.args):
                    if isinstance(argument, ast.arg):
                        argument.annotation = None
                header = (
                    f"{' ' * node.col_offset}def {node.name}({ast.unparse(node.args)}):"
                )
                lines[node.lineno - 1 : node.returns.end_lineno] = [header]
        return "\n".join(lines[tree.body[0].lineno - 1 :])


EXERCISES: dict[str, Exercise] = {}


def exercise(
    hint: str,
    cases: Sequence[Case] | Callable[[], Sequence[Case]],
    wrong: Sequence[Function],
) -> Callable[[Solution], Solution]:
    """Declare the function below as the solution of the exercise of that name.

    `cases` may be a function, if they are slow to build. `wrong` holds plausible answers that the cases must catch.
    """

    def register(solution: Solution) -> Solution:
        name = solution.__name__
        EXERCISES[name] = Exercise(
            name, solution, hint, cases if callable(cases) else lambda: cases, wrong
        )
        return solution

    return register


def lesson_files() -> list[Path]:
    return sorted(Path(__file__).parent.glob("lesson*.py"))


def find(answer: Function | str) -> Exercise:
    """The exercise that a function answers. Only a lesson that defines that name is imported."""
    name = (
        answer
        if isinstance(answer, str)
        else getattr(answer, "__name__", type(answer).__name__)
    )
    for path in lesson_files():
        if name not in EXERCISES and re.search(
            rf"^def {re.escape(name)}\(", path.read_text(encoding="utf-8"), re.M
        ):
            importlib.import_module(f"{__package__}.{path.stem}")
    if name not in EXERCISES:
        raise CourseError(
            f"No exercise is called {name!r}. Pass the function itself, without calling it, "
            "and keep the name that the exercise gave it."
        )
    return EXERCISES[name]
