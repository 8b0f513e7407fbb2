"""Passing an answer on as it is written, with no Thought among its pieces."""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from langchain_core.messages import AIMessage, AIMessageChunk
from langchain_core.messages.ai import add_ai_message_chunks
from langchain_core.messages.tool import invalid_tool_call, tool_call

from course_lib.agents.execution import check_not_stopped
from course_lib.agents.parser import (
    LABEL,
    Final,
    ParseError,
    parse_step,
    split_reasoning,
)
from course_lib.agents.replies import (
    CALL_MARKUP,
    as_arguments,
    has_answer,
    is_step,
    unlabelled,
)
from course_lib.agents.run import HIDDEN, Event, reasoning_of
from course_lib.settings import CourseError

if TYPE_CHECKING:
    from course_lib.agents.loop import Agent, OnEvent

FINISH = re.compile(
    r"""
    (?P<thought> Thought: .* \n )?
    Action: \ finish \[
    (?P<answer> \w [^][<\n]* )  # as far as nothing can change its meaning
    """,
    re.VERBOSE,
)
UNSURE = re.compile(
    r"""
      \n [^\n]{0,20} \Z     # a line so short that it may yet be a label
    | [<\[*] \S{0,30} \Z    # or what may yet be a tag
    | <[|｜]
    """,
    re.VERBOSE,
)


class AnswerStream:
    """Stands between a run and its listeners, and keeps what they hear in order."""

    def __init__(
        self, agent: "Agent", on_event: "OnEvent", on_token: Callable[[str], object]
    ) -> None:
        self.agent, self.on_event, self.on_token = agent, on_event, on_token
        self.is_live = not agent.has_checks  # which could yet send an answer back
        self.sent = ""
        self.announced = False  # whether this reply's Thought has been told of

    def follow(self, chunks: Iterable[Any], offered_tools: bool) -> AIMessage:
        """Gather a reply, passing on whatever is by now sure to be its answer."""
        gathered, text, read, self.announced = [], "", 0, False
        for chunk in chunks:
            check_not_stopped()
            gathered.append(chunk)
            text += chunk.text
            if len(text) <= read * 1.01:  # so that a long reply is not read too often
                continue
            read = len(text)
            if final := self.sure_part(text, offered_tools):
                if not self.announced:
                    self.announce(reasoning_of(whole(gathered)), final.thought)
                self.pass_on(final.answer)
        return whole(gathered)

    def sure_part(self, text: str, offered_tools: bool) -> Final | None:
        text, tools = split_reasoning(text)[1], self.agent.tools
        if not offered_tools and (finish := FINISH.match(text)):
            return Final(finish["answer"].strip(), unlabelled(finish["thought"] or ""))
        if not has_answer(text) or (offered_tools and not is_step(text, tools)):
            return None
        with suppress(ParseError):
            if isinstance(step := parse_step(text, tools), Final):
                found = [
                    each.search(step.answer) for each in (LABEL, CALL_MARKUP, UNSURE)
                ]
                end = min((each.start() for each in found if each), default=None)
                return Final(step.answer[:end].rstrip(" \n*-`"), step.thought)
        return None

    def announce(self, reasoning: str, thought: str) -> None:
        """The events that come before the answer must not wait until it ends."""
        self.announced = True
        if reasoning:
            tell(self.on_event, Event("reasoning", reasoning))
        if thought and not self.agent.kind.think:
            tell(self.on_event, Event("thought", thought))

    def hear(self, event: Event) -> None:
        """Take each of the run's events in place of `on_event`."""
        if event.kind in HIDDEN and self.announced:
            return
        self.announced = False
        if event.kind == "answer":
            if self.sent != event.text and self.sent.startswith(event.text):
                self.sent = "\n"  # too much was sent, so send it afresh
            self.pass_on(event.text)
        if self.on_event:
            self.on_event(event)

    def pass_on(self, answer: str) -> None:
        if self.sent.startswith(answer):
            return
        # If what was sent came of a reply that was then cut off, start afresh.
        is_more = answer.startswith(self.sent)
        piece = answer[len(self.sent) :] if is_more else f"\n\n{answer}"
        self.sent = answer
        for word in re.findall(r"\s*\S+", piece):
            tell(self.on_token, word)


def tell(listener: Callable[[Any], object] | None, news: Any) -> None:
    try:
        if listener:
            listener(news)
    except CourseError:
        raise
    except Exception as error:  # in mid-reply, it would pass for the server's
        raise CourseError(f"Your callback raised {error!r}.") from error


def whole(chunks: list[Any]) -> AIMessage:
    """One reply from its chunks. Unlike LangChain, we do not mend half a call."""
    if not chunks or not isinstance(chunks[0], AIMessageChunk):
        return chunks[0] if chunks else AIMessage("")
    merged = add_ai_message_chunks(*chunks)
    reply = AIMessage(
        merged.content,
        additional_kwargs=merged.additional_kwargs,
        response_metadata=merged.response_metadata,
        usage_metadata=merged.usage_metadata,
    )
    for call in merged.tool_call_chunks:
        name, arguments = call["name"] or "", as_arguments(call["args"] or "")
        if arguments is None:
            reply.invalid_tool_calls.append(
                invalid_tool_call(name=name, args=call["args"], id=call["id"])
            )
        else:
            reply.tool_calls.append(tool_call(name=name, args=arguments, id=call["id"]))
    return reply
