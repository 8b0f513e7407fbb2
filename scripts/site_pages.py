"""An MkDocs hook that makes pages of the README, the lessons and the docs.

The site is laid out like the repository, so the same relative links work in both.
Lessons become Markdown, which puts their links under MkDocs' strict check too.
"""

import functools
import logging
import posixpath
import re
from pathlib import Path

import lesson_parts as parts
import nbformat
import slides
from bs4 import BeautifulSoup
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files
from mkdocs.structure.pages import Page

from course_cli.desk.links import LINK

STYLE = Path(__file__).with_name("site.css")
SLIDES = "slides/index.html"
log = logging.getLogger("mkdocs.hooks")
# HTML is kept out of the Markdown, where a model's words would be read as markup.
held_back: list[str] = []


def hold_back(html: str) -> str:
    held_back.append(f'<div class="output">{html}</div>')
    return f"\n<!-- output {len(held_back) - 1} -->\n"


def with_diagrams(markdown: str) -> str:
    return parts.MERMAID.sub(lambda code: hold_back(parts.diagram(code[1])), markdown)


def lesson_markdown(path: Path) -> str:
    notebook = nbformat.read(path, as_version=4)
    pictures = parts.widget_pictures(path, notebook)
    blocks = []
    for index, cell in enumerate(notebook.cells):
        if cell.cell_type != "code":
            blocks.append(with_diagrams(parts.portable(cell.source)))
            continue
        code = f"``````python\n{cell.source}\n``````"
        if parts.tagged(cell, "folded"):
            summary = "<summary>Show the code</summary>"
            code = f'<details markdown="1">{summary}\n\n{code}\n\n</details>'
        blocks += [code, *map(hold_back, parts.outputs_html(cell))]
        if index in pictures and pictures[index].exists():
            blocks.append(hold_back(parts.widget(pictures[index])))
            blocks.append("*This is a picture. Run the cell in JupyterLab to use it.*")
        elif index in pictures:
            command = f"python start.py pictures notebooks/{path.name}"
            log.warning(f"A widget has no picture. Run `{command}`.")
    prose = [cell.source for cell in notebook.cells if cell.cell_type != "code"]
    blocks.insert(1, downloads(path.parent, "\n".join(prose)))
    return "\n\n".join(blocks)


def downloads(folder: Path, prose: str) -> str:
    """Links to the files beside a lesson that it speaks of."""
    names = sorted(path.name for path in folder.glob("[!.]*.*") if path.is_file())
    links = [
        f'[{name}]({name}){{download="{name}"}}'
        for name in names
        if f"`{name}`" in prose and not name.endswith(".ipynb")
    ]
    return f"**Download:** {', '.join(links)}" if links else ""


def on_files(files: Files, config: MkDocsConfig) -> Files:
    root = Path(config.config_file_path).parent
    theme = [file for file in files if file.src_dir != config.docs_dir]
    site = Files(theme)
    lessons = sorted(root.glob("notebooks/*.ipynb"))
    docs = sorted(root.glob("docs/*.md"))
    pages = {
        path: path.relative_to(root).with_suffix(".md").as_posix()
        for path in (root / "README.md", *lessons, *docs)
    }

    def relink(page: str, link: re.Match[str]) -> str:
        if not link["path"]:
            return link[0]
        uri = posixpath.normpath(posixpath.join(posixpath.dirname(page), link["path"]))
        target = root / uri
        if target.is_dir():  # a static site lists no folders
            return link["text"]
        if target.suffix == ".ipynb":
            # Jupyter's anchors keep their capitals and punctuation.
            anchor = re.sub(r"[^\w#-]", "", (link["anchor"] or "").lower())
            return f"[{link['text']}]({link['path'].removesuffix('ipynb')}md{anchor})"
        known = target in pages or site.get_file_from_path(uri)
        if target.is_file() and not known:
            site.append(File.generated(config, uri, abs_src_path=str(target)))
        return link[0]

    for path, page in pages.items():
        if path in lessons:
            text = lesson_markdown(path)
        else:
            text = with_diagrams(path.read_text(encoding="utf-8"))
        text = LINK.sub(functools.partial(relink, page), text)
        site.append(File.generated(config, page, content=text))
    site.append(File.generated(config, STYLE.name, abs_src_path=str(STYLE)))
    config.extra_css.append(STYLE.name)
    for uri, content in slides.build(root).items():
        site.append(File.generated(config, f"slides/{uri}", content=content))
    config.nav = [
        {"Home": "README.md"},
        {"Lessons": [pages[path] for path in lessons]},
        {"Docs": [pages[path] for path in docs]},
        {"Slides": SLIDES},
    ]
    return site


def on_post_page(output: str, page: Page, config: MkDocsConfig) -> str:
    output = re.sub(r"<!-- output (\d+) -->", lambda n: held_back[int(n[1])], output)
    root = Path(config.config_file_path).parent
    here = page.file.src_uri
    soup = BeautifulSoup(output, "html.parser")
    for tag in soup.select("[src], link[rel=stylesheet]"):
        address = str(tag.get("src") or tag["href"])
        if re.match(r"(https?:)?//", address):
            log.warning(f"{here} loads {address}, so the site would not work offline.")
        elif tag.name == "img" and not address.startswith("data:"):
            # MkDocs does not follow pictures that are written as HTML.
            uri = posixpath.normpath(posixpath.join(posixpath.dirname(here), address))
            if (root / uri).is_file():
                File.generated(config, uri, abs_src_path=str(root / uri)).copy_file()
            else:
                log.warning(f"{here} shows {address}, which does not exist.")
    return output
