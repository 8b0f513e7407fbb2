"""Slides for the three-hour workshop: the lessons, abridged, through sphinx-revealjs.

A section gives its opening words, its diagrams, its last result and its exercises.
"""

import io
import re
import tempfile
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import lesson_parts as parts
import markdown
import nbformat
from mkdocs.exceptions import PluginError
from nbformat import NotebookNode
from sphinx.application import Sphinx

from course_cli.desk.links import LINK

PLAN = re.compile(
    r"""
    ^\#\#\ [^\n]* three[-\ ]hour [^\n]* \n   # the plan's heading
    (.*?) (?= ^\#\#\  | \Z )                 # and its section
    """,
    re.IGNORECASE | re.MULTILINE | re.DOTALL | re.VERBOSE,
)
# In the plan's table: a link to a notebook, or a cell that opens with its number.
PLANNED = re.compile(r"(?: notebooks/ | \|\ \[? ) (\d\d) (?: _ | : | \ · )", re.VERBOSE)
HEADING = re.compile(r"^#{1,2} (.+)$", re.MULTILINE)
HIDDEN = re.compile(r"<details>.*?</details>", re.DOTALL)
EXERCISE = re.compile(r"^> \*\*Exercise.*(?:\n>.*)*", re.MULTILINE)
OPENING_WORDS = 25  # a section opens with whole paragraphs, until it has this many
HERE = Path(__file__).parent
SETTINGS = {
    "project": "ReAct agents",
    "extensions": ["sphinx_revealjs"],
    "revealjs_style_theme": "white",
    "revealjs_static_path": [str(HERE / "slides_static")],
    "revealjs_css_files": ["slides.css"],
    "revealjs_js_files": ["slides.js"],
    "revealjs_script_plugins": [
        {"name": "RevealNotes", "src": "revealjs/plugin/notes/notes.js"}
    ],
    "revealjs_script_conf": {
        "width": 1280,
        "height": 720,
        "center": False,
        "hash": True,
        "navigationMode": "linear",
        "slideNumber": "c/t",
        "transition": "none",
    },
}


@dataclass
class Section:
    title: str
    prose: list[str] = field(default_factory=list)
    # What may go on a slide, in order, as (kind, HTML).
    exhibits: list[tuple[str, str]] = field(default_factory=list)


def workshop_lessons(root: Path) -> list[Path]:
    """The lessons in the table of the three-hour plan."""
    plan = PLAN.search((root / "docs/teaching.md").read_text(encoding="utf-8"))
    rows = re.findall(r"^\|.*", plan[1] if plan else "", re.MULTILINE)
    numbers = dict.fromkeys(n for row in rows for n in PLANNED.findall(row)[:1])
    found = [path for n in numbers for path in root.glob(f"notebooks/{n}_*.ipynb")]
    if not found:
        raise PluginError("docs/teaching.md has no table of lessons for three hours.")
    return found


def to_html(text: str) -> str:
    """Links into the course become text: the slides are a folder of their own."""
    text = LINK.sub(r"\g<text>", parts.portable(text))
    extensions = ["tables", "md_in_html", "pymdownx.superfences"]
    return markdown.markdown(text, extensions=extensions)


def sections(lesson: Path) -> list[Section]:
    notebook = nbformat.read(lesson, as_version=4)
    pictures = parts.widget_pictures(lesson, notebook)
    found: list[Section] = []
    for index, cell in enumerate(notebook.cells):
        if cell.cell_type == "markdown" and not parts.tagged(cell, "live"):
            read_prose(cell, found)
        elif index in pictures and pictures[index].exists():
            found[-1].exhibits.append(("widget", parts.widget(pictures[index])))
        elif cell.cell_type == "code" and not parts.tagged(cell, "exercise"):
            read_result(cell, found[-1])
    return [section for section in found if section.title != "References"]


def read_prose(cell: NotebookNode, found: list[Section]) -> None:
    for position, piece in enumerate(HEADING.split(cell.source)):
        if position % 2:
            found.append(Section(piece))
        elif piece.strip():
            exhibits = found[-1].exhibits
            for code in parts.MERMAID.findall(piece):
                exhibits.append(("diagram", parts.diagram(code)))
            for statement in EXERCISE.findall(piece):
                exhibits.append(("exercise", to_html(statement)))
            found[-1].prose.append(parts.MERMAID.sub("", EXERCISE.sub("", piece)))


def read_result(cell: NotebookNode, section: Section) -> None:
    """A trace, table or plot, under the sentence that leads up to it."""
    shown = [html for html in parts.outputs_html(cell) if not html.startswith("<pre>")]
    if shown and 'class="highlight"' not in shown[0]:  # a listing suits no slide
        kind = "diagram" if 'class="diagram"' in shown[0] else "result"
        lead = paragraphs(section.prose[-1:])[-1:]
        caption = to_html("".join(p for p in lead if p[0] not in "|#`-"))
        result = f'<div class="result">{"".join(shown)}</div>'
        section.exhibits.append((kind, f'<div class="lead">{caption}</div>{result}'))


def paragraphs(prose: list[str]) -> list[str]:
    """Without what the lesson hides until the learner has guessed."""
    text = HIDDEN.sub("", "\n\n".join(prose))
    return [block.strip() for block in re.split(r"\n\s*\n", text) if block.strip()]


def opening(section: Section) -> str:
    kept: list[str] = []
    for block in paragraphs(section.prose):
        enough = len(" ".join(kept).split()) >= OPENING_WORDS
        if enough and not kept[-1].endswith(":") and "minutes.**" not in block:
            break
        if not block.startswith(("#", "**Next")):
            kept.append(block)
    return to_html("\n\n".join(kept))


def bodies(section: Section) -> Iterator[str]:
    """The HTML of each of a section's slides."""
    results = [html for kind, html in section.exhibits if kind == "result"]
    if words := opening(section):
        yield words
    for kind, html in section.exhibits:
        if kind != "result" or html is results[-1]:
            yield html


def slide(title: str, underline: str, html: str, notes: str = "") -> str:
    """A slide in reStructuredText."""
    title = re.sub(r"([^\w\s])", r"\\\1", title.replace("`", ""))
    html = f'<div class="body">{html}</div><aside class="notes">{notes}</aside>'
    raw = textwrap.indent(html, "   ")
    return f"{title}\n{underline * 2 * len(title)}\n\n.. raw:: html\n\n{raw}\n"


def deck(lessons: list[Path]) -> str:
    outline = [sections(lesson) for lesson in lessons]
    contents = to_html("\n".join(f"- {lesson[0].title}" for lesson in outline))
    slides = [slide("ReAct agents, built and measured", "=", contents)]
    for lesson in outline:
        for section in lesson:
            notes = to_html("\n\n".join(section.prose))
            for number, html in enumerate(bodies(section)):
                first = section is lesson[0] and number == 0
                slides.append(slide(section.title, "-" if first else "~", html, notes))
    return "\n".join(slides)


def build(root: Path) -> dict[str, bytes]:
    """The files of the slides, by their paths."""
    with tempfile.TemporaryDirectory() as scratch:
        source, built, cache = (Path(scratch, name) for name in ("in", "out", "cache"))
        source.mkdir()
        text = deck(workshop_lessons(root))
        (source / "index.rst").write_text(text, encoding="utf-8")
        warnings = io.StringIO()
        options = {"confoverrides": SETTINGS, "status": None, "warning": warnings}
        Sphinx(source, None, built, cache, "revealjs", **options).build()
        if warnings.getvalue():
            raise PluginError(f"The slides have faults:\n{warnings.getvalue()}")
        return {
            path.relative_to(built).as_posix(): path.read_bytes()
            for path in built.rglob("[!.]*")
            if path.is_file() and path.suffix not in (".map", ".md", ".scss")
        }
