"""The parts of a lesson as the site and the slides show them, with no kernel."""

import base64
import functools
import html
import re
from pathlib import Path

from nbformat import NotebookNode

from course_lib.display.code import listing

MERMAID = re.compile(r"^```mermaid\n(.*?)\n```", re.MULTILINE | re.DOTALL)
PYTHON = re.compile(r"```python\n(.*?)\n?```\s*", re.DOTALL)
COLUMN_GAP = re.compile(r"[^\s:]  +\S")
LIST_AFTER_TEXT = re.compile(
    r"""
    ^( (?! [-*>|\s] | \d+\.\ ) .+ \n )   # a line of a paragraph
    (?= [-*]\  | 1\.\  )                 # with a list straight below it
    """,
    re.MULTILINE | re.VERBOSE,
)


def tagged(cell: NotebookNode, tag: str) -> bool:
    return tag in cell.metadata.get("tags", [])


def widget_pictures(lesson: Path, notebook: NotebookNode) -> dict[int, Path]:
    """Where the picture of each widget is kept, by the index of its cell."""
    indexes = [i for i, cell in enumerate(notebook.cells) if tagged(cell, "widget")]
    return {
        index: lesson.parents[1] / f"docs/widgets/{lesson.stem}-{number}.png"
        for number, index in enumerate(indexes, 1)
    }


def portable(markdown: str) -> str:
    """Jupyter's Markdown, in the stricter form that Python-Markdown reads."""
    markdown = LIST_AFTER_TEXT.sub(r"\1\n", markdown)
    return markdown.replace("<details>", '<details markdown="1">')


def picture(content: bytes, kind: str, description: str, css_class: str = "") -> str:
    address = f"data:image/{kind};base64,{base64.b64encode(content).decode()}"
    alt = html.escape(description)
    return f'<img class="{css_class}" alt="{alt}" src="{address}">'


@functools.cache
def diagram(mermaid: str) -> str:
    import mermaidx

    svg = mermaidx.render(mermaid).svg()
    width = float(re.findall(r'viewBox="\S+ \S+ (\S+)', svg)[0])
    image = picture(svg.encode(), "svg+xml", mermaid, "diagram")
    return f'<div class="drawing" style="--width:{width:.0f}px">{image}</div>'


def widget(path: Path) -> str:
    description = "The widget, as it first appears"
    return picture(path.read_bytes(), "png", description, "widget")


def output_html(output: NotebookNode) -> str:
    data = output.get("data", {})
    plain = data.get("text/plain") or output.get("text", "")
    if "text/vnd.mermaid" in data:
        return diagram(data["text/vnd.mermaid"])
    if "text/html" in data or "image/svg+xml" in data:
        return data.get("text/html") or data["image/svg+xml"]
    if "image/png" in data:
        return picture(base64.b64decode(data["image/png"]), "png", plain, "plot")
    text = data.get("text/markdown") or plain
    if "text/markdown" in data and (code := PYTHON.fullmatch(text)):
        return listing(code[1]).html
    layout = "columns" if len(COLUMN_GAP.findall(text)) > 1 else "words"
    return f'<pre class="{layout}">{html.escape(text)}</pre>' if text else ""


def outputs_html(cell: NotebookNode) -> list[str]:
    """A cell's outputs, without the line of text that stands in for a widget."""
    outputs = cell.outputs
    if tagged(cell, "widget"):
        outputs = [o for o in outputs if set(o.get("data", ())) != {"text/plain"}]
    return list(filter(None, map(output_html, outputs)))
