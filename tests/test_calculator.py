from decimal import ROUND_HALF_UP, Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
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
        ("round(2.675, 2)", "2.68"),
        ("round(2.5) + round(0.5)", "4"),
        ("round(-1.005, 2)", "-1.01"),
        ("round(1250, -2)", "1300"),
        ("round(1 / 3 * 1.5)", "1"),
        ("round(1.15^2, 3)", "1.323"),
        ("round(sqrt(1.1025), 1)", "1.1"),
        ("round(12345678901234567891)", "12345678901234567891"),
        ("10^20 / 10 + 1", "10000000000000000001"),
        ("0.3 // 0.1", "3"),
        ("1000 * 1.005^360", "6022.57521226"),
        ("(-1)^(10^20 + 1)", "-1"),
        ("2024 - 12 - 25", "1987"),
        ("20-5-10", "5"),
        ("2024-1987", "37"),
        ("1,200 + max(1, 2)", "1202"),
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
        *[
            (text, "date")
            for text in (
                "2024-12-25 - 2024-11-10",
                "2024/12/25",
                "(25-12-2024)+30",
                "12/25/24 - 11/10/24",
                "2024-12 - 2024-11",
                "10–20",
                "2·5 * 2",
            )
        ],
        *[(text, "numbers only") for text in ("0x10", "2 # 3", "2j", "True + 1")],
        *[(text, "too large") for text in ("1e999999999", "0.1^400")],
        ("15% 200", "as a decimal"),
        ("round(1, 10^9)", "numbers only"),
        ("1 / 0", "zero"),
        ("max(1,200)", "without commas"),
        ("1+" * 600 + "1", "too long"),
    ],
)
def test_refusals(expression, message):
    with pytest.raises(ToolException, match=message):
        calculator.invoke(expression)


@settings(max_examples=100, derandomize=True, deadline=None, database=None)
@given(st.decimals(-9999, 9999, places=3), st.integers(1, 99), st.integers(0, 2))
def test_rounding_agrees_with_decimal(price, count, places):
    expected = (price * count).quantize(Decimal(10) ** -places, ROUND_HALF_UP)
    result = calculator.invoke(f"round({price} * {count}, {places})")
    assert Decimal(result) == expected


@settings(max_examples=200, derandomize=True, deadline=None, database=None)
@given(st.lists(st.sampled_from([*"0129.,+-*/^%() e", "round(", "sqrt(", "pi"])))
def test_any_text_gives_a_number_or_a_refusal(pieces):
    try:
        assert Decimal(calculator.invoke("".join(pieces))).is_finite()
    except ToolException as refusal:
        assert str(refusal).endswith(".")
