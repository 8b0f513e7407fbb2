"""Exercises that have been replaced. Each goes once its lesson has switched."""

from course_lib.exercises import case, exercise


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
