"""ReAct in plain text: the parser turns an Action line into a tool call."""

import json

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, ToolCall
from langchain_core.tools import BaseTool

from course_lib.agents import prompts
from course_lib.agents.calling import Caller
from course_lib.agents.prompting import Prompted
from course_lib.agents.replies import Decision, read_text
from course_lib.agents.run import Messages, written


class Text(Prompted):
    format = prompts.TEXT

    def prepare(self, model: BaseChatModel) -> None:
        self.ask = Caller(model, stop=["\nObservation:"])
        self.open_with("\n".join([self.format, *map(signature, self.tools.values())]))

    def decide(self, history: Messages) -> Decision:
        return read_text(
            self.ask([as_text(message) for message in self.prompt(history)]), self.tools
        )

    def reply(self, thought: str, call: ToolCall | None, text: str = "") -> AIMessage:
        action = f"Action: {written(call)}" if call else text
        return AIMessage(f"Thought: {thought}\n{action}")


class ActOnly(Text):
    """The ReAct paper's control: the same agent with the Thoughts taken out."""

    format = prompts.ACT_ONLY

    def reply(self, thought: str, call: ToolCall | None, text: str = "") -> AIMessage:
        return AIMessage(super().reply(thought, call, text).text.partition("\n")[2])


def signature(tool: BaseTool) -> str:
    shape = json.dumps(
        {name: spec.get("type", "value") for name, spec in tool.args.items()}
    )
    return f"{tool.name}[{next(iter(tool.args)) if len(tool.args) == 1 else shape}]: {tool.description}"


def as_text(message: BaseMessage) -> BaseMessage:
    """The model was offered no tools, so it must see no calls and no tool messages."""
    if message.type == "tool":
        return HumanMessage(f"Observation: {message.text}")
    return (
        AIMessage(message.text, additional_kwargs=message.additional_kwargs)
        if message.type == "ai"
        else message
    )
