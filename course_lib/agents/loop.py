"""The one loop: ask, read the reply, run its calls, and stop for a named reason.

It knows nothing of any model or task. A kind of agent gives it a decider, from
`deciders.py`, and what helps a small model comes as data, from `aids.py`.
"""

import operator
import time
from collections.abc import Callable, Hashable, Sequence
from contextvars import ContextVar, copy_context
from dataclasses import dataclass, field
from functools import partial
from hashlib import sha256
from typing import Annotated, Any, TypedDict
from uuid import uuid4

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, HumanMessage, ToolCall, ToolMessage
from langchain_core.runnables import Runnable
from langchain_core.runnables.config import var_child_runnable_config
from langchain_core.tools import BaseTool
from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.checkpoint.serde.jsonplus import JsonPlusSerializer
from langgraph.graph import END, START, StateGraph
from langgraph.types import interrupt
from pydantic import ValidationError

from course_lib.agents import approval, awaiting, doubts, prompts
from course_lib.agents.aids import Aids
from course_lib.agents.approval import Ledger, Verdict
from course_lib.agents.execution import (
    caller,
    check_not_stopped,
    declares,
    execute,
    fault_in,
    finish,
    on_loop,
    outcome_unknown,
    result_for,
)
from course_lib.agents.replies import MALFORMED, Decision, as_message, vetted
from course_lib.agents.rethinking import second_thought
from course_lib.agents.run import (
    Event,
    Messages,
    Run,
    call_event,
    last_notes,
    latest,
    note,
    notes,
    reasoning_of,
    unanswered,
)
from course_lib.agents.shortening import Room
from course_lib.agents.streaming import AnswerStream
from course_lib.models.failures import MalformedCall, ModelFailure, TooLong, persist
from course_lib.settings import CourseError
from course_lib.tools.session import memory

PATIENCE = 3  # unusable replies in a row, or repeats of one call, before the run ends
TIMEOUT = 600  # seconds, for a plain ChatOpenAI, which would otherwise wait for ever
STOPS = {
    "max_steps": "the step limit was reached",
    "repeating": "the model kept making the same call",
    "bad_output": f"{PATIENCE} replies in a row could not be used",
}
Decider = Callable[["Agent", Messages], Decision]
OnEvent = Callable[[Event], object] | None
OnToken = Callable[[str], object] | None


@dataclass(frozen=True)
class Kind:
    name: str
    decide: Decider
    think: Decider | None = None  # if there is one, it comes before each decision


class State(TypedDict, total=False):
    messages: Annotated[Messages, operator.add]
    verdicts: Annotated[dict[str, Verdict], operator.or_]  # a person's, by call id


@dataclass
class Trip:
    """What lasts for one pass through the graph, and is never checkpointed."""

    stream: AnswerStream | None = None  # if someone wants the answer as it comes
    ledger: Ledger | None = None  # if a call could be reached a second time
    room: Room | None = None  # if a request has been too long


trip: ContextVar[Trip] = ContextVar("trip")


@dataclass(eq=False, repr=False)
class Agent:
    """`build_agent` makes one, and explains the options."""

    kind: Kind
    model: BaseChatModel
    tools: dict[str, BaseTool]
    aids: Aids
    opening: Messages  # the system prompt, and any worked examples
    instructions: str
    max_steps: int
    confirm: frozenset[str]
    tool_timeout: float | None
    max_result: int
    checkpointer: BaseCheckpointSaver[Any] | None
    needs_arun: bool = False  # a tool is tied to the caller's event loop
    bound: dict[str, Runnable[Any, AIMessage]] = field(default_factory=dict)
    refused: set[str] = field(default_factory=set)  # parameters, by the server
    memories: dict[str, Any] = field(default_factory=dict)  # of waiting runs' tools

    # The graph.

    def __post_init__(self) -> None:
        decide = "act" if self.kind.think else "decide"
        first = "think" if self.kind.think else decide
        ways: dict[Hashable, str] = {"ask": first, "stop": END}
        graph = StateGraph(State).add_edge(START, first)
        if self.kind.think:
            graph.add_node("think", partial(self.step, self.kind.think))
            graph.add_conditional_edges("think", self.route, ways | {"thought": "act"})
        graph.add_node(decide, partial(self.step, self.kind.decide))
        graph.add_node("tools", self.use_tool)
        ways["call"] = "tools"
        if self.confirm:
            graph.add_node("approve", self.approve).add_edge("approve", "tools")
            ways["confirm"] = "approve"
        graph.add_conditional_edges(decide, self.route, ways)
        graph.add_conditional_edges("tools", self.route, ways)
        # Pickle takes what MessagePack cannot, and reads only what we wrote here.
        serializer = JsonPlusSerializer(pickle_fallback=True)
        self.saver = self.checkpointer or InMemorySaver(serde=serializer)
        self.graph = graph.compile(self.saver)

    def route(self, state: State) -> str:
        history = state["messages"]
        if unanswered(history):
            return "confirm" if self.to_confirm(state) else "call"
        if self.stop_reason(history):
            return "stop"
        return "thought" if history[-1].type == "ai" else "ask"

    def stop_reason(self, history: Messages) -> str | None:
        last = notes(history[-1])
        if history[-1].type == "ai":
            return "answered" if last.answer else None
        so_far = last_notes(history, "ai")
        if so_far.bad_replies >= PATIENCE:
            return "bad_output"
        if last.repeats >= PATIENCE:
            return "repeating"
        return "max_steps" if so_far.steps >= self.max_steps else None

    # Asking the model.

    def step(self, decider: Decider, state: State) -> State:
        """Get one decision, and accept it or send it back with the reason."""
        history = state["messages"]
        decision = vetted(decider(self, history))
        so_far = last_notes(history, "ai")
        objection = decision.problem
        can_retry = so_far.steps + 1 < self.max_steps
        if decision.answer and not objection and self.has_checks and can_retry:
            objection = doubts.about(decision, history, self.aids, self.instructions)
        if self.aids.rethink and self.tools:
            thought = second_thought(decision, history, self.tools, self.aids.preface)
            objection = thought or objection
        reply = as_message(decision, history, accepted=not objection)
        if objection or decision.calls or decision.answer:
            bad_replies = so_far.bad_replies + 1 if decision.problem else 0
            note(reply, steps=so_far.steps + 1, bad_replies=bad_replies)
        else:  # a Thought alone uses up no step
            note(reply, steps=so_far.steps, bad_replies=so_far.bad_replies)
        if not objection:
            return {"messages": [reply]}
        correction = HumanMessage(objection)
        note(correction, correction=True)
        return {"messages": [reply, correction]}

    @property
    def has_checks(self) -> bool:
        return bool(self.tools) and (self.aids.check_support or self.aids.check_plan)

    def ask(self, request: Messages, tools: bool = False, **options: Any) -> AIMessage:
        """Send one request. If it is too long, shorten it and send it again."""
        started, now = time.perf_counter(), trip.get(Trip())
        fitted = now.room.fit(request) if now.room else request
        try:
            reply = self.send(fitted, tools, options)
        except TooLong:
            now.room = now.room or Room()
            if not now.room.shrink(request):
                raise
            trip.set(now)
            return self.ask(request, tools, **options)
        except (MalformedCall, ValidationError):  # the latter: arguments not an object
            reply = AIMessage("", response_metadata={"finish_reason": MALFORMED})
        seconds = time.perf_counter() - started
        note(reply, seconds=seconds, reasoning=reasoning_of(reply))
        return reply

    def send(
        self, request: Messages, tools: bool, options: dict[str, Any]
    ) -> AIMessage:
        may_answer = options.get("tool_choice") != "none"  # or it is asked to think

        def attempt(left_out: frozenset[str]) -> AIMessage:
            check_not_stopped()
            key = repr((tools, options, sorted(left_out)))
            if key not in self.bound:
                self.bound[key] = self.bind(tools, options, left_out)
            model, stream = self.bound[key], trip.get(Trip()).stream
            if stream and stream.is_live and may_answer:
                return stream.follow(model.stream(request), offered_tools=tools)
            if caller.get().loop:
                return finish(on_loop(model.ainvoke(request)))
            return model.invoke(request)

        if hasattr(self.model, "aids"):  # ours, which retries by itself
            return attempt(frozenset())
        return persist(attempt, self.model, [*options, "temperature"], self.refused)

    def bind(
        self, tools: bool, options: dict[str, Any], left_out: frozenset[str]
    ) -> Runnable[Any, AIMessage]:
        model = self.model
        options = {name: options[name] for name in options.keys() - left_out}
        if "temperature" in left_out:
            model = model.model_copy(update={"temperature": None})
        if hasattr(model, "root_client") and not getattr(model, "request_timeout", 0):
            options["timeout"] = TIMEOUT
        choice = options.pop("tool_choice", None)
        if not (tools and self.tools):
            return model.bind(**options)
        chosen = {"tool_choice": choice} if choice else {}
        return model.bind_tools(list(self.tools.values()), **chosen).bind(**options)

    # Running the calls.

    def to_confirm(self, state: State) -> list[ToolCall]:
        """If the next call needs a person's word, all the reply's calls that do."""
        history, verdicts = state["messages"], state.get("verdicts", {})
        calls = unanswered(history)
        named = [call for call in calls if call["name"] in self.confirm]
        undecided = [call for call in named if call["id"] not in verdicts]
        if calls[0] in undecided and not self.settled(calls[0], history):
            return undecided
        return []

    def approve(self, state: State) -> State:
        return {"verdicts": interrupt(self.to_confirm(state))}

    def use_tool(self, state: State) -> State:
        """Give the next call its result. One at a time, so that each is saved."""
        check_not_stopped()
        history = state["messages"]
        call = unanswered(history)[0]
        verdict = state.get("verdicts", {}).get(call["id"] or "")
        run = partial(approval.obey, verdict, self.execute) if verdict else self.execute
        if not (result := self.settled(call, history)):
            ledger = trip.get(Trip()).ledger
            result = ledger.run_once(call, run) if ledger else run(call)
        self.count_repeats(call, result, history)
        return {"messages": [result]}

    def execute(self, call: ToolCall) -> ToolMessage:
        return execute(call, self.tools, self.tool_timeout, self.max_result)

    def settled(self, call: ToolCall, history: Messages) -> ToolMessage | None:
        """The result of the next call, if it must not be run."""
        if call["id"] in last_notes(history, "ai").broken:
            return result_for(call, prompts.BAD_JSON, error=True)
        if problem := fault_in(call, self.tools):
            return result_for(call, problem, error=True)
        if call["name"] in last_notes(history, "tool").unsure_tools:
            cause = f"This was not run, as {call['name']} did not finish before."
            return outcome_unknown(call, cause)
        if self.aids.mind_repeats and not self.is_repeatable(call):
            return doubts.just_done(call, history)
        return None

    def is_repeatable(self, call: ToolCall) -> bool:
        tool = self.tools.get(call["name"])
        return tool is not None and declares(tool, "repeatable")

    def count_repeats(
        self, call: ToolCall, result: ToolMessage, history: Messages
    ) -> None:
        """A call with a new result is no repeat: a page moves on, a server recovers."""
        same = repr((call["name"], sorted(call["args"].items()), result.text))
        mark = sha256(same.casefold().encode()).hexdigest()[:12]
        before, repeats = last_notes(history, "tool"), 0
        if self.aids.mind_repeats:
            repeats = sum(notes(message).mark == mark for message in latest(history))
            doubts.advise(result, repeats)
        elif before.mark == mark and not self.is_repeatable(call):
            repeats = before.repeats + 1
        unsure = {*before.unsure_tools, *notes(result).unsure_tools}
        note(result, mark=mark, repeats=repeats, unsure_tools=sorted(unsure))

    # A whole run.

    def run(
        self,
        question: str,
        on_event: OnEvent = None,
        *,
        after: Run | None = None,
        on_token: OnToken = None,
    ) -> Run:
        """Answer a question, which may go on from an earlier run.

        `on_event` hears of each event as it happens, and `on_token` of each piece of
        the answer.
        """
        if not isinstance(question, str) or not question.strip():
            raise CourseError(
                "The question must be a string with some text in it. "
                "For a Question, pass its .text."
            )
        if after is not None and not isinstance(after, Run):
            raise CourseError(f"after= takes a Run, not {type(after).__name__}.")
        earlier = [*after.earlier, *after.messages] if after else []
        if unanswered(earlier):
            raise CourseError("That run is still waiting. Resume it first.")
        start = {"messages": [*earlier, HumanMessage(question)]}
        return self.drive(start, uuid4().hex, len(earlier), on_event, on_token)

    __call__ = run

    def resume(
        self,
        run: Run,
        approve: bool | Sequence[bool] | None = None,
        *,
        reason: str = "",
        arguments: approval.Edits = None,
        value: Any = None,
        on_event: OnEvent = None,
        on_token: OnToken = None,
    ) -> Run:
        """Approve, edit or decline the calls of a waiting run. Each runs at most once.

        A tool that called `interrupt()` gets `value` back from it, or else True.
        """
        reply = approval.Reply(approve, reason, arguments, value)
        return approval.resume(self, run, reply, on_event, on_token)

    def load(self, id: str) -> Run:
        """The run with this id, as the checkpointer last saw it."""
        return approval.load(self, id)

    async def arun(
        self,
        question: str,
        on_event: OnEvent = None,
        *,
        after: Run | None = None,
        on_token: OnToken = None,
    ) -> Run:
        """`run`, with the model, async tools and callbacks on the caller's loop."""
        work = partial(self.run, question, after=after)
        return await awaiting.carry(work, on_event=on_event, on_token=on_token)

    async def aresume(
        self, run: Run, approve: bool | Sequence[bool] | None = None, **options: Any
    ) -> Run:
        """`resume`, in the same way."""
        return await awaiting.carry(partial(self.resume, run, approve), **options)

    def drive(
        self, start: Any, thread: str, seen: int, on_event: OnEvent, on_token: OnToken
    ) -> Run:
        """Run the graph until it stops or waits, in a context of its own."""
        return copy_context().run(self._drive, start, thread, seen, on_event, on_token)

    def _drive(
        self, start: Any, thread: str, seen: int, on_event: OnEvent, on_token: OnToken
    ) -> Run:
        if not caller.get().loop and self.needs_arun:
            raise CourseError(
                "These tools belong to an MCP session, which only answers on its own "
                "event loop. Use `await agent.arun(...)` there."
            )
        durable = bool(self.checkpointer) or not isinstance(start, dict)
        stream = AnswerStream(self, on_event, on_token) if on_token else None
        on_event = stream.hear if stream else on_event
        trip.set(Trip(stream, Ledger(self.saver, thread) if durable else None))
        memory.set(self.memories.pop(thread, {}))
        # Inside another graph, keep its tracing, but not its checkpoints.
        outer = var_child_runnable_config.get() or {}
        var_child_runnable_config.set({"callbacks": outer.get("callbacks")})
        states = self.graph.stream(
            start,
            {"configurable": {"thread_id": thread}, "recursion_limit": 10**6},
            stream_mode="values",
            durability="sync" if durable else "exit",
        )
        state: Any = {"messages": []}
        try:
            for state in states:
                if on_event:
                    for event in Run(state["messages"][seen:], answer="").events:
                        on_event(event)
                seen = len(state["messages"])
            run = self.record(state, thread, state.get("__interrupt__", ()))
        except ModelFailure as failure:
            run = self.record(state, thread, ())
            run.stop_reason, run.error = "model_error", str(failure)
        finally:
            states.close()  # type: ignore[attr-defined]
            if "__interrupt__" in state:
                self.memories[thread] = memory.get()
            elif not durable:
                self.saver.delete_thread(thread)
        if on_event and run.answer is None:
            on_event(run.events[-1])
        return run

    def record(self, state: State, thread: str, interrupts: Sequence[Any]) -> Run:
        history = state["messages"]
        own = latest(history)
        run = Run(own, earlier=history[: -len(own)], id=thread)
        if interrupts:
            run.stop_reason, run.pause = "waiting", interrupts[0].id
            calls = self.to_confirm(state)
            run.error = "a call needs approval" if calls else str(interrupts[0].value)
            run.pending = list(map(call_event, calls or unanswered(history)[:1]))
        elif reason := self.stop_reason(history):
            run.stop_reason, run.error = reason, STOPS.get(reason, "")
            run.answer = notes(history[-1]).answer
        else:
            run.stop_reason, run.error = "waiting", "it was cut short; resume it"
        return run

    def describe(self) -> dict[str, Any]:
        """All but the model that can change a run, as JSON's types."""
        return {
            "kind": self.kind.name,
            "opening": [[message.type, message.text] for message in self.opening],
            "aids": vars(self.aids),
            "tools": {n: [t.description, t.args] for n, t in self.tools.items()},
            "confirm": sorted(self.confirm),
            "limits": [self.max_steps, self.tool_timeout, self.max_result],
        }
