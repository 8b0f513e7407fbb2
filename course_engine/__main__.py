"""Serve the model in HOME/model: python -m course_engine HOME [PORT]

Without a port it takes a free one, and stops when it is idle.
"""

import sys
from pathlib import Path
from threading import Thread

from filelock import FileLock, Timeout

from course_engine.batcher import Batcher
from course_engine.server import Server
from course_lib.models.engine import idle_seconds


def serve(home: Path, port: int = 0) -> None:
    port_file = home / "port"
    with FileLock(home / "server.lock", timeout=5):
        port_file.unlink(missing_ok=True)
        batcher = Batcher(home / "model")
        server = Server(port, batcher, "SmolLM3-3B")
        Thread(target=server.serve_forever, daemon=True).start()
        draft = port_file.with_suffix(".part")
        draft.write_text(str(server.server_port), encoding="ascii")
        draft.replace(port_file)
        try:
            batcher.run(None if port else idle_seconds())
        finally:
            port_file.unlink(missing_ok=True)


if __name__ == "__main__":
    try:
        serve(Path(sys.argv[1]), *map(int, sys.argv[2:]))
    except Timeout:
        sys.exit("Another server has this model already.")
