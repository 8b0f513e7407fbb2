"""Self-consistency: sample several chains of thought and take the commonest answer."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

from course_lib.agents.kinds import build_agent
from course_lib.agents.loop import Agent
from course_lib.agents.run import Run
from course_lib.models.providers import get_model
from course_lib.tasks.scoring import LABELS, first_named, gives_up, normalise, numbers


def voters(votes: int = 5, spec: str = "reference", **options: Any) -> list[Agent]:
    """Chain-of-thought agents at the ReAct paper's temperature, each with its seed."""
    return [
        build_agent("cot", get_model(spec, temperature=0.7, seed=seed + 1), **options)
        for seed in range(votes)
    ]


def majority(answers: Iterable[str | None]) -> tuple[str | None, int]:
    """The commonest answer and its votes. A refusal abstains; the first wins a tie."""

    def ballot(answer: str) -> float | str:
        if label := first_named(answer, LABELS):
            return label
        found = numbers(answer)
        is_number = len(found) == 1 and len(answer.split()) < 3
        return found[0] if is_number else normalise(answer)

    cast = [answer for answer in answers if answer and not gives_up(answer)]
    tally = Counter(map(ballot, cast))
    winner = max(cast, key=lambda answer: tally[ballot(answer)], default=None)
    return winner, tally[ballot(winner)] if winner else 0


def vote(runs: list[Run]) -> Run:
    return Run.combine(runs, majority(run.answer for run in runs)[0])
