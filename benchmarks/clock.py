"""Timing on a machine that may not be idle."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import psutil


def cpu_of_others() -> float:
    """CPU seconds of all but this process and the model's servers."""
    machine = psutil.cpu_times()
    seconds = machine.user + machine.nice + machine.system - time.process_time()
    for process in psutil.process_iter(["name", "cmdline"]):
        words = [process.info["name"], *(process.info["cmdline"] or [])]
        if "ollama" in words or "course_engine" in words:
            with suppress(psutil.Error):
                seconds -= sum(process.cpu_times()[:2])
    return seconds


@contextmanager
def timed() -> Iterator[dict[str, float]]:
    """Gives a dictionary, which holds the times once the block has ended."""
    times: dict[str, float] = {}
    started, others = time.perf_counter(), cpu_of_others()
    yield times
    times["seconds"] = round(time.perf_counter() - started, 1)
    times["other_cpu"] = round(cpu_of_others() - others, 1)
