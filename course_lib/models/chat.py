"""`ChatOpenAI`, taught to return a model's reasoning as it came, and to try again."""

import json
import logging
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import aclosing, closing, contextmanager, suppress
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage
from langchain_core.outputs import ChatGenerationChunk, ChatResult
from langchain_openai import ChatOpenAI
from pydantic import Field, SecretStr

from course_lib.models import failures, turns
from course_lib.models.failures import BROKEN_OFF, NoReply, TooLong, apersist, persist

Json = dict[str, Any]
REASONING_FIELDS = (
    "reasoning",
    "reasoning_content",
    "reasoning_details",
    "extra_content",
    "thought_signature",
)
OPTIONAL = ("stop", "temperature", "seed", "tool_choice", "include", "stream_options")
SWITCHES = ("thinking", "thinking, asked another way")
CAP = "max_completion_tokens"  # LangChain's name for max_tokens, which few servers know
AS_ASKED = "as_asked"  # read and removed by the transport that keeps recordings
STOPPED = {"finish_reason": "stop", "normalized_finish_reason": "stop"}


class ChatModel(ChatOpenAI):
    provider: str = ""
    aids: str = "none"  # which aids an agent gives this model unless told
    paid: bool = False
    recorded: bool = False  # whether its transport keeps recordings
    retries: int = 3  # the client beneath makes none
    switches: list[Json] = []  # the ways to set thinking as asked, the best first
    refused: set[str] = set()  # what its server has turned out not to take
    # For error messages: what to call the server, the key's setting, and what to hide.
    server: str = ""
    key_name: str = ""
    secrets: list[SecretStr] = Field(default=[], exclude=True)
    # Set for servers that would silently drop the start of a longer prompt.
    context_tokens: int | Callable[[], int] | None = Field(default=None, exclude=True)
    count_workers: Callable[[], int] | None = Field(default=None, exclude=True)

    @property
    def workers(self) -> int:
        """How many calls at once suit this model, as things stand now."""
        return self.count_workers() if self.count_workers else 1

    def __repr_args__(self) -> Any:
        """Only these, since an address or an option may hold a key."""
        return [("provider", self.provider), ("model_name", self.model_name)]

    # One call, in LangChain's four forms.

    def _generate(
        self, messages: Any, stop: Any = None, run_manager: Any = None, **options: Any
    ) -> ChatResult:
        generate = super()._generate

        def send(left_out: frozenset[str]) -> ChatResult:
            return generate(messages, stop, run_manager, left_out=left_out, **options)

        with self._call(stop, options) as optional:
            result = persist(send, self, optional, self.refused)
        return self._finished(result, stop)

    async def _agenerate(
        self, messages: Any, stop: Any = None, run_manager: Any = None, **options: Any
    ) -> ChatResult:
        generate = super()._agenerate

        def send(left_out: frozenset[str]) -> Any:
            return generate(messages, stop, run_manager, left_out=left_out, **options)

        with self._call(stop, options) as optional:
            result = await apersist(send, self, optional, self.refused)
        return self._finished(result, stop)

    def _stream(
        self, messages: Any, stop: Any = None, run_manager: Any = None, **options: Any
    ) -> Iterator[ChatGenerationChunk]:
        """A call can be tried again only until its first chunk has been handed on."""
        stream = super()._stream
        smoother = self._smoother(stop)

        def start(left_out: frozenset[str]) -> Any:
            chunks = stream(messages, stop, left_out=left_out, **options)
            return smoother.first(next(chunks, None)), chunks

        with self._call(stop, options) as optional:
            first, chunks = persist(start, self, optional, self.refused)
            with closing(chunks):
                yield first
                yield from map(smoother.next, chunks)
            yield smoother.last()

    async def _astream(
        self, messages: Any, stop: Any = None, run_manager: Any = None, **options: Any
    ) -> AsyncIterator[ChatGenerationChunk]:
        stream = super()._astream
        smoother = self._smoother(stop)

        async def start(left_out: frozenset[str]) -> Any:
            chunks = stream(messages, stop, left_out=left_out, **options)
            return smoother.first(await anext(chunks, None)), chunks

        with self._call(stop, options) as optional:
            first, chunks = await apersist(start, self, optional, self.refused)
            async with aclosing(chunks):
                yield first
                async for chunk in chunks:
                    yield smoother.next(chunk)
            yield smoother.last()

    @contextmanager
    def _call(self, stop: Any, options: Json) -> Iterator[list[str]]:
        """Count a call, give what it can do without, and explain it if it fails."""
        spend = failures.before_paid_call.get()
        if spend and self.paid and not self.recorded:  # a transport counts its misses
            spend(self.model_name)
        sent = self._default_params | options
        sent |= {"stop": self._stops(stop) or None, "stream_options": True}
        known = set(self.refused)
        try:
            yield [
                *failures.ABOUT_TURNS,
                "the name max_tokens",
                *(name for name in OPTIONAL if sent.get(name) is not None),
                *["max_tokens"] * bool({"max_tokens", CAP} & sent.keys()),
                *SWITCHES[: len(self.switches)],
            ]
        except Exception as error:
            if failures.is_from_server(error):
                raise failures.explain(error, self) from None
            raise
        last_switch = SWITCHES[: len(self.switches)][-1:]
        for name in (self.refused - known) & {"temperature", "seed", *last_switch}:
            what = "the thinking switch" if name in SWITCHES else name
            logging.getLogger(__name__).warning(
                "%s refused %s, so it uses its default.", self.model_name, what
            )

    def _smoother(self, stop: Any) -> Any:
        from course_lib.models.streams import Smoother  # which imports this file

        return Smoother(self._stops(stop))

    def _stops(self, stop: Any) -> list[str]:
        stop = stop or self.stop or []
        return [stop] if isinstance(stop, str) else list(stop)

    # The request.

    def _get_request_payload(
        self, input_: Any, *, stop: list[str] | None = None, **options: Any
    ) -> Json:
        left_out = options.pop("left_out", frozenset(self.refused))
        payload = super()._get_request_payload(input_, stop=stop, **options)
        messages = self._convert_input(input_).to_messages()
        for message, sent in zip(messages, payload.get("messages", []), strict=False):
            if isinstance(message, AIMessage):
                self._restore_reasoning(message.additional_kwargs, sent)
        self._check_size(payload)
        if self.use_responses_api:
            payload.pop("seed", None)  # that API has none

        # LangChain lets a call's extra_body replace the model's, and renames the cap.
        extra = payload.pop("extra_body", None)
        asked = payload | dict(self.extra_body or {})
        if CAP in asked and not self.use_responses_api:
            asked["max_tokens"] = asked.pop(CAP)
        if extra and extra != self.extra_body:
            asked |= extra
        body = self._adapted(asked, left_out)
        if self.recorded:  # a key must not depend on what a server once refused
            first = self._adapted(asked, frozenset())
            changed = [key for key in first | body if first.get(key) != body.get(key)]
            body[AS_ASKED] = {name: first.get(name) for name in changed}
        known = {name: body.pop(name) for name in payload if name in body}
        return known | {"extra_body": body}

    def _restore_reasoning(self, kept: Json, sent: Json) -> None:
        """Put back what the server sent with this turn, in the fields that it used."""
        for field in REASONING_FIELDS:
            if field in kept:
                sent[field] = kept[field]
        calls = sent.get("tool_calls", [])
        signatures = kept.get("call_signatures", [])
        for call, signature in zip(calls, signatures, strict=False):
            if signature:
                call["extra_content"] = signature

    def _adapted(self, asked: Json, left_out: frozenset[str]) -> Json:
        """The request, changed in the ways that this server has asked for."""
        body = {name: value for name, value in asked.items() if name not in left_out}
        ways = zip(SWITCHES, self.switches, strict=False)
        body = next((way for name, way in ways if name not in left_out), {}) | body
        if "the name max_tokens" in left_out and "max_tokens" in body:
            body[CAP] = body.pop("max_tokens")
        if "messages" in body and left_out & failures.ABOUT_TURNS.keys():
            body["messages"] = turns.rewritten(body["messages"], left_out)
        return body

    def _check_size(self, payload: Json) -> None:
        limit = self.context_tokens
        if not (limit := limit() if callable(limit) else limit):
            return
        prompt = [payload.get("messages"), payload.get("tools")]
        size = len(json.dumps(prompt, ensure_ascii=False).encode()) // 3
        if size > limit:
            larger = " or restart Ollama with a larger OLLAMA_CONTEXT_LENGTH"
            raise TooLong(
                f"The prompt is too long: about {size} tokens, for a context of "
                f"{limit}. Shorten it{larger if self.provider == 'ollama' else ''}."
            )

    # The reply.

    def _create_chat_result(
        self, response: Any, generation_info: Json | None = None
    ) -> ChatResult:
        for choice in getattr(response, "choices", None) or []:
            for call in getattr(choice.message, "tool_calls", None) or []:
                call.function.arguments = as_json_text(call.function.arguments)
        if hasattr(response, "model_dump"):
            body = response.model_dump(warnings=False)
        else:
            body = response
        result = super()._create_chat_result(response, generation_info)
        if not body["choices"]:
            raise NoReply("The reply has no choices.")
        for generation, choice in zip(result.generations, body["choices"], strict=True):
            keep_reasoning(choice, choice["message"], generation.message)
        return result

    def _convert_chunk_to_generation_chunk(
        self, chunk: Json, default_chunk_class: type, base_generation_info: Json | None
    ) -> ChatGenerationChunk | None:
        choices = chunk.get("chunk", chunk).get("choices")
        delta = (choices[0].get("delta") or {}) if choices else {}
        for call in delta.get("tool_calls") or []:
            function = call.get("function") or {}
            if function.get("name") and function.get("arguments"):  # it may be whole
                function["arguments"] = as_json_text(function["arguments"])
        convert = super()._convert_chunk_to_generation_chunk
        generation = convert(chunk, default_chunk_class, base_generation_info)
        if generation and choices:
            keep_reasoning(choices[0], delta, generation.message)
        return generation

    def _finished(self, result: ChatResult, stop: Any) -> ChatResult:
        """Give every API a `finish_reason`, and `stop` where the server has none."""
        for generation in result.generations:
            message = generation.message
            if self.use_responses_api:
                message.response_metadata |= ending(message.response_metadata)
            if cut_at_stop(message, self._stops(stop)):
                info = generation.generation_info or {}
                generation.generation_info = info | STOPPED
                message.response_metadata |= STOPPED
        return result


def as_json_text(arguments: Any) -> str:
    """A call's arguments should be an object encoded once, but servers differ."""
    value = arguments
    with suppress(ValueError, RecursionError):
        while isinstance(value, str) and value.strip():
            value = json.loads(value)
    if isinstance(value, list) and len(value) == 1 and isinstance(value[0], dict):
        value = value[0]
    if value in (None, "", []):
        value = {}
    if isinstance(value, dict) or not isinstance(arguments, str):
        return json.dumps(value)
    return arguments


def keep_reasoning(choice: Json, received: Json, message: BaseMessage) -> None:
    """Keep what LangChain drops of a reply, or of one chunk of it."""
    if choice.get("finish_reason") in BROKEN_OFF:
        detail = choice.get("error") or choice["finish_reason"]
        raise NoReply(f"The server broke off its reply: {detail}")
    for field in REASONING_FIELDS:
        if received.get(field) is not None:
            message.additional_kwargs[field] = received[field]
    calls = received.get("tool_calls") or []
    signatures = [call.get("extra_content") for call in calls]
    if any(signatures):
        message.additional_kwargs["call_signatures"] = signatures


def ending(metadata: Json) -> Json:
    """The Responses API's `status`, as the `finish_reason` of every other API."""
    if "status" not in metadata:
        return {}
    reason = "stop"
    if metadata["status"] != "completed":
        cause = (metadata.get("incomplete_details") or {}).get("reason")
        reason = cause if cause == "content_filter" else "length"
    origin = (metadata.get("metadata") or {}).get("system_fingerprint", "")
    return {"finish_reason": reason, "system_fingerprint": origin}


def cut_at_stop(message: BaseMessage, stops: list[str]) -> bool:
    """End the text before the first stop sequence, and say whether there was one."""
    text = message.text
    places = [text.index(stop) for stop in stops if stop and stop in text]
    if places:
        set_text(message, text[: min(places)])
    return bool(places)


def set_text(message: BaseMessage, text: str) -> None:
    if isinstance(message.content, str):
        message.content = text
        return
    for block in message.content:
        if isinstance(block, dict) and block.get("type") == "text" and "text" in block:
            block["text"], text = text, ""
