"""`ChatOpenAI`, taught to send a model's reasoning back as it came, and to leave out what a server refuses."""

import json
import logging
from collections.abc import Callable
from typing import Any

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage
from langchain_core.outputs import ChatResult
from langchain_openai import ChatOpenAI
from pydantic import Field

from course_lib.models.budget import budget
from course_lib.models.failures import THINKING, ModelFailure, persist

REASONING_FIELDS = (
    "reasoning",
    "reasoning_content",
    "reasoning_details",
    "extra_content",
    "thought_signature",
)
OPTIONAL = {
    "stop",
    "temperature",
    "seed",
    "tool_choice",
    "include",
    "max_tokens",
    *THINKING,
}
UNSIGNED = {"google": {"thought_signature": "skip_thought_signature_validator"}}


class ChatModel(ChatOpenAI):
    provider: str = ""
    key_name: str = ""  # the setting that holds the key, for error messages
    paid: bool = False
    aids: str = (
        "none"  # which of agents.aids.AIDS an agent gives this model unless told
    )
    extras: dict[
        str, Any
    ] = {}  # sent with every request; a call's own `extra_body` would replace the model's
    refused: set[str] = set()
    # Set for servers that would silently drop the start of a longer prompt.
    context_tokens: int | Callable[[], int] | None = Field(default=None, exclude=True)

    def _generate(
        self, messages: Any, stop: Any = None, run_manager: Any = None, **kwargs: Any
    ) -> ChatResult:
        if self.paid and (cap := budget.get()):
            cap.spend(self.model_name)
        generate, known = super()._generate, set(self.refused)
        sent = (
            self._default_params
            | self.extras
            | kwargs
            | ({"stop": stop} if stop else {})
        )
        result = persist(
            lambda left_out: generate(
                messages, stop, run_manager, left_out=left_out, **kwargs
            ),
            self,
            OPTIONAL & sent.keys(),
            self.refused,
        )
        if (self.refused - known).intersection(THINKING):
            logging.getLogger(__name__).warning(
                "%s refused the thinking switch, so it uses its default.",
                self.model_name,
            )
        return result

    async def _agenerate(self, *args: Any, **kwargs: Any) -> ChatResult:
        """Run `_generate` in a thread, so that async calls get the same cap and the same errors."""
        return await BaseChatModel._agenerate(self, *args, **kwargs)

    def _create_chat_result(
        self, response: Any, generation_info: dict | None = None
    ) -> ChatResult:
        result = super()._create_chat_result(response, generation_info)
        choices = (
            response
            if isinstance(response, dict)
            else response.model_dump(warnings=False)
        )["choices"]
        if not choices:
            raise IndexError("The reply has no choices.")
        for generation, choice in zip(result.generations, choices, strict=True):
            received, kept = choice["message"], generation.message.additional_kwargs
            kept.update(
                {
                    field: received[field]
                    for field in REASONING_FIELDS
                    if received.get(field) is not None
                }
            )
            if any(
                signatures := [
                    call.get("extra_content")
                    for call in received.get("tool_calls") or []
                ]
            ):
                kept["call_signatures"] = signatures
        return result

    def _get_request_payload(
        self, input_: Any, *, stop: list[str] | None = None, **kwargs: Any
    ) -> dict:
        left_out = kwargs.pop("left_out", ())
        payload = super()._get_request_payload(input_, stop=stop, **kwargs)
        for message, sent in zip(
            self._convert_input(input_).to_messages(),
            payload.get("messages", []),
            strict=False,
        ):
            if isinstance(message, AIMessage):
                self._restore_reasoning(message.additional_kwargs, sent)
        extras = self.extras | (payload.get("extra_body") or {})
        if (
            "max_tokens" in left_out and "max_tokens" in extras
        ):  # reasoning models on Azure know it by another name
            extras["max_completion_tokens"] = extras["max_tokens"]
        if self.use_responses_api:
            payload.pop("seed", None)  # that API has none
        self._check_size(payload)
        payload["extra_body"] = {
            name: value for name, value in extras.items() if name not in left_out
        }
        return {name: value for name, value in payload.items() if name not in left_out}

    def _restore_reasoning(self, kept: dict[str, Any], sent: dict[str, Any]) -> None:
        sent.update({field: kept[field] for field in REASONING_FIELDS if field in kept})
        calls = sent.get("tool_calls", [])
        for call, signature in zip(
            calls, kept.get("call_signatures", []), strict=False
        ):
            call.update({"extra_content": signature} if signature else {})
        # These two demand reasoning even of turns that their model never wrote, such as worked examples.
        if self.provider == "gemini" and calls:
            calls[0].setdefault("extra_content", UNSIGNED)
        if self.provider == "deepseek":
            sent.setdefault("reasoning_content", "")

    def _check_size(self, payload: dict) -> None:
        if (
            limit := self.context_tokens()
            if callable(self.context_tokens)
            else self.context_tokens
        ):
            size = (
                len(
                    json.dumps(
                        [payload.get("messages"), payload.get("tools")],
                        ensure_ascii=False,
                    ).encode()
                )
                // 3
            )
            if size > limit:
                fix = (
                    " or restart Ollama with a larger OLLAMA_CONTEXT_LENGTH"
                    if self.provider == "ollama"
                    else ""
                )
                raise ModelFailure(
                    f"The prompt is too long: about {size} tokens, for a context of {limit}. Shorten it{fix}."
                )
