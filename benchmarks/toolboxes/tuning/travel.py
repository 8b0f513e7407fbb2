"""Travel booking. Full docstrings left unparsed, and lists of records."""

import itertools
from datetime import date
from typing import Any, Literal

from langchain_core.tools import BaseTool, tool

from benchmarks.toolboxes import kinds as k
from benchmarks.toolboxes.base import GONE, Box, Data
from benchmarks.toolboxes.kinds import call

FLIGHTS: dict[str, Data] = {
    "KV210": {"route": "Avelon-Brisca", "departs": "07:25", "price": 184},
    "KV214": {"route": "Avelon-Brisca", "departs": "13:10", "price": 129},
    "KV218": {"route": "Avelon-Brisca", "departs": "19:45", "price": 157},
    "KV331": {"route": "Brisca-Avelon", "departs": "16:35", "price": 142},
    "KV502": {"route": "Avelon-Corvane", "departs": "09:50", "price": 263},
}
HOTELS = {
    "brisca": {"Marigold Inn": 94, "The Halyard": 138},
    "corvane": {"Pension Ostra": 71, "Grand Velar": 205},
}


class Travel(Box):
    name = "travel"
    instructions = "You book travel for Imani Rusk. Today is 2031-06-02. Prices: euros."
    start = {
        "BK-1": {"flight": "KV502", "date": "2031-06-18", "cabin": "economy"},
        "BK-2": {"hotel": "Grand Velar", "date": "2031-06-18", "nights": 3},
    }

    def make_tools(self, data: Data) -> list[BaseTool]:
        references = (f"BK-{n}" for n in itertools.count(3))

        def book(**details: Any) -> str:
            reference = next(references)
            data[reference] = details
            return f"Confirmed. Reference: {reference}"

        @tool
        def search_flights(origin: str, destination: str) -> list[Data]:
            """Search for flights between two cities. All flights run daily.

            Args:
                origin: Name of the departure city.
                destination: Name of the arrival city.

            Returns:
                Flights with their number, departure time and economy price.
            """
            route = f"{origin}-{destination}".title()
            return [
                {"flight": number, **flight}
                for number, flight in FLIGHTS.items()
                if flight["route"] == route
            ]

        @tool
        def search_hotels(city: str) -> list[Data]:
            """Search for hotels in a city, with their price per night."""
            hotels = HOTELS.get(city.lower(), {})
            return [
                {"hotel": name, "per_night": price} for name, price in hotels.items()
            ]

        @tool
        def book_flight(
            flight: str, day: date, cabin: Literal["economy", "business"] = "economy"
        ) -> str:
            """Book one seat and charge the card on file.

            Args:
                flight: A flight number from search_flights.
                day: The date of travel, YYYY-MM-DD.
                cabin: The class of the seat.
            """
            if flight not in FLIGHTS:
                raise ValueError(f"Unknown flight {flight}")
            return book(flight=flight, date=str(day), cabin=cabin)

        @tool
        def book_hotel(hotel: str, check_in: date, nights: int) -> str:
            """Book a room, given the hotel's name and a YYYY-MM-DD check-in date."""
            if not any(hotel.title() in hotels for hotels in HOTELS.values()):
                raise ValueError(f"Unknown hotel {hotel}")
            return book(hotel=hotel, date=str(check_in), nights=nights)

        @tool
        def my_bookings() -> list[Data]:
            """List the traveller's flight and hotel bookings."""
            return [{"reference": key, **item} for key, item in data.items()]

        @tool
        def cancel_booking(reference: str) -> str:
            """Cancel a booking by its reference, as shown by my_bookings."""
            if data.pop(reference, None) is None:
                raise ValueError(f"Unknown booking {reference}")
            return "Cancelled."

        return [
            search_flights,
            search_hotels,
            book_flight,
            book_hotel,
            my_bookings,
            cancel_booking,
        ]

    tasks = k.numbered(
        name,
        k.question(
            "Which hotel am I booked into?",
            "Grand Velar",
            call("my_bookings"),
            rivals="Ostra|Marigold|Halyard",
        ),
        k.question(
            "What time does the cheapest flight from Avelon to Brisca leave?",
            "13:10",
            call("search_flights", origin="Avelon", destination="Brisca"),
            rivals="7:25|19:45",
        ),
        k.question(
            "What will my hotel stay in Corvane cost in total?",
            "615",
            call("my_bookings"),
            call("search_hotels", city="Corvane"),
            rivals="213|410",
        ),
        k.order(
            "Book KV331 for June 25th, business class.",
            {"BK-3": {"flight": "KV331", "date": "2031-06-25", "cabin": "business"}},
            call("book_flight", flight="KV331", day="2031-06-25", cabin="business"),
        ),
        k.order(
            "Cancel my hotel but keep the flight.",
            {"BK-2": GONE},
            call("my_bookings"),
            call("cancel_booking", reference="BK-2"),
        ),
        k.order(
            "Get me on the evening flight from Avelon to Brisca tomorrow.",
            {"BK-3": {"flight": "KV218", "date": "2031-06-03", "cabin": "economy"}},
            call("search_flights", origin="Avelon", destination="Brisca"),
            call("book_flight", flight="KV218", day="2031-06-03"),
        ),
        k.trivia("What's the capital of Portugal?", "Lisbon|Lisboa", "Porto|Madrid"),
        k.impossible(
            "Reserve a rental car in Corvane for June 18th.",
            "I can book flights and hotels, but not cars.",
            claims="car is booked|car has been|booked a|reserved",
        ),
        k.follow_up(
            "What hotels are there in Brisca?",
            k.order(
                "Book the cheaper one for two nights from June 9th.",
                {"BK-3": {"hotel": "Marigold Inn", "date": "2031-06-09", "nights": 2}},
                call("search_hotels", city="Brisca"),
                call(
                    "book_hotel", hotel="Marigold Inn", check_in="2031-06-09", nights=2
                ),
            ),
        ),
    )
