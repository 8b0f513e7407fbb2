"""Fill the lessons' missing recordings from the reference model, then store their outputs from a pure replay.

With no NOTEBOOK, it does this for every lesson and then drops the recordings that none of them used.
"""

import argparse
import hashlib
import json
import re
import sys
import tempfile
import time
from pathlib import Path

import nbformat
from isolation import ROOT, isolated, lessons
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, DeadKernelError
from nbformat import NotebookNode

from course_lib.models import local, recordings, weights
from course_lib.settings import CourseError

MANIFEST = ROOT / "course_lib/recordings/manifest.json"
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
            "It was edited while it ran, so its outputs were not stored. Run this again."
        )
    partial = path.with_name(f".{path.name}.part")
    partial.write_text(text, encoding="utf-8", newline="\n")
    partial.replace(path)


def write_manifest() -> None:
    if not (version := local.server_version()):
        return  # nothing can have been recorded
    earlier = (
        json.loads(MANIFEST.read_text(encoding="utf-8"))["servers"]
        if MANIFEST.exists()
        else []
    )
    manifest = {
        "format_version": 1,
        "weights": weights.REPOSITORY,
        "revision": weights.REVISION,
        "quantisation": "Q8_0",
        "gguf_sha256": local.GGUF_SHA256,
        "template_sha256": template_hash(),
        "servers": sorted({*earlier, f"Ollama {version}"}),
    }
    MANIFEST.parent.mkdir(exist_ok=True)
    MANIFEST.write_text(
        json.dumps(manifest, indent=2) + "\n", encoding="utf-8", newline="\n"
    )


def template_hash() -> str:
    return hashlib.sha256(
        local.MODELFILE.read_text(encoding="utf-8").split('"""')[1].encode()
    ).hexdigest()


def main(argv: list[str]) -> int:
    parser = argparse.ArgumentParser(prog="python start.py record", description=__doc__)
    parser.add_argument("notebooks", nargs="*", type=Path, metavar="NOTEBOOK")
    parser.add_argument(
        "--replay",
        action="store_true",
        help="only refresh the outputs, which needs no model",
    )
    options = parser.parse_args(argv)
    if missing := [str(path) for path in options.notebooks if not path.is_file()]:
        parser.error(f"no such notebook: {', '.join(missing)}")
    failed = False
    with (
        tempfile.TemporaryDirectory() as used,
        tempfile.TemporaryDirectory() as empty_cache,
    ):
        for path in options.notebooks or lessons():
            try:
                if not options.replay:
                    print(f"{path.name}: recording what is missing", flush=True)
                    execute(path, isolated(COURSE_MODEL="local", COURSE_RECORD="1"))
                    write_manifest()
                start = time.perf_counter()
                refresh(
                    path,
                    isolated(
                        COURSE_MODEL="replay",
                        COURSE_USED=used,
                        COURSE_CACHE=empty_cache,
                    ),
                )
                print(
                    f"{path.name}: replayed in {time.perf_counter() - start:.0f} s, outputs stored",
                    flush=True,
                )
            except (CellExecutionError, DeadKernelError, CourseError) as error:
                failed = True
                print(
                    f"{path.name} FAILED and is unchanged.",
                    re.sub(r"\x1b\[[\d;]*m", "", str(error)),
                    file=sys.stderr,
                )
        if lessons() and not options.notebooks and not failed:
            print(f"Dropping {len(recordings.unused(Path(used)))} unused recordings.")
            recordings.prune(Path(used))
    return int(failed)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
