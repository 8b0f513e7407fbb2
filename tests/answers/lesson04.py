import operator
import re
import string
from typing import Annotated, TypedDict

from langchain_core.messages import HumanMessage
from langgraph.graph import END, START, StateGraph

from . import right, wrong


class State(TypedDict):
    messages: Annotated[list, operator.add]


def choose(state):
    return "tools" if state["messages"][-1].tool_calls else END


def begun(think, act, tools):
    graph = StateGraph(State)
    graph.add_node("think", think)
    graph.add_node("act", act)
    graph.add_node("tools", tools)
    graph.add_edge(START, "think")
    graph.add_edge("think", "act")
    return graph


@right("wire_graph")
def as_stated(think, act, tools):
    graph = begun(think, act, tools)
    graph.add_conditional_edges("act", choose)
    graph.add_edge("tools", "think")
    return graph.compile()


@right("wire_graph")
def with_other_names(think, act, tools):
    graph = StateGraph(State)
    graph.add_sequence([("reason", think), ("decide", act)])
    graph.add_node("run", tools)
    graph.set_entry_point("reason")
    graph.add_conditional_edges("decide", choose, {"tools": "run", END: END})
    graph.add_edge("run", "reason")
    return graph.compile()


@wrong("wire_graph", told="think")
def back_to_act(think, act, tools):
    graph = begun(think, act, tools)
    graph.add_conditional_edges("act", choose)
    graph.add_edge("tools", "act")
    return graph.compile()


@wrong("wire_graph", told="compile")
def not_compiled(think, act, tools):
    return as_stated(think, act, tools).builder


@wrong("wire_graph", told="END")
def never_ends(think, act, tools):
    graph = begun(think, act, tools)
    graph.add_edge("act", "tools")
    graph.add_edge("tools", "think")
    return graph.compile()


@right("leaks_instruction")
def reads_both_routes(node, instruction):
    state = {"messages": [HumanMessage("Who won?")]}
    update = node(state)
    history = state["messages"] + update["messages"]
    return any(instruction in message.text for message in history)


@right("leaks_instruction")
def from_an_empty_history(node, instruction):
    state = {"messages": []}
    update = node(state)
    return instruction in str(update) or instruction in str(state)


@wrong("leaks_instruction", told="state")
def only_the_update(node, instruction):
    update = node({"messages": [HumanMessage("Who won?")]})
    return any(instruction in message.text for message in update["messages"])


@wrong("leaks_instruction", told="inside")
def whole_messages_only(node, instruction):
    state = {"messages": [HumanMessage("Who won?")]}
    update = node(state)
    return instruction in [m.text for m in state["messages"] + update["messages"]]


@wrong("leaks_instruction", told="every message")
def first_of_the_update(node, instruction):
    state = {"messages": [HumanMessage("Who won?")]}
    first = node(state)["messages"][0]
    return any(instruction in m.text for m in [*state["messages"], first])


@right("cacheable_prompt")
def count_last(rules, turns, steps_left):
    return "\n".join([rules, *turns, f"Steps left: {steps_left}"])


@right("cacheable_prompt")
def in_other_words(rules, turns, steps_left):
    return "\n\n".join([rules, *turns]) + f"\n\nYou have {steps_left} steps left."


@wrong("cacheable_prompt", told="first difference")
def count_in_the_middle(rules, turns, steps_left):
    return "\n".join([rules, f"Steps left: {steps_left}", *turns])


@wrong("cacheable_prompt", told="steps")
def count_lost(rules, turns, steps_left):
    return "\n".join([rules, *turns])


@wrong("cacheable_prompt", told="changed")
def count_joins_the_history(rules, turns, steps_left):
    turns.append(f"Steps left: {steps_left}")
    return "\n".join([rules, *turns])


@right("strays_from_thought")
def punctuation_parts_words(thought, action_input):
    def words(text):
        return set(re.findall(r"\w+", text.lower()))

    return not words(action_input) <= words(thought)


@right("strays_from_thought")
def punctuation_removed(thought, action_input):
    def words(text):
        return re.sub(r"[^\w\s]", "", text.casefold()).split()

    return any(word not in words(thought) for word in words(action_input))


@right("strays_from_thought")
def punctuation_stripped(thought, action_input):
    def words(text):
        return {word.strip(string.punctuation) for word in text.lower().split()}

    return bool(words(action_input) - words(thought) - {""})


@wrong("strays_from_thought", told="whole word")
def parts_of_words(thought, action_input):
    words = re.findall(r"\w+", action_input.lower())
    return any(word not in thought.lower() for word in words)


@wrong("strays_from_thought", told="number")
def letters_only(thought, action_input):
    return punctuation_parts_words(thought, re.sub(r"\d", "", action_input))


@wrong("strays_from_thought", told="every word")
def first_word_only(thought, action_input):
    return punctuation_parts_words(thought, action_input.partition(" ")[0])
