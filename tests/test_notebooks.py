"""nbval passes whatever it does not compare, so check that it has something to."""

import json
import re
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest
import record
import run_tests
from isolation import ROOT, isolated, lessons
from manifest import MANIFEST, template_hash
from nbformat.v4 import new_code_cell, new_notebook

from course_engine.weights import REFERENCE
from course_lib.models import recordings

MACHINE_PATH = re.compile(
    r"(?<![\w./:])/(home|Users|root|opt|work|tmp|usr|var|private)/\w|\b[A-Z]:\\+Users|site-packages"
)


def code_cells(path):
    return [
        cell
        for cell in nbformat.read(path, as_version=4).cells
        if cell.cell_type == "code"
    ]


@pytest.mark.parametrize("path", lessons(), ids=lambda path: path.stem)
class TestEveryLesson:
    def test_was_run_once_from_top_to_bottom(self, path):
        counts = [cell.execution_count for cell in code_cells(path)]
        assert counts and counts == list(range(1, len(counts) + 1)), (
            "run `python start.py record --replay`"
        )

    def test_shows_no_error_or_warning(self, path):
        outputs = [output for cell in code_cells(path) for output in cell.outputs]
        assert [
            output
            for output in outputs
            if output.output_type == "error" or output.get("name") == "stderr"
        ] == []

    def test_hides_no_cell_from_nbval(self, path):
        for cell in code_cells(path):
            assert not [
                tag
                for tag in cell.metadata.get("tags", [])
                if re.match("nbval|raises-|skip-|pytest-", tag)
            ]
            assert not re.search(r"#\s*(NBVAL_|PYTEST_VALIDATE)", cell.source)

    def test_holds_no_path_of_a_machine(self, path):
        assert not MACHINE_PATH.search(path.read_text(encoding="utf-8"))

    def test_is_valid_and_holds_no_widget_state(self, path):
        notebook = nbformat.read(path, as_version=4)
        nbformat.validate(notebook)
        assert notebook.metadata.kernelspec.name == "python3"
        assert "widgets" not in notebook.metadata


def test_recordings_fit_in_ten_megabytes():
    assert (
        sum(path.stat().st_size for path in recordings.SHIPPED.rglob("*")) <= 10_000_000
    )


def test_manifest_names_the_model_that_is_installed_today():
    manifest = json.loads(MANIFEST.read_text(encoding="utf-8"))
    assert (manifest["weights"], manifest["revision"]) == (
        REFERENCE.repository,
        REFERENCE.revision,
    )
    assert manifest["template_sha256"] == template_hash(), (
        "a new template needs new recordings"
    )


def write_notebook(path, *sources):
    nbformat.write(
        new_notebook(cells=[new_code_cell(source) for source in sources]), path
    )
    return path


def test_nbval_catches_a_changed_score_and_forgives_a_changed_time(tmp_path):
    html = "from IPython.display import HTML\nHTML('<b>27/40 = 68%</b>')"
    path = write_notebook(
        tmp_path / "a.ipynb",
        "print('27/40 = 68%, took 1.5 s')",
        html,
        "print('took 1.5 s')",
    )
    assert record.main([str(path), "--replay"]) == 0
    notebook = nbformat.read(path, as_version=4)
    for cell in notebook.cells:
        cell.source = cell.source.replace("27/40", "28/40").replace("1.5 s", "12.25 s")
    nbformat.write(notebook, path)

    command = [
        sys.executable,
        "-m",
        "pytest",
        *run_tests.NBVAL,
        "-rA",
        "-p",
        "no:cacheprovider",
        path.name,
    ]
    report = subprocess.run(
        command, cwd=tmp_path, env=isolated(), capture_output=True, encoding="utf-8"
    ).stdout
    verdicts = {
        cell: verdict
        for verdict, cell in re.findall(
            r"^(PASSED|FAILED) a.ipynb::Cell (\d)", report, re.M
        )
    }
    assert verdicts == {"0": "FAILED", "1": "FAILED", "2": "PASSED"}, report


def test_recording_leaves_a_failing_notebook_as_it_was(tmp_path, capsys):
    path = write_notebook(tmp_path / "a.ipynb", "print('fine')", "1 / 0")
    before = path.read_bytes()
    assert record.main([str(path), "--replay"]) == 1
    assert path.read_bytes() == before
    assert "ZeroDivisionError" in capsys.readouterr().err


def test_stored_cell_ids_are_stable_and_distinct():
    def ids():
        return [
            cell.id
            for cell in record.tidy(
                new_notebook(cells=[new_code_cell("x") for _ in range(3)])
            ).cells
        ]

    assert ids() == ids() and len(set(ids())) == 3


def test_an_unused_recording_fails_the_run(tmp_path, monkeypatch):
    store, used = tmp_path / "store", tmp_path / "used"
    used.mkdir()
    request = [{"temperature": 0.0}, {"role": "user", "content": "hello"}]
    recordings.Store(store).add(request, {"scripted": True})
    monkeypatch.setattr(recordings.unused, "__defaults__", (store,))
    assert run_tests.report_unused(used) == 1
    monkeypatch.setenv("COURSE_USED", str(used))
    recordings.note_use(request)
    assert run_tests.report_unused(used) == 0


def test_checks_ignore_the_learners_keys_and_model(tmp_path, monkeypatch):
    lines = [
        "COURSE_MODEL=openai:x",
        "export openai_api_key='sk-1'",
        "LANGSMITH_TRACING=true",
        "OLLAMA_HOST=:1",
    ]
    Path(tmp_path, ".env").write_bytes("\r\n".join(lines).encode("utf-8-sig"))
    monkeypatch.setenv("TAVILY_API_KEY", "tvly-1")
    monkeypatch.delenv("OLLAMA_HOST", raising=False)
    names = [
        "COURSE_MODEL",
        "OPENAI_API_KEY",
        "LANGSMITH_TRACING",
        "TAVILY_API_KEY",
        "OLLAMA_HOST",
    ]
    code = f"from course_lib.settings import setting; print(*map(setting, {names}))"
    env = isolated(tmp_path, COURSE_MODEL="replay", PYTHONPATH=str(ROOT))
    seen = subprocess.check_output(
        [sys.executable, "-c", code], cwd=tmp_path, env=env, encoding="utf-8"
    )
    assert seen.split() == ["replay", "None", "None", "None", ":1"]
