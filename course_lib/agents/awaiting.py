"""`arun`. The graph keeps to one thread of its own, so that it is written once.

What it waits for (the model, async tools, callbacks) runs on the caller's event loop.
"""

import asyncio
import inspect
from collections.abc import Callable
from typing import Any

from course_lib.agents.execution import Caller, caller, finish, in_thread, on_loop
from course_lib.agents.run import Run

GRACE = 1  # seconds that a cancelled run gets to cancel what it is waiting for


async def carry(method: Callable[..., Run], **options: Any) -> Run:
    waiter = Caller(asyncio.get_running_loop())
    for name in ("on_event", "on_token"):
        if options.get(name):
            options[name] = on_callers_loop(options[name])

    def work() -> Run:
        caller.set(waiter)
        return method(**options)

    running = asyncio.wrap_future(in_thread(work))
    try:
        return await asyncio.shield(running)
    except asyncio.CancelledError:
        waiter.cancelled.set_result(None)
        running.add_done_callback(lambda done: done.cancelled() or done.exception())
        await asyncio.wait([running], timeout=GRACE)
        raise


def on_callers_loop(callback: Callable[[Any], Any]) -> Callable[[Any], None]:
    async def call(value: Any) -> None:
        if inspect.isawaitable(outcome := callback(value)):
            await outcome

    return lambda value: finish(on_loop(call(value)))
