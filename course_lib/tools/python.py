"""Run a model's Python on real CPython, in a sandbox (see `sandbox/`)."""

import json
import subprocess
import sys

from langchain_core.tools import ToolException, tool

from course_lib.settings import CourseError
from course_lib.tools.sandbox.build import WORKER, interpreter

MAX_SECONDS = 5
MAX_MEGABYTES = 100
MAX_CODE = 100_000  # characters
MAX_OUTPUT = 2000  # characters
DESCRIPTION = (
    "Run Python code and return what it prints. Each call starts afresh. "
    "It can import math, re, json, datetime and the like. "
    "It has no files, network or numpy."
)


@tool(description=DESCRIPTION)
def python(code: str) -> str:
    if len(code) > MAX_CODE:
        raise ToolException(f"The code is too long. Use {MAX_CODE} characters at most.")
    printed, error, message = _run(code)
    # "Index-sized" is CPython's word for a length that no memory could hold.
    if error in ("Limit", "MemoryError") or "index-sized" in message:
        limits = f"{MAX_SECONDS} seconds or {MAX_MEGABYTES} MB"
        raise ToolException(
            f"The code was stopped at its limit of {limits}. Do less work."
        )
    if error:
        raise ToolException(_clip(f"The code failed with {error}: {message}"))
    if not printed.strip() and len(printed) <= MAX_OUTPUT:
        return "The code ran but printed nothing. Use print() to see a value."
    return _clip(printed.removesuffix("\n")).rstrip()


python.metadata = {"read_only": True}


def _run(code: str) -> list[str]:
    """What the code printed, and its error's type and text. The worker times itself."""
    job = {
        "path": str(interpreter()),
        "code": code.encode(errors="replace").decode(),  # no half of a surrogate pair
        "seconds": MAX_SECONDS,
        "megabytes": MAX_MEGABYTES,
        "characters": MAX_OUTPUT + 2,  # enough to tell a last newline from more text
    }
    done = subprocess.run(
        [sys.executable, "-P", str(WORKER), "run"],
        input=json.dumps(job),
        capture_output=True,
        encoding="utf-8",
        errors="replace",
    )
    if done.returncode:
        raise CourseError(
            f"The Python sandbox did not run. Delete {job['path']} to have it built "
            f"again. {done.stderr[-300:]}"
        )
    return json.loads(done.stdout.splitlines()[0])


def _clip(text: str) -> str:
    if len(text) <= MAX_OUTPUT:
        return text
    return f"{text[:MAX_OUTPUT]} [cut at {MAX_OUTPUT} characters]"
