"""Real CPython, compiled to WebAssembly, with no files, network or environment.

`build.py` makes it, `worker.py` runs it in a process of its own, and `guest.py` is the
part that runs inside.
"""
