"""A check must fail every small change to its solution, unless that is still right."""

import tomllib
import warnings
from pathlib import Path

import pytest
from mutants import mutants
from test_exercises import each_exercise

from course_lib.exercises import case, tracing
from course_lib.exercises.grading import failures
from course_lib.exercises.registry import EXERCISES, Exercise

LIST = Path(__file__).parent / "answers" / "equivalent.toml"
EQUIVALENT = tomllib.loads(LIST.read_text(encoding="utf-8"))


def survives(source, task):
    names = dict(task.solution.__globals__)
    with warnings.catch_warnings(action="ignore"):
        exec(source, names)
        cases = [*task.written, *task.generated]
        return next(failures(names[task.name], cases, task), None) is None


def survivors(task):
    found = list(mutants(task.source))
    assert found, "There is nothing to mutate."
    return {mutant.change for mutant in found if survives(mutant.source, task)}


@each_exercise
def test_only_equivalent_mutants_survive(task):
    assert survives(task.source, task)
    listed = EQUIVALENT.get(task.name, {})
    survived = survivors(task)
    assert not survived - set(listed), (
        f"Add a case that fails each of these, or list it in {LIST.name}:\n"
        + "\n".join(sorted(survived - set(listed)))
    )
    assert not set(listed) - survived, f"These can go from {LIST.name}."


def test_each_listed_mutant_has_an_exercise_and_a_reason():
    assert set(EQUIVALENT) <= set(EXERCISES)
    assert all(reason for listed in EQUIVALENT.values() for reason in listed.values())


def halvings(number):
    count = 0
    while number > 1:
        number = number // 2
        count += 1
    return count


@pytest.mark.parametrize(("number", "unnoticed"), [(1, True), (4, False)])
def test_a_weak_check_is_found_and_an_endless_mutant_stopped(
    number, unnoticed, monkeypatch
):
    monkeypatch.setattr(tracing, "PATIENCE", 0.01)
    task = Exercise("halvings", halvings, "", [case(number, expect=halvings(number))])
    endless = "number = number // 2 => pass"
    assert (endless in survivors(task)) == unnoticed
