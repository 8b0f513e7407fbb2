"""A run, drawn event by event."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import TYPE_CHECKING

from course_lib.display.terminal import format_event, label, printable
from course_lib.display.view import View, escape, footnote, tint

if TYPE_CHECKING:
    from course_lib.agents.run import Event, Run

COLOUR = {
    "reasoning": "purple",
    "thought": "blue",
    "tool_call": "orange",
    "rejected": "red",
    "correction": "red",
    "answer": "green",
    "stop": "red",
}
FONT = {
    "user": "font-weight:600",
    "reasoning": "font-style:italic",
    "tool_call": "font-family:monospace",
}


def folded(text: str) -> str:
    """Text as HTML. Of a long text, all but the opening lines waits behind a click."""
    head = "\n".join(text[:500].split("\n")[:10])
    if len(text) - len(head) < 120:
        return escape(text)
    head = re.sub(r"\s\S{0,40}\Z", "", head)  # do not cut a word in two
    rest = text[len(head) :].strip()
    more = f"… {len(rest):,} more characters"
    summary = f'<summary style="cursor:pointer;opacity:0.75">{more}</summary>'
    return f"{escape(head)}<details>{summary}{escape(rest)}</details>"


def row(event: Event) -> str:
    colour = "red" if event.error else COLOUR.get(event.kind, "grey")
    font = FONT.get(event.kind, "")
    return (
        f'<div style="{tint(colour)};display:flex;flex-wrap:wrap">'
        f'<b style="width:7.8em">{escape(label(event))} </b>'
        f'<div style="flex:1 1 16em;min-width:0;white-space:pre-wrap;{font}">'
        f"{folded(event.text.strip())}</div></div>"
    )


def trace(events: Iterable[Event]) -> View:
    """Some events on their own, such as the first few of a run."""
    events = list(events)
    return View("".join(map(row, events)), "\n".join(map(format_event, events)))


def show(run: Run, thoughts: bool = True) -> View:
    """A run's events, why it stopped and what it cost.

    `thoughts=False` leaves out Thoughts and reasoning.
    """
    usage = run.usage
    events = run.events if thoughts else run.without_thoughts()
    calls = f"{usage.model_calls} model call{'' if usage.model_calls == 1 else 's'}"
    tokens = f"{usage.input_tokens:,} tokens read, {usage.output_tokens:,} written"
    return trace(events) + footnote(run.stop_reason, calls, tokens, run.source)


def side_by_side(**runs: Run | View) -> View:
    """Runs, or other views, in titled columns. They stack in a narrow window."""
    views = {
        title: run if isinstance(run, View) else show(run)
        for title, run in runs.items()
    }
    columns = "".join(
        f'<div style="flex:1 1 20em;min-width:0">'
        f'<b style="font-size:110%">{escape(title)}</b>{view.html}</div>'
        for title, view in views.items()
    )
    text = "\n\n".join(
        f"== {printable(title)} ==\n{view.text}" for title, view in views.items()
    )
    return View(
        f'<div style="display:flex;flex-wrap:wrap;gap:16px">{columns}</div>', text
    )
