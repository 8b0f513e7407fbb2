"""The kinds of agent by name, and `build_agent`, which checks and applies options."""

import inspect
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from typing import Any

from langchain_core.language_models import BaseChatModel
from langchain_core.tools import BaseTool, tool
from langgraph.checkpoint.base import BaseCheckpointSaver

from course_lib.agents import deciders
from course_lib.agents.aids import AIDS, TASKS, Aids
from course_lib.agents.examples import Example
from course_lib.agents.execution import MAX_RESULT, declares
from course_lib.agents.loop import Agent, Kind
from course_lib.agents.opening import TOOLLESS, Opening
from course_lib.settings import CourseError

KINDS = {
    "direct": Kind("direct", deciders.answer),
    "cot": Kind("cot", deciders.answer),
    "text": Kind("text", deciders.text),
    "native": Kind("native", deciders.native),
    "two-node": Kind("two-node", deciders.act, think=deciders.think),
    "act": Kind("act", deciders.text),
}


def build_agent(
    kind: str,
    model: BaseChatModel,
    tools: Sequence[BaseTool | Callable[..., Any]] = (),
    max_steps: int = 10,
    *,
    instructions: str = "",
    confirm: Collection[str] = (),
    checkpointer: BaseCheckpointSaver[Any] | None = None,
    tool_timeout: float | None = 30,
    max_result: int = MAX_RESULT,
    aids: Aids | bool | None = None,
    examples: Sequence[Example] | None = None,
    remind: bool | None = None,
    check_support: bool | None = None,
    check_plan: bool | None = None,
    decide: Callable[..., Any] | None = None,
) -> Agent:
    """An agent of one kind, on any LangChain chat model and tools.

    A tool named in `confirm` waits for approval. `aids` are the model's own unless you
    say, and the four options after it override them. `decide` replaces the decider.
    """
    if (name := kind.strip().lower().replace("_", "-")) not in KINDS:
        raise CourseError(
            f"There is no agent kind {kind!r}. The kinds are: {', '.join(KINDS)}."
        )
    limits = dict(max_steps=max_steps, max_result=max_result, tool_timeout=tool_timeout)
    for option, limit in limits.items():
        if limit is not None and limit <= 0:
            raise CourseError(f"{option} must be more than 0, not {limit}.")
    named = by_name(tools)
    confirm = to_confirm(named, confirm)
    overrides: dict[str, Any] = {
        "examples": examples,
        "remind": remind,
        "check_support": check_support,
        "check_plan": check_plan,
    }
    given = {option: value for option, value in overrides.items() if value is not None}
    chosen = aids_for(model, named, aids)
    if name == "native" and chosen.native:
        chosen = on_server_of(chosen, chosen.native)
    chosen = replace(chosen, **given)
    if name in TOOLLESS:
        named, confirm, chosen = {}, frozenset(), Aids(any_order=chosen.any_order)
    opening = Opening(name, named, chosen, deciders.is_thinking(model))
    return Agent(
        kind=replace(KINDS[name], decide=decide or KINDS[name].decide),
        model=model,
        tools=named,
        aids=replace(chosen, preface=opening.preface(instructions)),
        opening=opening.messages(instructions),
        instructions=instructions,
        max_steps=max_steps,
        confirm=confirm,
        tool_timeout=tool_timeout,
        max_result=max_result,
        checkpointer=checkpointer,
        needs_arun=any(map(holds_session, named.values())),
    )


def by_name(tools: Sequence[BaseTool | Callable[..., Any]]) -> dict[str, BaseTool]:
    made = [each if isinstance(each, BaseTool) else tool(each) for each in tools]
    names = [each.name for each in made]
    if len(set(names)) < len(names):
        raise CourseError(f"Two tools share a name: {', '.join(names)}.")
    return dict(zip(names, made, strict=True))


def to_confirm(tools: dict[str, BaseTool], confirm: Collection[Any]) -> frozenset[str]:
    """The tools that were named, and those that declare themselves destructive."""
    names = [confirm] if isinstance(confirm, str) else list(confirm)
    for name in names:
        if not isinstance(name, str) or name not in tools:  # a typo must not pass
            raise CourseError(
                f"confirm takes tools' names, and {name!r} is not one of them. "
                f"The tools are: {', '.join(tools)}."
            )
    names += [name for name in tools if declares(tools[name], "destructiveHint")]
    return frozenset(names)


def aids_for(
    model: BaseChatModel, tools: dict[str, BaseTool], wanted: Aids | bool | None
) -> Aids:
    """The model's aids, as the first tool that brings its own would have them."""
    if isinstance(wanted, Aids):
        return wanted
    if wanted not in (None, True, False):
        raise CourseError(f"aids must be True, False or an Aids value, not {wanted!r}.")
    name = getattr(model, "aids", "none")
    if wanted is False or (name == "none" and not wanted):
        return AIDS["none"]
    general = AIDS["small" if name == "none" else name]
    for each in tools.values():
        brought = (each.metadata or {}).get("aids")
        task = TASKS.get(brought) if isinstance(brought, str) else brought
        if isinstance(task, Aids):
            return on_server_of(general, task)
    return general


def on_server_of(general: Aids, special: Aids) -> Aids:
    """The special aids, with what the general ones say of the model's server."""
    return replace(
        special,
        prefill=general.prefill,
        any_order=general.any_order,
        example_reasoning=general.example_reasoning,
    )


def holds_session(tool: BaseTool) -> bool:
    """Whether this is an MCP tool of a lasting session, which is tied to one loop."""
    coroutine = getattr(tool, "coroutine", None)
    if not getattr(coroutine, "__module__", "").startswith("langchain_mcp_adapters"):
        return False
    assert coroutine
    return inspect.getclosurevars(coroutine).nonlocals.get("session") is not None
