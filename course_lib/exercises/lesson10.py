"""Exercises of lesson 10: your own agent."""

import re
from datetime import date

from course_lib.exercises import case, exercise, such_that

_SEEN = [
    "[handbook.md, Guests] A member may bring 2 guests.\n\n[minutes.txt] See [rules.md] for more."
]


@exercise(
    hint="A label stands in square brackets at the start of a line.\nThe file's name ends at the first comma.",
    cases=[
        case(
            ["minutes.txt"],
            _SEEN,
            expect=[],
            why="The agent did read a passage of this file.",
        ),
        case(
            ["handbook.md", "fees.md"],
            _SEEN,
            expect=["fees.md"],
            why="A model can invent a file as well as a fact.",
        ),
        case(
            ["book.md"],
            _SEEN,
            expect=["book.md"],
            why="Part of a name is another name.",
        ),
        case(
            ["rules.md"],
            _SEEN,
            expect=["rules.md"],
            why="A passage mentions this file, but the agent never read it.",
        ),
    ],
    wrong=[
        lambda cited, observations: [
            name for name in cited if name not in "".join(observations)
        ],
        lambda cited, observations: [
            name for name in cited if f"[{name}" not in "".join(observations)
        ],
    ],
)
def unread_files(cited: list[str], observations: list[str]) -> list[str]:
    import re

    read = re.findall(r"^\[([^,\]]+)", "\n".join(observations), re.M)
    return [name for name in cited if name not in read]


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
            why="Leap years are why this is a job for code.",
        ),
        case(
            "1 March",
            "2026-03-31",
            expect=such_that(
                "a message that shows the form YYYY-MM-DD",
                lambda got: "YYYY-MM-DD" in got,
            ),
            why="The model can mend its call only if it is told what a good one looks like.",
        ),
    ],
    wrong=[
        lambda start, end: (
            f"{(date.fromisoformat(end) - date.fromisoformat(start)).days} days"
        )
    ],
)
def days_between(start: str, end: str) -> str:
    from datetime import date

    try:
        return f"{(date.fromisoformat(end) - date.fromisoformat(start)).days} days"
    except ValueError:
        return "Write both dates as YYYY-MM-DD."


@exercise(
    hint="urllib.parse.urlsplit finds a URL's real hostname.\nA subdomain ends with a dot and then the domain.",
    cases=[
        case(
            "https://example.org/a",
            ["example.org"],
            expect=True,
            why="This is the site itself.",
        ),
        case(
            "https://Docs.Example.org/",
            ["example.org"],
            expect=True,
            why="A subdomain counts, in any letter case.",
        ),
        case(
            "https://notexample.org/",
            ["example.org"],
            expect=False,
            why="Anyone can buy a name that ends alike.",
        ),
        case(
            "https://other.test/example.org",
            ["example.org"],
            expect=False,
            why="The path is not the host.",
        ),
        case(
            "no address",
            ["example.org"],
            expect=False,
            why="When in doubt, leave a result out.",
        ),
    ],
    wrong=[
        lambda url, domains: any(domain in url.lower() for domain in domains),
        lambda url, domains: re.sub(r"https://|/.*", "", url.lower()).endswith(
            tuple(domains)
        ),
    ],
)
def is_trusted(url: str, domains: list[str]) -> bool:
    from urllib.parse import urlsplit

    host = urlsplit(url).hostname or ""
    return any(host == domain or host.endswith(f".{domain}") for domain in domains)


@exercise(
    hint="Look each question up in both dictionaries.\nOnly one of the four combinations is a regression.",
    cases=[
        case(
            {"a": True, "b": True},
            {"a": True, "b": False},
            expect=["b"],
            why="b was right and is now wrong.",
        ),
        case(
            {"a": True, "b": False},
            {"a": False, "b": True},
            expect=["a"],
            why="An equal score can hide a loss.",
        ),
        case(
            {"a": True, "b": True},
            {"b": False, "c": False},
            expect=["b"],
            why="Only shared questions compare.",
        ),
    ],
    wrong=[
        lambda before, after: [
            question for question in before if before[question] != after.get(question)
        ],
        lambda before, after: [
            question
            for question in before
            if before[question] and not after.get(question)
        ],
    ],
)
def regressions(before: dict[str, bool], after: dict[str, bool]) -> list[str]:
    return [
        question
        for question, right in before.items()
        if right and question in after and not after[question]
    ]
