"""The record of one run. Messages are the state; events, usage and spans are read off them."""

import json
from collections.abc import Iterable, Iterator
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
class Event:
    kind: str  # user, reasoning, thought, tool_call, tool_result, rejected, correction, answer or stop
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


def notes(message: BaseMessage) -> dict[str, Any]:
    """What the loop made of a message: its thought, answer or problem, and its time. Never sent to the model."""
    return message.response_metadata.get("notes", {})


def reasoning_of(reply: BaseMessage) -> str:
    """A reply's reasoning text, wherever its provider put it."""
    blocks = reply.content_blocks if isinstance(reply.content, list) else []
    found = [
        reply.additional_kwargs.get(name) for name in ("reasoning", "reasoning_content")
    ]
    found += [
        "\n".join(str(block.get("reasoning", "")) for block in blocks),
        split_reasoning(reply.text)[0],
    ]
    return next(
        (text.strip() for text in found if isinstance(text, str) and text.strip()), ""
    )


def written(call: ToolCall) -> str:
    """A call as an Action line holds it: one argument bare, and several as JSON."""
    values = list(call["args"].values())
    return f"{call['name']}[{values[0] if len(values) == 1 else json.dumps(call['args'], ensure_ascii=False)}]"


def events_of(message: BaseMessage) -> Iterator[Event]:
    noted = notes(message)
    if isinstance(message, HumanMessage):
        yield Event("correction" if noted.get("correction") else "user", message.text)
    elif isinstance(message, ToolMessage):
        yield Event(
            "tool_result",
            message.text,
            message.name or "",
            error=message.status == "error",
        )
    elif isinstance(message, AIMessage):
        if not noted:  # a message from some other loop: text before a call is a Thought, and text alone an answer
            noted = {
                "thought" if message.tool_calls else "answer": split_reasoning(
                    message.text
                )[1].strip()
            }
        if reasoning := noted.get("reasoning") or reasoning_of(message):
            yield Event("reasoning", reasoning)
        yield from (
            Event(kind, noted[kind])
            for kind in ("thought", "rejected", "answer")
            if noted.get(kind)
        )
        yield from (
            Event("tool_call", written(call), call["name"], call["args"])
            for call in message.tool_calls
        )


@dataclass(repr=False)
class Run:
    messages: list[BaseMessage]
    answer: str | None = None
    stop_reason: str = "answered"  # or max_steps, repeating, bad_output, model_error
    error: str = ""  # why there is no answer

    @classmethod
    def from_messages(cls, messages: Iterable[BaseMessage]) -> "Run":
        """The run of any other loop, such as `create_agent`'s. Its answer is the last reply, if that calls no tool."""
        run = cls(list(messages))
        last = list(events_of(run.messages[-1]))
        if last and last[-1].kind == "answer":
            return cls(run.messages, last[-1].text)
        return cls(
            run.messages,
            None,
            "bad_output" if run.messages[-1].type == "ai" else "max_steps",
        )

    @classmethod
    def combine(cls, runs: Iterable["Run"], answer: str | None) -> "Run":
        """Several runs that led to one answer, such as votes or retries. It bears the cost of them all."""
        runs = list(runs)
        reason = next(
            (run.stop_reason for run in reversed(runs) if run.answer is None),
            "bad_output",
        )
        return cls(
            [m for run in runs for m in run.messages],
            answer,
            reason if answer is None else "answered",
        )

    @property
    def question(self) -> str:
        return next(
            (message.text for message in self.messages if message.type == "human"), ""
        )

    @property
    def events(self) -> list[Event]:
        stop = Event(
            "stop", ": ".join(filter(None, [self.stop_reason, self.error])), error=True
        )
        return [event for message in self.messages for event in events_of(message)] + [
            stop
        ] * (self.answer is None)

    @property
    def spans(self) -> list[Span]:
        def span(message: BaseMessage) -> Span:
            tokens = getattr(message, "usage_metadata", None) or {}
            name, seconds = (
                "model" if message.type == "ai" else message.name or "",
                notes(message).get("seconds", 0.0),
            )
            return Span(
                name,
                seconds,
                tokens.get("input_tokens", 0),
                tokens.get("output_tokens", 0),
            )

        return [
            span(message) for message in self.messages if message.type in ("ai", "tool")
        ]

    @property
    def usage(self) -> Usage:
        spans, calls = (
            self.spans,
            sum(message.type == "ai" for message in self.messages),
        )
        return Usage(
            calls,
            sum(span.input_tokens for span in spans),
            sum(span.output_tokens for span in spans),
        )

    @property
    def source(self) -> str:
        """Which model wrote the replies, and whether they were replayed."""
        found = [
            message.response_metadata
            for message in self.messages
            if "model_name" in message.response_metadata
        ]
        origins = {meta.get("system_fingerprint") for meta in found}
        origin = (
            origins.pop()
            if origins in ({"replayed"}, {"typed"}, {"scripted"})
            else "live"
        )
        return (
            f"{' and '.join(sorted({meta['model_name'] for meta in found}))}, {origin}"
            if found
            else "no model"
        )

    def without_thoughts(self) -> list[Event]:
        """The events that are fit for an end user. A rejected reply may hold a Thought, so it goes too."""
        return [
            event for event in self.events if event.kind not in (*HIDDEN, "rejected")
        ]

    def __repr__(self) -> str:
        return f"Run(answer={self.answer!r}, stop_reason={self.stop_reason!r}, {self.source})"
