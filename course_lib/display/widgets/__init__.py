"""Interactive panels. `panel` wires controls to a function."""

from course_lib.display.widgets.base import Panel, panel

__all__ = ["Panel", "panel"]
