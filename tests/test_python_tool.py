import socket
import tracemalloc

import pytest
from langchain_core.tools import ToolException

from course_lib.tools import python as sandbox

run = sandbox.python.invoke


def test_prints_and_the_last_value_come_back():
    assert run("import math\nprint('root')\nmath.sqrt(16)") == "root\n4.0"
    assert run("print('x' * 9000)").endswith("x [cut at 2000 characters]")


def test_each_call_starts_afresh():
    assert "printed nothing" in run("x = 1")
    with pytest.raises(ToolException, match="NameError"):
        run("x")


@pytest.mark.parametrize(
    "code",
    [
        "while True: pass",
        "while True: print('x' * 10**6)",
        "x = 'a' * 10**10",
        "import time\ntime.sleep(60)",
    ],
)
def test_limits(code, monkeypatch):
    monkeypatch.setattr(sandbox, "MAX_SECONDS", 0.1)
    with pytest.raises(ToolException, match="stopped at its limit"):
        run(code)


@pytest.mark.parametrize(
    ("code", "cause"),
    [("1 / 0", "ZeroDivisionError"), ("def", "SyntaxError"), ("9**9999", "digits")],
)
def test_errors_are_named(code, cause):
    with pytest.raises(ToolException, match=cause):
        run(code)


def test_no_files_environment_or_network(tmp_path, monkeypatch):
    note = tmp_path / "note.txt"
    note.write_text("private", encoding="utf-8")
    monkeypatch.setenv("NOTE", "private")
    for code in (
        f"open({str(note)!r}).read()",
        f"open({str(note)!r}, 'w')",
        "import os\nos.environ['NOTE']",
        "import socket",
        f"import os\nos.listdir({str(tmp_path)!r})",
    ):
        with pytest.raises(ToolException, match="The code failed"):
            run(code)
    assert note.read_text(encoding="utf-8") == "private"


def test_a_server_on_this_computer_is_out_of_reach():
    with socket.create_server(("127.0.0.1", 0)) as server:
        code = f"import _socket\n_socket.socket().connect({server.getsockname()})"
        with pytest.raises(ToolException, match="PermissionError"):
            run(code)


def test_a_huge_result_never_reaches_our_process():
    tracemalloc.start()
    try:
        with pytest.raises(ToolException, match="stopped at its limit"):
            run("['a' * 10**6] * 1000")
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < 10**7


def test_the_end_of_the_stack_is_a_refusal():
    with pytest.raises(ToolException, match="stack|Recursion"):
        run("x = []\nfor _ in range(10**5): x = [x]\nprint(x)")


def test_random_numbers_differ_from_call_to_call():
    code = "import random\nrandom.getrandbits(128)"
    assert run(code) != run(code)
