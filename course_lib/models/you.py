"""The model "you": a transport that shows each request, and reads the reply."""

import asyncio
import json
import re

import httpx2

from course_lib.models.recordings import Json, parsed
from course_lib.models.transports import respond
from course_lib.settings import CourseError

LAST_LINE = re.compile(
    r"""$                                       # an empty line
      | action\ *: .* [\])] $                   # a whole call
      | (action\ input | final\ answer) \ *: \ * \S
    """,
    re.I | re.X,
)
CALL = re.compile(
    r"""^action\ *:\ * (?P<name>[\w.-]+)
        (?: \ * [\[(] (?P<bracketed>.*) [\])]
          | \n action\ input\ *:\ * (?P<labelled>.*)
        ) \Z
    """,
    re.I | re.M | re.X,
)


class You(httpx2.BaseTransport, httpx2.AsyncBaseTransport):
    """The learner reads what has come since the last reply, and types the next."""

    def __init__(self) -> None:
        self.shown: list[Json] = []

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        return await asyncio.to_thread(self.handle_request, request)

    def handle_request(self, request: httpx2.Request) -> httpx2.Response:
        body = json.loads(request.read())
        self.show(body["messages"])
        offered = [] if body.get("tool_choice") == "none" else body.get("tools", [])
        tools = {tool["function"]["name"]: tool["function"] for tool in offered}
        if tools:
            example = f"Action: {next(iter(tools))}[input]"
            print(f"Tools: {', '.join(tools)}. Call one like this: {example}")
        print(
            "Type the model's reply. "
            "An Action line, a Final Answer line or an empty line sends it."
        )
        text = typed_reply()
        message: Json = {"role": "assistant", "content": text}
        if tools and (typed := CALL.search(text)):  # as a server would parse it
            call = as_call(typed, tools, f"call{len(body['messages']):05}")
            message |= {"content": text[: typed.start()].strip(), "tool_calls": [call]}
        reply = {"message": message, "finish_reason": "stop", "usage": None}
        return respond(reply, body, "typed")

    def show(self, messages: list[Json]) -> None:
        """Leave out worked examples, and whatever was shown before."""
        roles = [message["role"] for message in messages]
        news = []
        for position, message in enumerate(messages):
            is_last_turn = "assistant" not in roles[position:]
            # An agent may put a turn of its own after a result.
            is_result = message["role"] == "tool" and bool(self.shown)
            is_wanted = is_result or message["role"] == "system"
            is_repeat = message in self.shown
            if (is_wanted and not is_repeat) or (is_last_turn and not is_wanted):
                news.append(message)
        for message in news:
            text = str(message["content"])
            text = "".join(c if c.isprintable() or c == "\n" else " " for c in text)
            print(f"[{message['role']}] {text}\n")
        self.shown = messages


def as_call(typed: re.Match[str], tools: dict[str, Json], call_id: str) -> Json:
    """The input is a JSON object, or else the value of the tool's first argument."""
    text = (typed["bracketed"] or typed["labelled"] or "").strip()
    arguments = parsed(text)
    if not isinstance(arguments, dict):
        schema = tools.get(typed["name"], {}).get("parameters", {})
        names = schema.get("required") or list(schema.get("properties", {}))
        arguments = {names[0]: text} if names and text else {}
    function = {"name": typed["name"], "arguments": json.dumps(arguments)}
    return {"id": call_id, "type": "function", "function": function}


def typed_reply() -> str:
    lines: list[str] = []
    try:
        while not lines or not LAST_LINE.match(lines[-1]):
            lines.append(input("> ").strip())
    except (EOFError, NotImplementedError):  # Jupyter's, when nobody can type
        if not lines:
            raise CourseError(
                'The model "you" needs someone at the keyboard, '
                "and the input has ended."
            ) from None
    return "\n".join(lines).strip()
