"""Every exercise: right answers pass, wrong ones are told why, and stubs wait."""

import ast
import importlib
import json
import re
import runpy

import pytest
from answers import all_answers
from isolation import lessons

from course_lib.exercises.cases import OURS
from course_lib.exercises.grading import grade
from course_lib.exercises.lesson04 import State
from course_lib.exercises.registry import EXERCISES, lesson_files

for path in lesson_files():
    importlib.import_module(f"course_lib.exercises.{path.stem}")

TASKS = list(EXERCISES.values())
ANSWERS = all_answers()
each_exercise = pytest.mark.parametrize("task", TASKS, ids=lambda task: task.name)


def exercise_cells(path):
    """Each cell tagged `exercise`, with the prose above it."""
    cells = json.loads(path.read_text(encoding="utf-8"))["cells"]
    for above, cell in zip(cells, cells[1:], strict=False):
        if "exercise" in cell["metadata"].get("tags", []):
            yield cell, "".join(above["source"])


def checked_in(cell):
    source = "".join(cell["source"])
    names = re.findall(r"^check\((\w+)\)", source, re.MULTILINE)
    assert len(names) == 1, f"An exercise cell calls check once:\n{source}"
    return names[0]


@each_exercise
def test_the_solution_passes_when_pasted(task):
    names = {"State": State}  # the one name that a solution takes from its lesson
    exec(task.source, names)
    result = grade(names[task.name], task)
    assert result.passed, result.message


@each_exercise
def test_there_is_a_hint_and_each_written_case_says_what_and_why(task):
    assert task.hint and len(task.written) >= 2
    assert all(case.why and case.expect is not OURS for case in task.written)


@each_exercise
def test_the_solution_fits_a_notebook(task):
    assert [line for line in task.source.splitlines() if len(line) > 80] == []


@each_exercise
def test_there_are_two_right_and_two_wrong_answers(task):
    right = [one.told is None for one in ANSWERS if one.exercise == task.name]
    assert right.count(True) >= 2 and right.count(False) >= 2


@pytest.mark.parametrize("answer", ANSWERS, ids=str)
def test_a_right_answer_passes_and_a_wrong_one_is_led_to_the_fix(answer):
    result = grade(answer.function, EXERCISES[answer.exercise])
    assert result.passed == (answer.told is None), result.message
    if answer.told:
        assert answer.told in result.message
        assert result.verdict.state == "failing"
        assert len(result.message) < 900
        assert not re.search("raised NameError|positional argument", result.message)


@pytest.mark.parametrize("lesson", lessons(), ids=lambda path: path.stem)
def test_a_lesson_has_its_exercises(lesson):
    module = f"lesson{lesson.name[:2]}"
    declared = [t.name for t in TASKS if module in t.solution.__module__]
    checked = [checked_in(cell) for cell, _ in exercise_cells(lesson)]
    assert sorted(checked) == sorted(declared)


@pytest.mark.parametrize("lesson", lessons(), ids=lambda path: path.stem)
def test_a_lessons_stubs_are_not_started(lesson, tmp_path):
    for cell, prose in exercise_cells(lesson):
        task = EXERCISES[checked_in(cell)]
        tree = ast.parse("".join(cell["source"]))
        [stub] = [node for node in tree.body if getattr(node, "name", "") == task.name]
        file = tmp_path / f"{task.name}.py"
        file.write_text(ast.unparse(stub), encoding="utf-8")
        names = runpy.run_path(str(file), {"re": re})

        result = grade(names[task.name], task)
        stored = "".join(cell["outputs"][0]["text"])
        assert result.verdict.state == "not started", result.message
        assert result.message.split() == stored.split()
        assert re.search(r"\d+ minutes", prose), "A statement gives its minutes."


def test_no_two_exercises_share_a_name():
    texts = [path.read_text(encoding="utf-8") for path in lesson_files()]
    assert len(EXERCISES) == sum(text.count("\n@exercise(") for text in texts)
