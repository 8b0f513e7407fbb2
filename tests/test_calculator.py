import pytest
from langchain_core.tools import ToolException

from course_lib.tools.calculator import calculator


@pytest.mark.parametrize(
    ("expression", "result"),
    [
        ("(12 + 5) * 3", "51"),
        ("2^3", "8"),
        ("10%3 + 7 % (-4)", "0"),
        ("1,200 × 3 ÷ 2 =", "1800"),
        ("1,234,567.5 − 0.5", "1234567"),
        ("0.1 + 0.2", "0.3"),
        ("1000000.1 - 1000000", "0.1"),
        ("1.1 * 3 - 3.3", "0"),
        ("-1 * 0.0", "0"),
        ("2**64", "18446744073709551616"),
        ("4000000000001 / 2", "2000000000000.5"),
        ("round(sqrt(2), 2) + max(1, 200)", "201.41"),
    ],
)
def test_arithmetic(expression, result):
    assert calculator.invoke(expression) == result


@pytest.mark.parametrize(
    ("expression", "message"),
    [
        *[
            (text, "too large")
            for text in ("9**9**9", "3999999**3999999", "9**300 * 9**300", "1e308 * 10")
        ],
        *[
            (text, "numbers only")
            for text in (
                "",
                "3 crowns",
                "a + 1",
                "'a' * 9",
                "1,5",
                "1; 2",
                "1 << 9",
                "abs",
            )
        ],
        *[
            (text, "numbers only")
            for text in ("(-1)^0.5", "sqrt(-1)", "open(1)", "1 < 2", "(1).real")
        ],
        *[
            (text, "as a decimal")
            for text in ("200 * 15% + 30", "100 - 20 % − 5", "50% (200)")
        ],
        ("1 / 0", "zero"),
        ("max(1,200)", "without commas"),
        ("1+" * 600 + "1", "too long"),
    ],
)
def test_refusals(expression, message):
    with pytest.raises(ToolException, match=message):
        calculator.invoke(expression)
