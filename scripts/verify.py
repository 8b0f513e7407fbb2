"""Ask a sample of the recorded requests again, and count the replies that match."""

import json
import random
from concurrent.futures import ThreadPoolExecutor
from copy import deepcopy

import httpx2
from manifest import server_in_use
from tqdm import tqdm

from course_lib import CourseError, rate
from course_lib.models import local
from course_lib.models.recordings import SHIPPED, Json, Store


def recorded_calls(store: Store) -> list[tuple[Json, Json]]:
    """Each request as it was sent, but for its ids, and the reply."""
    entries = {entry["key"]: entry for entry in store}
    calls = []
    for entry in entries.values():
        if "request" in entry:
            settings, *parts = [entries[key]["part"] for key in entry["request"]]
            body = settings | {"messages": [as_sent(part) for part in parts]}
            calls.append((body, entry["reply"]))
    return calls


def as_sent(part: Json) -> Json:
    message: Json = {"content": ""} | deepcopy(part)
    if "tool_call_id" in message:
        message["tool_call_id"] = str(message["tool_call_id"])
    for call in message.get("tool_calls", []):
        arguments = json.dumps(call.pop("arguments"))
        function = {"name": call.pop("name"), "arguments": arguments}
        call |= {"id": str(call["id"]), "type": "function", "function": function}
    return message


def substance(message: Json) -> tuple[str, str, list]:
    """A reply without its ids and outer spaces, which are the server's choice."""
    functions = [call["function"] for call in message.get("tool_calls") or []]
    return (
        (message.get("reasoning") or "").strip(),
        (message.get("content") or "").strip(),
        [(each["name"], json.loads(each["arguments"])) for each in functions],
    )


def matches(call: tuple[Json, Json]) -> bool:
    body, recorded = call
    response = local.send(body, httpx2.Timeout(3600))
    response.read()
    if response.is_error:
        raise CourseError(f"The server refused a recorded request: {response.text}")
    message = response.json()["choices"][0]["message"]
    return substance(message) == substance(recorded["message"])


def verify(count: int, store: Store | None = None) -> str:
    """A reply that was sampled is left out: each server draws its own."""
    calls = recorded_calls(store or Store(SHIPPED))
    greedy = [call for call in calls if call[0].get("temperature") == 0]
    sample = random.Random(0).sample(greedy, min(count, len(greedy)))
    sample.sort(key=lambda call: json.dumps(call[0]))  # like prompts share a cache
    with ThreadPoolExecutor(min(8, local.workers())) as pool:
        same = list(tqdm(pool.map(matches, sample), "Asking again", len(sample)))
    return f"Word for word the same: {rate(same)}, on {server_in_use()}."
