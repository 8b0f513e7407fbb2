"""Exercises of lesson 09: checking and searching."""

from collections.abc import Callable
from typing import Any

from course_lib.exercises import case, exercise, scenario


@exercise(
    hint="Keep only the pairs that the verifier passed, and then count the right ones among those.",
    cases=[
        case(
            [(True, True), (False, True)],
            expect=0.5,
            why="Two answers passed, and one of them is right.",
        ),
        case(
            [(True, True), (False, False), (True, False)],
            expect=1.0,
            why="The user never sees a failed answer.",
        ),
        case(
            [(True, False)],
            expect=None,
            why="When nothing passes, there is no share to report.",
        ),
    ],
    wrong=[
        lambda pairs: sum(right == passed for right, passed in pairs) / len(pairs),
        lambda pairs: (
            sum(right and passed for right, passed in pairs)
            / sum(right for right, _ in pairs)
        ),
    ],
)
def trust_in_a_pass(pairs: list[tuple[bool, bool]]) -> float | None:
    shown = [right for right, passed in pairs if passed]
    return sum(shown) / len(shown) if shown else None


def _tries(answers: list[str], tries: int) -> Callable[..., Any]:
    def play(keep_trying: Callable[..., str]) -> tuple[str, list[list[str]]]:
        seen: list[list[str]] = []

        def attempt(notes: list[str]) -> str:
            seen.append(list(notes))
            return answers[min(len(seen), len(answers)) - 1]

        return keep_trying(
            attempt, lambda answer: None if answer == "good" else f"not {answer}", tries
        ), seen

    return play


def _forgets(attempt: Callable, criticise: Callable, tries: int) -> str:
    notes: list[str] = []
    for _ in range(tries):
        if not (note := criticise(answer := attempt(notes))):
            break
        notes = [note]
    return answer


@exercise(
    hint="Keep one list of notes outside the loop, and add to it after each failure.",
    cases=[
        scenario(
            "A first try that passes (the answer, then the notes that each try got)",
            _tries(["good"], 3),
            expect=("good", [[]]),
            why="A second try could only spoil an answer that has passed.",
        ),
        scenario(
            "Tries that give a, b and good (the answer, then the notes that each try got)",
            _tries(["a", "b", "good"], 5),
            expect=("good", [[], ["not a"], ["not a", "not b"]]),
            why="A try that sees only the latest note can repeat the first mistake.",
        ),
        scenario(
            "Two tries that give a and b (the answer, then the notes that each try got)",
            _tries(["a", "b"], 2),
            expect=("b", [[], ["not a"]]),
            why="The loop must end even if nothing ever passes.",
        ),
    ],
    wrong=[
        _forgets,
        lambda attempt, criticise, tries: attempt([criticise(attempt([]))]),
    ],
)
def keep_trying(
    attempt: Callable[[list[str]], str],
    criticise: Callable[[str], str | None],
    tries: int,
) -> str:
    notes: list[str] = []
    for _ in range(tries):
        answer = attempt(notes)
        if (note := criticise(answer)) is None:
            break
        notes.append(note)
    return answer


@exercise(
    hint="Of the right answers, those that pass stay right.\n"
    "Everything that fails, right or wrong, is tried again and has the same chance then.",
    cases=[
        case(
            0.6,
            1.0,
            0.0,
            0.5,
            expect=0.8,
            why="A perfect verifier sends back the 40%, and half of it is mended.",
        ),
        case(
            0.6,
            0.0,
            0.0,
            0.5,
            expect=0.6,
            why="A verifier that passes everything changes nothing.",
        ),
        case(
            0.9,
            1.0,
            0.5,
            0.5,
            expect=0.725,
            why="False alarms can leave a good agent worse than it was.",
        ),
    ],
    wrong=[
        lambda accuracy, caught, false_alarms, second: (
            accuracy + (1 - accuracy) * caught * second
        )
    ],
)
def accuracy_after_retry(
    accuracy: float, caught: float, false_alarms: float, second: float
) -> float:
    sent_back = accuracy * false_alarms + (1 - accuracy) * caught
    return accuracy * (1 - false_alarms) + sent_back * second


_TREE = {"start": ["a", "b"], "a": ["a1"], "b": ["b1", "b2"]}
_SCORES = {"start": 0, "a": 5, "b": 4, "a1": 1, "b1": 2, "b2": 9}


def _greedy(
    tree: dict[str, list[str]], scores: dict[str, int], width: int, depth: int
) -> list[str]:
    level = ["start"]
    for _ in range(depth):
        level = sorted(tree.get(level[0], []), key=scores.__getitem__, reverse=True)[
            :width
        ]
    return level


@exercise(
    hint="At each level, pool the children of every node that you kept.\nSort the pool, and only then cut it.",
    cases=[
        case(
            _TREE,
            _SCORES,
            2,
            1,
            expect=["a", "b"],
            why="Both children fit in the beam, and the better comes first.",
        ),
        case(
            _TREE,
            _SCORES,
            1,
            2,
            expect=["a1"],
            why="A beam of one is greedy: it follows a, and never sees b2.",
        ),
        case(
            _TREE,
            _SCORES,
            2,
            2,
            expect=["b2", "b1"],
            why="The second-best step can lead to the best path.",
        ),
        case(
            _TREE,
            _SCORES,
            2,
            3,
            expect=[],
            why="A node that is not a key of the tree has no children.",
        ),
    ],
    wrong=[_greedy],
)
def beam_search(
    tree: dict[str, list[str]], scores: dict[str, int], width: int, depth: int
) -> list[str]:
    beam = ["start"]
    for _ in range(depth):
        children = [child for node in beam for child in tree.get(node, [])]
        beam = sorted(children, key=lambda child: -scores[child])[:width]
    return beam
