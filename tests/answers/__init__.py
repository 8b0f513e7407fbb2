"""Answers to the exercises, as a learner might write them from a statement alone.

They are model-written. Every right one must pass its check. Every wrong one must
fail, with a message that holds the words `told`, which point to its mistake.
"""

import importlib
import pkgutil
from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Answer:
    exercise: str
    function: Callable
    told: str | None  # None for a right answer

    def __str__(self):
        return f"{self.exercise}-{self.function.__name__}"


_ANSWERS = []


def wrong(exercise, told):
    def register(function):
        _ANSWERS.append(Answer(exercise, function, told))
        return function

    return register


def right(exercise):
    return wrong(exercise, told=None)


def all_answers():
    for module in pkgutil.iter_modules(__path__):
        importlib.import_module(f"{__name__}.{module.name}")
    return list(_ANSWERS)
