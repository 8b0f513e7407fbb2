"""Exercises of lesson 06: when agents fail."""

from course_lib.exercises import case, exercise


@exercise(
    hint="Tidy every call the same way before comparing.\n"
    "Keep the tool's name: a lookup after a search is a new action.",
    cases=[
        case(
            ("search", "Velmora"),
            [],
            expect=False,
            why="The first call of a run repeats nothing.",
        ),
        case(
            ("search", "Velmora"),
            [("search", "Velmora"), ("search", "Tarn")],
            expect=True,
            why="A loop can pass through other calls before it comes round again.",
        ),
        case(
            ("search", "velmora "),
            [("search", "Velmora")],
            expect=True,
            why="Both searches fetch the same page, so the second wastes a step.",
        ),
        case(
            ("lookup", "Velmora"),
            [("search", "Velmora")],
            expect=False,
            why="Another tool does something else with the same text.",
        ),
    ],
    wrong=[
        lambda call, earlier: call in earlier,
        lambda call, earlier: any(
            call[1].strip().lower() == text.strip().lower() for _, text in earlier
        ),
    ],
)
def is_repeat(call: tuple[str, str], earlier: list[tuple[str, str]]) -> bool:
    def tidy(tool: str, text: str) -> tuple[str, str]:
        return tool, text.strip().casefold()

    return any(tidy(*call) == tidy(*old) for old in earlier)


@exercise(
    hint="Look for the first opened page that is not on the path. Then ask whether the agent made up for it:\n"
    "are all the pages of the path among those that it opened?",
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
            why="Later mistakes follow from the first, so the first is the one to mend.",
        ),
        case(
            ["Rally", "Tarn", "Ida"],
            ["Rally", "Ida"],
            expect=None,
            why="A detour costs a step, not the answer.",
        ),
        case(
            ["Elm", "Tarn"],
            ["Tarn", "Elm", "Ida"],
            expect=None,
            why="Stopping early is another fault.",
        ),
    ],
    wrong=[
        lambda opened, path: next((page for page in opened if page not in path), None),
        lambda opened, path: next(
            (a for a, b in zip(opened, path, strict=False) if a != b), None
        ),
    ],
)
def first_wrong_turn(opened: list[str], path: list[str]) -> str | None:
    if set(path) <= set(opened):
        return None
    return next((page for page in opened if page not in path), None)


@exercise(
    hint="Slice the list, and count what the slice leaves out. Add the notice only if that count is above zero.",
    cases=[
        case(["Tarn", "Elm"], 3, expect="Tarn; Elm", why="What fits needs no notice."),
        case(
            ["Tarn", "Elm", "Hythe", "Ash"],
            1,
            expect="Tarn (3 more; narrow the search)",
            why="A model that is not told of the cut takes the part for the whole.",
        ),
        case(
            ["Tarn", "Elm"],
            2,
            expect="Tarn; Elm",
            why="Nothing was cut, so a notice would cause a needless search.",
        ),
        case(
            [],
            3,
            expect="No results. Try another name.",
            why="An empty Observation gives the model no way on.",
        ),
    ],
    wrong=[
        lambda hits, limit: "; ".join(hits[:limit]) or "No results. Try another name.",
        lambda hits, limit: (
            f"{'; '.join(hits[:limit])} ({len(hits) - limit} more; narrow the search)"
        ),
    ],
)
def write_observation(hits: list[str], limit: int) -> str:
    if not hits:
        return "No results. Try another name."
    shown, cut = "; ".join(hits[:limit]), len(hits) - limit
    return f"{shown} ({cut} more; narrow the search)" if cut > 0 else shown


@exercise(
    hint="Do not search the text of the address. Have urllib.parse.urlsplit take it apart, and compare whole parts.",
    cases=[
        case(
            "https://atlas.example/Tarn",
            {"atlas.example"},
            expect=True,
            why="This host is on the list.",
        ),
        case(
            "https://other.example/",
            {"atlas.example"},
            expect=False,
            why="This host is not.",
        ),
        case(
            "https://atlas.example.other.example/",
            {"atlas.example"},
            expect=False,
            why="Whoever owns other.example can name a host like this.",
        ),
        case(
            "https://atlas.example@other.example/",
            {"atlas.example"},
            expect=False,
            why="What stands before an @ is a user name. The host comes after it.",
        ),
        case(
            "https://Atlas.example/Tarn",
            {"atlas.example"},
            expect=True,
            why="Host names ignore case.",
        ),
        case(
            "file://atlas.example/notes",
            {"atlas.example"},
            expect=False,
            why="Only https is allowed.",
        ),
    ],
    wrong=[
        lambda url, hosts: any(host in url.lower() for host in hosts),
        lambda url, hosts: any(
            url.lower().startswith(f"https://{host}") for host in hosts
        ),
    ],
)
def may_fetch(url: str, hosts: set[str]) -> bool:
    from urllib.parse import urlsplit

    parts = urlsplit(url)
    return parts.scheme == "https" and parts.hostname in hosts
