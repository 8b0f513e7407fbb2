"""The capstone of lesson 10, as an exercise. It is judged by score and cost alone."""

from course_lib.exercises import exercise, require, scenario
from course_lib.exercises.capstone import (
    BUDGET,
    RIGHT_NEEDED,
    Desk,
    Methods,
    cost,
    open_desk,
    recorded,
)
from course_lib.exercises.cases import Case


def right_often_enough(desk: Desk) -> None:
    right = open_desk(desk).accuracy.hits
    require(
        right >= RIGHT_NEEDED, f"got {right} right; expected {RIGHT_NEEDED} or more."
    )


def cheap_enough(desk: Desk) -> None:
    results = open_desk(desk)
    require(
        cost(results) <= BUDGET,
        f"got {results.accuracy.hits} right, but spent {cost(results):,.0f} credits "
        f"a question; expected {BUDGET:,} or fewer.",
    )


def targets() -> list[Case]:
    recorded()  # now, or its seconds would make a learner's loop look endless
    label = "On the sixty questions, {name}"
    return [
        scenario(
            label,
            right_often_enough,
            why="Each kind of question needs a method of its own. The report card "
            "below lists those that went wrong.",
        ),
        scenario(
            label,
            cheap_enough,
            why="Every call is paid for. Call an expensive method only where a cheap "
            "one will not do.",
        ),
    ]


@exercise(
    hint="Send word problems to one method, and the atlas to another.\n"
    "On the atlas, try `bare` first, and pay for `react` only when it gives up.",
    cases=targets,
)
def front_desk(question: str, methods: Methods) -> str | None:
    if "Monday" in question:  # a word problem
        return methods["thinking"](question).answer
    answer = methods["bare"](question).answer
    if answer in (None, "unknown"):
        return methods["react"](question).answer
    return answer
