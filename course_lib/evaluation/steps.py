"""A run's events in numbered steps: one reply of the model, with what came back."""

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

    @property
    def successes(self) -> list[tuple[Event, Event]]:
        return [(call, result) for call, result in self.calls if not result.error]

    @property
    def pages(self) -> list[str]:
        """The titles of the pages that this step opened."""
        titles = [page_of(result) for _, result in self.successes]
        return [title for title in titles if title]


def steps_of(run: Run) -> list[Step]:
    """A question belongs to the step after it, and a stop to the step before it."""
    steps = [Step(1)]
    for event in run.events:
        finished = steps[-1].of("tool_result", "correction", "answer")
        if finished and event.kind not in ("tool_result", "stop"):
            steps.append(Step(len(steps) + 1))
        steps[-1].events.append(event)
    return steps


def page_of(result: Event) -> str:
    """The title of the page that a search opened, if it opened one."""
    title = re.match(r"\[(.+?)\] ", result.text)
    return title[1] if title else ""
