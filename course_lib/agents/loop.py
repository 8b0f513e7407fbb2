"""The one loop, `decide → tools`, with every guard standing in it once. A kind of agent supplies `decide`."""

import operator
from collections.abc import Callable, Sequence
from itertools import islice, takewhile
from typing import Annotated, TypedDict

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, ToolMessage
from langchain_core.tools import BaseTool
from langgraph.graph import END, START, StateGraph

from course_lib.agents import prompts
from course_lib.agents.examples import Example
from course_lib.agents.execution import execute, result_for
from course_lib.agents.plan import loose_end
from course_lib.agents.replies import Decision
from course_lib.agents.run import Event, Messages, Run, notes
from course_lib.agents.support import unsupported
from course_lib.agents.vetting import accepted, fault, rejected
from course_lib.models.failures import ModelFailure
from course_lib.models.transports import REFERENCE
from course_lib.settings import CourseError
from course_lib.tools.session import session

PATIENCE = 3  # unusable replies in a row, or repeats of one call, before the run ends
STOPS = {
    "max_steps": "the step limit was reached",
    "repeating": "the model kept making the same call",
    "bad_output": f"{PATIENCE} replies in a row could not be used",
}


class State(TypedDict):
    messages: Annotated[Messages, operator.add]


class Agent:
    think: Callable[..., Decision] | None = (
        None  # a kind that defines it gets a `think` node before each decision
    )

    def __init__(
        self,
        model: BaseChatModel,
        tools: Sequence[BaseTool] = (),
        max_steps: int = 10,
        instructions: str = "",
        examples: Sequence[Example] | None = None,
        remind: bool = True,
        check_support: bool = True,
        check_plan: bool = True,
        tool_timeout: float = 30,
    ) -> None:
        self.tools = {tool.name: tool for tool in tools}
        self.max_steps, self.instructions, self.examples, self.remind = (
            max_steps,
            instructions,
            examples,
            remind,
        )
        self.check_support, self.check_plan, self.tool_timeout = (
            check_support,
            check_plan,
            tool_timeout,
        )
        self.reference = getattr(model, "model_name", "") == REFERENCE
        self.thinking = getattr(model, "reasoning_effort", None) not in (None, "none")
        self.prepare(model)
        graph, decide = StateGraph(State), "act" if self.think else "decide"
        first = "think" if self.think else decide
        graph.add_edge(START, first)
        if think := self.think:
            graph.add_node(
                "think",
                lambda state: self.guard(think(state["messages"]), state["messages"]),
            )
            graph.add_conditional_edges(
                "think", self.route, {"thought": "act", "retry": "think", "stop": END}
            )
        graph.add_node(
            decide,
            lambda state: self.guard(self.decide(state["messages"]), state["messages"]),
        )
        graph.add_conditional_edges(
            decide, self.route, {"call": "tools", "retry": first, "stop": END}
        )
        graph.add_node("tools", self.use_tools)
        graph.add_conditional_edges("tools", self.route, {"result": first, "stop": END})
        self.graph = graph.compile()

    def prepare(self, model: BaseChatModel) -> None:
        """Write the prompt and bind the model."""
        raise NotImplementedError

    def decide(self, history: Messages) -> Decision:
        """Ask the model for its next step."""
        raise NotImplementedError

    def guard(self, decision: Decision, history: Messages) -> State:
        """Accept a decision, or send it back with the reason."""
        problem = fault(decision, self.tools)
        doubt = "" if problem or not decision.answer else self.doubt(decision, history)
        if not (problem or doubt):
            return {"messages": [accepted(decision, history)]}
        correction = HumanMessage(
            problem or doubt, response_metadata={"notes": {"correction": True}}
        )
        return {"messages": [rejected(decision, problem), correction]}

    def doubt(self, decision: Decision, history: Messages) -> str:
        """What to query in an answer. It is queried once between tool calls: a model that insists may know better."""
        since_result = takewhile(
            lambda message: message.type != "tool", reversed(history)
        )
        if (
            not self.tools
            or steps(history) + 1 >= self.max_steps
            or any(notes(m).get("doubted") for m in since_result)
        ):
            return ""
        thought = decision.thought or notes(decision.reply).get("reasoning", "")
        if self.check_plan and (name := loose_end(history, thought)):
            return prompts.LOOSE_END.format(name)
        told = [
            self.instructions,
            *(
                m.text
                for m in history
                if m.type != "ai" and not notes(m).get("correction")
            ),
        ]
        if self.check_support and (
            missing := unsupported(decision.answer or "", "\n".join(told))
        ):
            return prompts.UNSUPPORTED.format(", ".join(missing[:5]))
        return ""

    def use_tools(self, state: State) -> State:
        *history, reply = state["messages"]
        assert isinstance(reply, AIMessage)
        results: Messages = []
        for position, call in enumerate(reply.tool_calls):
            if position in notes(reply)["broken"]:
                result = result_for(call, prompts.BAD_JSON, error=True)
            else:
                result = execute(call, self.tools, self.tool_timeout)
            # The same call with another result is no repeat: `lookup` moves on, and a failed tool may recover.
            mark = repr(
                (call["name"], sorted(call["args"].items()), result.text)
            ).casefold()
            repeats = sum(notes(message).get("mark") == mark for message in history)
            notes(result).update(mark=mark, repeats=repeats)
            if repeats:
                advice = (
                    prompts.FAILED_AGAIN if result.status == "error" else prompts.REPEAT
                )
                result.content = (
                    f"{result.text}\n{advice if repeats == 1 else prompts.STUCK}"
                )
            results.append(result)
        return {"messages": results}

    def stop_reason(self, messages: Messages) -> str | None:
        last = messages[-1]
        if isinstance(last, AIMessage):
            return "answered" if notes(last).get("answer") else None
        recent = [
            notes(step).get("unusable")
            for step in islice(filter(is_step, reversed(messages)), PATIENCE)
        ]
        if len(recent) == PATIENCE and all(recent):
            return "bad_output"
        if notes(last).get("repeats", 0) >= PATIENCE:
            return "repeating"
        return "max_steps" if steps(messages) >= self.max_steps else None

    def route(self, state: State) -> str:
        last = state["messages"][-1]
        if self.stop_reason(state["messages"]):
            return "stop"
        if isinstance(last, AIMessage):
            return "call" if last.tool_calls else "thought"
        return "result" if isinstance(last, ToolMessage) else "retry"

    def run(
        self, question: str, on_event: Callable[[Event], object] | None = None
    ) -> Run:
        """Answer one question. `on_event` hears of each event as it happens."""
        if not isinstance(question, str) or not question.strip():
            raise CourseError(
                "The question must be a string with some text in it. For a Question, pass its .text."
            )
        messages: Messages = []
        limit = 3 * self.max_steps + 2  # a backstop: `route` stops the loop first
        try:
            with session():
                start: State = {"messages": [HumanMessage(question)]}
                for state in self.graph.stream(
                    start, {"recursion_limit": limit}, stream_mode="values"
                ):
                    new, messages = (
                        state["messages"][len(messages) :],
                        state["messages"],
                    )
                    if on_event:
                        for event in Run(new, answer="").events:
                            on_event(event)
            reason = self.stop_reason(messages) or "max_steps"
            run = Run(
                messages,
                notes(messages[-1]).get("answer"),
                reason,
                STOPS.get(reason, ""),
            )
        except ModelFailure as failure:
            run = Run(messages, None, "model_error", str(failure))
        if on_event and run.answer is None:
            on_event(run.events[-1])
        return run

    __call__ = run


def is_step(message: BaseMessage) -> bool:
    """Whether a message is a reply that used up a step. A Thought alone does not."""
    return isinstance(message, AIMessage) and bool(
        message.tool_calls or "rejected" in notes(message)
    )


def steps(messages: Messages) -> int:
    return sum(map(is_step, messages))
