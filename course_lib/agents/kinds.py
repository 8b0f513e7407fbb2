"""The kinds of agent, by name."""

from collections.abc import Callable, Sequence
from typing import Any

from langchain_core.language_models import BaseChatModel
from langchain_core.tools import BaseTool, tool

from course_lib.agents.loop import Agent
from course_lib.agents.native import Native
from course_lib.agents.single import ChainOfThought, Direct
from course_lib.agents.text import ActOnly, Text
from course_lib.agents.two_node import TwoNode
from course_lib.settings import CourseError

KINDS = {
    "direct": Direct,
    "cot": ChainOfThought,
    "text": Text,
    "native": Native,
    "two-node": TwoNode,
    "act": ActOnly,
}


def build_agent(
    kind: str,
    model: BaseChatModel,
    tools: Sequence[BaseTool | Callable] = (),
    max_steps: int = 10,
    **options: Any,
) -> Agent:
    """An agent of one kind, on any LangChain chat model and tools. `Agent` lists the options."""
    if (name := kind.strip().lower().replace("_", "-")) not in KINDS:
        raise CourseError(
            f"There is no agent kind {kind!r}. The kinds are: {', '.join(KINDS)}."
        )
    if max_steps < 1:
        raise CourseError(f"max_steps must be at least 1, not {max_steps}.")
    made = [each if isinstance(each, BaseTool) else tool(each) for each in tools]
    if len({each.name for each in made}) < len(made):
        raise CourseError(
            f"Two tools share a name: {', '.join(each.name for each in made)}."
        )
    return KINDS[name](model, made, max_steps, **options)
