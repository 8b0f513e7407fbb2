"""The environment in which lessons are checked and recorded, whatever the user has set."""

import os
import re
from pathlib import Path

from dotenv import dotenv_values

ROOT = Path(__file__).resolve().parent.parent
PERSONAL = re.compile(
    r"\w+_API_KEY|\w+_BASE_URL|LANG(SMITH|CHAIN)_\w+|COURSE_(MODEL|RECORD|USED)"
)


def lessons() -> list[Path]:
    return sorted(ROOT.glob("notebooks/*.ipynb"))


def isolated(root: Path = ROOT, **settings: str) -> dict[str, str]:
    """This process's environment without keys, tracing or a choice of model, and with `settings`."""
    env = {
        name: value
        for name, value in os.environ.items()
        if not PERSONAL.fullmatch(name)
    }
    for folder in (root / "notebooks", root, *root.parents):
        if os.access(folder / ".env", os.R_OK):
            with open(folder / ".env", encoding="utf-8-sig", errors="replace") as file:
                names = map(str.upper, dotenv_values(stream=file))
            # A space outranks the value in .env, and reads as unset.
            env |= dict.fromkeys(filter(PERSONAL.fullmatch, names), " ")
    env.pop("MPLBACKEND", None)  # a kernel then draws its plots inline
    return env | {"PYTHONUTF8": "1"} | settings
