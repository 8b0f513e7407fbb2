"""The process that holds the sandbox. It imports nothing of ours, so it starts fast."""

import json
import os
import sys
import threading
from collections.abc import Callable
from functools import partial
from pathlib import Path

from wasmtime import Config, Engine, Store, WasiConfig, WasmtimeError
from wasmtime.component import Component, Linker

STACK_BYTES = 2 * 2**20


def new_engine() -> Engine:
    config = Config()
    config.max_wasm_stack = STACK_BYTES
    return Engine(config)


def compile_component(source: str, target: str) -> None:
    Path(target).write_bytes(Component.from_file(new_engine(), source).serialize())


def finish(printed: str, error: str, message: str) -> None:
    """Report, and end the process whatever its other thread is doing."""
    print(json.dumps([printed, error, message]), flush=True)
    os._exit(0)


def new_guest(path: str, megabytes: int) -> Callable[[str, int], str]:
    """A fresh interpreter, as the function `run` of `guest.py`."""
    engine = new_engine()
    store = Store(engine)
    store.set_wasi(WasiConfig())  # grants no folder, address or variable
    store.set_limits(memory_size=megabytes * 2**20)
    linker = Linker(engine)
    linker.add_wasip2()
    instance = linker.instantiate(store, Component.deserialize_file(engine, path))
    function = instance.get_func(store, "run")
    assert function
    return partial(function, store)


def run(path: str, code: str, seconds: float, megabytes: int, characters: int) -> None:
    guest = new_guest(path, megabytes)

    def call() -> None:
        try:
            printed, error, message = json.loads(guest(code, characters))
            finish(printed[:characters], error[:characters], message[:characters])
        except (WasmtimeError, ValueError, TypeError):
            finish("", "SystemError", "the interpreter ran out of stack or memory")

    threading.stack_size(4 * STACK_BYTES)
    thread = threading.Thread(target=call)
    thread.start()
    thread.join(seconds)
    finish("", "Limit", "")


if __name__ == "__main__":
    if sys.argv[1] == "compile":
        compile_component(*sys.argv[2:])
    else:
        run(**json.load(sys.stdin))
