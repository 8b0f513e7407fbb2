"""Exercises that have been replaced. Each goes once its lesson has switched."""

from course_lib.exercises import case, exercise


@exercise(
    hint="Tidy every call the same way before comparing.\nKeep the tool's name: a "
    "lookup after a search is a new action.",
    cases=[
        case(
            ("search", "Velmora"),
            [],
            expect=False,
            why="The first call of a run repeats nothing.",
        ),
        case(
            ("search", "Velmora"),
            [("search", "Velmora"), ("search", "Tarn")],
            expect=True,
            why="A loop can pass through other calls before it comes round again.",
        ),
        case(
            ("search", "velmora "),
            [("search", "Velmora")],
            expect=True,
            why="Both searches fetch the same page, so the second wastes a step.",
        ),
        case(
            ("lookup", "Velmora"),
            [("search", "Velmora")],
            expect=False,
            why="Another tool does something else with the same text.",
        ),
    ],
)
def is_repeat(call: tuple[str, str], earlier: list[tuple[str, str]]) -> bool:

    def tidy(tool: str, text: str) -> tuple[str, str]:
        return (tool, text.strip().casefold())

    return any(tidy(*call) == tidy(*old) for old in earlier)


@exercise(
    hint="A chain of n hops succeeds with probability p to the power n. You know the "
    "result and n, and want p.",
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
)
def reliability_needed(target: float, hops: int) -> float:
    return target ** (1 / hops)


@exercise(
    hint="Write out what the first, second and third calls read.\nThe first has seen "
    "no step yet.",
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
            expect=545000,
            why="In a long run the history, not the opening, makes the bill.",
        ),
        case(500, 100, 0, expect=0, why="No call reads nothing."),
    ],
)
def tokens_read(opening: int, step: int, calls: int) -> int:
    return sum(opening + step * earlier for earlier in range(calls))


@exercise(
    hint="Keep only the pairs that the verifier passed, and then count the right ones "
    "among those.",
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
)
def trust_in_a_pass(pairs: list[tuple[bool, bool]]) -> float | None:
    shown = [right for right, passed in pairs if passed]
    return sum(shown) / len(shown) if shown else None


@exercise(
    hint="Of the right answers, those that pass stay right.\nEverything that fails, "
    "right or wrong, is tried again and has the same chance then.",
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
)
def accuracy_after_retry(
    accuracy: float, caught: float, false_alarms: float, second: float
) -> float:
    sent_back = accuracy * false_alarms + (1 - accuracy) * caught
    return accuracy * (1 - false_alarms) + sent_back * second


@exercise(
    hint="Look each question up in both dictionaries.\nOnly one of the four "
    "combinations is a regression.",
    cases=[
        case(
            {"a": True, "b": True},
            {"a": True, "b": False},
            expect=["b"],
            why="b was right and is now wrong.",
        ),
        case(
            {"a": True, "b": False},
            {"a": False, "b": True},
            expect=["a"],
            why="An equal score can hide a loss.",
        ),
        case(
            {"a": True, "b": True},
            {"b": False, "c": False},
            expect=["b"],
            why="Only shared questions compare.",
        ),
    ],
)
def regressions(before: dict[str, bool], after: dict[str, bool]) -> list[str]:
    return [
        question
        for question, right in before.items()
        if right and question in after and (not after[question])
    ]
