"""Invented worlds that are unlike the atlas: JSON records, ids, and a tool for each table."""

import json
from random import Random
from typing import Any

from langchain_core.tools import ToolException

FIRST = [
    "Amara",
    "Bilal",
    "Chen",
    "Dagny",
    "Emeka",
    "Farah",
    "Goran",
    "Hana",
    "Ines",
    "Joao",
    "Keiko",
    "Lars",
]
LAST = [
    "Adeyemi",
    "Brandt",
    "Costa",
    "Dubois",
    "Eriksen",
    "Fujita",
    "Gallo",
    "Haddad",
    "Ivanov",
    "Jansen",
]
CITIES = [
    "Porto",
    "Lyon",
    "Graz",
    "Turku",
    "Gdansk",
    "Leeds",
    "Bergen",
    "Ghent",
    "Brno",
    "Cork",
    "Malmo",
    "Turin",
]


def people(rng: Random) -> list[str]:
    return rng.sample([f"{first} {last}" for first in FIRST for last in LAST], 60)


def record(table: dict[Any, Any], key: object) -> str:
    if key not in table:
        raise ToolException(f"Not found: {key}")
    return json.dumps(table[key])
