"""Exercises of lesson 01: direct answers and chain of thought."""

import re
from collections import Counter
from random import Random

from course_lib.exercises import case, exercise
from course_lib.exercises.cases import Case
from course_lib.exercises.samples import some, two_scores


def any_reply(random: Random) -> Case:
    numbers = ["0", "7", "35", "0.5", "12.25", "4,000", "1,250,000", "1,000.75"]
    words = some(random, [*numbers, "so", "then,", "Done."], 3)
    return case(" ".join(words) + random.choice(["", ".", ", I think."]))


@exercise(
    hint="Find every number, and keep the last. A number may hold commas and a decimal "
    "point, but float() refuses commas.",
    cases=[
        # The first six replies are the reference model's.
        case(
            "2085 + 434 = 2519\n\nFinal Answer: 2519",
            expect=2519.0,
            why="The working has numbers of its own. The answer is the last.",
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
            '{"answer": "42.195"}',
            expect=42.195,
            why="A decimal point does not start a new number.",
        ),
        case(
            '{"answer": "Unknown"}',
            expect=None,
            why="No answer is not the same as zero.",
        ),
        case("That leaves 0.", expect=0.0, why="An answer of zero is still an answer."),
        case(
            "It is 1,250,000.5, I think.",
            expect=1250000.5,
            why="A number may have several commas, and the sentence has punctuation of "
            "its own.",
        ),
    ],
    generate=any_reply,
)
def last_number(reply: str) -> float | None:
    number = r"""
        -?           # perhaps a sign
        \d[\d,]*     # digits, with commas among them
        (?:\.\d+)?   # perhaps a decimal part
    """
    found = re.findall(number, reply, re.VERBOSE)
    if not found:
        return None
    return float(found[-1].replace(",", ""))


@exercise(
    hint="Walk through both lists together. A question that both got right, or both "
    "got wrong, is neither won nor lost, but it still counts in the total.",
    cases=[
        case(
            [True, True],
            [False, True],
            expect=(1, 0, 50.0),
            why="A question is won or lost if only one method got it right. One more "
            "right out of two is 50 points.",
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
            why="The lead is negative when the first method is worse, and is a share "
            "of all the questions.",
        ),
        case([True], [True], expect=(0, 0, 0.0), why="Two methods may never disagree."),
        case(
            [True, True, True],
            [False, True, True],
            expect=(1, 0, 100 / 3),
            why="Do not round the lead: that is for whoever prints it.",
        ),
    ],
    generate=lambda random: case(*two_scores(random)),
)
def won_lost_points(first: list[bool], second: list[bool]) -> tuple[int, int, float]:
    pairs = list(zip(first, second, strict=True))
    won = pairs.count((True, False))
    lost = pairs.count((False, True))
    points = 100 * (won - lost) / len(pairs)
    return won, lost, points


@exercise(
    hint="Take the abstentions out before you count. max() returns the first of "
    "several equal items.",
    cases=[
        case([7, 9, 9], expect=9, why="The commonest answer wins."),
        case(
            [None, None, 7],
            expect=7,
            why="Voters that abstain must not outvote one that answered.",
        ),
        case(
            [9, 7, 7, 9],
            expect=9,
            why="A tie goes to the answer given first, so that a result can be "
            "repeated.",
        ),
        case(
            [0, 0, 7], expect=0, why="Python treats zero as false, but it is an answer."
        ),
        case(
            [None, None], expect=None, why="If everybody abstains, there is no answer."
        ),
    ],
    generate=lambda random: case(some(random, [None, 0, 7, 9], 7, least=1)),
)
def majority_vote(answers: list[float | None]) -> float | None:
    cast = [answer for answer in answers if answer is not None]
    return max(cast, key=cast.count, default=None)


@exercise(
    hint="After each vote, compare the leader's margin over the runner-up with the "
    "number of votes still to come.",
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
            [7, 7, 9, 9],
            expect=4,
            why="After two votes a tie is still possible. The lead must be more than "
            "the votes to come.",
        ),
        case(
            [7, 1, 7, 2, 7, 3, 4],
            expect=6,
            why="What counts is the lead over the runner-up. It needs no outright "
            "majority when the other votes are scattered.",
        ),
        case([7, 9], expect=2, why="A vote that ends in a tie uses every voter."),
    ],
    generate=lambda random: case(some(random, [7, 7, 9, 4], 9, least=1)),
)
def votes_needed(answers: list[float]) -> int:
    votes: Counter[float] = Counter()
    for asked, answer in enumerate(answers, start=1):
        votes[answer] += 1
        counts = sorted(votes.values(), reverse=True)
        runner_up = counts[1] if len(counts) > 1 else 0
        still_to_come = len(answers) - asked
        if counts[0] - runner_up > still_to_come:
            return asked
    return len(answers)
