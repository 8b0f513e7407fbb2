"""What a learner is told, for each way that an answer can be right or wrong."""

import subprocess
import sys
import time

import pytest

from course_lib.exercises import (
    case,
    check,
    grading,
    hint,
    scenario,
    solution,
    such_that,
)
from course_lib.exercises.grading import grade
from course_lib.exercises.registry import Exercise
from course_lib.settings import CourseError


def told(function, *cases):
    return grade(function, Exercise("double", function, "", lambda: cases, [])).message


TWICE = [case(0, expect=0, why="Zero stays."), case(3, expect=6, why="Three grows.")]


def test_a_wrong_answer_shows_the_input_both_values_and_why():
    assert (
        told(lambda x: x * x, *TWICE)
        == "1 of 2 cases pass.\ndouble(3)\nreturned 9; expected 6.\nThree grows."
    )


def test_a_stub_is_not_started_but_an_attempt_is():
    def stub(x): ...

    def spaced_stub(x):
        ...  # your code here
        return None

    def no_return(x):
        x *= 2

    assert told(stub, *TWICE) == told(spaced_stub, *TWICE)
    assert (
        told(stub, *TWICE)
        == "Not started: double returns None. For a nudge, run hint(double)."
    )
    assert "returned None; expected 0" in told(no_return, *TWICE)


def test_a_leftover_placeholder_hides_neither_success_nor_an_error():
    def right(x):
        ...
        return 2 * x

    def broken(x):
        ...
        return 6 / x

    assert told(right, *TWICE).startswith("All 2 cases pass")
    assert (
        "raised ZeroDivisionError: division by zero\n    at your line: return 6 / x"
        in told(broken, *TWICE)
    )


@pytest.mark.parametrize(
    ("got", "expect", "passes"),
    [
        ([0.1 + 0.2, {"a": [1]}], (0.3, {"a": (1,)}), True),
        ([1, 2], [1], False),
        (None, False, False),
        ("6", 6, False),
        ([1, 2], such_that("two items", lambda got: len(got) == 2), True),
        (7, such_that("two items", lambda got: len(got) == 2), False),
    ],
)
def test_any_right_answer_is_accepted(got, expect, passes):
    assert told(lambda: got, case(expect=expect, why="")).startswith("All") == passes


def test_an_exception_can_be_expected():
    refuses = case("x", expect=ValueError, why="")
    assert told(int, refuses).startswith("All")
    assert "returned 'x'; expected it to raise ValueError" in told(str, refuses)
    assert "raised TypeError" in told(abs, refuses)


def test_each_call_gets_its_own_inputs():
    pop = case([1, 2], expect=2, why="")
    assert told(lambda items: items.pop(), pop, pop).startswith("All")


def test_a_scenario_gives_its_own_verdict():
    def play(function):
        if function(1) <= 1:
            raise AssertionError("It gave 1.")

    assert (
        told(abs, scenario("It grows", play, why="Why."))
        == "0 of 1 cases pass.\nIt grows\nIt gave 1.\nWhy."
    )


def spins(x):
    while True:
        pass


def swallows(x):
    while True:
        try:
            print("again")
        except BaseException:
            continue


@pytest.mark.parametrize(
    "function", [spins, swallows, lambda x: sum(1 for _ in iter(int, 1))]
)
def test_an_endless_loop_is_stopped(function, monkeypatch, capsys):
    monkeypatch.setattr(grading, "PATIENCE", 0.02)
    tracer = sys.gettrace()
    message = told(function, *TWICE)
    assert "still looping" in message and len(message) < 1000
    assert sys.gettrace() is tracer and not capsys.readouterr().out


def test_a_slow_start_is_not_an_endless_loop(monkeypatch):
    def slow(x):
        time.sleep(0.03)
        return sum(2 for _ in range(x))

    monkeypatch.setattr(grading, "PATIENCE", 0.01)
    assert told(slow, *TWICE).startswith("All")


@pytest.mark.parametrize(
    ("function", "error"), [(sys.exit, "SystemExit"), (lambda x: told(), "TypeError")]
)
def test_nothing_escapes_as_a_traceback(function, error):
    assert f"raised {error}" in told(function, *TWICE)


def test_check_hint_and_solution_find_the_exercise(capsys):
    check(lambda call, earlier: call in earlier, "is_repeat")
    assert "cases pass.\nis_repeat(" in capsys.readouterr().out
    hint("is_repeat")
    assert capsys.readouterr().out.strip()
    solution("is_repeat")
    assert capsys.readouterr().out.startswith("def is_repeat(call, earlier):\n")
    with pytest.raises(CourseError, match="No exercise is called 'len'"):
        check(len)
    with pytest.raises(CourseError, match="Run the cell that defines it"):
        check("is_repeat")


def test_only_the_lesson_that_is_needed_is_imported():
    code = "import sys, course_lib; course_lib.hint('is_repeat'); print([m[-2:] for m in sys.modules if '.lesson' in m])"
    assert subprocess.check_output(
        [sys.executable, "-c", code], encoding="utf-8"
    ).endswith("['06']\n")
