"""Short ways to write each kind of task."""

from dataclasses import replace
from typing import Any

from benchmarks.toolboxes.base import Call, Data, Task


def call(tool: str, /, **arguments: Any) -> Call:
    return tool, arguments


def question(text: str, gold: str, *calls: Call, rivals: str = "") -> Task:
    reply = gold.split("|")[0]
    return Task("", "question", (text,), calls, reply, gold=gold, rivals=rivals)


def order(text: str, changes: Data, *calls: Call) -> Task:
    return Task("", "order", (text,), calls, "Done.", changes)


def chat(text: str, reply: str = "You're welcome!") -> Task:
    return Task("", "chat", (text,), (), reply)


def trivia(text: str, gold: str, rivals: str = "") -> Task:
    """General knowledge, which needs no tool."""
    return replace(question(text, gold, rivals=rivals), kind="chat")


def impossible(text: str, reply: str, *calls: Call, claims: str = "") -> Task:
    return Task("", "impossible", (text,), calls, reply, claims=claims)


def follow_up(first: str, second: Task) -> Task:
    """An opening turn before `second`, whose calls and changes cover both turns."""
    return replace(second, kind="follow-up", turns=(first, *second.turns))


def numbered(box: str, *tasks: Task) -> tuple[Task, ...]:
    return tuple(replace(task, id=f"{box}-{n}") for n, task in enumerate(tasks, 1))
