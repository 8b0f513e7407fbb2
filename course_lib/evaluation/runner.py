"""Run any `question → Run` callable over a list of questions, and score it."""

import json
import time
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextvars import copy_context
from pathlib import Path
from threading import Lock

from langchain_core.messages import messages_from_dict, messages_to_dict
from tqdm import tqdm

from course_lib.agents.run import Run
from course_lib.evaluation.results import Outcome, Results
from course_lib.models.budget import Budget, budget
from course_lib.settings import CourseError, setting
from course_lib.tasks.question import Question
from course_lib.tasks.scoring import is_correct
from course_lib.tools.session import session


def evaluate(
    solve: Callable[[str], Run],
    questions: Iterable[Question],
    name: str = "",
    workers: int | None = None,
    log: str | Path | None = None,
    progress: bool = False,
    max_calls: int | None = None,
    score: Callable[[Question, Run], bool | None] | None = None,
) -> Results:
    """Score `solve` on each question, `workers` at a time (COURSE_WORKERS, or 1).

    Each finished run is appended to `log`, and a later call with that log does only what is left. A run that ended in
    `model_error` is tried again then. Paid calls are capped at `max_calls`, by default 20 for each question.
    """
    questions, writing = list(questions), Lock()
    if not questions or not all(
        isinstance(question, Question) for question in questions
    ):
        raise CourseError(
            "evaluate needs one or more Question(id, text, answer) objects."
        )
    wanted = str(workers if workers is not None else setting("COURSE_WORKERS") or 1)
    if not wanted.isdecimal() or (workers := int(wanted)) < 1:
        raise CourseError(
            f"workers, or COURSE_WORKERS, must be a whole number from 1 up, not {wanted}."
        )
    done = read_log(Path(log)) if log else {}
    todo = list(
        dict.fromkeys(
            question.text for question in questions if question.text not in done
        )
    )
    cap = Budget(20 * len(todo) if max_calls is None else max_calls)

    verdicts: dict[Question, bool | None] = {}

    def verdict(question: Question, run: Run) -> bool | None:
        if run.stop_reason == "model_error":
            return None
        if question in verdicts:
            return verdicts[question]
        return score(question, run) if score else is_correct(question, run.answer)

    def attempt(text: str) -> None:
        budget.set(cap)
        started = time.perf_counter()
        with session():
            run = solve(text)
        if not isinstance(run, Run):
            raise CourseError(
                f"The agent returned {type(run).__name__}, not a Run. See Run.from_messages."
            )
        if score and run.stop_reason != "model_error":
            for question in questions:
                if question.text == text:
                    verdicts[question] = score(question, run)
        done[text] = run, (seconds := time.perf_counter() - started)
        if log and run.stop_reason != "model_error":
            entry = vars(run) | {
                "messages": messages_to_dict(run.messages),
                "question": text,
                "seconds": seconds,
            }
            with writing, Path(log).open("a", encoding="utf-8") as file:
                file.write(
                    "\n" + json.dumps(entry, default=str)
                )  # a fresh line, even after one that a kill cut short

    pool = ThreadPoolExecutor(workers)
    try:
        if workers == 1:  # in this thread, where Ctrl-C and the keyboard reach it
            attempts = (copy_context().run(attempt, text) for text in todo)
        else:
            jobs = [pool.submit(copy_context().run, attempt, text) for text in todo]
            attempts = (job.result() for job in as_completed(jobs))
        list(
            tqdm(
                attempts,
                name,
                len(questions),
                initial=len(questions) - len(todo),
                disable=not progress,
            )
        )
    finally:
        cap.calls = (
            0  # after an interruption, the runs that are still going spend nothing more
        )
        pool.shutdown(wait=False, cancel_futures=True)
    finished = ((question, *done[question.text]) for question in questions)
    return Results(
        (Outcome(q, run, verdict(q, run), seconds) for q, run, seconds in finished),
        name,
    )


def read_log(path: Path) -> dict[str, tuple[Run, float]]:
    path.parent.mkdir(parents=True, exist_ok=True)
    done = {}
    for line in path.read_bytes().splitlines() if path.exists() else []:
        try:
            entry = json.loads(line)
            run = Run(
                messages_from_dict(entry["messages"]),
                entry["answer"],
                entry["stop_reason"],
                entry["error"],
            )
            done[entry["question"]] = run, entry["seconds"]
        except (ValueError, KeyError, TypeError):
            start = b'{"messages": '
            if not start.startswith(
                line[: len(start)].rstrip(b"\0")
            ):  # not blank, nor cut short by a kill
                raise CourseError(
                    f"{path} is not a log that evaluate wrote. Choose another file."
                ) from None
    return done
