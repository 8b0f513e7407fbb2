"""Runs that wait for a person, and calls that run at most once.

LangGraph's `interrupt` and checkpointers do the pausing and the remembering. They start
a node again if it was cut short, so a ledger beside them says which calls have begun.
"""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from threading import Lock
from typing import TYPE_CHECKING, Any, TypedDict
from uuid import uuid4
from weakref import WeakValueDictionary

from langchain_core.messages import ToolCall, ToolMessage
from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import BaseCheckpointSaver, empty_checkpoint
from langgraph.errors import GraphInterrupt
from langgraph.types import Command, StateSnapshot
from pydantic import BaseModel, ValidationError

from course_lib.agents import prompts
from course_lib.agents.execution import (
    explain,
    fault_in,
    outcome_unknown,
    result_for,
)
from course_lib.agents.run import Run, unanswered
from course_lib.settings import CourseError

if TYPE_CHECKING:
    from course_lib.agents.loop import Agent, OnEvent, OnToken

Edits = dict[str, Any] | Sequence[dict[str, Any] | None] | None
Runner = Callable[[ToolCall], ToolMessage]
LEDGER = "00000000-0000-6000-8000-000000000000"  # the id of the ledger's checkpoint
_claiming = Lock()
_resuming: WeakValueDictionary[str, Any] = WeakValueDictionary()  # a lock for each run


class Verdict(TypedDict):
    approve: bool
    reason: str
    arguments: dict[str, Any] | None


def obey(verdict: Verdict, run: Runner, call: ToolCall) -> ToolMessage:
    """Do with a call as the person said, and tell the model of it."""
    if not verdict["approve"]:
        text = f"{prompts.DECLINED} {verdict['reason']}".strip()
        return result_for(call, text, error=True)
    arguments = verdict["arguments"]
    if arguments is None or arguments == call["args"]:
        return run(call)
    result = run({**call, "args": arguments})
    changed = prompts.EDITED.format(json.dumps(arguments, ensure_ascii=False))
    result.content = f"{changed}\n{result.text}"
    return result


@dataclass
class Ledger:
    """The calls of one run that have begun, kept in the run's checkpointer.

    A checkpointer keeps the first write under a key and ignores any other, so of two
    processes that claim a call, only one reads its own token back.
    """

    saver: BaseCheckpointSaver[Any]
    thread: str

    def run_once(self, call: ToolCall, run: Runner) -> ToolMessage:
        if not (claim := self.claim(call)):
            return outcome_unknown(call, "The run was cut off during this call.")
        try:
            return run(call)
        except GraphInterrupt:  # the tool itself asks, and expects to start again
            self.write(f"{claim} paused", "paused", call["id"])
            raise

    def claim(self, call: ToolCall) -> str:
        """The key under which we may run the call, or "" if it has begun before."""
        with _claiming:
            pauses = self.read("paused").count(call["id"])
            key, token = f"{call['id']} {pauses}", uuid4().hex
            self.write(key, "begun", token)
            return key if token in self.read("begun") else ""

    @property
    def place(self) -> RunnableConfig:
        where = {"thread_id": self.thread, "checkpoint_ns": "ledger"}
        return {"configurable": where | {"checkpoint_id": LEDGER}}

    def write(self, key: str, channel: str, value: Any) -> None:
        self.saver.put_writes(self.place, [(channel, value)], key)

    def read(self, channel: str) -> list[Any]:
        if not (saved := self.saver.get_tuple(self.place)):
            checkpoint = empty_checkpoint()
            checkpoint["id"] = LEDGER
            where = {"thread_id": self.thread, "checkpoint_ns": "ledger"}
            self.saver.put({"configurable": where}, checkpoint, {"step": -1}, {})
            return self.read(channel)
        writes = saved.pending_writes or []
        return [value for _, name, value in writes if name == channel]


@dataclass
class Reply:
    """What a person said to a waiting run."""

    approve: bool | Sequence[bool] | None
    reason: str
    arguments: Edits
    value: Any

    def verdicts(self, calls: list[ToolCall], agent: "Agent") -> dict[Any, Verdict]:
        approve: Any = self.approve
        if approve is None and (self.arguments is not None or self.value is not None):
            approve = True
        words = approve if isinstance(approve, list | tuple) else [approve] * len(calls)
        if len(words) != len(calls) or not all(isinstance(w, bool) for w in words):
            raise CourseError(
                "Pass approve=True or approve=False, or a list of these with one for "
                f"each of the {len(calls)} pending calls."
            )
        edits: Any = [None] * len(calls) if self.arguments is None else self.arguments
        edits = [edits] if isinstance(edits, dict) else edits
        if len(edits) != len(calls) or not all(
            isinstance(e, dict | None) for e in edits
        ):
            raise CourseError(
                "Pass arguments as a dictionary, or as a list with a dictionary or "
                f"None for each of the {len(calls)} pending calls."
            )
        return {
            call["id"]: Verdict(
                approve=word,
                reason=self.reason,
                arguments=None if edit is None else edited(call, edit, agent),
            )
            for call, word, edit in zip(calls, words, edits, strict=True)
        }


def edited(call: ToolCall, edit: dict[str, Any], agent: "Agent") -> dict[str, Any]:
    """The call's arguments with a person's changes. A slip leaves the run waiting."""
    arguments = call["args"] | edit
    problem = fault_in({**call, "args": arguments}, agent.tools)
    if not problem:
        tool = agent.tools[call["name"]]
        schema = tool.tool_call_schema
        try:
            json.dumps(arguments, allow_nan=False)
            if isinstance(schema, type) and issubclass(schema, BaseModel):
                schema.model_validate(arguments)
        except ValidationError as error:
            problem = explain(error, tool)
        except (TypeError, ValueError) as error:
            problem = f"They must be JSON values. {error}."
    if problem:
        raise CourseError(f"The edited arguments cannot be used. {problem}")
    return arguments


def saved(agent: "Agent", thread: str) -> StateSnapshot:
    snapshot = agent.graph.get_state({"configurable": {"thread_id": thread}})
    if not snapshot.values.get("messages"):
        raise CourseError(
            "This agent has no such run to go on with. Only a run that has waited is "
            "kept, and another agent or process needs the same checkpointer= to see it."
        )
    return snapshot


def load(agent: "Agent", thread: str) -> Run:
    snapshot = saved(agent, thread)
    state: Any = snapshot.values
    return agent.record(state, thread, snapshot.interrupts)


def resume(
    agent: "Agent", run: Run, reply: Reply, on_event: "OnEvent", on_token: "OnToken"
) -> Run:
    if not isinstance(run, Run):
        raise CourseError("resume takes a Run. agent.load(id) gets one from its id.")
    with _claiming:
        turn = _resuming.setdefault(run.id, Lock())
    with turn:
        snapshot = saved(agent, run.id)
        state: Any = snapshot.values
        now = agent.record(state, run.id, snapshot.interrupts)
        # A word meant for an earlier pause must not settle a later one.
        if now.stop_reason != "waiting" or now.pause not in ("", run.pause):
            return now
        command = answering(agent, state, now.pause, reply) if now.pause else None
        return agent.drive(command, run.id, len(state["messages"]), on_event, on_token)


def answering(agent: "Agent", state: Any, pause: str, reply: Reply) -> Command[Any]:
    if calls := agent.to_confirm(state):
        return Command(resume={pause: reply.verdicts(calls, agent)})
    # A tool has called interrupt(). If it is declined, it is not entered again.
    [call, *_] = unanswered(state["messages"])
    verdicts = state.get("verdicts", {})
    verdict = reply.verdicts([call], agent)[call["id"]]
    if verdict["arguments"] is None and call["id"] in verdicts:
        verdict["arguments"] = verdicts[call["id"]]["arguments"]
    value = True if reply.value is None else reply.value
    return Command(resume={pause: value}, update={"verdicts": {call["id"]: verdict}})
