"""The agents that are compared. All get the same model, tools and step cap."""

import json
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from langchain.agents import create_agent
from langchain.agents.middleware import ToolErrorMiddleware
from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.messages import BaseMessage, HumanMessage
from langchain_core.prompts import PromptTemplate
from langgraph.errors import GraphRecursionError

from course_lib.agents.kinds import build_agent
from course_lib.agents.run import Run
from course_lib.models.providers import get_model

Solver = Callable[[str], Run]
PLAIN = (
    "Answer the question using the tools. "
    "Search for one name at a time and never guess a fact. Give a short answer."
)
LESSON_04 = Path(__file__).parents[1] / "notebooks" / "04_guaranteed_thought.ipynb"


def prebuilt(
    model: Any,
    tools: list[Any],
    max_steps: int = 10,
    example: bool = True,
    instructions: str = "",
) -> Solver:
    """LangChain's `create_agent`. With `example`, it gets our prompt and examples."""
    system, *examples = build_agent(
        "native", model, tools, remind=False, instructions=instructions
    ).opening
    examples, label = (examples, "Question: ") if example else ([], "")
    errors = ToolErrorMiddleware(on_error=lambda error, request: str(error))
    graph = create_agent(
        model,
        tools,
        system_prompt=system.text if example else PLAIN,
        middleware=[errors],
    )

    def solve(question: str) -> Run:
        start: Any = {"messages": [*examples, HumanMessage(label + question)]}
        with suppress(GraphRecursionError):
            for state in graph.stream(
                start, {"recursion_limit": 2 * max_steps}, stream_mode="values"
            ):
                messages = state["messages"]
        return Run.from_messages(messages[len(examples) :])

    return solve


def classic(model: Any, tools: list[Any], max_steps: int = 10) -> Solver:
    """`AgentExecutor`, with its stock prompt, and parsing errors sent to the model."""
    from langchain_classic.agents import AgentExecutor, create_react_agent
    from langchain_classic.agents.mrkl.prompt import FORMAT_INSTRUCTIONS, PREFIX, SUFFIX

    prompt = PromptTemplate.from_template(
        "\n\n".join([PREFIX, "{tools}", FORMAT_INSTRUCTIONS, SUFFIX])
    )
    tools = [tool.model_copy(update={"handle_tool_error": True}) for tool in tools]
    agent = create_react_agent(model, tools, prompt)
    executor = AgentExecutor(
        agent=agent, tools=tools, max_iterations=max_steps, handle_parsing_errors=True
    )

    def solve(question: str) -> Run:
        messages: list[BaseMessage] = [HumanMessage(question)]

        class Replies(BaseCallbackHandler):
            def on_llm_end(self, response: Any, **_: Any) -> None:
                messages.append(response.generations[0][0].message)

        output = executor.invoke({"input": question}, {"callbacks": [Replies()]})[
            "output"
        ]
        return (
            Run(messages, None, "max_steps")
            if output.startswith("Agent stopped")
            else Run(messages, output)
        )

    return solve


def plain_graph(model: Any, tools: list[Any]) -> Solver:
    """The graph that lesson 04 builds, taken from its cells tagged `benchmark`."""
    lesson: dict[str, Any] = {"__name__": __name__}
    for cell in json.loads(LESSON_04.read_text(encoding="utf-8"))["cells"]:
        if "benchmark" in cell["metadata"].get("tags", []):
            exec("".join(cell["source"]), lesson)
    return lesson["plain_two_node"](model, tools)


def contenders(
    tools: list[Any], model: Callable[..., Any] = get_model
) -> dict[str, tuple[Callable[[], Solver], int]]:
    """How to build each agent, and how many questions it gets."""
    return {
        "text": (lambda: build_agent("text", model(), tools), 60),
        "two-node": (lambda: build_agent("two-node", model(), tools), 60),
        "create_agent, our examples": (lambda: prebuilt(model(), tools), 60),
        "native": (lambda: build_agent("native", model(), tools), 30),
        "native, thinking": (
            lambda: build_agent("native", model(thinking=True), tools),
            30,
        ),
        "act": (lambda: build_agent("act", model(), tools), 30),
        "create_agent, plain prompt": (
            lambda: prebuilt(model(), tools, example=False),
            30,
        ),
        "AgentExecutor": (lambda: classic(model(), tools), 15),
        "plain two-node graph": (lambda: plain_graph(model(), tools), 30),
    }
