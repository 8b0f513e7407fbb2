"""A calculator that reads arithmetic as people and models write it, and cannot be made to stall."""

import ast
import math
import operator
import re
from collections.abc import Callable
from fractions import Fraction
from functools import partial

from langchain_core.tools import ToolException, tool
from simpleeval import InvalidExpression, SimpleEval

MAX_LENGTH = 1000  # characters
MAX_DIGITS = 300
SYMBOLS = str.maketrans(
    {"^": "**", "×": "*", "·": "*", "÷": "/", "−": "-", "–": "-", "\n": " "}
)
THOUSANDS = re.compile(r"(?<![\d.,])[1-9]\d{0,2}(?:,\d{3})+(?!,?\d)")


def exactly(operation: Callable, a: float, b: float) -> float:
    """Work on the decimals as written, so that 1.1 * 3 - 3.3 is 0."""
    if isinstance(a, int) and isinstance(b, int):
        return operation(a, b)
    return float(operation(Fraction(str(a)), Fraction(str(b))))


def power(base: float, exponent: float) -> float:
    if base and exponent * math.log10(abs(base)) > MAX_DIGITS:
        raise OverflowError
    return (
        base**exponent if isinstance(exponent, int) else math.pow(base, exponent)
    )  # never a complex number


OPERATORS = {
    ast.Add: partial(exactly, operator.add),
    ast.Sub: partial(exactly, operator.sub),
    ast.Mult: partial(exactly, operator.mul),
    ast.Div: partial(exactly, operator.truediv),
    ast.FloorDiv: partial(exactly, operator.floordiv),
    ast.Mod: partial(exactly, operator.mod),
    ast.Pow: power,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
}
FUNCTIONS = {
    "abs": abs,
    "min": min,
    "max": max,
    "sqrt": math.sqrt,
    "round": lambda x, n=0: round(float(x), n),
}


@tool
def calculator(expression: str) -> str:
    """Work out an arithmetic expression, such as (12 + 5) * 3."""
    if len(expression) > MAX_LENGTH:
        raise ToolException(
            f"That expression is too long. Use at most {MAX_LENGTH} characters."
        )
    text = expression.translate(SYMBOLS).strip().removesuffix("=")
    if re.search(r"[a-z]\(", text) and THOUSANDS.search(
        text
    ):  # max(1,200) has two readings
        raise ToolException(
            "Write numbers without commas, and put a space after a comma between two numbers."
        )
    if re.search(
        r"%\s*[-+]|\S%\s+\(", text
    ):  # Python reads 200 * 15% + 30 as a remainder, which is 0
        raise ToolException("Write a percentage as a decimal, such as 0.15 for 15%.")
    try:
        tree = ast.parse(
            THOUSANDS.sub(lambda number: number[0].replace(",", ""), text), mode="eval"
        ).body
        if not all(
            type(getattr(node, "value", 0)) in (int, float) for node in ast.walk(tree)
        ):  # no text, no dots
            raise TypeError
        value = SimpleEval(OPERATORS, FUNCTIONS, names={"pi": math.pi}).eval(
            text, previously_parsed=tree
        )
        if not abs(value) <= 10**MAX_DIGITS:
            raise OverflowError
        if isinstance(value, int):
            return str(value)
        return f"{value + 0.0:.{15 if abs(value) >= 1e9 else 12}g}"  # fewer digits than a float holds: no noise
    except ZeroDivisionError:
        raise ToolException("That divides by zero. Check the numbers.") from None
    except OverflowError:
        raise ToolException(
            "That number is too large to work out. Use smaller numbers."
        ) from None
    except (
        InvalidExpression,
        SyntaxError,
        KeyError,
        TypeError,
        ValueError,
        RecursionError,
        MemoryError,
    ):
        raise ToolException(
            "I cannot work that out. Use numbers only, with + - * / ^ and brackets."
        ) from None
