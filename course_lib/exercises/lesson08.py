"""Exercises of lesson 08: planning ahead."""

import re
from collections.abc import Callable

from course_lib.exercises import case, exercise


@exercise(
    hint="Write out what the first, second and third calls read.\nThe first has seen no step yet.",
    cases=[
        case(
            500,
            100,
            1,
            expect=500,
            why="The first call reads the opening and nothing else.",
        ),
        case(
            500,
            100,
            3,
            expect=1800,
            why="The calls read 500, 600 and 700 tokens, and you pay for each.",
        ),
        case(
            500,
            100,
            100,
            expect=545_000,
            why="In a long run the history, not the opening, makes the bill.",
        ),
        case(500, 100, 0, expect=0, why="No call reads nothing."),
    ],
    wrong=[
        lambda opening, step, calls: opening + step * (calls - 1),
        lambda opening, step, calls: sum(
            opening + step * n for n in range(1, calls + 1)
        ),
    ],
)
def tokens_read(opening: int, step: int, calls: int) -> int:
    return sum(opening + step * earlier for earlier in range(calls))


@exercise(
    hint="Collect every number that follows a # in a step, as a whole number.\n"
    "A step may use only the steps before it, and those are numbered from 1.",
    cases=[
        case(
            ["Who won?", "Where was #1 born?"],
            expect=[],
            why="Step 2 uses step 1, which has run by then.",
        ),
        case(
            ["Who won?", "Where was #2 born?"],
            expect=[2],
            why="A step cannot use its own answer.",
        ),
        case(
            ["Where was #2 born?", "Who won?"],
            expect=[1],
            why="Step 2 has not run when step 1 needs it.",
        ),
        case(
            ["Who won?", "What is #1 + #12?"],
            expect=[2],
            why="Every reference counts, and #12 is not #1.",
        ),
        case(["Who won?", "Where was #0 born?"], expect=[2], why="There is no step 0."),
    ],
    wrong=[
        lambda steps: [
            n
            for n, step in enumerate(steps, 1)
            if any(int(k) > n for k in re.findall(r"#(\d+)", step))
        ],
        lambda steps: [
            n
            for n, step in enumerate(steps, 1)
            if any(int(k) >= n for k in re.findall(r"#(\d)", step))
        ],
    ],
)
def broken_steps(steps: list[str]) -> list[int]:
    import re

    return [
        n
        for n, step in enumerate(steps, 1)
        if any(not 1 <= int(k) < n for k in re.findall(r"#(\d+)", step))
    ]


@exercise(
    hint="Work down the plan, noting the round in which each step can run.\n"
    "That is one more than the latest round among the steps that it uses.",
    cases=[
        case(
            ["Who won?", "Where was #1 born?"],
            expect=2,
            why="In a chain, every step waits for the one before.",
        ),
        case(
            ["How big is A?", "How big is B?", "What is #1 + #2?"],
            expect=2,
            why="A and B can be looked up at once.",
        ),
        case(
            ["A?", "B?", "#1?", "#2?", "#3 + #4?"],
            expect=3,
            why="Two chains run side by side until they meet.",
        ),
        case(
            ["A?", "#1?", "#2?", "B?"],
            expect=3,
            why="The last step is not always the last to finish.",
        ),
        case([], expect=0, why="An empty plan takes no time."),
    ],
    wrong=[len, lambda steps: 1 + sum("#" in step for step in steps)],
)
def rounds_needed(steps: list[str]) -> int:
    import re

    rounds: list[int] = []
    for step in steps:
        rounds.append(
            1
            + max((rounds[int(k) - 1] for k in re.findall(r"#(\d+)", step)), default=0)
        )
    return max(rounds, default=0)


def _never(question: str) -> str:
    raise AssertionError(
        "A dearer method was called although a cheaper one had answered."
    )


@exercise(
    hint='Call the methods one at a time, and return as soon as you can.\nNone and "unknown" both mean: try the next.',
    cases=[
        case(
            "Q",
            [lambda q: None, lambda q: "1874"],
            expect="1874",
            why="The first gave up, so the second is asked.",
        ),
        case(
            "Q",
            [lambda q: "Unknown", lambda q: "1874"],
            expect="1874",
            why="A refusal is not an answer.",
        ),
        case(
            "Q",
            [lambda q: "12", _never],
            expect="12",
            why="The saving comes from the calls that you do not make.",
        ),
        case(
            "Q",
            [lambda q: "unknown", lambda q: None],
            expect=None,
            why="Sometimes no method can answer.",
        ),
    ],
    wrong=[
        lambda question, methods: next(
            filter(None, (method(question) for method in methods)), None
        ),
        lambda question, methods: methods[-1](question),
    ],
)
def escalate(question: str, methods: list[Callable[[str], str | None]]) -> str | None:
    for method in methods:
        answer = method(question)
        if answer and answer.lower() != "unknown":
            return answer
    return None
