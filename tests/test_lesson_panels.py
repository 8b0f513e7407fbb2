"""Run each lesson in replay, then work its panels and paste in its solutions."""

import re
import shutil
from pathlib import Path

import nbformat
import pytest
from isolation import isolated, lessons
from nbformat.v4 import new_code_cell
from record import execute

SET_UP = f"""
import sys as _sys
_sys.path.append({str(Path(__file__).parent)!r})
import sweep as _sweep
from course_lib.display.widgets import Panel as _Panel
_panels = []
"""
KEEP_PANEL = """
_last = Out[max(Out)]
assert isinstance(_last, _Panel) and _last not in _panels, "A cell tagged `widget` must end with a panel."
_panels.append(_last)
"""
# At the end, as after Run All: by then a later cell may have rebound a name that a panel uses.
SWEEP = "print(sum(bool(_sweep.sweep(panel)) for panel in _panels))"


@pytest.mark.parametrize("path", lessons(), ids=lambda path: path.stem)
def test_every_control_position_works_and_every_solution_can_be_pasted(path, tmp_path):
    notebook = nbformat.read(path, as_version=4)
    cells, panels = [new_code_cell(SET_UP)], 0
    for cell in notebook.cells:
        cells.append(cell)
        if "widget" in cell.metadata.get("tags", []):
            cells.append(new_code_cell(KEEP_PANEL))
            panels += 1
        if "exercise" in cell.metadata.get("tags", []):
            for name in re.findall(r"^check\((\w+)\)", cell.source, re.M):
                cells.append(
                    new_code_cell(f"_sweep.paste_solution({name!r}, globals())")
                )
    notebook.cells = [*cells, new_code_cell(SWEEP)]
    copy = (
        shutil.copytree(
            path.parent, tmp_path / "notebooks", ignore=shutil.ignore_patterns(".*")
        )
        / path.name
    )
    nbformat.write(notebook, copy)
    assert execute(copy, isolated(COURSE_MODEL="replay")).cells[-1].outputs[
        -1
    ].text.split()[-1] == str(panels)
