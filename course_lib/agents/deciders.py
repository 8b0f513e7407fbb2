"""What each kind of agent sends to its model, and how it reads the reply."""

from typing import Any

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, SystemMessage

from course_lib.agents import prompts
from course_lib.agents.loop import Agent, trip
from course_lib.agents.replies import (
    Decision,
    read_native,
    read_text,
    read_thought,
    read_working,
)
from course_lib.agents.rethinking import retaken
from course_lib.agents.run import Messages, is_question, notes, written

END_OF_THOUGHT = ["<tool_call>", "\nAction:", "\nFinal Answer:"]
END_OF_ACTION = ["\nObservation:"]
LONG_QUESTION = 300  # characters; a longer question is not repeated after each result


def answer(agent: Agent, history: Messages) -> Decision:
    """One call and no tools."""
    reply = agent.ask(request(agent, history, as_text=True))
    return read_working(reply)


def text(agent: Agent, history: Messages) -> Decision:
    """The model writes an Action line, and our parser makes a call of it."""
    stop = {"stop": END_OF_ACTION} if agent.aids.stop_at_observation else {}
    reply = ask(agent, request(agent, history, as_text=True), tools=False, **stop)
    return read_text(reply, agent.tools, agent.aids.lenient)


def native(agent: Agent, history: Messages) -> Decision:
    """The model is offered the tools, and its server parses the call."""
    system, *turns = request(agent, history)
    if getattr(trip.get(None), "stream", None) and not agent.aids.native_format:
        # Until it ends, only a label tells an answer from the Thought before a call.
        system = SystemMessage(f"{system.text}\n\n{prompts.LABEL_ANSWER}")
    reply = ask(agent, [system, *turns], tools=True)
    return read_native(reply, agent.tools, agent.aids.lenient)


def think(agent: Agent, history: Messages) -> Decision:
    """Ask for a Thought, and keep only words, whatever comes back."""
    aids = agent.aids
    instruction = "" if aids.prefill else prompts.THINK
    turns = request(agent, history, instruction, as_text=aids.briefing)
    # A prefill would leave a thinking model no room to reason.
    if aids.prefill and not is_thinking(agent.model) and turns[-1].type != "ai":
        turns.append(AIMessage("Thought:"))
    # With the tools that `act` has, both prompts start alike.
    tools = not aids.briefing and not calls_too_early(history)
    reply = ask(agent, turns, tools, tool_choice="none", stop=END_OF_THOUGHT)
    return read_thought(reply)


def act(agent: Agent, history: Messages) -> Decision:
    """Take the one action that follows from the Thought, or answer."""
    *before, thought = history
    aids = agent.aids
    if aids.prefill:
        begun = [*before, AIMessage(f"{thought.text}\n")]
        turns = request(agent, begun, as_text=aids.briefing)
    else:
        turns = request(agent, history, prompts.ACT, as_text=aids.briefing)
    if aids.briefing:
        reply = agent.ask(turns, tools=False, stop=END_OF_ACTION)
    else:
        reply = agent.ask(turns, tools=True)
    return first_action(read_native(reply, agent.tools, aids.lenient))


def ask(agent: Agent, turns: Messages, tools: bool, **options: Any) -> AIMessage:
    """If we began the reply, our words are a part of it."""
    reply = agent.ask(turns, tools, **options)
    if turns[-1].type == "ai":
        reply.content = turns[-1].text + reply.text
    return reply


def first_action(decision: Decision) -> Decision:
    """The step has its Thought already, and that is good for one call."""
    decision.thought = ""
    if decision.calls:
        decision.text, decision.calls = "", decision.calls[:1]
        decision.broken = [0] if 0 in decision.broken else []
    return decision


def calls_too_early(history: Messages) -> bool:
    """Some servers ignore `tool_choice`, and some models call any tool they see."""
    return any(notes(message).called_early for message in history)


def is_thinking(model: object) -> bool:
    return getattr(model, "reasoning_effort", None) not in (None, "none")


def request(
    agent: Agent, history: Messages, instruction: str = "", as_text: bool = False
) -> Messages:
    """What is fixed comes first and the rest only grows, which suits a cache."""
    aids = agent.aids
    begun = ""
    if aids.rethink:
        history, begun = retaken(history, aids.prefill)
    turns = framed(history, aids.question_label, aids.remind, aids.preface)
    if as_text:
        turns = [plain(turn, aids.briefing) for turn in turns]
    if begun:
        turns.append(AIMessage(begun))
    if instruction:  # it goes with this call, and never into the history
        turns.append(HumanMessage(instruction))
    return [*agent.opening, *alternating(turns, aids.any_order)]


def framed(history: Messages, label: str, remind: bool, preface: str = "") -> Messages:
    """The messages as the model reads them. With no aids, they stay as they are."""
    turns: Messages = []
    question = ""
    for message in history:
        if is_question(message):
            question = label + message.text
            lead = f"{preface}\n\n" if preface and not turns else ""
            marks = {"is": "question", "preface": lead}  # for shortening.py
            message = HumanMessage(lead + question, response_metadata=marks)
        elif message.type == "tool" and remind and len(question) < LONG_QUESTION:
            reminded = f"{message.text.rstrip()}\n{question}"
            message = message.model_copy(update={"content": reminded})
        if message.content or getattr(message, "tool_calls", None):
            turns.append(message)  # servers refuse an empty one
    return turns


def plain(message: BaseMessage, briefed: bool = False) -> BaseMessage:
    """A model that is offered no tools must see no calls and no tool messages."""
    if message.type == "tool":
        text = f"Observation: {message.text}"
        return HumanMessage(text, response_metadata={"is": "result"})
    if isinstance(message, AIMessage) and message.tool_calls:
        text = message.text or f"Action: {written(message.tool_calls[0], briefed)}"
        return AIMessage(text, additional_kwargs=message.additional_kwargs)
    if briefed and (answer := notes(message).answer):
        thought = message.text.removesuffix(answer).removesuffix("Final Answer: ")
        return AIMessage(f"{thought}Action: finish[{answer}]")
    return message


def alternating(messages: Messages, any_order: bool) -> Messages:
    """Servers expect one message a turn, and some a reply after each tool result."""
    turns: Messages = []
    for message in messages:
        pair = (turns[-1].type if turns else "", message.type)
        if pair == ("ai", "ai"):
            message = after_thought(turns.pop().text, message)
        elif pair in (("human", "human"), ("tool", "human")) and not any_order:
            if pair[0] == "tool" or message.response_metadata.get("is") == "question":
                turns.append(AIMessage(prompts.FILLER))
            else:
                both = f"{turns[-1].text}\n\n{message.text}"
                message = turns.pop().model_copy(update={"content": both})
        turns.append(message)
    return turns


def after_thought(thought: str, action: BaseMessage) -> BaseMessage:
    """One message of the two. Anthropic wants any thinking block to stay first."""
    if isinstance(action.content, str):
        return action.model_copy(update={"content": f"{thought}\n{action.content}"})
    thinking = [
        block
        for block in action.content
        if isinstance(block, dict) and "thinking" in block.get("type", "")
    ]
    others = [block for block in action.content if block not in thinking]
    blocks = [*thinking, {"type": "text", "text": thought}, *others]
    return action.model_copy(update={"content": blocks})
