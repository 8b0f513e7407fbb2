import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from langchain_core.messages import HumanMessage, ToolMessage

from course_lib import Run
from course_lib.evaluation.citations import cite

READ = (
    "[fees.md, Lockers] Towels are free. A locker costs 6 crowns."
    " Its origin is unknown.\n\n"
    "[hours.pdf, page 2] We open on 6 days. The bandsaw cost 1,450 crowns.\n\n"
    "[cli.txt] Blocks are 900 k long. Use -k to keep files."
)


def cited(question, answer):
    return cite(
        Run([HumanMessage(question), ToolMessage(READ, tool_call_id="1")], answer)
    )


@pytest.mark.parametrize(
    ("question", "answer", "expected"),
    [
        (
            "What does a locker cost?",
            "6",
            ("fees.md, Lockers", "A locker costs 6 crowns."),
        ),
        (
            "On how many days are you open?",
            "6",
            ("hours.pdf, page 2", "We open on 6 days."),
        ),
        (
            "What did the bandsaw cost?",
            "It cost 1450 crowns.",
            ("hours.pdf, page 2", "The bandsaw cost 1,450 crowns."),
        ),
        ("Which option?", "-k", ("cli.txt", "Use -k to keep files.")),
    ],
)
def test_the_sentence_that_holds_the_answer_is_cited(question, answer, expected):
    assert cited(question, answer) == expected


@pytest.mark.parametrize(
    "answer",
    [None, "unknown", "45", "7 crowns", "7 crowns, towels free", "Ida Roe", "the"],
)
def test_an_answer_that_no_passage_holds_has_no_citation(answer):
    assert cited("What does a locker cost?", answer) is None


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.text() | st.lists(st.sampled_from(READ.split())).map(" ".join))
def test_a_quote_is_always_something_that_was_read(answer):
    citation = cited("What?", answer)
    assert citation is None or (
        f"[{citation.source}]" in READ and citation.quote in READ
    )


def test_a_source_may_hold_brackets():
    read = ToolMessage(
        "[[old] log.md, [1.2] - March] Added dark mode [beta] too.", tool_call_id="1"
    )
    found = cite(Run([HumanMessage("What was added?"), read], "dark mode"))
    assert found == ("[old] log.md, [1.2] - March", "Added dark mode [beta] too.")
