"""Native tool calling: the server parses the call."""

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, ToolCall

from course_lib.agents import prompts
from course_lib.agents.calling import Caller
from course_lib.agents.prompting import Prompted
from course_lib.agents.replies import Decision, read_native
from course_lib.agents.run import Messages


class Native(Prompted):
    def prepare(self, model: BaseChatModel) -> None:
        self.ask = Caller(model, list(self.tools.values()))
        self.open_with(prompts.NATIVE)

    def decide(self, history: Messages) -> Decision:
        return read_native(self.ask(self.prompt(history)), self.tools)

    def reply(self, thought: str, call: ToolCall | None, text: str = "") -> AIMessage:
        calls = [call] if call else []
        if (
            self.reference and self.thinking
        ):  # shown no reasoning in the examples, this model skips its own
            return AIMessage(
                text,
                tool_calls=calls,
                additional_kwargs={"reasoning": f"\n{thought}\n"},
            )
        return AIMessage(f"Thought: {thought}\n{text}", tool_calls=calls)
