"""The part of the sandbox that runs inside WebAssembly. The course never imports it.

Nothing here is a safeguard: the walls are WebAssembly's, and `worker.py` sets them.
"""

import ast
import contextlib
import importlib
import io
import json
import os
import random
import sys
import types
import warnings
from typing import Any

# The sandbox has no files to import from, so it has only what is loaded as it is built.
MODULES = """
    abc array base64 bisect calendar cmath collections collections.abc colorsys copy
    csv dataclasses datetime decimal difflib enum fnmatch fractions functools graphlib
    hashlib heapq html ipaddress itertools keyword math numbers operator pathlib pprint
    queue re shlex statistics string struct textwrap time timeit traceback typing
    unicodedata urllib.parse uuid zlib __future__
"""
# What those modules, and the interpreter, import only when they first need it.
HELPERS = """
    _pylong _strptime copyreg inspect locale encodings.ascii encodings.cp1252
    encodings.latin_1 encodings.raw_unicode_escape encodings.rot_13
    encodings.unicode_escape encodings.utf_8_sig encodings.utf_16 encodings.utf_16_be
    encodings.utf_16_le encodings.utf_32
"""
for name in (MODULES + HELPERS).split():
    importlib.import_module(name)


class Screen(io.TextIOBase):
    """Keeps the start of what is printed, so that printing uses up no memory."""

    def __init__(self, limit: int) -> None:
        self.limit = limit
        self.text = ""

    def write(self, text: str) -> int:
        kept = text[: self.limit - len(self.text)]
        kept.encode()  # as a terminal does, refuse half of a surrogate pair
        self.text += kept
        return len(text)


def explain_files(event: str, arguments: tuple[Any, ...]) -> None:
    """Told "no such file", a model would go on guessing names."""
    if event == "open":
        path = os.path.join("/", str(arguments[0]))
        raise PermissionError(f"Permission denied: {path!r}")


def execute(code: str) -> None:
    """Run the code as a notebook would: a last line that has a value shows it."""
    main = sys.modules["__main__"] = types.ModuleType("__main__")
    program = ast.parse(code, "<code>")
    last = program.body[-1] if program.body else None
    if isinstance(last, ast.Expr):
        program.body.pop()
    exec(compile(program, "<code>", "exec"), vars(main))
    if isinstance(last, ast.Expr):
        value = eval(compile(ast.Expression(last.value), "<code>", "eval"), vars(main))
        if value is not None:
            print(value)


class WitWorld:
    """The name is the one that componentize-py looks for."""

    def run(self, code: str, limit: int) -> str:
        """JSON: what the code printed, and the type and text of its error, if any."""
        encode = json.JSONEncoder().encode
        random.seed()  # or every call would go on from the seed of the build
        warnings.simplefilter("ignore")
        # Programs use this as infinity, and WebAssembly's own is only 2**31 - 1.
        sys.maxsize = 2**63 - 1
        sys.addaudithook(explain_files)
        screen = Screen(limit)
        kind = message = ""
        try:
            with contextlib.redirect_stdout(screen), contextlib.redirect_stderr(screen):
                execute(code)
        except BaseException as error:
            if not (isinstance(error, SystemExit) and not error.code):
                kind = type(error).__name__
                message = str(error)[:limit].encode(errors="replace").decode()
        return encode([screen.text, kind, message])
