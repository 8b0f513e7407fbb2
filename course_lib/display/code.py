"""Code on show: a graph's diagram and a function's source, both drawn offline."""

import inspect
import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from course_lib.display.view import View

START, END = "__start__", "__end__"


@dataclass(frozen=True, repr=False)
class Diagram:
    mermaid: str
    text: str

    def __repr__(self) -> str:
        return self.text

    def _repr_mimebundle_(self, **_: object) -> dict[str, str]:
        return {"text/vnd.mermaid": self.mermaid, "text/plain": self.text}


class Edge(NamedTuple):
    source: str
    target: str
    conditional: bool = False
    label: str = ""


def edges_of(builder: Any) -> Iterator[Edge]:
    """The edges as they were wired.

    LangGraph's own drawing takes a choice with no list of targets to lead to END alone.
    """
    for source, target in builder.edges:
        yield Edge(source, target)
    for sources, target in builder.waiting_edges:
        yield from (Edge(source, target) for source in sources)
    for source, node in builder.nodes.items():  # those that return a Command
        yield from (Edge(source, target, True) for target in node.ends or ())
    for source, branches in builder.branches.items():
        for branch in branches.values():
            ends = branch.ends or targets_named_in(branch.path, [*builder.nodes, END])
            for label, target in ends.items():
                yield Edge(source, target, True, "" if label == target else str(label))


def targets_named_in(router: Any, targets: list[str]) -> dict[str, str]:
    """The targets that a router's code mentions. If it mentions none, all of them."""
    function = getattr(router, "func", None) or getattr(router, "afunc", None)
    mentioned: list[object] = []
    if inspect.isfunction(function):
        outer = inspect.getclosurevars(function)
        mentioned += function.__code__.co_consts
        mentioned += [*outer.globals.values(), *outer.nonlocals.values()]
    words = {value for value in mentioned if isinstance(value, str)}
    named = [target for target in targets if target in words]
    # A choice has two ways at least, so with fewer the code does not tell them all.
    return {target: target for target in (named if len(named) > 1 else targets)}


def quoted(text: str) -> str:
    """Text as a Mermaid label."""
    escaped = re.sub(r"[^\w ]", lambda match: f"#{ord(match[0])};", text)
    return f'"{escaped}"'


def diagram(compiled_graph: Any) -> Diagram:
    """The nodes and edges of a compiled LangGraph. A dotted edge is conditional."""
    builder = compiled_graph.builder
    edges = set(edges_of(builder))
    dead_ends = builder.nodes.keys() - {edge.source for edge in edges}
    edges |= {Edge(node, END) for node in dead_ends}
    names = {START: "START", **{node: node for node in builder.nodes}, END: "END"}
    place = list(names).index

    mermaid, text = ["flowchart LR"], []
    for node, name in names.items():
        shape = f"([{quoted(name)}])" if node in (START, END) else f"({quoted(name)})"
        mermaid.append(f"n{place(node)}{shape}")
    for edge in sorted(edges, key=lambda e: (place(e.source), place(e.target), e)):
        arrow = "-.->" if edge.conditional else "-->"
        label = f"|{quoted(edge.label)}|" if edge.label else ""
        mermaid.append(f"n{place(edge.source)} {arrow}{label} n{place(edge.target)}")
        label = f"  ({edge.label})" if edge.label else ""
        text.append(f"{names[edge.source]} {arrow} {names[edge.target]}{label}")
    return Diagram("\n".join(mermaid), "\n".join(text))


def source(*objects: Any) -> View:
    """The source of functions, classes or modules."""
    sources = [textwrap.dedent(inspect.getsource(item)) for item in objects]
    return listing("\n\n".join(sources).rstrip())


def listing(code: str) -> View:
    """Python in the theme's colours."""
    from pygments import formatters, highlight, lexers

    formatter = formatters.HtmlFormatter(
        prestyles="white-space:pre;overflow-x:auto;padding:8px;background:none"
    )
    return View(highlight(code, lexers.PythonLexer(), formatter), code)
