"""How long each interface keeps a user waiting, with no live model.

    python -m benchmarks.speed

Run it in the environment that start.py made, while nothing else runs.
"""

import os
import socket
import subprocess
import sys
import time
import tracemalloc
from collections.abc import Callable
from pathlib import Path
from statistics import median
from typing import Any

import httpx2
import nbformat
from langchain.agents import create_agent
from langchain_core.messages import AIMessage, HumanMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from langchain_core.tools import tool
from nbclient import NotebookClient
from nbformat.v4 import new_code_cell

from course_lib import build_agent, evaluate, parse_step, word_problems
from course_lib.models.scripted import ScriptedModel

ROOT = Path(__file__).parents[1]
SWEEP = f"""
import sys; sys.path.append({str(ROOT / "tests")!r})
from sweep import sweep
from course_lib.display.widgets import Panel
panels = [shown for shown in list(Out.values()) if isinstance(shown, Panel)]
print(max(seconds for panel in panels for seconds in sweep(panel)))
"""


class Instant(ScriptedModel):
    """Calls a tool `steps` times, then answers."""

    steps: int = 0

    def _generate(
        self,
        messages: list[Any],
        stop: Any = None,
        run_manager: Any = None,
        **options: Any,
    ) -> Any:
        done = sum(message.type == "tool" for message in messages)
        call = {"name": "search", "args": {"query": str(done)}, "id": str(done)}
        reply = (
            AIMessage("", tool_calls=[call]) if done < self.steps else AIMessage("done")
        )
        return ChatResult(generations=[ChatGeneration(message=reply)])


@tool
def search(query: str) -> str:
    """Give the query back."""
    return query


def timed(action: Callable[..., object], *args: Any, repeats: int = 1) -> float:
    def once() -> float:
        started = time.perf_counter()
        action(*args)
        return time.perf_counter() - started

    return median(once() for _ in range(repeats))


def served_page() -> float:
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    command = [sys.executable, "start.py", "--no-browser", f"--port={port}"]
    started = time.perf_counter()
    with subprocess.Popen(
        command, cwd=ROOT, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    ) as server:
        try:
            with httpx2.Client(trust_env=False) as client:
                while server.poll() is None:
                    try:
                        client.get(f"http://127.0.0.1:{port}/login").raise_for_status()
                        return time.perf_counter() - started
                    except httpx2.ConnectError:
                        time.sleep(0.05)
            raise SystemExit("start.py ended before it served a page")
        finally:
            server.terminate()


def lesson(path: Path) -> str:
    notebook, marks = nbformat.read(path, as_version=4), [time.perf_counter()]
    notebook.cells.append(new_code_cell(SWEEP))
    client = NotebookClient(
        notebook, on_cell_executed=lambda **_: marks.append(time.perf_counter())
    )
    slowest = float(
        client.execute(cwd=path.parent).cells[-1].outputs[-1].text.split()[-1]
    )
    seconds = marks[-2] - marks[0]
    return f"Run All {seconds:.1f} s, slowest widget move {slowest * 1000:.0f} ms"


def overhead(steps: int) -> str:
    """The CPU time of one step, in all threads. The two agents take turns."""
    model = Instant(replies=[], steps=steps)
    ours = build_agent("native", model, [search], steps + 1)
    theirs = create_agent(model, [search])
    runs: dict[str, Callable[[], object]] = {
        "ours": lambda: ours.run("?"),
        "create_agent": lambda: theirs.invoke({"messages": [HumanMessage("?")]}),
    }
    costs: dict[str, list[float]] = {name: [] for name in runs}
    for _ in range(max(10, 150 // steps)):
        for name, run in runs.items():
            started = time.process_time()
            run()
            costs[name].append(1000 * (time.process_time() - started) / steps)
    return ", ".join(f"{name} {median(each):.2f} ms" for name, each in costs.items())


def main() -> None:
    os.environ |= {"COURSE_MODEL": "replay", "COURSE_WORKERS": "1"}
    print(f"start.py to a served page: {served_page():.1f} s")
    command = [str(Path(sys.executable).with_name("react-course")), "--help"]
    seconds = timed(subprocess.check_output, command, repeats=5)
    print(f"react-course --help: {seconds:.2f} s")
    for steps in (3, 50):
        print(f"CPU time of one step of {steps}: {overhead(steps)}")
    agent = build_agent("native", Instant(replies=[], steps=1), [search])
    for count in (100, 1000):
        seconds = timed(evaluate, agent, word_problems(count))
        tracemalloc.start()
        evaluate(agent, word_problems(count))
        megabytes = tracemalloc.get_traced_memory()[1] / 1e6
        tracemalloc.stop()
        print(f"evaluate, {count} questions: {seconds:.2f} s, {megabytes:.1f} MB")
    for lines in (1, 10_000):
        reply = "Thought: a [long] reply\n" * lines + "Action: search[it]"
        seconds = timed(parse_step, reply, ["search"], repeats=5)
        print(f"parse_step, {len(reply)} characters: {1000 * seconds:.2f} ms")
    for path in sorted(ROOT.glob("notebooks/[0-9][0-9]_*.ipynb")):
        print(f"{path.stem}: {lesson(path)}", flush=True)


if __name__ == "__main__":
    main()
