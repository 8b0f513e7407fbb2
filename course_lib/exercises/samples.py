"""Inputs that the cases of several lessons are made from."""

from collections.abc import Sequence
from random import Random
from typing import Any, TypeVar

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, ToolMessage

import course_lib

Item = TypeVar("Item")
Action = tuple[str, str, str]  # the tool, its input and its Observation

NAMES = ["Tarn", "Elm", "Ida", "Hythe", "Ash"]


def some(
    random: Random, items: Sequence[Item], most: int, least: int = 0
) -> list[Item]:
    """A few of the items, perhaps with repeats."""
    return random.choices(items, k=random.randint(least, most))


def distinct(
    random: Random, items: Sequence[Item], most: int, least: int = 0
) -> list[Item]:
    """A few of the items, with no repeats."""
    return random.sample(items, random.randint(least, most))


def two_scores(random: Random) -> tuple[list[bool], list[bool]]:
    """Which of the same few questions two methods got right."""
    first = some(random, [True, False], 7, least=1)
    return first, random.choices([True, False], k=len(first))


def run_of(actions: Sequence[Action], thought: str = "I need a fact.") -> Any:
    """A finished run that took these Actions, each after the same Thought."""
    messages: list[BaseMessage] = [HumanMessage("A question")]
    for number, (tool, text, observation) in enumerate(actions):
        argument = "query" if tool == "search" else "expression"
        call = {"name": tool, "args": {argument: text}, "id": str(number)}
        messages.append(AIMessage(thought, tool_calls=[call]))
        messages.append(ToolMessage(observation, tool_call_id=number, name=tool))
    return course_lib.Run.from_messages([*messages, AIMessage("An answer")])


def in_words(actions: Sequence[Action]) -> str:
    """A label for `run_of(actions)`."""
    steps = [f"  {tool}[{text}] gave {result!r}" for tool, text, result in actions]
    return "\n".join(["a run in which", *steps]) if steps else "a run with no Action"
