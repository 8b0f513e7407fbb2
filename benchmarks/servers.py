"""The course's engine beside Ollama, live: python -m benchmarks.servers

Install the model for both first, and stop other work: each row notes how much CPU
other processes took. It stops the engine, and starts an Ollama of its own.
"""

import os
import socket
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any
from unittest.mock import patch

from benchmarks.clock import timed
from benchmarks.outcomes import Row, row, save
from course_lib import Atlas, build_agent, evaluate, get_model, word_problems
from course_lib.evaluation.results import Results
from course_lib.models import engine, local, ollama

SEED = 11  # no lesson uses it, so nothing is replayed, and nothing was tuned on it
Start = Callable[[], object]


@contextmanager
def our_engine() -> Iterator[Start]:
    try:
        yield engine.base_url
    finally:
        engine.stop()


@contextmanager
def own_ollama(log: Any = subprocess.DEVNULL) -> Iterator[Start]:
    """With the settings that the course gives it."""
    with socket.create_server(("127.0.0.1", 0)) as spare:
        host = f"127.0.0.1:{spare.getsockname()[1]}"
    servers = []

    def start() -> None:
        servers.append(server := ollama.command("serve", stdout=log, stderr=log))
        while not ollama.server_version() and server.poll() is None:
            pass

    with patch.dict(os.environ, OLLAMA_HOST=host):
        try:
            yield start
        finally:
            for server in servers:
                server.terminate()
                server.wait()


def jobs(start: Start, folder: str) -> Iterator[tuple[str, Callable[[], Results]]]:
    """Each measure, in an order in which no question is asked of one agent twice."""
    atlas = Atlas(SEED)
    questions = atlas.questions(48)
    model = get_model("local", recordings=folder)

    def ask(kind: str, first: int, last: int, **options: Any) -> Results:
        agent = build_agent(kind, model, atlas.tools)
        return evaluate(agent, questions[first:last], **options)

    def from_cold() -> Results:
        start()
        return ask("text", 44, 45)

    def think() -> Results:
        thinker = get_model("local", thinking=True, recordings=folder)
        return evaluate(build_agent("cot", thinker), word_problems(5, SEED)[4:])

    yield "First answer, from a cold start", from_cold
    yield "One question at a time, text", lambda: ask("text", 40, 44, workers=1)
    yield "evaluate on 30 questions", lambda: ask("text", 0, 30)
    yield "Ten learners at once", lambda: ask("text", 30, 40, workers=10)
    ask("native", 44, 45)  # reads the examples that `native` and `two-node` share
    yield "One question at a time, native", lambda: ask("native", 40, 44, workers=1)
    yield "One question at a time, two-node", lambda: ask("two-node", 40, 44, workers=1)
    yield "One long thinking reply", think


def measure(name: str, start: Start) -> None:
    rows: list[Row] = []
    with tempfile.TemporaryDirectory() as folder:
        for job, work in jobs(start, folder):
            with timed() as times:
                results = work()
            print(name, job, times, flush=True)
            totals = {f"job_{key}": value for key, value in times.items()}
            for outcome in results:
                rows.append(row(outcome, job=job, answer=outcome.run.answer, **totals))
            save("servers", name, rows)


def main() -> None:
    engine.stop()
    for name, server in {"engine": our_engine(), "Ollama": own_ollama()}.items():
        is_engine = name == "engine"
        chosen = patch.object(local, "uses_engine", return_value=is_engine)
        with chosen, server as start:
            measure(name, start)


if __name__ == "__main__":
    main()
