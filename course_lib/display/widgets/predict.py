"""An experiment with no live model: pick a change, predict its effect, and see."""

from __future__ import annotations

from typing import TYPE_CHECKING

import ipywidgets as widgets

from course_lib.display.tables import compare
from course_lib.display.traces import side_by_side
from course_lib.display.view import View, note
from course_lib.display.widgets.base import Panel, panel
from course_lib.evaluation.intervals import Difference, paired

if TYPE_CHECKING:
    from course_lib.evaluation.results import Results

BETTER, UNCLEAR, WORSE = "clearly better", "no clear difference", "clearly worse"
NO_GUESS = "(choose one)"


def predict(baseline: Results, *changes: Results) -> Panel:
    """Each change keeps its result hidden until the learner has predicted it."""
    names = [(results.name, number) for number, results in enumerate(changes)]
    menu = widgets.Dropdown(options=names)
    guess = widgets.Dropdown(options=[NO_GUESS, BETTER, UNCLEAR, WORSE])
    menu.observe(lambda _: setattr(guess, "value", NO_GUESS), "value")

    def reveal(change: int, prediction: str) -> View:
        changed = changes[change]
        if prediction == NO_GUESS:
            return note(
                f"{baseline.name} gets {baseline.accuracy.hits} of {len(baseline)} "
                f"right. What do you predict for “{changed.name}”?"
            )
        result = verdict(paired(changed, baseline))
        if prediction == result:
            view = note(f"As you predicted: {result}.", "green")
        else:
            view = note(f"You predicted {prediction}. It is {result}.", "orange")
        return view + compare(baseline, changed) + first_split(baseline, changed)

    return panel(reveal, change=menu, prediction=guess)


def verdict(gap: Difference) -> str:
    if gap.low > 0:
        return BETTER
    return WORSE if gap.high < 0 else UNCLEAR


def first_split(baseline: Results, changed: Results) -> View:
    for before, after in zip(baseline, changed, strict=True):
        if before.correct != after.correct:
            heading = note(
                "The first question on which they differ. "
                f"The right answer is {before.question.answer}."
            )
            runs = {baseline.name: before.run, changed.name: after.run}
            return heading + side_by_side(**runs)
    return note("They get the very same questions right.")
