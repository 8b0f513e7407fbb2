"""Every exercise: the solution passes, the stub does not, and each plausible wrong answer is caught."""

import __future__

import ast
import importlib
import json
import re

import pytest
from isolation import lessons

from course_lib.exercises.grading import grade
from course_lib.exercises.registry import EXERCISES, lesson_files

MODULES = {
    path.stem[-2:]: importlib.import_module(f"course_lib.exercises.{path.stem}")
    for path in lesson_files()
}
DECLARED = [(task.solution.__module__[-2:], task) for task in EXERCISES.values()]
each_exercise = pytest.mark.parametrize(
    ("lesson", "task"), DECLARED, ids=[f"lesson{n}-{t.name}" for n, t in DECLARED]
)


def exercise_cells(lesson):
    """Each cell tagged `exercise` as (name checked, its source, its stored output, the prose above it)."""
    for path in lessons():
        cells = (
            json.loads(path.read_text(encoding="utf-8"))["cells"]
            if path.name.startswith(lesson)
            else []
        )
        for above, cell in zip(cells, cells[1:], strict=False):
            if cell["cell_type"] == "code" and "exercise" in cell["metadata"].get(
                "tags", []
            ):
                source = "".join(cell["source"])
                names = re.findall(r"^check\((\w+)\)", source, re.M)
                assert len(names) == 1, f"An exercise cell calls check once:\n{source}"
                printed = "".join(
                    "".join(output.get("text", "")) for output in cell["outputs"]
                )
                yield names[0], source, printed, "".join(above["source"])


@each_exercise
def test_the_solution_passes(lesson, task):
    result = grade(task.solution, task)
    assert result.passed, result.message
    assert (
        task.hint and len(task.cases()) >= 2 and all(case.why for case in task.cases())
    )


@each_exercise
def test_each_wrong_answer_is_caught(lesson, task):
    assert task.wrong
    for number, wrong in enumerate(task.wrong, 1):
        result = grade(wrong, task)
        assert not result.passed, f"Wrong answer {number} passes."
        assert not re.search(r"raised NameError|positional argument", result.message), (
            "It should be plausible."
        )


@each_exercise
def test_the_stub_does_not_pass(lesson, task):
    [(_, source, printed, prose)] = [
        cell for cell in exercise_cells(lesson) if cell[0] == task.name
    ]
    stub = [
        node
        for node in ast.parse(source).body
        if getattr(node, "name", "") == task.name
    ]
    names = dict(vars(MODULES[lesson]))
    exec(
        compile(
            ast.Module(stub, []), "stub", "exec", __future__.annotations.compiler_flag
        ),
        names,
    )
    assert not grade(names[task.name], task).passed
    assert re.search(r"Not started|\d+ of \d+ cases pass", printed), (
        "Among the notebook's own names, it fails too."
    )
    assert re.search(r"\d+ minutes", prose), (
        "The cell above an exercise gives its minutes."
    )


@pytest.mark.parametrize(
    "lesson",
    sorted({*MODULES, *(path.name[:2] for path in lessons())}),
    ids="lesson{}".format,
)
def test_the_notebook_has_the_exercises_that_are_declared(lesson):
    declared = sorted(task.name for number, task in DECLARED if number == lesson)
    assert sorted(cell[0] for cell in exercise_cells(lesson)) == declared


def test_no_two_exercises_share_a_name():
    written = sum(
        len(re.findall(r"^@exercise\(", path.read_text(encoding="utf-8"), re.M))
        for path in lesson_files()
    )
    assert len(DECLARED) == written
