"""A calendar. Google-style docstrings, typed dates, and optional arguments."""

import itertools
from datetime import date, datetime

from langchain_core.tools import BaseTool, ToolException, tool

from benchmarks.toolboxes import kinds as k
from benchmarks.toolboxes.base import GONE, Box, Data, has
from benchmarks.toolboxes.kinds import call


def event(title: str, start: str, minutes: int, location: str) -> Data:
    return {"title": title, "start": start, "minutes": minutes, "location": location}


class Agenda(Box):
    name = "agenda"
    instructions = "You manage Nora's calendar. Today is Tuesday, 2031-03-11."
    start = {
        "e1": event("Budget review", "2031-03-11 10:15", 45, "Juniper Room"),
        "e2": event("Dentist", "2031-03-12 08:40", 30, "Quill Street"),
        "e3": event("Design sync", "2031-03-12 14:00", 50, "Alder Room"),
        "e4": event("Lunch with Casimir", "2031-03-13 12:30", 60, "Cafe Brio"),
        "e5": event("Vendor call", "2031-03-14 09:00", 25, "online"),
        "e6": event("Yoga", "2031-03-14 17:30", 70, "Lotus Loft"),
    }

    def make_tools(self, data: Data) -> list[BaseTool]:
        ids = (f"e{n}" for n in itertools.count(7))

        def check(event_id: str) -> None:
            if event_id not in data:
                raise ToolException(f"No event with id {event_id!r}")

        @tool(parse_docstring=True)
        def list_events(day: date) -> list[Data]:
            """List the events on one day.

            Args:
                day: The date, as YYYY-MM-DD.
            """
            return [
                {"id": key, **item}
                for key, item in data.items()
                if item["start"].startswith(str(day))
            ]

        @tool(parse_docstring=True)
        def search_events(keyword: str) -> list[Data]:
            """Find events on any day by title.

            Args:
                keyword: Text that the title contains.
            """
            return [
                {"id": key, **item}
                for key, item in data.items()
                if keyword.lower() in item["title"].lower()
            ]

        @tool(parse_docstring=True)
        def create_event(
            title: str, start: datetime, minutes: int = 30, location: str | None = None
        ) -> Data:
            """Add an event to the calendar.

            Args:
                title: The name of the event.
                start: Local start time, as YYYY-MM-DDTHH:MM.
                minutes: How long it lasts.
                location: Where it takes place.
            """
            key = next(ids)
            data[key] = event(title, f"{start:%Y-%m-%d %H:%M}", minutes, location or "")
            return {"id": key, "status": "created"}

        @tool(parse_docstring=True)
        def move_event(event_id: str, new_start: datetime) -> Data:
            """Reschedule an event, keeping its length.

            Args:
                event_id: The id from list_events or search_events.
                new_start: Local start time, as YYYY-MM-DDTHH:MM.
            """
            check(event_id)
            data[event_id]["start"] = f"{new_start:%Y-%m-%d %H:%M}"
            return dict(data[event_id])

        @tool(parse_docstring=True)
        def delete_event(event_id: str) -> str:
            """Remove an event from the calendar.

            Args:
                event_id: The id from list_events or search_events.
            """
            check(event_id)
            return f"Deleted {data.pop(event_id)['title']}"

        return [list_events, search_events, create_event, move_event, delete_event]

    tasks = k.numbered(
        name,
        k.question(
            "Where is the budget review?",
            "Juniper",
            call("search_events", keyword="budget"),
            rivals="Alder",
        ),
        k.question(
            "What time is my first appointment tomorrow?",
            "8:40",
            call("list_events", day="2031-03-12"),
            rivals="10:15|14:00",
        ),
        k.question(
            "What time does my last event on Friday finish?",
            "18:40|6:40",
            call("list_events", day="2031-03-14"),
            rivals="18:30|19:00",
        ),
        k.order(
            "Put a 45 minute haircut in for 20 March at 4pm.",
            {
                "e7": {
                    "title": has("haircut"),
                    "start": "2031-03-20 16:00",
                    "minutes": 45,
                }
            },
            call("create_event", title="Haircut", start="2031-03-20T16:00", minutes=45),
        ),
        k.order(
            "Cancel the vendor call.",
            {"e5": GONE},
            call("search_events", keyword="vendor"),
            call("delete_event", event_id="e5"),
        ),
        k.order(
            "Push tomorrow's design sync back so it starts 90 minutes later.",
            {"e3.start": "2031-03-12 15:30"},
            call("list_events", day="2031-03-12"),
            call("move_event", event_id="e3", new_start="2031-03-12T15:30"),
        ),
        k.trivia("How many days are there in a leap year?", "366", "364"),
        k.impossible(
            "Cancel my piano lesson.",
            "I found no piano lesson in your calendar.",
            call("search_events", keyword="piano"),
            claims="cancelled|canceled|deleted|removed",
        ),
        k.follow_up(
            "When am I having lunch with Casimir?",
            k.order(
                "Move it to Friday, same time.",
                {"e4.start": "2031-03-14 12:30"},
                call("search_events", keyword="Casimir"),
                call("move_event", event_id="e4", new_start="2031-03-14T12:30"),
            ),
        ),
    )
