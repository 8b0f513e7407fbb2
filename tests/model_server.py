"""A scripted model server on loopback. It supplies no result.

It speaks OpenAI's two APIs, streamed or not, and a little of Ollama's.
Tests import it as well as load its fixtures, hence: PYTEST_DONT_REWRITE
"""

import json
import os
import re
import socket
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from types import SimpleNamespace

import pytest
from langchain_core.tools import tool

from course_lib.agents import prompts
from course_lib.models import events

DATA = Path(
    os.environ.get("COURSE_DATA") or Path(__file__).parents[2] / "shared/data"
).resolve()
KINDS = ["direct", "cot", "text", "native", "two-node"]
ACTING, CALLING = KINDS[2:], KINDS[3:]
KEY = "sk-test-0123456789abcdef"
QUESTION, FACT = "What is the capital of Zembla?", "The capital of Zembla is Onhava."
DROP, STALL = "drop the connection", "never answer"
PERSONAL = re.compile(
    r"\w+_API_KEY|(OPENAI|LANGSMITH|LANGCHAIN|COURSE|OLLAMA)_\w+|\w+_PROXY", re.I
)


def call(name="search", arguments='{"query": "Zembla"}', id="call_a", **fields):
    return {
        "id": id,
        "type": "function",
        "function": {"name": name, "arguments": arguments},
        **fields,
    }


def reply(content="", *calls, finish="stop", **fields):
    message = {
        "role": "assistant",
        "content": content,
        **({"tool_calls": list(calls)} if calls else {}),
        **fields,
    }
    usage = {"prompt_tokens": 10, "completion_tokens": 5, "total_tokens": 15}
    return 200, {
        "id": "1",
        "model": "mock",
        "choices": [{"message": message, "finish_reason": finish}],
        "usage": usage,
    }


def action(kind, name="search", query="Zembla", **fields):
    if kind == "text":
        return reply(f"Thought: I need a page.\nAction: {name}[{query}]", **fields)
    return reply("", call(name, json.dumps({"query": query})), **fields)


def error(status, message, headers=None, **fields):
    return status, {"error": {"message": message, **fields}}, headers or {}


def as_response(body, number):
    """A chat completion as the Responses API would send it, after a reasoning item."""
    message = body["choices"][0]["message"]
    output = [
        {
            "type": "reasoning",
            "id": f"rs_{number}",
            "summary": [],
            "encrypted_content": f"sealed-{number}",
        }
    ]
    if message["content"]:
        text = {"type": "output_text", "text": message["content"], "annotations": []}
        output.append(
            {
                "type": "message",
                "id": f"msg_{number}",
                "role": "assistant",
                "content": [text],
            }
        )
    for position, each in enumerate(message.get("tool_calls", [])):
        ids = {"id": f"fc_{number}_{position}", "call_id": each["id"]}
        output.append({"type": "function_call", **ids, **each["function"]})
    status = (
        "incomplete" if body["choices"][0]["finish_reason"] == "length" else "completed"
    )
    return {
        "id": f"resp_{number}",
        "object": "response",
        "model": "mock",
        "status": status,
        "output": output,
    }


def is_reply(content):
    return isinstance(content, dict) and (content.get("choices") or "output" in content)


def turns(body):
    return body.get("messages") or body["input"]


def wants_thought(body):
    return body.get("tool_choice") == "none" or str(
        turns(body)[-1].get("content")
    ).endswith(prompts.THINK)


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send(*self.server.ollama(self.path, {}))

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.path.startswith("/api/"):
            return self.send(*self.server.ollama(self.path, body))
        self.server.requests.append(
            SimpleNamespace(body=body, headers=self.headers, time=time.monotonic())
        )
        answer = self.server.answer(body)
        if answer == STALL:
            self.server.closing.wait()
        elif answer != DROP:
            status, content, *headers = answer
            if (
                self.path.endswith("/responses")
                and isinstance(content, dict)
                and content.get("choices")
            ):
                content = as_response(content, len(self.server.requests))
            if body.get("stream") and status == 200 and is_reply(content):
                return self.stream(content)
            self.send(status, content, *headers)

    def stream(self, content):
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for event in events.split(content):
            self.server.before_chunk(event)
            self.wfile.write(events.encode(event))
        self.wfile.write(events.DONE)

    def send(self, status, content, headers=None):
        page = isinstance(content, str)
        data = (content if page else json.dumps(content)).encode()
        self.send_response(status)
        standard = {
            "Content-Type": "text/html" if page else "application/json",
            "Content-Length": len(data),
        }
        for name, value in (standard | (headers or {})).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_):
        pass


class Server(ThreadingHTTPServer):
    """It serves what `rule` gives, then `faults`, then `replies`, then the answer.

    A request for a Thought uses up none of the `replies`.
    """

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.root = f"http://127.0.0.1:{self.server_port}"
        self.url = f"{self.root}/v1"
        self.closing = threading.Event()
        self.rule = lambda body: None
        self.before_chunk = lambda event: None
        self.requests, self.faults, self.replies = [], [], []
        self.searched, self.loaded, self.waits = [], [], []

        @tool
        def search(query: str) -> str:
            """Find a page."""
            self.searched.append(query)
            return FACT

        self.tools = [search]

    def answer(self, body):
        if answer := self.rule(body) or self.faults and self.faults.pop(0):
            return answer
        if wants_thought(body):
            return reply("Thought: I need the capital.")
        return self.replies.pop(0) if self.replies else reply("Final Answer: Onhava")

    def ollama(self, path, body):
        if path == "/api/generate":
            if body["model"] != "mock":
                return 404, {"error": "model not found"}
            self.loaded.append({"name": "mock:latest", "context_length": 3000})
        installed = [{"name": "react-course-smollm3:latest"}]
        return 200, {
            "version": "0.0.1",
            "models": self.loaded if path == "/api/ps" else installed,
        }

    @property
    def last(self):
        """The turns of the last request, from the question on."""
        sent = turns(self.requests[-1].body)
        asked = [QUESTION in str(turn.get("content")) for turn in sent]
        return sent[asked.index(True) :]


@pytest.fixture
def api(monkeypatch, tmp_path):
    """The server, which stands in for Ollama too, with none of the user's settings."""
    server = Server()
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    for name in filter(PERSONAL.fullmatch, list(os.environ)):
        monkeypatch.delenv(name)
    monkeypatch.setenv("OLLAMA_HOST", server.root)
    monkeypatch.setenv("COURSE_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr("openai._base_client.INITIAL_RETRY_DELAY", 0.001)
    monkeypatch.setattr(
        "course_lib.models.failures.time", SimpleNamespace(sleep=server.waits.append)
    )
    monkeypatch.chdir(tmp_path)
    (tmp_path / ".env").touch()
    yield server
    server.closing.set()
    server.shutdown()
    server.server_close()


@pytest.fixture
def stopped():
    """The address of a port that is ours, and on which nothing listens."""
    with socket.socket() as port:
        port.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{port.getsockname()[1]}"
