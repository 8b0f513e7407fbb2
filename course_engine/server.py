"""OpenAI's chat API over the batcher, on loopback only."""

import json
import select
import socket
import time
from collections.abc import Iterator
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from queue import Empty
from typing import Any

from course_engine import reply
from course_engine.batcher import Batcher, Job
from course_engine.prompt import Json
from course_engine.reply import Reply
from course_engine.request import Chat, Refusal, accept, too_long

MAX_BODY = 1_000_000  # bytes: many times what fits in the context
MAX_WAITING = 1000


class Server(ThreadingHTTPServer):
    request_queue_size = 256  # a whole class may connect during one step

    def __init__(self, port: int, batcher: Batcher, model: str) -> None:
        super().__init__(("127.0.0.1", port), Handler)
        self.batcher = batcher
        self.model = model


class Handler(BaseHTTPRequestHandler):
    server: Server
    timeout = 60  # seconds of silence from a client that is sending or receiving

    def do_POST(self) -> None:
        with suppress(OSError):  # the client hung up
            try:
                self.answer(*accept(self.read_body(), self.server.batcher))
            except Refusal as refusal:
                self.send_json(refusal.status, refusal.body)

    def read_body(self) -> bytes:
        length = self.headers.get("Content-Length", "")
        if not length.isdecimal():
            raise Refusal(411, "length_required", "Send a Content-Length.")
        body = self.rfile.read(min(int(length), MAX_BODY))
        if int(length) > MAX_BODY:
            self.discard(int(length) - MAX_BODY)
            raise too_long(f"{length} bytes")
        # Any page in a browser can post to loopback, but it must then name itself.
        host = self.headers.get("Host", "").rpartition(":")[0]
        if "Origin" in self.headers or host not in ("127.0.0.1", "localhost"):
            message = "This server answers programs on this computer, not web pages."
            raise Refusal(403, "forbidden", message)
        if self.path != "/v1/chat/completions":
            raise Refusal(404, "not_found", "Post to /v1/chat/completions.")
        if self.server.batcher.waiting.qsize() >= MAX_WAITING:
            raise Refusal(429, "busy", "Too many requests are waiting.")
        return body

    def discard(self, size: int) -> None:
        """A client reads no refusal until it has sent all of its request."""
        while size > 0 and (block := self.rfile.read(min(size, MAX_BODY))):
            size -= len(block)

    def answer(self, chat: Chat, job: Job) -> None:
        self.server.batcher.waiting.put(job)
        try:
            self.stream(chat, job) if chat.stream else self.send_whole(chat, job)
        finally:
            job.abandoned = True  # if it is not done, it frees its place

    def texts(self, job: Job) -> Iterator[str]:
        """The text so far, each time that it grows, until the job ends."""
        while not job.ending:
            with suppress(Empty):
                job.progress.get(timeout=0.5)
            if self.has_hung_up():
                raise ConnectionAbortedError
            if job.text and not job.ending:
                yield job.text
        if job.error:
            message = f"The engine cannot serve this request: {job.error}"
            raise Refusal(job.status, "engine_error", message)

    def has_hung_up(self) -> bool:
        readable, _, _ = select.select([self.connection], [], [], 0)
        return bool(readable) and not self.connection.recv(1, socket.MSG_PEEK)

    def send_whole(self, chat: Chat, job: Job) -> None:
        for _ in self.texts(job):
            pass
        whole = read(chat, job.text)
        choice = {"message": whole.message(), "finish_reason": ending(job, whole)}
        self.send_json(200, self.completion("chat.completion", choice, usage(job)))

    def stream(self, chat: Chat, job: Job) -> None:
        sent = None
        for text in self.texts(job):
            so_far = read(chat, text, job.stops)
            self.send_chunk(so_far, sent)
            sent = so_far
        whole = read(chat, job.text)
        self.send_chunk(whole, sent, ending(job, whole), usage(job))
        self.wfile.write(b"data: [DONE]\n\n")

    def send_chunk(
        self, now: Reply, sent: Reply | None, end: Any = None, counts: Any = None
    ) -> None:
        if sent is None:
            self.start_response(200, "text/event-stream")
            sent = Reply()
        reasoning = now.reasoning[len(sent.reasoning) :]
        new = Reply(reasoning, now.content[len(sent.content) :], now.calls)
        choice = {"delta": new.message(), "finish_reason": end}
        chunk = self.completion("chat.completion.chunk", choice, counts)
        self.wfile.write(f"data: {json.dumps(chunk)}\n\n".encode())

    def completion(self, kind: str, choice: Json, counts: Json | None) -> Json:
        return {
            "id": f"chatcmpl-{id(self)}",
            "object": kind,
            "created": int(time.time()),
            "model": self.server.model,
            "choices": [{"index": 0, **choice}],
            "usage": counts,
        }

    def start_response(self, status: int, kind: str) -> None:
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.end_headers()

    def send_json(self, status: int, body: Json) -> None:
        self.start_response(status, "application/json")
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, format: str, *args: Any) -> None:
        """Keep no record of what was asked."""


def read(chat: Chat, text: str, unmet_stops: list[str] | None = None) -> Reply:
    """With `unmet_stops`, the text is unfinished."""
    text = chat.opening + text
    if unmet_stops:
        text = reply.settled(text, unmet_stops, bool(chat.tools))
    return reply.read(text, chat.thinking, bool(chat.tools))


def ending(job: Job, whole: Reply) -> str:
    return "tool_calls" if whole.calls and job.ending == "stop" else job.ending


def usage(job: Job) -> Json:
    return {
        "prompt_tokens": len(job.prompt),
        "completion_tokens": len(job.written),
        "total_tokens": len(job.prompt) + len(job.written),
        "prompt_tokens_details": {"cached_tokens": job.cached},
    }
