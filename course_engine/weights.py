"""Download a model's published weights, resuming from the byte at which it stopped."""

from dataclasses import dataclass
from pathlib import Path

import httpx2

from course_engine.files import need_space, progress, sha256, size_of
from course_lib.settings import CourseError, setting


@dataclass(frozen=True)
class Weights:
    repository: str
    revision: str
    size: int  # bytes, of all the files
    hashes: dict[str, str]  # each file's SHA-256


REFERENCE = Weights(
    "HuggingFaceTB/SmolLM3-3B",
    "fcdab600285a1a9288ed2b08a38e2499bb9cca79",
    6_170_000_000,
    {
        "chat_template.jinja": (
            "a67c8ce5792ac7cabbdd2c00d55bcea8e5f634408502ac27473e5a02366cab39"
        ),
        "config.json": (
            "c72b1031274ff4626e434d0019e88e95a767460135db9ee492eb80652b786af1"
        ),
        "tokenizer.json": (
            "7b6a500b662a34eb3f0374db856ba4ad7de4c81040571d78dc0d357238930005"
        ),
        "tokenizer_config.json": (
            "59a64b39f05ee0acf7479bbccf99a44d9e481c1a4a494eb03838ae3c35eb29be"
        ),
        "model-00001-of-00002.safetensors": (
            "e5eed4113a925264c33e3cdf76cd9f547c06a207ef2270914a7274a2bf685ffd"
        ),
        "model-00002-of-00002.safetensors": (
            "6c3ad90646457295723e4da5ee8afac47006e20407b122df5174693dd8d68a43"
        ),
    },
)
WIFI = "Log in to the Wi-Fi if it asks, and try again."


def fetch(url: str, partial: Path) -> None:
    """Append what `partial` lacks. (huggingface_hub would start the file again.)"""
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
            raise CourseError(f"Something else came in place of {partial.stem}. {WIFI}")
        with (
            partial.open("ab" if done else "wb") as file,
            progress(partial.stem, total, done) as bar,
        ):
            for block in reply.iter_bytes():
                bar.update(file.write(block))


def download(weights: Weights, folder: Path, spare: int = 0) -> None:
    """Fetch and check each missing file, if there is room for `spare` bytes more."""
    folder.mkdir(parents=True, exist_ok=True)
    need_space(folder, weights.size + spare - size_of(folder))
    site = (setting("HF_ENDPOINT") or "https://huggingface.co").rstrip("/")
    source = f"{site}/{weights.repository}/resolve/{weights.revision}"
    for name, expected in weights.hashes.items():
        if (folder / name).exists():
            continue
        partial = folder / f"{name}.part"
        try:
            fetch(f"{source}/{name}", partial)
        except httpx2.HTTPError as error:
            cause = str(error).partition("\n")[0]
            raise CourseError(
                f"The download of {name} stopped ({cause}). Run this again to resume."
            ) from None
        if sha256(partial) != expected:
            partial.unlink()
            raise CourseError(f"{name} arrived with the wrong SHA-256. {WIFI}")
        partial.replace(folder / name)
