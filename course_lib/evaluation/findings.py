"""What a rule of the diagnosis reports."""

from dataclasses import dataclass
from textwrap import shorten

# Causes that decide the outcome come first. A right run can have the last four too.
CAUSES = (
    "model error",
    "call written as text",
    "copied its example",
    "left the path",
    "answered too early",
    "unsupported answer",
    "ignored Observation",
    "wrong conclusion",
    "repeated query",
    "no answer",
    "unsupported Thought",
    "mismatched Thought",
    "repeated Thought",
    "hollow Thought",
)


@dataclass(frozen=True)
class Finding:
    cause: str  # one of CAUSES
    step: int  # where the fault shows, counted from 1 as in `steps_of`
    message: str
    earliest: int | None = None  # the first step at which it may have been made

    @property
    def sure(self) -> bool:
        """Whether the rule knows the step at which the fault was made."""
        return self.earliest is None or self.earliest >= self.step

    @property
    def where(self) -> str:
        if self.sure:
            return f"at step {self.step}"
        return f"somewhere in steps {self.earliest} to {self.step}"

    def __str__(self) -> str:
        place = f"Step {self.step}" if self.sure else self.where.capitalize()
        return f"{place}, {self.cause}. {self.message}"


def quote(text: str) -> str:
    return f"“{shorten(text[:400], 160, placeholder=' …')}”"
