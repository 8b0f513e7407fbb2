"""Calling any LangChain chat model, and surviving what its server does."""

import time
from collections.abc import Sequence
from functools import cache
from typing import Any

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, BaseMessage
from langchain_core.runnables import Runnable
from langchain_core.tools import BaseTool
from pydantic import ValidationError

from course_lib.agents.run import reasoning_of
from course_lib.models.failures import MalformedCall, persist

TIMEOUT = 600  # seconds, for a plain ChatOpenAI, which would otherwise wait for ever


class Caller:
    """Sends messages to one model, leaving out from then on any parameter that its server refuses."""

    def __init__(
        self, model: BaseChatModel, tools: Sequence[BaseTool] = (), **options: Any
    ) -> None:
        self.model, self.tools, self.options, self.refused = (
            model,
            list(tools),
            options,
            set[str](),
        )
        self.optional = [
            *options,
            *["temperature"] * (getattr(model, "temperature", None) is not None),
        ]
        self.bound = cache(self.bind)

    def bind(self, left_out: frozenset[str]) -> Runnable[Any, AIMessage]:
        model = (
            self.model.model_copy(update={"temperature": None})
            if "temperature" in left_out
            else self.model
        )
        options = {
            name: value for name, value in self.options.items() if name not in left_out
        }
        if (
            hasattr(model, "root_client")
            and getattr(model, "request_timeout", 0) is None
        ):
            options["timeout"] = TIMEOUT
        choice = (
            {"tool_choice": options.pop("tool_choice")}
            if "tool_choice" in options
            else {}
        )
        return (model.bind_tools(self.tools, **choice) if self.tools else model).bind(
            **options
        )

    def __call__(self, messages: Sequence[BaseMessage]) -> AIMessage:
        started = time.perf_counter()
        try:
            reply = persist(
                lambda out: self.bound(out).invoke(messages),
                self.model,
                self.optional,
                self.refused,
            )
        except (
            MalformedCall,
            ValidationError,
        ):  # LangChain raises the latter when arguments are not an object
            reply = AIMessage("", response_metadata={"finish_reason": "malformed_call"})
        reply.response_metadata["notes"] = {
            "seconds": time.perf_counter() - started,
            "reasoning": reasoning_of(reply),
        }
        return reply
