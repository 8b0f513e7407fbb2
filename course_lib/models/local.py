"""The reference model under Ollama: start the server, install the model, carry it on a USB stick."""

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

from course_lib.models import weights
from course_lib.models.servers import is_loopback
from course_lib.settings import CourseError, cache_dir, setting

NAME = "react-course-smollm3"
MODELFILE = Path(__file__).with_name("Modelfile")
GGUF_NAME = "smollm3-q8.gguf"  # the Modelfile's FROM
GGUF_SHA256 = "386ea67fbaee49680b42ec5e1b8145ed04f516a1880a53bf7dc564c68d4d0f08"
GGUF_BYTES = 3_275_574_560
_starting = (
    Lock()
)  # of several servers started at once, all but one would find the port taken


def base_url() -> str:
    """The server's root. OLLAMA_HOST is read as Ollama reads it: the scheme and the port may be left out."""
    host = setting("OLLAMA_HOST") or "127.0.0.1"
    url = urlsplit(host if "://" in host else f"//{host}")
    try:
        port = url.port or {"http": 80, "https": 443}.get(url.scheme, 11434)
    except ValueError:
        raise CourseError(
            f"OLLAMA_HOST is {host!r}. Write it as HOST:PORT, such as 127.0.0.1:11434."
        ) from None
    name = (
        url.hostname
        if url.hostname and url.hostname not in ("0.0.0.0", "::")
        else "127.0.0.1"
    )
    return f"{url.scheme or 'http'}://{f'[{name}]' if ':' in name else name}:{port}{url.path.rstrip('/')}"


@cache
def client() -> httpx2.Client:
    """One client for every call, since making one loads all the system's certificates."""
    return httpx2.Client(trust_env=False)


def _api(path: str, body: dict[str, str] | None = None) -> dict[str, Any]:
    """Ollama's answer, or {} if there is none."""
    try:
        reply = client().request(
            "POST" if body else "GET", base_url() + path, json=body, timeout=20
        )
        return reply.raise_for_status().json()
    except (httpx2.HTTPError, ValueError):
        return {}


def server_version() -> str | None:
    return _api("/api/version").get("version")


def is_installed() -> bool:
    return any(
        model["name"] == f"{NAME}:latest"
        for model in _api("/api/tags").get("models") or []
    )


def _ollama(*args: str, **options: Any) -> subprocess.Popen[bytes]:
    program = shutil.which("ollama") or shutil.which(
        "ollama", path=Path(sys.executable).parent
    )
    if not program:
        raise CourseError(
            "Ollama is not installed. Get it from https://ollama.com/download, or use environment.yml."
        )
    # Flash attention slows this model on a CPU, which is where learners wait. docs/setup.md has the times.
    env = {
        "OLLAMA_NO_CLOUD": "1",
        "OLLAMA_FLASH_ATTENTION": "0",
        **os.environ,
        "OLLAMA_HOST": base_url(),
    }
    return subprocess.Popen(
        [program, *args], env=env, stdin=subprocess.DEVNULL, **options
    )


def _start_server() -> None:
    if server_version():
        return
    if not is_loopback(base_url()):
        raise CourseError(
            f"Ollama does not answer at {base_url()}. Run `ollama serve` there, or unset OLLAMA_HOST."
        )
    log = cache_dir() / "ollama.log"
    log.parent.mkdir(parents=True, exist_ok=True)
    with log.open(
        "ab"
    ) as output:  # in its own session, so that it outlives the kernel that started it
        server = _ollama("serve", stdout=output, stderr=output, start_new_session=True)
    deadline = time.monotonic() + 60
    while not server_version():
        if server.poll() is not None or time.monotonic() > deadline:
            raise CourseError(
                f"Ollama did not start at {base_url()}; see {log}. Try `ollama serve` in a terminal."
            )
        time.sleep(0.2)


def ensure_running() -> None:
    """Make sure that the reference model can be called, starting Ollama on loopback if need be."""
    with _starting:
        _start_server()
    if not is_installed():
        raise CourseError(
            "The reference model is not installed in Ollama. Run `react-course local` once."
        )


def _copy_checked(source: Path, target: Path, *sha256: str) -> None:
    weights.need_space(target.parent, GGUF_BYTES)
    partial = target.with_name(target.name + ".part")
    try:
        with source.open("rb") as reader, partial.open("wb") as writer:
            with weights.progress(
                f"Copying {source.name[:20]}", source.stat().st_size
            ) as bar:
                while block := reader.read(1 << 22):
                    bar.update(writer.write(block))
            writer.flush()
            os.fsync(writer.fileno())
        if weights.sha256(partial) not in sha256:
            raise CourseError(
                f"The copy of {source} has the wrong SHA-256: it is damaged, or is another model."
            )
        partial.replace(target)
    except OSError as error:
        raise CourseError(
            f"Could not copy {source} to {target}: {error.strerror}."
        ) from None
    finally:
        partial.unlink(missing_ok=True)


def install(gguf: Path | str | None = None) -> None:
    """Install the reference model from its publisher, or from a file that `export` wrote. Run again to resume."""
    _start_server()
    work = cache_dir() / "reference-model"
    work.mkdir(parents=True, exist_ok=True)
    if gguf:
        # Another version of the converter writes other bytes, so a hash that `export` left beside the file counts too.
        note = Path(f"{gguf}.sha256")
        noted = (
            note.read_text(encoding="utf-8-sig").split()[:1] if note.exists() else []
        )
        _copy_checked(Path(gguf), work / GGUF_NAME, GGUF_SHA256, *noted)
    elif is_installed():
        return
    elif not (work / GGUF_NAME).exists():
        from course_lib.models.convert import convert

        weights.download(work / "weights", spare=2 * GGUF_BYTES)
        convert(work / "weights", work / "converting.part")
        (work / "converting.part").replace(work / GGUF_NAME)
    shutil.rmtree(work / "weights", ignore_errors=True)
    weights.need_space(work, GGUF_BYTES)  # for Ollama's own copy
    (work / "Modelfile").write_text(
        MODELFILE.read_text(encoding="utf-8"), encoding="utf-8", newline="\n"
    )
    if _ollama("create", NAME, "-f", "Modelfile", cwd=work).wait():
        raise CourseError(
            "Ollama could not import the model (its message is above). Run this again to resume."
        )
    shutil.rmtree(work)


def export(path: Path | str) -> Path:
    """Copy the installed model to a file or into a folder, with its hash beside it. Returns the file."""
    target = Path(path) / GGUF_NAME if Path(path).is_dir() else Path(path)
    if target.exists() or not target.parent.is_dir():
        raise CourseError(
            f"Cannot write {target}: "
            + ("it exists." if target.exists() else "no such folder.")
        )
    ensure_running()
    lines = _api("/api/show", {"model": NAME}).get("modelfile", "").splitlines()
    blob = Path(
        next(
            (line.removeprefix("FROM ") for line in lines if line.startswith("FROM ")),
            NAME,
        )
    )
    sha256 = blob.name.removeprefix("sha256-")  # Ollama names each file by its hash
    _copy_checked(blob, target, sha256)
    Path(f"{target}.sha256").write_text(f"{sha256}  {target.name}\n", encoding="utf-8")
    return target
