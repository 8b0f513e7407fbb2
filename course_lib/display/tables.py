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
    from course_lib.evaluation.results import Results

CELL = (
    "padding:4px 8px;vertical-align:baseline;max-width:48em;"
    "border-bottom:1px solid #80808050"
)
TABLE = "border-collapse:collapse;table-layout:auto;font-size:100%;margin:4px 0"
NUMBER = re.compile(r"[-+–\d.,%]*")
SCORE = re.compile(r"(?:[-+–\d.,%/=() ]|to){1,40}")  # such as +5 (-3 to +12)


def brief(value: Any) -> str:
    """A value as a table or a plot writes it."""
    if isinstance(value, Rate):
        interval = f"{100 * value.low:.0f}–{value.high:.0%}"
        score = f"{value.hits}/{value.total} = {value.value:.0%} ({interval})"
        if not value.remarks:
            return score
        return f"{score if value.total else 'no score'}\n({printable(value.remarks)})"
    if isinstance(value, float):
        if abs(value) >= 1:
            return f"{value:,.2f}".rstrip("0").rstrip(".")
        return f"{value:.2g}"
    return printable("–" if value is None else value)


def html_cell(tag: str, value: Any, is_numeric: bool) -> str:
    """Words may wrap, but a score stays on one line."""
    text = brief(value)
    spaces = "pre-wrap"
    first, _, rest = text.partition("\n")
    if isinstance(value, View):
        content = value.html
    elif not SCORE.fullmatch(first):
        content = folded(text)
    elif rest:
        content = f'<div style="white-space:nowrap">{escape(first)}</div>{folded(rest)}'
    else:
        content, spaces = escape(text), "nowrap"
    style = (
        f"{CELL};white-space:{spaces};text-align:{'right' if is_numeric else 'left'}"
    )
    return f'<{tag} style="{style}">{content}</{tag}>'


def table(
    rows: Iterable[Mapping[Any, Any]], caption: str = "", source: str = ""
) -> View:
    """A table with a column for each key. A cell holds any value, or a view."""
    rows = list(rows)
    columns = list(dict.fromkeys(key for row in rows for key in row))
    grid = [[row.get(key, "") for key in columns] for row in rows]
    numeric = [
        all(NUMBER.fullmatch(brief(row.get(key, ""))) for row in rows)
        for key in columns
    ]

    def html_row(tag: str, values: list[Any]) -> str:
        cells = (html_cell(tag, *cell) for cell in zip(values, numeric, strict=True))
        return f'<tr style="background:transparent">{"".join(cells)}</tr>'

    body = "".join(html_row("td", row) for row in grid)
    html = (
        f'<div style="overflow-x:auto"><b>{escape(caption)}</b><table style="{TABLE}">'
        f"<thead>{html_row('th', columns)}</thead><tbody>{body}</tbody></table></div>"
    )
    texts = [
        [" ".join(brief(value).split()) for value in row] for row in [columns, *grid]
    ]
    widths = [max(map(len, column)) for column in zip(*texts, strict=True)]
    lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in texts]
    view = View(html, "\n".join(filter(None, [printable(caption), *lines])))
    values = [value for row in grid for value in row]
    view = with_reasons(view, values)
    source = source or source_of(value for value in values if isinstance(value, Rate))
    return view + footnote(source) if source else view


def with_reasons(view: View, values: Iterable[Any]) -> View:
    """A view, and under it why any runs behind these values were broken."""
    rates = [value for value in values if isinstance(value, Rate)]
    reasons = [reason for rate in rates for reason in rate.remarks.reasons]
    for reason in dict.fromkeys(reasons):
        view += footnote(reason)
    return view


def named(results: Iterable[Results]) -> dict[str, Results]:
    """Each set of results under a name of its own, so that none hides another."""
    names: dict[str, Results] = {}
    for number, result in enumerate(results, 1):
        name = result.name or f"method {number}"
        names[f"{name} ({number})" if name in names else name] = result
    return names


def compare(*results: Results, baseline: Results | None = None) -> View:
    """Each method's accuracy, cost, and paired difference from the baseline.

    The baseline is the first method, unless one is given.
    """
    if baseline is not None and not any(result is baseline for result in results):
        results = (baseline, *results)
    methods = named(results)
    bases = (name for name in methods if baseline is None or methods[name] is baseline)
    base = next(bases, "")
    against = f"Points against {base}"
    rows = []
    for name, result in methods.items():
        row = {"Method": name, "Right (95% interval)": brief(result.accuracy)}
        if name != base:
            row[against], row["Won / lost"] = gap_between(result, methods[base])
        elif len(methods) > 1:
            row[against], row["Won / lost"] = "baseline", ""
        row["Calls"] = f"{result.calls:.1f}"
        row["Tokens read"] = f"{result.input_tokens:,.0f}"
        row["Tokens written"] = f"{result.output_tokens:,.0f}"
        rows.append(row)
    view = with_reasons(table(rows), [result.accuracy for result in results])
    return view + footnote(
        "Calls and tokens are means per question", source_of(results)
    )


def gap_between(result: Results, baseline: Results) -> tuple[str, str]:
    """The difference in points, and the questions won and lost."""
    gap = paired(result, baseline)
    if not gap.total:
        return "no comparison", ""
    value, low, high = (round(100 * share) for share in (gap.value, gap.low, gap.high))
    points = f"{value:+d} ({low:+d} to {high:+d})"
    if gap.remarks.undecided or gap.remarks.broken:
        points += f"\n(on {gap.total} decided for both)"
    return points, f"{gap.wins} / {gap.losses}"
