"""Running a tool call. Whatever happens, it gets one result, of bounded size."""

import ast
import asyncio
import json
import logging
import re
import time
from collections.abc import Callable, Coroutine, Iterator, Mapping
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import suppress
from contextvars import ContextVar, copy_context
from dataclasses import dataclass, field
from functools import partial
from threading import Lock, Thread
from typing import Any, TypeVar

from langchain_core.messages import ToolCall, ToolMessage
from langchain_core.tools import BaseTool, StructuredTool, ToolException
from langgraph.errors import GraphBubbleUp
from pydantic import BaseModel, ValidationError

from course_lib.agents import prompts
from course_lib.agents.run import note
from course_lib.settings import CourseError
from course_lib.tools.session import stopping

T = TypeVar("T")
Tools = Mapping[str, BaseTool]
MAX_RESULT = 4000  # characters
WRONG_THREAD = re.compile(r"(?:same|main|different|another) thread|in thread '")
BYTES = re.compile(r"""\bb(?:'(?:[^'\\\n]|\\.)*+'|"(?:[^"\\\n]|\\.)*+")""")
BASE64 = re.compile(r"(?<![A-Za-z0-9+/])(?:[A-Za-z0-9+/]{60,}+(?:\n|\\n)?)++={0,2}")
DATA_KEYS = {"base64", "data", "image_url", "source", "mime_type"}
log = logging.getLogger(__name__)


@dataclass
class Caller:
    """Whoever awaits the run. Under `run`, there is no loop and nothing cancels."""

    loop: asyncio.AbstractEventLoop | None = None
    cancelled: Future[None] = field(default_factory=Future)


caller: ContextVar[Caller] = ContextVar("caller", default=Caller())  # noqa: B039
_lasting: list[asyncio.AbstractEventLoop] = []
_starting = Lock()


def check_not_stopped() -> None:
    event = stopping.get()
    if caller.get().cancelled.done() or (event and event.is_set()):
        raise CourseError("The run was stopped.")


def on_loop(coroutine: Coroutine[Any, Any, T]) -> Future[T]:
    """Start a coroutine on the caller's loop, or else on one that lasts.

    A loop for each call would break every tool that keeps a client open.
    """
    with _starting:
        if not (caller.get().loop or _lasting):
            _lasting.append(asyncio.new_event_loop())
            Thread(target=_lasting[0].run_forever, daemon=True).start()
    loop = caller.get().loop or _lasting[0]
    return asyncio.run_coroutine_threadsafe(coroutine, loop)


def in_thread(function: Callable[[], T]) -> Future[T]:
    """Start a function in a daemon thread, so that a stuck one cannot block exit."""
    outcome: Future[T] = Future()
    outcome.set_running_or_notify_cancel()

    def work() -> None:
        try:
            outcome.set_result(function())
        except BaseException as error:
            outcome.set_exception(error)

    Thread(target=copy_context().run, args=[work], daemon=True).start()
    return outcome


class TimedOut(Exception):
    """We gave up waiting. A `TimeoutError` could be the tool's own."""


def finish(work: Future[T], timeout: float | None = None) -> T:
    """Wait for the work, and cancel it if the time runs out or the run is stopped."""
    futures: list[Future[Any]] = [work, caller.get().cancelled]
    try:
        if work in wait(futures, timeout, FIRST_COMPLETED).done:
            return work.result()
    finally:
        work.cancel()
    check_not_stopped()
    raise TimedOut


def execute(
    call: ToolCall, tools: Tools, timeout: float | None, limit: int = MAX_RESULT
) -> ToolMessage:
    """Run one call. A failure is a result too, for the model to read."""
    if problem := fault_in(call, tools):
        return result_for(call, problem, error=True)
    tool, started = tools[call["name"]], time.perf_counter()
    try:
        output = invoke(tool, call, timeout)
        failed = getattr(output, "status", "") == "error"
        text = text_of(getattr(output, "content", output), limit)
        result = result_for(call, text, failed, limit)
    except (CourseError, GraphBubbleUp):  # for the developer, and for LangGraph
        raise
    except TimedOut:
        text = f"{tool.name} timed out after {timeout:g} seconds."
        if is_read_only(tool) or declares(tool, "idempotentHint"):
            result = result_for(call, text, error=True)
        else:
            result = outcome_unknown(call, text)
    except (Exception, SystemExit) as error:
        result = result_for(call, explain(error, tool), True, limit)
    note(result, seconds=time.perf_counter() - started)
    return result


def declares(tool: BaseTool, *hints: str) -> bool:
    """Whether the tool's metadata, where MCP's annotations go too, has any of these."""
    return any((tool.metadata or {}).get(hint) for hint in hints)


def is_read_only(tool: BaseTool) -> bool:
    return declares(tool, "read_only", "readOnlyHint")


def invoke(tool: BaseTool, call: ToolCall, timeout: float | None) -> Any:
    request, awaited = {**call, "type": "tool_call"}, bool(caller.get().loop)
    if "config" in call["args"] and isinstance(tool, StructuredTool):
        tool = given_config(tool, call["args"])
    if hasattr(tool, "coroutine"):
        is_async = tool.coroutine and (awaited or not getattr(tool, "func", None))
    else:
        is_async = awaited and type(tool)._arun is not BaseTool._arun

    async def on_callers_thread() -> Any:
        return tool.invoke(request)

    if is_async:
        return finish(on_loop(tool.ainvoke(request)), timeout)
    if timeout is not None:
        return finish(in_thread(partial(tool.invoke, request)), timeout)
    return finish(on_loop(on_callers_thread())) if awaited else tool.invoke(request)


def given_config(tool: StructuredTool, arguments: dict[str, Any]) -> StructuredTool:
    """LangChain keeps an argument named `config` for itself, so we bind it first."""
    config, schema = arguments["config"], tool.args_schema
    if isinstance(schema, type) and issubclass(schema, BaseModel):
        config = dict(schema.model_validate(arguments))["config"]
    functions = {"func": tool.func, "coroutine": tool.coroutine}
    bound = {name: partial(f, config=config) for name, f in functions.items() if f}
    return tool.model_copy(update=bound)


def fault_in(call: ToolCall, tools: Tools) -> str:
    """Why a call cannot be made as it stands, in words for the model."""
    if not (tool := tools.get(call["name"])):
        names = ", ".join(tools)
        return f"There is no tool named {call['name']!r}. The tools are: {names}."
    if tool.args_schema is None:  # it takes one string, under any name
        return ""
    schema = tool.tool_call_schema
    if not isinstance(schema, dict):
        if getattr(tool.args_schema, "model_config", {}).get("extra") == "allow":
            return ""
        schema = getattr(schema, "model_json_schema", dict)()
    if wrong := list(unknown_keys(call["args"], schema, schema.get("$defs", {}))):
        return f"There is no argument named {', '.join(wrong)}. {takes(tool)}"
    return ""


def unknown_keys(value: Any, schema: Any, definitions: dict[str, Any]) -> Iterator[str]:
    """The keys, at any depth, that validation would drop without a word."""
    if not isinstance(schema, dict) or not isinstance(value, dict | list):
        return
    schema = definitions.get(schema.get("$ref", "").rpartition("/")[2], schema)
    if choices := schema.get("anyOf"):
        choices = [
            one for one in choices if one.get("type") in (None, json_type(value))
        ]
        found = [list(unknown_keys(value, one, definitions)) for one in choices]
        yield from min(found, key=len, default=[])
    elif isinstance(value, list):
        for item in value:
            yield from unknown_keys(item, schema.get("items"), definitions)
    elif "properties" in schema:
        for key, item in value.items():
            if key in schema["properties"]:
                yield from unknown_keys(item, schema["properties"][key], definitions)
            elif not schema.get("additionalProperties"):
                yield key


def json_type(value: dict[str, Any] | list[Any]) -> str:
    return "array" if isinstance(value, list) else "object"


def takes(tool: BaseTool) -> str:
    typed = [f"{name} ({spec.get('type', 'any')})" for name, spec in tool.args.items()]
    return f"{tool.name} takes {', '.join(typed) or 'no arguments'}."


def explain(error: BaseException, tool: BaseTool) -> str:
    if isinstance(error, ToolException):
        return str(error)
    schema_name = getattr(tool.args_schema, "__name__", "")
    if isinstance(error, ValidationError) and error.title == schema_name:
        # In our words: pydantic's change with its version, and hold a URL.
        places = [".".join(map(str, item["loc"])) for item in error.errors()]
        wrong = ", ".join(dict.fromkeys(places))
        return f"Missing or invalid argument: {wrong}. {takes(tool)}"
    if WRONG_THREAD.search(str(error)):
        raise CourseError(
            f"{tool.name} only works in your own thread. "
            f"Build the agent with tool_timeout=None to run it there.\n{error}"
        ) from error
    log.info("%s raised an exception.", tool.name, exc_info=error)
    return f"{type(error).__name__}: {error}"


def text_of(content: Any, limit: int) -> str:
    """A tool's output as text: JSON for data, and a short note for what is binary."""
    if isinstance(content, list) and content and all(map(is_block, content)):
        content = "\n".join(
            block["text"] if block["type"] == "text" else left_out(block["type"])
            for block in content
        )
    elif isinstance(content, list):
        content = json.dumps(content, ensure_ascii=False, default=str)
    text = BYTES.sub(without_bytes, str(content))
    return BASE64.sub(without_base64, text) if len(text) > limit else text


def is_block(item: Any) -> bool:
    """Whether this is a content block, and not a record that has a field `type`."""
    if not isinstance(item, dict):
        return False
    if item.get("type") == "text":
        plain = item.keys() <= {"type", "text", "id", "annotations", "extras"}
        return plain and isinstance(item.get("text"), str)
    is_media = item.get("type") in ("image", "image_url", "audio", "video", "file")
    return is_media and "url" not in item and bool(item.keys() & DATA_KEYS)


def left_out(what: str) -> str:
    return f"[{what} left out: only text can be shown]"


def without_bytes(literal: re.Match[str]) -> str:
    """LangChain writes bytes as b'...'. Keep those that are text."""
    if len(literal[0]) > 100:  # a short one may be part of some source code
        with suppress(SyntaxError, ValueError):
            text = ast.literal_eval(literal[0]).decode("utf-8", "replace")
            if "\0" in text or "\ufffd" in text:
                return left_out("binary data")
    return literal[0]


def without_base64(run: re.Match[str]) -> str:
    is_mixed = all(re.search(kind, run[0]) for kind in ("[a-z]", "[A-Z]", "[0-9]"))
    return left_out("binary data") if is_mixed and len(run[0]) > 1000 else run[0]


def result_for(
    call: ToolCall, text: str, error: bool = False, limit: int = MAX_RESULT
) -> ToolMessage:
    text = text.encode("utf-8", "replace").decode()  # half a character cannot be sent
    if len(text) > limit:
        text = f"{text[:limit]} [{len(text) - limit} more characters were cut]"
    if error:
        text = f"Error: {text}"
    return ToolMessage(
        text if text.strip() else "The tool returned nothing.",
        tool_call_id=call["id"],
        name=call["name"],
        status="error" if error else "success",
    )


def outcome_unknown(call: ToolCall, cause: str) -> ToolMessage:
    result = result_for(call, f"{cause} {prompts.UNKNOWN}", error=True)
    note(result, unsure_tools=[call["name"]])
    return result
