"""The reference model on this computer, under the course's engine or under Ollama."""

from pathlib import Path
from typing import Any

import httpx2

from course_lib.models import engine, ollama
from course_lib.settings import CourseError, cache_dir, setting

NEXT_STEP = (
    "To go live, run `%run -m course_cli local` in a new cell, or "
    "`react-course local` in a terminal. Then try again."
)
BATCH = 32  # questions at a time; the engine gains little from more


def choice_file() -> Path:
    """Written by `react-course local`. It holds "engine" or "ollama"."""
    return cache_dir() / "local-server"


def is_installed() -> bool:
    return choice_file().exists() or bool(engine.shared_port())


def is_chosen() -> bool:
    """Whether a request that was not recorded should go to the local model."""
    if chosen := setting("COURSE_MODEL"):
        return chosen.lower() == "local"
    return is_installed()


def uses_engine() -> bool:
    if engine.shared_port():
        return True
    if choice_file().exists() and choice_file().read_bytes() == b"ollama":
        return False
    return engine.is_installed()


def workers() -> int:
    """How many calls at once the local server gains from."""
    return BATCH if uses_engine() else 1


def base_url() -> str:
    """The address of the local server, which is started if need be."""
    if uses_engine():
        return engine.base_url()
    if ollama.has_model():
        return ollama.base_url()
    if ollama.program() or is_installed() or setting("OLLAMA_HOST"):
        ollama.start()
        if ollama.has_model():
            return ollama.base_url()
    raise CourseError(f"The reference model is not installed. {NEXT_STEP}")


def send(body: dict[str, Any], timeout: httpx2.Timeout) -> httpx2.Response:
    """Post a chat request. The response is still open: read it or close it."""
    client = ollama.client()
    request = client.build_request(
        "POST",
        f"{base_url()}/v1/chat/completions",
        json=body | {"model": ollama.NAME},
        timeout=timeout,
    )
    try:
        return client.send(request, stream=True)
    except httpx2.ConnectError:
        if not (port := engine.shared_port()):
            raise  # the caller tries again, which starts a new server
        raise CourseError(
            f"No shared model answers on port {port}. Whoever runs this computer "
            "starts it with `react-course local --serve`."
        ) from None
