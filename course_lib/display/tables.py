"""Rows of values, and methods compared on the same questions."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from course_lib.display.terminal import printable
from course_lib.display.traces import folded
from course_lib.display.view import View, escape, footnote
from course_lib.evaluation.intervals import Rate, paired, source_of

if TYPE_CHECKING:
    from course_lib.evaluation.runner import Results

CELL = "padding:4px 12px;vertical-align:baseline;max-width:48em;white-space:pre-wrap;border-bottom:1px solid #80808050"


def brief(value: Any) -> str:
    """A value as a table or a plot writes it."""
    if isinstance(value, Rate):
        return f"{value.hits}/{value.total} = {value.value:.0%} ({100 * value.low:.0f}–{value.high:.0%})"
    if isinstance(value, float):
        return (
            f"{value:,.2f}".rstrip("0").rstrip(".")
            if abs(value) >= 1
            else f"{value:.2g}"
        )
    return printable("–" if value is None else value)


def table(
    rows: Iterable[Mapping[Any, Any]], caption: str = "", source: str = ""
) -> View:
    """A table with a column for each key. A cell holds any value, or a view such as a `note`."""
    rows = list(rows)
    columns = list(dict.fromkeys(key for row in rows for key in row))
    grid = [[row.get(key, "") for key in columns] for row in rows]
    numeric = [
        all(re.fullmatch(r"[-+–\d.,%]*", brief(row.get(key, ""))) for row in rows)
        for key in columns
    ]

    def html_row(tag: str, values: list[Any]) -> str:
        cells = (
            f'<{tag} style="{CELL};text-align:{"right" if right else "left"}">'
            f"{value.html if isinstance(value, View) else folded(brief(value))}</{tag}>"
            for value, right in zip(values, numeric, strict=True)
        )
        return f'<tr style="background:transparent">{"".join(cells)}</tr>'

    html = (
        f'<div style="overflow-x:auto"><b>{escape(caption)}</b>'
        '<table style="border-collapse:collapse;table-layout:auto;font-size:100%;margin:4px 0">'
        f"<thead>{html_row('th', columns)}</thead><tbody>{''.join(html_row('td', row) for row in grid)}</tbody>"
        "</table></div>"
    )
    texts = [
        [" ".join(brief(value).split()) for value in row] for row in [columns, *grid]
    ]
    widths = [max(map(len, column)) for column in zip(*texts, strict=True)]
    lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in texts]
    view = View(html, "\n".join(filter(None, [printable(caption), *lines])))
    source = source or source_of(
        value for row in grid for value in row if isinstance(value, Rate)
    )
    return view + footnote(source) if source else view


def named(results: Iterable[Results]) -> dict[str, Results]:
    """Each set of results under a name of its own, so that none hides another."""
    names: dict[str, Results] = {}
    for number, result in enumerate(results, 1):
        name = result.name or f"method {number}"
        names[f"{name} ({number})" if name in names else name] = result
    return names


def compare(*results: Results, baseline: Results | None = None) -> View:
    """Accuracy and cost of each method, and its paired difference from the baseline: by default, the first."""
    if baseline is not None and not any(result is baseline for result in results):
        results = (baseline, *results)
    methods = named(results)
    base = next(
        (
            name
            for name, result in methods.items()
            if baseline is None or result is baseline
        ),
        "",
    )
    rows = []
    for name, result in methods.items():
        row = {"Method": name, "Right (95% interval)": brief(result.accuracy)}
        if name != base:
            gap = paired(result, methods[base])
            points = [round(100 * share) for share in (gap.value, gap.low, gap.high)]
            row[f"Points against {base}"] = "{:+d} ({:+d} to {:+d})".format(*points)
            row["Won / lost"] = f"{gap.wins} / {gap.losses}"
        elif len(methods) > 1:
            row |= {f"Points against {base}": "baseline", "Won / lost": ""}
        row["Calls"] = f"{result.calls:.1f}"
        row["Tokens read"] = f"{result.input_tokens:,.0f}"
        row["Tokens written"] = f"{result.output_tokens:,.0f}"
        rows.append(row)
    return table(rows) + footnote(
        "Calls and tokens are means per question", source_of(results)
    )
