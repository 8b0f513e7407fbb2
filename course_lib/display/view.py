"""What every display is made of: HTML for a notebook, and the same as plain text.

Styles are inline, which is all that an untrusted notebook keeps. Text inherits the
theme's colour, and backgrounds are translucent, so one rendering suits both themes.
"""

import html
from dataclasses import dataclass

from course_lib.display.terminal import printable

# Okabe and Ito's colours, which stay distinct under colour blindness, and a red.
# No meaning rests on colour alone.
COLOURS = {
    "blue": "#0072b2",
    "orange": "#e69f00",
    "green": "#009e73",
    "purple": "#cc79a7",
    "sky": "#56b4e9",
    "red": "#dc3545",
    "grey": "#808080",
}


@dataclass(frozen=True, repr=False)
class View:
    html: str
    text: str

    def __repr__(self) -> str:
        return self.text

    def __add__(self, below: "View") -> "View":
        return View(self.html + below.html, f"{self.text}\n{below.text}")

    def _repr_html_(self) -> str:
        style = "line-height:1.5;overflow-wrap:break-word"
        no_maths = "mathjax_ignore tex2jax_ignore"
        return f'<div class="{no_maths}" style="{style}">{self.html}</div>'


def escape(text: object) -> str:
    """Text as HTML. A `$` gets its own element, so two prices never make a formula."""
    return (
        html.escape(printable(text))
        .replace("$", "<span>$</span>")
        .replace("\n", "<br>")
    )


def tint(colour: str) -> str:
    """The style of a box with a coloured edge."""
    edge = COLOURS[colour]
    return (
        f"border-left:4px solid {edge};background-color:{edge}20;"
        "border-radius:3px;padding:4px 10px;margin:3px 0"
    )


def note(text: object, colour: str = "grey") -> View:
    """Text in a tinted box. `colour` is a key of `COLOURS`."""
    return View(
        f'<div style="{tint(colour)};white-space:pre-wrap">{escape(text)}</div>',
        printable(text),
    )


def footnote(*parts: str) -> View:
    """The small print under a result. Empty and repeated parts are left out."""
    text = printable(" · ".join(dict.fromkeys(filter(None, parts))))
    return View(
        f'<div style="opacity:0.75;font-size:90%;margin:4px 0">{escape(text)}</div>',
        text,
    )
