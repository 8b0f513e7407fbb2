"""Timing on a machine that may not be idle."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import psutil


def cpu_of_machine() -> float:
    """CPU seconds of all but this process."""
    machine = psutil.cpu_times()
    return machine.user + machine.nice + machine.system - time.process_time()


def cpu_of_servers() -> dict[int, float]:
    seconds = {}
    for process in psutil.process_iter(["name", "cmdline"]):
        words = [process.info["name"], *(process.info["cmdline"] or [])]
        if "ollama" in words or "course_engine" in words:
            with suppress(psutil.Error):
                seconds[process.pid] = sum(process.cpu_times()[:2])
    return seconds


@contextmanager
def timed() -> Iterator[dict[str, float]]:
    """Gives a dictionary, which holds the times once the block has ended."""
    times: dict[str, float] = {}
    machine, servers = cpu_of_machine(), cpu_of_servers()
    started = time.perf_counter()
    yield times
    times["seconds"] = round(time.perf_counter() - started, 1)
    served = sum(now - servers.get(pid, 0) for pid, now in cpu_of_servers().items())
    times["other_cpu"] = round(cpu_of_machine() - machine - served, 1)
