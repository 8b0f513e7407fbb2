"""Why did a run go wrong? Plain rules over its steps, with no model.

docs/diagnosis.md measures each of them.
"""

from collections.abc import Iterable, Iterator

from course_lib.agents.aids import AIDS, TASKS
from course_lib.agents.examples import Example
from course_lib.agents.run import Run
from course_lib.evaluation.findings import CAUSES, Finding
from course_lib.evaluation.flaws import in_calls, in_ending, in_thoughts
from course_lib.evaluation.inventions import in_claims
from course_lib.evaluation.path import against_gold
from course_lib.evaluation.steps import steps_of
from course_lib.settings import CourseError
from course_lib.tasks.question import Question

__all__ = ["CAUSES", "Finding", "diagnose"]

LIBRARY_EXAMPLES = tuple(
    example for aids in (AIDS | TASKS).values() for example in aids.examples
)


def diagnose(
    run: Run,
    question: Question | None = None,
    examples: Iterable[Example] = LIBRARY_EXAMPLES,
) -> list[Finding]:
    """What went wrong, the likeliest cause first.

    A `question` with its gold answer and pages reveals more. `examples` are the worked
    examples that the agent was shown, if they were not the library's.
    """
    if not isinstance(run, Run) or not isinstance(question, Question | None):
        raise CourseError(
            "diagnose takes a Run and, if you have it, its Question: "
            "diagnose(o.run, o.question)."
        )
    found = apply_rules(run, question, list(examples))
    return sorted(found, key=lambda one: (CAUSES.index(one.cause), one.step))


def apply_rules(
    run: Run, question: Question | None, examples: list[Example]
) -> Iterator[Finding]:
    steps = steps_of(run)
    yield from in_thoughts(steps)
    yield from in_calls(steps)
    yield from in_claims(run, steps, examples)
    yield from in_ending(run, steps)
    if question and run.stop_reason not in ("model_error", "waiting"):
        yield from against_gold(run, steps, question)
