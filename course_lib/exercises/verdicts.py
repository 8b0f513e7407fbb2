"""A check's verdict as data. It is saved in the notebook, where others can read it."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass
from typing import Any, Literal

KEY = "course_check"
State = Literal["not started", "failing", "passed"]


@dataclass(frozen=True)
class Verdict:
    exercise: str
    state: State
    passed: int  # cases
    total: int
    summary: str  # the first line that the learner was shown


def save(verdict: Verdict) -> None:
    """In a notebook, add an output that shows nothing and carries the verdict.

    An exercise that is not started leaves none, just like a cell that has not run.
    """
    from IPython import get_ipython
    from IPython.display import publish_display_data

    if verdict.state != "not started" and hasattr(get_ipython(), "kernel"):
        publish_display_data({}, metadata={KEY: asdict(verdict)})


def saved_verdicts(outputs: Iterable[Mapping[str, Any]]) -> list[Verdict]:
    """The verdicts among a saved cell's outputs."""
    found = [output.get("metadata", {}).get(KEY) for output in outputs]
    return [Verdict(**fields) for fields in found if fields]
