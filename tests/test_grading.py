"""What a learner is told, for each way that an answer can be right or wrong."""

import subprocess
import sys
import time

import nbformat
import pytest
from nbclient import NotebookClient

from course_lib.exercises import (
    case,
    check,
    hint,
    passes,
    require,
    scenario,
    solution,
    such_that,
    tracing,
)
from course_lib.exercises.grading import grade
from course_lib.exercises.registry import Exercise
from course_lib.exercises.verdicts import Verdict, saved_verdicts
from course_lib.settings import CourseError


def graded(function, *cases, **more):
    return grade(function, Exercise("double", lambda x: 2 * x, "", cases, **more))


def told(function, *cases, **more):
    return graded(function, *cases, **more).message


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


def test_a_slip_that_an_except_hides_is_shown_once():
    def hides(x):
        try:
            return x.twice()
        except Exception:
            return 0

    assert (
        "returned 0; expected 6.\nAn except hid that it raised AttributeError: "
        "'int' object has no attribute 'twice'\n    at your line: return x.twice()"
    ) in told(hides, *TWICE)
    unhidden = told(lambda x: x.twice(), *TWICE)
    assert unhidden.count("AttributeError") == 1


def test_a_changed_argument_is_a_mistake_and_spoils_no_later_check():
    last = case([{"a": [1, 2]}], expect=2, why="")
    message = told(lambda items: items[0]["a"].pop(), last)
    assert "changed the list that it was given, to [{'a': [1]}]" in message
    assert told(lambda items: items[0]["a"][-1], last).startswith("All")


def test_the_smallest_generated_input_that_differs_is_shown():
    def generate(random):
        return case([1] * random.randint(0, 9))

    result = graded(lambda x: x[:2] * 2 if x else x * 2, generate=generate)
    assert result.verdict.state == "failing"
    assert result.message.endswith(
        "double([1, 1, 1])\nreturned [1, 1, 1, 1]; expected [1, 1, 1, 1, 1, 1]."
    )
    assert graded(lambda x: x + x, generate=generate).passed


def test_faulty_code_to_start_from_is_not_started_until_it_is_edited():
    def starter(x: int) -> int:
        return x * x

    def as_given(x):
        """Twice x."""
        return x * x  # mend this

    def edited(x):
        return x**2

    assert graded(as_given, *TWICE, starter=starter).verdict.state == "not started"
    assert graded(edited, *TWICE, starter=starter).verdict.state == "failing"


def test_a_scenario_gives_its_own_verdict():
    def play(function):
        require(function(1) > 1, "It gave 1.")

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
    monkeypatch.setattr(tracing, "PATIENCE", 0.02)
    tracer = sys.gettrace()
    message = told(function, *TWICE)
    assert "still looping" in message and len(message) < 1000
    assert sys.gettrace() is tracer and not capsys.readouterr().out


def test_a_slow_start_is_not_an_endless_loop(monkeypatch):
    def slow(x):
        time.sleep(0.03)
        return sum(2 for _ in range(x))

    monkeypatch.setattr(tracing, "PATIENCE", 0.01)
    assert told(slow, *TWICE).startswith("All")


@pytest.mark.parametrize(
    ("function", "error"), [(sys.exit, "SystemExit"), (lambda x: len(x), "TypeError")]
)
def test_nothing_escapes_as_a_traceback(function, error):
    assert f"raised {error}" in told(function, *TWICE)


def test_check_hint_and_solution_find_the_exercise(capsys):
    check(lambda url, hosts: True, "may_fetch")
    assert "cases pass.\nmay_fetch(" in capsys.readouterr().out
    assert not passes(lambda url, hosts: True, "may_fetch")
    assert not capsys.readouterr().out
    hint("may_fetch")
    assert capsys.readouterr().out.strip()
    with pytest.raises(CourseError, match="No exercise is called 'len'"):
        check(len)
    with pytest.raises(CourseError, match="Run the cell that defines it"):
        check("may_fetch")


def test_a_solution_is_shown_with_its_imports_and_no_type_hints(capsys):
    solution("may_fetch")
    shown = capsys.readouterr().out
    assert "\ndef may_fetch(url, hosts):\n" in shown
    names = {}
    exec(shown, names)
    assert passes(names["may_fetch"])


def test_only_the_lesson_that_is_needed_is_imported():
    code = (
        "import sys, course_lib; course_lib.hint('majority_vote');"
        "print([m[-2:] for m in sys.modules if '.lesson' in m])"
    )
    printed = subprocess.check_output([sys.executable, "-c", code], encoding="utf-8")
    assert printed.endswith("['01']\n")


def test_a_verdict_is_saved_with_its_cell():
    bodies = [
        "...",
        "return answers[0]",
        "return max((a for a in answers if a is not None), "
        "key=answers.count, default=None)",
    ]
    cells = [
        nbformat.v4.new_code_cell(
            "from course_lib import check\n"
            f"def majority_vote(answers): {body}\n"
            "check(majority_vote)"
        )
        for body in bodies
    ]
    notebook = NotebookClient(nbformat.v4.new_notebook(cells=cells)).execute()
    stub, wrong, right = nbformat.reads(nbformat.writes(notebook), 4).cells

    assert [output.output_type for output in stub.outputs] == ["stream"]
    assert saved_verdicts(stub.outputs) == []
    assert saved_verdicts(wrong.outputs) == [
        Verdict("majority_vote", "failing", 3, 5, "3 of 5 cases pass.")
    ]
    [verdict] = saved_verdicts(right.outputs)
    assert (verdict.state, verdict.passed) == ("passed", verdict.total)
