"""The store of recorded replies.

A recording's key is a hash of what the model saw. The store is a folder of JSON Lines files, each named after the first
two digits of the keys that it holds. A request is kept as a list of parts (its settings, then each message), and each
part is stored once under its own hash, because the calls of one run repeat nearly all of their history.
"""

import hashlib
import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from filelock import FileLock
from rapidfuzz import fuzz

from course_lib.settings import CourseError

Json = dict[str, Any]
SHIPPED = Path(__file__).parents[1] / "recordings"


def digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]


def parts_of(body: Json) -> list[Json]:
    """What the model sees of a request: ids are renumbered, arguments parsed, and null equals empty."""
    numbers: dict[str, int] = {}

    def tidy(fields: Json) -> Json:
        kept = {
            name: value
            for name, value in fields.items()
            if value not in (None, "", [], {})
        }
        if "tool_calls" in kept:
            kept["tool_calls"] = [tidy_call(call) for call in kept["tool_calls"]]
        if "tool_call_id" in kept:
            kept["tool_call_id"] = numbers.get(kept["tool_call_id"])
        if "temperature" in kept:
            kept["temperature"] = float(kept["temperature"])
        return kept

    def tidy_call(call: Json) -> Json:
        number = numbers.setdefault(call.get("id", ""), len(numbers))
        name, arguments = call["function"]["name"], call["function"]["arguments"]
        try:
            return {"id": number, "name": name, "arguments": json.loads(arguments)}
        except (TypeError, ValueError):
            return {"id": number, "name": name, "arguments": arguments}

    settings = {
        name: value
        for name, value in body.items()
        if name not in ("model", "messages", "stream")
    }
    return [tidy(settings), *map(tidy, body["messages"])]


class Store:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def read(self, shard: str) -> dict[str, Json]:
        path = self.folder / f"{shard}.jsonl"
        lines = path.read_bytes().splitlines() if path.exists() else []
        try:
            return {
                entry["key"]: entry
                for entry in map(json.loads, filter(bytes.strip, lines))
            }
        except (ValueError, KeyError, TypeError):
            raise CourseError(
                f"{path} is damaged. Restore it, or delete it if it is in your cache."
            ) from None

    def write(self, shard: str, entries: dict[str, Json]) -> None:
        """Replace a file in one step, so that a kill never leaves half of it."""
        lines = (
            json.dumps(entries[key], ensure_ascii=False, separators=(",", ":")) + "\n"
            for key in sorted(entries)
        )
        draft = self.folder / f"{shard}.tmp"
        draft.write_text("".join(lines), encoding="utf-8", newline="\n")
        os.replace(draft, draft.with_suffix(".jsonl"))

    def shards(self) -> list[str]:
        return sorted(path.stem for path in self.folder.glob("??.jsonl"))

    def __iter__(self) -> Iterator[Json]:
        return (entry for shard in self.shards() for entry in self.read(shard).values())

    def get(self, parts: list[Json]) -> Json | None:
        key = digest(parts)
        return self.read(key[:2]).get(key, {}).get("reply")

    def add(self, parts: list[Json], reply: Json) -> Json:
        """Keep a reply and return the one that stands: the first recording wins."""
        entries: list[Json] = [{"key": digest(part), "part": part} for part in parts]
        call: Json = {
            "key": digest(parts),
            "request": [entry["key"] for entry in entries],
            "reply": reply,
        }
        self.folder.mkdir(parents=True, exist_ok=True)
        with FileLock(self.folder / ".lock"):
            for entry in [
                *entries,
                call,
            ]:  # the call last, so that a kill never leaves it without its parts
                key = entry["key"]
                if key not in (known := self.read(key[:2])):
                    self.write(key[:2], known | {key: entry})
            return self.get(parts) or reply

    def difference(self, parts: list[Json]) -> str:
        """Say where a request departs from the recorded one that is most like it."""
        entries, ours = list(self), [digest(part) for part in parts]
        requests = [entry["request"] for entry in entries if "request" in entry]
        if not requests:
            return "There are no recordings."

        known = {entry["key"]: entry.get("part", {}) for entry in entries}

        def likeness(theirs: list[str]) -> tuple[int, int, float]:
            unlike: Any = next(
                (
                    (part, known[b])
                    for part, a, b in zip(parts, ours, theirs, strict=False)
                    if a != b
                ),
                ({}, {}),
            )
            wording = fuzz.ratio(
                *(str(part.get("content", ""))[:500] for part in unlike)
            )
            return (
                sum(map(str.__eq__, ours, theirs)),
                -abs(len(ours) - len(theirs)),
                wording,
            )

        for number, (mine, key) in enumerate(
            zip(parts, max(requests, key=likeness), strict=False)
        ):
            for field in sorted(mine.keys() | known[key].keys()):
                if mine.get(field) != known[key].get(field):
                    new, old = (
                        str(mine.get(field, "nothing")),
                        str(known[key].get(field, "nothing")),
                    )
                    start = (
                        new.rfind(
                            " ", 0, max(0, len(os.path.commonprefix([new, old])) - 25)
                        )
                        + 1
                    )
                    new, old = (
                        text[start : start + 120] + "…" * (len(text) > start + 120)
                        for text in (new, old)
                    )
                    where = f"the {mine.get('role')} message" if number else repr(field)
                    return f"In {where} you sent {new!r}; the nearest recording has {old!r}."
        return "The nearest recording starts the same way but has another number of messages."


def note_use(parts: list[Json]) -> None:
    """Under test, list each key that is replayed, so that recordings which nothing uses can be found."""
    if folder := os.environ.get("COURSE_USED"):
        with Path(folder, f"{os.getpid()}.txt").open("a", encoding="utf-8") as log:
            log.write(digest(parts) + "\n")


def unused(folder: str | Path, store: Path = SHIPPED) -> set[str]:
    used = {
        key
        for log in Path(folder).glob("*.txt")
        for key in log.read_text(encoding="utf-8").split()
    }
    return {entry["key"] for entry in Store(store) if "request" in entry} - used


def prune(folder: str | Path, store: Path = SHIPPED) -> None:
    """Drop the unused recordings, and the parts that only they needed."""
    recordings, dropped = Store(store), unused(folder, store)
    calls = [
        entry
        for entry in recordings
        if "request" in entry and entry["key"] not in dropped
    ]
    keep = {key for call in calls for key in (call["key"], *call["request"])}
    for shard in recordings.shards():
        recordings.write(
            shard,
            {
                key: entry
                for key, entry in recordings.read(shard).items()
                if key in keep
            },
        )
