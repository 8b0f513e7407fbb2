"""A run's trace with its diagnosis: the verdict on top, and each finding under the step that it is about."""

from __future__ import annotations

from typing import TYPE_CHECKING

from course_lib.display.traces import trace
from course_lib.display.view import COLOURS, View, footnote, note

if TYPE_CHECKING:
    from course_lib.agents.run import Run
    from course_lib.tasks.question import Question


def explain(run: Run, question: Question | None = None) -> View:
    """Show what `diagnose` finds. The step with the likeliest cause is framed in red."""
    from course_lib.evaluation.diagnosis import diagnose
    from course_lib.evaluation.steps import steps_of

    findings = diagnose(run, question)
    gold = f" The right answer is {question.answer or 'unknown'}." if question else ""
    verdict = (
        f"Diagnosis: {findings[0].cause}, at step {findings[0].step}."
        if findings
        else "No rule found a fault."
    )
    view = note(verdict + gold, "red" if findings else "grey")
    for step in steps_of(run):
        own = [finding for finding in findings if finding.step == step.number]
        body = trace(step.events)
        for finding in own:
            body += note(
                f"▲ {finding.cause}: {finding.message}",
                "red" if finding is findings[0] else "purple",
            )
        edge = COLOURS["red"] if own and own[0] is findings[0] else "transparent"
        frame = f"display:flex;gap:8px;padding:2px 6px;border:2px solid {edge};border-radius:6px"
        number = (
            f'<b style="min-width:1.2em;padding-top:7px;opacity:0.75">{step.number}</b>'
        )
        html = f'<div style="{frame}">{number}<div style="flex:1;min-width:0">{body.html}</div></div>'
        view += View(html, f"-- step {step.number}\n{body.text}")
    return view + footnote(run.source)
