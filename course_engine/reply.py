"""The model's text as a chat message: its reasoning, its words and its calls."""

import json
import re
import uuid
from dataclasses import dataclass, field

from course_engine.prompt import Json, compact

THINK, END_THINK, CALL = "<think>", "</think>", "<tool_call>"
AFTER_CALL = re.compile(r"\s*(?:</tool_call>)?\s*")


@dataclass
class Reply:
    reasoning: str = ""
    content: str = ""
    calls: list[Json] = field(default_factory=list)

    def message(self) -> Json:
        message: Json = {"role": "assistant", "content": self.content}
        if self.reasoning:
            message["reasoning"] = self.reasoning
        if self.calls:
            message["tool_calls"] = self.calls
        return message


def read(text: str, thinking: bool, has_tools: bool) -> Reply:
    reasoning = ""
    if thinking and text.lstrip().startswith(THINK):
        reasoning, _, text = text.lstrip().removeprefix(THINK).partition(END_THINK)
        reasoning, text = reasoning.lstrip(), text.lstrip()
    words, mark, rest = text.partition(CALL)
    if has_tools and (calls := calls_in(mark + rest)):
        return Reply(reasoning, words, calls)
    return Reply(reasoning, text)


def calls_in(text: str) -> list[Json]:
    """The calls that `text` begins with. A broken one leaves them all as text."""
    calls: list[Json] = []
    while text.startswith(CALL):
        text = text.removeprefix(CALL).lstrip()
        try:
            found, end = json.JSONDecoder().raw_decode(text)
            name, arguments = found["name"], found.get("arguments", {})
        except (ValueError, TypeError, KeyError, RecursionError):
            return []
        if not isinstance(name, str) or not isinstance(arguments, dict):
            return []
        calls.append(
            {
                "id": uuid.uuid4().hex[:9],
                "index": len(calls),
                "type": "function",
                "function": {"name": name, "arguments": compact(arguments)},
            }
        )
        text = AFTER_CALL.sub("", text[end:], count=1)
    return calls


def settled(text: str, stops: list[str], has_tools: bool) -> str:
    """The part of an unfinished text that later tokens cannot give another meaning."""
    if has_tools:
        text = text.partition(CALL)[0]
    text = text.rstrip("\ufffd")  # half a character
    for mark in (THINK, END_THINK, CALL, *stops):
        for size in range(min(len(mark) - 1, len(text)), 0, -1):
            if text.endswith(mark[:size]):
                text = text[:-size]
                break
    return text if text.strip() else ""
