"""Serve the model in HOME/model: python -m course_engine HOME [PORT]

Without a port it takes a free one, and stops when it is idle.
"""

import math
import sys
import time
from pathlib import Path
from threading import Thread

from filelock import FileLock, Timeout

from course_engine.batcher import Batcher
from course_engine.server import Server
from course_lib.models.engine import idle_seconds
from course_lib.models.ollama import NAME


def serve(home: Path, port: int = 0) -> None:
    patience = math.inf if port else idle_seconds()
    port_file = home / "port"
    with FileLock(home / "server.lock", timeout=5):
        port_file.unlink(missing_ok=True)
        batcher = Batcher(home / "model")
        server = Server(port, batcher, NAME)
        Thread(target=server.serve_forever, daemon=True).start()
        draft = port_file.with_suffix(".part")
        draft.write_text(str(server.server_port), encoding="ascii")
        draft.replace(port_file)
        last_work = time.monotonic()
        try:
            while port_file.exists() and time.monotonic() - last_work < patience:
                if batcher.work():
                    last_work = time.monotonic()
        finally:
            port_file.unlink(missing_ok=True)


if __name__ == "__main__":
    try:
        serve(Path(sys.argv[1]), *map(int, sys.argv[2:]))
    except Timeout:
        sys.exit("Another server has this model already.")
    except OSError as error:
        sys.exit(f"The server cannot start: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
