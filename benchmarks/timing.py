"""Seconds and uncached tokens on the atlas: python -m benchmarks.timing N [METHOD ...]

It starts an Ollama of its own, whose debug log says how much of each prompt was read
afresh. Stop other work first: each row notes how much CPU other processes took.
Questions that have a row already are skipped.
"""

import os
import re
import sys
import tempfile
from functools import partial
from pathlib import Path
from typing import IO, Any
from unittest.mock import patch

import httpx2

from benchmarks.clock import timed
from benchmarks.contenders import contenders
from benchmarks.outcomes import read, row, save
from benchmarks.servers import own_ollama
from course_lib import Atlas, evaluate, get_model
from course_lib.models import local
from course_lib.models.recordings import Store
from course_lib.models.transports import Replay

READ_AFRESH = re.compile(r"loading cache slot.* remaining=(\d+)")


def never_replayed(scratch: str, **options: Any) -> Any:
    transport = Replay(live=True)
    transport.shipped = transport.own = Store(Path(tempfile.mkdtemp(dir=scratch)))
    return get_model("local", http_client=httpx2.Client(transport=transport), **options)


def measure(count: int, chosen: list[str], scratch: str, log: IO[str]) -> None:
    atlas = Atlas()
    agents = contenders(atlas.tools, partial(never_replayed, scratch))
    for name, (build, _) in agents.items():
        rows = [entry for entry in read("timing") if entry["method"] == name]
        if (chosen and name not in chosen) or len(rows) >= count:
            continue
        solve = build()
        solve(Atlas(1).questions(1)[0].text)  # caches the fixed start of the prompt
        for question in atlas.questions(count)[len(rows) :]:
            log.read()
            with timed() as times:
                (outcome,) = evaluate(solve, [question], workers=1)
            uncached = sum(map(int, READ_AFRESH.findall(log.read())))
            steps = 1 + sum(event.kind == "tool_result" for event in outcome.run.events)
            rows.append(row(outcome, steps=steps, uncached_tokens=uncached, **times))
            save("timing", name, rows)


def main(count: int, chosen: list[str]) -> None:
    os.environ["OLLAMA_DEBUG"] = "1"
    with (
        tempfile.TemporaryDirectory() as scratch,
        Path(scratch, "log").open("ab") as output,
        Path(scratch, "log").open(encoding="utf-8") as log,
        patch.object(local, "uses_engine", return_value=False),
        own_ollama(output) as start,
    ):
        start()
        measure(count, chosen, scratch, log)


if __name__ == "__main__":
    main(int(sys.argv[1]), sys.argv[2:])
