"""What an evaluation gives back."""

from collections.abc import Iterable
from dataclasses import dataclass
from statistics import fmean
from typing import Any

from course_lib.agents.run import Run
from course_lib.evaluation.intervals import Rate, rate, source_of
from course_lib.evaluation.remarks import is_broken
from course_lib.tasks.question import Question

UNDECIDED_SHOWN = 10


@dataclass(frozen=True)
class Outcome:
    question: Question
    run: Run
    correct: bool | None  # None when the scorer cannot tell, or the run is broken
    seconds: float
    judge: str = ""  # the model that gave the verdict, if one did

    @property
    def source(self) -> str:
        return self.run.source

    @property
    def broken(self) -> bool:
        """Whether the model's server ended the run. `run.error` says how."""
        return is_broken(self)

    @property
    def undecided(self) -> bool:
        return self.correct is None and not self.broken

    @property
    def verdict(self) -> str:
        if self.correct is None:
            return "model error" if self.broken else "undecided"
        return "right" if self.correct else "wrong"


class Results(list[Outcome]):
    """Outcomes in the order of their questions. Costs are means per question."""

    def __init__(self, outcomes: Iterable[Outcome] = (), name: str = "") -> None:
        super().__init__(outcomes)
        self.name = name

    def __getitem__(self, index: Any) -> Any:
        found = super().__getitem__(index)
        return Results(found, self.name) if isinstance(index, slice) else found

    def __repr__(self) -> str:
        """The score, and under it the answers that are left for you to mark."""
        lines = [f"{self.name}: {self.accuracy}" if self.name else repr(self.accuracy)]
        undecided = self.undecided
        for outcome in undecided[:UNDECIDED_SHOWN]:
            question = outcome.question
            expected = question.answer or "(no answer)"
            lines.append(
                f"Undecided, question {question.id}: expected {clipped(expected)},"
                f" got {clipped(outcome.run.answer or '')}"
            )
        if len(undecided) > UNDECIDED_SHOWN:
            lines.append(f"And {len(undecided) - UNDECIDED_SHOWN} more are undecided.")
        return "\n".join(lines)

    @property
    def runs(self) -> list[Run]:
        return [outcome.run for outcome in self]

    @property
    def undecided(self) -> list[Outcome]:
        return [outcome for outcome in self if outcome.undecided]

    @property
    def broken(self) -> list[Outcome]:
        return [outcome for outcome in self if outcome.broken]

    @property
    def source(self) -> str:
        return source_of(self)

    @property
    def accuracy(self) -> Rate:
        return rate(self)

    def by_hops(self) -> dict[int, Rate]:
        depths = sorted({outcome.question.hops for outcome in self})
        return {hops: self._at_depth(hops) for hops in depths}

    def _at_depth(self, hops: int) -> Rate:
        share = rate(outcome for outcome in self if outcome.question.hops == hops)
        return Rate(share.hits, share.total, remarks=share.remarks)

    @property
    def calls(self) -> float:
        return self._mean("model_calls")

    @property
    def input_tokens(self) -> float:
        return self._mean("input_tokens")

    @property
    def output_tokens(self) -> float:
        return self._mean("output_tokens")

    def _mean(self, cost: str) -> float:
        """A broken run is left out here too, or it would make an agent look cheap."""
        whole = [outcome.run for outcome in self if not outcome.broken]
        return fmean([getattr(run.usage, cost) for run in whole] or [0])


def clipped(text: str, length: int = 200) -> str:
    """Text in quotes and on one line, with any control character escaped."""
    return repr(text if len(text) <= length else f"{text[:length]}…")
