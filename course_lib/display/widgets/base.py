"""Controls above, and below them whatever a function makes of their values."""

from collections.abc import Callable
from typing import Any

import ipywidgets as widgets

from course_lib.display.view import View, note


class Panel(widgets.VBox):
    """`.controls` holds the widgets by name, `.output.value` the HTML on show, and `.error` what `.render` raised."""

    def __init__(
        self, render: Callable[..., View | str], controls: dict[str, Any]
    ) -> None:
        self.render, self.controls = render, controls
        self.output = widgets.HTML(layout={"margin": "8px 2px 0 2px"})
        self.error: Exception | None = None
        buttons = [
            control
            for control in controls.values()
            if isinstance(control, widgets.Button)
        ]
        fields = [control for control in controls.values() if control not in buttons]
        for name, control in controls.items():
            control.description = (
                control.description or name.replace("_", " ").capitalize()
            )
        for field in fields:
            field.style.description_width = (
                f"{max(len(other.description) for other in fields) + 2}ch"
            )
            field.layout.width = field.layout.width or "98%"
            field.layout.max_width = "62em"
            field.observe(lambda _: self.refresh(), "value")
        for button in buttons:
            button.layout.width = "auto"
            button.on_click(self.refresh)
        frame = {"border": "1px solid #80808060", "padding": "10px"}
        super().__init__([*fields, widgets.HBox(buttons), self.output], layout=frame)
        self.refresh()

    def refresh(self, clicked: widgets.Button | None = None) -> None:
        values = {
            name: getattr(control, "value", control is clicked)
            for name, control in self.controls.items()
        }
        try:
            shown, self.error = self.render(**values), None
        except Exception as error:  # JupyterLab would bury it in the log console
            shown, self.error = (
                note(f"{type(error).__name__}: {error}"[:600], "red"),
                error,
            )
        self.output.value = (
            shown if isinstance(shown, View) else View(shown, "")
        )._repr_html_()

    def __repr__(self) -> str:
        return "An interactive panel: run this cell in JupyterLab to use it."


def panel(render: Callable[..., View | str], **controls: Any) -> Panel:
    """Show `render(**values)`, a view or HTML, and show it again whenever a control moves.

    A control is any ipywidgets control, or a shorthand: a list or dict for a menu, `(low, high)` for a slider, a
    string for a text box, a bool for a tick box. A button's value is True in the one call that its click causes.
    """

    def build(control: Any) -> widgets.Widget:
        if isinstance(control, dict):
            control = list(control.items())
        return (
            control
            if isinstance(control, widgets.Widget)
            else widgets.interactive.widget_from_abbrev(control)
        )

    return Panel(render, {name: build(control) for name, control in controls.items()})
