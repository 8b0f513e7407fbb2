"""The course's own code on show: a graph's diagram and a function's source. JupyterLab draws both, offline."""

import inspect
import re
import textwrap
from dataclasses import dataclass
from typing import Any

from course_lib.display.view import View


@dataclass(frozen=True, repr=False)
class Diagram:
    mermaid: str
    text: str

    def __repr__(self) -> str:
        return self.text

    def _repr_mimebundle_(self, **_: object) -> dict[str, str]:
        return {"text/vnd.mermaid": self.mermaid, "text/plain": self.text}


def diagram(compiled_graph: Any) -> Diagram:
    """The nodes and edges of a compiled LangGraph. A dotted edge is conditional."""
    graph = compiled_graph.get_graph()
    ids = {node: f"n{index}" for index, node in enumerate(graph.nodes)}
    names = {
        node: {"__start__": "START", "__end__": "END"}.get(node, node)
        for node in graph.nodes
    }

    def quoted(text: object) -> str:
        return (
            '"' + re.sub(r"[^\w ]", lambda match: f"#{ord(match[0])};", str(text)) + '"'
        )

    mermaid, text = ["flowchart LR"], []
    for node, name in names.items():
        mermaid.append(
            f"{ids[node]}({quoted(name)})"
            if name == node
            else f"{ids[node]}([{quoted(name)}])"
        )
    order = list(graph.nodes).index
    for edge in sorted(
        graph.edges, key=lambda edge: (order(edge.source), order(edge.target))
    ):
        arrow = "-.->" if edge.conditional else "-->"
        mermaid.append(
            f"{ids[edge.source]} {arrow}{f'|{quoted(edge.data)}|' if edge.data else ''} {ids[edge.target]}"
        )
        text.append(
            f"{names[edge.source]} {arrow} {names[edge.target]}"
            + (f"  ({edge.data})" if edge.data else "")
        )
    return Diagram("\n".join(mermaid), "\n".join(text))


def source(*objects: Any) -> View:
    """The source of functions, classes or modules."""
    return listing(
        "\n\n".join(
            textwrap.dedent(inspect.getsource(item)) for item in objects
        ).rstrip()
    )


def listing(code: str) -> View:
    """Python in the theme's colours. A long line scrolls, and does not wrap."""
    from pygments import formatters, highlight, lexers

    formatter = formatters.HtmlFormatter(
        prestyles="white-space:pre;overflow-x:auto;padding:8px;background:none"
    )
    return View(highlight(code, lexers.PythonLexer(), formatter), code)
