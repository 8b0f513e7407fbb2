"""Reading a reply: is it a tool call, an answer, or something to send back?"""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

from langchain_core.messages import AIMessage, ToolCall
from langchain_core.tools import BaseTool

from course_lib.agents.parser import Action, ParseError, parse_step, split_reasoning

Tools = Mapping[str, BaseTool]
INVENTED = re.compile(r"^[ \t*]*Observation[ \d*]*[:：]|<tool_response>", re.I | re.M)
LABEL = re.compile(
    r"^[ \t*`#]*(Thought|Action|Final Answer)[ \d*]*[:：][ *]*", re.I | re.M
)
RUN_ON = re.compile(
    r"(?<=[.!?]) (?=Final Answer:[^\n]*\Z)"
)  # an answer on the same line as its Thought


@dataclass
class Decision:
    """What a kind of agent made of one reply. With no calls, answer or problem, it is a Thought alone."""

    reply: AIMessage
    text: str = ""  # the reply as the history will hold it
    thought: str = ""
    calls: list[ToolCall] = field(default_factory=list)
    answer: str | None = None
    problem: str = ""  # what to tell the model
    broken: list[int] = field(
        default_factory=list
    )  # the positions of calls whose arguments were not JSON


def visible(reply: AIMessage) -> str:
    """A reply's text without its reasoning, and without an invented Observation and all that follows it."""
    return INVENTED.split(split_reasoning(reply.text)[1], maxsplit=1)[0].strip()


def unlabelled(text: str) -> str:
    return text[label.end() :].strip() if (label := LABEL.match(text)) else text.strip()


def read_text(reply: AIMessage, tools: Tools) -> Decision:
    """Read a Thought with an Action or a Final Answer."""
    try:
        step = parse_step(text := RUN_ON.sub("\n", visible(reply)), list(tools))
    except ParseError as error:
        return Decision(
            reply,
            text,
            problem=str(error).replace(
                "tool[input]", f"{next(iter(tools), 'tool')}[...]"
            ),
        )
    opening = f"Thought: {step.thought}\n" if step.thought else ""
    if not isinstance(step, Action):
        return Decision(
            reply,
            f"{opening}Final Answer: {step.answer}",
            step.thought,
            answer=step.answer,
        )
    names, args = list(tools[step.tool].args), None
    with suppress(ValueError, RecursionError):
        args = json.loads(step.input)
    if len(names) == 1 and not (isinstance(args, dict) and names[0] in args):
        wants_text = tools[step.tool].args[names[0]].get("type") == "string"
        args = {names[0]: step.input if wants_text or args is None else args}
    valid = isinstance(args, dict) or not names
    call = ToolCall(
        name=step.tool, args=args if isinstance(args, dict) else {}, id=None
    )
    text = f"{opening}Action: {step.tool}[{step.input}]"
    if not valid:
        return Decision(
            reply,
            opening.strip(),
            problem=f"{step.tool} takes a valid JSON object with the keys {names}.",
        )
    return Decision(reply, text, step.thought, [call])


def read_native(reply: AIMessage, tools: Tools) -> Decision:
    """Read a reply's tool calls. Failing those, recover a call that was written as text, or take an answer."""
    text = visible(reply)
    if reply.tool_calls or reply.invalid_tool_calls:
        good = [call for call in reply.tool_calls if is_json(call["args"])]
        bad: list[Any] = [
            call for call in reply.tool_calls if not is_json(call["args"])
        ]
        calls = good + [
            ToolCall(name=c["name"] or "", args={}, id=c["id"])
            for c in bad + reply.invalid_tool_calls
        ]
        return Decision(
            reply,
            text,
            unlabelled(text),
            calls,
            broken=list(range(len(good), len(calls))),
        )
    if written := written_call(text):
        before, call = written
        return Decision(reply, before, unlabelled(before), [call])
    if not LABEL.search(text):
        return Decision(reply, text, answer=text)
    decision = read_text(reply, tools)
    if decision.problem:
        decision.problem = "Call one of your tools now, or write: Final Answer: ..."
    elif decision.calls:
        decision.text = f"Thought: {decision.thought}" if decision.thought else ""
    return decision


def is_json(args: dict[str, Any]) -> bool:
    """Python reads NaN and Infinity, but a server would refuse a history that held them."""
    with suppress(ValueError, TypeError):
        return bool(json.dumps(args, allow_nan=False))
    return False


def written_call(text: str) -> tuple[str, ToolCall] | None:
    """The first JSON object that has the shape of a tool call, and the text before it."""
    for brace in islice(re.finditer(r'\{\s*"', text), 20):
        with suppress(ValueError, RecursionError, KeyError):
            found = json.JSONDecoder().raw_decode(text, brace.start())[0]
            args = found["arguments"] if "arguments" in found else found["parameters"]
            args = json.loads(args) if isinstance(args, str) else args
            if (
                isinstance(found["name"], str)
                and isinstance(args, dict)
                and is_json(args)
            ):
                before = re.split(
                    r"<tool_call>|```|\[TOOL_CALLS|^Action:",
                    text[: brace.start()],
                    flags=re.M,
                )[0]
                return before.strip(), ToolCall(name=found["name"], args=args, id=None)
    return None
