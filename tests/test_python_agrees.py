"""The sandbox against the CPython that runs these tests, on programs of our own."""

import contextlib
import io
import json
import random
from pathlib import Path

from course_lib.tools.sandbox.build import interpreter
from course_lib.tools.sandbox.worker import new_guest

PROGRAMS = Path(__file__).with_name("python_programs.txt")  # model-written
NUMBERS = ["0", "3", "-7", "2.675", "0.1", "1e16", "2**31", "2**63", "-10**25", "True"]
BINARY = ["+", "-", "*", "/", "//", "%", "<", "==", "&", "and", "or"]
UNARY = ["abs({})", "int({})", "float({})", "round({})", "round({}, 2)", "-({})"]
LAZY = [
    "map(lambda x: x * 2 + len(xs), {})",
    "filter(lambda x: x % 3, {})",
    "(x + total for x in {})",
    "(i * x for i, x in enumerate({}))",
    "(a - b for a, b in zip({}, xs))",
    "itertools.accumulate({})",
    "itertools.chain({}, reversed(xs))",
    "itertools.takewhile(lambda x: x < 90, {})",
    "sorted({}, key=lambda x: x % 4)",
]
CHANGES = ["xs[-1] += 1", "xs.append(x % 5)", "xs.reverse()", "xs.pop()", "pass"]


def arithmetic(rng, depth=3):
    if not depth:
        return rng.choice(NUMBERS)
    left = arithmetic(rng, depth - 1)
    right = arithmetic(rng, rng.randrange(depth))
    return rng.choice(UNARY).format(f"({left}) {rng.choice(BINARY)} ({right})")


def loop(rng):
    """A chain of iterators over a list that changes as it is read."""
    source = "xs"
    for step in rng.choices(LAZY, k=rng.randint(1, 4)):
        source = step.format(source)
    return (
        f"import itertools\nxs = {rng.sample(range(20), 8)}\ntotal = 0\n"
        f"for x in itertools.islice({source}, 12):\n"
        f"    total += x\n    {rng.choice(CHANGES)}\nprint(total, xs)"
    )


def on_this_python(code):
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        try:
            exec(code, {"__name__": "__main__"})
        except Exception as error:
            return [printed.getvalue(), type(error).__name__]
    return [printed.getvalue(), ""]


def test_every_program_gives_what_cpython_gives():
    rng = random.Random(0)
    programs = PROGRAMS.read_text(encoding="utf-8").split("\n\n")
    programs += [f"print({arithmetic(rng)})" for _ in range(150)]
    programs += [loop(rng) for _ in range(150)]
    path = str(interpreter())
    errors = 0
    for code in programs:
        printed, error, _ = json.loads(new_guest(path, 100)(code, 10_000))
        assert [printed, error] == on_this_python(code), code
        errors += bool(error)
    assert errors < len(programs) / 4  # or agreeing would prove little
