"""What a ReAct agent sends: its rules, its worked examples in its own dialect, and then the history."""

import re
from collections import Counter
from typing import Any

from langchain_core.messages import (
    AIMessage,
    HumanMessage,
    SystemMessage,
    ToolCall,
    ToolMessage,
)

from course_lib.agents import prompts
from course_lib.agents.examples import EXAMPLES, SORT_OF, Example, Step
from course_lib.agents.loop import Agent
from course_lib.agents.records import RECORDS
from course_lib.agents.run import Messages

LIKE = {
    "search": "search|find|wiki|look|query|retriev|page",
    "calculator": "calc|math|arith",
}
ID = re.compile(r"(?:^|_)(?:id|ID)$|[a-z]I[dD]$")  # the name of an argument
LONG_QUESTION = 300  # characters; a longer question is not repeated after each result


class Prompted(Agent):
    def reply(self, thought: str, call: ToolCall | None, text: str = "") -> AIMessage:
        """One step of an example, as this kind of agent would write it."""
        raise NotImplementedError

    def prompt(self, history: Messages) -> Messages:
        """What is fixed comes first and the rest only grows, so a server's cache serves all but the last turn."""
        return [*self.opening, *self.turns(history, self.preface)]

    def open_with(self, format: str) -> None:
        self.opening: Messages = [
            SystemMessage(prompts.join(prompts.RULES, format, self.instructions))
        ]
        takes_ids = any(
            ID.search(name) for tool in self.tools.values() for name in tool.args
        )
        examples = (
            self.examples
            if self.examples is not None
            else RECORDS
            if takes_ids
            else EXAMPLES
        )
        for number, example in enumerate(examples):
            self.opening += self.turns(self.play(example, number))
        calls = filter(
            None,
            (self.call_for(step) for example in examples for step in example.steps),
        )
        made_up_tools = any(name not in self.tools for name, _ in calls)
        self.preface = (
            prompts.OWN_TOOLS.format(", ".join(self.tools) or "none")
            if made_up_tools
            else ""
        )

    def turns(self, history: Messages, preface: str = "") -> Messages:
        """One question's messages as the model reads them. The question is repeated, or a small model loses it."""
        question = f"Question: {history[0].text}"
        turns: Messages = [HumanMessage(prompts.join(preface, question))]
        for message in history[1:]:
            if message.type == "tool" and self.remind and len(question) < LONG_QUESTION:
                message = message.model_copy(
                    update={"content": f"{message.text}\n{question}"}
                )
            if message.content or getattr(
                message, "tool_calls", None
            ):  # servers refuse an empty reply
                turns.append(message)
        return turns

    def own(self, role: str) -> tuple[str, str] | None:
        """The name and argument of the agent's tool that is like an example's, if just one is."""
        simple = {
            name: next(iter(tool.args))
            for name, tool in self.tools.items()
            if len(tool.args) == 1
        }
        for pattern in (f"^{role}$", role, LIKE.get(role, role)):
            if (
                len(like := [name for name in simple if re.search(pattern, name, re.I)])
                == 1
            ):
                return like[0], simple[like[0]]
        return None

    def made_up(self, sort: str) -> str:
        """An example's tool, named as most of the agent's are (get_boat, boat_details): a small model copies it."""
        parts = [name.split("_") for name in self.tools if "_" in name]
        names = Counter(
            name
            for first, *_, last in parts
            for name in (f"{first}_{sort}", f"{sort}_{last}")
        )
        return next(
            (name for name, count in names.items() if count > len(parts) / 2), sort
        )

    def call_for(self, step: Step) -> tuple[str, dict[str, Any]] | None:
        """The tool and arguments of an example's step. A step for a tool that the agent lacks may be left out."""
        if isinstance(step.input, dict):
            return step.tool if step.tool in self.tools else self.made_up(
                step.tool
            ), step.input
        if own := self.own(step.tool):
            return own[0], {own[1]: step.input}
        if step.tool == "search" and step.input in SORT_OF:
            return self.made_up(SORT_OF[step.input]), {"name": step.input}
        return ("search", {"query": step.input}) if step.tool == "search" else None

    def play(self, example: Example, number: int) -> Messages:
        """An example as the history that this agent would have left."""
        history: Messages = [HumanMessage(example.question)]
        for step in example.steps:
            if made := self.call_for(step):
                call = ToolCall(
                    name=made[0], args=made[1], id=f"example{number}{len(history)}"
                )
                history += [
                    self.reply(step.thought, call),
                    ToolMessage(step.observation, tool_call_id=call["id"]),
                ]
        return [
            *history,
            self.reply(example.closing, None, f"Final Answer: {example.answer}"),
        ]
