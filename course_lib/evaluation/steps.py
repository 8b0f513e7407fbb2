"""A run's events, grouped into numbered steps: one reply of the model each, with what came back."""

import re
from dataclasses import dataclass, field

from course_lib.agents.run import Event, Run


@dataclass
class Step:
    number: int
    events: list[Event] = field(default_factory=list)

    def of(self, *kinds: str) -> list[Event]:
        return [event for event in self.events if event.kind in kinds]

    def text(self, *kinds: str) -> str:
        return "\n".join(event.text for event in self.of(*kinds))

    @property
    def calls(self) -> list[tuple[Event, Event]]:
        """Each tool call with its result."""
        return list(zip(self.of("tool_call"), self.of("tool_result"), strict=False))


def steps_of(run: Run) -> list[Step]:
    """A question belongs to the step that follows it, and a stop to the step before it."""
    steps = [Step(1)]
    for event in run.events:
        if event.kind not in ("tool_result", "stop") and steps[-1].of(
            "tool_result", "correction", "answer"
        ):
            steps.append(Step(len(steps) + 1))
        steps[-1].events.append(event)
    return steps


def page_of(result: Event) -> str:
    """The title of the page that a search opened, if it opened one."""
    return title[1] if (title := re.match(r"\[(.+?)\] ", result.text)) else ""
