"""Set the course up in .venv and open it in JupyterLab. Needs Python 3.11 or later, and nothing else."""

from __future__ import annotations

import argparse
import hashlib
import json
import os
import signal
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
STAMP = VENV / "course-installed.json"
# Relative to ROOT, where every command runs: uv would split a path at its spaces.
LOCK, WHEELS = "requirements.lock", "wheels"

COMMANDS = {
    "lab": "open the first lesson (the default); further arguments go to JupyterLab",
    "test": "run the tests, and every lesson under strict nbval; further arguments go to pytest",
    "bundle": "gather the wheels that --offline installs from (see bundle --help)",
    "site": "build the lessons and docs as a static site in site/",
    "record": "fill missing recordings and refresh the lessons' outputs (see record --help)",
    "lock": f"bring {LOCK} into line with pyproject.toml; add --upgrade for the newest versions",
    "install": "set up, and do nothing more",
}
SCRIPTS = {"test": "run_tests.py", "bundle": "bundle.py", "record": "record.py"}
LAB_SETTINGS = {
    "@jupyterlab/apputils-extension:notification": {
        "fetchNews": "false",
        "checkForUpdates": False,
    },
    "@jupyterlab/docmanager-extension:plugin": {
        "defaultViewers": {"markdown": "Markdown Preview"}
    },
}


def run(*command: str | Path, quiet: bool = False) -> int:
    """Run a program to its end, and return its exit code. Ctrl-C is the program's to handle."""
    env = {
        "PYTHONUTF8": "1",
        **os.environ,
        "JUPYTER_PREFER_ENV_PATH": "1",
        "NO_MKDOCS_2_WARNING": "1",
    }
    env["PATH"] = os.pathsep.join([str(Path(command[0]).parent), env.get("PATH", "")])
    output = subprocess.DEVNULL if quiet else None
    child = subprocess.Popen(command, cwd=ROOT, env=env, stdout=output, stderr=output)
    previous = signal.signal(signal.SIGTERM, lambda *_: child.terminate())
    interrupted = False
    while child.returncode is None:
        try:
            child.wait()
        except KeyboardInterrupt:
            interrupted = True
    signal.signal(signal.SIGTERM, previous)
    if child.returncode and (
        interrupted or child.returncode in (-signal.SIGTERM, 128 + signal.SIGTERM)
    ):
        sys.exit(130)
    return child.returncode


def venv_works() -> bool:
    return (
        PYTHON.exists()
        and run(
            PYTHON, "-c", "import sys; sys.exit(sys.version_info < (3, 11))", quiet=True
        )
        == 0
    )


def fingerprint(unpinned: bool) -> str:
    """Changes when the dependencies do, or when the folder moves."""
    texts = [
        (ROOT / name).read_text(encoding="utf-8") for name in (LOCK, "pyproject.toml")
    ]
    return hashlib.sha256(
        json.dumps([str(ROOT), unpinned, *texts]).encode()
    ).hexdigest()


def read_stamp() -> dict:
    try:
        return json.loads(STAMP.read_text(encoding="utf-8"))
    except (OSError, ValueError):
        return {}


def set_up(extras: set[str], offline: bool = False, unpinned: bool = False) -> None:
    """Install unless the stamp says that it is done. The stamp is written last, so a broken install starts again."""
    works = venv_works()
    stamp = read_stamp() if works else {}
    if stamp.get("fingerprint") == fingerprint(unpinned) and extras <= set(
        stamp["extras"]
    ):
        return
    if offline and not any((ROOT / WHEELS).glob("*.whl")):
        sys.exit(
            f"--offline needs wheels in {ROOT / WHEELS}. Make them with `python start.py bundle` while online."
        )
    print(f"Setting up in {VENV}. This happens once.", flush=True)
    STAMP.unlink(missing_ok=True)
    create: list[str | Path] = (
        [PYTHON, "-m", "ensurepip"]
        if works
        else [sys.executable, "-m", "venv", "--clear", VENV]
    )
    if run(*create, quiet=works):
        sys.exit(
            "Python could not make .venv. On Debian or Ubuntu, run `sudo apt install python3-venv` first."
        )
    extras = extras | set(stamp.get("extras", []))
    # After an interruption or a move, a package can look installed and not work.
    install(extras, offline, unpinned, afresh=works and stamp.get("root") != str(ROOT))
    finish()
    stamp = {
        "fingerprint": fingerprint(unpinned),
        "extras": sorted(extras),
        "root": str(ROOT),
    }
    STAMP.write_text(json.dumps(stamp), encoding="utf-8")


def install(extras: set[str], offline: bool, unpinned: bool, afresh: bool) -> None:
    """Install with uv, which is several times quicker, or else with pip, which knows the user's mirror and proxy."""
    options = ["--upgrade"] if unpinned else ["--constraint", LOCK]
    options += ["--no-index", "--find-links", WHEELS] if offline else []
    pip: list[str | Path] = [
        PYTHON,
        "-m",
        "pip",
        "install",
        "--disable-pip-version-check",
        *options,
    ]
    pip += ["--ignore-installed"] if afresh else []
    uv: list[str | Path] = [PYTHON, "-m", "uv", "pip", "install", *options]
    uv += (["--reinstall"] if afresh else []) + (
        [] if unpinned else ["--build-constraints", LOCK]
    )
    uv += [
        "--compile-bytecode"
    ]  # or the first lesson would wait for it, and every lesson where it cannot be saved
    course = ["--editable", f".[{','.join(sorted(extras))}]"]
    if run(*pip, "--quiet", "uv") or (run(*uv, *course) and run(*pip, *course)):
        if offline:
            version = "{}.{}".format(*sys.version_info)
            sys.exit(
                f"{WHEELS}/ lacks a package (see above). It needs a bundle for this system and Python {version}."
            )
        sys.exit(
            "The install failed (see above). Check the connection and run this again, or see docs/setup.md."
        )


def finish() -> None:
    # The installer wrote ROOT in UTF-8, which Python 3.11 reads in the locale's encoding. A relative path is ASCII.
    for link in VENV.glob("[Ll]ib/**/site-packages/*react_course.pth"):
        link.write_text(os.path.relpath(ROOT, link.parent) + "\n", encoding="ascii")
    overrides = VENV / "share/jupyter/lab/settings/overrides.json"
    overrides.parent.mkdir(parents=True, exist_ok=True)
    overrides.write_text(json.dumps(LAB_SETTINGS), encoding="utf-8")
    if lessons():  # JupyterLab strips the styles from the outputs of a notebook that it does not trust
        run(
            PYTHON,
            "-c",
            "from nbformat.sign import TrustNotebookApp as App; App.launch_instance()",
            *lessons(),
            quiet=True,
        )


def lessons() -> list[str]:
    return sorted(
        f"notebooks/{path.name}" for path in ROOT.glob("notebooks/[0-9][0-9]_*.ipynb")
    )


def lock(python: Path, arguments: list[str]) -> int:
    options = [
        "--universal",
        "--all-extras",
        "--group",
        "setup",
        "--python-version",
        "3.11",
        "--quiet",
    ]
    options += [
        "--no-annotate",
        "--custom-compile-command",
        "python start.py lock",
        "--output-file",
        LOCK,
    ]
    return run(
        python, "-m", "uv", "pip", "compile", "pyproject.toml", *options, *arguments
    )


def parse(argv: list[str]) -> tuple[argparse.Namespace, str, list[str]]:
    """Our options, the command, and the arguments that are passed on to it."""
    parser = argparse.ArgumentParser(
        usage="python start.py [COMMAND] [options] [further arguments]",
        description=__doc__,
        epilog="commands:\n"
        + "\n".join(f"  {name:9}{text}" for name, text in COMMANDS.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
        add_help=not COMMANDS.keys() & argv,
    )
    parser.add_argument(
        "--offline",
        action="store_true",
        help=f"install from {WHEELS}/, with no network",
    )
    parser.add_argument(
        "--current-env",
        action="store_true",
        help="use this Python as it is (conda); make no .venv",
    )
    parser.add_argument(
        "--extra",
        action="append",
        default=[],
        choices=["dev", "hub"],
        help="install these tools too",
    )
    parser.add_argument(
        "--unpinned",
        action="store_true",
        help=f"install the newest versions, not those in {LOCK}",
    )
    options, rest = parser.parse_known_args(argv)
    command = rest.pop(0) if rest and not rest[0].startswith("-") else "lab"
    if command not in COMMANDS:
        parser.error(
            f"{command!r} is not a command. Choose from: {', '.join(COMMANDS)}"
        )
    return options, command, rest


def main(argv: list[str]) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036  (this file is the first thing that an old Python meets)
        sys.exit(
            f"The course needs Python 3.11 or later, and this is {sys.version.split()[0]}. See docs/setup.md."
        )
    options, command, rest = parse(argv)
    python = Path(sys.executable) if options.current_env else PYTHON
    # `lock` must work while the lock file and pyproject.toml disagree, when an install would fail.
    if not options.current_env and not (command == "lock" and read_stamp()):
        extras = {"test", *options.extra, *(["dev"] if command == "site" else [])}
        set_up(extras, options.offline, options.unpinned)
    if command == "lab":
        from course_cli.lab_arguments import lab_arguments

        print(
            "Starting JupyterLab. If no browser opens, use the address below. Ctrl-C stops it.",
            flush=True,
        )
        return run(
            python,
            "-m",
            "jupyterlab",
            *lab_arguments(min(lessons(), default="")),
            *rest,
        )
    if command == "site":
        return run(python, "-m", "mkdocs", "build", "--strict", *rest)
    if command == "lock":
        return lock(python, rest)
    return (
        run(python, f"scripts/{SCRIPTS[command]}", *rest) if command in SCRIPTS else 0
    )


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
