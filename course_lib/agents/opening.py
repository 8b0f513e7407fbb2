"""How every request opens: the system prompt, then any worked examples."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from langchain_core.messages import (
    AIMessage,
    HumanMessage,
    SystemMessage,
    ToolCall,
    ToolMessage,
)
from langchain_core.tools import BaseTool
from langchain_core.utils.function_calling import convert_to_openai_tool

from course_lib.agents import prompts
from course_lib.agents.aids import Aids
from course_lib.agents.deciders import framed, plain
from course_lib.agents.examples import Example, Step
from course_lib.agents.run import Messages, written

TOOLLESS = {"direct": prompts.DIRECT, "cot": prompts.COT}


def paragraphs(*texts: str) -> str:
    return "\n\n".join(filter(None, texts))


def signature(tool: BaseTool) -> str:
    """One line for a tool, and then its schema if that line cannot say it all."""
    types = {name: spec.get("type", "value") for name, spec in tool.args.items()}
    shape = json.dumps(types) if len(types) > 1 else "".join(types)
    line = f"{tool.name}[{shape}]: {tool.description}"
    says_more = any(spec.keys() - {"title", "type"} for spec in tool.args.values())
    hides_type = len(types) == 1 and "string" not in types.values()
    if not (says_more or hides_type):
        return line
    schema = convert_to_openai_tool(tool)["function"]["parameters"]
    return f"{line}\n  Its arguments: {json.dumps(schema, ensure_ascii=False)}"


@dataclass
class Opening:
    kind: str
    tools: dict[str, BaseTool]
    aids: Aids
    thinking: bool

    def messages(self, instructions: str) -> Messages:
        if self.kind in TOOLLESS:
            return [SystemMessage(paragraphs(TOOLLESS[self.kind], instructions))]
        aids, form = self.aids, self.aids.native_format
        if self.in_text:
            form = aids.act_format if self.kind == "act" else aids.text_format
            form = "\n".join([form, *map(signature, self.tools.values())])
        turns: Messages = [SystemMessage(paragraphs(aids.rules, form, instructions))]
        for number, example in enumerate(aids.examples):
            history = list(self.played(example, number))
            turns += framed(history, aids.question_label, aids.remind)
        return list(map(plain, turns)) if self.in_text else turns

    def preface(self) -> str:
        """What comes before the question: a warning, if examples had other tools."""
        steps = [step for example in self.aids.examples for step in example.steps]
        if all(self.tool_for(step) or step.optional for step in steps):
            return self.aids.preface
        warning = self.aids.own_tools.format(", ".join(self.tools) or "none")
        return paragraphs(warning, self.aids.preface)

    @property
    def in_text(self) -> bool:
        return self.kind in ("text", "act")

    def played(self, example: Example, number: int) -> Iterator[Any]:
        """An example as the history that this agent would have left."""
        yield HumanMessage(example.question)
        for position, step in enumerate(example.steps):
            if self.tool_for(step) or not step.optional:
                call = self.call_for(step, id := f"ex{number:04}{position:03}")
                yield self.reply(step.thought, call, "")
                yield ToolMessage(step.observation, tool_call_id=id)
        yield self.reply(example.closing, None, f"Final Answer: {example.answer}")

    def tool_for(self, step: Step) -> BaseTool | None:
        """The tool that the step names, or one that declares that it stands for it."""
        if step.tool in self.tools:
            return self.tools[step.tool]
        for tool in self.tools.values():
            if (tool.metadata or {}).get("stands_for") == step.tool:
                return tool
        return None

    def call_for(self, step: Step, id: str) -> ToolCall:
        tool, arguments = self.tool_for(step), step.input
        if not isinstance(arguments, dict):
            arguments = {next(iter(tool.args if tool else ()), "query"): arguments}
        return ToolCall(name=tool.name if tool else step.tool, args=arguments, id=id)

    def reply(self, thought: str, call: ToolCall | None, answer: str) -> AIMessage:
        """One step of an example, in this kind's dialect."""
        if self.in_text:
            line = f"Action: {written(call)}" if call else answer
            return AIMessage(
                line if self.kind == "act" else f"Thought: {thought}\n{line}"
            )
        calls = [call] if call else []
        if self.thinking and self.aids.example_reasoning:
            # Shown no reasoning in the examples, a small model skips its own.
            reasoning = {"reasoning": f"\n{thought}\n"}
            return AIMessage(answer, tool_calls=calls, additional_kwargs=reasoning)
        return AIMessage(f"Thought: {thought}\n{answer}", tool_calls=calls)
