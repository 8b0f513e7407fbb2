"""Names and numbers that no Observation held: made up, or copied from an example."""

import re
from collections.abc import Iterator

from course_lib.agents.examples import Example
from course_lib.agents.run import Run
from course_lib.agents.support import unsupported
from course_lib.evaluation.findings import Finding, quote
from course_lib.evaluation.flaws import is_written_call
from course_lib.evaluation.steps import Step
from course_lib.tasks.scoring import is_refusal

SENTENCE_START = re.compile(r"(?:^|[.!?:] )\W*[^\W\d]", re.MULTILINE)
MAX_NAMES = 8
SHORTEST_COPY = 4  # a number such as 64 comes up by chance


def in_claims(
    run: Run, steps: list[Step], examples: list[Example]
) -> Iterator[Finding]:
    told = ""
    for step in steps:
        told += f"\n{step.text('user')}"
        if step.of("tool_call"):
            thought = step.text("thought")
            # Any word may open a sentence with a capital.
            claims = SENTENCE_START.sub(lambda start: start[0].lower(), thought)
            names = phrases(unsupported(claims, told), thought)
            yield from blame("Thought", thought, names, step, examples)
        told += f"\n{step.text('tool_result')}"
    if run.answer and not (is_refusal(run.answer) or is_written_call(run.answer)):
        names = phrases(unsupported(run.answer, told), run.answer)
        yield from blame("answer", run.answer, names, steps[-1], examples)


def blame(
    kind: str, text: str, names: list[str], step: Step, examples: list[Example]
) -> Iterator[Finding]:
    copied = [name for name in names if is_copied(name, examples)]
    made_up = [name for name in names if name not in copied]
    opening = f"The {kind} is {quote(text)}, but"
    if copied:
        message = f"{opening} only a worked example holds {', '.join(copied)}."
        yield Finding("copied its example", step.number, message)
    if made_up:
        message = f"{opening} no Observation holds {', '.join(made_up)}."
        yield Finding(f"unsupported {kind}", step.number, message)


def phrases(names: list[str], text: str) -> list[str]:
    """The first few names, joined up again where they stand side by side in `text`."""
    if not names:
        return []
    longest_first = sorted(names[:MAX_NAMES], key=len, reverse=True)
    name = "|".join(map(re.escape, longest_first))
    return list(dict.fromkeys(re.findall(rf"(?:{name})(?: (?:{name}))*", text)))


def is_copied(name: str, examples: list[Example]) -> bool:
    """A lone word may be chance, unless an example looks it up or answers with it."""
    if len(name) < SHORTEST_COPY:
        return False
    for example in examples:
        if name in (example.answer, *(step.input for step in example.steps)):
            return True
        texts = [example.question, *(step.observation for step in example.steps)]
        if " " in name and any(name in text for text in texts):
            return True
    return False
