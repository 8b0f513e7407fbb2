"""Between a recording, a whole response and server-sent events, in both OpenAI APIs.

A recording of a chat completion holds `message`, `finish_reason` and `usage`. One of
the Responses API holds `response`.
"""

import json
import re
from collections.abc import Iterator

from course_lib.models.chat import as_json_text
from course_lib.models.failures import BROKEN_OFF
from course_lib.models.recordings import Json

LABELS = ("role", "id", "type", "format")  # repeated in each chunk, not continued
DONE = b"data: [DONE]\n\n"


def encode(event: Json) -> bytes:
    return f"data: {json.dumps(event)}\n\n".encode()


def decode(line: str) -> Json | None:
    data = line.removeprefix("data:").strip()
    return json.loads(data) if line.startswith("data:") and data[:1] == "{" else None


def recording_of(body: Json) -> Json | None:
    """What to keep of a response, or None if it is not a finished reply."""
    if body.get("error"):
        return None
    if body.get("status") in ("completed", "incomplete"):
        names = ("id", "model", "status", "incomplete_details", "output", "usage")
        return {"response": {name: body.get(name) for name in names}}
    choices = body.get("choices") or [{}]
    if any(each.get("finish_reason") in (None, "", *BROKEN_OFF) for each in choices):
        return None
    first, *others = (
        {name: each[name] for name in each if each[name] and name != "index"}
        for each in choices
    )
    return first | {"usage": body.get("usage")} | ({"others": others} if others else {})


def whole(recording: Json, labels: Json) -> Json:
    """The response that a recording stands for. `labels` say where it came from."""
    if response := recording.get("response"):
        return {"object": "response", "created_at": 0} | response | origin(labels)
    first = {key: recording[key] for key in recording.keys() - {"usage", "others"}}
    choices = [first, *recording.get("others", [])]
    return {
        "id": "chatcmpl-0",
        "object": "chat.completion",
        "created": 0,
        "choices": [choice | {"index": n} for n, choice in enumerate(choices)],
        "usage": recording["usage"],
    } | labels


def origin(labels: Json) -> Json:
    """The Responses API has no fingerprint, so chat.py reads it from the metadata."""
    return {"model": labels["model"], "metadata": labels}


def labelled(event: Json, labels: Json) -> Json:
    if "response" in event:
        return event | {"response": event["response"] | origin(labels)}
    return event | labels if "choices" in event else event


def split(body: Json) -> Iterator[Json]:
    """A whole response as the events that would have streamed it."""
    return response_events(body) if "output" in body else completion_events(body)


def words(text: str) -> list[str]:
    return re.findall(r"\s*\S+|\s+", text)


def completion_events(body: Json) -> Iterator[Json]:
    chunk = body | {"object": "chat.completion.chunk", "usage": None}
    choice = body["choices"][0]
    rest = dict(choice["message"])
    text = rest.pop("content", None) or ""
    calls = rest.pop("tool_calls", None) or []
    deltas = [
        rest | {"role": "assistant", "content": ""},
        *({"content": word} for word in words(text)),
        *({"tool_calls": [call_delta(call, n)]} for n, call in enumerate(calls)),
    ]
    for delta in deltas:
        yield chunk | {"choices": [{"index": 0, "delta": delta}]}
    last = {"index": 0, "delta": {}, "finish_reason": choice["finish_reason"]}
    yield chunk | {"choices": [last], "usage": body.get("usage")}


def call_delta(call: Json, index: int) -> Json:
    arguments = as_json_text(call["function"].get("arguments"))
    return call | {
        "index": index,
        "function": call["function"] | {"arguments": arguments},
    }


def response_events(body: Json) -> Iterator[Json]:
    started: Json = body | {"status": "in_progress", "output": [], "usage": None}
    yield {"type": "response.created", "response": started}
    for number, item in enumerate(body["output"]):
        place = {"output_index": number, "item_id": item.get("id")}
        empty = {"arguments": "", "content": [], "summary": []}
        opened = item | {name: empty[name] for name in empty.keys() & item.keys()}
        opened.pop("encrypted_content", None)
        yield {"type": "response.output_item.added", "item": opened} | place
        for kind, fields in item_events(item):
            yield {"type": f"response.{kind}"} | fields | place
        yield {"type": "response.output_item.done", "item": item} | place
    yield {"type": f"response.{body['status']}", "response": body}


def item_events(item: Json) -> Iterator[tuple[str, Json]]:
    if item["type"] == "function_call":
        yield "function_call_arguments.delta", {"delta": item["arguments"]}
    for number, part in enumerate(item.get("summary") or []):
        place: Json = {"summary_index": number}
        yield "reasoning_summary_part.added", place | {"part": part | {"text": ""}}
        yield "reasoning_summary_text.delta", place | {"delta": part["text"]}
    for number, part in enumerate(item["content"] if item["type"] == "message" else []):
        place = {"content_index": number}
        if "refusal" in part:
            yield "refusal.done", place | {"refusal": part["refusal"]}
            continue
        for word in words(part["text"]):
            yield "output_text.delta", place | {"delta": word}
        yield "output_text.done", place | {"text": part["text"]}


def join(events: list[Json]) -> Json:
    """The whole response that these events add up to."""
    if events and "response" in events[-1]:
        return events[-1]["response"]
    choice: Json = {"message": {"role": "assistant", "content": ""}}
    body: Json = {"choices": [choice]}
    for event in events:
        body |= {name: event[name] for name in ("usage", "error") if event.get(name)}
        for part in event.get("choices") or []:
            extend(choice["message"], part.get("delta") or {})
            if part.get("finish_reason"):
                choice["finish_reason"] = part["finish_reason"]
    return body


def extend(sofar: Json, delta: Json) -> None:
    for name, value in delta.items():
        if value is None:
            continue
        if isinstance(value, dict):
            extend(sofar.setdefault(name, {}), value)
        elif isinstance(value, list):
            for item in value:
                extend_list(sofar.setdefault(name, []), item)
        elif isinstance(value, str) and name not in LABELS:
            sofar[name] = sofar.get(name, "") + value
        else:
            sofar[name] = sofar.get(name) or value


def extend_list(items: list[Json], item: Json) -> None:
    """An item continues the one with its index, unless its id or type is another."""
    if isinstance(item, dict) and item.get("index") is not None:
        marks = [name for name in ("id", "type") if item.get(name)]
        for old in reversed(items):
            if old.get("index") != item["index"]:
                continue
            if all(old.get(name) in (None, item[name]) for name in marks):
                return extend(old, item)
    items.append(json.loads(json.dumps(item)))
