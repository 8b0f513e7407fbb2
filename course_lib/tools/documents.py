"""Search a folder of the learner's files, in short passages that name their file."""

import os
import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path

from langchain_core.tools import BaseTool, StructuredTool

from course_lib.settings import CourseError
from course_lib.tools.passages import Passage, passages
from course_lib.tools.readers import read_blocks

RESULTS = 3
MAX_FILE_MB = 50  # one file on disk
MAX_TEXT_MB = 200  # all the text
LINK = "it is a link, which could lead outside the folder"
SECRET = r"(secrets?|credentials?|passwords?|token|api.?keys?)"
SECRET_NAME = re.compile(
    rf"""  (.*\.)? env | .* \.(pem|key|ppk|tfvars|tfstate)
         | {SECRET} (\.(txt|csv|py))?
         | (.*[._-])? {SECRET} ([._-].*)? \.(json|ya?ml|toml|ini|cfg|conf)
    """,
    re.VERBOSE | re.IGNORECASE,
)
PRIVATE_KEY = re.compile(r"PRIVATE KEY( BLOCK)?-----(\s|\\n)*[\w+/]{40}")


class Documents:
    """`.search` is the tool. `.files` lists what was read, and `.skipped` the rest."""

    def __init__(self, folder: str | Path) -> None:
        self.folder = Path(folder).expanduser().resolve()
        if not self.folder.is_dir():
            raise CourseError(
                f"{folder} is not a folder. Give the folder that holds your documents."
            )
        is_sample = self.folder.parts[-2:] == ("notebooks", "sample_docs")
        if os.environ.get("COURSE_RECORD") and not is_sample:
            raise CourseError(
                f"The course is being recorded, and {folder} must not end up in its "
                "recordings."
            )
        self.files: list[str] = []
        self.skipped: dict[str, str] = {}
        self._passages = list(self._read_all())
        if not self._passages:
            skips = [f" Skipped {name}: {why}." for name, why in self.skipped.items()]
            raise CourseError(f"{folder} has no readable file.{''.join(skips[:5])}")

        from course_lib.tools.keywords import Index  # slow to import

        # Built now, outside a tool call's time limit.
        self._index = Index(_searched(*found) for found in self._passages)
        self.search: BaseTool = StructuredTool.from_function(
            self._search,
            name="search",
            description="Search the user's documents, given a few keywords.",
            metadata={"aids": "reading", "read_only": True},
        )

    def _search(self, query: str) -> str:
        best = self._index.best(query, RESULTS)
        found = [_shown(*self._passages[place]) for place in best]
        return "\n\n".join(found) or "No passage has those words. Try other keywords."

    def _read_all(self) -> Iterator[tuple[str, Passage]]:
        size = 0
        for path in self._walk():
            name = self._name(path)
            try:
                found = _read(path)
            except Exception as error:  # one bad file must not stop the rest
                self.skipped[name] = _reason(error)
                continue
            size += sum(len(passage.text) for passage in found)
            if size > MAX_TEXT_MB * 10**6:
                raise CourseError(
                    f"{self.folder} holds more than {MAX_TEXT_MB} MB of text. "
                    "Choose a smaller folder."
                )
            self.files.append(name)
            yield from ((name, passage) for passage in found)

    def _name(self, path: str | Path) -> str:
        name = Path(path).relative_to(self.folder).as_posix()
        return "".join(c if c.isprintable() else "?" for c in name)

    def _walk(self) -> Iterator[Path]:
        """Visible files, in the same order on every platform."""

        def skip(error: OSError) -> None:
            self.skipped[self._name(error.filename)] = _reason(error)

        for parent, folders, files in os.walk(self.folder, onerror=skip):
            visible = sorted(name for name in folders if not name.startswith("."))
            folders.clear()
            for name in visible:
                if reason := _why_not_enter(Path(parent, name)):
                    self.skipped[self._name(Path(parent, name))] = reason
                else:
                    folders.append(name)
            for name in sorted(files):
                if not name.startswith((".", "~$")):
                    yield Path(parent, name)


def _why_not_enter(folder: Path) -> str | None:
    if folder.resolve() != folder:  # true of Windows' junctions too
        return LINK
    is_environment = os.path.exists(folder / "pyvenv.cfg")
    if is_environment or folder.name in ("node_modules", "__pycache__"):
        return "it holds installed or compiled code"
    return None


def _read(path: Path) -> list[Passage]:
    if path.is_symlink():
        raise CourseError(LINK)
    if not path.is_file():
        raise CourseError("it is not an ordinary file")
    if SECRET_NAME.fullmatch(path.name):
        raise CourseError("its name suggests secrets; rename it to have it read")
    if path.stat().st_size > MAX_FILE_MB * 10**6:
        raise CourseError(f"it is larger than {MAX_FILE_MB} MB")
    found = list(passages(read_blocks(path)))
    if not found:
        raise CourseError("it holds no text (a scan needs OCR first)")
    if PRIVATE_KEY.search(" ".join(passage.text for passage in found)):
        raise CourseError("it holds a private key")
    return found


def _reason(error: Exception) -> str:
    if isinstance(error, UnicodeError):
        return "it is neither text nor a kind of document that can be read"
    if isinstance(error, OSError) and error.strerror:
        return error.strerror.lower()
    if isinstance(error, CourseError):
        return str(error)
    return "it is damaged or locked with a password"


def _searched(name: str, passage: Passage) -> str:
    """The nearest heading counts twice. A page's number does not count."""
    subjects = [heading.text for heading in passage.headings if heading.level]
    return " ".join([name, *subjects, *subjects[-1:], passage.text])


def _shown(name: str, passage: Passage) -> str:
    place = " > ".join(heading.text for heading in passage.headings)
    source = f"{name}, {place}" if place else name
    return f"[{unicodedata.normalize('NFC', source)}] {passage.text}"
