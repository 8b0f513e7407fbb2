"""Install the reference model into Ollama, and export it from there."""

import shutil
from pathlib import Path

from course_engine import files, weights
from course_lib.models import ollama
from course_lib.settings import CourseError, cache_dir

GGUF_NAME = "smollm3-q8.gguf"  # the Modelfile's FROM
GGUF_SHA256 = "386ea67fbaee49680b42ec5e1b8145ed04f516a1880a53bf7dc564c68d4d0f08"
GGUF_BYTES = 3_275_574_560
IMPORT_COPIES = 3  # that Ollama, from 0.30, makes of a file as it imports it


def copy_checked(source: Path, target: Path, *hashes: str) -> None:
    with source.open("rb") as reader, files.drafted(target) as writer:
        with files.progress(f"Copying {source.name}", source.stat().st_size) as bar:
            files.pour(reader, writer, bar)
        writer.flush()
        if files.sha256(Path(writer.name)) not in hashes:
            raise CourseError(
                f"The copy of {source} has the wrong SHA-256: "
                "it is damaged, or is another model."
            )


def noted_hash(gguf: Path) -> list[str]:
    """The hash that `export` left: another converter may write other bytes."""
    note = Path(f"{gguf}.sha256")
    return note.read_text(encoding="utf-8-sig").split()[:1] if note.exists() else []


def install(gguf: Path | None = None) -> None:
    """Install from the publisher, or from an exported file. Run again to resume."""
    ollama.start()
    if ollama.has_model() and not gguf:
        return
    work = cache_dir() / "reference-model"
    work.mkdir(parents=True, exist_ok=True)
    peak = (1 + IMPORT_COPIES) * GGUF_BYTES
    if gguf:
        files.need_space(work, peak)
        copy_checked(gguf, work / GGUF_NAME, GGUF_SHA256, *noted_hash(gguf))
    elif not (work / GGUF_NAME).exists():
        from course_engine.gguf_file import convert

        # The weights are deleted before the import, so they share its room.
        spare = peak - weights.REFERENCE.size
        weights.download(weights.REFERENCE, work / "weights", spare)
        convert(work / "weights", work / "converting.part")
        (work / "converting.part").replace(work / GGUF_NAME)
    shutil.rmtree(work / "weights", ignore_errors=True)
    files.need_space(work, IMPORT_COPIES * GGUF_BYTES)
    template = ollama.MODELFILE.read_text(encoding="utf-8")
    (work / "Modelfile").write_text(template, encoding="utf-8", newline="\n")
    if ollama.command("create", ollama.NAME, "-f", "Modelfile", cwd=work).wait():
        raise CourseError(
            "Ollama could not import the model (its message is above). "
            "Run this again to resume."
        )
    shutil.rmtree(work)


def export(path: Path) -> Path:
    """Copy the model to a file or into a folder, with its hash beside it."""
    target = files.new_file(path, GGUF_NAME)
    shown = ollama.api("/api/show", {"model": ollama.NAME}).get("modelfile", "")
    sources = [line for line in shown.splitlines() if line.startswith("FROM ")]
    if not sources:
        raise CourseError("Ollama does not say where it keeps the model.")
    blob = Path(sources[0].removeprefix("FROM "))
    sha256 = blob.name.removeprefix("sha256-")  # Ollama names a file by its hash
    files.need_space(target.parent, GGUF_BYTES)
    copy_checked(blob, target, sha256)
    Path(f"{target}.sha256").write_text(f"{sha256}  {target.name}\n", encoding="utf-8")
    return target
