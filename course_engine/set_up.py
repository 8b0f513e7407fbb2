"""What `react-course local` does: choose a server, install the model, and try it."""

import sys
from collections.abc import Callable
from pathlib import Path

import httpx2
import psutil
from filelock import FileLock, Timeout

from course_engine import for_engine, for_ollama
from course_engine.packages import Unavailable
from course_lib.models import engine, local
from course_lib.settings import CourseError, cache_dir

MEMORY = 6_000_000_000  # bytes: the model, its cache, and a browser beside them
Tell = Callable[[str], None]


def exported_in(path: Path) -> Path:
    """The exported model, given that file or the folder that holds it."""
    if not path.is_dir():
        return path
    names = [for_engine.ZIP_NAME, for_ollama.GGUF_NAME]
    for name in reversed(names) if sys.platform == "darwin" else names:
        if (path / name).exists():
            return path / name
    raise CourseError(f"{path} holds neither {names[0]} nor {names[1]}.")


def server_for(file: Path | None, wanted: str | None) -> str:
    if file is None:
        return wanted or ("ollama" if sys.platform == "darwin" else "engine")
    with file.open("rb") as opened:
        server = "ollama" if opened.read(4) == b"GGUF" else "engine"
    if wanted not in (None, server):
        raise CourseError(f"{file} was not exported for --{wanted}.")
    return server


def install(source: Path | None, wanted: str | None, tell: Tell) -> str:
    """Returns the server that has the model now: "engine" or "ollama"."""
    file = exported_in(source) if source else None
    server = server_for(file, wanted)
    if (memory := psutil.virtual_memory().total) < MEMORY:
        raise CourseError(
            f"The model needs {MEMORY / 1e9:.0f} GB of memory, and this computer has "
            f"{memory / 1e9:.1f} GB. Use a provider: see docs/models.md."
        )
    cache_dir().mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(cache_dir() / "install.lock", timeout=0):
            server = install_for(server, file, tell)
    except Timeout:
        raise CourseError("Another `react-course local` is still at work.") from None
    local.choice_file().write_text(server, encoding="ascii")
    return server


def install_for(server: str, file: Path | None, tell: Tell) -> str:
    if server == "engine":
        try:
            for_engine.install(file)
            return "engine"
        except Unavailable as cause:
            if file:
                advice = "Export it again after `react-course local --ollama`."
                raise CourseError(f"{cause}\n{advice}") from None
            tell(f"{cause}\nUsing Ollama instead.")
    engine.stop()  # so that two copies of the model are not in memory
    for_ollama.install(file)
    return "ollama"


def try_model() -> None:
    body = {"messages": [{"role": "user", "content": "Hello"}], "max_tokens": 1}
    try:
        reply = local.send(body, httpx2.Timeout(600))
        reply.read()
    except httpx2.TransportError as error:
        raise CourseError(f"The model is installed, but stopped: {error}") from None
    if reply.is_error:
        raise CourseError(f"The model is installed, but says: {reply.text[:200]}")


def export(path: Path) -> Path:
    if local.uses_engine():
        return for_engine.export(path)
    local.base_url()  # starts Ollama, or says that there is no model
    return for_ollama.export(path)
