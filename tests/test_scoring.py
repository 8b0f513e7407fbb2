"""The scorer: sure, or silent."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.scorer import figures, pairs
from course_lib import Question
from course_lib.tasks.scoring import final_part, is_correct


def mark(gold, answer, **fields):
    return is_correct(Question("1", "?", gold, **fields), answer)


@pytest.mark.parametrize(
    ("gold", "answer", "verdict"),
    [
        ("Gate A", "Gate B", False),
        ("5 kg", "2.5 kg", False),
        ("5 kg", "5kg", True),
        ("5 kg", "5,000 g", True),
        ("5 MW", "5 mW", False),
        ("25", "Not 25; you get 30.", False),
        ("25", "20, 25 or 30", False),
        ("25", "25 days. Carry-over is not mentioned.", True),
        ("25", "25 million", False),
        ("25", "More than 25", None),
        ("-5", "5", False),
        ("2.5", "2½", True),
        ("100", "10²", None),
        ("no", "Yes, no approval is needed.", False),
        ("no", "No, parking is not provided.", True),
        ("refunded", "It was not refunded", False),
        ("refunded", "reimbursed", None),
        ("banjo", "not banjo", False),
        ("C++", "C#", False),
        ("2024-12-25", "25 December 2024", True),
        ("2024-03-04", "03/04/2024", None),
        ("17:00", "5 pm", True),
        (None, "Business casual. Uniforms are not provided.", False),
        (None, "I cannot tell.", True),
        ("東京", "首都は東京です。", True),
        ("京都", "東京都", None),
        ("25", "25 " * 5000, None),
    ],
    ids=lambda value: str(value)[:30],
)
def test_verdicts(gold, answer, verdict):
    assert mark(gold, answer) is verdict


@pytest.mark.parametrize(
    ("answer", "verdict"),
    [
        ("It SUPPORTS the claim.", True),
        ("REFUTES", False),
        ("unknown", False),
        ("SUPPORTS or REFUTES", None),
        ("Nothing SUPPORTS it.", None),
    ],
)
def test_a_label_must_be_the_only_one(answer, verdict):
    assert mark("SUPPORTS", answer, metric="label") is verdict


@pytest.mark.parametrize("answer", ["piano", "Selford", "I looked, and found a page."])
def test_a_literal_answer_has_no_synonyms(answer):
    assert mark("Kelford", answer, metric="literal") is False


@pytest.mark.parametrize(
    ("gold", "answer", "verdict"),
    [
        ("violin", "fiddle", None),
        ("violin", "She plays the Fiddle.", None),
        ("accordion", "the squeezebox", None),
        ("cello", "violoncello", None),
        ("piano", "pianoforte", None),
        ("banjo", "fiddle", False),
        ("violin", "trumpet", False),
    ],
)
def test_another_name_for_an_instrument_is_not_wrong(gold, answer, verdict):
    assert mark(gold, answer, metric="literal") is verdict


PIECES = [
    *[
        "25",
        "2,5",
        "0",
        "1/2",
        "kg",
        "$",
        "%",
        "-",
        ".",
        ",",
        " ",
        "\n",
        "(",
        ")",
        "**",
    ],
    *[
        "not",
        "or",
        "no",
        "the",
        "Gate",
        "A",
        "than",
        "May",
        "8:30",
        "=",
        "東京",
        "٢",
        "ß",
    ],
]
TEXTS = st.lists(st.sampled_from(PIECES) | st.text(max_size=2), max_size=10)


@settings(max_examples=300, derandomize=True, deadline=None)
@given(TEXTS, TEXTS, st.sampled_from(["", " "]))
def test_any_text_gets_a_verdict_and_matches_itself(gold, answer, space):
    gold, answer = space.join(gold[:3]), space.join(answer)
    for expected in (gold, None):
        assert mark(expected, answer) in (True, False, None)
    assert mark(gold, gold) is bool(gold.strip())


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.integers(-(10**7), 10**7), st.integers(-(10**7), 10**7))
def test_a_number_is_right_only_if_it_is_the_same(gold, other):
    for form in ("{}", "It is {:,}.", "**{:,}** in total"):
        assert mark(str(gold), form.format(gold)) is True
        assert other == gold or mark(str(gold), form.format(other)) is not True
        assert mark(str(gold), f"It is not {gold}.") is False


def test_the_figures_in_the_docs():
    assert figures(pairs("held_out")) == {
        "wrong marked right": (0, 169),
        "right marked wrong": (0, 161),
        "undecided": (80, 330),
    }
    assert figures(pairs("tuning")) == {
        "wrong marked right": (0, 644),
        "right marked wrong": (0, 458),
        "undecided": (203, 1102),
    }


def test_no_held_out_reply_was_tuned_on():
    held_out, tuning = (
        {(pair.question.text, pair.answer) for pair in pairs(name)}
        for name in ("held_out", "tuning")
    )
    assert not held_out & tuning


def test_the_figures_for_final_answers_that_were_not_tuned_on():
    def ending(pair):
        final = final_part(pair.answer).strip().rstrip(".")
        return pair.question.text, final.casefold()

    tuned_on = set(map(ending, pairs("tuning")))
    unseen = [pair for pair in pairs("held_out") if ending(pair) not in tuned_on]
    assert figures(unseen) == {
        "wrong marked right": (0, 125),
        "right marked wrong": (0, 123),
        "undecided": (79, 248),
    }


def test_a_word_problem_is_judged_by_how_it_ends():
    working = "If she had 12, it would not be 30.\n\nSo we get \\boxed{%d}."
    assert mark("30", working % 30, metric="number") is True
    assert mark("30", working % 31, metric="number") is not True
