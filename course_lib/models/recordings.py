"""The store of recorded replies.

A recording's key is a hash of what the model saw. The store is a folder of JSON Lines
files, each named after the first two digits of the keys that it holds. A request is
kept as a list of parts (its settings, then each message), and each part is stored once
under its own hash, because the calls of one run repeat nearly all of their history.
"""

import hashlib
import json
import os
from collections.abc import Iterator
from pathlib import Path
from threading import RLock
from typing import Any

from filelock import FileLock
from rapidfuzz import fuzz

from course_lib.settings import CourseError

Json = dict[str, Any]
SHIPPED = Path(__file__).parents[1] / "recordings"
SHARDS = "[0-9a-f][0-9a-f].jsonl"
NOT_SETTINGS = ("model", "messages", "input", "stream", "stream_options")
_turn = RLock()  # threads queue here, since waiting for a file lock means polling it
_parsed: dict[Path, tuple[tuple[int, ...], dict[str, Json]]] = {}


def digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]


def parts_of(body: Json, model: str | None = None) -> list[Json]:
    """What the model sees: ids are renumbered, arguments parsed, and null is empty.

    The course's own store holds one model, so only a user's gives its name.
    """
    numbers: dict[str, int] = {}

    def number(call_id: str) -> int:
        return numbers.setdefault(call_id, len(numbers))

    def tidy(fields: Json) -> Json:
        empty: tuple[Any, ...] = (None, "", [], {})
        kept = {name: value for name, value in fields.items() if value not in empty}
        if "tool_calls" in kept:
            kept["tool_calls"] = [tidy_call(call) for call in kept["tool_calls"]]
        if "tool_call_id" in kept:
            kept["tool_call_id"] = numbers.get(kept["tool_call_id"])
        if "temperature" in kept:
            kept["temperature"] = float(kept["temperature"])
        return kept

    def tidy_call(call: Json) -> Json:
        return {
            "id": number(call.get("id", "")),
            "name": call["function"]["name"],
            "arguments": parsed(call["function"]["arguments"]),
        }

    def tidy_item(item: Json) -> Json:
        """One item of the Responses API's input."""
        kept = tidy(item | {"id": None, "status": None})
        if "call_id" in kept:
            kept["call_id"] = number(kept["call_id"])
        if "arguments" in kept:
            kept["arguments"] = parsed(kept["arguments"])
        return kept

    settings = {name: body[name] for name in body if name not in NOT_SETTINGS}
    return [
        tidy(settings | {"model": model}),
        *map(tidy, body.get("messages", [])),
        *map(tidy_item, body.get("input", [])),
    ]


def parsed(arguments: Any) -> Any:
    try:
        return json.loads(arguments)
    except (TypeError, ValueError):
        return arguments


def stamp(path: Path) -> tuple[int, ...]:
    status = path.stat()
    return status.st_ino, status.st_mtime_ns, status.st_size


class Store:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def read(self, shard: str) -> dict[str, Json]:
        """A file's entries, parsed again only if it has changed. Do not alter them."""
        path = self.folder / f"{shard}.jsonl"
        with _turn:
            if not path.exists():
                return {}
            now = stamp(path)
            if path not in _parsed or _parsed[path][0] != now:
                _parsed[path] = now, entries_in(path)
            return _parsed[path][1]

    def write(self, shard: str, entries: dict[str, Json]) -> None:
        """Replace a file in one step, so that a kill never leaves half of it."""
        text = "".join(
            json.dumps(entries[key], ensure_ascii=False, separators=(",", ":")) + "\n"
            for key in sorted(entries)
        )
        path = self.folder / f"{shard}.jsonl"
        draft = path.with_suffix(".tmp")
        # Half of a surrogate pair is written as JSON's own escape for it.
        draft.write_text(text, "utf-8", errors="backslashreplace", newline="\n")
        written = stamp(draft)
        os.replace(draft, path)
        _parsed[path] = written, entries

    def shards(self) -> list[str]:
        return sorted(path.stem for path in self.folder.glob(SHARDS))

    def __iter__(self) -> Iterator[Json]:
        return (entry for shard in self.shards() for entry in self.read(shard).values())

    def get(self, parts: list[Json]) -> Json | None:
        key = digest(parts)
        return self.read(key[:2]).get(key, {}).get("reply")

    def add(self, parts: list[Json], reply: Json) -> Json:
        """Keep a reply and return the one that stands: the first recording wins."""
        if standing := self.get(parts):
            return standing
        entries: list[Json] = [{"key": digest(part), "part": part} for part in parts]
        request = [entry["key"] for entry in entries]
        # The call goes last, so that a kill never leaves it without its parts.
        entries.append({"key": digest(parts), "request": request, "reply": reply})
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            with _turn, FileLock(self.folder / ".lock"):
                for entry in entries:
                    key = entry["key"]
                    if key not in (known := self.read(key[:2])):
                        self.write(key[:2], known | {key: entry})
        except OSError as error:
            raise CourseError(
                f"Cannot keep a recording in {self.folder}: {error.strerror}."
            ) from None
        return self.get(parts) or reply

    def difference(self, parts: list[Json]) -> str:
        """Say where a request departs from the recorded one that is most like it."""
        entries = list(self)
        requests = [entry["request"] for entry in entries if "request" in entry]
        if not requests:
            return "There are no recordings."
        known = {entry["key"]: entry.get("part", {}) for entry in entries}
        ours = [digest(part) for part in parts]

        def first_unlike(theirs: list[str]) -> tuple[Json, Json]:
            for part, our_key, key in zip(parts, ours, theirs, strict=False):
                if our_key != key:
                    return part, known.get(key, {})
            return {}, {}

        def likeness(theirs: list[str]) -> tuple[int, int, float]:
            same = sum(map(str.__eq__, ours, theirs))
            texts = [
                str(part.get("content", ""))[:500] for part in first_unlike(theirs)
            ]
            return same, -abs(len(ours) - len(theirs)), fuzz.ratio(*texts)

        mine, nearest = first_unlike(max(requests, key=likeness))
        for field in sorted(mine.keys() | nearest.keys()):
            if mine.get(field) != nearest.get(field):
                new, old = (str(part.get(field, "nothing")) for part in (mine, nearest))
                new, old = excerpts(new, old)
                kind = mine.get("role") or mine.get("type")
                where = repr(field) if mine is parts[0] else f"the {kind} message"
                return (
                    f"In {where} you sent {new!r}; the nearest recording has {old!r}."
                )
        return (
            "The nearest recording starts the same way "
            "but has another number of messages."
        )


def entries_in(path: Path) -> dict[str, Json]:
    lines = filter(bytes.strip, path.read_bytes().splitlines())
    try:
        return {entry["key"]: entry for entry in map(json.loads, lines)}
    except (ValueError, KeyError, TypeError):
        raise CourseError(
            f"{path} is damaged. Restore it, or delete it if it is in your cache."
        ) from None


def excerpts(*texts: str) -> list[str]:
    """Each text from a few words before they part."""
    shared = len(os.path.commonprefix(texts))
    start = texts[0].rfind(" ", 0, max(0, shared - 25)) + 1
    end = start + 120
    return [text[start:end] + "…" * (len(text) > end) for text in texts]


def note_use(parts: list[Json]) -> None:
    """Under test, list each key that is replayed, so as to find unused recordings."""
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
