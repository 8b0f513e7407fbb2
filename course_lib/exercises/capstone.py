"""The capstone: sixty recorded questions, six methods, and a meter on each method."""

from collections.abc import Callable
from functools import cache, partial

from course_lib.agents.kinds import build_agent
from course_lib.agents.run import Run
from course_lib.display import View, note, table
from course_lib.evaluation.results import Results
from course_lib.evaluation.runner import evaluate
from course_lib.models.providers import get_model
from course_lib.settings import CourseError
from course_lib.tasks.atlas import Atlas
from course_lib.tasks.question import Question
from course_lib.tasks.word_problems import word_problems

Methods = dict[str, Callable[[str], Run]]
Desk = Callable[[str, Methods], str | None]

RIGHT_NEEDED = 54
BUDGET = 3500  # credits for a question, on average
WRITING = 4  # credits for a token written; a token read costs one


@cache
def traffic() -> dict[str, list[Question]]:
    return {
        "word problems": word_problems(30),
        "atlas questions": Atlas().questions(30),
    }


@cache
def recorded() -> dict[str, dict[str, Results]]:
    """Each method's results on each kind of question for which it has recordings."""
    model = get_model("replay")
    thinker = get_model("replay", thinking=True, max_tokens=1024)
    tools = Atlas().tools
    agents = {
        "word problems": {
            "direct": build_agent("direct", model),
            "cot": build_agent("cot", model),
            "thinking": build_agent("cot", thinker),
        },
        "atlas questions": {
            "bare": build_agent("text", model, tools, examples=[]),
            "react": build_agent("text", model, tools),
            "two-node": build_agent("two-node", model, tools),
        },
    }
    return {
        kind: {name: evaluate(agent, traffic()[kind]) for name, agent in group.items()}
        for kind, group in agents.items()
    }


def cost(results: Results) -> float:
    return results.input_tokens + WRITING * results.output_tokens


def price_list() -> View:
    return table(
        {
            "Method": name,
            "For": kind,
            "Right": results.accuracy,
            "Credits a question": round(cost(results)),
        }
        for kind, group in recorded().items()
        for name, results in group.items()
    )


def serve(desk: Desk, question: str) -> Run:
    """The desk's answer, at the cost of every method that it called."""
    spent: list[Run] = []

    def metered(name: str, kind: str, text: str) -> Run:
        for outcome in recorded()[kind][name]:
            if outcome.question.text == text:
                spent.append(outcome.run)
                return outcome.run
        raise CourseError(
            f"{name!r} has recordings only for these {kind}, word for word, "
            f"and it was asked {text!r}."
        )

    methods: Methods = {
        name: partial(metered, name, kind)
        for kind, group in recorded().items()
        for name in group
    }
    answer = desk(question, methods)
    if not isinstance(answer, str | None):
        given = type(answer).__name__
        raise CourseError(f"Return the answer's text, such as run.answer, not {given}.")
    return Run.combine(spent, answer)


def open_desk(desk: Desk) -> Results:
    """The desk's results on all sixty questions."""
    questions = [question for group in traffic().values() for question in group]
    return evaluate(partial(serve, desk), questions, "your desk", workers=1)


def report_card(desk: Desk) -> View:
    results = open_desk(desk)
    misses = [
        {
            "Number": number,
            "Question": outcome.question.text,
            "Your answer": outcome.run.answer,
            "Right answer": outcome.question.answer,
        }
        for number, outcome in enumerate(results)
        if not outcome.correct
    ]
    summary = note(f"{results.accuracy}\n{cost(results):,.0f} credits a question")
    return summary + table(misses, "Not right") if misses else summary
