"""Exercises of lesson 04: a guaranteed Thought."""

import operator
import re
from os.path import commonprefix
from random import Random
from typing import Annotated, Any, TypedDict

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, ToolMessage
from langgraph.errors import GraphRecursionError
from langgraph.graph import END, START, StateGraph

from course_lib.exercises import case, exercise, require, scenario
from course_lib.exercises.cases import Case, Function, Mistake, call_on_copies
from course_lib.exercises.samples import some


class State(TypedDict):
    """The same as the lesson's."""

    messages: Annotated[list, operator.add]


def visits(wire: Function, calls: int) -> list[str]:
    """The nodes that run, when `act` makes so many tool calls before it answers."""
    visited: list[str] = []

    def think(state: Any) -> Any:
        visited.append("think")
        return {"messages": [AIMessage("Thought: I need a page.")]}

    def act(state: Any) -> Any:
        visited.append("act")
        if visited.count("act") > calls:
            return {"messages": [AIMessage("1874")]}
        call = {"name": "search", "args": {"query": "Tarn"}, "id": "a"}
        return {"messages": [AIMessage("", tool_calls=[call])]}

    def tools(state: Any) -> Any:
        visited.append("tools")
        return {"messages": [ToolMessage("Tarn dates from 1874.", tool_call_id="a")]}

    graph = wire(think, act, tools)
    require(
        hasattr(graph, "invoke"),
        f"returned a {type(graph).__name__}; expected the result of .compile().",
    )
    try:
        question = HumanMessage("How old is Tarn?")
        graph.invoke({"messages": [question]}, {"recursion_limit": 12})
    except GraphRecursionError:
        raise Mistake(
            f"went through {visited} and on; expected it to go to END after an answer."
        ) from None
    return visited


def route_case(label: str, calls: int, why: str) -> Case:
    expected = ["think", "act", "tools"] * calls + ["think", "act"]

    def play(wire: Function) -> None:
        visited = visits(wire, calls)
        require(visited == expected, f"went through {visited}; expected {expected}.")

    return scenario(f"When act {label}, {{name}}", play, why=why)


@exercise(
    hint="Three edges are fixed and one is a choice. The choice looks at the last "
    "message of the state.\n"
    "Ask yourself which node must see each Observation first.",
    cases=[
        route_case(
            "answers at once",
            0,
            "Even an answer follows a Thought, and it runs no tool.",
        ),
        route_case(
            "makes two calls and then answers",
            2,
            "If any edge reaches act without passing think, the guarantee is gone.",
        ),
    ],
)
def wire_graph(think: Any, act: Any, tools: Any) -> Any:
    def choose(state: State) -> str:
        last = state["messages"][-1]
        return "tools" if last.tool_calls else END

    graph = StateGraph(State)
    graph.add_node("think", think)
    graph.add_node("act", act)
    graph.add_node("tools", tools)
    graph.add_edge(START, "think")
    graph.add_edge("think", "act")
    graph.add_conditional_edges("act", choose, ["tools", END])
    graph.add_edge("tools", "think")
    return graph.compile()


ORDER = "Write your next Thought."
THOUGHT = "Thought: I need a page."


def clean(state: Any) -> Any:
    return {"messages": [AIMessage(THOUGHT)]}


def returns_it(state: Any) -> Any:
    return {"messages": [HumanMessage(ORDER), AIMessage(THOUGHT)]}


def returns_it_last(state: Any) -> Any:
    return {"messages": [AIMessage(THOUGHT), HumanMessage(ORDER)]}


def echoes_it(state: Any) -> Any:
    return {"messages": [AIMessage(f"{ORDER}\n{THOUGHT}")]}


def appends_it(state: Any) -> Any:
    state["messages"].append(HumanMessage(ORDER))
    return clean(state)


def glues_it(state: Any) -> Any:
    """The learner chooses the state, so it may have no message to glue to."""
    history = state["messages"]
    if not history or not isinstance(history[-1], BaseMessage):
        history.append(HumanMessage("Who won?"))
    history[-1].content += f"\n{ORDER}"
    return clean(state)


@exercise(
    hint="Make a small state of your own and call the node on it.\n"
    "There are two places to look afterwards: what the node returned, and the state "
    "that you gave it.",
    cases=[
        case(clean, ORDER, expect=False, why="This node returns only its reply."),
        case(
            returns_it,
            ORDER,
            expect=True,
            why="This node returns the instruction and then its reply. Whatever a node "
            "returns is added to the history.",
        ),
        case(
            returns_it_last,
            ORDER,
            expect=True,
            why="This node returns its reply and then the instruction, so read every "
            "message.",
        ),
        case(
            echoes_it,
            ORDER,
            expect=True,
            why="This node's reply has the instruction inside its text.",
        ),
        case(
            appends_it,
            ORDER,
            expect=True,
            why="This node returns only its reply, but appends to the list in the "
            "state that it was given.",
        ),
        case(
            glues_it,
            ORDER,
            expect=True,
            why="This node adds the instruction to the text of the state's last "
            "message.",
        ),
        case(
            returns_it,
            "Call a tool.",
            expect=False,
            why="This node leaks some other text, but not this instruction.",
        ),
    ],
)
def leaks_instruction(node: Any, instruction: str) -> bool:
    state = {"messages": [HumanMessage("Who is the mayor of Tarn?")]}
    update = node(state)
    history = state["messages"] + update["messages"]
    return any(instruction in message.text for message in history)


RULES = "Never guess a fact."
TURNS = ["Question: How old is Tarn?", "Action: search[Tarn]", "Observation: 1874."]


def says_everything(write: Function) -> None:
    for steps_left in (37, 52):
        prompt = call_on_copies(write, RULES, TURNS, steps_left)
        require(isinstance(prompt, str), f"returned {prompt!r}; expected a string.")
        for part in [RULES, *TURNS, str(steps_left)]:
            require(
                part in prompt, f"returned {prompt!r}; expected it to hold {part!r}."
            )
        require(
            sorted(TURNS, key=prompt.index) == TURNS,
            f"returned {prompt!r}; expected the turns in their order.",
        )


def shares_prefix(write: Function) -> None:
    shared = commonprefix([write(RULES, TURNS[:2], 9), write(RULES, TURNS[:], 8)])
    for part in [RULES, *TURNS[:2]]:
        require(
            part in shared,
            f"gave two prompts that share only {shared!r}; "
            f"expected that to include {part!r}.",
        )


def count_first(rules: str, turns: list[str], steps_left: int) -> str:
    return "\n".join([f"Steps left: {steps_left}", rules, *turns])


@exercise(
    hint="A cache is good only up to the first character that differs.\n"
    "Sort the three parts by how often they change: never, by growing, or at every "
    "call.",
    cases=[
        scenario(
            "One prompt",
            says_everything,
            why="The model still needs the rules, the turns and the number of steps.",
        ),
        scenario(
            "Two prompts in a row",
            shares_prefix,
            why="Whatever follows the first difference is read again.",
        ),
    ],
    starter=count_first,
)
def cacheable_prompt(rules: str, turns: list[str], steps_left: int) -> str:
    return "\n".join([rules, *turns, f"Steps left: {steps_left}"])


def any_thought(random: Random) -> Case:
    """Punctuation stands only around words, where all ways to ignore it agree."""
    words = ["Tarn", "tarn,", "(TARN)", "Tar", "Ida", "ida?", "64", "640."]
    thought = some(random, words, 4, least=1)
    action_input = some(random, words, 3, least=1)
    return case(" ".join(thought), " ".join(action_input))


@exercise(
    hint="Turn each text into a set of lower-case words and numbers, without "
    "punctuation.\n"
    "Then ask whether one set holds the other.",
    cases=[
        case(
            "Missing: the mayor of Tarn.",
            "Tarn",
            expect=False,
            why="The action does what the Thought says. The full stop is not part of "
            "the word.",
        ),
        case(
            "Missing: the mayor of Tarn.",
            "Velmora",
            expect=True,
            why="The Thought does not explain this search.",
        ),
        case(
            "Tarn: who is its mayor?",
            "Mayor, tarn",
            expect=False,
            why="Order, case and punctuation change nothing, in either text.",
        ),
        case(
            "Next: Ida Merrow.",
            "Ida Pell",
            expect=True,
            why="Check every word: one that is shared does not make it the same "
            "person.",
        ),
        case(
            "Add 815 and 640.",
            "815 + 640",
            expect=False,
            why="Both numbers come from the Thought, and + is not a word.",
        ),
        case(
            "Add 815 and 640.",
            "815 + 64",
            expect=True,
            why="A number is compared as a whole word. This one has dropped a digit.",
        ),
    ],
    generate=any_thought,
)
def strays_from_thought(thought: str, action_input: str) -> bool:
    def words(text: str) -> set[str]:
        return set(re.findall(r"\w+", text.casefold()))

    unexplained = words(action_input) - words(thought)
    return bool(unexplained)
