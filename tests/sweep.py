"""Checks that run inside a lesson's kernel, where its panels and its names are."""

import math
import time

import ipywidgets as widgets

from course_lib.exercises.grading import grade
from course_lib.exercises.registry import find

TYPED = ["", "(", "<script>alert(1)</script> $1 $2", "(.*)*(.*)*Z$", "x" * 5000]
MAX_COMBINATIONS = 200


def positions(control):
    """The trait that moves a control, and its values. A text box gets awkward ones."""
    if hasattr(control, "options"):
        indices = range(len(control.options))
        is_range = isinstance(control.index, tuple)
        return "index", [(i, i) if is_range else i for i in indices]
    if isinstance(control.value, bool):
        return "value", [False, True]
    if isinstance(control.value, str):
        return "value", [*TYPED, control.value]
    steps = round((control.max - control.min) / control.step)
    return "value", [control.min + step * control.step for step in range(steps + 1)]


def sweep(panel):
    """Try every position of every control, in every combination if there are few.

    Returns each move's seconds.
    """
    buttons = [
        control
        for control in panel.controls.values()
        if isinstance(control, widgets.Button)
    ]
    fields = [control for control in panel.controls.values() if control not in buttons]
    seconds = []

    def use(action, *args):
        started = time.perf_counter()
        action(*args)
        seconds.append(time.perf_counter() - started)
        values = {
            name: str(control.value)[:60]
            for name, control in panel.controls.items()
            if control in fields
        }
        assert panel.error is None, f"The panel raised {panel.error!r} at {values}"
        assert "<script" not in panel.output.value, (
            f"Typed text became HTML at {values}"
        )

    def visit(controls):
        if not controls:
            for button in buttons:
                use(button.click)
            return
        # Only now, since an earlier control may have changed this one's range.
        trait, values = positions(controls[0])
        for value in values:
            use(setattr, controls[0], trait, value)
            visit(controls[1:])

    use(panel.refresh)
    few = math.prod(len(positions(field)[1]) for field in fields) <= MAX_COMBINATIONS
    for controls in [fields] if few else [[field] for field in fields]:
        visit(controls)
    return seconds


def paste_solution(name, namespace):
    """The solution on show must pass when it is pasted into the exercise's cell."""
    task = find(name)
    exec(task.source, namespace)
    result = grade(namespace[name], task)
    assert result.passed, (
        f"The solution of {name} fails when pasted into its cell:\n{result.message}"
    )
