"""A journey on the atlas's railways.

Each leg starts where and when the last one ended, so no step can be skipped.
"""

import re
from itertools import zip_longest
from random import Random

from langchain_core.tools import BaseTool, StructuredTool, ToolException

from course_lib.settings import CourseError
from course_lib.tasks.atlas import Atlas
from course_lib.tasks.world import clock

Stop = tuple[str, int]  # a town, and minutes after midnight


class Itinerary:
    """A journey to work out: its `question`, its tool, and a check of an answer."""

    def __init__(self, atlas: Atlas, legs: int = 10, seed: int = 0) -> None:
        self.lines = {
            atlas.facts[name]["origin"]: atlas.facts[name]
            for name in atlas.names("timetable")
        }
        if not 1 <= legs < len(self.lines):
            raise CourseError(
                f"An itinerary has 1 to {len(self.lines) - 1} legs, not {legs}."
            )
        self.stops: list[Stop] = [
            (Random(f"itinerary {seed}").choice(list(self.lines)), 6 * 60)
        ]
        for _ in range(legs):
            self.stops.append(self._ride(*self.stops[-1])[1])
        self.start = written(self.stops[0])
        self.solution = ", ".join(map(written, self.stops[1:]))
        self.question = (
            f"Start at {self.start} and take {legs} trains."
            " List each stop with its arrival time."
        )
        self.find_train: BaseTool = StructuredTool.from_function(
            self._find_train,
            name="find_train",
            description="Find the next train, given a town and a time (HH:MM).",
            metadata={"aids": "look-up", "read_only": True},
        )

    def _ride(self, town: str, now: int) -> tuple[int, Stop]:
        """When the next train leaves, and where it stops.

        After the day's last train, that is tomorrow's first.
        """
        line = self.lines[town]
        leaves = next(
            (time for time in line["departures"] if time >= now), line["departures"][0]
        )
        return leaves, (line["destination"], (leaves + line["minutes"]) % (24 * 60))

    def _read(self, text: str) -> list[Stop]:
        """Each time in a text, with the town that was named last before it."""
        stops, town = [], ""
        for word, hour, minute in re.findall(
            r"([^\W\d_]+)|\b([01]?\d|2[0-3]):([0-5]\d)\b", text
        ):
            if word.title() in self.lines:
                town = word.title()
            elif hour and town:
                stops.append((town, 60 * int(hour) + int(minute)))
        return stops

    def _find_train(self, town_and_time: str) -> str:
        if len(stops := self._read(town_and_time)) != 1:
            raise ToolException(
                "Give one town of the atlas and then one time, as HH:MM."
            )
        town, now = stops[0]
        leaves, (destination, arrives) = self._ride(town, now)
        when = f"{clock(leaves)}{' the next morning' * (leaves < now)}"
        return (
            f"The {self.lines[town]['name']} leaves {town} at {when}"
            f" and reaches {destination} at {clock(arrives)}."
        )

    def mistake(self, answer: str | None) -> str | None:
        """The first leg that an answer gets wrong, or None.

        The answer may begin with the starting point.
        """
        given = self._read(answer or "")
        given = given[1:] if given[:1] == self.stops[:1] else given
        for leg, (theirs, right) in enumerate(zip_longest(given, self.stops[1:]), 1):
            if right is None:
                end = written(self.stops[-1])
                return f"Leg {leg} is one too many: the journey ends at {end}."
            if theirs != right:
                found = (
                    f"the answer has {written(theirs)}"
                    if theirs
                    else "the answer leaves it out"
                )
                return f"Leg {leg} should end at {written(right)}, but {found}."
        return None


def written(stop: Stop) -> str:
    return f"{stop[0]} {clock(stop[1])}"
