"""Exercises of lesson 08: planning ahead."""

import re
from random import Random
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, ToolMessage

from course_lib.exercises import case, exercise, require
from course_lib.exercises.cases import OURS, Case, Function, call_on_copies
from course_lib.exercises.samples import some

GONE = "(forgotten)"


def history_of(steps: list[str]) -> list[BaseMessage]:
    """Each step is a reply, and each of its letters a call and that call's result."""
    messages: list[BaseMessage] = [HumanMessage("Go.")]
    for ids in steps:
        calls = [{"name": "search", "args": {}, "id": id} for id in ids]
        messages.append(AIMessage("Next.", tool_calls=calls))
        messages += [ToolMessage(f"page {id}", tool_call_id=id) for id in ids]
    return messages


def outline(message: Any) -> str:
    """All that forgetting must leave alone."""
    if message.type == "tool":
        return f"result {message.tool_call_id}"
    ids = [call["id"] for call in getattr(message, "tool_calls", [])]
    return " ".join([f"{message.type}: {message.text}", *ids])


def history_case(
    steps: list[str], keep: int, expect: Any = OURS, why: str = ""
) -> Case:
    messages = history_of(steps)
    before = [outline(message) for message in messages]

    def play(forget: Function) -> list[str]:
        trimmed = call_on_copies(forget, messages, keep)
        require(
            isinstance(trimmed, list)
            and all(isinstance(message, BaseMessage) for message in trimmed),
            f"returned {trimmed!r}; expected a list of messages.",
        )
        after = [outline(message) for message in trimmed]
        require(
            after == before,
            f"returned {after}; expected {before}, with every message in its place.",
        )
        return [message.text for message in trimmed if message.type == "tool"]

    label = f"Given {before} and keep={keep}, and looking at its results, {{name}}"
    return Case(label, play, expect, why)


def any_history(random: Random) -> Case:
    steps = ["a", "bc", "d", "ef"][: random.randint(0, 4)]
    return history_case(steps, random.randint(0, 7))


@exercise(
    hint="Count the results first: that tells you how many of the oldest to forget.\n"
    "Build a new list, with a new ToolMessage in place of each of those.",
    cases=[
        history_case(
            ["a", "b"],
            1,
            [GONE, "page b"],
            "The oldest results go, and everything else stays.",
        ),
        history_case(
            ["a", "bc", "d"],
            2,
            [GONE, GONE, "page c", "page d"],
            "keep counts results, not messages or steps.",
        ),
        history_case(
            ["a", "b"],
            3,
            ["page a", "page b"],
            "With fewer results than keep, all of them stay.",
        ),
        history_case(
            ["a", "b"],
            0,
            [GONE, GONE],
            "With keep=0 none stays. Beware of slices: results[:-0] is empty.",
        ),
    ],
    generate=any_history,
)
def forget_old_results(messages: list[Any], keep: int) -> list[Any]:
    results = [message for message in messages if message.type == "tool"]
    to_forget = len(results) - keep
    trimmed = []
    for message in messages:
        if message.type == "tool" and to_forget > 0:
            message = message.model_copy(update={"content": "(forgotten)"})
            to_forget -= 1
        trimmed.append(message)
    return trimmed


def step_using(numbers: list[int]) -> str:
    return (" + ".join(f"#{number}" for number in numbers) or "A") + "?"


def any_plan(random: Random) -> Case:
    length = random.randint(1, 4)
    return case([step_using(some(random, range(5), 2)) for _ in range(length)])


def any_sound_plan(random: Random) -> Case:
    steps = ["A?"]
    for number in range(2, random.randint(2, 7)):
        steps.append(step_using(some(random, range(1, number), 2)))
    return case(steps)


@exercise(
    hint="Collect every number that follows a # in a step, as a whole number.\n"
    "A step may use only the steps before it, and those are numbered from 1.",
    cases=[
        case(
            ["Who won in 1999?", "Where was #1 born?"],
            expect=[],
            why="Step 2 uses step 1, which has run by then. A number with no # is no "
            "placeholder.",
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
            ["Who won?", "What is #1 + #3?"],
            expect=[2],
            why="Check every placeholder of a step.",
        ),
        case(
            ["Who won?", "Where was #12 born?"],
            expect=[2],
            why="Read every digit: #12 is not #1.",
        ),
        case(
            ["Who won?", "Where was #0 born?"],
            expect=[2],
            why="There is no step 0, so nothing fills #0.",
        ),
        case(
            ["What is #3 + #4?", "Who won?", "Who is #5?"],
            expect=[1, 3],
            why="List each broken step, and list it once.",
        ),
    ],
    generate=any_plan,
)
def broken_steps(steps: list[str]) -> list[int]:
    broken = []
    for number, step in enumerate(steps, start=1):
        used = [int(digits) for digits in re.findall(r"#(\d+)", step)]
        earlier = range(1, number)
        if any(placeholder not in earlier for placeholder in used):
            broken.append(number)
    return broken


@exercise(
    hint="Work down the plan, noting the round in which each step can run.\n"
    "That is one more than the latest round among the steps that it uses.",
    cases=[
        case(
            ["Who won in 1999?", "Where was #1 born?"],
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
        case(
            ["A?", "#1?", "B?", "#1 + #2 + #3?"],
            expect=3,
            why="A step waits for the slowest of the steps that it uses.",
        ),
        case(
            ["A?"] * 9 + ["#9?", "#10?"],
            expect=3,
            why="Read every digit: #10 is not #1.",
        ),
        case([], expect=0, why="An empty plan takes no time."),
    ],
    generate=any_sound_plan,
)
def rounds_needed(steps: list[str]) -> int:
    round_of: dict[int, int] = {}
    for number, step in enumerate(steps, start=1):
        used = [int(digits) for digits in re.findall(r"#(\d+)", step)]
        waits_for = [round_of[placeholder] for placeholder in used]
        round_of[number] = max(waits_for, default=0) + 1
    return max(round_of.values(), default=0)


def cascade_case(answers: list[str | None], calls: int, expect: Any, why: str) -> Case:
    """Methods that give these answers. Only the first `calls` should be called."""

    def play(escalate: Function) -> Any:
        called = []

        def method(number: int) -> Function:
            def answer(question: str) -> str | None:
                require(question == "When?", f"asked {question!r}; expected 'When?'.")
                called.append(number)
                return answers[number - 1]

            return answer

        methods = [method(number) for number in range(1, len(answers) + 1)]
        result = call_on_copies(escalate, "When?", methods)
        wanted = list(range(1, calls + 1))
        require(called == wanted, f"called the methods {called}; expected {wanted}.")
        return result

    return Case(f"Given methods that answer {answers}, {{name}}", play, expect, why)


@exercise(
    hint="Call the methods one at a time, and return as soon as you can.\n"
    'None and "unknown" both mean: try the next.',
    cases=[
        cascade_case(
            ["Ida", "Tom"],
            1,
            "Ida",
            "The saving comes from the calls that you do not make. Return the answer "
            "as it came.",
        ),
        cascade_case(
            [None, "1874"], 2, "1874", "The first gave up, so the second is asked."
        ),
        cascade_case(
            ["Unknown", "UNKNOWN", None, "1874", "12"],
            4,
            "1874",
            "A refusal is not an answer, in any letter case.",
        ),
        cascade_case(
            ["The Unknown Soldier", "12"],
            1,
            "The Unknown Soldier",
            'It is a refusal only if the whole answer is "unknown".',
        ),
        cascade_case([None, "unknown"], 2, None, "Sometimes no method can answer."),
    ],
)
def escalate(question: str, methods: list[Function]) -> str | None:
    for method in methods:
        answer = method(question)
        if answer is not None and answer.lower() != "unknown":
            return answer
    return None
