"""Rules for Thoughts, calls and endings. They need no gold answer."""

import re
from collections.abc import Iterator
from textwrap import shorten

from course_lib.agents.prompts import REPEAT, STUCK
from course_lib.agents.replies import CALL_MARKUP, is_bare_call
from course_lib.agents.run import Event, Run
from course_lib.evaluation.findings import Finding, quote
from course_lib.evaluation.steps import Step, page_of
from course_lib.tools.pages import plain

FILLER = """a about again an and answer are be by call can continue do find first for
from get go have i in information is it its let look me more need next no now of on one
proceed question s search should so step steps that the think this to tool tools up use
user we what will with"""
PLAN = re.compile(
    r"""\b (?: next: | missing: | i'll | let\ me | let's
             | (?:i|we) \ (?:\w+\ )? (?:need|will|should|must) \b
           ) ([^.\n]*)  # the rest of the sentence""",
    re.IGNORECASE | re.VERBOSE,
)
OPEN_PLAN = re.compile(r"\b(?:Next|Missing): (?!no|answer)[^.\n]*\.?\Z")
DONE = re.compile(
    r"""no\ steps\ left
      | that\ answers\ it
      | i\ (?:now\ )? (?:know|have) \ the\ (?:final\ )? answer""",
    re.IGNORECASE | re.VERBOSE,
)
SUMS = re.compile(
    r"""\b (?: add | sum | total | calculat | comput | conver | multipl | subtract
             | divid | differen | compar | together )""",
    re.IGNORECASE | re.VERBOSE,
)
NAME = re.compile(r"\b[A-Z]\w")
LETTER = re.compile(r"[^\W\d]")
POINTER = re.compile(r"\b(?:its|his|her|their)\b", re.IGNORECASE)
DESCRIPTION = re.compile(r"['’]s\b| of | where ")


def words(text: str) -> set[str]:
    return set(plain(text).split()) - set(FILLER.split())


def arguments(*calls: Event) -> str:
    return " ".join(str(value) for call in calls for value in call.args.values())


def in_thoughts(steps: list[Step]) -> Iterator[Finding]:
    told = ""
    seen: dict[str, int] = {}
    for step in steps:
        told += f"\n{step.text('user')}"
        if step.of("user"):  # another attempt may fairly think the same things
            seen = {}
        if thought := step.text("thought"):
            first = seen.setdefault(plain(thought), step.number)
            yield from in_thought(thought, step, told, first)
        told += f"\n{step.text('tool_result')}"


def in_thought(thought: str, step: Step, told: str, first: int) -> Iterator[Finding]:
    said, calls = quote(thought), step.of("tool_call")
    if calls and is_hollow(thought, f"{told} {arguments(*calls)}"):
        message = f"{said} does not say what the Action is for."
        yield Finding("hollow Thought", step.number, message)
    if first < step.number:
        message = f"{said} is what step {first} thought, word for word."
        yield Finding("repeated Thought", step.number, message)
    if at_odds(thought, step):
        deed = calls[0].text if calls else f"the answer {quote(step.text('answer'))}"
        message = f"The Thought is {said}, but what follows is {deed}."
        yield Finding("mismatched Thought", step.number, message)


def is_hollow(thought: str, context: str) -> bool:
    """Whether a Thought is a bare value, or names and points to nothing around it."""
    said = words(thought)
    if all(len(word) <= 2 or word.isdigit() for word in said):
        return True
    return said.isdisjoint(words(context)) and not POINTER.search(thought)


def at_odds(thought: str, step: Step) -> bool:
    """Whether a Thought announces one thing and its step does another."""
    given = arguments(*step.of("tool_call"))
    if not given:
        return bool(step.of("answer") and OPEN_PLAN.search(thought))
    if DONE.search(thought):
        return True
    plans = PLAN.findall(thought)
    if not plans or not NAME.search(plans[-1]):
        return False
    if not LETTER.search(given):  # a calculation
        return not SUMS.search(thought)
    if DESCRIPTION.search(plans[-1]):  # "Ida's school" may lead to the school's name
        return False
    return words(given).isdisjoint(words(thought))


def in_calls(steps: list[Step]) -> Iterator[Finding]:
    """A repeat fetches nothing new, unlike a retry or a `lookup` that moves on."""
    seen: dict[tuple[str, str, str], int] = {}
    for step in steps:
        if step.of("user"):
            seen = {}
        for call, result in step.successes:
            target = page_of(result) or arguments(call).strip().casefold()
            text = result.text.removesuffix(f"\n{REPEAT}").removesuffix(f"\n{STUCK}")
            fetch = (call.tool, target, text)
            if fetch in seen:
                message = (
                    f"{shorten(call.text, 100)} fetched what step {seen[fetch]} "
                    f"already had: {quote(text)}"
                )
                yield Finding("repeated query", step.number, message)
            seen.setdefault(fetch, step.number)


def in_ending(run: Run, steps: list[Step]) -> Iterator[Finding]:
    if run.stop_reason == "waiting":  # it has not ended
        return
    if run.answer is None:
        cause = "model error" if run.stop_reason == "model_error" else "no answer"
        message = f"The run ended with no answer: {run.error or run.stop_reason}"
        yield Finding(cause, len(steps), message)
    elif is_written_call(run.answer):
        message = f"The loop took {quote(run.answer)} for an answer, and ran nothing."
        yield Finding("call written as text", len(steps), message)


def is_written_call(answer: str) -> bool:
    return is_bare_call(answer, {}) or bool(CALL_MARKUP.match(answer.lstrip()))
