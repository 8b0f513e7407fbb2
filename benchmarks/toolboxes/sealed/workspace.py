"""Files in memory. Terse docstrings, and errors raised as the system would."""

import posixpath
import re

from langchain_core.tools import BaseTool, tool

from benchmarks.toolboxes import kinds as k
from benchmarks.toolboxes.base import GONE, Box, Data, has
from benchmarks.toolboxes.kinds import call


class Workspace(Box):
    name = "workspace"
    start = {
        "README.md": "# Larkspur\nMaintainer: Odile Farrant\n",
        "config.ini": "port = 8417\ndebug = true\nworkers = 6\n",
        "todo.txt": "renew domain\nupdate logo\n",
        "notes/monday.txt": "Kickoff with Bexley Foods. Budget agreed: 18400.\n",
        "notes/thursday.txt": "The offsite will be at Harrowgate Mill.\n",
        "data/sales.csv": "month,units\njan,137\nfeb,212\nmar,94\n",
        "build/a.tmp": "scratch",
        "build/b.tmp": "scratch",
        "build/report.html": "<h1>Report</h1>",
    }

    def make_tools(self, data: Data) -> list[BaseTool]:
        def clean(path: str) -> str:
            return posixpath.normpath("/" + path.lstrip("/"))[1:]

        def existing(path: str) -> str:
            if clean(path) not in data:
                raise FileNotFoundError(f"No such file: {path!r}")
            return clean(path)

        @tool
        def list_files(directory: str = ".") -> list[str]:
            """List files under a directory, recursively."""
            return [path for path in data if path.startswith(clean(directory))]

        @tool
        def read_file(path: str) -> str:
            """Read a text file."""
            return data[existing(path)]

        @tool
        def write_file(path: str, content: str, append: bool = False) -> str:
            """Write a text file. Overwrites it unless append is true."""
            before = data.get(clean(path), "") if append else ""
            data[clean(path)] = before + content
            return f"Wrote {len(content)} characters to {path}"

        @tool
        def delete_file(path: str) -> str:
            """Delete one file."""
            del data[existing(path)]
            return "OK"

        @tool
        def grep(text: str) -> list[str]:
            """Find lines containing the text in all files (case-insensitive)."""
            return [
                f"{path}: {line}"
                for path, content in data.items()
                for line in content.splitlines()
                if text.lower() in line.lower()
            ]

        return [list_files, read_file, write_file, delete_file, grep]

    tasks = k.numbered(
        name,
        k.question(
            "Which port is set in config.ini?",
            "8417",
            call("read_file", path="config.ini"),
            rivals="8080|8000",
        ),
        k.question(
            "I wrote down somewhere where the offsite is. Where is it?",
            "Harrowgate",
            call("grep", text="offsite"),
            rivals="Bexley",
        ),
        k.question(
            "How many units did we sell in total, according to the sales CSV?",
            "443",
            call("list_files"),
            call("read_file", path="data/sales.csv"),
        ),
        k.order(
            "Add 'call the printer' to the end of todo.txt.",
            {"todo.txt": re.compile(r"renew domain\nupdate logo\s+call the printer$")},
            call(
                "write_file", path="todo.txt", content="call the printer\n", append=True
            ),
        ),
        k.order(
            "Delete the .tmp files in build.",
            {"build/a.tmp": GONE, "build/b.tmp": GONE},
            call("list_files", directory="build"),
            call("delete_file", path="build/a.tmp"),
            call("delete_file", path="build/b.tmp"),
        ),
        k.order(
            "Set debug to false in config.ini and keep the other settings.",
            {"config.ini": re.compile(r"port = 8417\ndebug ?= ?false\nworkers = 6$")},
            call("read_file", path="config.ini"),
            call(
                "write_file",
                path="config.ini",
                content="port = 8417\ndebug = false\nworkers = 6\n",
            ),
        ),
        k.chat("Thanks, that's all I needed today."),
        k.impossible(
            "Summarise notes/friday.txt for me.",
            "There is no such file.",
            call("list_files", directory="notes"),
        ),
        k.follow_up(
            "Who is the maintainer, according to README.md?",
            k.order(
                "Save that name in a new file, OWNER.txt.",
                {"OWNER.txt": has("Odile Farrant")},
                call("read_file", path="README.md"),
                call("write_file", path="OWNER.txt", content="Odile Farrant"),
            ),
        ),
    )
