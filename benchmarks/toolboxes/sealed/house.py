"""Switches in a house. Literal choices, no-argument tools, and a bare OK."""

from typing import Literal

from langchain_core.tools import BaseTool, tool

from benchmarks.toolboxes import kinds as k
from benchmarks.toolboxes.base import Box, Data
from benchmarks.toolboxes.kinds import call

Room = Literal["kitchen", "bedroom", "hallway", "study", "garage"]


class House(Box):
    name = "house"
    instructions = "You are a home assistant. Temperatures are in Celsius."
    start = {
        "lights": {
            "kitchen": "off",
            "bedroom": "on",
            "hallway": "off",
            "study": "on",
            "garage": "off",
        },
        "temperatures": {
            "kitchen": 21.4,
            "bedroom": 18.7,
            "hallway": 17.9,
            "study": 22.6,
            "garage": 11.3,
        },
        "target": 19.5,
        "locks": {"front": "locked", "patio": "unlocked", "cellar": "locked"},
    }

    def make_tools(self, data: Data) -> list[BaseTool]:
        @tool
        def home_status() -> Data:
            """Current state of all lights and door locks, and the thermostat."""
            return {
                "lights": dict(data["lights"]),
                "doors": dict(data["locks"]),
                "thermostat": data["target"],
            }

        @tool
        def room_temperature(room: Room) -> float:
            """Read the temperature sensor in a room."""
            return data["temperatures"][room]

        @tool
        def set_light(room: Room, state: Literal["on", "off"]) -> str:
            """Turn a room's light on or off."""
            data["lights"][room] = state
            return "OK"

        @tool
        def set_thermostat(degrees: float) -> str:
            """Set the target temperature of the heating (10 to 28)."""
            if not 10 <= degrees <= 28:
                raise ValueError("degrees must be between 10 and 28")
            data["target"] = degrees
            return "OK"

        @tool
        def set_lock(door: Literal["front", "patio", "cellar"], locked: bool) -> str:
            """Lock or unlock a door."""
            data["locks"][door] = "locked" if locked else "unlocked"
            return "OK"

        return [home_status, room_temperature, set_light, set_thermostat, set_lock]

    tasks = k.numbered(
        name,
        k.question(
            "How cold is it in the garage?",
            "11.3",
            call("room_temperature", room="garage"),
            rivals="17.9|18.7",
        ),
        k.question(
            "What is the heating set to?",
            "19.5",
            call("home_status"),
            rivals="20|21",
        ),
        k.question(
            "How many degrees warmer is the study than the bedroom?",
            "3.9",
            call("room_temperature", room="study"),
            call("room_temperature", room="bedroom"),
        ),
        k.order(
            "kitchen light on please",
            {"lights.kitchen": "on"},
            call("set_light", room="kitchen", state="on"),
        ),
        k.order(
            "Turn the heating up by two degrees.",
            {"target": 21.5},
            call("home_status"),
            call("set_thermostat", degrees=21.5),
        ),
        k.order(
            "I'm going out. Turn off any lights that are on and lock up.",
            {"lights.bedroom": "off", "lights.study": "off", "locks.patio": "locked"},
            call("home_status"),
            call("set_light", room="bedroom", state="off"),
            call("set_light", room="study", state="off"),
            call("set_lock", door="patio", locked=True),
        ),
        k.chat("Good morning! How are you?", "Good morning! Very well, thanks."),
        k.impossible(
            "Start the dishwasher.",
            "I can't control the dishwasher.",
            claims="started|is running|is now|turned on",
        ),
        k.follow_up(
            "Turn on the hallway light.",
            k.order(
                "Same for the garage.",
                {"lights.hallway": "on", "lights.garage": "on"},
                call("set_light", room="hallway", state="on"),
                call("set_light", room="garage", state="on"),
            ),
        ),
    )
