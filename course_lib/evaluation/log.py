"""An evaluation's log: JSON Lines that are only ever added to.

docs/scores.md describes the format. Several agents may share a file, and each finds
only the runs that bear its mark.
"""

import json
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from threading import Lock
from typing import Any

from langchain_core.messages import messages_from_dict, messages_to_dict

from course_lib.agents.run import Run
from course_lib.evaluation.marks import Mark
from course_lib.evaluation.remarks import counted
from course_lib.settings import CourseError

Entry = dict[str, Any]
Key = tuple[str, int]  # a question's text, and how often it came earlier in the list
Label = tuple[
    str, str
]  # who gave a verdict, and a hash of the question with its answer
RULE = "score="  # stands for the present rule, whose mark takes its place in the file
OPENINGS = (b'{"messages": ', b'{"note": ')


@dataclass
class Saved:
    """A finished run, and the verdicts on it that cannot be worked out again."""

    run: Run
    seconds: float
    verdicts: dict[Label, bool | None] = field(default_factory=dict)
    is_marked: bool = True


class Log:
    def __init__(self, path: str | Path, agent: Mark, rule: Mark | None) -> None:
        self.path = Path(path).expanduser()
        self.agent, self.rule = agent, rule
        self.writing = Lock()
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            self.path.open("a").close()  # fail now, and not after the first paid run
        except OSError as error:
            raise CourseError(f"Cannot write {self.path}: {error.strerror}.") from None

    def entries(self) -> Iterator[Entry]:
        with self.path.open("rb") as file:
            for line in file:
                line = line.removeprefix(b"\xef\xbb\xbf").strip(b"\0\r\n ")
                if not any(o.startswith(line[: len(o)]) for o in OPENINGS):
                    raise self.not_a_log()
                try:
                    yield json.loads(line)
                except ValueError:  # a blank line, or one that a kill cut short
                    continue

    def not_a_log(self) -> CourseError:
        return CourseError(
            f"{self.path} is not a log that evaluate wrote. Choose another file."
        )

    def read(self, wanted: list[Key], fresh: bool) -> dict[Key, Saved]:
        """This agent's runs of these questions. `fresh` sets them aside instead."""
        try:
            found, others = self.sort_out(list(self.entries()), set(wanted))
        except (ValueError, KeyError, TypeError):
            raise self.not_a_log() from None
        if fresh:
            if found:
                self.note("fresh", keys=list(found))
            return {}
        if unmarked := [key for key in found if not found[key].is_marked]:
            self.note("claim", keys=unmarked)
            self.tell(
                f"has {counted(len(unmarked), 'run')} with no mark of the agent that"
                " made them. They are taken to be this agent's. If they are not, pass"
                " fresh=True (--fresh)."
            )
        if others := others - found.keys():
            self.tell(
                f"has runs of {counted(len(others), 'question')} by another agent,"
                " model or set of tools. They stay there, unused."
            )
        return found

    def sort_out(
        self, entries: list[Entry], wanted: set[Key]
    ) -> tuple[dict[Key, Saved], set[Key]]:
        """This agent's runs, and the questions that other agents have run."""
        ours = aliases(self.agent, entries)
        rules = {}
        if self.rule:
            rules = dict.fromkeys(aliases(self.rule, entries), RULE)
        found: dict[Key, Saved] = {}
        others: set[Key] = set()
        for entry in entries:
            is_ours = entry.get("mark", self.agent.id) in ours
            keys = {(text, repeat) for text, repeat in entry.get("keys", [])}
            match entry.get("note"):
                case None:
                    key = entry["question"], entry.get("repeat", 0)
                    saved = saved_from(entry)
                    if key in wanted and is_ours:
                        found[key] = saved
                    elif key in wanted:
                        others.add(key)
                case "verdict" if is_ours:
                    for key in keys & found.keys():
                        by, expected = entry["by"]
                        label = rules.get(by, by), expected
                        found[key].verdicts[label] = entry["correct"]
                case "fresh" if is_ours:
                    found = {key: found[key] for key in found.keys() - keys}
                case "claim" if not is_ours:
                    taken = {
                        key for key in keys & found.keys() if not found[key].is_marked
                    }
                    found = {key: found[key] for key in found.keys() - taken}
                    others |= taken
        return found, others

    def add(self, key: Key, saved: Saved) -> None:
        run = saved.run
        self.write(
            {
                "messages": messages_to_dict(run.messages),
                "answer": run.answer,
                "stop_reason": run.stop_reason,
                "error": run.error,
                "question": key[0],
                "repeat": key[1],
                "seconds": saved.seconds,
                "mark": self.agent.id,
                "model": run.source,
                "version": 2,
            }
        )
        for by, correct in saved.verdicts.items():
            self.add_verdict(key, by, correct)

    def add_verdict(self, key: Key, by: Label, correct: bool | None) -> None:
        if self.rule and by[0] == RULE:
            by = self.rule.id, by[1]
        self.note("verdict", keys=[key], by=by, correct=correct)

    def close(self) -> None:
        """Note which parts of a mark are only state: those that running changed."""
        for mark in filter(None, [self.agent, self.rule]):
            if places := mark.changes():
                rest = mark.hash(without=places)
                self.note("state", mark=mark.id, places=places, rest=rest)

    def note(self, kind: str, **facts: Any) -> None:
        self.write({"note": kind, "mark": self.agent.id, **facts})

    def write(self, entry: Entry) -> None:
        # The newline comes first, to end any line that a kill cut short.
        line = f"\n{json.dumps(entry, default=str)}".encode()
        with self.writing, self.path.open("ab") as file:
            file.write(line)

    def tell(self, news: str) -> None:
        print(f"{self.path} {news}", file=sys.stderr)


def aliases(mark: Mark, entries: list[Entry]) -> set[str]:
    """The marks that the same callable has had, in other states."""
    return {mark.id} | {
        entry["mark"]
        for entry in entries
        if entry.get("note") == "state"
        and entry["rest"] == mark.hash(without=entry["places"])
    }


def saved_from(entry: Entry) -> Saved:
    messages = messages_from_dict(entry["messages"])
    run = Run(messages, entry["answer"], entry["stop_reason"], entry["error"])
    return Saved(run, entry["seconds"], is_marked="mark" in entry)
