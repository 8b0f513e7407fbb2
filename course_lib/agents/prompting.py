"""What a ReAct agent sends: its rules, its worked examples in its own dialect, and then the history."""

import re
from statistics import mode

from langchain_core.messages import AIMessage, HumanMessage, SystemMessage, ToolCall, ToolMessage

from course_lib.agents import prompts
from course_lib.agents.examples import SORT_OF, Example
from course_lib.agents.loop import Agent
from course_lib.agents.run import Messages

LIKE = {"search": "search|find|wiki|look|query|retriev|page", "calculator": "calc|math|arith"}
LONG_QUESTION = 300  # characters; a longer question is not repeated after each result


class Prompted(Agent):
    def reply(self, thought: str, call: ToolCall | None, text: str = "") -> AIMessage:
        """One step of an example, as this kind of agent would write it."""
        raise NotImplementedError

    def prompt(self, history: Messages) -> Messages:
        """What is fixed comes first and the rest only grows, so a server's cache serves all but the last turn."""
        return [*self.opening, *self.turns(history, self.preface)]

    def open_with(self, format: str) -> None:
        self.opening: Messages = [SystemMessage(prompts.join(prompts.RULES, format, self.instructions))]
        for number, example in enumerate(self.examples):
            self.opening += self.turns(self.play(example, number))
        made_up_tools = self.examples and not self.own("search")
        self.preface = prompts.OWN_TOOLS.format(", ".join(self.tools) or "none") if made_up_tools else ""

    def turns(self, history: Messages, preface: str = "") -> Messages:
        """One question's messages as the model reads them. The question is repeated, or a small model loses it."""
        question = f"Question: {history[0].text}"
        turns: Messages = [HumanMessage(prompts.join(preface, question))]
        for message in history[1:]:
            if message.type == "tool" and self.remind and len(question) < LONG_QUESTION:
                message = message.model_copy(update={"content": f"{message.text}\n{question}"})
            if message.content or getattr(message, "tool_calls", None):  # servers refuse an empty reply
                turns.append(message)
        return turns

    def own(self, role: str) -> tuple[str, str] | None:
        """The name and argument of the agent's tool that is like an example's, if just one is."""
        simple = {name: next(iter(tool.args)) for name, tool in self.tools.items() if len(tool.args) == 1}
        for pattern in (f"^{role}$", role, LIKE.get(role, role)):
            if len(like := [name for name in simple if re.search(pattern, name, re.I)]) == 1:
                return like[0], simple[like[0]]
        return None

    def made_up(self, thing: str) -> tuple[str, str]:
        """A tool for an example, named in the style of the agent's own, because a small model copies that style."""
        verbs = [name.partition("_")[0] + "_" for name in self.tools if "_" in name]
        return (mode(verbs or [""]) + SORT_OF[thing], "name") if thing in SORT_OF else ("search", "query")

    def play(self, example: Example, number: int) -> Messages:
        """An example as the history that this agent would have left."""
        history: Messages = [HumanMessage(example.question)]
        for step in example.steps:
            if tool := self.own(step.tool) or (step.tool == "search" and self.made_up(step.input)):
                call = ToolCall(name=tool[0], args={tool[1]: step.input}, id=f"example{number}{len(history)}")
                history += [self.reply(step.thought, call), ToolMessage(step.observation, tool_call_id=call["id"])]
        return [*history, self.reply(example.closing, None, f"Final Answer: {example.answer}")]
