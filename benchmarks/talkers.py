"""The agents that are compared on the toolboxes, where a task may have two turns.

All get the same model, tools, instructions and step cap, and hear of a tool's error.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from langchain.agents import create_agent
from langchain.agents.middleware import ToolErrorMiddleware
from langchain_core.messages import AIMessage, HumanMessage
from langgraph.errors import GraphRecursionError

from benchmarks.toolboxes import Box
from course_lib import Run, build_agent
from course_lib.agents.aids import AIDS
from course_lib.agents.signatures import schema_of
from course_lib.models import local

STEPS = 10
PLAIN = "You are a helpful assistant. Use the tools when they are needed."
Talker = Callable[[Any, Box, tuple[str, ...]], Run]


def ours(
    model: Any, box: Box, turns: tuple[str, ...], kind: str, **options: Any
) -> Run:
    agent = build_agent(
        kind, model, box.tools, STEPS, instructions=box.instructions, **options
    )
    runs: list[Run] = []
    for turn in turns:
        runs.append(agent.run(turn, after=runs[-1] if runs else None))
    return replace(runs[-1], messages=[m for run in runs for m in run.messages])


def prebuilt(model: Any, box: Box, turns: tuple[str, ...], examples: bool) -> Run:
    """LangChain's `create_agent`, plain or with our rules, examples and briefing."""
    system, opening, preface, label = f"{PLAIN} {box.instructions}".strip(), [], "", ""
    if examples:
        aids = replace(AIDS["reference"], native=None)
        native = build_agent(
            "native", model, box.tools, instructions=box.instructions, aids=aids
        )
        system, opening = native.opening[0].text, native.opening[1:]
        preface, label = f"{native.aids.preface}\n\n", native.aids.question_label
    errors = ToolErrorMiddleware(on_error=lambda error, request: str(error))
    graph = create_agent(model, box.tools, system_prompt=system, middleware=[errors])
    messages: Any = opening
    for turn in turns:
        start: Any = {"messages": [*messages, HumanMessage(preface + label + turn)]}
        limit: Any = {"recursion_limit": 2 * STEPS}
        with suppress(GraphRecursionError):
            for state in graph.stream(start, limit, stream_mode="values"):
                messages = state["messages"]
        preface = ""
    run = Run.from_messages(messages[len(opening) :])
    if run.answer:  # it is judged on what a user would be shown
        run.answer = run.answer.rpartition("Final Answer:")[2].strip()
    return run


def smol(model: Any, box: Box, turns: tuple[str, ...]) -> Run:
    """smolagents' `ToolCallingAgent`, whose calls the engine holds to their schemas."""
    import smolagents

    class Wrapped(smolagents.Tool):
        output_type = "any"
        skip_forward_signature_validation = True

        def __init__(self, tool: Any) -> None:
            self.tool, self.name, self.description = tool, tool.name, tool.description
            schema = schema_of(tool)
            self.inputs = {
                name: as_input(spec, is_required=name in schema.get("required", []))
                for name, spec in schema.get("properties", {}).items()
            }
            super().__init__()

        def forward(self, **arguments: Any) -> Any:
            return self.tool.invoke(arguments)

    server = smolagents.OpenAIModel(
        model.model_name,
        api_base=f"{local.base_url()}/v1",
        api_key="none",
        client_kwargs={"timeout": 3600},
        temperature=0,
        max_tokens=512,
    )
    agent = smolagents.ToolCallingAgent(
        [Wrapped(tool) for tool in box.tools],
        server,
        instructions=box.instructions or None,
        max_steps=STEPS,
        verbosity_level=smolagents.LogLevel.OFF,
    )
    answers = [agent.run(turn, reset=False) for turn in turns]
    replies: list[Any] = []
    for step in agent.memory.steps:
        if tokens := getattr(step, "token_usage", None):
            replies.append(AIMessage("", usage_metadata=tokens.dict()))
    return Run(replies, str(answers[-1]))


def as_input(spec: dict[str, Any], is_required: bool) -> dict[str, Any]:
    """smolagents wants one type and a description, and says `nullable` for optional."""
    first = spec.get("anyOf", [spec])[0]
    described = first | {"description": spec.get("description", "")}
    return described if is_required else described | {"nullable": True}


TALKERS: dict[str, Talker] = {
    "text": partial(ours, kind="text"),
    "native": partial(ours, kind="native"),
    "two-node": partial(ours, kind="two-node"),
    "create_agent, plain prompt": partial(prebuilt, examples=False),
    "create_agent, our examples": partial(prebuilt, examples=True),
    "smolagents": smol,
}
