"""Chunks that add up to the reply that `invoke` would have given."""

from langchain_core.messages import AIMessageChunk
from langchain_core.messages.ai import UsageMetadata
from langchain_core.outputs import ChatGenerationChunk

from course_lib.models.chat import STOPPED, Json, cut_at_stop, ending, set_text
from course_lib.models.failures import NoReply

FRAGMENTS = ("text", "summary", "data", "signature")  # of OpenRouter's reasoning
ENDINGS = ("finish_reason", "normalized_finish_reason", "model_name")


class Smoother:
    """LangChain joins chunks by adding every field, but servers repeat some fields.

    So the usage and the ending are held back, and sent once in a last chunk.
    """

    def __init__(self, stops: list[str]) -> None:
        self.stops = stops
        self.stopped = False
        self.held = ""  # text that may be the start of a stop sequence
        self.block: Json | None = None  # where that text goes, under the Responses API
        self.usage: UsageMetadata | None = None
        self.ending: Json = {}
        self.labels: set[str] = set()
        self.unsigned = 0  # calls since the last one with a signature

    def first(self, chunk: ChatGenerationChunk | None) -> ChatGenerationChunk:
        if chunk is None:
            raise NoReply("The stream was empty.")
        return self.next(chunk)

    def next(self, chunk: ChatGenerationChunk) -> ChatGenerationChunk:
        message = chunk.message
        if not isinstance(message, AIMessageChunk):
            return chunk
        self.usage = message.usage_metadata or self.usage
        message.usage_metadata = None
        message.chunk_position = None
        for fields in (message.response_metadata, chunk.generation_info or {}):
            for name in fields.keys() & {*ENDINGS, "system_fingerprint"}:
                self.ending[name] = fields.pop(name)
        self.ending |= ending(message.response_metadata)
        self.label_once(message.additional_kwargs)
        self.place_signatures(message)
        if self.stops and message.text:
            self.hold_text(message)
        return ChatGenerationChunk(
            message=message, generation_info=chunk.generation_info
        )

    def last(self) -> ChatGenerationChunk:
        if not self.ending.get("finish_reason"):
            raise NoReply("The stream ended before the reply did.")
        content: str | list[str | Json] = self.held
        if self.held and self.block:
            content = [self.block | {"text": self.held}]
        message = AIMessageChunk(
            content=content,
            usage_metadata=self.usage,
            response_metadata=self.ending | (STOPPED if self.stopped else {}),
            chunk_position="last",
        )
        return ChatGenerationChunk(message=message)

    def label_once(self, kept: Json) -> None:
        for detail in kept.get("reasoning_details", []):
            for name in detail.keys() - {"index", "type", *FRAGMENTS}:
                label = f"{detail.get('index')} {detail.get('type')} {name}"
                if label in self.labels and "index" in detail:
                    del detail[name]
                elif detail[name] is not None:
                    self.labels.add(label)

    def place_signatures(self, message: AIMessageChunk) -> None:
        """The list of signatures has a place for each call, signed or not."""
        if signatures := message.additional_kwargs.get("call_signatures"):
            signatures[:0] = [None] * self.unsigned
            self.unsigned = 0
        else:
            self.unsigned += sum(bool(c["name"]) for c in message.tool_call_chunks)

    def hold_text(self, message: AIMessageChunk) -> None:
        for block in message.content:
            if isinstance(block, dict) and block.get("type") == "text":
                self.block = {"type": "text", "index": block.get("index")}
        set_text(message, "" if self.stopped else self.held + message.text)
        self.stopped = self.stopped or cut_at_stop(message, self.stops)
        text = str(message.text)
        starts = (stop[:n] for stop in self.stops for n in range(len(stop)))
        held = max(filter(text.endswith, starts), key=len, default="")
        self.held = "" if self.stopped else held
        set_text(message, text.removesuffix(self.held))
