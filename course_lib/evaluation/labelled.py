"""Real runs whose steps are model-labelled, and how far `diagnose` agrees. docs/diagnosis.md has the method."""

import json
from dataclasses import dataclass
from typing import Any

from course_lib.agents.run import Event, Run
from course_lib.evaluation.diagnosis import CAUSES, diagnose
from course_lib.evaluation.intervals import rate
from course_lib.evaluation.stored import RESULTS
from course_lib.tasks.question import Question


class Transcript(Run):
    """A run that was kept as its events, so that it needs no recording."""

    events: list[Event] = []  # noqa: RUF012
    source = "SmolLM3-3B, stored runs"


@dataclass
class Labelled:
    agent: str
    question: Question
    run: Run
    labels: set[tuple[str, int]]  # each a cause and a step

    @property
    def alarms(self) -> set[tuple[str, int]]:
        return {
            (finding.cause, finding.step)
            for finding in diagnose(self.run, self.question)
        }


def labelled_runs() -> list[Labelled]:
    def read(entry: dict[str, Any]) -> Labelled:
        run = Transcript([], entry["answer"], entry["stop_reason"], entry["error"])
        run.events = [
            Event(**event) for step in entry["steps"] for event in step["events"]
        ]
        labels = {
            (cause, number)
            for number, step in enumerate(entry["steps"], 1)
            for cause in step["labels"]
        }
        return Labelled(entry["agent"], Question(**entry["question"]), run, labels)

    with (RESULTS / "labelled_runs.jsonl").open(encoding="utf-8") as file:
        return [read(json.loads(line)) for line in file]


def agreement(runs: list[Labelled]) -> list[dict[str, Any]]:
    """Each rule's precision and recall over steps, and the number of runs that its labelled steps come from."""
    labels = {
        (cause, n, step) for n, one in enumerate(runs) for cause, step in one.labels
    }
    alarms = {
        (cause, n, step) for n, one in enumerate(runs) for cause, step in one.alarms
    }
    rows = []
    for cause in CAUSES:
        real, raised = (
            {item for item in items if item[0] == cause} for items in (labels, alarms)
        )
        precision = rate(item in real for item in raised) if raised else None
        recall = rate(item in raised for item in real) if real else None
        if real or raised:
            count = len({n for _, n, _ in real})
            rows.append(
                {
                    "Finding": cause,
                    "Runs": count,
                    "Precision": precision,
                    "Recall": recall,
                }
            )
    return rows
