"""start.py's decisions, the real JupyterLab, and what tends to break on Windows."""

import json
import os
import re
import shutil
import socket
import subprocess
import sys
import time
import tomllib
import urllib.error
import urllib.request
import venv
from types import SimpleNamespace
from urllib.parse import urlsplit

import psutil
import pytest
from isolation import ROOT, isolated
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from run_tests import NBVAL

import start

NOT_UTF8 = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}


@pytest.fixture
def course(tmp_path, monkeypatch):
    """An empty course, whose commands are only noted. A word in `failing` fails one."""
    root = tmp_path / "mes leçons"
    (root / ".venv").mkdir(parents=True)
    for name in ("pyproject.toml", start.LOCK):
        shutil.copy(ROOT / name, root)
    state = SimpleNamespace(root=root, installs=[], failing=set())

    def run(*command, quiet=False):
        if "--editable" in command:
            state.installs.append(command)
        if "venv" in command:
            start.PYTHON.parent.mkdir(exist_ok=True)
            start.PYTHON.touch()
        return int(bool(state.failing & set(command)))

    for name in ("PYTHON", "STAMP", "VENV", "ROOT"):
        monkeypatch.setattr(start, name, root / getattr(start, name).relative_to(ROOT))
    monkeypatch.setattr(start, "run", run)
    return state


def test_a_second_start_installs_nothing(course):
    start.main([])
    start.main(["test"])
    assert len(course.installs) == 1


def test_new_pins_or_extras_install_again_and_crlf_does_not(course):
    lock = course.root / start.LOCK
    start.main(["install", "--extra", "dev"])
    lock.write_text(lock.read_text(encoding="utf-8"), encoding="utf-8", newline="\r\n")
    start.main([])
    assert len(course.installs) == 1
    lock.write_text("six==1.17.0", encoding="utf-8")
    start.main([])
    start.main(["--extra", "hub"])
    assert [command[-1] for command in course.installs] == [
        ".[dev,test]",
        ".[dev,test]",
        ".[dev,hub,test]",
    ]


def test_an_interrupted_install_is_done_afresh(course):
    course.failing = {"--editable"}
    with pytest.raises(SystemExit, match="install failed"):
        start.main([])
    course.failing = set()
    assert start.main([]) == 0
    assert "--reinstall" in course.installs[-1]


def test_pip_takes_over_when_uv_fails(course):
    course.failing = {"--build-constraints"}
    assert start.main(["install"]) == 0
    assert [command[2] for command in course.installs] == ["uv", "pip"]


def test_offline_needs_a_bundle_and_then_uses_no_index(course):
    with pytest.raises(SystemExit, match="start.py bundle"):
        start.main(["--offline"])
    (course.root / "wheels").mkdir()
    (course.root / "wheels/a.whl").touch()
    start.main(["--offline"])
    assert "--no-index" in course.installs[0]


def test_a_failing_test_run_fails(course):
    course.failing = {"scripts/run_tests.py"}
    assert start.main(["test"]) == 1


def test_start_opens_what_the_command_opens(course, monkeypatch):
    commands = []
    monkeypatch.setattr(start, "run", lambda *command: commands.append(command[1:]))
    start.main(["--current-env", "--port=9"])
    assert commands == [("-m", "course_cli", "lab", "--port=9")]


def test_further_arguments_are_passed_on_and_a_typo_is_refused(capsys):
    options, command, rest = start.parse(["test", "-k", "lab", "--offline", "-x"])
    assert (options.offline, command, rest) == (True, "test", ["-k", "lab", "-x"])
    with pytest.raises(SystemExit):
        start.parse(["tset"])
    assert "'tset' is not a command" in capsys.readouterr().err


def test_the_lock_file_pins_every_dependency_and_holds_no_url():
    text = (ROOT / start.LOCK).read_text(encoding="utf-8")
    assert "://" not in text
    pins = dict(re.findall(r"^([\w-]+)==(\S+)", text, re.M))
    config = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
    project = config["project"]
    groups = [
        project["dependencies"],
        *project["optional-dependencies"].values(),
        config["build-system"]["requires"],
    ]
    for needed in (Requirement(line) for group in groups for line in group):
        pin = pins.get(canonicalize_name(needed.name))
        assert pin and pin in needed.specifier, f"{needed}: run `python start.py lock`"


def listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def test_jupyterlab_serves_the_copy_on_loopback_and_wants_its_token(tmp_path):
    command = [
        sys.executable,
        ROOT / "start.py",
        "lab",
        tmp_path / "mine",
        "--current-env",
        "--no-browser",
        "--port=0",
    ]
    env = isolated(JUPYTER_RUNTIME_DIR=str(tmp_path), JUPYTER_CONFIG_DIR=str(tmp_path))
    fetch = urllib.request.build_opener(urllib.request.ProxyHandler({})).open
    with psutil.Popen(
        command, env=env, stderr=subprocess.PIPE, encoding="utf-8"
    ) as lab:
        try:
            addresses = (
                re.search(r"(http://127\.0\.0\.1:\d+)(\S*)\?token=(\w+)", line)
                for line in lab.stderr
            )
            site, page, token = next(filter(None, addresses)).groups()
            assert page == "/lab"
            lesson = f"{site}/api/contents/00_start_here.ipynb"
            # The address is printed before the server listens.
            while lab.poll() is None and not listening(urlsplit(site).port):
                time.sleep(0.05)
            assert (
                json.load(fetch(f"{lesson}?token={token}", timeout=60))["type"]
                == "notebook"
            )
            with pytest.raises(urllib.error.HTTPError, match="403"):
                fetch(lesson, timeout=60)
        finally:
            for process in [*lab.children(recursive=True), lab]:
                process.kill()


def test_a_venv_under_an_accented_path_works_in_any_locale(course):
    venv.create(start.VENV, symlinks=os.name != "nt")
    packages = next(start.VENV.glob("[Ll]ib/**/site-packages"))
    (packages / "_editable_impl_react_course.pth").write_text(
        str(course.root), encoding="utf-8"
    )
    (course.root / "found.py").touch()
    start.link_relatively()
    assert (
        subprocess.call([start.PYTHON, "-c", "import found"], env=os.environ | NOT_UTF8)
        == 0
    )


# LC_ALL=C makes file names ASCII too, which they never are on Windows.
# So the accents and the locale are tried apart.
@pytest.mark.parametrize(
    ("name", "locale"),
    [("Zoë's leçons", {}), ("my lessons", NOT_UTF8)],
    ids=["accents", "locale"],
)
def test_a_lesson_replays_from_a_crlf_checkout(tmp_path, name, locale):
    copy = tmp_path / name
    for folder in ("course_lib", "notebooks", "benchmarks/results"):
        shutil.copytree(
            ROOT / folder, copy / folder, ignore=shutil.ignore_patterns("__pycache__")
        )
    for path in copy.rglob("*"):
        if path.suffix in (
            ".py",
            ".ipynb",
            ".json",
            ".jsonl",
            ".md",
            ".txt",
            ".css",
            ".html",
        ):
            path.write_bytes(re.sub(rb"\r?\n", b"\r\n", path.read_bytes()))
    env = isolated(
        COURSE_MODEL="replay",
        COURSE_CACHE=str(tmp_path / "cache"),
        PYTHONPATH=str(copy),
        **locale,
    )
    where = [sys.executable, "-c", "import course_lib; print(course_lib.__file__)"]
    assert name in subprocess.check_output(
        where, cwd=tmp_path, env=env, encoding="utf-8"
    )
    command = [
        sys.executable,
        "-m",
        "pytest",
        "-q",
        *NBVAL,
        "notebooks/00_start_here.ipynb",
    ]
    result = subprocess.run(
        command,
        cwd=copy,
        env=env,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
    )
    assert result.returncode == 0, result.stdout
