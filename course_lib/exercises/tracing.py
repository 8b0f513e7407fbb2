"""Watch a learner's code run: stop an endless loop, and note errors that it hides."""

import math
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType
from typing import Any

PATIENCE = 2.0  # seconds that a function may go on looping
FREE_LAPS = 50  # the clock starts after these, so a slow import is not taken for a loop

# Errors that usually come from a slip in the code, and not from its input.
SLIPS = (NameError, AttributeError, TypeError, ImportError)


class Endless(BaseException):
    """Not an Exception, so that a learner's `except Exception` lets it through."""

    def __str__(self) -> str:
        return f"was still looping after {PATIENCE:g} seconds, so it was stopped."


@contextmanager
def watch(namespace: object, slips: list[BaseException]) -> Iterator[None]:
    """Watch the code whose globals are `namespace`, and put its first slip in `slips`.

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

        def step(frame: FrameType, event: str, details: Any) -> Any:
            nonlocal previous
            if event == "exception":
                _, error, traceback = details
                if isinstance(error, SLIPS) and not slips:
                    slips.append(error.with_traceback(traceback))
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
