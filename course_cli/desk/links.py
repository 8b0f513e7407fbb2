"""Markdown links, moved from the repository's layout to that of a learner's copy."""

import posixpath
import re
from collections.abc import Mapping

LINK = re.compile(
    r"""
    (?P<picture> !? )
    \[ (?P<text> [^\[\]]* ) \]
    \( (?! \w+: )                # not an address on the web
       (?P<path> [^()\s\#]* )
       (?P<anchor> \# [^()\s]* )?
    \)
    """,
    re.VERBOSE,
)
CODE = re.compile(r"( ^``` .*? ^``` )", re.MULTILINE | re.DOTALL | re.VERBOSE)
HEADING = re.compile(r"^#+ +(.+?)\s*$", re.MULTILINE)
DOCS = "course_docs"


def place_of(path: str) -> str:
    """Where a file of the repository lies in a copy."""
    folder, name = path.split("/", 1)
    return name if folder == "notebooks" else f"{DOCS}/{name}"


def slug(heading: str) -> str:
    """A heading's anchor on GitHub and on the site."""
    return re.sub(r"[^\w-]", "", heading.lower().replace(" ", "-"))


def jupyter_anchor(anchor: str, page: str) -> str:
    """JupyterLab's anchors keep a heading's capitals and punctuation."""
    for heading in HEADING.findall(page):
        if f"#{slug(heading)}" == anchor and not re.search(r"[()]", heading):
            return "#" + heading.replace("`", "").replace(" ", "-")
    return anchor


def relink(markdown: str, path: str, files: Mapping[str, bytes]) -> str:
    """Mend the links of the page at `path`. One that leaves `files` becomes text."""

    def moved(link: re.Match[str]) -> str:
        target = posixpath.join(posixpath.dirname(path), link["path"])
        target = posixpath.normpath(target) if link["path"] else path
        if target not in files:
            in_code = not link["path"].startswith("../")  # such as `tools[name](x)`
            return link[0] if in_code else link["text"]
        anchor = link["anchor"] or ""
        if target.endswith(".md"):
            anchor = jupyter_anchor(anchor, files[target].decode())
        here = posixpath.dirname(f"/{place_of(path)}")
        there = posixpath.relpath(f"/{place_of(target)}", here)
        return f"{link['picture']}[{link['text']}]({there}{anchor})"

    parts = CODE.split(markdown)
    parts[::2] = [LINK.sub(moved, prose) for prose in parts[::2]]
    return "".join(parts)
