"""Is this the agent that made those runs? A mark is a hash of all that it is made of.

An agent may be any callable, so we follow what Python can show of it: its code, the
variables that the code uses, and the attributes of each object on the way, such as an
Agent's prompt, model and tools. What it reads from a file or a server stays unseen.
"""

import hashlib
import json
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache, cached_property, partial
from pathlib import Path
from types import BuiltinMethodType, CodeType, FunctionType, MethodType, ModuleType
from typing import Any

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import BaseMessage
from pydantic import BaseModel

from course_lib.agents.loop import Agent
from course_lib.models.recordings import digest
from course_lib.settings import setting

Tree = str | dict[str, "Tree"]  # a leaf is a hash or a name, so that it holds no key
Place = list[str]  # the way from a tree's root to one of its parts

PACKAGE = Path(__file__).parents[1]
INSTALLED = tuple(
    sysconfig.get_path(name) for name in ("stdlib", "platstdlib", "purelib", "platlib")
)
DEEPEST = 60
# Objects of these packages carry a run, but do not shape it.
PLUMBING = {
    *("asyncio", "concurrent", "queue", "threading", "weakref", "logging", "tqdm"),
    *("httpx", "httpx2", "openai", "requests", "socket", "ssl", "_io", "ipykernel"),
}
# A model is the same one with another key, timeout or connection.
INCIDENTAL = ("key", "secret", "header", "client", "timeout", "retries", "workers")
NOT_THE_MODEL = {"paid", "refused", "provider", "server", "context_tokens", "callbacks"}


class Mark:
    """A callable as it stands now. `name` helps to tell two plain callables apart."""

    def __init__(self, subject: object, name: str = "") -> None:
        self.subject, self.name = subject, name
        self.tree = self.look()
        self.id = self.hash()

    def look(self) -> Tree:
        tree = {"subject": Walk().describe(self.subject)}
        if not isinstance(self.subject, Agent | str | None):
            # It may call get_model() each time that it runs.
            chosen = [setting("COURSE_MODEL"), setting("COURSE_BASE_URL")]
            tree["setting"] = digest([self.name, *chosen])
        return tree

    def hash(self, without: Iterable[Place] = ()) -> str:
        tree = self.tree
        for place in without:
            tree = pruned(tree, place)
        return digest(tree)

    def changes(self) -> list[Place]:
        """What has changed since, as a counter or a cache does while an agent runs."""
        return list(differences(self.tree, self.look(), []))


def differences(before: Tree | None, after: Tree | None, at: Place) -> Iterator[Place]:
    if before == after:
        return
    if (
        isinstance(before, dict)
        and isinstance(after, dict)
        and before.get("keys") == after.get("keys")  # no collection grew or shrank
    ):
        for name in sorted({*before, *after}):
            yield from differences(before.get(name), after.get(name), [*at, name])
    else:
        yield at


def pruned(tree: Tree, place: Place) -> Tree:
    if not place or not isinstance(tree, dict):
        return tree
    name, *rest = place
    if rest and name in tree:
        return tree | {name: pruned(tree[name], rest)}
    return {other: part for other, part in tree.items() if other != name}


class Walk:
    def __init__(self) -> None:
        self.seen: dict[int, object] = {}  # held, so that no id is used again
        self.depth = 0

    def describe(self, thing: Any) -> Tree:
        if isinstance(thing, str | bytes | int | float | None):
            return digest(repr(thing))
        if id(thing) in self.seen or self.depth > DEEPEST:
            return name_of(type(thing))
        if not isinstance(thing, tuple | frozenset | type):
            self.seen[id(thing)] = thing
        self.depth += 1
        try:
            return self.contents(thing)
        finally:
            self.depth -= 1

    def each(self, parts: dict[str, Any]) -> dict[str, Tree]:
        return {name: self.describe(parts[name]) for name in sorted(parts)}

    def contents(self, thing: Any) -> Tree:
        match thing:
            case dict():
                held = dict(thing)  # a run may still be changing it
                keys = digest([self.describe(key) for key in held])
                values = {str(i): value for i, value in enumerate(held.values())}
                return {"keys": keys} | self.each(values)
            case list() | tuple():
                with suppress(TypeError, ValueError):  # plain data, however much
                    return digest(thing)
                items = {str(i): item for i, item in enumerate(thing)}
                return {"keys": str(len(thing))} | self.each(items)
            case set() | frozenset():
                return digest(sorted(digest(Walk().shallow(item)) for item in [*thing]))
            case FunctionType():
                return self.function(thing)
            case MethodType():
                return self.each({"function": thing.__func__, "self": thing.__self__})
            case BuiltinMethodType():  # such as "Answer this: {}".format
                return self.each({"name": thing.__name__, "self": thing.__self__})
            case partial():
                parts = {"args": thing.args, "keywords": thing.keywords}
                return self.each({"function": thing.func, **parts})
            case type():
                return self.class_(thing)
            case ModuleType():
                return thing.__name__
        return self.instance(thing)

    def shallow(self, thing: Any) -> Tree:
        self.depth = DEEPEST - 2
        return self.describe(thing)

    def function(self, function: FunctionType) -> Tree:
        code = function.__code__
        parts: dict[str, Any] = {
            "defaults": (function.__defaults__, function.__kwdefaults__)
        }
        for name, cell in zip(
            code.co_freevars, function.__closure__ or (), strict=True
        ):
            with suppress(ValueError):  # a variable that has no value yet
                parts[f"local {name}"] = cell.cell_contents
        parts["code"] = instructions(code)
        if is_installed(code.co_filename):
            return self.each(parts)
        names = set(names_in(code))
        for name in names & function.__globals__.keys():
            parts[f"global {name}"] = function.__globals__[name]
        for label, module in list(parts.items()):
            if isinstance(module, ModuleType) and is_own(module.__name__):
                used = names & vars(module).keys()
                parts |= {f"{label}.{name}": vars(module)[name] for name in used}
        return self.each(parts)

    def class_(self, kind: type) -> Tree:
        if id(kind) in self.seen or not is_own(kind.__module__):
            return name_of(kind)
        self.seen[id(kind)] = kind
        members = {
            name: getattr(member, "__func__", getattr(member, "fget", member))
            for name, member in vars(kind).items()
            if not name.startswith(("__", "_abc")) or name in ("__call__", "__init__")
        }
        if issubclass(kind, BaseModel):
            members["fields"] = repr(kind.model_fields)
        return self.each(members | {"bases": kind.__bases__, "name": name_of(kind)})

    def instance(self, thing: Any) -> Tree:
        kind = type(thing)
        if kind.__module__.partition(".")[0] in PLUMBING:
            return digest([name_of(kind), str(getattr(thing, "base_url", ""))])
        if hasattr(kind, "tobytes"):  # an array
            return hashlib.sha256(thing.tobytes()).hexdigest()
        if not (parts := attributes(thing)):  # a path, a date, or an open connection
            if " at 0x" not in (shown := repr(thing)):
                return digest(shown)
            slots = getattr(kind, "__slots__", ())
            parts = {name: getattr(thing, name, None) for name in slots}
        if isinstance(thing, BaseChatModel):
            parts = {name: parts[name] for name in parts if shapes_replies(name)}
        if isinstance(thing, BaseMessage):
            parts.pop("id", None)  # a random one
        if isinstance(thing, Agent):
            parts = {
                "settings": thing.describe(),
                "model": thing.model,
                "tools": thing.tools,
                "kind": thing.kind,
                "library": agents_code(),
            }
        return self.each(parts | {"class": kind})


def attributes(thing: object) -> dict[str, Any]:
    """What an object holds, without what it has only worked out and kept."""
    return {
        name: value
        for name, value in dict(getattr(thing, "__dict__", {})).items()
        if not isinstance(getattr(type(thing), name, None), cached_property)
    }


def shapes_replies(field: str) -> bool:
    return field not in NOT_THE_MODEL and not any(word in field for word in INCIDENTAL)


def name_of(thing: Any) -> str:
    return f"{thing.__module__}.{thing.__qualname__}"


def is_installed(filename: str) -> bool:
    return filename.startswith((*INSTALLED, str(PACKAGE), "<frozen"))


def is_own(module: str) -> bool:
    """Whether a module is the user's, and so may change from one run to the next."""
    filename = getattr(sys.modules.get(module), "__file__", None)
    return module == "__main__" or bool(filename and not is_installed(filename))


def names_in(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from names_in(constant)


def instructions(code: CodeType) -> str:
    """What some code does, wherever in its file it stands."""

    def written(constant: object) -> str:
        if isinstance(constant, CodeType):
            return instructions(constant)
        if isinstance(constant, frozenset):  # its order differs between processes
            return repr(sorted(map(repr, constant)))
        return repr(constant)

    return json.dumps(
        [code.co_code.hex(), code.co_names, *map(written, code.co_consts)]
    )


@cache
def agents_code() -> str:
    paths = sorted(PACKAGE.glob("agents/*.py"))
    return digest([path.read_text(encoding="utf-8") for path in paths])
