"""Running a tool call. Whatever happens, the call gets one result of bounded size in bounded time."""

import asyncio
import time
from concurrent.futures import Future, wait
from contextvars import copy_context
from threading import Thread

from langchain_core.messages import ToolCall, ToolMessage
from langchain_core.tools import ToolException
from pydantic import ValidationError

from course_lib.agents.replies import Tools
from course_lib.settings import CourseError

MAX_RESULT = 4000  # characters


def result_for(
    call: ToolCall, text: str, error: bool = False, seconds: float = 0.0
) -> ToolMessage:
    text = text.encode("utf-8", "replace").decode(
        "utf-8"
    )  # half a character could not be sent
    if len(text) > MAX_RESULT:
        text = (
            f"{text[:MAX_RESULT]} [{len(text) - MAX_RESULT} more characters were cut]"
        )
    return ToolMessage(
        f"Error: {text}" if error else text.strip() or "The tool returned nothing.",
        tool_call_id=call["id"],
        name=call["name"],
        status="error" if error else "success",
        response_metadata={"notes": {"seconds": seconds}},
    )


def execute(call: ToolCall, tools: Tools, timeout: float) -> ToolMessage:
    if not (tool := tools.get(call["name"])):
        return result_for(
            call,
            f"There is no tool named {call['name']!r}. The tools are: {', '.join(tools)}.",
            True,
        )
    outcome: Future[ToolMessage] = Future()

    def work() -> None:
        request = {**call, "type": "tool_call"}
        async_only = getattr(tool, "coroutine", None) and not getattr(
            tool, "func", None
        )
        try:
            result = (
                asyncio.run(tool.ainvoke(request))
                if async_only
                else tool.invoke(request)
            )
            outcome.set_result(
                result
                if isinstance(result, ToolMessage)
                else result_for(call, str(result))
            )
        except BaseException as error:
            outcome.set_exception(error)

    started = time.perf_counter()
    Thread(
        target=copy_context().run, args=[work], daemon=True
    ).start()  # a daemon, so a stuck tool cannot block exit
    if not wait([outcome], timeout).done:
        return result_for(
            call, f"{tool.name} timed out after {timeout:g} seconds.", True, timeout
        )
    seconds, error = time.perf_counter() - started, outcome.exception()
    if error is None:
        result = outcome.result()
        return result_for(
            call,
            result.text or str(result.content or ""),
            result.status == "error",
            seconds,
        )
    if isinstance(error, CourseError):  # the learner must hear of it, not the model
        raise error
    if isinstance(
        error, ValidationError
    ):  # in our words: pydantic's change with its version, and hold a URL
        wrong = ", ".join(
            dict.fromkeys(str(item["loc"][0]) for item in error.errors() if item["loc"])
        )
        wanted = ", ".join(
            f"{name} ({spec.get('type', 'any')})" for name, spec in tool.args.items()
        )
        return result_for(
            call,
            f"Missing or invalid argument: {wrong}. {tool.name} takes {wanted}.",
            True,
            seconds,
        )
    text = (
        str(error)
        if isinstance(error, ToolException)
        else f"{type(error).__name__}: {error}"
    )
    return result_for(call, text, True, seconds)
