"""What git knows of a checkout whose lessons were worked in, in place. Reads only."""

import subprocess
from collections.abc import Iterator
from pathlib import Path

from course_cli.desk.cells import has_answers, lessons_in, parse


def git(folder: Path, *arguments: str) -> bytes:
    """What git prints: nothing if there is no git, no repository or no such file."""
    if not (folder.parent / ".git").exists():
        return b""
    try:
        done = subprocess.run(["git", *arguments], cwd=folder, capture_output=True)
    except FileNotFoundError:
        return b""
    return b"" if done.returncode else done.stdout


def versions(lesson: Path) -> Iterator[bytes]:
    """The file, then its last commit, then what a pull that is under way brings."""
    yield lesson.read_bytes()
    for commit in ("HEAD", "MERGE_HEAD"):
        yield git(lesson.parent, "show", f"{commit}:./{lesson.name}")


def without_answers(lesson: Path) -> bytes:
    """The lesson as the course has it, even if the file holds answers or a conflict."""
    readable = []
    for content in versions(lesson):
        if notebook := parse(content):
            if not has_answers(notebook):
                return content
            readable.append(content)
    return readable[0] if readable else lesson.read_bytes()


def work_in_place(folder: Path) -> Iterator[tuple[str, bytes]]:
    """Each file of the lessons' folder that holds a learner's work, newest first."""
    for lesson in lessons_in(folder):
        shipped = without_answers(lesson)
        for content in versions(lesson):
            if content == shipped:
                break
            if parse(content):
                yield lesson.name, content
    for stash in git(folder, "stash", "list", "--format=%H").decode().split():
        options = ["--name-only", "--relative", "--diff-filter=AM", "-z"]
        changed = git(folder, "diff", *options, f"{stash}^", stash)
        for name in filter(None, changed.decode().split("\0")):
            yield name, git(folder, "show", f"{stash}:./{name}")
