"""Download the reference model's published weights. A download resumes from the byte at which it stopped."""

import hashlib
import shutil
from pathlib import Path

import httpx2
from tqdm import tqdm

from course_lib.settings import CourseError, setting

REPOSITORY = "HuggingFaceTB/SmolLM3-3B"
REVISION = "fcdab600285a1a9288ed2b08a38e2499bb9cca79"
TOTAL_BYTES = 6_170_000_000
FILES = {
    "chat_template.jinja": "a67c8ce5792ac7cabbdd2c00d55bcea8e5f634408502ac27473e5a02366cab39",
    "config.json": "c72b1031274ff4626e434d0019e88e95a767460135db9ee492eb80652b786af1",
    "tokenizer.json": "7b6a500b662a34eb3f0374db856ba4ad7de4c81040571d78dc0d357238930005",
    "tokenizer_config.json": "59a64b39f05ee0acf7479bbccf99a44d9e481c1a4a494eb03838ae3c35eb29be",
    "model-00001-of-00002.safetensors": "e5eed4113a925264c33e3cdf76cd9f547c06a207ef2270914a7274a2bf685ffd",
    "model-00002-of-00002.safetensors": "6c3ad90646457295723e4da5ee8afac47006e20407b122df5174693dd8d68a43",
}


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def progress(label: str, total: int, done: int = 0) -> tqdm:
    return tqdm(
        desc=label,
        total=total,
        initial=done,
        unit="B",
        unit_scale=True,
        mininterval=0.5,
    )


def need_space(folder: Path, needed: int) -> None:
    free = shutil.disk_usage(folder).free
    if free < needed:
        raise CourseError(
            f"{folder} has {free / 1e9:.1f} GB free, and {needed / 1e9:.1f} GB is needed."
        )


def _fetch(url: str, partial: Path) -> None:
    """Append what `partial` lacks. (huggingface_hub would start a 5 GB file again after an interruption.)"""
    done = partial.stat().st_size if partial.exists() else 0
    headers = {"Range": f"bytes={done}-", "Accept-Encoding": "identity"}
    with httpx2.stream(
        "GET", url, headers=headers, follow_redirects=True, timeout=120
    ) as reply:
        if reply.status_code == 416:  # nothing is left to fetch
            return
        total = int(reply.raise_for_status().headers.get("Content-Length", 0))
        if reply.status_code == 206:
            total += done
        elif total >= done:  # the server sends the whole file again
            done = 0
        else:
            raise CourseError(
                f"Something else came in place of {partial.stem}. Log in to the Wi-Fi, and try again."
            )
        with (
            partial.open("ab" if done else "wb") as file,
            progress(partial.stem, total, done) as bar,
        ):
            for block in reply.iter_bytes():
                bar.update(file.write(block))


def download(folder: Path, spare: int = 0) -> None:
    """Fetch and check each missing file, if the disk has room for them and for `spare` bytes more."""
    folder.mkdir(parents=True, exist_ok=True)
    need_space(
        folder,
        TOTAL_BYTES + spare - sum(file.stat().st_size for file in folder.iterdir()),
    )
    site = (setting("HF_ENDPOINT") or "https://huggingface.co").rstrip("/")
    for name, expected in FILES.items():
        if (folder / name).exists():
            continue
        partial = folder / f"{name}.part"
        try:
            _fetch(f"{site}/{REPOSITORY}/resolve/{REVISION}/{name}", partial)
        except httpx2.HTTPError as error:
            cause = str(error).partition("\n")[0]
            raise CourseError(
                f"The download of {name} stopped ({cause}). Run this again to resume."
            ) from None
        if sha256(partial) != expected:
            partial.unlink()
            raise CourseError(
                f"{name} arrived with the wrong SHA-256. Log in to the Wi-Fi if it asks, and try again."
            )
        partial.replace(folder / name)
