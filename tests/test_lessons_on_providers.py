"""Every lesson, and its Live tasks, against a strict mock of each provider.

A kernel for each pair would take half an hour, nearly all of it replaying the same
tables. So a lesson runs once, in this process. A statement that depends on
`get_model()` runs once for each provider, and any other must not reach a provider.
"""

import ast
import asyncio
import dis
import inspect
import json
import linecache
import os
import re
import shutil

import matplotlib
import pytest
from isolation import lessons
from model_server import KEY
from provider_mocks import MOCKS

from course_lib.models import failures, providers

pytest_plugins = ["model_server"]
LOCAL = shutil.ignore_patterns(".*")  # such as a .env with real keys


def statements(path):
    for number, cell in enumerate(json.loads(path.read_bytes())["cells"]):
        source = "".join(cell["source"])
        if cell["cell_type"] != "code":
            is_live = "live" in cell["metadata"].get("tags", [])
            fences = re.findall(r"```python\n(.*?)```", source, re.S)
            source = "\n".join(fences) if is_live else ""
        place = f"{path.stem}[{number}]"
        # As in a kernel, so that a check can read the learner's code.
        linecache.cache[place] = len(source), None, source.splitlines(True), place
        flags = ast.PyCF_ONLY_AST | ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
        for node in compile(source, path.name, "exec", flags).body:
            yield node, place


def names(code, *operations):
    """The global names on which a statement, or a function in it, does these."""
    found = {op.argval for op in dis.get_instructions(code) if op.opname in operations}
    for inner in code.co_consts:
        if hasattr(inner, "co_code"):
            found |= names(inner, *(op.replace("NAME", "GLOBAL") for op in operations))
    return found


def asks_for_the_users_model(node):
    return any(
        isinstance(part, ast.Call)
        and getattr(part.func, "id", "") == "get_model"
        and not (part.args and isinstance(part.args[0], ast.Constant))
        for part in ast.walk(node)
    )


def copied(value):
    if type(value) is dict:
        return {key: copied(item) for key, item in value.items()}
    return list(map(copied, value)) if type(value) is list else value


def display(*values):
    for value in values:
        repr(value)
        getattr(type(value), "_repr_html_", id)(value)


class Lesson:
    def __init__(self, api):
        self.api = api
        self.space = {"display": display, "__name__": "__main__"}
        self.own = {mock(): {} for mock in MOCKS}  # what each provider has made
        self.dependent = set()
        self.loop = asyncio.new_event_loop()

    def run(self, node, place):
        is_value = isinstance(node, ast.Expr)
        tree = ast.Expression(node.value) if is_value else ast.Module([node], [])
        mode = "eval" if is_value else "exec"
        code = compile(tree, place, mode, ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
        read = names(code, "LOAD_NAME") & self.space.keys()
        written = names(code, "STORE_NAME")
        if not (read & self.dependent or asks_for_the_users_model(node)):
            before = len(self.api.requests)
            self.execute(code)
            assert len(self.api.requests) == before, f"{place} reached a provider"
            self.dependent -= written
            return
        shared = {
            name: self.space[name]
            for name in (read | written) & self.space.keys() - self.dependent
        }
        changed = set()
        for mock, own in self.own.items():
            self.api.rule = mock
            os.environ["COURSE_MODEL"] = mock.spec
            self.space |= {name: own[name] for name in self.dependent & own.keys()}
            self.space |= copied(shared)
            try:
                self.execute(code)
            except Exception as error:
                raise AssertionError(f"{place} on {type(mock).__name__}") from error
            own |= self.space
            containers = [name for name in shared if type(shared[name]) in (dict, list)]
            changed |= {name for name in containers if own[name] != shared[name]}
        self.dependent |= written | changed

    def execute(self, code):
        value = eval(code, self.space)
        if code.co_flags & inspect.CO_COROUTINE:
            value = self.loop.run_until_complete(value)
        display(value)


@pytest.mark.parametrize("path", lessons(), ids=lambda path: path.stem)
def test_a_lesson_runs_on_every_provider(api, monkeypatch, tmp_path, path):
    matplotlib.use("agg")
    monkeypatch.chdir(
        shutil.copytree(path.parent, tmp_path / "notebooks", ignore=LOCAL)
    )
    monkeypatch.syspath_prepend(tmp_path / "notebooks")
    monkeypatch.setenv("COURSE_MODEL", "groq:mock")
    monkeypatch.setattr(providers, "address_and_key", lambda *_: (api.url, KEY))
    monkeypatch.setattr(providers, "ollama_context", lambda *_: 8192)
    given_up, explain = [], failures.explain
    monkeypatch.setattr(
        failures, "explain", lambda *args: given_up.append(args) or explain(*args)
    )
    lesson = Lesson(api)
    nodes = dict(statements(path))
    try:
        for node, place in nodes.items():
            lesson.run(node, place)
            assert not given_up, place  # an agent would hide it in its Run
            assert not any(mock.cut_off for mock in lesson.own), f"{place} sets a cap"
    finally:
        lesson.loop.close()
    assert bool(api.requests) == any(map(asks_for_the_users_model, nodes))
