"""One question, with all that scoring and diagnosis need to know about it."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Question:
    id: str
    text: str
    answer: str | None  # None when the question has no answer
    hops: int = 0  # pages to read, or steps of arithmetic
    pages: tuple[str, ...] = ()  # the titles needed, in order
    kind: str = ""
    metric: str = "contains"  # or literal, number, exact, label: see docs/scores.md
    rivals: tuple[str, ...] = ()  # the wrong options that the question itself names
