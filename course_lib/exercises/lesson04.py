"""Exercises of lesson 04: a guaranteed Thought."""

import re
from os.path import commonprefix
from typing import Any

from langchain_core.messages import AIMessage, HumanMessage, ToolMessage
from langgraph.graph import END, START, StateGraph

from course_lib.agents.loop import State
from course_lib.exercises import case, exercise, scenario


def visits(wire: Any, calls: int) -> list[str]:
    """The nodes that run, in order, when `act` makes so many tool calls before it answers."""
    visited: list[str] = []

    def think(state: Any) -> Any:
        visited.append("think")
        return {"messages": [AIMessage("Thought: I need a page.")]}

    def act(state: Any) -> Any:
        visited.append("act")
        call = {"name": "search", "args": {"query": "Tarn"}, "id": str(len(visited))}
        return {
            "messages": [
                AIMessage("", tool_calls=[call])
                if visited.count("act") <= calls
                else AIMessage("1874")
            ]
        }

    def tools(state: Any) -> Any:
        visited.append("tools")
        return {
            "messages": [
                ToolMessage("Tarn dates from 1874.", tool_call_id=str(len(visited) - 1))
            ]
        }

    graph = wire(think, act, tools)
    assert hasattr(graph, "invoke"), f"returned {graph!r}; expected a compiled graph."
    graph.invoke(
        {"messages": [HumanMessage("How old is Tarn?")]}, {"recursion_limit": 12}
    )
    return visited


def thinks_once(think: Any, act: Any, tools: Any) -> Any:
    graph = (
        StateGraph(State)
        .add_sequence([("think", think), ("act", act)])
        .add_node("tools", tools)
    )
    graph.add_conditional_edges(
        "act", lambda state: "tools" if state["messages"][-1].tool_calls else END
    )
    return graph.add_edge(START, "think").add_edge("tools", "act").compile()


@exercise(
    hint="Three edges are fixed and one is a choice. The choice looks at the last message of the state.\n"
    "Ask yourself which node must see each Observation first.",
    cases=[
        scenario(
            "The nodes visited when act answers at once",
            lambda wire: visits(wire, 0),
            expect=["think", "act"],
            why="Even an answer follows a Thought, and it runs no tool.",
        ),
        scenario(
            "The nodes visited when act makes two calls, then answers",
            lambda wire: visits(wire, 2),
            expect=["think", "act", "tools", "think", "act", "tools", "think", "act"],
            why="If any edge reaches act without passing think, the guarantee is gone.",
        ),
    ],
    wrong=[thinks_once],
)
def wire_graph(think: Any, act: Any, tools: Any) -> Any:
    graph = StateGraph(State)
    graph.add_node("think", think)
    graph.add_node("act", act)
    graph.add_node("tools", tools)
    graph.add_edge(START, "think")
    graph.add_edge("think", "act")
    graph.add_conditional_edges(
        "act", lambda state: "tools" if state["messages"][-1].tool_calls else END
    )
    graph.add_edge("tools", "think")
    return graph.compile()


ORDER = "Write your next Thought."


def clean(state: Any) -> Any:
    return {"messages": [AIMessage("Thought: I need a page.")]}


def returns_it(state: Any) -> Any:
    return {"messages": [HumanMessage(ORDER), AIMessage("Thought: I need a page.")]}


def appends_it(state: Any) -> Any:
    state["messages"].append(HumanMessage(ORDER))
    return clean(state)


def glues_it(state: Any) -> Any:
    state["messages"][-1].content += f"\n{ORDER}"
    return clean(state)


@exercise(
    hint="Make a small state of your own and call the node on it.\n"
    "There are two places to look afterwards: what the node returned, and the state that you gave it.",
    cases=[
        case(clean, ORDER, expect=False, why="This node returns only its reply."),
        case(
            returns_it,
            ORDER,
            expect=True,
            why="Whatever a node returns is added to the history.",
        ),
        case(
            appends_it,
            ORDER,
            expect=True,
            why="This node returns only its reply, but appends to the state's list.",
        ),
        case(
            glues_it,
            ORDER,
            expect=True,
            why="This node adds the instruction to the text of the last message.",
        ),
    ],
    wrong=[
        lambda node, order: any(
            order in m.text
            for m in node({"messages": [HumanMessage("Why?")]})["messages"]
        )
    ],
)
def leaks_instruction(node: Any, instruction: str) -> bool:
    state = {"messages": [HumanMessage("Who is the mayor of Tarn?")]}
    update = node(state)
    return any(
        instruction in message.text
        for message in [*state["messages"], *update["messages"]]
    )


@exercise(
    hint="Turn each text into a set of lower-case words and numbers, without punctuation.\n"
    "Then ask whether one set holds the other.",
    cases=[
        case(
            "Missing: the mayor of Tarn.",
            "Tarn",
            expect=False,
            why="The action does what the Thought says.",
        ),
        case(
            "Missing: the mayor of Tarn.",
            "Velmora",
            expect=True,
            why="The Thought does not explain this search.",
        ),
        case(
            "I need Tarn's mayor.",
            "mayor tarn",
            expect=False,
            why="Order, case and punctuation change nothing.",
        ),
        case(
            "Next: Ida Merrow.",
            "Ida Pell",
            expect=True,
            why="One shared word does not make it the same person.",
        ),
        case(
            "Add 815 and 640.",
            "815 + 640",
            expect=False,
            why="Both numbers come from the Thought.",
        ),
        case(
            "Add 815 and 640.",
            "815 + 64",
            expect=True,
            why="A dropped digit is hidden inside the right number.",
        ),
    ],
    wrong=[
        lambda thought, text: text.lower() not in thought.lower(),
        lambda thought, text: (
            not all(
                word in thought.lower() for word in re.findall(r"\w+", text.lower())
            )
        ),
    ],
)
def strays_from_thought(thought: str, action_input: str) -> bool:
    def words(text: str) -> set[str]:
        return set(re.findall(r"\w+", text.casefold()))

    return not words(action_input) <= words(thought)


RULES, TURNS = (
    "Never guess a fact.",
    ["Question: How old is Tarn?", "Action: search[Tarn]", "Observation: 1874."],
)


def says_everything(write: Any) -> None:
    prompt = write(RULES, TURNS, 37)
    for part in [RULES, *TURNS, "37"]:
        assert part in prompt, f"returned {prompt!r}; expected it to hold {part!r}."


def shares_prefix(write: Any) -> None:
    shared = commonprefix([write(RULES, TURNS[:2], 9), write(RULES, TURNS, 8)])
    for part in [RULES, *TURNS[:2]]:
        assert part in shared, (
            f"gave two prompts that share only {shared!r}; expected that to include {part!r}."
        )


@exercise(
    hint="A cache is good only up to the first character that differs.\n"
    "Sort the three parts by how often they change: never, by growing, or at every call.",
    cases=[
        scenario(
            "One prompt",
            says_everything,
            why="The model still needs the rules, the turns and the count.",
        ),
        scenario(
            "Two prompts in a row",
            shares_prefix,
            why="Whatever follows the first difference is read again.",
        ),
    ],
    wrong=[
        lambda rules, turns, left: "\n".join([rules, f"Steps left: {left}", *turns]),
        lambda rules, turns, left: "\n".join([rules, *turns]),
    ],
)
def cacheable_prompt(rules: str, turns: list[str], steps_left: int) -> str:
    return "\n".join([rules, *turns, f"Steps left: {steps_left}"])
