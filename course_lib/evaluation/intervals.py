"""Rates and paired differences, each with its 95% interval."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from math import sqrt
from statistics import NormalDist
from typing import Any

from course_lib.settings import CourseError

Z = NormalDist().inv_cdf(0.975)


class Interval:
    def _bound(self, sign: int) -> float:
        raise NotImplementedError

    @property
    def low(self) -> float:
        return self._bound(-1)

    @property
    def high(self) -> float:
        return self._bound(+1)


@dataclass(frozen=True, repr=False)
class Rate(Interval):
    """A share of successes with Wilson's interval. The tests check it against SciPy, which is slow to import."""

    hits: int
    total: int
    source: str = ""

    @property
    def value(self) -> float:
        return self.hits / self.total if self.total else 0.0

    def _bound(self, sign: int) -> float:
        spread = Z * sqrt(self.hits * (1 - self.value) + Z**2 / 4)
        return min(
            1.0, max(0.0, (self.hits + Z**2 / 2 + sign * spread) / (self.total + Z**2))
        )

    def __repr__(self) -> str:
        text = f"{self.hits}/{self.total} = {self.value:.0%} (95% interval {self.low * 100:.0f}–{self.high:.0%})"
        return f"{text} · {self.source}" if self.source else text


@dataclass(frozen=True, repr=False)
class Difference(Interval):
    """How much better one method did than another on the same questions, with Agresti and Min's interval."""

    wins: int  # questions that only the first got right
    losses: int  # questions that only the second got right
    total: int

    @property
    def value(self) -> float:
        return (self.wins - self.losses) / self.total if self.total else 0.0

    def _bound(self, sign: int) -> float:
        gap, n = self.wins - self.losses, self.total + 2
        return min(
            1.0,
            max(
                -1.0,
                (gap + sign * Z * sqrt(self.wins + self.losses + 1 - gap**2 / n)) / n,
            ),
        )

    def __repr__(self) -> str:
        value, low, high = (round(100 * x) for x in (self.value, self.low, self.high))
        return f"{value:+} points (95% interval {low:+} to {high:+}; won {self.wins}, lost {self.losses})"


def source_of(items: Iterable[Any]) -> str:
    return "; ".join(
        sorted({getattr(item, "source", "") for item in items} - {"", "no model"})
    )


def rate(items: Iterable[Any], test: Callable[[Any], object] = bool) -> Rate:
    """The share of items that pass a test."""
    items = list(items)
    return Rate(sum(bool(test(item)) for item in items), len(items), source_of(items))


def paired(first: Iterable[Any], second: Iterable[Any]) -> Difference:
    """Compare two evaluations on the questions that they share."""
    theirs = {outcome.question: outcome.correct for outcome in second}
    gaps = [
        outcome.correct - theirs[outcome.question]
        for outcome in first
        if outcome.question in theirs
    ]
    if not gaps:
        raise CourseError("These results share no questions, so they cannot be paired.")
    return Difference(gaps.count(1), gaps.count(-1), len(gaps))
