"""Does an answer come before the agent has done what its own Thoughts set out to do?

The patterns are the forms of Thought that the worked examples teach. A Thought in any other form raises no doubt.
"""

import re

from rapidfuzz import fuzz

from course_lib.agents.run import Messages, notes

NAME = r"[A-Z][\w-]*+(?: [A-Z][\w-]*+){0,5}"
PLANNED = re.compile(
    rf"(?:^Steps:|,) (?:the )?({NAME})(?=,)"
)  # Steps: Wren Hall, Rook Farm, their ages.
FOUND = re.compile(
    rf"(?: is| in|\d) (?:the )?({NAME})\. Next:"
)  # Its owner is Max Dunn. Next: their home.
ALIKE = 90  # per cent: a call that misspells a long name by a letter has still used it


def loose_end(history: Messages, last_thought: str) -> str:
    """A name that the Thoughts noted on the way, but that no call has used and no correction has named."""
    if any(
        notes(message).get("repeats") for message in history
    ):  # it has searched enough, and may give up
        return ""
    thoughts = [
        notes(message).get("thought") or notes(message).get("reasoning", "")
        for message in history
    ]
    names = [name for text in [*thoughts, last_thought] for name in FOUND.findall(text)]
    names += [
        name
        for text in thoughts
        if text.startswith("Steps:")
        for name in PLANNED.findall(text)
    ]
    calls = [
        call["args"]
        for message in history
        for call in getattr(message, "tool_calls", [])
    ]
    endings = tuple(f" {value}".casefold() for args in calls for value in args.values())
    names = [
        name for name in names if not name.casefold().endswith(endings)
    ]  # "Order A-7" is used as "A-7"
    used = list(map(str, calls))
    seen = " ".join(
        used + [message.text for message in history if notes(message).get("correction")]
    ).casefold()
    return next(
        (name for name in names if fuzz.partial_ratio(name.casefold(), seen) < ALIKE),
        "",
    )
