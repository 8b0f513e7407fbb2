"""Exercises of lesson 00: start here."""

import re
from random import Random
from typing import Any

from langchain_core.tools import BaseTool

import course_lib
from course_lib.exercises import exercise
from course_lib.exercises.cases import OURS, Case
from course_lib.exercises.samples import run_of, some

LORTON = ("search", "Lorton")
WENTON = ("search", "Wenton")
SUM = ("calculator", "2 + 3")


def actions_case(*actions: tuple[str, str], expect: Any = OURS, why: str = "") -> Case:
    run = run_of([(tool, text, "A result") for tool, text in actions])
    written = ", ".join(f"{tool}[{text}]" for tool, text in actions)
    label = f"On a run with the Actions {written or '(none)'}, {{name}}"
    return Case(label, lambda read: read(run), expect, why)


def any_actions(random: Random) -> Case:
    return actions_case(*some(random, [LORTON, WENTON, SUM], 4))


@exercise(
    hint="Go through run.events. An Observation names its tool too, so look at both "
    ".kind and .tool.\n"
    "The query is in the dictionary .args.",
    cases=[
        actions_case(
            LORTON,
            expect=["Lorton"],
            why="Each search gives one entry: its query alone.",
        ),
        actions_case(
            SUM,
            LORTON,
            expect=["Lorton"],
            why="A call of the calculator is an Action, but it is not a search. Look "
            "at .tool.",
        ),
        actions_case(
            WENTON,
            LORTON,
            expect=["Wenton", "Lorton"],
            why="List every search, in order of time.",
        ),
        actions_case(
            LORTON,
            LORTON,
            expect=["Lorton", "Lorton"],
            why="Keep a query that was sent twice: that is how you notice that an "
            "agent is stuck.",
        ),
        actions_case(expect=[], why="A model may answer without looking anything up."),
    ],
    generate=any_actions,
)
def searches_in(run: Any) -> list[str]:
    return [
        event.args["query"]
        for event in run.events
        if event.kind == "tool_call" and event.tool == "search"
    ]


def race_case(seed: int, number: int, why: str) -> Case:
    atlas = course_lib.Atlas(seed)
    race = atlas.names("race")[number]
    winner = atlas.facts[race]["winner"]
    return Case(
        f"{{name}}({race!r}, search)",
        lambda workflow: workflow(race, atlas.pages.search),
        atlas.facts[winner]["born"],
        why,
    )


@exercise(
    hint="It takes two searches, as staff_of_employer does. The winner's name ends at "
    "a full stop.\n"
    "A regex gives you text, so convert the year.",
    cases=lambda: [
        race_case(
            7,
            0,
            "The race's page names the winner, and the winner's page has the year. "
            "Return it as an int, for any race.",
        ),
        race_case(7, 1, "The same two steps should work for any race."),
        race_case(
            2,
            0,
            "This race is in another atlas, so use the search tool that is passed in.",
        ),
    ],
)
def winner_born(race: str, search: BaseTool) -> int:
    race_page = search.invoke(race)
    [winner] = re.findall(r"won by (.+?)\.", race_page)
    winner_page = search.invoke(winner)
    [year] = re.findall(r"born in (\d+)", winner_page)
    return int(year)
