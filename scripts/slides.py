"""Slides for the three-hour workshop: the lessons, abridged, through sphinx-revealjs.

A section gives its opening words, diagrams, tables, last result and exercises.
"""

import io
import re
import tempfile
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

import lesson_parts as parts
import markdown
import nbformat
from bs4 import BeautifulSoup
from mkdocs.exceptions import PluginError
from nbformat import NotebookNode
from sphinx.application import Sphinx

from course_cli.desk.cells import is_exercise, names_in
from course_cli.desk.links import LINK

PLAN = re.compile(
    r"""
    ^\#\#\ [^\n]* three[-\ ]hour [^\n]* \n   # the plan's heading
    (.*?) (?= ^\#\#\  | \Z )                 # and its section
    """,
    re.IGNORECASE | re.MULTILINE | re.DOTALL | re.VERBOSE,
)
PLANNED = re.compile(r"^\|.*\(\.\./(notebooks/\w+\.ipynb)\)(.*)", re.MULTILINE)
LEFT_OUT = re.compile(r"[“`](.+?)[”`]")  # a section's title, or an exercise's name
MINUTES = re.compile(r"\*\*About \d+ minutes\.\*\*")  # the plan has its own
HEADING = re.compile(r"^#{1,2} (.+)$", re.MULTILINE)
HIDDEN = re.compile(r"<details>.*?</details>", re.DOTALL)
EXERCISE = re.compile(r"^> \*\*Exercise.*(?:\n>.*)*", re.MULTILINE)
TABLE = re.compile(r"(?:^\|.*\n?)+", re.MULTILINE)
OPENING_WORDS = 25  # a section opens with whole paragraphs, until it has this many
RESULT_WORDS = range(12, 220)  # fewer is a footnote, and more cannot be read on a wall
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


@dataclass(frozen=True)
class Exhibit:
    html: str
    lead: str = ""  # the paragraph that introduces it
    kind: Literal["result", "exercise", "other"] = "other"


@dataclass
class Section:
    title: str
    prose: list[str] = field(default_factory=list)
    exhibits: list[Exhibit] = field(default_factory=list)


def workshop(root: Path) -> dict[Path, list[str]]:
    """The lessons in the three-hour plan's table, and what it leaves out of each."""
    plan = PLAN.search((root / "docs/teaching.md").read_text(encoding="utf-8"))
    if not plan or not (rows := PLANNED.findall(plan[1])):
        raise PluginError("docs/teaching.md has no table of lessons for three hours.")
    return {root / lesson: LEFT_OUT.findall(rest) for lesson, rest in rows}


def to_html(text: str) -> str:
    """Links into the course become text: the slides are a folder of their own."""
    text = LINK.sub(r"\g<text>", parts.portable(text))
    extensions = ["tables", "md_in_html", "pymdownx.superfences"]
    return markdown.markdown(text, extensions=extensions)


def sections(lesson: Path, left_out: list[str]) -> list[Section]:
    notebook = nbformat.read(lesson, as_version=4)
    pictures = parts.widget_pictures(lesson, notebook)
    found: list[Section] = []
    for index, cell in enumerate(notebook.cells):
        if cell.cell_type == "markdown" and not parts.tagged(cell, "live"):
            read_prose(cell, found)
        elif index in pictures and pictures[index].exists():
            found[-1].exhibits.append(Exhibit(parts.widget(pictures[index])))
        elif is_exercise(cell):
            if set(names_in(cell)[:1]) & set(left_out):
                drop_last_exercise(found[-1])
        elif cell.cell_type == "code":
            read_result(cell, found[-1])
    return [s for s in found if s.title not in ("References", *left_out)]


def drop_last_exercise(section: Section) -> None:
    for exhibit in [e for e in section.exhibits if e.kind == "exercise"][-1:]:
        section.exhibits.remove(exhibit)


def read_prose(cell: NotebookNode, found: list[Section]) -> None:
    for position, piece in enumerate(HEADING.split(cell.source)):
        if position % 2:
            found.append(Section(piece))
        elif piece.strip():
            visible = HIDDEN.sub("", piece)
            exhibits = found[-1].exhibits
            for table in TABLE.findall(visible):
                exhibits.append(Exhibit(to_html(table)))
            for code in parts.MERMAID.findall(visible):
                exhibits.append(Exhibit(parts.diagram(code)))
            for statement in EXERCISE.findall(visible):
                exhibits.append(Exhibit(to_html(statement), kind="exercise"))
            found[-1].prose.append(parts.MERMAID.sub("", EXERCISE.sub("", piece)))


def read_result(cell: NotebookNode, section: Section) -> None:
    """Take a trace, table, plot or reply, but not code or a "Not started"."""
    html = "".join(parts.outputs_html(cell))
    shown = BeautifulSoup(html, "html.parser")
    text = shown.get_text(" ")
    unsuited = shown.select(".highlight") or "Not started" in text
    if picture := shown.select_one(".drawing, .plot"):
        html = str(picture)
    elif unsuited or len(text.split()) not in RESULT_WORDS:
        return
    lead = "".join(paragraphs(section.prose[-1:])[-1:])
    html = f'<div class="result">{html}</div>'
    is_diagram = bool(shown.select(".drawing"))
    section.exhibits.append(Exhibit(html, lead, "other" if is_diagram else "result"))


def paragraphs(prose: list[str]) -> list[str]:
    """Without tables, subheadings, and what is hidden until the learner has guessed."""
    text = TABLE.sub("", HIDDEN.sub("", "\n\n".join(prose)))
    blocks = (block.strip() for block in re.split(r"\n\s*\n", text))
    return [
        block for block in blocks if block and not block.startswith(("#", "**Next"))
    ]


def opening(section: Section) -> str:
    """Taken from before the first code cell: later words speak of its output."""
    kept: list[str] = []
    for block in paragraphs(section.prose[:1]):
        enough = len(" ".join(kept).split()) >= OPENING_WORDS
        if enough and not kept[-1].endswith(":") and not MINUTES.match(block):
            break
        kept.append(MINUTES.sub("", block).strip())
    return "\n\n".join(kept)


def bodies(section: Section) -> Iterator[str]:
    """The HTML of each of a section's slides."""
    results = [exhibit for exhibit in section.exhibits if exhibit.kind == "result"]
    designed = [result for result in results if '<pre class="' not in result.html]
    chosen = (designed or results)[-1:]
    exhibits = [e for e in section.exhibits if e.kind != "result" or e in chosen]
    words = opening(section)
    if words and not (exhibits and exhibits[0].lead == words):
        yield to_html(words)
    for exhibit in exhibits:
        yield f'<div class="lead">{to_html(exhibit.lead)}</div>{exhibit.html}'


def slide(title: str, underline: str, html: str, notes: str = "") -> str:
    """A slide in reStructuredText."""
    title = re.sub(r"([^\w\s])", r"\\\1", title.replace("`", ""))
    html = f'<div class="body">{html}</div><aside class="notes">{notes}</aside>'
    raw = textwrap.indent(html, "   ")
    return f"{title}\n{underline * 2 * len(title)}\n\n.. raw:: html\n\n{raw}\n"


def deck(plan: dict[Path, list[str]]) -> str:
    outline = [sections(lesson, left_out) for lesson, left_out in plan.items()]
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
        text = deck(workshop(root))
        (source / "index.rst").write_text(text, encoding="utf-8")
        warnings = io.StringIO()
        sphinx = Sphinx(
            source,
            confdir=None,
            outdir=built,
            doctreedir=cache,
            buildername="revealjs",
            confoverrides=SETTINGS,
            status=None,
            warning=warnings,
        )
        sphinx.build()
        if warnings.getvalue():
            raise PluginError(f"The slides have faults:\n{warnings.getvalue()}")
        return {
            path.relative_to(built).as_posix(): path.read_bytes()
            for path in built.rglob("[!.]*")
            if path.is_file() and path.suffix not in (".map", ".md", ".scss")
        }
