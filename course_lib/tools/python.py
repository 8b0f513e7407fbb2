"""Run a model's Python in Monty, a sandboxed interpreter with no files, network or environment."""

from langchain_core.tools import ToolException, tool

MAX_SECONDS = 5
MAX_MEGABYTES = 100
MAX_OUTPUT = 2000  # characters


@tool
def python(code: str) -> str:
    """Run Python code and return what it prints. Each call starts afresh. It can import math, re, json, datetime,
    itertools, collections, statistics and decimal. It has no files, network, numpy, fractions or yield."""
    from pydantic_monty import CollectString, Monty, MontyCrashedError, MontyError

    printed = CollectString()
    try:
        with (
            Monty(request_timeout=MAX_SECONDS + 5) as pool,
            pool.checkout(
                limits={
                    "max_feed_duration_secs": MAX_SECONDS,
                    "max_total_sleep_secs": MAX_SECONDS,
                    "max_memory": MAX_MEGABYTES * 2**20,
                }
            ) as session,
        ):
            value = session.feed_run(code, print_callback=printed)
    except MontyError as error:
        # The sandbox's messages about limits hold timings and byte counts, which would make prompts differ by run.
        cause = error.exception()
        if isinstance(error, MontyCrashedError) or isinstance(
            cause, TimeoutError | MemoryError
        ):
            limits = f"{MAX_SECONDS} seconds or {MAX_MEGABYTES} MB"
            raise ToolException(
                f"The code was stopped at its limit of {limits}. Do less work."
            ) from None
        raise ToolException(
            _clip(f"The code failed with {type(cause).__name__}: {cause}")
        ) from None
    try:
        output = printed.output + ("" if value is None else str(value))
    except ValueError:  # Python refuses to write out an integer of thousands of digits
        raise ToolException("The result is too large to show.") from None
    return (
        _clip(output.rstrip())
        or "The code ran but printed nothing. Use print() to see a value."
    )


def _clip(text: str) -> str:
    return (
        text
        if len(text) <= MAX_OUTPUT
        else f"{text[:MAX_OUTPUT]} [cut at {MAX_OUTPUT} characters]"
    )
