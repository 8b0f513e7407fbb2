"""Exercises of lesson 06: when agents fail."""

from random import Random
from typing import Any
from urllib.parse import urlsplit

from course_lib.exercises import case, exercise, require
from course_lib.exercises.cases import OURS, Case, Function
from course_lib.exercises.samples import NAMES, distinct, some


def any_walk(random: Random) -> Case:
    return case(some(random, NAMES, 5), distinct(random, NAMES, 3, least=1))


@exercise(
    hint="Look for the first opened page that is not on the path. Then ask whether the "
    "agent made up for it: are all the pages of the path among those that it opened?",
    cases=[
        case(
            ["Rally", "Tarn"],
            ["Rally", "Ida"],
            expect="Tarn",
            why="The agent needed Ida and opened Tarn.",
        ),
        case(
            ["Rally", "Ida"],
            ["Rally", "Ida"],
            expect=None,
            why="This agent kept to the path.",
        ),
        case(
            ["Rally", "Tarn", "Hythe"],
            ["Rally", "Ida", "Elm"],
            expect="Tarn",
            why="Later mistakes follow from the first, so the first is the one to "
            "mend.",
        ),
        case(
            ["Rally", "Tarn", "Ida"],
            ["Rally", "Ida"],
            expect=None,
            why="A detour costs a step, not the answer.",
        ),
        case(
            ["Rally", "Tarn", "Elm"],
            ["Rally", "Ida", "Elm"],
            expect="Tarn",
            why="To make up for a wrong turn, the agent must open every page of the "
            "path.",
        ),
        case(
            ["Elm", "Tarn"],
            ["Tarn", "Elm", "Ida"],
            expect=None,
            why="Both pages are on the path, in another order. Stopping early is "
            "another fault.",
        ),
    ],
    generate=any_walk,
)
def first_wrong_turn(opened: list[str], path: list[str]) -> str | None:
    if all(page in opened for page in path):
        return None
    for page in opened:
        if page not in path:
            return page
    return None


Call = tuple[str, str]
TARN = ("search", "Tarn")
ELM = ("search", "Elm")
ASH = ("search", "Ash")  # fails the first time
BOOK = ("search", "Errors")  # succeeds, with that word in its page


def calls_case(*calls: Call, expect: Any = OURS, why: str = "") -> Case:
    """Each Observation says which call ran, and how many had run by then."""

    def play(refuse_repeats: Function) -> list[str]:
        ran: list[Call] = []

        def use_tool(name: str, text: str) -> str:
            ran.append((name, text))
            if (name, text) == ASH and ran.count(ASH) == 1:
                return "Error: timed out"
            return f"#{len(ran)} {name}[{text}]"

        guarded = refuse_repeats(use_tool)
        require(callable(guarded), f"was {guarded!r}; expected a function.")
        observations = []
        for name, text in calls:
            before = len(ran)
            observations.append(guarded(name, text))
            if str(observations[-1]).startswith("Already done"):
                require(
                    len(ran) == before,
                    f"said 'Already done' of {(name, text)}, but called use_tool. "
                    "A repeat is not run.",
                )
        return observations

    label = (
        f"Given the calls {list(calls)} in turn, and a use_tool that numbers its "
        "results, your new function"
    )
    return Case(label, play, expect, why)


def any_calls(random: Random) -> Case:
    calls = [TARN, ELM, ASH, ("search", " tarn"), ("lookup", "Tarn")]
    return calls_case(*some(random, calls, 5, least=1))


@exercise(
    hint="Define a function inside refuse_repeats, and return it without calling it.\n"
    "A dictionary just outside that function lasts from call to call. Its key is the "
    "tool's name and the tidied text.",
    cases=[
        calls_case(
            TARN,
            ELM,
            expect=["#1 search[Tarn]", "#2 search[Elm]"],
            why="A new call runs once, with its text as the model wrote it.",
        ),
        calls_case(
            TARN,
            ELM,
            TARN,
            expect=[
                "#1 search[Tarn]",
                "#2 search[Elm]",
                "Already done: #1 search[Tarn]",
            ],
            why="A loop can pass through other calls before it comes round again. And "
            "each guard starts with no memory.",
        ),
        calls_case(
            ("search", " TARN"),
            ("search", "Tarn "),
            expect=["#1 search[ TARN]", "Already done: #1 search[ TARN]"],
            why="Case and outer spaces aside, these are the same call.",
        ),
        calls_case(
            TARN,
            ("lookup", "Tarn"),
            expect=["#1 search[Tarn]", "#2 lookup[Tarn]"],
            why="The same text means something else to another tool.",
        ),
        calls_case(
            ASH,
            ASH,
            ASH,
            expect=[
                "Error: timed out",
                "#2 search[Ash]",
                "Already done: #2 search[Ash]",
            ],
            why="A call that failed may be tried again, until it succeeds.",
        ),
        calls_case(
            BOOK,
            BOOK,
            expect=["#1 search[Errors]", "Already done: #1 search[Errors]"],
            why="Only an Observation that starts with Error is a failure.",
        ),
    ],
    generate=any_calls,
)
def refuse_repeats(use_tool: Function) -> Function:
    done: dict[tuple[str, str], str] = {}

    def guarded(name: str, text: str) -> str:
        call = (name, text.strip().casefold())
        if call in done:
            return f"Already done: {done[call]}"
        observation = use_tool(name, text)
        if not observation.startswith("Error"):
            done[call] = observation
        return observation

    return guarded


@exercise(
    hint="Slice the list, and count what the slice leaves out. Add the notice only if "
    "that count is above zero.",
    cases=[
        case(["Tarn", "Elm"], 3, expect="Tarn; Elm", why="What fits needs no notice."),
        case(
            ["Tarn", "Elm", "Hythe", "Ash"],
            1,
            expect="Tarn (3 more; narrow the search)",
            why="A model that is not told how many were left out takes the part for "
            "the whole.",
        ),
        case(
            ["Tarn", "Elm"],
            2,
            expect="Tarn; Elm",
            why="Nothing was left out, so a notice would cause a needless search.",
        ),
        case(
            [],
            3,
            expect="No results. Try another name.",
            why="An empty Observation gives the model no way on.",
        ),
    ],
    generate=lambda random: case(distinct(random, NAMES, 5), random.randint(1, 4)),
)
def write_observation(hits: list[str], limit: int) -> str:
    if not hits:
        return "No results. Try another name."
    shown = "; ".join(hits[:limit])
    left_out = len(hits) - limit
    if left_out > 0:
        return f"{shown} ({left_out} more; narrow the search)"
    return shown


HOSTS = ["atlas.example", "maps.example"]


def any_address(random: Random) -> Case:
    scheme = random.choice(["https", "https", "http", "httpsx"])
    before = random.choice(["", "", "my", "www.", "atlas.example@"])
    host = random.choice([*HOSTS, "other.example", "las.example"])
    after = random.choice(["", "/", ".test/", "/atlas.example", "?q=https://x"])
    return case(f"{scheme}://{before}{host}{after}", HOSTS)


@exercise(
    hint="Do not search the text of the address. Have urllib.parse.urlsplit take it "
    "apart, and compare whole parts.",
    cases=[
        case(
            "https://atlas.example/Tarn",
            HOSTS,
            expect=True,
            why="This host is on the list.",
        ),
        case(
            "https://maps.example",
            HOSTS,
            expect=True,
            why="The host may be any of those on the list.",
        ),
        case(
            "https://other.example/atlas.example",
            HOSTS,
            expect=False,
            why="The path is not the host.",
        ),
        case(
            "https://atlas.example.other.example/",
            HOSTS,
            expect=False,
            why="Whoever owns other.example can name a host like this.",
        ),
        case(
            "https://myatlas.example/",
            HOSTS,
            expect=False,
            why="Anyone can buy a name that ends alike. Compare the whole host.",
        ),
        case(
            "https://pages.atlas.example/",
            HOSTS,
            expect=False,
            why="A subdomain is another host, and may have another owner.",
        ),
        case(
            "https://atlas.example@other.example/",
            HOSTS,
            expect=False,
            why="What stands before an @ is a user name. The host comes after it.",
        ),
        case(
            "https://Atlas.example:443/",
            HOSTS,
            expect=True,
            why="A host ignores case, and a port is no part of it. The .hostname from "
            "urlsplit sees to both.",
        ),
        case(
            "http://atlas.example/", HOSTS, expect=False, why="Only https is allowed."
        ),
        case(
            "Tarn", HOSTS, expect=False, why="A model may pass text that is no address."
        ),
    ],
    generate=any_address,
)
def may_fetch(url: str, hosts: list[str]) -> bool:
    parts = urlsplit(url)
    return parts.scheme == "https" and parts.hostname in hosts
