"""Where did an answer come from?

Code looks in the passages that the agent read, so no citation can be invented.
"""

import re
from typing import NamedTuple

from course_lib.agents.run import Run
from course_lib.agents.support import unsupported
from course_lib.tasks.scoring import is_refusal
from course_lib.tools.pages import sentences

# [source] text, where a source may hold [brackets] of its own.
PASSAGE = re.compile(r"^\[((?>\[[^\[\]\n]*\]|.)+?)\] (.+)", re.M)
# -k, 08:30 and notes.txt are one term each.
TERM = re.compile(r"(?<!\w)-+[^\W\d]\w*|\w+(?:[.:]\w+)*")
FILLER = {"a", "an", "and", "are", "in", "is", "it", "of", "on", "or", "the", "to"}
ENOUGH = 2 / 3  # the share of an answer's terms that a passage must hold


class Citation(NamedTuple):
    source: str  # the file, with its page or heading
    quote: str

    def __str__(self) -> str:
        return f"{self.source}: “{self.quote}”"


def terms(text: str) -> set[str]:
    found = TERM.findall(re.sub(r"(?<=\d),(?=\d{3})", "", text.casefold()))
    return {
        term.removesuffix("s") if len(term) > 3 else term for term in found
    } - FILLER


def cite(run: Run) -> Citation | None:
    """The sentence that best holds the answer.

    A refusal has none, nor has a calculated or an invented answer.
    """
    if not run.answer or is_refusal(run.answer):
        return None
    events = run.events
    claim = terms(run.answer) - terms(run.question) or terms(run.answer)
    thoughts = [event.text for event in events if event.kind == "thought"]
    topic = terms(" ".join([run.question, *thoughts[-1:]]))
    found = [
        Citation(source, sentence)
        for event in events
        if event.kind == "tool_result"
        for source, text in PASSAGE.findall(event.text)
        if len(claim & terms(f"{source} {text}")) >= ENOUGH * len(claim) > 0
        and not unsupported(run.answer, f"{run.question} {source} {text}")
        for sentence in sentences(text)
        if claim & terms(sentence)
    ]
    return max(
        found,
        key=lambda one: (len(claim & terms(one.quote)), len(topic & terms(str(one)))),
        default=None,
    )
