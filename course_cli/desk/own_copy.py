"""Making a learner's copy, and bringing it up to date without losing their work."""

import hashlib
import json
import os
import tempfile
import time
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from course_cli.desk.answers import Work
from course_cli.desk.cells import (
    LESSON,
    exercises_of,
    lessons_in,
    parse,
    serialise,
)
from course_lib.settings import CourseError

RECORD = ".course/record.json"
EARLIER = "earlier"
# The first release kept no record. These are the digests of the samples that it copied.
FIRST_RELEASE = {
    "agent.py": "2bdc155653fcf910",
    "sample_docs/handbook.md": "c2a49de41ad3641c",
    "sample_docs/machines.html": "1676a0da08597179",
    "sample_docs/minutes.txt": "f5029baedfb17d35",
    "sample_docs/stewards.md": "144c3c96e926de7e",
    "sample_questions.csv": "63c766a6fe5ee851",
}


@dataclass
class Report:
    folder: Path
    copied: list[Path] = field(default_factory=list)  # were not there before
    kept: list[Path] = field(default_factory=list)  # were left as they were
    updated: list[Path] = field(default_factory=list)
    outdated: list[Path] = field(default_factory=list)  # kept, though ours is newer
    unreadable: list[Path] = field(default_factory=list)  # lessons, now in `earlier`
    answers: list[str] = field(default_factory=list)  # the exercises carried over
    earlier: Path | None = None  # where the old files are, whole


def digest(content: bytes) -> str:
    return hashlib.sha256(content.replace(b"\r\n", b"\n")).hexdigest()[:16]


def write(path: Path, content: bytes) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
    return path


class OwnCopy:
    """The record says what each file was made from, and what work was brought in."""

    def __init__(self, folder: Path, edition: dict[str, bytes]) -> None:
        self.folder = folder
        self.edition = edition
        self.report = Report(folder)
        self.made_from: dict[str, str] = dict(FIRST_RELEASE)
        self.brought_in: list[str] = []
        if (folder / RECORD).exists():
            self.read_record()

    def read_record(self) -> None:
        path = self.folder / RECORD
        try:
            record = json.loads(path.read_bytes())
            self.made_from = dict(record["made_from"])
            self.brought_in = list(record["brought_in"])
        except (ValueError, KeyError, TypeError):
            raise CourseError(
                f"{path} is damaged. Delete it and try again: your work is not in it."
            ) from None

    def refresh(self, elsewhere: Iterable[tuple[str, bytes]] = ()) -> Report:
        """`elsewhere` holds files that were worked in outside this copy, by name."""
        self.refresh_lessons(self.not_yet_brought_in(elsewhere))
        for name in self.edition:
            if not LESSON.fullmatch(name):
                self.refresh_file(name)
        record = {
            "format": 1,
            "made_from": self.made_from,
            "brought_in": self.brought_in,
        }
        content = json.dumps(record, indent=1).encode()
        self.draft(RECORD, content).replace(self.folder / RECORD)
        return self.report

    def not_yet_brought_in(
        self, files: Iterable[tuple[str, bytes]]
    ) -> list[tuple[str, bytes]]:
        new = []
        for name, content in files:
            if digest(content) not in self.brought_in:
                self.brought_in.append(digest(content))
                new.append((name, content))
        return new

    def is_current(self, name: str) -> bool:
        return self.made_from.get(name) == digest(self.edition.get(name, b""))

    def is_untouched(self, name: str) -> bool:
        content = digest((self.folder / name).read_bytes())
        ours = digest(self.edition.get(name, b""))
        return content in (self.made_from.get(name), ours)

    def refresh_file(self, name: str) -> None:
        """A sample or a page that the learner has changed stays theirs."""
        path = self.folder / name
        if not os.path.lexists(path):
            self.put(name, self.draft(name, self.edition[name]))
        elif self.is_current(name):
            self.report.kept.append(path)
        elif path.is_file() and self.is_untouched(name):
            self.put(name, self.draft(name, self.edition[name]))
        else:
            self.report.kept.append(path)
            self.report.outdated.append(path)
            self.made_from[name] = digest(self.edition[name])

    def refresh_lessons(self, elsewhere: list[tuple[str, bytes]]) -> None:
        fresh = {
            name: notebook
            for name, content in self.edition.items()
            if LESSON.fullmatch(name) and (notebook := parse(content))
        }
        home = {e: name for name in fresh for e in exercises_of(fresh[name])}
        old = {
            path.name: path.read_bytes()
            for path in lessons_in(self.folder)
            if path.name in fresh or path.name in self.made_from
        }
        # A lesson that is up to date is left alone, unless work arrives for it.
        outdated = [(name, old[name]) for name in old if not self.is_current(name)]
        receiving = Work(home, outdated + elsewhere).lessons()
        settled = set(filter(self.is_current, old)) - receiving
        replaced = [(name, old[name]) for name in old if name not in settled]
        work = Work(home, replaced + elsewhere)

        # Every old file is safe before the first one is replaced.
        worked_in = [file for file in replaced if not self.is_untouched(file[0])]
        for name, content in worked_in + elsewhere:
            self.set_aside(name, content)
        # Drafts come first too: a disk that fills up must not leave an answer gone from
        # its old lesson, and not yet in its new one.
        drafts = {}
        for name, notebook in fresh.items():
            if name in settled:
                self.report.kept.append(self.folder / name)
            else:
                work.put_into(name, notebook)
                drafts[name] = self.draft(name, serialise(notebook))
        for name, draft in drafts.items():
            self.put(name, draft)
        for name in old.keys() - fresh.keys():
            (self.folder / name).unlink()
        self.report.answers = list(work.answers)

    def set_aside(self, name: str, content: bytes) -> None:
        if self.report.earlier is None:
            parent = self.folder / EARLIER
            parent.mkdir(parents=True, exist_ok=True)
            today = time.strftime("%Y-%m-%d-")
            self.report.earlier = Path(tempfile.mkdtemp(prefix=today, dir=parent))
        path = self.report.earlier / name
        while path.exists():
            path = path.with_stem(f"{path.stem}-older")
        write(path, content)
        if LESSON.fullmatch(name) and not parse(content):
            self.report.unreadable.append(path)

    def draft(self, name: str, content: bytes) -> Path:
        """Files are written whole, then renamed: half of one would pass for an edit."""
        path = self.folder / name
        return write(path.with_name(f".{path.name}.part"), content)

    def put(self, name: str, draft: Path) -> None:
        path = self.folder / name
        if not path.exists():
            self.report.copied.append(path)
        elif path.read_bytes() == draft.read_bytes():
            self.report.kept.append(path)
        else:
            self.report.updated.append(path)
        draft.replace(path)
        self.made_from[name] = digest(self.edition[name])
