"""From a command's options to an agent, its questions and its log."""

from dataclasses import dataclass
from pathlib import Path

from langchain_core.tools import BaseTool

from course_cli.common import say
from course_lib.agents.kinds import build_agent
from course_lib.models.providers import get_model
from course_lib.tasks import public
from course_lib.tasks.atlas import Atlas
from course_lib.tasks.own import read_questions
from course_lib.tasks.question import Question
from course_lib.tasks.word_problems import word_problems
from course_lib.tools.calculator import calculator
from course_lib.tools.documents import Documents
from course_lib.tools.web import web_search_tool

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
