"""Doing several runs at a time, and stopping them all."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextvars import copy_context
from threading import Event
from typing import TypeVar

from course_lib.agents.execution import is_read_only
from course_lib.agents.loop import Agent
from course_lib.settings import CourseError, setting
from course_lib.tools.session import stopping

T = TypeVar("T")


def how_many(solve: object, workers: int | None) -> int:
    """As many as were asked for. Otherwise, as many as the model takes, if safe."""
    wanted = workers if workers is not None else setting("COURSE_WORKERS")
    if wanted is None:
        return default_for(solve)
    if not str(wanted).isdecimal() or int(wanted) < 1:
        raise CourseError(
            "workers, or COURSE_WORKERS, must be a whole number from 1 up,"
            f" not {wanted}."
        )
    return int(wanted)


def default_for(solve: object) -> int:
    """Runs may share an Agent's tools only if each says that it changes nothing."""
    agent = getattr(solve, "__self__", solve)  # agent.run will do too
    if isinstance(agent, Agent) and all(map(is_read_only, agent.tools.values())):
        return getattr(agent.model, "workers", 1)
    return 1


def work_through(
    items: list[T], work: Callable[[T], None], done: Callable[[T], None], workers: int
) -> None:
    """Call `work` on each item, and then `done` on this thread.

    After an error, the work that has begun is allowed to end, so that it is not lost.
    After Ctrl-C, it is told to start no new call, and is not waited for.
    """
    if workers == 1:  # on this thread, where Ctrl-C and the keyboard reach it
        for item in items:
            copy_context().run(work, item)
            done(item)
        return
    interrupted, failed = Event(), Event()

    def guarded(item: T) -> bool:
        if failed.is_set() or interrupted.is_set():
            return False
        stopping.set(interrupted)
        try:
            work(item)
        except BaseException as error:
            (failed if isinstance(error, Exception) else interrupted).set()
            raise
        return True

    pool = ThreadPoolExecutor(workers)
    errors: list[BaseException] = []
    try:
        jobs = {pool.submit(copy_context().run, guarded, item): item for item in items}
        for job in as_completed(jobs):
            try:
                if job.result():
                    done(jobs[job])
            except Exception as error:
                failed.set()
                errors.append(error)
    except BaseException:
        interrupted.set()
        raise
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
    if errors:
        raise errors[0]
