"""Rates and paired differences, each with its 95% interval."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, field
from math import sqrt
from statistics import NormalDist
from typing import Any

from course_lib.evaluation.remarks import Remarks, is_broken, remarks_on
from course_lib.settings import CourseError

Z = NormalDist().inv_cdf(0.975)


@dataclass(frozen=True, repr=False)
class Rate:
    """A share of successes, with Wilson's interval.

    `total` counts only what was decided, and `remarks` says what was left out. The
    interval allows for every undecided answer being wrong, and for every one being
    right. The tests check it against SciPy, which is slow to import.
    """

    hits: int
    total: int
    source: str = ""
    remarks: Remarks = field(default_factory=Remarks)

    @property
    def value(self) -> float:
        return self.hits / self.total if self.total else 0.0

    @property
    def low(self) -> float:
        return max(0.0, self._bound(-1))

    @property
    def high(self) -> float:
        return min(1.0, self._bound(+1))

    def _bound(self, sign: int) -> float:
        undecided = self.remarks.undecided
        answers = self.total + undecided
        share = (self.hits + undecided * (sign > 0)) / answers if answers else 0.0
        n = answers - self.remarks.repeats
        hits = share * n
        spread = Z * sqrt(hits * (1 - share) + Z**2 / 4)
        return (hits + Z**2 / 2 + sign * spread) / (n + Z**2)

    def __repr__(self) -> str:
        interval = f"95% interval {self.low * 100:.0f}–{self.high:.0%}"
        score = f"{self.hits}/{self.total} = {self.value:.0%} ({interval})"
        if self.remarks and not self.total:
            score = "no score"
        line = " · ".join(filter(None, [score, str(self.remarks), self.source]))
        return "\n".join([line, *self.remarks.reasons])


@dataclass(frozen=True, repr=False)
class Difference:
    """How much better one method did than another on the same questions.

    A question counts only if both were decided. The interval is Agresti and Min's,
    and allows for every undecided question being a loss, and for every one a win.
    """

    wins: int  # questions that only the first got right
    losses: int  # questions that only the second got right
    total: int
    remarks: Remarks = field(default_factory=Remarks)

    @property
    def value(self) -> float:
        return (self.wins - self.losses) / self.total if self.total else 0.0

    @property
    def low(self) -> float:
        return max(-1.0, self._bound(-1))

    @property
    def high(self) -> float:
        return min(1.0, self._bound(+1))

    def _bound(self, sign: int) -> float:
        undecided = self.remarks.undecided
        pairs = self.total + undecided
        questions = pairs - self.remarks.repeats
        weight = questions / pairs if pairs else 0
        gap = weight * (self.wins - self.losses + sign * undecided)
        differing = weight * (self.wins + self.losses + undecided)
        n = questions + 2
        return (gap + sign * Z * sqrt(differing + 1 - gap**2 / n)) / n

    def __repr__(self) -> str:
        value, low, high = (round(100 * x) for x in (self.value, self.low, self.high))
        counts = f"won {self.wins}, lost {self.losses}"
        score = f"{value:+} points (95% interval {low:+} to {high:+}; {counts})"
        if self.remarks and not self.total:
            score = "no comparison"
        line = " · ".join(filter(None, [score, str(self.remarks)]))
        return "\n".join([line, *self.remarks.reasons])


def source_of(items: Iterable[Any]) -> str:
    sources = {getattr(item, "source", "") for item in items}
    return "; ".join(sorted(sources - {"", "no model"}))


def rate(items: Iterable[Any], test: Callable[[Any], object] | None = None) -> Rate:
    """The share of items that pass a test: by default, of outcomes that are right.

    Two sorts of item are counted apart, and not as failures: a run that the model's
    server broke, and an answer whose `correct` is None.
    """
    items = list(items)
    only_verdicts = all(item is None or isinstance(item, int) for item in items)
    hits = 0
    counted, left_out = [], []
    for item in items:
        verdict = getattr(item, "correct", item)
        passed = test(item) if test else verdict
        # Elsewhere None is a plain failure, as when a regex finds nothing.
        has_verdict = only_verdicts or hasattr(item, "correct")
        undecided = has_verdict and verdict is None and passed is None
        if undecided or (is_broken(item) and not passed):
            left_out.append(item)
        else:
            counted.append(item)
            hits += bool(passed)
    return Rate(hits, len(counted), source_of(items), remarks_on(counted, left_out))


def paired(first: Iterable[Any], second: Iterable[Any]) -> Difference:
    """Compare two evaluations on the questions that they share."""
    ours, theirs = by_question(first), by_question(second)
    pairs = [(ours[key], theirs[key]) for key in ours if key in theirs]
    if not pairs:
        raise CourseError("These results share no questions, so they cannot be paired.")
    gaps, counted, left_out = [], [], []
    for pair in pairs:
        if unscored := [outcome for outcome in pair if outcome.correct is None]:
            left_out.append(max(unscored, key=is_broken))
        else:
            gaps.append(pair[0].correct - pair[1].correct)
            counted.append(max(pair, key=lambda one: getattr(one, "judge", "")))
    remarks = remarks_on(counted, left_out)
    return Difference(gaps.count(1), gaps.count(-1), len(gaps), remarks)


def by_question(outcomes: Iterable[Any]) -> dict[tuple[Hashable, int], Any]:
    """Outcomes under their question, and the number of times that it came before."""
    earlier: Counter[Hashable] = Counter()
    found = {}
    for outcome in outcomes:
        found[outcome.question, earlier[outcome.question]] = outcome
        earlier[outcome.question] += 1
    return found
