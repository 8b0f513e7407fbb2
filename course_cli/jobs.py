"""From a command's options to an agent, its questions and its log."""

from dataclasses import dataclass
from pathlib import Path

from langchain_core.tools import BaseTool

import course_lib
from course_cli.common import say
from course_lib.agents.kinds import build_agent
from course_lib.agents.run import Run
from course_lib.evaluation.runner import Results, evaluate
from course_lib.models.providers import get_model
from course_lib.models.recordings import digest
from course_engine.files import sha256
from course_lib.settings import CourseError, cache_dir, setting
from course_lib.tasks import public
from course_lib.tasks.atlas import Atlas
from course_lib.tasks.own import read_questions
from course_lib.tasks.question import Question
from course_lib.tasks.word_problems import word_problems
from course_lib.tools.calculator import calculator
from course_lib.tools.documents import Documents
from course_lib.tools.web import web_search_tool

ERRORS_IN_A_ROW = 5
SKIPS_SHOWN = 10


@dataclass
class Job:
    kind: str
    model: str | None
    thinking: bool
    docs: str | None
    web: bool
    max_steps: int
    task: str | None = None
    questions: Path | None = None
    limit: int | None = None
    seed: int | None = None
    aids: bool | None = None
    attended: bool = False  # whether someone is there to approve a call

    def __post_init__(self) -> None:
        self.chat = get_model(self.model, thinking=self.thinking or None)
        self.asked, task_tools = self.load_task()
        self.files: dict[str, Path] = {}
        own_tools = [web_search_tool(), calculator] if self.web else []
        if self.docs:
            own_tools.insert(0, self.load_documents(self.docs))
        could_leak = self.docs and self.web  # a query may quote a file
        self.agent = build_agent(
            self.kind,
            self.chat,
            own_tools or task_tools,
            self.max_steps,
            instructions=public.SHORT if self.task == "hotpotqa" else "",
            confirm=["web_search"] if could_leak and self.attended else [],
            aids=self.aids,
        )

    def load_documents(self, folder: str) -> BaseTool:
        documents = Documents(folder)
        self.files = {name: documents.folder / name for name in documents.files}
        for name, reason in list(documents.skipped.items())[:SKIPS_SHOWN]:
            say(f"Skipped {name}: {reason}.", err=True)
        if (more := len(documents.skipped) - SKIPS_SHOWN) > 0:
            say(f"Skipped {more} more files.", err=True)
        return documents.search

    def load_task(self) -> tuple[list[Question], list[BaseTool]]:
        count = self.limit or 30
        seed = {} if self.seed is None else {"seed": self.seed}
        if self.task in ("words", "gsm8k"):
            problems = word_problems if self.task == "words" else public.gsm8k
            return problems(count, **seed), [calculator]
        if self.task in ("hotpotqa", "fever"):
            questions, pages = getattr(public, self.task)(count, **seed)
            return questions, [pages.search, pages.lookup]
        atlas = Atlas(**seed)
        if self.questions:
            return read_questions(self.questions)[: self.limit], atlas.tools
        return atlas.questions(count), atlas.tools

    def find_log(self) -> Path:
        """Named after all that can change a run, the library's code too. In it, a run is found by its question."""
        package, chat = Path(course_lib.__file__).parent, self.chat
        code = [
            path
            for part in ("agents", "models", "tasks", "tools")
            for path in sorted(package.glob(f"{part}/*.py"))
        ]
        model = [chat.provider, chat.model_name, chat.openai_api_base, self.thinking]
        agent = [
            self.kind,
            self.max_steps,
            self.agent.instructions,
            self.task or "atlas",
            self.seed,
            self.web,
        ]
        files = {
            name: sha256(path) for name, path in self.files.items() if path.exists()
        }
        return (
            cache_dir()
            / "evaluations"
            / f"{digest([model, agent, files, [*map(sha256, code)]])}.jsonl"
        )

    def evaluate(
        self, workers: int | None, max_calls: int | None, fresh: bool
    ) -> Results:
        self.log, failures = self.find_log(), list[str]()
        if fresh:
            self.log.unlink(missing_ok=True)
        elif self.log.exists():
            say(f"Carrying on from {self.log}. Add --fresh to start again.", err=True)

        def solve(question: str) -> Run:
            if len(failures) >= ERRORS_IN_A_ROW:
                raise CourseError(
                    f"Stopped after {ERRORS_IN_A_ROW} model errors in a row. {failures[-1]}"
                )
            run = self.agent.run(question)
            failures.append(
                run.error
            ) if run.stop_reason == "model_error" else failures.clear()
            return run

        workers = (
            1
            if self.chat.provider == "you"
            else workers or (None if setting("COURSE_WORKERS") else 4)
        )
        name = f"{self.kind} on {self.questions.name if self.questions else self.task or 'atlas'}"
        cap = max_calls or 2 * self.max_steps * len(self.asked)
        return evaluate(
            solve, self.asked, name, workers, self.log, progress=True, max_calls=cap
        )
