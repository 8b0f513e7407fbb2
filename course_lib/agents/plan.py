"""Does an answer come before the agent has done what its own Thoughts set out to do?

The patterns are the forms of Thought that the worked examples teach. A Thought in any
other form raises no doubt.
"""

import re

from rapidfuzz import fuzz

from course_lib.agents.run import Messages, notes

NAME = r"[A-Z][\w-]*+(?: [A-Z][\w-]*+){0,5}"
# Steps: Wren Hall, Rook Farm, their ages.
PLANNED = re.compile(rf"(?:^Steps:|,) (?:the )?({NAME})(?=,)")
# Its owner is Max Dunn. Next: their home.
FOUND = re.compile(rf"(?: is| in|\d) (?:the )?({NAME})\. Next:")
ALIKE = 90  # per cent: a call that misspells a long name by a letter has still used it


def loose_end(history: Messages, last_thought: str) -> str:
    """A name that the Thoughts noted, but no call has used and no correction named."""
    noted = [notes(message) for message in history]
    if any(each.repeats for each in noted):
        return ""  # it has searched enough, and may give up
    thoughts = [each.thought or each.reasoning for each in noted]
    names = [name for text in [*thoughts, last_thought] for name in FOUND.findall(text)]
    for text in thoughts:
        if text.startswith("Steps:"):
            names += PLANNED.findall(text)
    calls = [call for each in history for call in getattr(each, "tool_calls", [])]
    values = [value for call in calls for value in call["args"].values()]
    endings = tuple(f" {value}".casefold() for value in values)
    used = [str(call["args"]) for call in calls]
    used += [message.text for message in history if notes(message).correction]
    seen = " ".join(used).casefold()
    for name in names:
        is_labelled = name.casefold().endswith(endings)  # "Order A-7" is used as "A-7"
        if not is_labelled and fuzz.partial_ratio(name.casefold(), seen) < ALIKE:
            return name
    return ""
