"""`think → act`: the graph, not the prompt, puts a Thought before every action."""

import re

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, HumanMessage

from course_lib.agents import prompts
from course_lib.agents.calling import Caller
from course_lib.agents.native import Native
from course_lib.agents.replies import Decision, read_native, unlabelled, visible
from course_lib.agents.run import Messages, notes, reasoning_of

END_OF_THOUGHT = ["<tool_call>", "\nAction:", "\nFinal Answer:"]
NOT_THOUGHT = re.compile(
    r'<tool_call>|^\W*(?:Action|Final Answer)\W*:|\{\s*"name"', re.I | re.M
)


class TwoNode(Native):
    def prepare(self, model: BaseChatModel) -> None:
        super().prepare(model)
        # `think` is sent the same tools as `act`, so that both prompts start alike and the server's cache serves them.
        self.ask_thought = Caller(
            model, list(self.tools.values()), tool_choice="none", stop=END_OF_THOUGHT
        )
        self.ask_without_tools = Caller(
            model, stop=END_OF_THOUGHT
        )  # for a model that calls whenever it can
        # Ollama goes on with a reply that we begin, so each node writes only its half. Hosted servers need telling.
        begun = (
            [] if self.thinking else [AIMessage("Thought:")]
        )  # a begun reply would leave no room for reasoning
        self.nudge = begun if self.reference else [HumanMessage(prompts.THINK)]

    def think(self, history: Messages) -> Decision:
        """Keep the text, or else the end of the reasoning. Servers may ignore `tool_choice`, so any call is dropped."""
        ask = (
            self.ask_without_tools
            if any(notes(message).get("eager") for message in history)
            else self.ask_thought
        )
        reply = ask([*merged(self.prompt(history)), *self.nudge])
        thought = words(visible(reply)) or words(
            reasoning_of(reply).rpartition("\n\n")[2]
        )
        if not thought:
            malformed = reply.response_metadata.get("finish_reason") == "malformed_call"
            notes(reply)["eager"] = bool(
                reply.tool_calls or reply.invalid_tool_calls or malformed
            )
            return Decision(reply, problem="Write a Thought in words first.")
        return Decision(reply, f"Thought: {thought}", thought)

    def decide(self, history: Messages) -> Decision:
        """Take one action, or answer."""
        *turns, thought = merged(self.prompt(history))
        ending = (
            [AIMessage(f"{thought.text}\n")]
            if self.reference
            else [thought, HumanMessage(prompts.ACT)]
        )
        decision = read_native(self.ask([*turns, *ending]), self.tools)
        decision.thought, decision.calls = "", decision.calls[:1]
        decision.text = "" if decision.calls else decision.text
        return decision


def words(text: str) -> str:
    """The Thought in a text, or "" if it holds only an action."""
    thought = unlabelled(NOT_THOUGHT.split(text, maxsplit=1)[0])
    return thought if re.search(r"\w", thought) else ""


def merged(history: Messages) -> Messages:
    """Join each Thought to its action, because servers expect one assistant message a turn."""
    turns: Messages = []
    for message in history:
        if isinstance(message, AIMessage) and turns and turns[-1].type == "ai":
            thought = turns.pop().text
            if isinstance(message.content, list):
                blocks = [{"type": "text", "text": thought}, *message.content]
                blocks.sort(
                    key=lambda block: (
                        isinstance(block, str)
                        or "thinking" not in block.get("type", "")
                    )
                )
                message = message.model_copy(
                    update={"content": blocks}
                )  # Anthropic wants its thinking first
            else:
                message = message.model_copy(
                    update={"content": f"{thought}\n{message.content}"}
                )
        turns.append(message)
    return turns
