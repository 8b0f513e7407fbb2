"""Exercises of lesson 02: ReAct with a regular expression."""

import re
from typing import Any

from langchain_core.messages import HumanMessage
from langchain_core.tools import tool

from course_lib.exercises import case, exercise, scenario
from course_lib.models.scripted import ScriptedModel

SEARCH = "Thought: I need the town's page.\nAction: search[Velmora]"
FINISH = "Thought: The page names her.\nAction: finish[Ida Merrow]"


@tool
def search(query: str) -> str:
    """Open a page."""
    return f"The mayor of {query} is Ida Merrow."


def play(loop: Any, *replies: str) -> tuple[Any, list[list[Any]]]:
    """A loop's answer when a scripted model gives these replies, and the requests that the model got."""
    model = ScriptedModel(replies)
    return loop(
        model, {"search": search}, [HumanMessage("Who is the mayor of Velmora?")], 4
    ), model.requests


def sends_back(loop: Any) -> None:
    answer, requests = play(loop, SEARCH, FINISH)
    assert len(requests) == 2, f"called the model {len(requests)} times; expected 2."
    texts = [getattr(message, "text", "") for message in requests[1]]
    assert SEARCH in texts, (
        f"sent {texts} in its second call; expected the model's first reply to be there."
    )
    assert "The mayor of Velmora is" in texts[-1], (
        f"ended its second call with {texts[-1]!r}; expected the page."
    )
    assert answer == "Ida Merrow", f"returned {answer!r}; expected 'Ida Merrow'."


def corrects(loop: Any, reply: str) -> None:
    answer, requests = play(loop, reply, FINISH)
    assert answer == "Ida Merrow", (
        f"returned {answer!r}; expected it to ask again and return 'Ida Merrow'."
    )
    assert requests[1][-1].type == "human", (
        "asked again without a message that says what was wrong."
    )


def gives_up(loop: Any) -> dict[str, Any]:
    answer, requests = play(loop, SEARCH)
    return {"answer": answer, "model calls": len(requests)}


def forgetful_loop(model: Any, tools: Any, messages: Any, max_steps: int) -> str | None:
    for _ in range(max_steps):
        if not (
            found := re.search(r"Action:\s*(\w+)\[(.+?)\]", model.invoke(messages).text)
        ):
            continue
        if found[1] == "finish":
            return found[2]
        messages = [
            *messages,
            HumanMessage(f"Observation: {tools[found[1]].invoke(found[2])}"),
        ]
    return None


@exercise(
    hint="Each lap calls the model once and adds two messages: its reply, then your Observation.\n"
    "The Observation is a tool's result, or a correction. Only finish leaves the loop early.",
    cases=[
        scenario(
            "A model that finishes at once",
            lambda loop: play(loop, FINISH)[0],
            expect="Ida Merrow",
            why="The input of finish is the answer.",
        ),
        scenario(
            "A model that searches, then finishes",
            sends_back,
            why="A model remembers nothing between calls. It knows only what the messages hold.",
        ),
        scenario(
            "A first reply with no action",
            lambda loop: corrects(loop, "Let me think about that."),
            why="At temperature 0, the same messages would get the same reply again.",
        ),
        scenario(
            "A first reply that uses weather[Velmora]",
            lambda loop: corrects(loop, "Action: weather[Velmora]"),
            why="Models invent tools. Say so in an Observation, and they can choose again.",
        ),
        scenario(
            "A model that searches for ever, with max_steps=4",
            gives_up,
            expect={"answer": None, "model calls": 4},
            why="The cap is the only thing that ends such a run, and giving up is not an answer.",
        ),
    ],
    wrong=[forgetful_loop],
)
def react_loop(model: Any, tools: Any, messages: Any, max_steps: int) -> str | None:
    for _ in range(max_steps):
        reply = model.invoke(messages, stop=["Observation:"])
        found = re.search(r"Action:\s*(\w+)\[(.+?)\]", reply.text)
        if found and found[1] == "finish":
            return found[2]
        if found and found[1] in tools:
            observation = tools[found[1]].invoke(found[2])
        else:
            observation = f"Write one line, Action: name[input], using finish or {', '.join(tools)}."
        messages = [*messages, reply, HumanMessage(f"Observation: {observation}")]
    return None


AWKWARD = {
    "Action: search[Velmora]": ("search", "Velmora"),
    "Action: search[Foo [2025] winner]": ("search", "Foo [2025] winner"),
    "Action 2: calculator[17 * 4]": ("calculator", "17 * 4"),
    "**Action:** search[Velmora]": ("search", "Velmora"),
    "Action: search[Velmora]\nAction: search[Tarn]": ("search", "Velmora"),
    "Action: search[Velmora] and then search[Tarn]": ("search", "Velmora"),
    "Thought: Writing Action: finish[Tarn] would be a guess.\nAction: search[Tarn]": (
        "search",
        "Tarn",
    ),
    "Action: search[Foo [2025] win": None,
    "Thought: I wonder.": None,
}


def count_errors(parser: Any) -> None:
    errors = {
        reply: got
        for reply, meant in AWKWARD.items()
        if (got := parser(reply)) != meant
    }
    missed = sum(got is None for got in errors.values())
    for reply, got in sorted(errors.items(), key=lambda error: error[1] is None):
        raise AssertionError(
            f"missed {missed} and wrongly parsed {len(errors) - missed}. For example, read_action({reply!r})\n"
            f"returned {got!r}; expected {AWKWARD[reply]!r}."
        )


@exercise(
    hint="Find the label at the start of a line, and the name up to its opening bracket.\n"
    "Then walk through the characters, counting how deep in brackets you are. The input ends at depth 0.",
    cases=[
        case(
            "Action: search[Velmora]",
            expect=("search", "Velmora"),
            why="What worked before must still work.",
        ),
        scenario(
            f"Given {len(AWKWARD)} awkward replies, {{name}}",
            count_errors,
            why="A miss costs one step. A wrong parse runs something that the model never asked for, so mend it first.",
        ),
    ],
    wrong=[
        lambda reply: (
            found.groups()
            if (found := re.search(r"(?m)^\W*Action[ \d:*]+(\w+)\[(.+)\]", reply))
            else None
        )
    ],
)
def read_action(reply: str) -> tuple[str, str] | None:
    start = re.search(r"^[ *]*Action[ \d*]*:[ *]*(\w+)\[", reply, re.MULTILINE)
    if not start:
        return None
    depth = 1
    for position in range(start.end(), len(reply)):
        depth += {"[": 1, "]": -1}.get(reply[position], 0)
        if depth == 0:
            return start[1], reply[start.end() : position]
    return None


@exercise(
    hint="An invented Observation is a label at the start of a line, perhaps with a number.\n"
    "Everything after the first one was built on it.",
    cases=[
        case(SEARCH, expect=SEARCH, why="An honest reply is left alone."),
        case(
            f"{SEARCH}\nObservation: Its mayor is Tom Askew.\nAction: finish[Tom Askew]\nObservation: Done.",
            expect=SEARCH,
            why="No tool has run yet, so the Observation is made up, and so is the answer that rests on it.",
        ),
        case(
            "Action 1: search[Tarn]\nObservation 1: Tarn is a lake.",
            expect="Action 1: search[Tarn]",
            why="The ReAct paper numbers its steps, and models have read the paper.",
        ),
        case(
            "Thought: Recall the last Observation: it named Tarn.\nAction: search[Tarn]",
            expect="Thought: Recall the last Observation: it named Tarn.\nAction: search[Tarn]",
            why="A Thought may talk about an Observation. Cutting there would lose a good action.",
        ),
    ],
    wrong=[
        lambda reply: reply.split("Observation")[0].strip(),
        lambda reply: "\n".join(
            line for line in reply.splitlines() if not line.startswith("Observation")
        ),
    ],
)
def cut_invented(reply: str) -> str:
    return re.split(r"^Observation[ \d]*:", reply, flags=re.MULTILINE)[0].strip()


@exercise(
    hint="Look for whichever comes first: an Action line with its Action Input line, or a Final Answer line.\n"
    "A dot in a pattern stops at the end of the line, which is just where the input ends.",
    cases=[
        case(
            "Action: search\nAction Input: Velmora",
            expect=("search", "Velmora"),
            why="This is the usual form.",
        ),
        case(
            "Thought: I know it.\nFinal Answer: 68",
            expect=("finish", "68"),
            why="With the same pair as before, the loop need not know which dialect was spoken.",
        ),
        case(
            "Action: search\nAction Input: Foo [2025] winner\nFinal Answer: Tom Askew",
            expect=("search", "Foo [2025] winner"),
            why="The search has not run yet, so an answer that follows it is a guess.",
        ),
        case(
            "Action: search",
            expect=None,
            why="A reply that was cut off before its input holds no action.",
        ),
    ],
    wrong=[
        lambda reply: (
            found.groups()
            if (found := re.search(r"Action: (\w+)\nAction Input: (.+)", reply))
            else None
        )
    ],
)
def read_two_lines(reply: str) -> tuple[str, str] | None:
    found = re.search(
        r"^(?:Action: *(\w+)\s+Action Input|Final Answer): *(.+)", reply, re.MULTILINE
    )
    return (found[1] or "finish", found[2].strip()) if found else None
