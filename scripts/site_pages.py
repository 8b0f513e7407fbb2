"""An MkDocs hook. The site is laid out like the repository, so the same relative links work in both.

Lessons become Markdown pages with their stored outputs, which puts their links under MkDocs' strict check too.
"""

import html
import logging
import posixpath
import re
from pathlib import Path

import nbformat
from bs4 import BeautifulSoup
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files
from mkdocs.structure.pages import Page
from nbformat import NotebookNode

LINK = re.compile(r"\[([^\[\]\n]*)\]\((?!\w+:|#)([^()\s#]+)(#[^()\s]*)?\)")
STYLE = """<style>
.output { overflow-x: auto; margin: 1em 0 }
.output > pre { white-space: pre-wrap; font-size: .85em; padding-left: 1.2em; border-left: 3px solid #8886 }
</style>"""
log = logging.getLogger("mkdocs.hooks")
outputs: list[
    str
] = []  # kept out of the Markdown, where a model's words would be read as markup


def output_html(output: NotebookNode) -> str:
    data = output.get("data", {})
    if "text/html" in data or "image/svg+xml" in data:
        return data.get("text/html") or data["image/svg+xml"]
    if "image/png" in data:
        return f'<img alt="{html.escape(data.get("text/plain", ""))}" src="data:image/png;base64,{data["image/png"]}">'
    text = data.get("text/markdown") or data.get("text/plain") or output.get("text", "")
    return f"<pre>{html.escape(text)}</pre>"


def lesson_markdown(path: Path) -> str:
    blocks = []
    for cell in nbformat.read(path, as_version=4).cells:
        if cell.cell_type != "code":
            # Jupyter lets a list follow a paragraph directly; MkDocs wants an empty line between them.
            blocks.append(
                re.sub(
                    r"(?m)^((?![-*>|\s]|\d+\. ).+\n)(?=[-*] |1\. )",
                    r"\1\n",
                    cell.source,
                )
            )
            continue
        blocks.append(f"``````python\n{cell.source}\n``````")
        if "widget" in cell.metadata.get("tags", []):
            blocks.append("*Run this cell in JupyterLab to use the widget.*")
            cell.outputs = [
                output
                for output in cell.outputs
                if set(output.get("data", ())) != {"text/plain"}
            ]
        if cell.outputs:
            blocks.append(f"<!-- output {len(outputs)} -->")
            outputs.append(
                "".join(
                    f'<div class="output">{output_html(output)}</div>'
                    for output in cell.outputs
                )
            )
    return "\n\n".join(blocks)


def on_files(files: Files, config: MkDocsConfig) -> Files:
    root = Path(config.config_file_path).parent
    site = Files(
        [file for file in files if file.src_dir != config.docs_dir]
    )  # the theme's own files

    def relink(link: re.Match[str], folder: str) -> str:
        text, target, anchor = link.groups("")
        uri = posixpath.normpath(posixpath.join(folder, target))
        if (root / uri).is_dir():
            return text  # a static site lists no folders
        if uri.endswith(
            ".ipynb"
        ):  # Jupyter's anchors keep their capitals and punctuation
            anchor = re.sub(r"[^\w#-]", "", anchor.lower())
            return f"[{text}]({target.removesuffix('.ipynb')}.md{anchor})"
        if (
            (root / uri).is_file()
            and root / uri not in sources
            and not site.get_file_from_path(uri)
        ):
            site.append(File.generated(config, uri, abs_src_path=str(root / uri)))
        return link[0]

    lessons, docs = (
        sorted(root.glob("notebooks/*.ipynb")),
        sorted(root.glob("docs/*.md")),
    )
    sources = {
        path: path.relative_to(root).with_suffix(".md")
        for path in (root / "README.md", *lessons, *docs)
    }
    for path, page in sources.items():
        text = (
            lesson_markdown(path)
            if path in lessons
            else path.read_text(encoding="utf-8")
        )
        text = LINK.sub(
            lambda link, page=page: relink(link, page.parent.as_posix()), text
        )  # type: ignore[misc]
        site.append(File.generated(config, page.as_posix(), content=text))
    config.nav = [
        {"Home": "README.md"},
        {"Lessons": [sources[path].as_posix() for path in lessons]},
        {"Docs": [sources[path].as_posix() for path in docs]},
    ]
    return site


def on_post_page(output: str, page: Page, config: MkDocsConfig) -> str:
    output = re.sub(
        r"<!-- output (\d+) -->", lambda slot: outputs[int(slot[1])], output
    )
    root = Path(config.config_file_path).parent
    for tag in BeautifulSoup(output, "html.parser").select(
        "[src], link[rel=stylesheet]"
    ):
        address = str(tag.get("src") or tag["href"])
        if re.match(r"(https?:)?//", address):
            log.warning(
                f"{page.file.src_uri} loads {address}, so the site would not work offline."
            )
        elif tag.name == "img" and not address.startswith("data:"):
            # MkDocs does not follow pictures that are written as HTML.
            uri = posixpath.normpath(
                posixpath.join(posixpath.dirname(page.file.src_uri), address)
            )
            if (root / uri).is_file():
                File.generated(config, uri, abs_src_path=str(root / uri)).copy_file()
            else:
                log.warning(
                    f"{page.file.src_uri} shows {address}, which does not exist."
                )
    return output.replace("</head>", f"{STYLE}</head>", 1)
