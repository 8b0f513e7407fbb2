"""What a run shares with its tools and its caller, apart from other runs."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from threading import Event
from typing import Any

# What tools remember for one question, such as the page that is open.
_outside_any_run: dict[Any, Any] = {}
memory: ContextVar[dict[Any, Any]] = ContextVar("memory", default=_outside_any_run)

# Once this event is set, an agent starts no further model call or tool call.
stopping: ContextVar[Event | None] = ContextVar("stopping", default=None)


@contextmanager
def session() -> Iterator[None]:
    token = memory.set({})
    try:
        yield
    finally:
        memory.reset(token)
