"""Record the lessons' missing replies, then store their outputs from a pure replay.

With no NOTEBOOK, it does every lesson, and then drops the recordings that none used.
"""

import argparse
import hashlib
import re
import sys
import tempfile
import time
from pathlib import Path

import nbformat
from isolation import build_sandbox, isolated, lessons
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from manifest import note_server
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, DeadKernelError
from nbformat import NotebookNode
from verify import verify

from course_lib.models import recordings
from course_lib.settings import CourseError

COLOUR = re.compile(r"\x1b\[[\d;]*m")
METADATA = {
    "kernelspec": {
        "display_name": "Python 3 (ipykernel)",
        "language": "python",
        "name": "python3",
    },
    "language_info": {
        "name": "python",
        "file_extension": ".py",
        "pygments_lexer": "ipython3",
    },
}


def execute(path: Path, env: dict[str, str]) -> NotebookNode:
    notebook = nbformat.read(path, as_version=4)
    # With no folders to search, "python3" can only mean this interpreter.
    manager = AsyncKernelManager(
        kernel_name="python3", kernel_spec_manager=KernelSpecManager(kernel_dirs=[])
    )
    client = NotebookClient(
        notebook,
        km=manager,
        timeout=None,
        record_timing=False,
        store_widget_state=False,
    )
    client.extra_arguments = ["--log-level=ERROR"]
    client.execute(cwd=str(path.parent), env=env, cleanup_kc=True)
    return notebook


def tidy(notebook: NotebookNode) -> NotebookNode:
    """Leave only what is the same on every run, so that a diff shows real changes."""
    notebook.metadata = nbformat.from_dict(METADATA)
    notebook.nbformat_minor = 5
    seen: list[str] = []
    for cell in notebook.cells:
        digest = hashlib.sha256(cell.source.encode()).hexdigest()[:8]
        cell.id = f"{digest}-{seen.count(digest)}" if digest in seen else digest
        seen.append(digest)
        cell.metadata.pop("execution", None)
        if cell.cell_type == "code":
            cell.outputs = tidy_outputs(cell.outputs)
    return notebook


def tidy_outputs(outputs: list[NotebookNode]) -> list[NotebookNode]:
    kept: list[NotebookNode] = []
    for output in outputs:
        # Without its kernel, JupyterLab would draw a stored widget as an error.
        output.get("data", {}).pop("application/vnd.jupyter.widget-view+json", None)
        if (
            output.output_type == "stream"
            and kept
            and kept[-1].get("name") == output.name
        ):
            kept[-1].text += output.text
        else:
            kept.append(output)
    return kept


def refresh(path: Path, env: dict[str, str]) -> None:
    before = path.read_bytes()
    text = nbformat.writes(tidy(execute(path, env))) + "\n"
    if path.read_bytes() != before:
        raise CourseError(
            "It was edited while it ran, so no outputs were stored. Run this again."
        )
    partial = path.with_name(f".{path.name}.part")
    partial.write_text(text, encoding="utf-8", newline="\n")
    partial.replace(path)


def count_recordings() -> int:
    return sum("reply" in entry for entry in recordings.Store(recordings.SHIPPED))


def record(path: Path) -> None:
    print(f"{path.name}: recording what is missing", flush=True)
    before = count_recordings()
    try:
        execute(path, isolated(COURSE_MODEL="local", COURSE_RECORD="1"))
    finally:
        if count_recordings() > before:
            note_server()


def replay(path: Path, used: str) -> None:
    start = time.perf_counter()
    with tempfile.TemporaryDirectory() as empty:
        env = isolated(COURSE_MODEL="replay", COURSE_USED=used, COURSE_CACHE=empty)
        refresh(path, env)
    seconds = time.perf_counter() - start
    print(f"{path.name}: replayed in {seconds:.0f} s, outputs stored", flush=True)


def parse(argv: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python start.py record", description=__doc__)
    parser.add_argument("notebooks", nargs="*", type=Path, metavar="NOTEBOOK")
    parser.add_argument(
        "--replay",
        action="store_true",
        help="only refresh the outputs, which needs no model",
    )
    parser.add_argument(
        "--verify",
        type=int,
        metavar="N",
        help="change nothing: ask N recorded requests again, and count the matches",
    )
    options = parser.parse_args(argv)
    if missing := [str(path) for path in options.notebooks if not path.is_file()]:
        parser.error(f"no such notebook: {', '.join(missing)}")
    if options.verify is not None and options.verify < 1:
        parser.error("--verify needs a number from 1 up")
    return options


def main(argv: list[str]) -> int:
    options = parse(argv)
    if options.verify:
        print(verify(options.verify))
        return 0
    build_sandbox()
    failed = False
    with tempfile.TemporaryDirectory() as used:
        for path in options.notebooks or lessons():
            try:
                if not options.replay:
                    record(path)
                replay(path, used)
            except (CellExecutionError, DeadKernelError, CourseError) as error:
                failed = True
                cause = COLOUR.sub("", str(error))
                print(f"{path.name} FAILED and is unchanged.", cause, file=sys.stderr)
        if lessons() and not options.notebooks and not failed:
            print(f"Dropping {len(recordings.unused(Path(used)))} unused recordings.")
            recordings.prune(Path(used))
    return int(failed)


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except CourseError as error:
        sys.exit(f"Error: {error}")
