"""Exercises of lesson 07: the paper's table."""

from random import Random
from typing import Any

from course_lib.exercises import case, exercise
from course_lib.exercises.cases import OURS, Case, call_on_copies, same
from course_lib.exercises.samples import (
    NAMES,
    distinct,
    in_words,
    run_of,
    some,
    two_scores,
)

PAGE = [
    "Tarn is a town.",
    "Its mayor is Ida Roe.",
    "It has a harbour.",
    "The first Mayor was Tom Pell.",
]


def any_lookup(random: Random) -> Case:
    keyword = random.choice(["mayor", "TARN", "ida roe", "river"])
    return case(some(random, PAGE, 4), keyword, random.randint(0, 3))


@exercise(
    hint="First keep the sentences that hold the keyword, with both in lower case. "
    "Then index into what is left.",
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
            why="seen counts only the sentences that hold the keyword, in any letter "
            "case.",
        ),
        case(
            PAGE,
            "Harbour",
            0,
            expect=PAGE[2],
            why="Models write a keyword in whatever case they please.",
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
    generate=any_lookup,
)
def next_mention(sentences: list[str], keyword: str, seen: int) -> str:
    mentions = []
    for sentence in sentences:
        if keyword.casefold() in sentence.casefold():
            mentions.append(sentence)
    if seen < len(mentions):
        return mentions[seen]
    return "No more results."


def any_example(random: Random) -> Case:
    parts = [
        "Thought: a",
        "Thought: a\nb\nActions help.",
        "Action: search[c]",
        "Observation: d",
        "Observation: d\nThoughts differ.",
    ]
    return case("\n".join([*some(random, parts, 4), "Final Answer: e"]))


def same_but_for_the_ends(got: Any, expected: str) -> bool:
    return isinstance(got, str) and got.strip() == expected


@exercise(
    hint="Walk through the lines with a flag that says whether you are inside a "
    "Thought.\n"
    "Only a line that starts with a label changes the flag.",
    cases=[
        case(
            "Thought: Find Tarn.\nAction: search[Tarn]",
            expect="Action: search[Tarn]",
            why="Act has no Thoughts.",
        ),
        case(
            "Thought: Find Tarn.\nThen its mayor.\nAction: search[Tarn]",
            expect="Action: search[Tarn]",
            why="A Thought may take several lines. Half of one left behind would help "
            "the control.",
        ),
        case(
            "Observation: A town.\nIt has a port.\nThought: Done.\nFinal Answer: yes",
            expect="Observation: A town.\nIt has a port.\nFinal Answer: yes",
            why="Half an Observation lost would harm the control.",
        ),
        case(
            "Observation: Thought: A History is a book.\nFinal Answer: a book",
            expect="Observation: Thought: A History is a book.\nFinal Answer: a book",
            why="A label counts only if it starts a line.",
        ),
        case(
            "Question: Who?\nThought: My Action: a search.\nAction: search[Tarn]",
            expect="Question: Who?\nAction: search[Tarn]",
            why="What comes before the first Thought stays. A Thought ends only where "
            "a label starts a line.",
        ),
    ],
    generate=any_example,
    agree=same_but_for_the_ends,
)
def to_act_example(example: str) -> str:
    labels = ("Thought:", "Action:", "Observation:", "Final Answer:")
    kept = []
    thinking = False
    for line in example.splitlines():
        if line.startswith(labels):
            thinking = line.startswith("Thought:")
        if not thinking:
            kept.append(line)
    return "\n".join(kept)


def same_share(got: Any, expected: float) -> bool:
    """A percentage will do too: it is how the lesson's tables give an accuracy."""
    return same(got, expected) or same(got, 100 * expected)


@exercise(
    hint="Go through the two lists side by side. A perfect switch gets a question "
    "right if either method does.",
    cases=[
        case(
            [True, False],
            [False, True],
            expect=1.0,
            why="The hybrid chooses anew for each question, so methods that fail in "
            "different places mend each other.",
        ),
        case(
            [True, False],
            [True, False],
            expect=0.5,
            why="A question that both get right counts once, and one that both get "
            "wrong is still wrong.",
        ),
        case(
            [True, True, False],
            [False, True, False],
            expect=2 / 3,
            why="Return the share of all the questions, and do not round it.",
        ),
    ],
    generate=lambda random: case(*two_scores(random)),
    agree=same_share,
)
def hybrid_ceiling(first: list[bool], second: list[bool]) -> float:
    either = [a or b for a, b in zip(first, second, strict=True)]
    return sum(either) / len(either)


def opened(title: str, text: str = "A page.") -> tuple[str, str, str]:
    return "search", title, f"[{title}] {text}"


def path_case(
    actions: list[tuple[str, str, str]],
    path: list[str],
    expect: Any = OURS,
    why: str = "",
    thought: str = "I need a page.",
) -> Case:
    run = run_of(actions, thought)
    return Case(
        f"Given the path {path} and {in_words(actions)}\n{{name}}",
        lambda count: call_on_copies(lambda path: count(run, path), path),
        expect,
        why,
    )


def any_path(random: Random) -> Case:
    actions = [opened(title) for title in some(random, NAMES, 4)]
    return path_case(actions, distinct(random, NAMES, 3, least=1))


@exercise(
    hint="First collect the texts of the run's tool results.\n"
    "Then walk along the path, and stop at the first title with which none of them "
    "starts.",
    cases=[
        path_case(
            [opened("Tarn"), opened("Ida")],
            ["Tarn", "Ida"],
            2,
            "This run opened both pages.",
        ),
        path_case(
            [opened("Tarn", "Its mayor is [Ida].")],
            ["Tarn", "Ida"],
            1,
            "To mention a page is not to open it: the title must start the result.",
        ),
        path_case(
            [opened("Tarn"), opened("Elm")],
            ["Tarn", "Ida", "Elm"],
            1,
            "A page beyond a gap was reached by luck, so stop counting at the gap.",
        ),
        path_case(
            [opened("Ida"), opened("Ash"), opened("Tarn"), opened("Tarn")],
            ["Tarn", "Ida"],
            2,
            "The order, a detour and a repeat change nothing.",
        ),
        path_case(
            [("search", "tarn town", "[Tarn] A page.")],
            ["Tarn"],
            1,
            "The result says which page was opened. The query may be worded otherwise.",
        ),
        path_case(
            [opened("Tarn Rally")],
            ["Tarn"],
            0,
            "That is another page. Compare the title with both of its brackets.",
        ),
        path_case(
            [opened("Ash")],
            ["Tarn"],
            0,
            "This run's Thought starts with [Tarn], but only a tool_result opens a "
            "page.",
            thought="[Tarn] is what I need.",
        ),
    ],
    generate=any_path,
)
def hops_reached(run: Any, path: list[str]) -> int:
    results = [event for event in run.events if event.kind == "tool_result"]
    reached = 0
    for title in path:
        label = f"[{title}]"
        if not any(result.text.startswith(label) for result in results):
            break
        reached += 1
    return reached
