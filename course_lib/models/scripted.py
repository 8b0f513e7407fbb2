"""A scripted model, for tests and exercise checks. It supplies no lesson's result."""

from collections.abc import Sequence
from typing import Any

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, BaseMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from langchain_core.runnables import Runnable


class ScriptedModel(BaseChatModel):
    """Gives its replies in order, then repeats the last.

    `requests` and `options` keep what each call was sent.
    """

    replies: list[AIMessage]
    requests: list[list[BaseMessage]] = []
    options: list[dict[str, Any]] = []

    def __init__(self, replies: Sequence[str | AIMessage], **fields: Any) -> None:
        fields["replies"] = [
            AIMessage(reply) if isinstance(reply, str) else reply for reply in replies
        ]
        super().__init__(**fields)

    @property
    def _llm_type(self) -> str:
        return "scripted"

    def bind_tools(
        self, tools: Sequence[Any], **options: Any
    ) -> Runnable[Any, AIMessage]:
        return self.bind(tools=tools, **options)

    def _generate(
        self,
        messages: list[BaseMessage],
        stop: Any = None,
        run_manager: Any = None,
        **options: Any,
    ) -> Any:
        position = min(len(self.requests), len(self.replies) - 1)
        reply = self.replies[position].model_copy(deep=True)
        reply.response_metadata |= {
            "model_name": "scripted model",
            "system_fingerprint": "scripted",
        }
        self.requests.append(list(messages))
        self.options.append(options | {"stop": stop})
        return ChatResult(generations=[ChatGeneration(message=reply)])
