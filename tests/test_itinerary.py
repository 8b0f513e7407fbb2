import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from langchain_core.tools import ToolException

from course_lib.settings import CourseError
from course_lib.tasks.atlas import Atlas
from course_lib.tasks.itinerary import Itinerary

ATLAS = Atlas()
TRIP = Itinerary(ATLAS)
LEGS = TRIP.solution.split(", ")


@pytest.mark.parametrize("seed", range(5))
def test_the_question_and_the_tool_are_enough_to_solve_it(seed):
    trip = Itinerary(ATLAS, seed=seed)
    stops = [re.search(r"Start at (\w+ \d\d:\d\d)", trip.question)[1]]
    for _ in range(10):
        stops.append(re.search(r"reaches (.*)\.", trip.find_train.invoke(stops[-1]))[1])
    assert trip.mistake("\n".join(stops[1:])) is None


def test_trains_are_those_on_the_atlas_pages():
    line = ATLAS.facts[ATLAS.names("timetable")[0]]
    first, second, *_ = re.findall(r"\d\d:\d\d", ATLAS.pages[line["name"]])
    hour, minute = map(int, second.split(":"))
    arrives = "{:02}:{:02}".format(*divmod(60 * hour + minute + line["minutes"], 60))
    assert TRIP.find_train.invoke(f"{line['origin']} {second}") == (
        f"The {line['name']} leaves {line['origin']} at {second}"
        f" and reaches {line['destination']} at {arrives}."
    )
    assert f"at {first} the next morning" in TRIP.find_train.invoke(
        f"{line['origin']} 23:59"
    )


def test_any_layout_of_a_right_answer_passes():
    numbered = "\r\n".join(
        f"{n}. **{leg.replace(' 0', ' ').upper()}**" for n, leg in enumerate(LEGS, 1)
    )
    assert TRIP.mistake(numbered) is None
    assert TRIP.mistake(f"{TRIP.start} -> {TRIP.solution}") is None


@pytest.mark.parametrize("leg", range(1, 11))
def test_the_first_wrong_leg_is_named(leg):
    wrong = f"{LEGS[leg - 1].split()[0]} 03:01"
    message = TRIP.mistake(", ".join([*LEGS[: leg - 1], wrong, *LEGS[leg:]]))
    assert (
        message
        == f"Leg {leg} should end at {LEGS[leg - 1]}, but the answer has {wrong}."
    )


def test_too_few_and_too_many_legs():
    assert TRIP.mistake(None).startswith("Leg 1 ")
    assert TRIP.mistake(", ".join(LEGS[:9])).startswith("Leg 10 ")
    assert TRIP.mistake(Itinerary(ATLAS, legs=11).solution).startswith(
        "Leg 11 is one too many"
    )


@pytest.mark.parametrize(
    "text",
    ["", "Atlantis 09:00", TRIP.start.split()[0], TRIP.start.replace("06", "26")],
)
def test_the_tool_explains_bad_input(text):
    with pytest.raises(ToolException, match="one town"):
        TRIP.find_train.invoke(text)


def test_impossible_lengths_are_refused():
    with pytest.raises(CourseError, match="1 to 47 legs"):
        Itinerary(ATLAS, legs=0)


@settings(max_examples=50, derandomize=True, deadline=None)
@given(st.text())
def test_arbitrary_text_is_a_mistake_and_never_a_crash(text):
    assert TRIP.mistake(text).startswith("Leg 1 ")
