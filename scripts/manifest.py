"""The manifest beside the recordings, which names what made them."""

import hashlib
import json
from importlib.metadata import version

from course_engine.weights import REFERENCE
from course_lib.models import local, ollama, recordings

MANIFEST = recordings.SHIPPED / "manifest.json"


def template_hash() -> str:
    template = ollama.MODELFILE.read_text(encoding="utf-8").split('"""')[1]
    return hashlib.sha256(template.encode()).hexdigest()


def server_in_use() -> str:
    if local.uses_engine():
        return f"OpenVINO GenAI {version('openvino-genai')}, int8, unmodified"
    return f"Ollama {ollama.server_version()}, Q8_0, unmodified"


def note_server() -> None:
    """Add the server that has just made recordings to those that made the others."""
    manifest = json.loads(MANIFEST.read_text(encoding="utf-8"))
    manifest |= {
        "weights": REFERENCE.repository,
        "revision": REFERENCE.revision,
        "template_sha256": template_hash(),
        "servers": sorted({*manifest["servers"], server_in_use()}),
    }
    text = json.dumps(manifest, indent=2) + "\n"
    MANIFEST.write_text(text, encoding="utf-8", newline="\n")
