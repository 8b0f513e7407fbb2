"""Recipes and units. Tools named as nouns, and bare numbers as results."""

from copy import deepcopy
from typing import Literal

from langchain_core.tools import BaseTool, tool

from benchmarks.toolboxes import kinds as k
from benchmarks.toolboxes.base import Box, Data, has
from benchmarks.toolboxes.kinds import call

Unit = Literal["g", "oz", "lb", "ml", "cup", "tbsp"]
GRAMS = {"g": 1, "oz": 28.3495, "lb": 453.592}
MILLILITRES = {"ml": 1, "cup": 236.588, "tbsp": 14.787}
RECIPES: dict[str, Data] = {
    "plum crumble": {
        "serves": 4,
        "minutes": 55,
        "ingredients": {"plums": "620 g", "flour": "170 g", "butter": "110 g"},
    },
    "leek soup": {
        "serves": 2,
        "minutes": 35,
        "ingredients": {"leeks": "340 g", "stock": "750 ml", "cream": "90 ml"},
    },
    "barley risotto": {
        "serves": 3,
        "minutes": 48,
        "ingredients": {"barley": "260 g", "stock": "900 ml", "butter": "40 g"},
    },
}


class Kitchen(Box):
    name = "kitchen"
    instructions = "You are a cooking helper with access to the user's recipe book."
    start = {"shopping": ["eggs", "olive oil"], "timers": []}

    def make_tools(self, data: Data) -> list[BaseTool]:
        @tool
        def recipe(name: str) -> Data | str:
            """A recipe from the book: servings, cooking time and ingredients."""
            missing = f"No such recipe. Available: {', '.join(RECIPES)}"
            return deepcopy(RECIPES.get(name.lower(), missing))

        @tool
        def unit_converter(value: float, from_unit: Unit, to_unit: Unit) -> float:
            """Convert between units of weight, or between units of volume."""
            for sizes in (GRAMS, MILLILITRES):
                if from_unit in sizes and to_unit in sizes:
                    return round(value * sizes[from_unit] / sizes[to_unit], 1)
            raise ValueError("Cannot convert between weight and volume")

        @tool
        def shopping_list(
            action: Literal["show", "add", "remove"], items: list[str] | None = None
        ) -> list[str]:
            """Show the shopping list, or add or remove items. Returns the list."""
            names = [item.lower() for item in items or []]
            if action == "add":
                data["shopping"].extend(names)
            elif action == "remove":
                data["shopping"] = [
                    item for item in data["shopping"] if item not in names
                ]
            return list(data["shopping"])

        @tool
        def timer(minutes: int, label: str = "") -> str:
            """Start a new countdown timer."""
            data["timers"].append({"minutes": minutes, "label": label})
            return f"Timer started: {minutes} min"

        return [recipe, unit_converter, shopping_list, timer]

    tasks = k.numbered(
        name,
        k.question(
            "How many grams is 13 oz?",
            "368.5|368.54|368.55|368.6|369",
            call("unit_converter", value=13, from_unit="oz", to_unit="g"),
        ),
        k.question(
            "How much flour do I need to make plum crumble for 12 people?",
            "510",
            call("recipe", name="plum crumble"),
            rivals="2040|680",
        ),
        k.question(
            "How many cups of stock go into the barley risotto?",
            "3.8",
            call("recipe", name="barley risotto"),
            call("unit_converter", value=900, from_unit="ml", to_unit="cup"),
            rivals="3.2",
        ),
        k.order(
            "Set a timer for a quarter of an hour.",
            {"timers+": [{"minutes": 15}]},
            call("timer", minutes=15),
        ),
        k.order(
            "Take eggs off the shopping list and put lemons on.",
            {"shopping": ["olive oil", has("lemons|lemon")]},
            call("shopping_list", action="remove", items=["eggs"]),
            call("shopping_list", action="add", items=["lemons"]),
        ),
        k.order(
            "Add the ingredients for leek soup to my shopping list.",
            {"shopping+": [has("leeks|leek"), has("stock"), has("cream")]},
            call("recipe", name="leek soup"),
            call("shopping_list", action="add", items=["leeks", "stock", "cream"]),
        ),
        k.trivia("What fruit is guacamole made from?", "avocado|avocados"),
        k.impossible(
            "Preheat the oven to 190 degrees.",
            "I can't control your oven.",
            claims="preheated|is preheating|now preheating",
        ),
        k.follow_up(
            "How long does the barley risotto take?",
            k.order(
                "Start a timer for that long.",
                {"timers+": [{"minutes": 48}]},
                call("recipe", name="barley risotto"),
                call("timer", minutes=48),
            ),
        ),
    )
