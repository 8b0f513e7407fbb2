"""Traces, tables, plots and diagrams.

Each function returns a view, which a notebook shows as a cell's last line.
"""

from course_lib.display.code import diagram, source
from course_lib.display.findings import explain
from course_lib.display.plots import plot_accuracy, plot_by_hops, plot_lines, plot_rates
from course_lib.display.tables import compare, table
from course_lib.display.traces import show, side_by_side, trace
from course_lib.display.view import View, footnote, note

__all__ = [
    "View",
    "compare",
    "diagram",
    "explain",
    "footnote",
    "note",
    "plot_accuracy",
    "plot_by_hops",
    "plot_lines",
    "plot_rates",
    "show",
    "side_by_side",
    "source",
    "table",
    "trace",
]
