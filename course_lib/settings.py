"""Settings come from the environment, then from the nearest `.env` file."""

import os
import re
from pathlib import Path

from dotenv import dotenv_values, find_dotenv
from platformdirs import user_cache_path


class CourseError(Exception):
    """A problem that the learner can fix. The message names the cause and the fix."""

    def _render_traceback_(self) -> list[str]:
        """Have Jupyter show the message alone: the traceback would only bury it."""
        return [f"{type(self).__name__}: {self}"]


def dotenv() -> dict[str, str]:
    """The nearest `.env`, read afresh so that an edit needs no kernel restart."""
    path = find_dotenv(usecwd=True)
    try:
        values = dotenv_values(path, encoding="utf-8-sig") if path else {}
    except UnicodeDecodeError:
        raise CourseError(
            f"{path} is not UTF-8 text. Save it again with the UTF-8 encoding."
        ) from None
    return {name.upper(): value for name, value in values.items() if value}


def setting(name: str) -> str | None:
    return (os.environ.get(name) or dotenv().get(name, "")).strip() or None


def cache_dir() -> Path:
    """Where the learner's own model calls, downloads and evaluations are kept."""
    return Path(setting("COURSE_CACHE") or user_cache_path("react-course")).expanduser()


def checked_key(key: str, name: str) -> str:
    """Refuse a badly pasted key here, since an HTTP client's complaint would quote it."""
    if not re.fullmatch(r"[!-~]+", key := key.strip()):
        raise CourseError(
            f"{name} holds a character that no key has. Copy the key again."
        )
    return key
