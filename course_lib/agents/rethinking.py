"""An aid: a doubtful call is not run, and its step is sampled again.

Told that it was wrong, a small model mostly does the same again. So it is not told.
The step is taken out, and its next Thought is begun for it with what it overlooked.
"""

import json
import re
from collections.abc import Iterator
from itertools import takewhile
from typing import Any

from langchain_core.messages import AIMessage, HumanMessage, ToolCall

from course_lib.agents import prompts
from course_lib.agents.execution import Tools, declares, fault_in, unknown_keys
from course_lib.agents.replies import Decision
from course_lib.agents.run import Messages, is_question, latest, notes
from course_lib.agents.signatures import schema_of

CODE = re.compile(
    r"""
    (?! \d{4}-\d\d- )   # not a date
    (?= .* [a-zA-Z] )   # a letter,
    (?= .* [\d@_] )     # and a mark that no word has
    \S{1,80}
    """,
    re.VERBOSE,
)


def second_thought(
    decision: Decision, history: Messages, tools: Tools, told: str
) -> str:
    """How the model's next Thought should begin, or "" if this step may stand."""
    own = latest(history)
    this_step = takewhile(lambda message: message.type != "tool", reversed(own))
    tried = [message.text for message in this_step if notes(message).correction]
    if thought := fault(decision, own, tools):
        # The same start would only bring the same reply.
        fresh = [each for each in (thought, prompts.ONE_CALL) if each not in tried]
        return fresh[0] if fresh else prompts.TIME_TO_ANSWER
    for call in decision.calls:
        for name, value in guessed(call, history, tools, told):
            thought = prompts.NOT_GIVEN.format(call["name"], name)
            if thought not in tried:
                return thought
            if "@" in value:  # a file's name may be meant to be new; an address is not
                return prompts.TIME_TO_ANSWER
    return ""


def fault(decision: Decision, own: Messages, tools: Tools) -> str:
    if decision.problem in (prompts.CUT_OFF, prompts.EMPTY):
        return prompts.BE_BRIEF
    if decision.problem or decision.broken:
        if tools.keys() & re.findall(r"[\w-]+", decision.reply.text):
            return prompts.ONE_CALL
        return prompts.MY_TOOLS.format(", ".join(tools))
    for call in decision.calls:
        if thought := ill_formed(call, tools):
            return thought
        if made_before(call, own) and not declares(tools[call["name"]], "repeatable"):
            return prompts.CALLED_ALREADY.format(call["name"])
    return ""


def ill_formed(call: ToolCall, tools: Tools) -> str:
    if call["name"] not in tools:
        return prompts.MY_TOOLS.format(", ".join(tools))
    if fault_in(call, tools):
        wrong = next(unknown_keys(call["args"], schema_of(tools[call["name"]]), {}), "")
        return prompts.NO_SUCH_ARGUMENT.format(call["name"], wrong or "that")
    return ""


def made_before(call: ToolCall, own: Messages) -> bool:
    """Whether this call was the last, or has been made twice.

    To make a call again after another is normal: that other may have changed things.
    """
    calls = [each for message in own for each in getattr(message, "tool_calls", [])]
    same = [
        (each["name"], each["args"]) == (call["name"], call["args"]) for each in calls
    ]
    return any(same[-1:]) or sum(same) > 1


def guessed(
    call: ToolCall, history: Messages, tools: Tools, told: str
) -> Iterator[tuple[str, str]]:
    """The ids and addresses in a call that nobody gave the model, by argument."""
    if len(tools) < 2:  # there is nothing to look them up with
        return
    sources = [told, json.dumps(schema_of(tools[call["name"]]), ensure_ascii=False)]
    for message in history:
        if is_question(message) or getattr(message, "status", "") == "success":
            sources.append(message.text)
    known = "\n".join(sources).casefold()
    for name, value in call["args"].items():
        for text in strings_in(value):
            if CODE.fullmatch(text) and text.casefold() not in known:
                yield name, text


def strings_in(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from strings_in(item)


def retaken(history: Messages, prefill: bool) -> tuple[Messages, str]:
    """The history without the steps that were sent back, and the next one's start."""
    kept: Messages = []
    begun = ""
    for message in history:
        begun = ""
        if notes(message).correction and message.text.startswith("Thought:"):
            while isinstance(kept[-1], AIMessage):
                kept.pop()
            begun = message.text
        else:
            kept.append(message)
    if begun and not prefill:
        return [*kept, HumanMessage(prompts.BEGIN_WITH.format(begun))], ""
    return kept, begun
