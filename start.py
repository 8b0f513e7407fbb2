"""Set the course up in .venv, and open your copy of the lessons in JupyterLab.

Needs Python 3.11 or later, and nothing else.
"""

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
    "lab": "open your copy of the lessons (the default; see lab --help)",
    "progress": "show which exercises you have solved, and what is next",
    "test": "run the tests, and every lesson under nbval; arguments go to pytest",
    "bundle": "gather the wheels that --offline installs from (see bundle --help)",
    "site": "build the lessons, docs and slides as a static site in site/",
    "pictures": "photograph the lessons' widgets, for the site and the slides",
    "record": "fill missing recordings, and refresh outputs (see record --help)",
    "lock": f"bring {LOCK} into line with pyproject.toml; --upgrade moves every pin",
    "install": "set up, and do nothing more",
}
PROGRAMS = {
    "lab": ["-m", "course_cli", "lab"],
    "progress": ["-m", "course_cli", "progress"],
    "test": ["scripts/run_tests.py"],
    "bundle": ["scripts/bundle.py"],
    "site": ["-m", "mkdocs", "build", "--strict"],
    "pictures": ["scripts/widget_pictures.py"],
    "record": ["scripts/record.py"],
    "lock": [
        *("-m", "uv", "pip", "compile", "pyproject.toml"),
        *("--universal", "--all-extras", "--group=setup", "--python-version=3.11"),
        *("--quiet", "--no-annotate", f"--output-file={LOCK}"),
        "--custom-compile-command=python start.py lock",
    ],
}
NEED_DEV = ("site", "pictures")


def run(*command: str | Path, quiet: bool = False) -> int:
    """Run a program, and return its exit code. Ctrl-C is the program's to handle."""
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
    terminated = child.returncode in (-signal.SIGTERM, 128 + signal.SIGTERM)
    if child.returncode and (interrupted or terminated):
        sys.exit(130)
    return child.returncode


def venv_works() -> bool:
    probe = "import sys; sys.exit(sys.version_info < (3, 11))"
    return PYTHON.exists() and run(PYTHON, "-c", probe, quiet=True) == 0


def fingerprint(unpinned: bool) -> str:
    """Changes when the dependencies do, or when the folder moves."""
    files = (ROOT / LOCK, ROOT / "pyproject.toml")
    texts = [path.read_text(encoding="utf-8") for path in files]
    state = json.dumps([str(ROOT), unpinned, *texts])
    return hashlib.sha256(state.encode()).hexdigest()


def read_stamp() -> dict:
    try:
        return json.loads(STAMP.read_text(encoding="utf-8"))
    except (OSError, ValueError):
        return {}


def set_up(extras: set[str], offline: bool = False, unpinned: bool = False) -> None:
    """Install, unless done. The stamp comes last, so a broken install starts again."""
    works = venv_works()
    stamp = read_stamp() if works else {}
    installed = set(stamp.get("extras", []))
    if stamp.get("fingerprint") == fingerprint(unpinned) and extras <= installed:
        return
    if offline and not any((ROOT / WHEELS).glob("*.whl")):
        sys.exit(
            f"--offline needs wheels in {ROOT / WHEELS}. "
            "Make them with `python start.py bundle` while online."
        )
    print(f"Setting up in {VENV}. This happens once.", flush=True)
    STAMP.unlink(missing_ok=True)
    if works:
        failed = run(PYTHON, "-m", "ensurepip", quiet=True)
    else:
        failed = run(sys.executable, "-m", "venv", "--clear", VENV)
    if failed:
        sys.exit(
            "Python could not make .venv. "
            "On Debian or Ubuntu, run `sudo apt install python3-venv` first."
        )
    extras = extras | installed
    # After an interruption or a move, a package can look installed and not work.
    install(extras, offline, unpinned, afresh=works and stamp.get("root") != str(ROOT))
    link_relatively()
    if run(PYTHON, "-m", "course_lib.tools.sandbox.build"):
        print("The Python sandbox is not built. Its first use will try again.")
    stamp = {
        "fingerprint": fingerprint(unpinned),
        "extras": sorted(extras),
        "root": str(ROOT),
    }
    STAMP.write_text(json.dumps(stamp), encoding="utf-8")


def install(extras: set[str], offline: bool, unpinned: bool, afresh: bool) -> None:
    """Install with uv, which is quicker, or else pip, which knows the user's mirror."""
    options = ["--upgrade"] if unpinned else ["--constraint", LOCK]
    if offline:
        options += ["--no-index", "--find-links", WHEELS]
    pip = [str(PYTHON), "-m", "pip", "install", "--disable-pip-version-check", *options]
    # Without bytecode the first lesson would wait, as would all where none is saved.
    uv = [str(PYTHON), "-m", "uv", "pip", "install", "--compile-bytecode", *options]
    if afresh:
        pip.append("--ignore-installed")
        uv.append("--reinstall")
    if not unpinned:
        uv += ["--build-constraints", LOCK]
    course = ["--editable", f".[{','.join(sorted(extras))}]"]
    if run(*pip, "--quiet", "uv") or (run(*uv, *course) and run(*pip, *course)):
        if offline:
            version = "{}.{}".format(*sys.version_info)
            sys.exit(
                f"{WHEELS}/ lacks a package (see above). "
                f"It needs a bundle for this system and Python {version}."
            )
        sys.exit(
            "The install failed (see above). "
            "Check the connection and run this again, or see docs/setup.md."
        )


def link_relatively() -> None:
    """The installer wrote ROOT in UTF-8, which Python 3.11 may read as another code."""
    for link in VENV.glob("[Ll]ib/**/site-packages/*react_course.pth"):
        link.write_text(os.path.relpath(ROOT, link.parent) + "\n", encoding="ascii")


def parse(argv: list[str]) -> tuple[argparse.Namespace, str, list[str]]:
    """Our options, the command, and the arguments that are passed on to it."""
    commands = "\n".join(f"  {name:9}{text}" for name, text in COMMANDS.items())
    parser = argparse.ArgumentParser(
        usage="python start.py [COMMAND] [options] [further arguments]",
        description=__doc__,
        epilog=f"commands:\n{commands}",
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
    # This file is the first thing that an old Python meets.
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit(
            "The course needs Python 3.11 or later, "
            f"and this is {sys.version.split()[0]}. See docs/setup.md."
        )
    options, command, rest = parse(argv)
    python = Path(sys.executable) if options.current_env else PYTHON
    # `lock` must work while it and pyproject.toml disagree, when an install would fail.
    if not options.current_env and not (command == "lock" and read_stamp()):
        extras = {"test", *options.extra}
        if command in NEED_DEV:
            extras.add("dev")
        set_up(extras, options.offline, options.unpinned)
    return 0 if command == "install" else run(python, *PROGRAMS[command], *rest)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
