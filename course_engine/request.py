"""A chat request, checked, and turned into a job for the engine."""

import json
import random
from typing import Any, Literal

import openvino_genai as genai
from pydantic import BaseModel, Field, ValidationError

from course_engine import CONTEXT, prompt
from course_engine.batcher import Batcher, Job
from course_engine.prompt import Json
from course_engine.reply import CALL, THINK


class Refusal(Exception):
    def __init__(self, status: int, code: str, message: str) -> None:
        super().__init__(message)
        self.status = status
        self.body = {"error": {"code": code, "message": message}}


class Chat(BaseModel):
    """The fields of OpenAI's chat API that are served. Any other is ignored."""

    messages: list[Json] = Field(min_length=1)
    tools: list[Json] | None = None
    tool_choice: Literal["auto", "none", "required"] | Json | None = None
    response_format: Json | None = None
    reasoning_effort: str | None = None
    stop: str | list[str] | None = None
    max_tokens: int | None = Field(None, ge=1)
    max_completion_tokens: int | None = Field(None, ge=1)
    temperature: float | None = Field(None, ge=0, le=2)
    top_p: float | None = Field(None, gt=0, le=1)
    seed: int | None = None
    n: Literal[1] | None = None
    stream: bool | None = None

    @property
    def thinking(self) -> bool:
        return self.reasoning_effort not in (None, "none")

    @property
    def must_call(self) -> bool:
        return bool(self.tools) and self.tool_choice not in (None, "auto", "none")

    @property
    def stops(self) -> list[str]:
        given = [self.stop] if isinstance(self.stop, str) else self.stop or []
        no_calls = [CALL] if self.tool_choice == "none" else []
        return [prompt.END, prompt.START, *filter(None, given), *no_calls]

    @property
    def opening(self) -> str:
        """What the reply has begun with, and which its reader must see."""
        if prompt.begins_in_reasoning(self.messages, self.thinking):
            return THINK
        return CALL if self.must_call else ""

    def text(self) -> str:
        thinking = self.thinking and not self.schema_of_reply()  # no room for both
        text = prompt.render(self.messages, self.tools or [], thinking)
        return f"{text}{CALL}\n" if self.must_call else text

    def schema_of_reply(self) -> Json | None:
        if self.must_call:
            return {"anyOf": [schema_of_call(tool) for tool in self.allowed_tools()]}
        match self.response_format:
            case None | {"type": "text"}:
                return None
            case {"type": "json_object"}:
                return {"type": "object"}
            case {"type": "json_schema", "json_schema": {"schema": dict(schema)}}:
                return schema
        raise ValueError("response_format is not text, json_object or json_schema")

    def allowed_tools(self) -> list[Json]:
        functions = [tool["function"] for tool in self.tools or []]
        match self.tool_choice:
            case {"function": {"name": name}}:
                names = [name]
            case {"allowed_tools": {"mode": "required", "tools": list(chosen)}}:
                names = [tool["function"]["name"] for tool in chosen]
            case "required":
                return functions
            case _:
                raise ValueError("this form of tool_choice is not served")
        functions = [each for each in functions if each["name"] in names]
        if not functions:
            raise ValueError("tool_choice names none of the tools")
        return functions

    def config(self, room: int, end_token: int) -> genai.GenerationConfig:
        config = genai.GenerationConfig()
        cap = self.max_completion_tokens or self.max_tokens or room
        config.max_new_tokens = min(cap, room)
        config.stop_token_ids = {end_token}
        if self.temperature != 0:
            config.do_sample = True
            config.temperature = self.temperature or 1.0
            config.top_p = self.top_p or 1.0
            seed = random.getrandbits(32) if self.seed is None else self.seed
            config.rng_seed = seed % 2**32
        if schema := self.schema_of_reply():
            check(schema)
            config.structured_output_config = self.shape(json.dumps(schema))
        return config

    def shape(self, schema: str) -> genai.StructuredOutputConfig:
        shapes = genai.StructuredOutputConfig
        if not self.must_call:
            return shapes(json_schema=schema)
        # The model ends a call's last value and its line in one token. If that token
        # were ruled out, it would go on writing inside the value.
        call = shapes.JSONSchema(schema) + shapes.ConstString("\n</tool_call>")
        return shapes(structural_tags_config=call)


def check(schema: Json) -> None:
    """The engine would find a fault only in a step that others share."""
    from jsonschema import Draft202012Validator, SchemaError

    try:
        Draft202012Validator.check_schema(schema)
    except SchemaError as error:
        raise ValueError(f"in its schema, {error.message[:200]}") from None


def schema_of_call(function: Json) -> Json:
    arguments = function.get("parameters") or {"type": "object"}
    return {
        "type": "object",
        "properties": {"name": {"const": function["name"]}, "arguments": arguments},
        "required": ["name", "arguments"],
    }


def too_long(size: str) -> Refusal:
    return Refusal(
        400,
        "context_length_exceeded",
        f"The prompt is too long: {size}, for a context of {CONTEXT} tokens.",
    )


def accept(body: bytes, batcher: Batcher) -> tuple[Chat, Job]:
    try:
        chat = Chat.model_validate_json(body)
        tokens = batcher.encode(chat.text())
        if len(tokens) >= CONTEXT:
            raise too_long(f"{len(tokens)} tokens")
        config = chat.config(CONTEXT - len(tokens), *batcher.encode(prompt.END))
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        message = f"The request is not valid: {cause_of(error)}."
        raise Refusal(400, "invalid_request", message) from None
    return chat, Job(tokens, config, chat.stops)


def cause_of(error: Any) -> str:
    if isinstance(error, ValidationError):
        first = error.errors()[0]
        return " ".join([*map(str, first["loc"][:1]), first["msg"]])
    return f"it lacks {error}" if isinstance(error, KeyError) else str(error)
