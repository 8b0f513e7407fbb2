"""Rules that set a run beside its question's gold answer and the pages it needs."""

from collections.abc import Iterator
from textwrap import shorten

from course_lib.agents.run import Run
from course_lib.evaluation.findings import Finding, quote
from course_lib.evaluation.flaws import is_written_call
from course_lib.evaluation.steps import Step, page_of
from course_lib.tasks.question import Question
from course_lib.tasks.scoring import is_correct
from course_lib.tools.pages import plain, sentences


def against_gold(run: Run, steps: list[Step], question: Question) -> Iterator[Finding]:
    opened = {page for step in steps for page in step.pages}
    missing = [page for page in question.pages if page not in opened]
    if missing:
        yield from unopened(missing[0], run, steps, question)
    elif run.answer is None or is_written_call(run.answer):
        return  # there is no answer to judge
    elif is_correct(question, run.answer) is False:
        yield misjudged(run.answer, steps, question)


def unopened(
    page: str, run: Run, steps: list[Step], question: Question
) -> Iterator[Finding]:
    since, line = (0, "") if page in question.text else sighting(page, steps)
    hop = question.pages.index(page) + 1
    need = f"Hop {hop} of {len(question.pages)} needed the page {page}"
    need += f", which step {since} had turned up: {quote(line)}" if since else "."
    for step in steps[since:]:
        if turn := wrong_turn(step, question):
            message = f"{need} The agent {turn} instead, and never opened {page}."
            yield Finding("left the path", step.number, message)
            return
    if run.answer is not None:
        message = f"{need} The agent answered {quote(run.answer)} without opening it."
        earliest = first_doubt(steps[since:], question)
        yield Finding("answered too early", len(steps), message, earliest)


def wrong_turn(step: Step, question: Question) -> str:
    """What a step did, if it searched off the path."""
    for call, result in step.successes:
        page = page_of(result)
        if page and page not in question.pages:
            return f"opened {page}"
        if not page and "search" in call.tool:
            return f"tried {shorten(call.text, 100)}"
    return ""


def misjudged(answer: str, steps: list[Step], question: Question) -> Finding:
    """A wrong answer, with no needed page unread."""
    said = f"agent said {quote(answer)}."
    if question.answer and not question.rivals:  # rivals are all on the pages
        since, line = sighting(question.answer, steps)
        if since:
            had = f"Step {since} had the answer, {question.answer}: {quote(line)}"
            message = f"{had} The {said}"
            earliest = first_doubt(steps[since:], question)
            return Finding("ignored Observation", len(steps), message, earliest)
    read = "Every page needed was opened, yet the" if question.pages else "The"
    message = f"{read} {said} The right answer is {question.answer or 'unknown'}."
    earliest = first_doubt(steps, question)
    return Finding("wrong conclusion", len(steps), message, earliest)


def first_doubt(steps: list[Step], question: Question) -> int | None:
    """The first step that opened no needed page. No rule can vouch for such a step."""
    for step in steps:
        if not any(page in question.pages for page in step.pages):
            return step.number
    return None


def sighting(name: str, steps: list[Step]) -> tuple[int, str]:
    """The first step whose Observation holds a name, and the sentence that does."""
    for step in steps:
        for _, result in step.successes:
            text = result.text.removeprefix(f"[{page_of(result)}] ")
            for line in sentences(text):
                if f" {plain(name)} " in f" {plain(line)} ":
                    return step.number, line
    return 0, ""
