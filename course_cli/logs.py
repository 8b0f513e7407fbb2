"""Where `react-course eval` keeps a job's runs."""

from collections.abc import Iterator
from pathlib import Path

import course_lib
from course_cli.jobs import Job
from course_engine.files import sha256
from course_lib.evaluation.marks import Mark
from course_lib.models.recordings import digest
from course_lib.settings import cache_dir

# Version 0.1.0 named a log after its own source files, among other things.
FIRST_RELEASE = Path(__file__).with_name("first_release.sha256")
FIRST_ADDRESS = "http://127.0.0.1:11434/v1"  # of the reference model
FIRST_SUFFIXES = ".md .markdown .txt .text .rst .html .htm .xhtml .pdf .docx"


class JobLog:
    def __init__(self, job: Job) -> None:
        self.job = job
        self.settings = [
            job.kind,
            job.max_steps,
            job.agent.instructions,
            job.task or "atlas",
            job.seed,
            job.web,
        ]
        self.documents = {
            name: sha256(path) for name, path in job.files.items() if path.exists()
        }

    def mark(self) -> str:
        """A hash of all that can change a run, the library's code too."""
        package = Path(course_lib.__file__).parent
        code = [
            sha256(path)
            for part in ("agents", "models", "tools")
            for path in sorted(package.glob(f"{part}/*.py"))
        ]
        model, agent = Mark(self.job.chat).id, self.job.agent.describe()
        return digest([model, agent, self.settings, self.documents, code])

    def default_path(self) -> Path:
        """A file in the cache. One that version 0.1.0 left there is taken over."""
        folder = cache_dir() / "evaluations"
        path = folder / f"{self.mark()}.jsonl"
        for name in self.first_names():
            if (folder / name).exists() and not path.exists():
                (folder / name).rename(path)
        return path

    def first_names(self) -> Iterator[str]:
        if self.job.aids is not None:  # that version had no such choice
            return
        chat = self.job.chat
        code = FIRST_RELEASE.read_text(encoding="utf-8").split()[::2]
        documents = {
            name: checksum
            for name, checksum in self.documents.items()
            if Path(name).suffix.lower() in FIRST_SUFFIXES.split()
        }
        servers = [(chat.provider, chat.openai_api_base)]
        if chat.provider in ("local", "replay"):
            servers = [("local", FIRST_ADDRESS), ("replay", FIRST_ADDRESS)]
        for provider, address in servers:
            model = [provider, chat.model_name, address, bool(self.job.thinking)]
            yield f"{digest([model, self.settings, documents, code])}.jsonl"
