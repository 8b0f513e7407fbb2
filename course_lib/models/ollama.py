"""The reference model under Ollama, which is the route for a Mac or a GPU."""

import os
import shutil
import subprocess
import sys
import time
from functools import cache
from pathlib import Path
from threading import Lock
from typing import Any
from urllib.parse import urlsplit

import httpx2

from course_lib.models.servers import is_loopback
from course_lib.settings import CourseError, cache_dir, setting

NAME = "react-course-smollm3"
MODELFILE = Path(__file__).with_name("Modelfile")
_starting = Lock()  # of several servers started at once, one would get the port


def base_url() -> str:
    """The server's root. As for Ollama, OLLAMA_HOST needs no scheme and no port."""
    host = setting("OLLAMA_HOST") or "127.0.0.1"
    url = urlsplit(host if "://" in host else f"//{host}")
    try:
        port = url.port or {"http": 80, "https": 443}.get(url.scheme, 11434)
    except ValueError:
        raise CourseError(
            f"OLLAMA_HOST is {host!r}. Write it as HOST:PORT, such as 127.0.0.1:11434."
        ) from None
    name = url.hostname
    if not name or name in ("0.0.0.0", "::"):
        name = "127.0.0.1"
    if ":" in name:
        name = f"[{name}]"
    return f"{url.scheme or 'http'}://{name}:{port}{url.path.rstrip('/')}"


@cache
def client() -> httpx2.Client:
    """One client for every call, since making one loads the system's certificates."""
    return httpx2.Client(trust_env=False, limits=httpx2.Limits(max_connections=None))


def api(path: str, body: dict[str, str] | None = None) -> dict[str, Any]:
    """Ollama's answer, or {} if there is none."""
    method = "POST" if body else "GET"
    try:
        reply = client().request(method, base_url() + path, json=body, timeout=20)
        return reply.raise_for_status().json()
    except (httpx2.HTTPError, ValueError):
        return {}


def server_version() -> str | None:
    return api("/api/version").get("version")


def has_model() -> bool:
    models = api("/api/tags").get("models") or []
    return any(model["name"] == f"{NAME}:latest" for model in models)


def program() -> str | None:
    beside_python = Path(sys.executable).parent  # where conda puts it
    return shutil.which("ollama") or shutil.which("ollama", path=beside_python)


def command(*args: str, **options: Any) -> subprocess.Popen[bytes]:
    if not (path := program()):
        raise CourseError(
            "Ollama is not installed. Get it from https://ollama.com/download."
        )
    # Flash attention slows this model on a CPU.
    defaults = {"OLLAMA_NO_CLOUD": "1", "OLLAMA_FLASH_ATTENTION": "0"}
    env = defaults | os.environ | {"OLLAMA_HOST": base_url()}
    return subprocess.Popen([path, *args], env=env, stdin=subprocess.DEVNULL, **options)


def start() -> None:
    """Start Ollama on loopback, unless it runs already."""
    with _starting:
        if server_version():
            return
        if not is_loopback(base_url()):
            raise CourseError(
                f"Ollama does not answer at {base_url()}. "
                "Run `ollama serve` there, or unset OLLAMA_HOST."
            )
        log = cache_dir() / "ollama.log"
        log.parent.mkdir(parents=True, exist_ok=True)
        with log.open("ab") as output:
            # In its own session, so that it outlives the kernel that started it.
            server = command(
                "serve", stdout=output, stderr=output, start_new_session=True
            )
        deadline = time.monotonic() + 60
        while not server_version():
            if server.poll() is not None or time.monotonic() > deadline:
                raise CourseError(
                    f"Ollama did not start at {base_url()}; see {log}. "
                    "Try `ollama serve` in a terminal."
                )
            time.sleep(0.2)
