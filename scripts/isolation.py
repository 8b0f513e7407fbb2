"""The environment in which lessons are checked and recorded, whatever the user's is."""

import io
import os
import re
import subprocess
import sys
from pathlib import Path

from dotenv import dotenv_values

from course_lib.settings import decode

ROOT = Path(__file__).resolve().parent.parent
PERSONAL = re.compile(
    r"\w+_API_KEY|\w+_BASE_URL|LANG(SMITH|CHAIN)_\w+|COURSE_(MODEL|RECORD|USED|ENGINE_PORT)"
)


def lessons() -> list[Path]:
    return sorted(ROOT.glob("notebooks/*.ipynb"))


def build_sandbox() -> None:
    """The Python tool's first call would do it, but could time out under load."""
    subprocess.check_call([sys.executable, "-m", "course_lib.tools.sandbox.build"])


def isolated(root: Path = ROOT, **settings: str) -> dict[str, str]:
    """This environment with `settings`, and no keys, tracing or choice of model."""
    env = {
        name: value
        for name, value in os.environ.items()
        if not PERSONAL.fullmatch(name)
    }
    for folder in (root / "notebooks", root, *root.parents):
        if os.access(folder / ".env", os.R_OK):
            text = io.StringIO(decode((folder / ".env").read_bytes()))
            names = map(str.upper, dotenv_values(stream=text))
            # A space outranks the value in .env, and reads as unset.
            env |= dict.fromkeys(filter(PERSONAL.fullmatch, names), " ")
    env.pop("MPLBACKEND", None)  # a kernel then draws its plots inline
    return env | {"PYTHONUTF8": "1"} | settings
