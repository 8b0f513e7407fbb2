"""HTTP transports that stand where a server would, so that replayed, typed and live replies all run the same code."""

import asyncio
import json
import os
import re

import httpx2

from course_lib.models import local
from course_lib.models.recordings import SHIPPED, Json, Store, note_use, parts_of
from course_lib.settings import CourseError, cache_dir

REFERENCE = "SmolLM3-3B"
LAST_LINE = re.compile(
    r"$|action *:.*[\])]$|(?:action input|final answer) *: *\S", re.I
)


class ReplayMiss(CourseError):
    """No recording answers this request, and no live model may be asked."""


class StandIn(httpx2.BaseTransport, httpx2.AsyncBaseTransport):
    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        return await asyncio.to_thread(self.handle_request, request)

    @staticmethod
    def respond(reply: Json, model: str, origin: str) -> httpx2.Response:
        choice = {
            "index": 0,
            "message": reply["message"],
            "finish_reason": reply["finish_reason"],
        }
        body = {
            "id": "chatcmpl-0",
            "object": "chat.completion",
            "created": 0,
            "choices": [choice],
        }
        return httpx2.Response(
            200,
            json=body
            | {"model": model, "system_fingerprint": origin, "usage": reply["usage"]},
        )


class Replay(StandIn):
    """The course's recordings. If `live`, then the learner's own cache, and last the model under Ollama."""

    def __init__(self, live: bool) -> None:
        self.live, self.shipped, self.own = (
            live,
            Store(SHIPPED),
            Store(cache_dir() / "recordings"),
        )
        self.check_server = (
            True  # before the first live call, and after one that failed
        )

    def handle_request(self, request: httpx2.Request) -> httpx2.Response:
        body = json.loads(request.read())
        if body.get("stream"):
            raise CourseError(
                "Recordings hold whole replies, so they cannot be streamed. Leave out stream=True."
            )
        parts, origin = parts_of(body), "replayed"
        if reply := self.shipped.get(parts):
            note_use(parts)
            return self.respond(reply, REFERENCE, origin)
        if not self.live:
            raise ReplayMiss(
                f"This request was not recorded. {self.shipped.difference(parts)}\n"
                'Go back to a recorded question and prompt, play the model yourself with get_model("you"), or go '
                "live: run `react-course local`, then put COURSE_MODEL=local in a file named .env."
            )
        if not (reply := self.own.get(parts)):
            response = self.ask_ollama(
                body, httpx2.Timeout(**request.extensions["timeout"])
            )
            if (
                response.is_error
                or not (answer := response.json()).get("choices")
                or not answer.get("usage")
            ):
                return response
            choice = answer["choices"][0]
            if not choice.get("finish_reason"):  # the server stopped in mid-reply
                raise httpx2.ReadError("Ollama did not finish its reply")
            reply = {
                "message": choice["message"],
                "finish_reason": choice["finish_reason"],
                "usage": answer["usage"],
            }
            reply, origin = self.own.add(parts, reply), "live"
        if os.environ.get("COURSE_RECORD"):
            reply = self.shipped.add(parts, reply)
            note_use(parts)
        return self.respond(reply, REFERENCE, origin)

    def ask_ollama(self, body: Json, timeout: httpx2.Timeout) -> httpx2.Response:
        if self.check_server:
            local.ensure_running()
        url = f"{local.base_url()}/v1/chat/completions"
        try:
            response = local.client().post(
                url, json=body | {"model": local.NAME}, timeout=timeout
            )
        except httpx2.TransportError:
            self.check_server = True
            raise
        self.check_server = response.is_error
        return response


class You(StandIn):
    """The learner reads the instructions and what has come since the last reply, and types the next."""

    def __init__(self) -> None:
        self.shown: list[Json] = []

    def handle_request(self, request: httpx2.Request) -> httpx2.Response:
        body = json.loads(request.read())
        messages = body["messages"]
        replied = max(
            (i for i, message in enumerate(messages) if message["role"] == "assistant"),
            default=-1,
        )
        for position, message in enumerate(messages):
            is_new = (
                message not in self.shown
                if message["role"] == "system"
                else position > replied
            )
            if is_new:
                text = "".join(
                    c if c.isprintable() or c == "\n" else " "
                    for c in str(message["content"])
                )
                print(f"[{message['role']}] {text}\n")
        self.shown = messages
        if tools := [tool["function"]["name"] for tool in body.get("tools", [])]:
            print(
                f"Tools: {', '.join(tools)}. Call one like this: Action: {tools[0]}[input]"
            )
        print(
            "Type the model's reply. An Action line, a Final Answer line or an empty line sends it."
        )
        message = {"role": "assistant", "content": typed_reply()}
        return self.respond(
            {"message": message, "finish_reason": "stop", "usage": None}, "you", "typed"
        )


def typed_reply() -> str:
    lines: list[str] = []
    try:
        while not lines or not LAST_LINE.match(lines[-1]):
            lines.append(input("> ").strip())
    except (
        EOFError,
        NotImplementedError,
    ):  # Jupyter raises the latter when nobody can type
        if not lines:
            raise CourseError(
                'The model "you" needs someone at the keyboard, and the input has ended.'
            ) from None
    return "\n".join(lines).strip()
