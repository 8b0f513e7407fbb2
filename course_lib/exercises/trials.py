"""Put a learner's function to work on the reference model's real replies."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from langchain_core.messages import BaseMessage
from langchain_core.runnables import Runnable

from course_lib.agents.run import Run
from course_lib.display import View, compare, note
from course_lib.evaluation.runner import Outcome, Results, evaluate
from course_lib.exercises.attempts import explain
from course_lib.exercises.cases import Function
from course_lib.exercises.source import has_placeholder
from course_lib.models.transports import ReplayMiss

# Each miss searches all the recordings for the nearest one, which is slow.
MAX_MISSES = 3


@dataclass
class Tap:
    """A model that keeps its replies, for a loop that returns only the answer."""

    model: Runnable
    replies: list[BaseMessage] = field(default_factory=list)

    def invoke(self, messages: Any, **options: Any) -> BaseMessage:
        reply = self.model.invoke(messages, **options)
        self.replies.append(reply)
        return reply


def try_yours(function: Function, experiment: Callable[[], View]) -> View:
    """Show an experiment that uses `function`, or say why it cannot run yet."""
    name = function.__name__
    if has_placeholder(function):
        return note(f"Not started. Write {name} above, then run this cell again.")
    try:
        return experiment()
    except ReplayMiss as miss:
        return note(departure(name, miss), "orange")
    except Exception as error:
        problem = explain(error, getattr(function, "__globals__", None))
        return note(f"With your {name}, this cell {problem}", "red")


def score_yours(function: Function, solve: Callable[[str], Run], ours: Results) -> View:
    """Score `solve`, which uses `function`, beside `ours` on the same questions."""
    return try_yours(function, lambda: beside(ours, function.__name__, solve))


def beside(ours: Results, name: str, solve: Callable[[str], Run]) -> View:
    """A question that leaves the recordings is set aside, and never counted wrong."""
    theirs: list[Outcome] = []
    misses: list[ReplayMiss] = []
    for outcome in ours:
        try:
            theirs += evaluate(solve, [outcome.question])
        except ReplayMiss as miss:
            misses.append(miss)
        if len(misses) == MAX_MISSES:
            break
    if not theirs or len(misses) == MAX_MISSES:
        raise misses[0]

    asked = [outcome.question for outcome in theirs]
    shared = [outcome for outcome in ours if outcome.question in asked]
    view = compare(Results(shared, ours.name), Results(theirs, "yours"))
    if misses:
        left_out = f"Both rows leave out {len(misses)} of the {len(ours)} questions."
        view += note(f"{left_out} {departure(name, misses[0])}", "orange")
    return view


def departure(name: str, miss: ReplayMiss) -> str:
    where, *_ = str(miss).splitlines()  # without the advice to go live
    return (
        f"Your {name} sent the model something that ours did not. That need not be "
        f"a mistake, but a recording fits only the very same request.\n{where}"
    )
