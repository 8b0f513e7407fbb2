"""Real runs whose steps are model-labelled, and how far `diagnose` agrees.

docs/diagnosis.md has the method.
"""

import json
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from course_lib.agents.run import Event, Run
from course_lib.evaluation.diagnosis import CAUSES, Finding, diagnose
from course_lib.evaluation.intervals import rate
from course_lib.evaluation.steps import steps_of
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

    @cached_property
    def findings(self) -> list[Finding]:
        return diagnose(self.run, self.question)

    @property
    def alarms(self) -> set[tuple[str, int]]:
        """The findings in the labels' terms. No label is for a call written as text."""
        return {
            (self.label_for(finding), finding.step)
            for finding in self.findings
            if finding.cause != "call written as text"
        }

    def label_for(self, finding: Finding) -> str:
        """The labels do not tell a copied name from an invented one."""
        if finding.cause != "copied its example":
            return finding.cause
        step = steps_of(self.run)[finding.step - 1]
        return "unsupported Thought" if step.of("tool_call") else "unsupported answer"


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
    """Each rule's precision and recall over steps, and how many runs have its label."""
    labels = [one.labels for one in runs]
    alarms = [one.alarms for one in runs]
    rows = []
    for cause in CAUSES:
        real, raised = places(cause, labels), places(cause, alarms)
        if not real and not raised:
            continue
        precision = rate(place in real for place in raised) if raised else None
        recall = rate(place in raised for place in real) if real else None
        count = len({run for run, _ in real})
        rows.append(
            {"Finding": cause, "Runs": count, "Precision": precision, "Recall": recall}
        )
    return rows


def places(cause: str, marks: list[set[tuple[str, int]]]) -> set[tuple[int, int]]:
    """Each run and step that is marked with a cause."""
    return {
        (run, step)
        for run, pairs in enumerate(marks)
        for marked, step in pairs
        if marked == cause
    }
