"""Events as plain text that is safe to print."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from course_lib.agents.run import Event

LABELS = {
    "user": "Question",
    "tool_call": "Action",
    "tool_result": "Observation",
    "stop": "Stopped",
}
# What could move the cursor, recolour or reorder a terminal's text, and half
# characters, which cannot be encoded.
CONTROLS = re.compile(
    r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]"
)


def printable(text: object) -> str:
    """The text with its control characters spelled out."""
    return CONTROLS.sub(
        lambda match: ascii(match[0])[1:-1], str(text).replace("\r\n", "\n")
    )


def label(event: Event) -> str:
    if event.kind == "tool_result" and event.error:
        return "Tool error"
    return LABELS.get(event.kind, event.kind.capitalize())


def format_event(event: Event) -> str:
    """One event under its label. Later lines are indented, so none poses as another."""
    return f"{label(event) + ':':<13}" + printable(event.text).strip().replace(
        "\n", "\n" + " " * 13
    )
