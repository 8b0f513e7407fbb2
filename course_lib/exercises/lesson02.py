"""Exercises of lesson 02: ReAct with a regular expression."""

import re
from random import Random
from typing import Any

from langchain_core.messages import BaseMessage, HumanMessage, SystemMessage
from langchain_core.tools import tool

from course_lib.exercises import case, exercise, require, scenario
from course_lib.exercises.cases import Case, Function, Mistake, same
from course_lib.exercises.samples import some
from course_lib.models.scripted import ScriptedModel

SEARCH = "Thought: I need the town's page.\nAction: search[Velmora]"
CALCULATE = "Thought: Now her age.\nAction: calculator[2025 - 1974]"
FINISH = "Thought: That is her age.\nAction: finish[51 years]"
UNTIDY = "Thought: See: note[1].\nAction:search[Velmora] [I hope]"
NO_ACTION = "I shall look for the mayor."
NO_SUCH_TOOL = "Action: google[Velmora]"


def any_lines(random: Random) -> Case:
    lines = [
        "Action: search[Tarn]",
        "Thought: An Observation: none.",
        "Observation: A lake.",
        "Observation 3: A town.",
        "Observation 12: A hill.",
        "Observations may help.",
    ]
    return case("\n".join(some(random, lines, 4)))


@exercise(
    hint="An invented Observation is a label at the start of a line, perhaps with a "
    "number.\n"
    "Everything after the first one was built on it.",
    cases=[
        case(SEARCH, expect=SEARCH, why="An honest reply is left alone."),
        case(
            f"{SEARCH}\nObservation: Its mayor is Tom Askew.\n"
            "Action: finish[Tom Askew]\nObservation: Done.",
            expect=SEARCH,
            why="No tool has run yet, so the Observation is made up, and so is the "
            "answer that rests on it.",
        ),
        case(
            "Action 1: search[Tarn]\nObservation 1: Tarn is a lake.",
            expect="Action 1: search[Tarn]",
            why="The ReAct paper numbers its steps, and models have read the paper.",
        ),
        case(
            " Action 12: search[Tarn]\nObservation 12: Tarn is a lake.",
            expect="Action 12: search[Tarn]",
            why="A step's number may have several digits. Strip both ends of what is "
            "left.",
        ),
        case(
            "Thought: The last Observation: Tarn.\nAction: search[Tarn]",
            expect="Thought: The last Observation: Tarn.\nAction: search[Tarn]",
            why="A label counts only if it starts a line. Cutting here would lose a "
            "good action.",
        ),
        case(
            "Observations may help.\nAction: search[Tarn]",
            expect="Observations may help.\nAction: search[Tarn]",
            why="A label ends in a colon. This is only a word.",
        ),
        case(
            "Observation: Tarn is a lake.",
            expect="",
            why="The first line may be invented too, and then nothing is left.",
        ),
    ],
    generate=any_lines,
)
def cut_invented(reply: str) -> str:
    label = r"""
        ^Observation   # at the start of a line
        [ \d]*         # perhaps a step number
        :
    """
    parts = re.split(label, reply, flags=re.MULTILINE | re.VERBOSE)
    return parts[0].strip()


OPENING = [SystemMessage("Answer in steps."), HumanMessage("How old is the mayor?")]
PAGE = "The mayor of Velmora was born in 1974."
OBSERVATIONS = {SEARCH: PAGE, UNTIDY: PAGE, CALCULATE: "= 51"}
TOOL_CALLS = {
    SEARCH: "search[Velmora]",
    UNTIDY: "search[Velmora]",
    CALCULATE: "calculator[2025 - 1974]",
}


def toolbox(log: list[str]) -> dict[str, Any]:
    @tool
    def search(query: str) -> str:
        """Open a page."""
        log.append(f"search[{query}]")
        return PAGE

    @tool
    def calculator(expression: str) -> str:
        """Do arithmetic."""
        log.append(f"calculator[{expression}]")
        return OBSERVATIONS[CALCULATE]

    return {"search": search, "calculator": calculator}


def turns(messages: list[BaseMessage]) -> list[tuple[str, str]]:
    return [(message.type, message.text) for message in messages]


def check_step(before: list[BaseMessage], reply: str, after: list[BaseMessage]) -> None:
    """The next request is the one before, the model's reply, and our response."""
    require(
        turns(after[: len(before)]) == turns(before),
        f"next sent {turns(after)}; expected it to start with all the messages so far.",
    )
    added = turns(after[len(before) :])
    require(
        len(added) == 2 and added[0] == ("ai", reply) and added[1][0] == "human",
        f"added {added} to the messages; expected the model's reply, still an "
        "AIMessage, and then one HumanMessage.",
    )
    response = after[-1].text
    if reply in OBSERVATIONS:
        wanted = f"Observation: {OBSERVATIONS[reply]}"
        require(
            response == wanted,
            f"sent back {response!r}; expected {wanted!r}: the label, and the "
            "result of the tool that the reply names.",
        )
    else:
        correction = response.removeprefix("Observation:").strip()
        require(
            correction not in ("", "None", reply, *OBSERVATIONS.values()),
            f"sent back {response!r}; expected a correction.",
        )


def loop_case(label: str, replies: list[str], max_steps: int, why: str) -> Case:
    """The scripted model gives `replies`, and the loop must ask for just those."""

    def play(loop: Function) -> Any:
        model = ScriptedModel(replies)
        ran: list[str] = []
        answer = loop(model, toolbox(ran), list(OPENING), max_steps)
        requests = model.requests
        require(
            len(requests) == len(replies),
            f"called the model {len(requests)} times; expected {len(replies)}.",
        )
        require(
            turns(requests[0]) == turns(OPENING),
            f"first sent {turns(requests[0])}; expected the messages it was given.",
        )
        for step, reply in enumerate(replies[:-1]):
            check_step(requests[step], reply, requests[step + 1])
        asked = [TOOL_CALLS[reply] for reply in replies if reply in TOOL_CALLS]
        require(ran == asked, f"ran the tools {ran}; expected {asked}.")
        return answer

    expect = "51 years" if FINISH in replies else None
    return Case(f"With a model that {label}, {{name}}", play, expect, why)


@exercise(
    hint="Each time round: call the model, parse its text, and decide.\n"
    "Unless it finished, two messages join the list: the model's reply, and then "
    "yours.",
    cases=[
        loop_case(
            "finishes at once",
            [FINISH],
            4,
            "The input of finish is the answer. It is not a tool to run.",
        ),
        loop_case(
            "searches, then finishes",
            [SEARCH, FINISH],
            4,
            "The model remembers nothing. It must see which turns were its own, and "
            "what came of them.",
        ),
        loop_case(
            "searches, calculates, then finishes",
            [SEARCH, CALCULATE, FINISH],
            4,
            "The last step may need what the first one found.",
        ),
        loop_case(
            "writes no action at first",
            [NO_ACTION, FINISH],
            4,
            "A reply that cannot be parsed is a reason to correct the model, not to "
            "stop.",
        ),
        loop_case(
            "invents a tool after a search",
            [SEARCH, NO_SUCH_TOOL, FINISH],
            4,
            "The model can choose again, once it hears that there is no such tool.",
        ),
        loop_case(
            "never finishes, and max_steps=3",
            [SEARCH, NO_ACTION, NO_ACTION],
            3,
            "Every call counts towards max_steps, even one whose reply needed a "
            "correction.",
        ),
        loop_case(
            "finishes in its fifth reply, and max_steps=5",
            [SEARCH, CALCULATE, NO_ACTION, NO_ACTION, FINISH],
            5,
            "An answer in the last step allowed still counts.",
        ),
        loop_case(
            "writes its action untidily",
            [UNTIDY, FINISH],
            4,
            "The lesson's parse can read this reply.",
        ),
    ],
)
def react_loop(model: Any, tools: Any, messages: Any, max_steps: int) -> str | None:
    for _ in range(max_steps):
        reply = model.invoke(messages)
        found = re.search(r"Action:\s*(\w+)\[(.+?)\]", reply.text)
        name, text = found.groups() if found else (None, None)
        if name == "finish":
            return text
        if name in tools:
            result = tools[name].invoke(text)
        else:
            result = "Write Action: name[input], with a name from the list."
        messages = [*messages, reply, HumanMessage(f"Observation: {result}")]
    return None


AWKWARD = {
    "Action: search[Velmora]": ("search", "Velmora"),
    "Action: search[Foo [2025] winner]": ("search", "Foo [2025] winner"),
    "Action 2: calculator[17 * 4]": ("calculator", "17 * 4"),
    "**Action:** search[Velmora]": ("search", "Velmora"),
    "Action: search[Velmora]\nAction: search[Tarn]": ("search", "Velmora"),
    "Action: search[Velmora] and then search[Tarn]": ("search", "Velmora"),
    "Thought: Action: finish[Tarn] is a guess.\nAction: search[Tarn]": (
        "search",
        "Tarn",
    ),
    "Action: search[Foo [2025] win": None,
    "Thought: I wonder.": None,
}


def count_errors(parser: Function) -> None:
    parsed = {reply: parser(reply) for reply in AWKWARD}
    errors = [reply for reply in AWKWARD if not same(parsed[reply], AWKWARD[reply])]
    missed = [reply for reply in errors if parsed[reply] is None]
    misread = [reply for reply in errors if reply not in missed]
    if errors:
        reply = (misread or missed)[0]
        raise Mistake(
            f"missed {len(missed)} and wrongly parsed {len(misread)}. "
            f"For example, read_action({reply!r})\n"
            f"returned {parsed[reply]!r}; expected {AWKWARD[reply]!r}."
        )


def any_action(random: Random) -> Case:
    before = random.choice(["", "Thought: Hm.\n", "Not Action: finish[1].\n"])
    label = random.choice(["Action: ", "Action:", "Action 12: ", "**Action:** "])
    name = random.choice(["search", "find_train"])
    text = random.choice(["a", "a [b]", "[a] [b]", "a [b [c]] d"])
    after = random.choice(["", " or [e]", "\nAction: finish[2]"])
    return case(f"{before}{label}{name}[{text}]{after}")


def first_parser(reply: str) -> Any:
    found = re.search(r"Action:\s*(\w+)\[(.+?)\]", reply)
    return found.groups() if found else None


@exercise(
    hint="Find the label at the start of a line, and the name up to its opening "
    "bracket.\n"
    "Then walk through the characters, counting how deep in brackets you are. The "
    "input ends at depth 0.",
    cases=[
        case(
            "Action: search[Velmora]",
            expect=("search", "Velmora"),
            why="What worked before must still work.",
        ),
        scenario(
            f"Given {len(AWKWARD)} awkward replies, {{name}}",
            count_errors,
            why="A miss costs one step. A wrong parse runs something that the model "
            "never asked for, so mend it first.",
        ),
    ],
    generate=any_action,
    starter=first_parser,
)
def read_action(reply: str) -> tuple[str, str] | None:
    opening = r"""
        ^\**Action   # at the start of a line, perhaps in bold
        [ \d]*       # perhaps a step number
        :[ *]*       # the end of the label
        (\w+)\[      # the name, and its opening bracket
    """
    start = re.search(opening, reply, re.MULTILINE | re.VERBOSE)
    if not start:
        return None
    rest = reply[start.end() :]
    depth = 1
    for position, character in enumerate(rest):
        if character == "[":
            depth += 1
        if character == "]":
            depth -= 1
        if depth == 0:
            return start[1], rest[:position]
    return None


def any_dialect(random: Random) -> Case:
    parts = [
        "Thought: Hm.",
        "Action: search\nAction Input: Tarn",
        "Action: find_train\nAction Input: Elm 06:00",
        "Final Answer: Ida Roe",
    ]
    return case("\n".join(some(random, parts, 3)))


@exercise(
    hint="Look for whichever comes first: an Action line with its Action Input line, "
    "or a Final Answer line.\n"
    "A dot in a pattern stops at the end of the line, which is just where the input "
    "ends.",
    cases=[
        case(
            "Action: search\nAction Input: Velmora",
            expect=("search", "Velmora"),
            why="This is the usual form.",
        ),
        case(
            "Thought: I know it.\nFinal Answer: 68",
            expect=("finish", "68"),
            why="With the same pair as before, the loop need not know which dialect "
            "was spoken.",
        ),
        case(
            "Action: search\nAction Input: Foo [2025] winner\nFinal Answer: Tom",
            expect=("search", "Foo [2025] winner"),
            why="The search comes first and has not run yet, so an answer that follows "
            "it is a guess.",
        ),
        case(
            "Final Answer: 68\nAction: search\nAction Input: Tarn",
            expect=("finish", "68"),
            why="The answer comes first. After it, the model only rambled on.",
        ),
        case(
            "Final Answer: 16:31",
            expect=("finish", "16:31"),
            why="The text may hold a colon of its own.",
        ),
        case(
            "Thought: No Final Answer: yet.\nAction: search\nAction Input: Tarn",
            expect=("search", "Tarn"),
            why="A label counts only if it starts a line.",
        ),
        case(
            "Action: search",
            expect=None,
            why="A reply that was cut off before its input holds no action.",
        ),
        case(
            "Thought: search\nAction Input: Tarn",
            expect=None,
            why="An input with no Action line names no tool.",
        ),
        case(
            "Action: search\nThought: Tarn",
            expect=None,
            why="Only an Action Input line holds the input.",
        ),
        case(
            "Action Input: Tarn",
            expect=None,
            why="A reply may start with an input, and then too it names no tool.",
        ),
    ],
    generate=any_dialect,
)
def read_two_lines(reply: str) -> tuple[str, str] | None:
    name = None
    for line in reply.splitlines():
        label, _, text = line.partition(":")
        text = text.strip()
        if label == "Final Answer":
            return "finish", text
        if label == "Action Input" and name:
            return name, text
        name = text if label == "Action" else None
    return None
