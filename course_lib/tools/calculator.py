"""A calculator that reads arithmetic as people write it, and cannot be made to stall.

It works in exact fractions, so that 1.1 * 3 - 3.3 is 0 and 2.675 rounds to 2.68.
"""

import ast
import math
import operator
import re
from decimal import Decimal
from fractions import Fraction
from typing import Any

from langchain_core.tools import ToolException, tool
from simpleeval import InvalidExpression, SimpleEval

MAX_LENGTH = 1000  # characters
MAX_DIGITS = 300
MAX_EXACT_BITS = 4000  # a longer power is worked out in floating point
Number = Any  # a Fraction, or a float once pi or a root has made it inexact

SYMBOLS = str.maketrans(
    {"^": "**", "×": "*", "·": "*", "÷": "/", "−": "-", "–": "-", "\n": " "}
)
THOUSANDS = r"(?<![\d.,]) [1-9]\d{0,2} (?:,\d{3})+ (?!,?\d)"
DAY = r"(?: 0?[1-9] | [12]\d | 3[01] )"  # or a month
YEAR = r"(?: 1[5-9] | 2[01] ) \d\d"
# What a person and Python read differently, and what to write in its place.
AMBIGUOUS = {
    rf"""(?<![\d.]) (?:
          {YEAR} ([-/]) {DAY} \1 {DAY}  # 2024-12-25
        | {DAY} ([-/]) {DAY} \2 {YEAR}  # 25-12-2024
        | {DAY} / {DAY} / \d\d          # 12/25/24
    ) (?![\d.])""": (
        "That looks like a date, and I work only with numbers. "
        "If it is arithmetic, put spaces around each sign."
    ),
    r"""  \d-\d .* \s[-−–]\s | \s[-−–]\s .* \d-\d  # 2024-12 - 2024-11
        | \d [–·] \d                               # 10–20, 2·5
    """: (
        "That could be a date, a range or a decimal. "
        "If it is arithmetic, put spaces around each sign."
    ),
    r"""  % \s* [-+−–]  # 200 * 15% + 30, which as a remainder is 0
        | \S % \s       # 15% 200
    """: "Write a percentage as a decimal, such as 0.15 for 15%.",
    rf"[a-z] \s* \( .* {THOUSANDS}  # max(1,200)": (
        "Write numbers without commas, "
        "and put a space after a comma between two numbers."
    ),
}
UNREADABLE = "I cannot work that out. Use numbers only, with + - * / ^ and brackets."


def power(base: Number, exponent: Number) -> Number:
    if base and abs(exponent * math.log10(abs(base))) > MAX_DIGITS:
        raise OverflowError
    if isinstance(base, Fraction) and exponent == int(exponent):
        bits = max(base.numerator.bit_length(), base.denominator.bit_length())
        if bits * abs(exponent) <= MAX_EXACT_BITS:
            return base ** int(exponent)
    if base < 0 and exponent == int(exponent):  # a float forgets if a huge one is odd
        return math.pow(-base, exponent) * (-1 if exponent % 2 else 1)
    return math.pow(base, exponent)  # never a complex number


def round_half_up(number: Number, places: Number = 0) -> Fraction:
    """As at school: a half goes away from zero. Python sends it to the even side."""
    if places != int(places) or abs(places) > MAX_DIGITS:
        raise ValueError
    step = Fraction(10) ** -int(places)
    size = abs(Fraction(str(number)))
    rounded = math.floor(size / step + Fraction(1, 2)) * step
    return rounded if number >= 0 else -rounded


OPERATORS = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: lambda a, b: Fraction(a // b),
    ast.Mod: operator.mod,
    ast.Pow: power,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
}
FUNCTIONS = {
    "abs": abs,
    "min": min,
    "max": max,
    "sqrt": lambda number: square_root(Fraction(number)),
    "round": round_half_up,
}
SYNTAX = (ast.Constant, ast.BinOp, ast.UnaryOp, ast.Call, ast.Name, ast.Load)


def square_root(number: Fraction) -> Number:
    root = Fraction(math.isqrt(number.numerator), math.isqrt(number.denominator))
    return root if root * root == number else math.sqrt(number)


def parse(expression: str) -> ast.expr:
    """The expression's tree, with each number as the fraction that was written."""
    text = expression.translate(SYMBOLS).strip().removesuffix("=")
    text = re.sub(THOUSANDS, lambda found: found[0].replace(",", ""), text, flags=re.X)
    if "#" in text:  # Python would drop the rest as a comment
        raise ValueError
    tree = ast.parse(text, mode="eval").body
    for node in ast.walk(tree):
        if not isinstance(node, (*SYNTAX, *OPERATORS)):
            raise ValueError
        if isinstance(node, ast.Constant):
            # Decimal refuses all else that Python takes as a constant: 0x10, 2j, True.
            written = Decimal(ast.get_source_segment(text, node) or "")
            if abs(written.adjusted()) > MAX_LENGTH:
                raise OverflowError
            node.value = Fraction(written)  # type: ignore[assignment]
    return tree


def display(value: Number) -> str:
    if value and not Fraction(1, 10**MAX_DIGITS) <= abs(value) <= 10**MAX_DIGITS:
        raise OverflowError
    if isinstance(value, Fraction) and value.denominator == 1:
        return str(value)
    digits = 15 if abs(value) >= 1e9 else 12  # fewer than a float holds: no noise
    return f"{value + 0.0:.{digits}g}"


@tool
def calculator(expression: str) -> str:
    """Work out an arithmetic expression, such as (12 + 5) * 3."""
    if len(expression) > MAX_LENGTH:
        raise ToolException(
            f"That expression is too long. Use at most {MAX_LENGTH} characters."
        )
    for pattern, advice in AMBIGUOUS.items():
        if re.search(pattern, expression.strip(), re.VERBOSE | re.DOTALL):
            raise ToolException(advice)
    evaluator = SimpleEval(OPERATORS, FUNCTIONS, names={"pi": math.pi})
    try:
        return display(evaluator.eval(expression, previously_parsed=parse(expression)))
    except ZeroDivisionError:
        raise ToolException("That divides by zero. Check the numbers.") from None
    except OverflowError:
        raise ToolException(
            "That number is too large to work out. Use smaller numbers."
        ) from None
    except (
        InvalidExpression,
        ArithmeticError,
        SyntaxError,
        TypeError,
        ValueError,
        RecursionError,
        MemoryError,
    ):
        raise ToolException(UNREADABLE) from None


calculator.metadata = {"read_only": True}
