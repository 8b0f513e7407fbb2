"""Controls above, and below them whatever a function makes of their values."""

from collections.abc import Callable
from typing import Any

import ipywidgets as widgets

from course_lib.display.view import View, note


class Panel(widgets.VBox):
    """`.controls` holds the widgets by name, and `.output.value` the HTML on show.

    `.error` is what `.render` raised, if anything.
    """

    def __init__(
        self, render: Callable[..., View | str], controls: dict[str, Any]
    ) -> None:
        self.render, self.controls = render, controls
        self.output = widgets.HTML(layout={"margin": "8px 2px 0 2px"})
        self.error: Exception | None = None
        buttons = [c for c in controls.values() if isinstance(c, widgets.Button)]
        fields = [c for c in controls.values() if c not in buttons]
        for name, control in controls.items():
            if not control.description:
                control.description = name.replace("_", " ").capitalize()
        longest = max((len(field.description) for field in fields), default=0)
        for field in fields:
            field.style.description_width = f"{longest + 2}ch"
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
        self.error = None
        try:
            shown = self.render(**values)
        except Exception as error:  # JupyterLab would bury it in the log console
            self.error = error
            shown = note(f"{type(error).__name__}: {error}"[:600], "red")
        view = shown if isinstance(shown, View) else View(shown, "")
        self.output.value = view._repr_html_()

    def __repr__(self) -> str:
        return "An interactive panel: run this cell in JupyterLab to use it."


def panel(render: Callable[..., View | str], **controls: Any) -> Panel:
    """Show `render(**values)`, a view or HTML, and again whenever a control moves.

    A control is any ipywidgets control, or a shorthand: a list or dict for a menu,
    `(low, high)` for a slider, a string for a text box, a bool for a tick box. A
    button's value is True in the one call that its click causes.
    """

    def build(control: Any) -> widgets.Widget:
        if isinstance(control, widgets.Widget):
            return control
        if isinstance(control, dict):
            control = list(control.items())
        return widgets.interactive.widget_from_abbrev(control)

    return Panel(render, {name: build(control) for name, control in controls.items()})
