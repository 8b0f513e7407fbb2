"""Stop a learner's loop that will not end, so that it does not hang their kernel."""

import math
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType
from typing import Any

PATIENCE = 2.0  # seconds that a function may go on looping
FREE_LAPS = 50  # the clock starts after these, so a slow import is not taken for a loop


class Endless(BaseException):
    """Not an Exception, so that a learner's `except Exception` lets it through."""

    def __str__(self) -> str:
        return f"was still looping after {PATIENCE:g} seconds, so it was stopped."


@contextmanager
def loop_guard(namespace: object) -> Iterator[None]:
    """Watch the code whose globals are `namespace`.

    Tracing can do this on every platform and in any thread. Signals cannot.
    """
    laps = 0
    deadline = math.inf

    def count_lap() -> None:
        nonlocal laps, deadline
        laps += 1
        if laps == FREE_LAPS:
            deadline = time.monotonic() + PATIENCE
        if time.monotonic() > deadline:
            raise Endless

    def enter(frame: FrameType, *_: object) -> Any:
        previous = frame.f_lasti  # a generator resumes part-way

        def step(frame: FrameType, event: str, _: object) -> Any:
            nonlocal previous
            if event == "line":
                if frame.f_lasti <= previous:  # a jump back, to the top of a loop
                    count_lap()
                previous = frame.f_lasti
            return step

        return step if frame.f_globals is namespace else None

    outer = sys.gettrace()
    sys.settrace(enter)
    try:
        yield
    finally:
        sys.settrace(outer)
