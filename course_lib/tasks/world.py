"""An invented world, made from a seed.

No model can know it, so a right answer about it proves the use of a tool.
"""

from random import Random
from typing import Any

Facts = dict[str, Any]

PAGES = {
    "currency": (
        "The {name} is a currency."
        " It was first minted in {minted}."
        " One {name} is worth {value} dollars."
    ),
    "country": (
        "{name} is a country."
        " Its capital is {capital}."
        " Its currency is the {currency}."
        " It became independent in {independent}."
    ),
    "town": (
        "{name} is a town in {country}."
        " It was founded in {founded} and has {population} inhabitants."
        " Its mayor is {mayor}."
    ),
    "person": (
        "{name} was born in {born} in the town of {birthplace}."
        " {name} works for {employer} and plays the {instrument}."
    ),
    "company": (
        "{name} is a company with {staff} employees."
        " It was founded in {founded} by {founder}."
        " Its headquarters are in {headquarters}."
    ),
    "race": (
        "The {name} is a race of {length} km that starts in {start}."
        " It was last won by {winner}."
        " The prize is {prize} in the currency {currency}."
    ),
    "timetable": (
        "The {name} is a railway from {origin} to {destination}."
        " Trains leave {origin} at {times}."
        " The journey takes {minutes} minutes."
        " A ticket costs {fare} dollars."
    ),
}


def listed(words: str) -> list[str]:
    return words.split()


STARTS = listed(
    "Bal Bren Cal Cor Dal Dren El Fal Fen Gal Hal Jor Kel Lor Mal Mor Nor Or"
    " Pel Ran Sel Tor Ul Val Wen Zan"
)
ENDS = {
    "currency": listed("ek ik un ot"),
    "country": listed("avia onia istan aria"),
    "town": listed("ford wick mere by ton holm port stead"),
    "person": listed("sen ski ez ini ard ov ley son"),
    "company": listed("ex co tek ius"),
    "race": listed("dale moor ridge fell"),
    "timetable": listed("way gate cross"),
}
TRADES = {
    "company": listed("Glassworks Mills Shipping Foods Motors Textiles"),
    "race": listed("Rally Marathon Regatta Derby"),
    "timetable": ["Line"],
}
FIRST_NAMES = listed(
    "Ada Bruno Clara Dario Edith Felix Greta Hugo Iris Jonas Kira Leon Mira"
    " Nils Olga Pavel Rosa Sven"
)
INSTRUMENTS = listed(
    "violin cello flute harp oboe trumpet piano banjo clarinet accordion"
)
COUNTS = {
    "currency": 8,
    "country": 8,
    "town": 48,
    "person": 110,
    "company": 30,
    "race": 30,
    "timetable": 48,
}


def clock(minutes: int) -> str:
    return f"{minutes // 60:02}:{minutes % 60:02}"


def make_world(seed: int) -> dict[str, Facts]:
    """Each thing's name, and the facts on its page.

    A fact that names another thing links to that thing's page.
    """
    rng = Random(f"world {seed}")
    names: dict[str, list[str]] = {}
    for kind, count in COUNTS.items():
        stems = rng.sample(
            [start + end for start in STARTS for end in ENDS[kind]], count
        )
        if kind == "person":
            stems = [f"{rng.choice(FIRST_NAMES)} {stem}" for stem in stems]
        names[kind] = [
            f"{stem} {rng.choice(TRADES[kind])}" if kind in TRADES else stem
            for stem in stems
        ]
    towns, people, pick, number = (
        names["town"],
        names["person"],
        rng.choice,
        rng.randint,
    )

    def facts(kind: str, i: int) -> Facts:
        match kind:
            case "currency":
                return dict(minted=number(1700, 1899), value=number(3, 19))
            case "country":
                return dict(
                    capital=towns[i],
                    currency=names["currency"][i],
                    independent=number(1700, 1899),
                )
            case "town":
                country, population = (
                    names["country"][i % COUNTS["country"]],
                    number(200, 9000) * 10,
                )
                return dict(
                    country=country,
                    founded=number(1100, 1699),
                    population=population,
                    mayor=people[i],
                )
            case "person":
                job = dict(
                    employer=pick(names["company"]), instrument=pick(INSTRUMENTS)
                )
                return dict(born=number(1940, 1979), birthplace=pick(towns), **job)
            case "company":
                size = dict(staff=number(40, 990), founded=number(2000, 2020))
                return dict(founder=people[50 + i], headquarters=pick(towns), **size)
            case "race":
                prize = dict(
                    prize=number(110, 990) * 5, currency=pick(names["currency"])
                )
                return dict(
                    length=number(21, 480),
                    start=pick(towns),
                    winner=people[80 + i],
                    **prize,
                )
        departures = [
            number(72, 108) * 5 + 240 * k for k in range(4)
        ]  # the lines form one ring through every town
        trip = dict(
            minutes=number(5, 19) * 5,
            fare=number(4, 40),
            times=", ".join(map(clock, departures)),
        )
        return dict(
            origin=towns[i],
            destination=towns[(i + 1) % len(towns)],
            departures=departures,
            **trip,
        )

    return {
        name: dict(kind=kind, name=name, **facts(kind, i))
        for kind in names
        for i, name in enumerate(names[kind])
    }
