"""Exercises of lesson 07: the paper's table."""

from course_lib.exercises import case, exercise

PAGE = [
    "Tarn is a town.",
    "Its mayor is Ida Roe.",
    "It has a harbour.",
    "The first Mayor was Tom Pell.",
]


@exercise(
    hint="First keep the sentences that hold the keyword, with both in lower case. Then index into what is left.",
    cases=[
        case(
            PAGE,
            "mayor",
            0,
            expect=PAGE[1],
            why="The first lookup gives the first mention.",
        ),
        case(
            PAGE,
            "mayor",
            1,
            expect=PAGE[3],
            why="The same call again moves on, whatever the letter case.",
        ),
        case(
            PAGE,
            "Harbour",
            0,
            expect=PAGE[2],
            why="Models capitalise keywords as they please.",
        ),
        case(
            PAGE,
            "mayor",
            2,
            expect="No more results.",
            why="Starting over would send the agent round in a loop.",
        ),
        case(
            PAGE,
            "river",
            0,
            expect="No more results.",
            why="A missing keyword is an Observation, not an exception.",
        ),
    ],
    wrong=[
        lambda sentences, keyword, seen: next(
            (s for s in sentences if keyword in s), "No more results."
        ),
        lambda sentences, keyword, seen: [
            s for s in sentences if keyword.lower() in s.lower()
        ][seen],
    ],
)
def next_mention(sentences: list[str], keyword: str, seen: int) -> str:
    found = [
        sentence for sentence in sentences if keyword.casefold() in sentence.casefold()
    ]
    return found[seen] if seen < len(found) else "No more results."


@exercise(
    hint="Walk through the lines with a flag that says whether you are inside a Thought.\n"
    "Only a line that starts with a label changes the flag.",
    cases=[
        case(
            "Thought: Find Tarn.\nAction: search[Tarn]",
            expect="Action: search[Tarn]",
            why="Act has no Thoughts.",
        ),
        case(
            "Thought: Find Tarn.\nThen its mayor.\nAction: search[Tarn]\nObservation: A town.\nIt has a harbour.",
            expect="Action: search[Tarn]\nObservation: A town.\nIt has a harbour.",
            why="Half a Thought left behind would help the control, and half an Observation lost would harm it.",
        ),
        case(
            "Observation: Thought: A History is a book.\nThought: Done.\nFinal Answer: a book",
            expect="Observation: Thought: A History is a book.\nFinal Answer: a book",
            why="A label counts only at the start of a line.",
        ),
    ],
    wrong=[
        lambda example: "\n".join(
            line for line in example.splitlines() if not line.startswith("Thought:")
        ),
        lambda example: "\n".join(
            line
            for line in example.splitlines()
            if line.startswith(("Act", "Obs", "Final"))
        ),
    ],
)
def to_act_example(example: str) -> str:
    kept, thinking = [], False
    for line in example.splitlines():
        if line.startswith(("Thought:", "Action:", "Observation:", "Final Answer:")):
            thinking = line.startswith("Thought:")
        if not thinking:
            kept.append(line)
    return "\n".join(kept)


@exercise(
    hint="Go through the two lists side by side. A perfect switch gets a question right if either method does.",
    cases=[
        case(
            [True, False],
            [False, True],
            expect=1.0,
            why="Methods that fail in different places mend each other.",
        ),
        case(
            [True, False],
            [True, False],
            expect=0.5,
            why="Methods that fail together gain nothing from a switch.",
        ),
        case(
            [True, True, False, False],
            [False, True, True, False],
            expect=0.75,
            why="Count each question once.",
        ),
    ],
    wrong=[
        lambda first, second: max(sum(first), sum(second)) / len(first),
        lambda first, second: min(1, (sum(first) + sum(second)) / len(first)),
    ],
)
def hybrid_ceiling(first: list[bool], second: list[bool]) -> float:
    return sum(a or b for a, b in zip(first, second, strict=True)) / len(first)


@exercise(
    hint="A chain of n hops succeeds with probability p to the power n. You know the result and n, and want p.",
    cases=[
        case(0.9, 1, expect=0.9, why="With one hop, the hop is the whole task."),
        case(0.81, 2, expect=0.9, why="Two hops at 90% each succeed 81% of the time."),
        case(
            0.9,
            10,
            expect=0.9**0.1,
            why="Ten steps leave room for only about one slip in a hundred.",
        ),
    ],
    wrong=[
        lambda target, hops: target**hops,
        lambda target, hops: 1 - (1 - target) / hops,
    ],
)
def reliability_needed(target: float, hops: int) -> float:
    return target ** (1 / hops)
