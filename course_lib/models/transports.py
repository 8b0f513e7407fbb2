"""HTTP transports that stand where a server would.

So replayed, typed and live replies all run the same code.
"""

import asyncio
import json
import os
import re
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

import httpx2

from course_lib.models import events, local
from course_lib.models.chat import AS_ASKED
from course_lib.models.failures import before_paid_call
from course_lib.models.recordings import SHIPPED, Json, Store, note_use, parts_of
from course_lib.models.servers import Clients
from course_lib.settings import CourseError, cache_dir

REFERENCE = "SmolLM3-3B"
JSON = {"content-type": "application/json"}
EVENT_STREAM = {"content-type": "text/event-stream"}
STREAMED = {"stream": True, "stream_options": {"include_usage": True}}
LAST_LINE = re.compile(
    r"""$                                       # an empty line
      | action\ *: .* [\])] $                   # a whole call
      | (action\ input | final\ answer) \ *: \ * \S
    """,
    re.I | re.X,
)
THREADS = ThreadPoolExecutor(256)  # asyncio's own pool allows few calls at once


class ReplayMiss(CourseError):
    """No recording answers this request, and no live model may be asked."""


def respond(recording: Json, body: Json, origin: str) -> httpx2.Response:
    """Serve a reply whole or in chunks, as the request asks."""
    labels = {"model": body["model"], "system_fingerprint": origin}
    whole = events.whole(recording, labels)
    if not body.get("stream"):
        return httpx2.Response(200, content=json.dumps(whole), headers=JSON)
    chunks = [*map(events.encode, events.split(whole)), events.DONE]
    return httpx2.Response(200, content=b"".join(chunks), headers=EVENT_STREAM)


def is_stream(response: httpx2.Response) -> bool:
    kind = response.headers.get("content-type", "")
    return response.is_success and kind.startswith(EVENT_STREAM["content-type"])


class Recorder(httpx2.BaseTransport, httpx2.AsyncBaseTransport, ABC):
    """Replays what it has, and records what a live model says to the rest."""

    @abstractmethod
    def find(self, body: Json) -> Json | None:
        """The recording, or None if the model may be asked. Else a `ReplayMiss`."""

    @abstractmethod
    def keep(self, body: Json, recording: Json) -> Json: ...

    @abstractmethod
    def ask(self, request: httpx2.Request, body: Json) -> httpx2.Response: ...

    @abstractmethod
    async def aask(self, request: httpx2.Request, body: Json) -> httpx2.Response: ...

    def handle_request(self, request: httpx2.Request) -> httpx2.Response:
        asked, body = bodies(request)
        if recording := self.find(asked):
            return respond(recording, body, "replayed")
        response = self.ask(request, body)
        if body.get("stream") and is_stream(response):
            return self.relay(asked, response)
        try:
            response.read()
        finally:
            response.close()
        return self.record(asked, response)

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        asked, body = bodies(request)
        if recording := self.find(asked):
            return respond(recording, body, "replayed")
        response = await self.aask(request, body)
        if body.get("stream") and is_stream(response):
            return self.relay(asked, response)
        try:
            await response.aread()
        finally:
            await response.aclose()
        return self.record(asked, response)

    def record(self, asked: Json, response: httpx2.Response) -> httpx2.Response:
        """Keep a finished reply. Anything else goes on, for the model to explain."""
        try:
            if is_stream(response):
                decoded = map(events.decode, response.iter_lines())
                whole = events.join(list(filter(None, decoded)))
            else:
                whole = response.json()
        except ValueError:
            return response
        if not response.is_success or not isinstance(whole, dict):
            return response
        if recording := events.recording_of(whole):
            return respond(self.keep(asked, recording), asked, "live")
        if whole.get("choices") and not whole.get("error"):
            ending = whole["choices"][0].get("finish_reason") or "no finish_reason"
            raise httpx2.ReadError(f"The server did not finish its reply: {ending}")
        return httpx2.Response(200, json=whole)

    def relay(self, asked: Json, response: httpx2.Response) -> httpx2.Response:
        stream = Relay(response, asked["model"], lambda reply: self.keep(asked, reply))
        return httpx2.Response(200, stream=stream, headers=EVENT_STREAM)


def bodies(request: httpx2.Request) -> tuple[Json, Json]:
    """The request as the user asked it, and as it is to be sent."""
    body = json.loads(request.read())
    changed = body.pop(AS_ASKED, {})
    return body | changed, body


class Relay(httpx2.SyncByteStream, httpx2.AsyncByteStream):
    """Hands on a live reply as it comes, and keeps it only once it is complete."""

    def __init__(
        self, response: httpx2.Response, model: str, keep: Callable[[Json], Json]
    ) -> None:
        self.response = response
        self.labels = {"model": model, "system_fingerprint": "live"}
        self.keep = keep
        self.seen: list[Json] = []

    def __iter__(self) -> Iterator[bytes]:
        yield from map(self.hand_on, self.response.iter_lines())
        yield self.finish()

    async def __aiter__(self) -> AsyncIterator[bytes]:
        async for line in self.response.aiter_lines():
            yield self.hand_on(line)
        yield self.finish()

    def hand_on(self, line: str) -> bytes:
        if not (event := events.decode(line)):
            return b""
        self.seen.append(event)
        return events.encode(events.labelled(event, self.labels))

    def finish(self) -> bytes:
        if recording := events.recording_of(events.join(self.seen)):
            self.keep(recording)
        return events.DONE

    def close(self) -> None:
        self.response.close()

    async def aclose(self) -> None:
        await self.response.aclose()


class Replay(Recorder):
    """The course's recordings. If live, then the learner's own, and last the model."""

    def __init__(self, live: bool | Callable[[], bool]) -> None:
        self.is_live = live if callable(live) else lambda: live
        self.shipped = Store(SHIPPED)
        self.own = Store(cache_dir() / "recordings")
        self.always_own = False

    def use(self, store: Store) -> None:
        """Keep new replies in a user's folder, and replay them even if not live."""
        self.own = store
        self.always_own = True

    def workers(self) -> int:
        return local.workers() if self.is_live() else 1

    def find(self, body: Json) -> Json | None:
        parts = parts_of(body)
        if recording := self.shipped.get(parts):
            note_use(parts)
            return recording
        if self.always_own and (recording := self.own.get(parts)):
            return recording
        if not self.is_live():
            difference = (self.own if self.always_own else self.shipped).difference(
                parts
            )
            raise ReplayMiss(
                f"This request was not recorded. {difference}\n{local.NEXT_STEP}"
            )
        recording = self.own.get(parts)
        return recording and self.keep(body, recording)

    def keep(self, body: Json, recording: Json) -> Json:
        parts = parts_of(body)
        recording = self.own.add(parts, recording)
        if os.environ.get("COURSE_RECORD"):
            recording = self.shipped.add(parts, recording)
            note_use(parts)
        return recording

    def ask(self, request: httpx2.Request, body: Json) -> httpx2.Response:
        timeout = httpx2.Timeout(**request.extensions["timeout"])
        return local.send(body | STREAMED if body.get("stream") else body, timeout)

    async def aask(self, request: httpx2.Request, body: Json) -> httpx2.Response:
        """Always a stream, since hanging up on one is what stops the model."""
        sending = THREADS.submit(self.ask, request, body | STREAMED)
        try:
            response = await asyncio.wrap_future(sending)
        except asyncio.CancelledError:
            sending.add_done_callback(hang_up)
            raise
        headers = {"content-type": response.headers.get("content-type", "")}
        stream = InThreads(response)
        return httpx2.Response(response.status_code, headers=headers, stream=stream)


def hang_up(sending: Future[httpx2.Response]) -> None:
    if not sending.cancelled() and not sending.exception():
        sending.result().close()


class InThreads(httpx2.AsyncByteStream):
    """A blocking response, read without blocking the event loop."""

    def __init__(self, response: httpx2.Response) -> None:
        self.response = response

    async def __aiter__(self) -> AsyncIterator[bytes]:
        blocks = self.response.iter_bytes()
        while block := await asyncio.wrap_future(THREADS.submit(next, blocks, b"")):
            yield block

    async def aclose(self) -> None:
        self.response.close()


class Folder(Recorder):
    """A user's own recordings of any provider. With no `clients`, a miss fails."""

    def __init__(
        self, folder: Path, provider: str, clients: Clients | None, paid: bool
    ) -> None:
        self.store = Store(folder)
        self.provider = provider
        self.clients = clients
        self.paid = paid

    def parts(self, body: Json) -> list[Json]:
        return parts_of(body, model=f"{self.provider}:{body['model']}")

    def find(self, body: Json) -> Json | None:
        if recording := self.store.get(parts := self.parts(body)):
            return recording
        if not self.clients:
            raise ReplayMiss(
                f"This request is not recorded in {self.store.folder}. "
                f"{self.store.difference(parts)}\n"
                "If the change is meant, run once without strict=True to record it."
            )
        if self.paid and (spend := before_paid_call.get()):
            spend(body["model"])
        return None

    def keep(self, body: Json, recording: Json) -> Json:
        return self.store.add(self.parts(body), recording)

    def ask(self, request: httpx2.Request, body: Json) -> httpx2.Response:
        assert self.clients
        return self.clients[0].send(with_body(request, body), stream=True)

    async def aask(self, request: httpx2.Request, body: Json) -> httpx2.Response:
        assert self.clients
        return await self.clients[1].send(with_body(request, body), stream=True)


def with_body(request: httpx2.Request, body: Json) -> httpx2.Request:
    headers = request.headers.copy()
    del headers["content-length"]
    return httpx2.Request(
        "POST", request.url, headers=headers, json=body, extensions=request.extensions
    )


class You(httpx2.BaseTransport, httpx2.AsyncBaseTransport):
    """The learner reads what has come since the last reply, and types the next."""

    def __init__(self) -> None:
        self.shown: list[Json] = []

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        return await asyncio.to_thread(self.handle_request, request)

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
            example = f"Action: {tools[0]}[input]"
            print(f"Tools: {', '.join(tools)}. Call one like this: {example}")
        print(
            "Type the model's reply. "
            "An Action line, a Final Answer line or an empty line sends it."
        )
        message = {"role": "assistant", "content": typed_reply()}
        reply = {"message": message, "finish_reason": "stop", "usage": None}
        return respond(reply, body, "typed")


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
