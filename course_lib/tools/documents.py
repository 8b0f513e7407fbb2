"""Search a folder of the learner's own files, in short passages that name their file."""

import os
import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path

from langchain_core.tools import BaseTool, StructuredTool

from course_lib.settings import CourseError
from course_lib.tools.pages import Pages, sentences
from course_lib.tools.readers import READERS, Sections

RESULTS, PASSAGE_WORDS, PASSAGE_CHARACTERS = 3, 80, 1000
MAX_FILE_MB, MAX_TEXT_MB = 50, 200  # one file on disk; all the text


class Documents:
    """`.search` is the tool, `.files` lists what was read, and `.skipped` says why each other file was not."""

    def __init__(self, folder: str | Path) -> None:
        self.folder = Path(folder).expanduser().resolve()
        if not self.folder.is_dir():
            raise CourseError(
                f"{folder} is not a folder. Give the folder that holds your documents."
            )
        if os.environ.get("COURSE_RECORD") and self.folder.parts[-2:] != (
            "notebooks",
            "sample_docs",
        ):
            raise CourseError(
                f"The course is being recorded, and {folder} must not end up in its recordings."
            )
        self.files: list[str] = []
        self.skipped: dict[str, str] = {}
        passages: dict[str, str] = {}
        size = 0
        for path in self._walk():
            name = self._name(path)
            try:
                found = [
                    (place, part)
                    for place, text in self._read(path)
                    for part in _passages(text)
                ]
                if not found:
                    raise CourseError("it holds no text (a scan needs OCR first)")
            except Exception as error:  # each reader has its own errors, and one bad file must not stop the rest
                self.skipped[name] = _reason(error)
                continue
            if (
                size := size + sum(len(text) for _, text in found)
            ) > MAX_TEXT_MB * 10**6:
                raise CourseError(
                    f"{folder} holds more than {MAX_TEXT_MB} MB of text. Choose a smaller folder."
                )
            self.files.append(name)
            for place, text in found:  # the number only keeps the titles apart
                label = f"{name}, {' '.join(place.split())[:80]}" if place else name
                passages[unicodedata.normalize("NFC", f"{label} #_{len(passages)}")] = (
                    text
                )
        if not passages:
            reasons = "".join(
                f" Skipped {name}: {reason}."
                for name, reason in list(self.skipped.items())[:5]
            )
            raise CourseError(
                f"{folder} has no readable Markdown, text, HTML, PDF or Word file.{reasons}"
            )
        self._pages = Pages(passages)
        self._pages.ranked(
            "index"
        )  # builds the index now, outside a tool call's time limit
        self.search: BaseTool = StructuredTool.from_function(
            self._search,
            name="search",
            description="Search the user's documents, given a few keywords.",
        )

    def _search(self, query: str) -> str:
        titles = self._pages.ranked(unicodedata.normalize("NFC", query), RESULTS)
        found = [
            f"[{title.rpartition(' #')[0]}] {self._pages[title]}" for title in titles
        ]
        return "\n\n".join(found) or "No passage has those words. Try other keywords."

    def _name(self, path: str | Path) -> str:
        return "".join(
            c if c.isprintable() else "?"
            for c in Path(path).relative_to(self.folder).as_posix()
        )

    def _walk(self) -> Iterator[Path]:
        """Visible files and links, in the same order on every platform. No link to a folder is entered."""

        def skip(error: OSError) -> None:
            self.skipped[self._name(error.filename)] = _reason(error)

        for parent, folders, files in os.walk(self.folder, onerror=skip):
            folders[:] = sorted(name for name in folders if not name.startswith("."))
            links = [
                name
                for name in folders
                if Path(parent, name).resolve() != Path(parent, name)
            ]
            folders[:] = [name for name in folders if name not in links]
            yield from (
                Path(parent, name)
                for name in sorted(files + links)
                if not name.startswith((".", "~$"))
            )

    def _read(self, path: Path) -> Sections:
        if (
            path.is_symlink() or path.is_dir()
        ):  # the only folders that come here are links, such as Windows' junctions
            raise CourseError("it is a link, which could lead outside the folder")
        if path.suffix.lower() not in READERS or not path.is_file():
            raise CourseError("it is not a Markdown, text, HTML, PDF or .docx file")
        if path.stat().st_size > MAX_FILE_MB * 10**6:
            raise CourseError(f"it is larger than {MAX_FILE_MB} MB")
        return READERS[path.suffix.lower()](path)


def _reason(error: Exception) -> str:
    if isinstance(error, UnicodeError):
        return "it is not UTF-8 text; save it again as UTF-8"
    if isinstance(error, OSError) and error.strerror:
        return error.strerror.lower()
    return (
        str(error)
        if isinstance(error, CourseError)
        else "it is damaged or locked with a password"
    )


def _passages(text: str) -> Iterator[str]:
    """Whole sentences, packed into short passages. Only a sentence too long for a passage is cut."""
    if "\0" in text:  # binary data, or UTF-16 without its mark
        raise UnicodeError
    words: list[str] = []
    for paragraph in re.split(
        r"\n[ \t]*\n|\n(?=[ \t]*[-*|])", unicodedata.normalize("NFC", text)
    ):
        for sentence in map(str.split, sentences(paragraph)):
            for start in range(0, len(sentence), PASSAGE_WORDS):
                piece = sentence[start : start + PASSAGE_WORDS]
                if len(words) + len(piece) > PASSAGE_WORDS:
                    yield from _bounded(words)
                    words = []
                words += piece
    yield from _bounded(words)


def _bounded(words: list[str]) -> list[str]:
    text = " ".join(words)
    return [
        text[start : start + PASSAGE_CHARACTERS]
        for start in range(0, len(text), PASSAGE_CHARACTERS)
    ]
