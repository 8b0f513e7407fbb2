"""Plots of rates with their intervals.

Each prints its numbers too, so that they can be read aloud and checked.
"""

from __future__ import annotations

import base64
import html
import io
import logging
import math
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import cycle
from typing import TYPE_CHECKING, Any

from course_lib.display.tables import brief, named, table, with_reasons
from course_lib.display.view import COLOURS, View, footnote
from course_lib.evaluation.intervals import Rate, source_of

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from course_lib.evaluation.results import Results

INK = "#7a7a7a"  # as legible on white as on black, since the picture is transparent
WIDTH = 680  # pixels on the page
STYLE: dict[Any, Any] = {
    "text.color": INK,
    "text.parse_math": False,
    "font.size": 10.5,
    "axes.labelcolor": INK,
    "axes.edgecolor": INK,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "xtick.color": INK,
    "ytick.color": INK,
    "legend.frameon": False,
    "grid.color": INK,
    "grid.alpha": 0.2,
}


@dataclass(frozen=True, repr=False)
class Plot(View):
    png: str  # in base64
    alt: str

    def _ipython_display_(self) -> None:
        from IPython.display import display

        about = {"image/png": {"width": WIDTH, "alt": self.alt}}
        display(
            {"image/png": self.png, "text/plain": self.alt}, metadata=about, raw=True
        )
        print(self.text)


@contextmanager
def canvas(title: str, height: float) -> Iterator[Axes]:
    # Its first import announces a font cache.
    logging.getLogger("matplotlib").setLevel(logging.ERROR)
    import matplotlib.style
    from matplotlib.figure import Figure

    with matplotlib.style.context(["default", STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure = Figure(figsize=(7.2, height), layout="constrained")
        figure.suptitle(title, x=0.01, ha="left", weight="bold", size=11.5)
        yield figure.add_subplot()


def finish(axes: Axes, alt: str, numbers: View, source: str) -> Plot:
    picture = io.BytesIO()
    axes.figure.canvas.print_figure(
        picture, format="png", dpi=150, facecolor="none", metadata={"Software": None}
    )
    png = base64.b64encode(picture.getvalue()).decode()
    described = html.escape(f"{alt}\n{numbers.text}")
    image = (
        f'<img src="data:image/png;base64,{png}" alt="{described}" width="{WIDTH}"'
        ' style="max-width:100%">'
    )
    return Plot(
        image + footnote(source).html,
        (numbers + footnote(source)).text.rstrip(),
        png,
        alt,
    )


def height_of(rate: Rate) -> float:
    """Where a rate is drawn. One with nothing to count is not drawn at all."""
    return rate.value if rate.total else math.nan


def whiskers(rates: list[Rate]) -> list[list[float]]:
    return [
        [max(0, rate.value - rate.low) for rate in rates],
        [max(0, rate.high - rate.value) for rate in rates],
    ]


def plot_rates(rates: Mapping[Any, Rate], title: str = "", source: str = "") -> Plot:
    """A bar for each rate, with its 95% interval."""
    with canvas(title, height=1.0 + 0.36 * len(rates)) as axes:
        rows = range(len(rates))
        values = [height_of(rate) for rate in rates.values()]
        axes.barh(rows, values, height=0.62, color=COLOURS["sky"], alpha=0.45)
        axes.errorbar(
            values,
            rows,
            xerr=whiskers(list(rates.values())),
            fmt="o",
            color="#1f87c9",
            capsize=4,
        )
        for row, rate in enumerate(rates.values()):
            label = f"{rate.value:.0%}" if rate.total else "no score"
            label += " *" if rate.remarks else ""
            place = rate.high if rate.total else 0
            axes.text(place + 0.015, row, label, va="center", weight="bold")
        footer = "with 95% intervals"
        if any(rate.remarks for rate in rates.values()):
            footer += "; * see the remarks beside the numbers"
        axes.set_yticks(rows, map(str, rates))
        axes.set(
            xlim=(0, 1.1),
            ylim=(len(rates) - 0.4, -0.6),
            facecolor="none",
            xlabel=footer,
        )
        axes.xaxis.set_major_formatter("{x:.0%}")
        axes.grid(axis="x")
        source = source or source_of(rates.values())
        numbers = table(
            {"": name, "rate (95% interval)": brief(rate)}
            for name, rate in rates.items()
        )
        return finish(
            axes,
            f"Bar chart: {title or 'rates'}, for {', '.join(map(str, rates))}",
            with_reasons(numbers, rates.values()),
            source,
        )


def plot_lines(
    lines: Mapping[str, Mapping[Any, Any]],
    xlabel: str = "",
    ylabel: str = "",
    title: str = "",
    source: str = "",
) -> Plot:
    """A line for each name, through its `{x: y}` points. Rates get their intervals."""
    xs = list(dict.fromkeys(x for points in lines.values() for x in points))
    numeric = all(isinstance(x, int | float) for x in xs)
    xs = sorted(xs) if numeric else xs
    place = {x: x if numeric else index for index, x in enumerate(xs)}
    # This keeps one line's intervals off another's.
    nudge = 0.015 * (place[xs[-1]] - place[xs[0]]) if xs else 0
    with canvas(title, height=3.4) as axes:
        for index, (name, colour, marker) in enumerate(
            zip(lines, cycle(COLOURS.values()), cycle("osD^vPX"))
        ):
            own = [x for x in xs if x in lines[name]]
            ys = [lines[name][x] for x in own]
            look: dict[str, Any] = {
                "color": colour,
                "marker": marker,
                "label": name,
                "linewidth": 2,
            }
            if all(isinstance(y, Rate) for y in ys):
                places = [
                    place[x] + nudge * (index - (len(lines) - 1) / 2) for x in own
                ]
                axes.errorbar(
                    places,
                    [height_of(y) for y in ys],
                    whiskers(ys),
                    elinewidth=0.8,
                    capsize=2,
                    **look,
                )
                axes.set_ylim(-0.04, 1.04)
                axes.yaxis.set_major_formatter("{x:.0%}")
            else:
                axes.plot([place[x] for x in own], ys, **look)
                axes.update_datalim([(place[own[0]], 0)])  # a scale that starts at zero
        if len(xs) <= 12:
            axes.set_xticks(list(place.values()), map(brief, xs))
        elif all(isinstance(x, int) for x in xs):
            axes.locator_params("x", integer=True)
        axes.set(xlabel=xlabel, ylabel=ylabel, facecolor="none")
        axes.grid(axis="y")
        axes.legend(loc="upper left", bbox_to_anchor=(1, 1))
        values = [y for points in lines.values() for y in points.values()]
        source = source or source_of(values)
        numbers = table(
            {xlabel: x} | {name: brief(points.get(x)) for name, points in lines.items()}
            for x in xs
        )
        return finish(
            axes,
            f"Line chart: {ylabel or title} by {xlabel}, for {', '.join(lines)}",
            with_reasons(numbers, values),
            source,
        )


def plot_accuracy(
    *results: Results, title: str = "Questions answered correctly"
) -> Plot:
    return plot_rates(
        {name: result.accuracy for name, result in named(results).items()}, title
    )


def plot_by_hops(*results: Results, xlabel: str = "hops") -> Plot:
    lines = {name: result.by_hops() for name, result in named(results).items()}
    return plot_lines(
        lines,
        xlabel,
        "accuracy",
        f"Accuracy by {xlabel}, with 95% intervals",
        source_of(results),
    )
