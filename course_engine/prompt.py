"""A chat request as the text that the model reads.

The layout is that of course_lib/models/Modelfile, so that the model reads the same
under either server.
"""

import json
from typing import Any

Json = dict[str, Any]

METADATA = """## Metadata

Knowledge Cutoff Date: June 2025
Reasoning Mode: {mode}

## Custom Instructions

{instructions}

"""
TOOLS = """### Tools

You may call one or more functions to assist with the user query.
You are provided with function signatures within <tools></tools> XML tags:

<tools>
{signatures}
</tools>

For each function call, return a json object with function name and arguments \
within <tool_call></tool_call> XML tags:
<tool_call>
{{"name": <function-name>, "arguments": <args-json-object>}}
</tool_call>

"""
START, END = "<|im_start|>", "<|im_end|>"
NO_REASONING = "<think>\n\n</think>\n"
SYSTEM_ROLES = ("system", "developer")
SCHEMA_ORDER = ("type", "$defs", "required", "properties")


def compact(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def harmless(text: str) -> str:
    """A page that holds one of the model's marks, such as END, must not end a turn."""
    return text.replace("<|", "<\u200b|")


def text_of(message: Json) -> str:
    content = message.get("content") or ""
    if isinstance(content, str):
        return content
    if any(part["type"] != "text" for part in content):
        raise ValueError("this model reads only text")
    return "\n\n".join(part["text"] for part in content)


def signature(tool: Json) -> str:
    function = tool["function"]
    schema = function.get("parameters") or {}
    ordered = {key: schema[key] for key in SCHEMA_ORDER if key in schema} | schema
    about = {"name": function["name"], "description": function.get("description", "")}
    return compact(about | {"parameters": ordered})


def system_turn(messages: list[Json], tools: list[Json], thinking: bool) -> str:
    rules = [text_of(m) for m in messages if m["role"] in SYSTEM_ROLES]
    text = METADATA.format(
        mode="/think" if thinking else "/no_think",
        instructions="\n\n".join(rules) or "You are a helpful AI assistant.",
    )
    if tools:
        text += TOOLS.format(signatures="\n".join(map(signature, tools)))
    return text


def assistant_turn(message: Json, thinking: bool) -> str:
    reasoning = message.get("reasoning") if thinking else None
    text = f"<think>{reasoning}</think>\n" if reasoning else NO_REASONING
    text += text_of(message)
    for call in message.get("tool_calls") or []:
        name = compact(call["function"]["name"])
        arguments = compact(json.loads(call["function"]["arguments"] or "{}"))
        text += f'<tool_call>\n{{"name": {name}, "arguments": {arguments}}}\n'
        text += "</tool_call>"
    return text


def turn(message: Json, thinking: bool) -> tuple[str, str]:
    """Who speaks, and what they say."""
    match message["role"]:
        case "user":
            return "user", text_of(message)
        case "tool":
            return "user", f"<tool_response>\n{text_of(message)}\n</tool_response>"
        case "assistant":
            return "assistant", assistant_turn(message, thinking)
    raise ValueError(f"there is no role {message['role']!r}")


def spoken(messages: list[Json]) -> list[Json]:
    """The messages after the system prompt. A user's in a row are one turn."""
    kept: list[Json] = []
    for message in messages:
        if kept and kept[-1]["role"] == message["role"] == "user":
            both = f"{text_of(kept[-1])}\n\n{text_of(message)}"
            kept[-1] = {"role": "user", "content": both}
        elif message["role"] not in SYSTEM_ROLES:
            kept.append(message)
    return kept


def begins_in_reasoning(messages: list[Json], thinking: bool) -> bool:
    """Whether the last message is the start of the model's own reasoning."""
    last = messages[-1]
    only_reasoning = bool(last.get("reasoning")) and not last.get("content")
    return thinking and last["role"] == "assistant" and only_reasoning


def render(messages: list[Json], tools: list[Json], thinking: bool) -> str:
    """If the last message is the assistant's, the model goes on with it (prefill)."""
    turns = [("system", system_turn(messages, tools, thinking))]
    turns += [turn(message, thinking) for message in spoken(messages)]
    if begins_in_reasoning(messages, thinking):
        turns[-1] = ("assistant", f"<think>{messages[-1]['reasoning']}")
    elif turns[-1][0] != "assistant":
        turns.append(("assistant", "" if thinking else NO_REASONING))
    return f"{END}\n".join(f"{START}{who}\n{harmless(said)}" for who, said in turns)
