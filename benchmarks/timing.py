"""Seconds and uncached prompt tokens, measured live: python -m benchmarks.timing QUESTIONS [METHOD ...]

It starts an Ollama of its own with one slot, whose debug log says how much of each prompt was read afresh. Stop other
work first: each row notes how much CPU other processes took. Questions that have a row already are skipped.
"""

import os
import re
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import httpx2
import psutil

from benchmarks.contenders import contenders
from benchmarks.outcomes import row, save
from course_lib import Atlas, evaluate, get_model
from course_lib.evaluation.stored import RESULTS, stored
from course_lib.models import local
from course_lib.models.recordings import Store
from course_lib.models.transports import Replay


def other_cpu_seconds() -> float:
    """CPU time spent by all but this process and its server."""
    machine, us = (
        psutil.cpu_times(),
        [psutil.Process(), *psutil.Process().children(recursive=True)],
    )
    return (
        machine.user
        + machine.nice
        + machine.system
        - sum(sum(process.cpu_times()[:2]) for process in us)
    )


def measure(count: int, chosen: list[str], scratch: Path) -> None:
    def live(**options: Any) -> Any:
        transport = Replay(live=True)
        transport.shipped = transport.own = Store(
            Path(tempfile.mkdtemp(dir=scratch))
        )  # empty, so every call is live
        return get_model(
            "local", http_client=httpx2.Client(transport=transport), **options
        )

    atlas, done = Atlas(), stored("timing") if (RESULTS / "timing.csv").exists() else {}
    with (scratch / "log").open(encoding="utf-8") as log:
        for name, (build, _) in contenders(atlas.tools, live).items():
            rows = [
                {k: v for k, v in vars(r).items() if k not in ("question", "source")}
                for r in done.get(name, [])
            ]
            if chosen and name not in chosen or len(rows) >= count:
                continue
            solve = build()
            solve(
                Atlas(1).questions(1)[0].text
            )  # loads the model and caches the fixed start of the prompt
            for question in atlas.questions(count)[len(rows) :]:
                log.read()
                before, (outcome,) = (
                    other_cpu_seconds(),
                    evaluate(solve, [question], workers=1),
                )
                uncached = sum(
                    map(
                        int,
                        re.findall(r"loading cache slot.* remaining=(\d+)", log.read()),
                    )
                )
                steps = (
                    sum(event.kind == "tool_result" for event in outcome.run.events) + 1
                )
                seconds = {
                    "seconds": round(outcome.seconds, 1),
                    "other_cpu": round(other_cpu_seconds() - before, 1),
                }
                rows.append(
                    row(outcome, steps=steps, uncached_tokens=uncached, **seconds)
                )
                save("timing", name, rows)


def main(count: int, chosen: list[str]) -> None:
    with socket.create_server(("127.0.0.1", 0)) as spare:
        os.environ["OLLAMA_HOST"] = f"127.0.0.1:{spare.getsockname()[1]}"
    env = os.environ | {
        "OLLAMA_DEBUG": "1",
        "OLLAMA_NUM_PARALLEL": "1",
        "OLLAMA_NO_CLOUD": "1",
    }
    with (
        tempfile.TemporaryDirectory() as scratch,
        Path(scratch, "log").open("ab") as log,
    ):
        server = subprocess.Popen(["ollama", "serve"], env=env, stdout=log, stderr=log)
        try:
            while not local.server_version() and server.poll() is None:
                time.sleep(0.2)
            measure(count, chosen, Path(scratch))
        finally:
            server.terminate()
            server.wait()


if __name__ == "__main__":
    main(int(sys.argv[1]), sys.argv[2:])
