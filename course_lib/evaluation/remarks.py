"""What a score must own up to: the runs that it leaves out, and who judged the rest."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

from course_lib.tasks.question import Question

CAUSES_SHOWN = 3


@dataclass(frozen=True)
class Remarks:
    undecided: int = 0  # answers that the scorer could not mark
    causes: tuple[str, ...] = ()  # one for each run that the model's server broke
    judges: tuple[str, ...] = ()  # one for each answer that a model marked
    repeats: int = 0  # runs of a question that is already counted

    @property
    def broken(self) -> int:
        return len(self.causes)

    @property
    def reasons(self) -> list[str]:
        """A line for each of the commonest causes of a broken run."""
        causes = Counter(" ".join(cause.split()) for cause in self.causes).most_common()
        lines = [
            f"{counted(runs, 'model error')}: {cause}"
            for cause, runs in causes[:CAUSES_SHOWN]
        ]
        if rest := sum(runs for _, runs in causes[CAUSES_SHOWN:]):
            lines.append(f"{counted(rest, 'model error')} with other causes")
        return lines

    def __bool__(self) -> bool:
        return self != Remarks()

    def __str__(self) -> str:
        left_out = []
        if self.undecided:
            left_out.append(f"{self.undecided} undecided")
        if self.broken:
            left_out.append(counted(self.broken, "model error"))
        parts = [f"not counted: {' and '.join(left_out)}"] if left_out else []
        for judge, answers in Counter(self.judges).items():
            parts.append(f"{answers} judged by {judge}")
        if self.repeats:
            parts.append(f"the interval ignores {counted(self.repeats, 'repeat')}")
        return "; ".join(parts)


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def run_of(item: Any) -> Any:
    """An outcome's run. A run, or a stored row, stands for itself."""
    return getattr(item, "run", item)


def is_broken(item: Any) -> bool:
    return getattr(run_of(item), "stop_reason", "") == "model_error"


def remarks_on(included: list[Any], left_out: list[Any]) -> Remarks:
    causes = [
        getattr(run_of(item), "error", "") or "no cause was given"
        for item in left_out
        if is_broken(item)
    ]
    judges = [item.judge for item in included if getattr(item, "judge", "")]
    answered = included + [item for item in left_out if not is_broken(item)]
    questions = [getattr(item, "question", None) for item in answered]
    texts = [question.text for question in questions if isinstance(question, Question)]
    return Remarks(
        undecided=len(left_out) - len(causes),
        causes=tuple(causes),
        judges=tuple(judges),
        repeats=len(texts) - len(set(texts)),
    )
