"""A run's trace with its diagnosis: the verdict, then each finding under its step."""

from __future__ import annotations

from typing import TYPE_CHECKING

from course_lib.display.traces import trace
from course_lib.display.view import COLOURS, View, footnote, note

if TYPE_CHECKING:
    from course_lib.agents.run import Run
    from course_lib.tasks.question import Question

FRAME = "display:flex;gap:8px;padding:2px 6px;border-radius:6px;border:2px solid"
NUMBER = "min-width:1.2em;padding-top:7px;opacity:0.75"


def explain(run: Run, question: Question | None = None) -> View:
    """Show what `diagnose` finds. The steps that may hold the cause are framed."""
    from course_lib.evaluation.diagnosis import diagnose
    from course_lib.evaluation.steps import steps_of

    findings = diagnose(run, question)
    gold = f" The right answer is {question.answer or 'unknown'}." if question else ""
    if findings:
        first = findings[0]
        view = note(f"Diagnosis: {first.cause}, {first.where}.{gold}", "red")
        suspects = range(first.earliest or first.step, first.step + 1)
    else:
        view = note(f"No rule found a fault.{gold}")
        suspects = range(0)
    for step in steps_of(run):
        body = trace(step.events)
        for finding in findings:
            if finding.step == step.number:
                colour = "red" if finding is findings[0] else "purple"
                body += note(f"▲ {finding.cause}: {finding.message}", colour)
        view += framed(step.number, body, step.number in suspects)
    return view + footnote(run.source)


def framed(number: int, body: View, suspect: bool) -> View:
    edge = COLOURS["red"] if suspect else "transparent"
    html = (
        f'<div style="{FRAME} {edge}"><b style="{NUMBER}">{number}</b>'
        f'<div style="flex:1;min-width:0">{body.html}</div></div>'
    )
    return View(html, f"-- step {number}\n{body.text}")
