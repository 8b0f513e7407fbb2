"""The learner's copy: what it holds, what an upgrade keeps, and `progress`."""

import io
import json
import re
import shutil
import subprocess
import uuid
import zipfile
from pathlib import Path
from urllib.parse import unquote

import nbformat
import pytest
from click.testing import CliRunner
from isolation import ROOT
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from course_cli import lab
from course_cli.desk import own_copy
from course_cli.desk.cells import exercises_of, is_exercise, lessons_in, seal
from course_cli.main import main

RELEASE = "87ed721"
needs_git = pytest.mark.skipif(not shutil.which("git"), reason="git is not on PATH")


def command(*arguments, code=0):
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == code, result.output
    return result.output


def refresh(*arguments):
    return command("lab", *arguments, "--no-open")


def git(folder, *arguments, check=True):
    identity = ["-c", "user.name=A", "-c", "user.email=a@example.test"]
    program = ["git", *identity, "-c", "commit.gpgsign=false", *arguments]
    return subprocess.run(program, cwd=folder, check=check, capture_output=True)


def read(path):
    return nbformat.read(path, as_version=4)


def sources(path):
    return [cell.source for cell in read(path).cells]


def contents(folder):
    files = filter(Path.is_file, folder.rglob("*"))
    return {path.relative_to(folder): path.read_bytes() for path in files}


def stub(name):
    return f"def {name}(x):\n    ...\n\ncheck({name})"


def answer(name, value=1):
    return f"def {name}(x):\n    return {value}\n\ncheck({name})"


def write_lesson(path, title, *exercises):
    ran = new_output("stream", text="the result")
    cells = [new_markdown_cell(title), new_code_cell("set_up()", outputs=[ran])]
    for name in exercises:
        cells.append(new_markdown_cell(f"Write {name}."))
        cells.append(new_code_cell(stub(name), metadata={"tags": ["exercise"]}))
    seal(cells)
    nbformat.write(new_notebook(cells=cells), path)


def edit(path, old, new, **fields):
    notebook = read(path)
    next(c for c in notebook.cells if c.source == old).update(source=new, **fields)
    nbformat.write(notebook, path)


def insert(path, index, cell):
    notebook = read(path)
    cell.id = str(uuid.uuid4())
    notebook.cells.insert(index, cell)
    nbformat.write(notebook, path)


def attempt(path, name, passed):
    verdict = {
        "exercise": name,
        "state": "passed" if passed == 4 else "failing",
        "passed": passed,
        "total": 4,
        "summary": "",
    }
    output = new_output("display_data", {}, metadata={"course_check": verdict})
    edit(path, stub(name), answer(name), outputs=[output])


@pytest.fixture
def course(tmp_path, monkeypatch):
    """The lessons' folder of a small checkout, which is the working folder."""
    lessons = tmp_path / "mes leçons/notebooks"
    lessons.mkdir(parents=True)
    write_lesson(lessons / "00_a.ipynb", "# A", "first", "second")
    write_lesson(lessons / "01_b.ipynb", "# B", "third")
    (lessons / "agent.py").write_bytes(b"ours")
    (lessons / ".env").write_bytes(b"KEY=secret")
    monkeypatch.setattr(lab, "LESSONS", lessons)
    monkeypatch.chdir(lessons.parent)
    return lessons


@pytest.fixture
def mine(course):
    refresh()
    return course.parent / "react-lessons"


def test_a_real_copy_has_no_outputs_and_every_link_leads_somewhere(tmp_path):
    refresh(tmp_path)
    pages = {path: path.read_text("utf-8") for path in tmp_path.glob("*/*.md")}
    for path in lessons_in(tmp_path):
        cells = read(path).cells
        assert not any(c.get("outputs") or c.get("execution_count") for c in cells)
        pages[path] = "\n".join(c.source for c in cells if c.cell_type == "markdown")
    targets = [
        path.parent / unquote(target)
        for path, text in pages.items()
        for target in re.findall(r"\]\(([\w./-]+\.\w+)[#)]", text)
    ]
    assert tmp_path / "course_docs/models.md" in targets
    assert [target for target in targets if not target.exists()] == []


def test_anchors_take_jupyters_form_and_a_link_out_of_the_copy_becomes_text(course):
    Path("docs").mkdir()
    Path("docs/keys.md").write_bytes(b"## Going live\n[A](../notebooks/00_a.ipynb)")
    title = "[Keys](../docs/keys.md#going-live) and [code](../course_lib/x.py)"
    write_lesson(course / "00_a.ipynb", title)
    refresh("copy")
    first = sources("copy/00_a.ipynb")[0]
    assert first == "[Keys](course_docs/keys.md#Going-live) and code"
    assert Path("copy/course_docs/keys.md").read_bytes().endswith(b"(../00_a.ipynb)")


def test_the_same_copy_opens_from_anywhere_and_is_left_as_it_is(mine, monkeypatch):
    edit(mine / "00_a.ipynb", stub("first"), answer("first"))
    before = contents(mine)
    assert not (mine / ".env").exists()
    for place in (mine, mine / ".course", mine.parent.parent):
        monkeypatch.chdir(place)
        assert json.loads(refresh("--json"))["folder"] == str(mine)
    assert contents(mine) == before


def test_a_deleted_lesson_comes_back_afresh(mine):
    (mine / "01_b.ipynb").unlink()
    assert json.loads(refresh("--json"))["copied"] == [str(mine / "01_b.ipynb")]


@pytest.mark.parametrize(
    ("typed", "folder", "options"),
    [
        ("-- --port=9", "react-lessons", ["--port=9"]),
        ("--port 9", "react-lessons", ["--port", "9"]),
        ("here -- --port=9", "here", ["--port=9"]),
        ("--no-browser here", "here", ["--no-browser"]),
    ],
)
def test_an_option_is_never_taken_for_a_folder(
    course, monkeypatch, typed, folder, options
):
    served = []
    monkeypatch.setattr(lab, "serve", lambda *arguments: served.append(arguments))
    command("lab", *typed.split())
    assert served == [(course.parent / folder, options, False)]


@pytest.mark.parametrize("typed", [".", "notebooks", "a b", "notebooks/agent.py", "-x"])
def test_a_folder_that_cannot_be_a_copy_is_refused(course, typed):
    before = contents(course.parent)
    assert "Error" in command("lab", *typed.split(), "--no-open", code=2)
    assert contents(course.parent) == before


def test_an_upgrade_carries_answers_and_helpers_and_keeps_the_old_file(course, mine):
    lesson = mine / "00_a.ipynb"
    attempt(lesson, "first", passed=4)
    edit(lesson, stub("second"), answer("second"))
    insert(lesson, 3, new_code_cell("helper = 1"))
    insert(lesson, 1, new_markdown_cell("My note"))
    before = lesson.read_bytes()
    write_lesson(course / "00_a.ipynb", "# New A", "added", "first")
    write_lesson(course / "01_b.ipynb", "# B", "third", "second")

    assert "carried over: first, second" in refresh()
    new = sources(lesson)
    assert new[0] == "# New A" and new[3] == stub("added")
    assert new[5:7] == ["helper = 1", answer("first")] and new[-1] == "My note"
    assert sources(mine / "01_b.ipynb")[-1] == answer("second")
    assert [path.read_bytes() for path in mine.glob("earlier/*/*")] == [before]
    assert "Solved 1 of 4" in command("progress")
    nbformat.validate(json.loads(lesson.read_bytes()))

    write_lesson(course / "00_a.ipynb", "# Newer A", "added", "first")
    refresh()
    assert sources(lesson) == ["# Newer A", *new[1:]]


def test_an_answer_to_a_dropped_exercise_stays_in_sight_but_does_not_run(course, mine):
    edit(mine / "01_b.ipynb", stub("third"), answer("third"))
    write_lesson(course / "01_b.ipynb", "# B", "other")
    refresh()
    last = read(mine / "01_b.ipynb").cells[-1]
    assert last.cell_type == "markdown" and answer("third") in last.source


def test_an_answer_in_a_cell_of_its_own_follows_the_new_stub(course, mine):
    insert(mine / "01_b.ipynb", 4, new_code_cell(answer("third")))
    write_lesson(course / "01_b.ipynb", "# New B", "third")
    refresh()
    assert sources(mine / "01_b.ipynb")[-2:] == [stub("third"), answer("third")]


def test_a_lesson_saved_with_new_ids_a_bom_and_crlf_keeps_its_answer(course, mine):
    lesson = mine / "01_b.ipynb"
    edit(lesson, stub("third"), answer("third"))
    text = re.sub(r'"id": "', '"id": "x', lesson.read_text("utf-8"))
    lesson.write_text(text, "utf-8-sig", newline="\r\n")
    write_lesson(course / "01_b.ipynb", "# New B", "third")
    refresh()
    assert sources(lesson) == ["# New B", "set_up()", "Write third.", answer("third")]


def test_a_damaged_lesson_is_kept_and_named(course, mine):
    (mine / "01_b.ipynb").write_bytes(b"my work")
    assert "third: unreadable" in command("progress")
    write_lesson(course / "01_b.ipynb", "# New B", "third")
    assert "not a valid notebook" in refresh()
    assert next(mine.glob("earlier/*/01_b.ipynb")).read_bytes() == b"my work"


def test_a_sample_is_updated_only_if_the_learner_left_it_alone(course, mine):
    (course / "agent.py").write_bytes(b"newer")
    refresh()
    assert (mine / "agent.py").read_bytes() == b"newer"
    (mine / "agent.py").write_bytes(b"mine")
    (course / "agent.py").write_bytes(b"newest")
    assert "Kept your" in refresh() and "Kept your" not in refresh()
    assert (mine / "agent.py").read_bytes() == b"mine"


@pytest.mark.parametrize("writes", range(4))
def test_an_upgrade_that_is_cut_short_loses_nothing(course, mine, monkeypatch, writes):
    edit(mine / "00_a.ipynb", stub("second"), answer("second"))
    write_lesson(course / "00_a.ipynb", "# A", "first")
    write_lesson(course / "01_b.ipynb", "# B", "third", "second")
    write, allowed = own_copy.write, iter(range(writes))

    def until_full(path, content):
        if next(allowed, None) is None:
            raise OSError("No space left on device")
        return write(path, content)

    with monkeypatch.context() as patch:
        patch.setattr(own_copy, "write", until_full)
        assert "No space" in command("lab", "--no-open", code=2)
    refresh()
    assert sources(mine / "01_b.ipynb")[-1] == answer("second")


def test_work_from_another_folder_never_displaces_an_answer(mine):
    refresh("old")
    edit(Path("old/00_a.ipynb"), stub("first"), answer("first", 2))
    edit(Path("old/00_a.ipynb"), stub("second"), answer("second"))
    edit(mine / "00_a.ipynb", stub("first"), answer("first"))
    refresh("--from", "old")
    new = sources(mine / "00_a.ipynb")
    assert (new[3], new[5]) == (answer("first"), answer("second"))
    assert answer("first", 2) in new[-1]


def commit(checkout):
    git(checkout, "add", "notebooks")
    git(checkout, "commit", "-m", "Change")


@needs_git
@pytest.mark.parametrize("way", ["stash", "autostash", "commit", "no pull"])
def test_answers_in_a_checkout_reach_its_copy_and_no_other(course, way):
    checkout, lesson = course.parent, course / "01_b.ipynb"
    git(checkout, "init", "-b", "main")
    commit(checkout)
    git(checkout, "switch", "-c", "new")
    write_lesson(lesson, "# New B", "third")
    edit(lesson, stub("third"), stub("third").replace("...", "pass"))
    notebook = read(lesson)
    seal(notebook.cells)
    nbformat.write(notebook, lesson)
    commit(checkout)
    git(checkout, "switch", "main")
    edit(lesson, stub("third"), answer("third"))
    if way == "stash":
        git(checkout, "stash")
    if way == "commit":
        commit(checkout)
    if way != "no pull":
        git(checkout, "merge", "--autostash", "new", check=False)
    before = contents(course)

    assert "carried over: third" in refresh()
    new = sources("react-lessons/01_b.ipynb")
    assert new[0] == ("# B" if way == "no pull" else "# New B")
    assert new[-1] == answer("third") and contents(course) == before
    assert "carried over" not in refresh()
    refresh("a pupil")
    assert answer("third") not in sources("a pupil/01_b.ipynb")


@pytest.fixture
def released(tmp_path):
    """The release's real lessons, in a checkout of their own."""
    archive = git(ROOT, "archive", "--format=zip", RELEASE, "notebooks", check=False)
    if archive.returncode:
        pytest.skip(f"this copy of the course lacks the commit {RELEASE}")
    zipfile.ZipFile(io.BytesIO(archive.stdout)).extractall(tmp_path / "old")
    return tmp_path / "old/notebooks"


def answer_everything(folder):
    """Returns each answer by its exercise, and each file's content by its name."""
    answers = {}
    for path in lessons_in(folder):
        notebook = read(path)
        cells = filter(is_exercise, notebook.cells)
        for name, cell in zip(exercises_of(notebook), cells, strict=True):
            cell.source = answers[name] = f"# Mine, é\n{cell.source}"
        nbformat.write(notebook, path)
    return answers, {path.name: path.read_bytes() for path in lessons_in(folder)}


@needs_git
@pytest.mark.parametrize("where", ["in a copy", "in the checkout"])
def test_every_answer_of_the_release_survives(released, where, monkeypatch):
    checkout, mine = released.parent, released.parent / "react-lessons"
    today = lab.LESSONS
    if where == "in a copy":  # which the release made byte for byte
        answers, old_files = answer_everything(released.rename(mine))
    else:
        git(checkout, "init")
        commit(checkout)
        answers, old_files = answer_everything(released)
        git(checkout, "stash")
        shutil.copytree(today, released, dirs_exist_ok=True)
        commit(checkout)
        monkeypatch.setattr(lab, "LESSONS", released)

    assert "Kept your" not in refresh(mine)
    cells = [cell for path in lessons_in(mine) for cell in read(path).cells]
    current = {name for path in lessons_in(today) for name in exercises_of(read(path))}
    assert len(answers) == 42 and len(current & answers.keys()) > 30
    for name, source in answers.items():
        [cell] = [cell for cell in cells if source in cell.source]
        assert is_exercise(cell) == (name in current)
    assert not any(cell.get("outputs") for cell in cells)
    assert {p.name: p.read_bytes() for p in mine.glob("earlier/*/*")} == old_files
    assert (mine / "agent.py").read_bytes() == (today / "agent.py").read_bytes()


def test_progress_shows_what_is_solved_and_what_is_next(mine):
    assert "Solved 0 of 3. Next: first, in 00_a.ipynb." in command("progress")
    attempt(mine / "00_a.ipynb", "first", passed=4)
    attempt(mine / "00_a.ipynb", "second", passed=3)
    shown = command("progress")
    assert "00_a  1/2  second: 3 of 4 cases pass" in shown
    assert "Solved 1 of 3. Next: second" in shown
    edit(mine / "01_b.ipynb", stub("third"), answer("third"))
    shown = command("progress")
    assert "third: written, not checked" in shown and "Next: third" in shown


def test_progress_of_a_class_shows_who_is_stuck_on_what(course):
    for name, passed in [("ada", 1), ("bo", 2), ("cy", 4)]:
        refresh(f"home/{name}/react-course")
        attempt(Path(f"home/{name}/react-course/01_b.ipynb"), "third", passed)
    Path("home/di").mkdir()
    homes = sorted(Path("home").iterdir())
    shown = command("progress", *homes)
    assert re.search(r"^cy +1/3 .* 00 first$", shown, re.M)
    assert re.search(r"^di +\(not read: it holds no lessons\)", shown, re.M)
    stuck = "01 third\n    ada (1 of 4 cases pass)\n    bo (2 of 4 cases pass)\n"
    assert shown.endswith(stuck)
    learners = json.loads(command("progress", *homes, "--json"))["learners"]
    assert [learner["solved"] for learner in learners] == [0, 0, 1, 0]


def test_progress_without_a_copy_says_how_to_make_one(course):
    assert "react-course lab" in command("progress", code=2)
