"""Work through each lesson as a learner would, in one kernel.

Paste in each solution, see it scored on the real replies, move every control, and last
go live, on a mock of the local model. test_lessons_on_providers.py does the providers.
"""

import re
import shutil
from pathlib import Path

import nbformat
import pytest
from isolation import isolated, lessons
from nbformat.v4 import new_code_cell
from record import execute

pytest_plugins = ["model_server"]

SET_UP = f"""
import sys as _sys
_sys.path.append({str(Path(__file__).parent)!r})
import sweep as _sweep
from course_lib.display.widgets import Panel as _Panel
_panels = []
"""
KEEP_PANEL = """
_last = Out[max(Out)]
_is_new = isinstance(_last, _Panel) and _last not in _panels
assert _is_new, "A cell tagged `widget` must end with a panel."
_panels.append(_last)
"""
# At the end, as after Run All: a later cell may have rebound a name that a panel uses.
SWEEP = "print(sum(bool(_sweep.sweep(panel)) for panel in _panels))"
# What `%run -m course_cli local` leaves behind. The kernel is not restarted.
GO_LIVE = """
from course_lib.models import local as _local
_local.choice_file().parent.mkdir(parents=True, exist_ok=True)
_local.choice_file().write_text("ollama")
"""
TRIAL = re.compile(r"^(?:try|score)_yours\(", re.MULTILINE)
TRIAL_FAILED = re.compile(r"Not started|With your|Your \w+ sent")


def tagged(cell, tag):
    return tag in cell.metadata.get("tags", [])


def with_solutions(lesson):
    for cell in lesson:
        yield cell
        if tagged(cell, "widget"):
            yield new_code_cell(KEEP_PANEL)
        if tagged(cell, "exercise"):
            for name in re.findall(r"^check\((\w+)\)", cell.source, re.MULTILINE):
                yield new_code_cell(f"_sweep.paste_solution({name!r}, globals())")


def live_tasks(lesson):
    for cell in lesson:
        if "**Live." in cell.source or tagged(cell, "live"):
            blocks = re.findall(r"```python\n(.*?)```", cell.source, re.DOTALL)
            assert blocks and tagged(cell, "live"), "A Live task has a tag and code."
            yield from map(new_code_cell, blocks)


def shown(cell):
    texts = [out.get("text") or out.data.get("text/plain", "") for out in cell.outputs]
    return "\n".join(texts)


@pytest.mark.parametrize("path", lessons(), ids=lambda path: path.stem)
def test_solutions_panels_and_live_tasks_work(path, api, tmp_path):
    notebook = nbformat.read(path, as_version=4)
    lesson = notebook.cells
    worked = [new_code_cell(SET_UP), *with_solutions(lesson), new_code_cell(SWEEP)]
    tasks = list(live_tasks(lesson))
    notebook.cells = [*worked, new_code_cell(GO_LIVE), *tasks]
    hidden = shutil.ignore_patterns(".*")
    folder = shutil.copytree(path.parent, tmp_path / "notebooks", ignore=hidden)
    nbformat.write(notebook, folder / path.name)

    cells = execute(folder / path.name, isolated(tmp_path)).cells

    panels = sum(tagged(cell, "widget") for cell in lesson)
    assert shown(cells[len(worked) - 1]).split()[-1] == str(panels)
    for cell in cells:
        if cell.cell_type == "code" and TRIAL.search(cell.source):
            assert shown(cell) and not TRIAL_FAILED.match(shown(cell)), shown(cell)
            print(shown(cell))
    assert bool(api.requests) == bool(tasks), "A Live task asks something new."
    for cell in cells[len(worked) + 1 :]:
        assert shown(cell) and "model_error" not in shown(cell), shown(cell)
