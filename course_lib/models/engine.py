"""Finding the course's own model server, and starting it on demand.

The server holds a lock for as long as it lives, and writes its port beside that.
The system frees the lock even after a kill, so an old port is never trusted.
"""

import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

from filelock import FileLock, Timeout

from course_lib.settings import CourseError, cache_dir, setting

PATIENCE = 120  # seconds for a new server to open its port
if sys.platform == "win32":
    DETACHED = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP
else:
    DETACHED = 0


def home() -> Path:
    return cache_dir() / "engine"


def model_folder() -> Path:
    return home() / "model"


def shared_port() -> int | None:
    """The port of a server that someone else keeps running, as on a hub."""
    if not (port := setting("COURSE_ENGINE_PORT")):
        return None
    if not port.isdecimal() or not 0 < int(port) < 65536:
        raise CourseError(f"COURSE_ENGINE_PORT is {port!r}, which is not a port.")
    return int(port)


def idle_seconds() -> int:
    """How long the server waits for a request before it stops."""
    seconds = setting("COURSE_ENGINE_IDLE") or "900"
    if not seconds.isdecimal() or int(seconds) < 1:
        raise CourseError(f"COURSE_ENGINE_IDLE is {seconds!r}, not a count of seconds.")
    return int(seconds)


def is_installed() -> bool:
    return bool(shared_port()) or model_folder().is_dir()


def running_port() -> int | None:
    port = home() / "port"
    if not port.exists():
        return None
    with suppress(Timeout), FileLock(home() / "server.lock", timeout=0):
        port.unlink(missing_ok=True)  # left by a server that was killed
    try:
        return int(port.read_text(encoding="ascii"))
    except FileNotFoundError:
        return None


def base_url() -> str:
    """The address of a server that is running."""
    return f"http://127.0.0.1:{shared_port() or running_port() or start()}"


def python_module(name: str) -> list[str]:
    """With -P, a learner's own json.py is not taken for Python's."""
    return [sys.executable, "-P", "-m", name]


def stop() -> None:
    """The server watches its port's file, and stops when that is gone."""
    if running_port():
        (home() / "port").unlink(missing_ok=True)
        with FileLock(home() / "server.lock", timeout=PATIENCE):
            pass


def start() -> int:
    log = home() / "server.log"
    with FileLock(home() / "start.lock"):  # every kernel and worker may be here
        if port := running_port():
            return port
        idle_seconds()  # a wrong setting is better reported here than in a log
        with log.open("wb") as output:
            server = subprocess.Popen(
                [*python_module("course_engine"), str(home())],
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,  # it outlives the kernel that started it
                creationflags=DETACHED,
            )
        deadline = time.monotonic() + PATIENCE
        while server.poll() is None and time.monotonic() < deadline:
            if port := running_port():
                return port
            time.sleep(0.02)
        server.kill()
    said = log.read_text(encoding="utf-8", errors="replace").strip().splitlines()
    raise CourseError(
        f"The local model did not start: {said[-1] if said else 'no message'}\n"
        f"Run `react-course local` to repair it. The log is {log}."
    )
