"""From a decision to a message that is safe to act on and to send back."""

import re
from typing import Any

from langchain_core.messages import AIMessage, ToolMessage

from course_lib.agents import prompts
from course_lib.agents.replies import INVENTED, Decision, Tools
from course_lib.agents.run import Messages, notes

UNFINISHED = (
    "length",
    "max_tokens",
    "MAX_TOKENS",
    "incomplete",
    "content_filter",
    "error",
)
CALL_MARK = re.compile(
    r'</?tool_call|<function|\[TOOL_CALLS|<\|python_tag|"(?:arguments|parameters|action_input)"\s*:'
)


def fault(decision: Decision, tools: Tools) -> str:
    """What makes a reply unusable, in words for the model."""
    meta, answer = decision.reply.response_metadata, decision.answer
    ending = (
        meta.get("finish_reason")
        or meta.get("stop_reason")
        or meta.get("done_reason")
        or meta.get("status")
    )
    if ending in UNFINISHED:
        return prompts.CUT_OFF
    if ending == "malformed_call" or answer and looks_like_call(answer, tools):
        return prompts.NOT_A_CALL
    return (
        prompts.EMPTY
        if answer is not None and not re.search(r"\w", answer)
        else decision.problem
    )


def looks_like_call(text: str, tools: Tools) -> bool:
    """Whether text that could not be read as a tool call was still meant as one."""
    names = "|".join(map(re.escape, tools)) or "(?!)"
    keys = (
        "|".join(re.escape(name) for tool in tools.values() for name in tool.args)
        or "(?!)"
    )
    shapes = rf"""(?<![\w.])(?:{names})[(\[]|^\W*(?:{names})\s*[:{{]|["'](?:{names})["']\s*[,:}}]|^\W*\{{\s*"(?:{keys})":"""
    return bool(CALL_MARK.search(text) or re.search(shapes, text))


def accepted(decision: Decision, history: Messages) -> AIMessage:
    """Each call gets an id that no other has, because servers match results to calls by it."""
    calls, taken = (
        [],
        {
            message.tool_call_id
            for message in history
            if isinstance(message, ToolMessage)
        },
    )
    for call in decision.calls:
        call_id = call["id"] or f"call_{len(taken)}"
        while call_id in taken:
            call_id += "x"
        taken.add(call_id)
        calls.append({**call, "id": call_id})
    noted = {
        "thought": decision.thought,
        "answer": decision.answer,
        "broken": decision.broken,
    }
    return rewritten(decision.reply, decision.text, calls, noted)


def rejected(decision: Decision, problem: str) -> AIMessage:
    """With no `problem`, the reply was only doubted. Half a reply or a malformed call is not shown again."""
    noted = {
        "rejected": decision.text or decision.reply.text,
        "doubted": not problem,
        "unusable": bool(problem),
    }
    return rewritten(
        decision.reply,
        "" if problem in (prompts.CUT_OFF, prompts.NOT_A_CALL) else decision.text,
        [],
        noted,
    )


def rewritten(
    reply: AIMessage, text: str, calls: list[Any], noted: dict[str, Any]
) -> AIMessage:
    return AIMessage(
        kept_content(reply, text, calls),
        tool_calls=calls,
        additional_kwargs={
            name: value
            for name, value in reply.additional_kwargs.items()
            if name != "tool_calls"
        },
        response_metadata=reply.response_metadata | {"notes": notes(reply) | noted},
        usage_metadata=reply.usage_metadata,
    )


def kept_content(reply: AIMessage, text: str, calls: list[Any]) -> Any:
    """A reply made of blocks keeps its signed reasoning, and the calls that this belongs to, exactly as they came."""
    if (
        isinstance(reply.content, str)
        or not calls
        or any(call not in reply.tool_calls for call in calls)
    ):
        return text
    ids, blocks = [call["id"] for call in calls], []
    for block in (block for block in reply.content if isinstance(block, dict)):
        if block.get("type") == "text" and INVENTED.search(reply.text):
            blocks.append(block | {"text": text or "..."})
        elif (
            block.get("type") not in ("function_call", "tool_use")
            or block.get("call_id", block.get("id")) in ids
        ):
            blocks.append(block)
    return blocks
