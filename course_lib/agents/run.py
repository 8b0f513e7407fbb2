"""The record of one run: its messages, and the events and costs read off them."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from langchain_core.messages import (
    AIMessage,
    BaseMessage,
    HumanMessage,
    ToolCall,
    ToolMessage,
)

from course_lib.agents.parser import split_reasoning

Messages = list[BaseMessage]
HIDDEN = ("thought", "reasoning")


@dataclass(frozen=True)
class Notes:
    """What the loop learned of a message. It is never sent to the model."""

    seconds: float = 0.0
    # Of a reply.
    reasoning: str = ""
    thought: str = ""
    answer: str | None = None
    rejected: str = ""  # its text, if it was sent back
    steps: int = 0  # used on this question so far
    bad_replies: int = 0  # in a row so far
    broken: Sequence[str] = ()  # the ids of calls whose arguments were not JSON
    called_early: bool = False  # it made a call when asked for a Thought
    # Of a user's turn.
    correction: bool = False  # the loop wrote it
    # Of a tool's result.
    mark: str = ""  # the same for equal calls with equal results
    repeats: int = 0
    unsure_tools: Sequence[str] = ()  # those with a call of unknown outcome so far


@dataclass(frozen=True)
class Event:
    # The kind is user, reasoning, thought, tool_call, tool_result, rejected,
    # correction, answer or stop.
    kind: str
    text: str
    tool: str = ""
    args: dict[str, Any] = field(default_factory=dict)
    error: bool = False


@dataclass(frozen=True)
class Usage:
    model_calls: int
    input_tokens: int
    output_tokens: int


@dataclass(frozen=True)
class Span:
    name: str  # "model", or a tool's name
    seconds: float
    input_tokens: int = 0
    output_tokens: int = 0


def notes(message: BaseMessage) -> Notes:
    stored = message.response_metadata.get("notes", {})
    known = stored.keys() & Notes.__annotations__.keys()
    return Notes(**{name: stored[name] for name in known})


def note(message: BaseMessage, **learned: Any) -> None:
    """Add to a message's notes. They are stored as JSON, for logs and checkpoints."""
    noted = {"seconds": 0.0} | message.response_metadata.get("notes", {}) | learned
    Notes(**learned)  # which refuses a name that it does not have
    message.response_metadata["notes"] = {
        name: value for name, value in noted.items() if value or name == "seconds"
    }


def is_question(message: BaseMessage) -> bool:
    return message.type == "human" and not notes(message).correction


def latest(history: Messages) -> Messages:
    """A conversation from its last question on."""
    for start in reversed(range(len(history))):
        if is_question(history[start]):
            return history[start:]
    return history


def last_notes(history: Messages, type: str) -> Notes:
    """The notes of the last "ai" or "tool" message since the question, if any."""
    for message in reversed(history):
        if message.type == type:
            return notes(message)
        if is_question(message):
            break
    return Notes()


def unanswered(history: Messages) -> list[ToolCall]:
    """The calls of the last reply that have no result yet."""
    for results, message in enumerate(reversed(history)):
        if not isinstance(message, ToolMessage):
            return getattr(message, "tool_calls", [])[results:]
    return []


def reasoning_of(reply: BaseMessage) -> str:
    """A reply's reasoning text, wherever its provider put it."""
    blocks = reply.content_blocks if isinstance(reply.content, list) else []
    places = [
        reply.additional_kwargs.get("reasoning"),
        reply.additional_kwargs.get("reasoning_content"),
        "\n".join(str(block.get("reasoning", "")) for block in blocks),
        split_reasoning(reply.text)[0],
    ]
    for text in places:
        if isinstance(text, str) and text.strip():
            return text.strip()
    return ""


def written(call: ToolCall, always_json: bool = False) -> str:
    """A call as an Action line holds it: one argument bare, and several as JSON."""
    values = list(call["args"].values())
    if len(values) == 1 and not always_json:
        return f"{call['name']}[{values[0]}]"
    return f"{call['name']}[{json.dumps(call['args'], ensure_ascii=False)}]"


def call_event(call: ToolCall) -> Event:
    return Event("tool_call", written(call), call["name"], call["args"])


def events_of(message: BaseMessage) -> Iterator[Event]:
    noted = notes(message)
    if isinstance(message, HumanMessage):
        yield Event("correction" if noted.correction else "user", message.text)
    elif isinstance(message, ToolMessage):
        failed = message.status == "error"
        yield Event("tool_result", message.text, message.name or "", error=failed)
    elif isinstance(message, AIMessage):
        if not message.response_metadata.get("notes"):  # from some other loop
            text = split_reasoning(message.text)[1]
            noted = Notes(thought=text) if message.tool_calls else Notes(answer=text)
        said = {
            "reasoning": noted.reasoning or reasoning_of(message),
            "thought": noted.thought,
            "rejected": noted.rejected,
            "answer": noted.answer,
        }
        yield from (Event(kind, text) for kind, text in said.items() if text)
        yield from map(call_event, message.tool_calls)


def span_of(message: BaseMessage) -> Span:
    tokens = getattr(message, "usage_metadata", None) or {}
    return Span(
        "model" if message.type == "ai" else message.name or "",
        notes(message).seconds,
        tokens.get("input_tokens", 0),
        tokens.get("output_tokens", 0),
    )


@dataclass(repr=False)
class Run:
    messages: list[BaseMessage]  # from this run's question on
    answer: str | None = None
    # Or waiting, max_steps, repeating, bad_output or model_error.
    stop_reason: str = "answered"
    error: str = ""  # why there is no answer
    pending: list[Event] = field(default_factory=list)  # the calls that wait
    earlier: list[BaseMessage] = field(default_factory=list)  # the talk before it
    id: str = field(default="", compare=False)  # LangGraph's thread
    pause: str = field(default="", compare=False)  # the id of LangGraph's interrupt

    @classmethod
    def from_messages(cls, messages: Iterable[BaseMessage]) -> "Run":
        """The run of any other loop, such as `create_agent`'s.

        Its answer is the last reply, if that calls no tool.
        """
        messages = list(messages)
        last = list(events_of(messages[-1]))
        if last and last[-1].kind == "answer":
            return cls(messages, last[-1].text)
        reason = "bad_output" if messages[-1].type == "ai" else "max_steps"
        return cls(messages, None, reason)

    @classmethod
    def combine(cls, runs: Iterable["Run"], answer: str | None) -> "Run":
        """Several runs that led to one answer, such as votes, and the cost of all."""
        runs = list(runs)
        messages = [message for run in runs for message in run.messages]
        if answer is not None:
            return cls(messages, answer)
        failed = [run for run in runs if run.answer is None]
        if not failed:
            return cls(messages, None, "bad_output")
        return cls(messages, None, failed[-1].stop_reason, failed[-1].error)

    @property
    def question(self) -> str:
        asked = (message.text for message in self.messages if message.type == "human")
        return next(asked, "")

    @property
    def events(self) -> list[Event]:
        events = [event for message in self.messages for event in events_of(message)]
        if self.answer is None:
            cause = ": ".join(filter(None, [self.stop_reason, self.error]))
            events.append(Event("stop", cause, error=self.stop_reason != "waiting"))
        return events

    @property
    def spans(self) -> list[Span]:
        return [span_of(each) for each in self.messages if each.type in ("ai", "tool")]

    @property
    def usage(self) -> Usage:
        calls = [span_of(each) for each in self.messages if each.type == "ai"]
        return Usage(
            len(calls),
            sum(span.input_tokens for span in calls),
            sum(span.output_tokens for span in calls),
        )

    @property
    def source(self) -> str:
        """Which model wrote the replies, and whether they were replayed."""
        found = [message.response_metadata for message in self.messages]
        found = [meta for meta in found if "model_name" in meta]
        if not found:
            return "no model"
        names = " and ".join(sorted({meta["model_name"] for meta in found}))
        origins = {meta.get("system_fingerprint") for meta in found}
        if origins in ({"replayed"}, {"typed"}, {"scripted"}):
            return f"{names}, {origins.pop()}"
        return f"{names}, live"

    def without_thoughts(self) -> list[Event]:
        """The events fit for an end user. A rejected reply may hold a Thought too."""
        return [each for each in self.events if each.kind not in (*HIDDEN, "rejected")]

    def __repr__(self) -> str:
        ending = f"answer={self.answer!r}, stop_reason={self.stop_reason!r}"
        return f"Run({ending}, {self.source})"
