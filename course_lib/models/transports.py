"""HTTP transports that stand where a server would.

So replayed and live replies all run the same code.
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
from course_lib.models.failures import (
    COUNTS_CAP,
    TOO_LONG,
    UNREADABLE_CALL,
    before_paid_call,
)
from course_lib.models.recordings import SHIPPED, Json, Store, note_use, parts_of
from course_lib.models.servers import Clients
from course_lib.settings import CourseError, cache_dir

REFERENCE = "SmolLM3-3B"
JSON = {"content-type": "application/json"}
EVENT_STREAM = {"content-type": "text/event-stream"}
STREAMED = {"stream": True, "stream_options": {"include_usage": True}}
THREADS = ThreadPoolExecutor(256)  # asyncio's own pool allows few calls at once


class ReplayMiss(CourseError):
    """No recording answers this request, and no live model may be asked."""


def not_in(store: Store, parts: list[Json]) -> ReplayMiss:
    return ReplayMiss(
        f"This request is not recorded in {store.folder}. {store.difference(parts)}\n"
        "If the change is meant, run once with a live model and without strict=True."
    )


def respond(recording: Json, body: Json, origin: str) -> httpx2.Response:
    """Serve a reply whole or in chunks, as the request asks."""
    if "refused" in recording:
        return httpx2.Response(recording["status"], text=recording["refused"])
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

    always_ends = False  # whether its server gives every whole reply a finish_reason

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
        for choice in whole.get("choices") or []:
            if choice.get("finish_reason") or whole.get("error"):
                continue
            if self.always_ends or is_stream(response):
                raise httpx2.ReadError("The server did not finish its reply.")
            choice["finish_reason"] = "stop"
        if recording := events.recording_of(whole):
            return respond(self.keep(asked, recording), asked, "live")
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

    always_ends = True

    def __init__(
        self, live: bool | Callable[[], bool], folder: Path | None = None
    ) -> None:
        """A `folder` stands in for the cache, and is replayed even when not live."""
        self.is_live = live if callable(live) else lambda: live
        self.shipped = Store(SHIPPED)
        self.own = Store(folder or cache_dir() / "recordings")
        self.has_folder = bool(folder)

    def workers(self) -> int:
        return local.workers() if self.is_live() else 1

    def find(self, body: Json) -> Json | None:
        parts = parts_of(body)
        if recording := self.shipped.get(parts):
            note_use(parts)
            return recording
        is_live = self.is_live()
        if (is_live or self.has_folder) and (recording := self.own.get(parts)):
            return self.keep(body, recording)
        if is_live:
            return None
        if self.has_folder:
            raise not_in(self.own, parts)
        difference = self.shipped.difference(parts)
        raise ReplayMiss(
            f"This request was not recorded. {difference}\n{local.NEXT_STEP}"
        )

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
        self.secrets: set[str] = set()

    def parts(self, body: Json) -> list[Json]:
        return parts_of(body, model=f"{self.provider}:{body['model']}")

    def find(self, body: Json) -> Json | None:
        if recording := self.store.get(parts := self.parts(body)):
            return recording
        if not self.clients:
            raise not_in(self.store, parts)
        if self.paid and (spend := before_paid_call.get()):
            spend(body["model"])
        return None

    def keep(self, body: Json, recording: Json) -> Json:
        return self.store.add(self.parts(body), recording)

    def record(self, asked: Json, response: httpx2.Response) -> httpx2.Response:
        """Keep too the errors that an agent recovers from, or its run cannot replay."""
        text = response.text
        is_too_long = re.search(TOO_LONG, text, re.I) and not (
            "max_tokens" in asked and re.search(COUNTS_CAP, text)
        )
        if response.is_error and (
            is_too_long or re.search(UNREADABLE_CALL, text, re.I)
        ):
            for secret in self.secrets:
                text = text.replace(secret, "[key]")
            self.keep(asked, {"status": response.status_code, "refused": text})
        return super().record(asked, response)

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
