"""How every request opens: the system prompt, then any worked examples."""

from collections.abc import Iterable, Iterator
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

from course_lib.agents import prompts
from course_lib.agents.aids import Aids
from course_lib.agents.deciders import framed, plain
from course_lib.agents.examples import Example, Step
from course_lib.agents.run import Messages, written
from course_lib.agents.signatures import signature, sketch

TOOLLESS = {"direct": prompts.DIRECT, "cot": prompts.COT}


def paragraphs(*texts: str) -> str:
    return "\n\n".join(filter(None, texts))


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
        if aids.briefing:  # so all that differs between agents follows the examples
            instructions = ""
        elif self.in_text:
            form = "\n".join([form, *map(signature, self.tools.values())])
        turns: Messages = [SystemMessage(paragraphs(aids.rules, form, instructions))]
        for number, example in enumerate(aids.examples):
            history = list(self.played(example, number))
            preface = ""
            if example.tools:
                preface = self.briefing(example.tools, example.instructions, number > 0)
            turns += framed(history, aids.question_label, aids.remind, preface)
        return list(map(plain, turns)) if self.in_text else turns

    def preface(self, instructions: str) -> str:
        """What comes before the question: a warning, if examples had other tools."""
        steps = [step for example in self.aids.examples for step in example.steps]
        all_ours = all(self.tool_for(step) or step.optional for step in steps)
        if self.aids.briefing:
            tools = map(sketch, self.tools.values())
            briefing = self.briefing(tools, instructions, is_new_job=not all_ours)
            return paragraphs(briefing, self.aids.preface)
        if all_ours:
            return self.aids.preface
        warning = self.aids.own_tools.format(", ".join(self.tools) or "none")
        return paragraphs(warning, self.aids.preface)

    def briefing(
        self, tools: Iterable[str], instructions: str, is_new_job: bool
    ) -> str:
        lines = ["Tools:", *tools]
        if self.in_text:
            lines.append(prompts.FINISH)
        news = prompts.NEW_JOB if is_new_job else ""
        return paragraphs(news, instructions, "\n".join(lines))

    @property
    def in_text(self) -> bool:
        if self.kind == "two-node":
            return self.aids.briefing
        return self.kind in ("text", "act")

    def played(self, example: Example, number: int) -> Iterator[Any]:
        """An example as the history that this agent would have left."""
        yield HumanMessage(example.question)
        for position, step in enumerate(example.steps):
            if self.tool_for(step) or not step.optional:
                call = self.call_for(step, id := f"ex{number:04}{position:03}")
                yield self.reply(step.thought, call, "")
                yield ToolMessage(step.observation, tool_call_id=id)
        ending = f"Final Answer: {example.answer}"
        if self.aids.briefing and self.in_text:
            ending = f"Action: finish[{example.answer}]"
        yield self.reply(example.closing, None, ending)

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
            line = f"Action: {written(call, self.aids.briefing)}" if call else answer
            return AIMessage(
                line if self.kind == "act" else f"Thought: {thought}\n{line}"
            )
        calls = [call] if call else []
        if self.thinking and self.aids.example_reasoning:
            # Shown no reasoning in the examples, a small model skips its own.
            reasoning = {"reasoning": f"\n{thought}\n"}
            return AIMessage(answer, tool_calls=calls, additional_kwargs=reasoning)
        return AIMessage(f"Thought: {thought}\n{answer}", tool_calls=calls)
