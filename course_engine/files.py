"""Large files: room for them, their hashes, and copying them with a progress bar."""

import hashlib
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from tqdm import tqdm

from course_lib.settings import CourseError


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def progress(label: str, total: int, done: int = 0) -> tqdm:
    return tqdm(
        desc=label[:40],
        total=total,
        initial=done,
        unit="B",
        unit_scale=True,
        mininterval=0.5,
    )


def size_of(folder: Path) -> int:
    return sum(file.stat().st_size for file in folder.glob("*"))


def need_space(folder: Path, needed: int) -> None:
    free = shutil.disk_usage(folder).free
    if free < needed:
        raise CourseError(
            f"{folder} has {free / 1e9:.1f} GB free, "
            f"and {needed / 1e9:.1f} GB is needed."
        )


def pour(reader: IO[bytes], writer: IO[bytes], bar: tqdm) -> None:
    while block := reader.read(1 << 22):
        bar.update(writer.write(block))


@contextmanager
def drafted(target: Path) -> Iterator[IO[bytes]]:
    """A file that takes its name only once all of it is on the disk."""
    draft = target.with_name(f"{target.name}.part")
    try:
        with draft.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        raise CourseError(f"Could not write {target}: {error.strerror}.") from None
    finally:
        draft.unlink(missing_ok=True)


def new_file(path: Path, default_name: str) -> Path:
    """Where an export goes, given a file's name or a folder."""
    target = path / default_name if path.is_dir() else path
    if target.exists():
        raise CourseError(f"Cannot write {target}: it exists.")
    if not target.parent.is_dir():
        raise CourseError(f"Cannot write {target}: there is no such folder.")
    return target
