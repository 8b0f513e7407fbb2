"""Why did a run go wrong? Plain rules over its steps, with no model. docs/diagnosis.md measures each of them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from textwrap import shorten

from course_lib.agents.prompts import REPEAT, STUCK
from course_lib.agents.run import Event, Run
from course_lib.agents.support import unsupported
from course_lib.evaluation.steps import Step, page_of, steps_of
from course_lib.settings import CourseError
from course_lib.tasks.question import Question
from course_lib.tasks.scoring import is_correct, is_refusal
from course_lib.tools.pages import plain, sentences

# Causes that decide the outcome come first; the last four are flaws that a right run can have too.
CAUSES = (
    "model error",
    "left the path",
    "answered too early",
    "unsupported answer",
    "ignored Observation",
    "wrong conclusion",
    "repeated query",
    "no answer",
    "unsupported Thought",
    "mismatched Thought",
    "repeated Thought",
    "hollow Thought",
)
FILLER = """a about again an and answer are be by call can continue do find first for from get go have i in information
is it its let look me more need next no now of on one proceed question s search should so step steps that the think
this to tool tools up use user we what will with"""
PLAN = re.compile(
    r"\b(?:next:|missing:|(?:i|we) (?:\w+ )?(?:need|will|should|must)\b|i'll|let me|let's)([^.\n]*)",
    re.I,
)
DONE = re.compile(
    r"no steps left|that answers it|i (?:now )?(?:know|have) the (?:final )?answer",
    re.I,
)
SUMS = re.compile(
    r"\b(?:add|sum|total|calculat|comput|conver|multipl|subtract|divid|differen|compar|together)",
    re.I,
)


@dataclass(frozen=True)
class Finding:
    cause: str  # one of CAUSES
    step: int  # counted from 1, as in `steps_of`
    message: str

    def __str__(self) -> str:
        return f"Step {self.step}, {self.cause}. {self.message}"


def diagnose(run: Run, question: Question | None = None) -> list[Finding]:
    """What went wrong, the likeliest cause first. A `question` with its gold answer and pages reveals more."""
    if not isinstance(run, Run) or not isinstance(question, Question | None):
        raise CourseError(
            "diagnose takes a Run and, if you have it, its Question: diagnose(o.run, o.question)."
        )
    steps = steps_of(run)
    found = [*in_thoughts(steps), *in_calls(steps), *in_ending(run, steps)]
    if question and run.stop_reason != "model_error":
        found += against_gold(run, steps, question)
    return sorted(
        found, key=lambda finding: (CAUSES.index(finding.cause), finding.step)
    )


def quote(text: str) -> str:
    return f"“{shorten(text[:400], 160, placeholder=' …')}”"


def listed(names: list[str], text: str) -> str:
    """The first few names, with those that stand side by side in `text` joined up again."""
    name = "|".join(map(re.escape, sorted(names[:8], key=len, reverse=True)))
    return ", ".join(dict.fromkeys(re.findall(rf"(?:{name})(?: (?:{name}))*", text)))


def words(text: str) -> set[str]:
    return set(plain(text).split()) - set(FILLER.split())


def arguments(call: Event) -> str:
    return " ".join(map(str, call.args.values()))


def in_thoughts(steps: list[Step]) -> Iterator[Finding]:
    told, seen = "", dict[str, int]()
    for step in steps:
        told += f"\n{step.text('user')}"
        seen = (
            {} if step.of("user") else seen
        )  # another attempt may fairly think the same things
        if thought := step.text("thought"):
            said, calls = quote(thought), step.of("tool_call")
            if calls and is_hollow(thought, " ".join([told, *map(arguments, calls)])):
                yield Finding(
                    "hollow Thought",
                    step.number,
                    f"{said} does not say what the Action is for.",
                )
            if (first := seen.setdefault(plain(thought), step.number)) < step.number:
                yield Finding(
                    "repeated Thought",
                    step.number,
                    f"{said} is what step {first} thought, word for word.",
                )
            if at_odds(thought, step):
                deed = (
                    calls[0].text
                    if calls
                    else f"the answer {quote(step.text('answer'))}"
                )
                yield Finding(
                    "mismatched Thought",
                    step.number,
                    f"The Thought is {said}, but what follows is {deed}.",
                )
            claims = re.sub(
                r"(?m)(?:^|[.!?:] )\W*[^\W\d]",
                lambda opening: opening[0].lower(),
                thought,
            )
            if calls and (invented := unsupported(claims, told)):
                message = f"{said} brings in {listed(invented, thought)}, which the agent had not been told."
                yield Finding("unsupported Thought", step.number, message)
        told += f"\n{step.text('tool_result')}"


def is_hollow(thought: str, context: str) -> bool:
    """Whether a Thought is a bare value, or neither names nor points to anything in its context."""
    if not any(len(word) > 2 and not word.isdigit() for word in words(thought)):
        return True
    return not words(thought) & words(context) and not re.search(
        r"\b(?:its|his|her|their)\b", thought, re.I
    )


def at_odds(thought: str, step: Step) -> bool:
    """Whether a Thought announces one thing and its step does another."""
    plan = " ".join(PLAN.findall(thought)[-1:])
    if not (given := " ".join(map(arguments, step.of("tool_call")))):
        return bool(
            step.of("answer")
            and re.search(r"\b(?:Next|Missing): (?!no|answer)[^.\n]*\.?\Z", thought)
        )
    if DONE.search(thought):
        return True
    if not re.search(r"[^\W\d]", given):  # a calculation
        return bool(re.search(r"\b[A-Z]\w", plan)) and not SUMS.search(thought)
    described = re.search(
        r"['’]s\b| of | where ", plan
    )  # "Ida's school" is fairly followed by the school's name
    return (
        bool(re.search(r"\b[A-Z]\w", plan))
        and not described
        and not words(given) & words(thought)
    )


def in_calls(steps: list[Step]) -> Iterator[Finding]:
    """A repeat fetches nothing new. So a retry after an error is not one, nor is a `lookup` that moves on."""
    seen: dict[tuple[str, str], list[tuple[int, str]]] = {}
    for step in steps:
        seen = {} if step.of("user") else seen
        for call, result in (pair for pair in step.calls if not pair[1].error):
            earlier = seen.setdefault(
                (call.tool, page_of(result) or arguments(call).strip().casefold()), []
            )
            text = result.text.removesuffix(f"\n{REPEAT}").removesuffix(f"\n{STUCK}")
            if first := next((number for number, old in earlier if old == text), 0):
                message = f"{shorten(call.text, 100)} fetched what step {first} already had: {quote(text)}"
                yield Finding("repeated query", step.number, message)
            else:
                earlier.append((step.number, text))


def in_ending(run: Run, steps: list[Step]) -> Iterator[Finding]:
    if run.answer is None:
        cause = "model error" if run.stop_reason == "model_error" else "no answer"
        yield Finding(
            cause,
            len(steps),
            f"The run ended with no answer: {run.error or run.stop_reason}",
        )
    elif not is_refusal(run.answer):
        told = "\n".join(step.text("user", "tool_result") for step in steps)
        if invented := unsupported(run.answer, told):
            message = f"The answer is {quote(run.answer)}, but no Observation holds {listed(invented, run.answer)}."
            yield Finding("unsupported answer", len(steps), message)


def against_gold(run: Run, steps: list[Step], question: Question) -> Iterator[Finding]:
    """Set the pages that were opened beside the pages that the question needs."""
    results = [
        (step.number, call, result)
        for step in steps
        for call, result in step.calls
        if not result.error
    ]
    opened = {page_of(result) for _, _, result in results}

    def sighting(name: str) -> tuple[int, str]:
        """The first step whose Observation holds a name, and the sentence that does."""
        lines = (
            (n, line)
            for n, _, r in results
            for line in sentences(r.text.removeprefix(f"[{page_of(r)}] "))
        )
        return next(
            (
                (n, line)
                for n, line in lines
                if f" {plain(name)} " in f" {plain(line)} "
            ),
            (0, ""),
        )

    if missing := [page for page in question.pages if page not in opened]:
        page, (since, line) = (
            missing[0],
            (0, "") if missing[0] in question.text else sighting(missing[0]),
        )
        need = f"Hop {question.pages.index(page) + 1} of {len(question.pages)} needed the page {page}"
        need += f", which step {since} had turned up: {quote(line)}" if since else "."
        for number, call, result in results:
            went = page_of(result)
            if (
                number > since
                and went not in question.pages
                and (went or "search" in call.tool)
            ):
                turn = f"opened {went}" if went else f"tried {shorten(call.text, 100)}"
                yield Finding(
                    "left the path",
                    number,
                    f"{need} The agent {turn} instead, and never opened {page}.",
                )
                return
        if run.answer is not None:
            message = (
                f"{need} The agent answered {quote(run.answer)} without opening it."
            )
            yield Finding("answered too early", len(steps), message)
    elif run.answer is not None and not is_correct(question, run.answer):
        since, line = (
            sighting(question.answer)
            if question.answer and not question.rivals
            else (0, "")
        )
        if since:
            message = f"Step {since} had the answer, {question.answer}: {quote(line)} The agent said {quote(run.answer)}."
            yield Finding("ignored Observation", len(steps), message)
        else:
            read = "Every page needed was opened, yet the" if question.pages else "The"
            message = f"{read} agent said {quote(run.answer)}. The right answer is {question.answer or 'unknown'}."
            yield Finding("wrong conclusion", len(steps), message)
