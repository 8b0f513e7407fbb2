"""Install the reference model for the course's engine, and carry it on a stick."""

import json
import os
import shutil
import subprocess
import zipfile
from pathlib import Path

from course_engine import files, packages, weights
from course_lib.models import engine
from course_lib.settings import CourseError, cache_dir

ZIP_NAME = "smollm3-int8.zip"
HASHES = "hashes.json"
PARTS = (
    "config.json",
    "tokenizer.json",
    "tokenizer_config.json",
    "openvino_model.xml",
    "openvino_model.bin",
    "openvino_tokenizer.xml",
    "openvino_tokenizer.bin",
    "openvino_detokenizer.xml",
    "openvino_detokenizer.bin",
)
PACKAGES_BYTES = 500_000_000
QUIET = {"HF_HUB_OFFLINE": "1", "TRANSFORMERS_NO_ADVISORY_WARNINGS": "1"}


def hashes_of(folder: Path) -> dict[str, str]:
    return {name: files.sha256(folder / name) for name in PARTS}


def is_whole(folder: Path) -> bool:
    try:
        return json.loads((folder / HASHES).read_bytes()) == hashes_of(folder)
    except (OSError, ValueError):
        return False


def try_processor() -> None:
    command = engine.python_module("course_engine.trial")
    trial = subprocess.run(command, capture_output=True, text=True, errors="replace")
    if trial.returncode:
        said = trial.stderr.strip().rpartition("\n")[2][-200:]
        raise packages.Unavailable(
            f"The engine does not run on this processor (code {trial.returncode}). "
            + said
        )


def install(
    archive: Path | None = None, model: weights.Weights = weights.REFERENCE
) -> None:
    """Install from the publisher, or from an exported file. Run again to resume."""
    folder, draft = engine.model_folder(), engine.home() / "model.part"
    source = cache_dir() / "reference-model" / "weights"  # Ollama's route shares it
    shutil.rmtree(draft, ignore_errors=True)
    engine.home().mkdir(parents=True, exist_ok=True)
    is_needed = bool(archive) or not is_whole(folder)
    converted = round(0.51 * model.size)  # eight bits for sixteen
    if is_needed:
        download = 0 if archive else model.size - files.size_of(source)
        files.need_space(engine.home(), PACKAGES_BYTES + download + converted)
    packages.install()
    try_processor()
    if is_needed:
        draft.mkdir()
        if archive:
            unpack(archive, draft)
        else:
            weights.download(model, source, spare=converted)
            convert(source, draft)
        engine.stop()
        shutil.rmtree(folder, ignore_errors=True)
        draft.replace(folder)
    shutil.rmtree(source, ignore_errors=True)


def convert(source: Path, target: Path) -> None:
    """In a program of its own, which sees the packages that were just installed."""
    command = [*engine.python_module("course_engine.convert"), str(source), str(target)]
    if subprocess.call(command, env=os.environ | QUIET):
        raise CourseError(
            "The conversion stopped (see above). Close other programs, to free "
            "memory, and run this again. The download is kept."
        )
    (target / HASHES).write_text(json.dumps(hashes_of(target)), encoding="utf-8")


def unpack(archive: Path, target: Path) -> None:
    damaged = CourseError(f"{archive} is damaged, or is not an exported model.")
    try:
        with zipfile.ZipFile(archive) as packed:
            size = sum(part.file_size for part in packed.infolist())
            files.need_space(target, size)
            with files.progress(f"Copying {archive.name}", size) as bar:
                for name in (*PARTS, HASHES):
                    with (
                        packed.open(name) as reader,
                        files.drafted(target / name) as to,
                    ):
                        files.pour(reader, to, bar)
    except (zipfile.BadZipFile, KeyError, EOFError):
        raise damaged from None
    if not is_whole(target):
        raise damaged


def export(path: Path) -> Path:
    """Write the model as one file, which fits on a FAT32 stick."""
    folder, target = engine.model_folder(), files.new_file(path, ZIP_NAME)
    if not is_whole(folder):
        raise CourseError("The model is damaged. `react-course local` repairs it.")
    files.need_space(target.parent, files.size_of(folder))
    with (
        files.drafted(target) as file,
        zipfile.ZipFile(file, "w") as packed,
        files.progress(f"Writing {target.name}", files.size_of(folder)) as bar,
    ):
        for name in (*PARTS, HASHES):
            with (
                (folder / name).open("rb") as reader,
                packed.open(name, "w", force_zip64=True) as writer,
            ):
                files.pour(reader, writer, bar)
    return target
