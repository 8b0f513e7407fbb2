"""Exercises of lesson 10: your own agent."""

import re
from datetime import date, timedelta
from random import Random
from typing import Any
from urllib.parse import urlsplit

from course_lib.exercises import case, exercise, such_that
from course_lib.exercises.cases import Case, Function
from course_lib.exercises.samples import distinct, in_words, run_of, some

SEEN = [
    "[handbook.md, Guests] Bring 2 guests.\n\n[minutes.txt] See [rules.md].",
    "[price list.pdf, Kiln, large] It costs 17.",
]


def any_citations(random: Random) -> Case:
    passages = ["[a.md] x, y", "[b.md, Fees] See [c.md].", "[aa.md, c.md] x", "None."]
    searches = [some(random, passages, 2, least=1) for _ in range(random.randint(0, 2))]
    cited = distinct(random, ["a.md", "b.md", "c.md"], 3)
    return case(cited, ["\n\n".join(found) for found in searches])


def same_in_any_order(got: Any, expected: list[str]) -> bool:
    return isinstance(got, list) and sorted(got, key=str) == sorted(expected)


@exercise(
    hint="A label stands in square brackets at the start of a line.\n"
    "The file's name ends at the first comma.",
    cases=[
        case(
            ["handbook.md", "fees.md"],
            SEEN,
            expect=["fees.md"],
            why="A model can invent a file as well as a fact. A label may have a "
            "heading after its file.",
        ),
        case(
            ["minutes.txt"],
            SEEN,
            expect=[],
            why="One result may hold several passages, each with its label.",
        ),
        case(
            ["price list.pdf"],
            SEEN,
            expect=[],
            why="Look at every search of the run. A file's name ends at the first "
            "comma.",
        ),
        case(
            ["book.md", "minutes"],
            SEEN,
            expect=["book.md", "minutes"],
            why="Part of a label's name is another name.",
        ),
        case(
            ["rules.md"],
            SEEN,
            expect=["rules.md"],
            why="A passage mentions this file, but a label starts a line. The agent "
            "never read it.",
        ),
    ],
    generate=any_citations,
    agree=same_in_any_order,
)
def unread_files(cited: list[str], observations: list[str]) -> list[str]:
    label = r"""
        ^\[         # a bracket at the start of a line
        ([^,\]]+)   # the file: all up to a comma or the closing bracket
    """
    read = []
    for observation in observations:
        read += re.findall(label, observation, re.MULTILINE | re.VERBOSE)
    return [name for name in cited if name not in read]


ADVICE = such_that("a message that holds YYYY-MM-DD", lambda got: "YYYY-MM-DD" in got)


def any_dates(random: Random) -> Case:
    """At least two days apart, so that "1 day" and "1 days" both stay right."""
    start = date(2026, 1, 1) + timedelta(random.randint(0, 1000))
    end = start + timedelta(random.randint(2, 800))
    return case(str(start), str(end))


@exercise(
    hint="datetime.date can read an ISO date, and dates can be subtracted.\n"
    "It raises ValueError on anything else: catch that, and return advice.",
    cases=[
        case(
            "2026-03-01",
            "2026-03-31",
            expect="30 days",
            why="An Observation should carry its unit.",
        ),
        case(
            "2028-02-01",
            "2028-03-01",
            expect="29 days",
            why="The lengths of months and years are why this is a job for datetime.",
        ),
        case(
            "2026-03-01",
            "2026-03-01",
            expect="0 days",
            why="The two dates may be the same.",
        ),
        case(
            "1 March",
            "2026-03-31",
            expect=ADVICE,
            why="The model can mend its call only if it is told what a good one looks "
            "like.",
        ),
        case(
            "2026-02-01",
            "2026-02-30",
            expect=ADVICE,
            why="Either date may be one that cannot be read. Return the message about "
            "YYYY-MM-DD.",
        ),
    ],
    generate=any_dates,
)
def days_between(start: str, end: str) -> str:
    try:
        gap = date.fromisoformat(end) - date.fromisoformat(start)
    except ValueError:
        return "Write both dates as YYYY-MM-DD."
    return f"{gap.days} days"


DOMAINS = ["example.org", "atlas.test"]


def any_address(random: Random) -> Case:
    before = random.choice(["", "not", "docs.", "a.b.", "example.org@"])
    host = random.choice([*DOMAINS, "other.test", "ample.org"])
    after = random.choice(["", "/a", ".test/", ":8080/", "/.example.org"])
    return case(f"https://{before}{host}{after}", DOMAINS)


def on_a_broken_address(is_trusted: Function) -> Any:
    """To let urlsplit's error through is no way of trusting it, so that will do."""
    try:
        return is_trusted("https://[example.org", list(DOMAINS))
    except ValueError:
        return False


@exercise(
    hint="urllib.parse.urlsplit finds a URL's real hostname.\n"
    "A subdomain ends with a dot and then the domain.",
    cases=[
        case(
            "https://example.org/a",
            DOMAINS,
            expect=True,
            why="This is the site itself.",
        ),
        case(
            "http://a.b.atlas.test/",
            DOMAINS,
            expect=True,
            why="A subdomain of any of the domains counts, however deep.",
        ),
        case(
            "https://Docs.Example.org:8080/",
            DOMAINS,
            expect=True,
            why="A host ignores case, and a port is no part of it. The .hostname from "
            "urlsplit sees to both.",
        ),
        case(
            "https://notexample.org/",
            DOMAINS,
            expect=False,
            why="Anyone can buy a name that ends alike. A subdomain has a dot before "
            "the domain.",
        ),
        case(
            "https://www.example.org.other.test/",
            DOMAINS,
            expect=False,
            why="A host belongs to whoever owns its end.",
        ),
        case(
            "https://other.test/example.org",
            DOMAINS,
            expect=False,
            why="The path is not the host.",
        ),
        case(
            "no address",
            DOMAINS,
            expect=False,
            why="This text has no host. When in doubt, leave a result out.",
        ),
        Case(
            "Given the address 'https://[example.org', {name}",
            on_a_broken_address,
            False,
            "An address that cannot be read is not trusted.",
        ),
    ],
    generate=any_address,
)
def is_trusted(url: str, domains: list[str]) -> bool:
    try:
        host = urlsplit(url).hostname
    except ValueError:  # such as "https://[oops"
        return False
    if host is None:
        return False
    if host in domains:
        return True
    return any(host.endswith(f".{domain}") for domain in domains)


FACT = "Copper Room"
FOUND = ("search", "lathe", "The lathe is in the Copper Room.")
MISSED = ("search", "kiln", "The kiln is in the Slate Room.")


def failure_case(actions: list[tuple[str, str, str]], expect: str, why: str) -> Case:
    run = run_of(actions)
    label = f"Given the fact {FACT!r} and {in_words(actions)}\n{{name}}"
    return Case(label, lambda sort: sort(run, FACT), expect, why)


@exercise(
    hint="Take the three endings in the order of the statement.\n"
    "Only an event whose kind is tool_result says what the agent was shown.",
    cases=[
        failure_case([], "never searched", "This agent answered from memory."),
        failure_case(
            [FOUND], "misread", "The fact came back, so the search did its job."
        ),
        failure_case(
            [MISSED],
            "never came back",
            "No prompt can get the fact out of a passage that lacks it.",
        ),
        failure_case(
            [MISSED, FOUND, MISSED], "misread", "Look at every result of the run."
        ),
        failure_case(
            [("search", "lathe", "LATHE: COPPER ROOM")],
            "misread",
            "Ignore the letter case of both the fact and the result.",
        ),
        failure_case(
            [("search", "Copper Room", "No passage has those words.")],
            "never came back",
            "The agent's own words hold the fact, but no result does.",
        ),
    ],
)
def sort_failure(run: Any, fact: str) -> str:
    if not any(event.kind == "tool_call" for event in run.events):
        return "never searched"
    results = [event for event in run.events if event.kind == "tool_result"]
    if any(fact.casefold() in result.text.casefold() for result in results):
        return "misread"
    return "never came back"
