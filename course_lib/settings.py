"""Settings come from the environment, then from the nearest `.env` file."""

import io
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


def decode(data: bytes, labelled: bool = False) -> str:
    """Text as Excel, Notepad or PowerShell saved it, with plain newlines.

    Rare encodings are easily taken for common ones, so they count only in a file that
    is `labelled` with its own. Binary data raises a `UnicodeError`.
    """
    import chardet

    eras = chardet.EncodingEra
    encoding = chardet.detect(
        data,
        encoding_era=eras.ALL if labelled else eras.MODERN_WEB,
        prefer_superset=True,
        max_bytes=len(data) + 1,
    )["encoding"]
    if not encoding:
        raise UnicodeError("it is not text")
    return io.TextIOWrapper(io.BytesIO(data), encoding).read()


def dotenv() -> dict[str, str]:
    """The nearest `.env`, read afresh so that an edit needs no kernel restart."""
    if not (path := find_dotenv(usecwd=True)):
        return {}
    try:
        values = dotenv_values(stream=io.StringIO(decode(Path(path).read_bytes())))
    except OSError as error:
        raise CourseError(f"Cannot read {path}: {error.strerror}.") from None
    except UnicodeError:
        raise CourseError(f"{path} is not text. Save it again as UTF-8.") from None
    return {name.upper(): value for name, value in values.items() if value}


def setting(name: str) -> str | None:
    return (os.environ.get(name) or dotenv().get(name, "")).strip() or None


def cache_dir() -> Path:
    """Where the learner's own model calls, downloads and evaluations are kept."""
    return Path(setting("COURSE_CACHE") or user_cache_path("react-course")).expanduser()


def checked_key(key: str, name: str) -> str:
    """Refuse a badly pasted key here, since an HTTP client's error would quote it."""
    if not re.fullmatch(r"[!-~]+", key := key.strip()):
        raise CourseError(
            f"{name} holds a character that no key has. Copy the key again."
        )
    return key
