"""Exercises of lesson 01: direct answers and chain of thought. The replies quoted here are the reference model's."""

import re
from collections import Counter

from course_lib.exercises import case, exercise


@exercise(
    hint="Find every number, and keep the last. A number may hold commas and a decimal point, but float() refuses "
    "commas.",
    cases=[
        case(
            "2085 + 434 = 2519\n\nFinal Answer: 2519",
            expect=2519.0,
            why="The working has numbers of its own.",
        ),
        case(
            "Answer: 3905 + 363 = 4278",
            expect=4278.0,
            why="The model changed the label and put its sum after it.",
        ),
        case(
            "The depot now has 2945 + 296 - 700 + 2812 - 487 = 4634 tyres.",
            expect=4634.0,
            why="There is no label, and the reply does not end on its number.",
        ),
        case(
            '{"answer": "12,000"}',
            expect=12000.0,
            why="A comma between thousands does not start a new number.",
        ),
        case(
            '{"answer": "42.195"}', expect=42.195, why="Neither does a decimal point."
        ),
        case(
            '{"answer": "Unknown"}',
            expect=None,
            why="No answer is not the same as zero.",
        ),
    ],
    wrong=[
        lambda reply: float(reply.split("Final Answer:")[-1]),
        lambda reply: float(re.findall(r"\d+", reply)[-1]),
    ],
)
def last_number(reply: str) -> float | None:
    import re

    found = re.findall(r"-?\d+(?:,\d{3})*(?:\.\d+)?", reply)
    return float(found[-1].replace(",", "")) if found else None


@exercise(
    hint="Walk through both lists together. A question that both got right, or both got wrong, is neither won nor "
    "lost, but it still counts in the total.",
    cases=[
        case(
            [True, True],
            [False, True],
            expect=(1, 0, 50.0),
            why="One more right out of two is 50 points.",
        ),
        case(
            [True, False, True, False],
            [False, True, False, True],
            expect=(2, 2, 0.0),
            why="Equal scores can hide a disagreement on every question.",
        ),
        case(
            [False, False, True, False],
            [True, False, True, False],
            expect=(0, 1, -25.0),
            why="The difference is negative when the first method is worse, and is a share of all the questions.",
        ),
        case([True], [True], expect=(0, 0, 0.0), why="Two methods may never disagree."),
    ],
    wrong=[
        lambda a, b: (
            max(sum(a) - sum(b), 0),
            max(sum(b) - sum(a), 0),
            100 * (sum(a) - sum(b)) / len(a),
        )
    ],
)
def won_lost_points(first: list[bool], second: list[bool]) -> tuple[int, int, float]:
    won = sum(a and not b for a, b in zip(first, second, strict=True))
    lost = sum(b and not a for a, b in zip(first, second, strict=True))
    return won, lost, 100 * (won - lost) / len(first)


@exercise(
    hint="Take the abstentions out before you count. max() returns the first of several equal items.",
    cases=[
        case([7, 9, 9], expect=9, why="The commonest answer wins."),
        case(
            [None, None, 7],
            expect=7,
            why="Voters that gave no answer must not outvote one that did.",
        ),
        case(
            [9, 7, 7, 9],
            expect=9,
            why="A tie goes to the answer given first, so that a result can be repeated.",
        ),
        case(
            [0, 0, 7],
            expect=0,
            why="Zero is an answer, although Python treats it as false.",
        ),
        case(
            [None, None], expect=None, why="If everybody abstains, there is no answer."
        ),
    ],
    wrong=[
        lambda answers: Counter(answers).most_common(1)[0][0],
        lambda answers: max(filter(None, answers), key=answers.count, default=None),
    ],
)
def majority_vote(answers: list[float | None]) -> float | None:
    cast = [answer for answer in answers if answer is not None]
    return max(cast, key=cast.count, default=None)


@exercise(
    hint="After each vote, compare the leader's margin over the runner-up with the number of votes still to come.",
    cases=[
        case(
            [7, 7, 7, 9, 9], expect=3, why="Two more votes cannot catch up with three."
        ),
        case(
            [7, 7, 9, 9, 9],
            expect=5,
            why="A lead that could still be caught settles nothing.",
        ),
        case(
            [7, 9, 7, 7, 9],
            expect=4,
            why="After four votes, 7 leads by two with one to come.",
        ),
        case(
            [7, 1, 7, 2, 7, 3, 4],
            expect=6,
            why="The leader needs no outright majority when the other votes are scattered.",
        ),
        case([7, 9], expect=2, why="A vote that ends in a tie uses every voter."),
    ],
    wrong=[
        lambda votes: len(votes) // 2 + 1,
        lambda votes: next(
            (
                n
                for n in range(1, len(votes))
                if max(Counter(votes[:n]).values()) > len(votes) / 2
            ),
            len(votes),
        ),
    ],
)
def votes_needed(answers: list[float]) -> int:
    from collections import Counter

    for asked in range(1, len(answers)):
        leader, runner_up, *_ = [
            *sorted(Counter(answers[:asked]).values(), reverse=True),
            0,
        ]
        if leader - runner_up > len(answers) - asked:
            return asked
    return len(answers)
