"""Build the sandbox, once, from installed packages. Nothing is downloaded.

`python -m course_lib.tools.sandbox.build` does it ahead of the first call.
"""

import hashlib
import os
import platform
import shutil
import subprocess
import sys
import tempfile
from importlib.metadata import version
from pathlib import Path

from filelock import FileLock

from course_lib.settings import CourseError, cache_dir

GUEST = Path(__file__).with_name("guest.py")
WORKER = Path(__file__).with_name("worker.py")
INTERFACE = """
package course:sandbox;
world sandbox { export run: func(code: string, limit: u32) -> string; }
"""
COMPONENTIZE = "import componentize_py; componentize_py.script()"


def interpreter() -> Path:
    """The sandbox's CPython, as machine code for this computer."""
    name = f"python-{_fingerprint()}.cwasm"
    # Like a .pyc file, it belongs with the packages that it was made from.
    shared = Path(sys.prefix, "share", "react-course", name)
    if shared.exists():
        return shared
    writable = sys.prefix != sys.base_prefix and os.access(sys.prefix, os.W_OK)
    path = shared if writable else cache_dir() / "sandbox" / name
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(path.with_suffix(".lock")):
            if not path.exists():
                _build(path)
    except OSError as error:
        raise CourseError(
            f"Cannot build the Python sandbox in {path.parent}: {error.strerror}."
        ) from None
    return path


def _fingerprint() -> str:
    parts = [
        version("componentize-py"),
        version("wasmtime"),
        platform.machine(),
        GUEST.read_text(encoding="utf-8"),
        WORKER.read_text(encoding="utf-8"),
    ]
    return hashlib.sha256("\n".join(parts).encode()).hexdigest()[:12]


def _build(path: Path) -> None:
    with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
        folder = Path(scratch).resolve()
        shutil.copy(GUEST, folder)
        (folder / "sandbox.wit").write_text(INTERFACE, encoding="utf-8")
        # An empty environment, so that componentize-py takes in none of our packages.
        (folder / "site-packages").mkdir()
        options = "-d sandbox.wit -w sandbox componentize guest -o python.wasm"
        _python(folder, "-c", COMPONENTIZE, *options.split())
        _python(folder, str(WORKER), "compile", "python.wasm", "python.cwasm")
        (folder / "python.cwasm").replace(path)


def _python(folder: Path, *arguments: str) -> None:
    done = subprocess.run(
        [sys.executable, "-P", *arguments],
        cwd=folder,
        env=os.environ | {"VIRTUAL_ENV": str(folder)},
        capture_output=True,
        encoding="utf-8",
        errors="replace",
    )
    if done.returncode:
        raise CourseError(f"Cannot build the Python sandbox: {done.stderr[-500:]}")


if __name__ == "__main__":
    interpreter()
