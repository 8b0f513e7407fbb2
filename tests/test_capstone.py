"""The capstone can be won in several ways, and not by a choice of two methods."""

from itertools import product

import pytest

from course_lib import CourseError
from course_lib.exercises.capstone import (
    BUDGET,
    RIGHT_NEEDED,
    cost,
    open_desk,
    recorded,
    report_card,
)
from course_lib.tasks.scoring import is_refusal


def wins(desk):
    results = open_desk(desk)
    return results.accuracy.hits >= RIGHT_NEEDED and cost(results) <= BUDGET


def desk_of(for_sums, for_atlas):
    def desk(question, methods):
        choose = for_sums if "Monday" in question else for_atlas
        return choose(question, methods).answer

    return desk


def always(name):
    return lambda question, methods: methods[name](question)


def cheap_first(question, methods):
    run = methods["bare"](question)
    if run.answer is None or is_refusal(run.answer):
        return methods["react"](question)
    return run


def by_length(question, methods):
    if len(question.split()) < 13:
        return cheap_first(question, methods)
    return methods["react"](question)


def test_no_pair_of_methods_meets_both_targets():
    pairs = list(product(*recorded().values()))
    assert len(pairs) == 9
    assert not any(wins(desk_of(*map(always, pair))) for pair in pairs)


@pytest.mark.parametrize("for_atlas", [cheap_first, by_length])
def test_a_cascade_wins_and_so_does_a_router(for_atlas):
    assert wins(desk_of(always("thinking"), for_atlas))


def test_a_call_is_paid_for_even_if_its_answer_is_thrown_away():
    def twice(question, methods):
        methods["cot"](question)
        return methods["cot"](question)

    once = open_desk(desk_of(always("cot"), always("bare")))
    more = open_desk(desk_of(twice, always("bare")))
    assert cost(more[:30]) == pytest.approx(2 * cost(once[:30]))


def test_the_report_lists_the_questions_that_went_wrong():
    card = report_card(desk_of(always("thinking"), always("react"))).text
    assert "55/60" in card and "Dario Wenley" in card and "Mira Halson" not in card


@pytest.mark.parametrize(
    ("desk", "told"),
    [
        (lambda question, methods: methods["react"](question), "only for these atlas"),
        (lambda question, methods: methods["cot"](question), "such as run.answer"),
    ],
)
def test_a_slip_is_explained(desk, told):
    with pytest.raises(CourseError, match=told):
        open_desk(desk)
