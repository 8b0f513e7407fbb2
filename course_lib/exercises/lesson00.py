"""Exercises of lesson 00: start here."""

import re

from langchain_core.messages import (
    AIMessage,
    BaseMessage,
    HumanMessage,
    ToolCall,
    ToolMessage,
)
from langchain_core.tools import BaseTool

from course_lib.agents.run import Run
from course_lib.exercises import exercise, scenario
from course_lib.exercises.registry import Case
from course_lib.tasks.atlas import Atlas


def actions_case(*actions: tuple[str, str], expect: list[str], why: str) -> Case:
    messages: list[BaseMessage] = [HumanMessage("A question")]
    for number, (tool, text) in enumerate(actions):
        call = ToolCall(
            name=tool,
            args={"query" if tool == "search" else "expression": text},
            id=str(number),
        )
        messages += [
            AIMessage("A Thought", tool_calls=[call]),
            ToolMessage("A result", tool_call_id=number, name=tool),
        ]
    label = "A run with the Actions " + ", ".join(
        f"{tool}[{text}]" for tool, text in actions
    )
    run = Run([*messages, AIMessage("An answer")], "An answer")
    return scenario(
        label if actions else "A run with no Action",
        lambda read: read(run),
        expect=expect,
        why=why,
    )


@exercise(
    hint="Go through run.events. An Observation names its tool too, so look at both .kind and .tool.\n"
    "The query is in the dictionary .args.",
    cases=[
        actions_case(
            ("search", "Lorton"),
            expect=["Lorton"],
            why="Each search gives one entry: its query alone.",
        ),
        actions_case(
            ("search", "Wenton"),
            ("calculator", "2 + 3"),
            ("search", "Lorton"),
            expect=["Wenton", "Lorton"],
            why="A calculation is an Action, but it is not a search.",
        ),
        actions_case(
            ("search", "Lorton"),
            ("search", "Lorton"),
            expect=["Lorton", "Lorton"],
            why="Keep repeats, because they are how you notice that an agent is stuck.",
        ),
        actions_case(expect=[], why="A model may answer without looking anything up."),
    ],
    wrong=[
        lambda run: [event.text for event in run.events if event.tool == "search"],
        lambda run: [
            next(iter(event.args.values()))
            for event in run.events
            if event.kind == "tool_call"
        ],
    ],
)
def searches_in(run: Run) -> list[str]:
    return [
        event.args["query"]
        for event in run.events
        if event.kind == "tool_call" and event.tool == "search"
    ]


def race_case(seed: int, why: str) -> Case:
    atlas = Atlas(seed)
    race = atlas.names("race")[0]
    born = atlas.facts[atlas.facts[race]["winner"]]["born"]
    return scenario(
        f"{{name}}({race!r}, search)",
        lambda flow: flow(race, atlas.pages.search),
        expect=born,
        why=why,
    )


@exercise(
    hint="It takes two searches, as staff_of_employer does. The winner's name ends at a full stop.\n"
    "A regex gives you text, so convert the year.",
    cases=lambda: [
        race_case(
            7,
            "The race's page names the winner, and the winner's page has the year. Return it as an int.",
        ),
        race_case(
            2,
            "This race is in another atlas, so use the search tool that is passed in.",
        ),
        race_case(3, "The same two steps should work for every race."),
    ],
    wrong=[lambda race, search: int(re.findall(r"\d+", search.invoke(race))[-1])],
)
def winner_born(race: str, search: BaseTool) -> int:
    winner = re.findall(r"won by (.+?)\.", search.invoke(race))[0]
    return int(re.findall(r"born in (\d+)", search.invoke(winner))[0])
