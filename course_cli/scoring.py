"""Scoring a job for `react-course eval`, and reporting on it."""

from collections import Counter
from pathlib import Path
from typing import Any

from course_cli.common import say
from course_cli.jobs import Job
from course_cli.logs import JobLog
from course_lib.agents.run import Run
from course_lib.evaluation.export import rows
from course_lib.evaluation.results import Results
from course_lib.evaluation.runner import evaluate
from course_lib.settings import CourseError, setting

ERRORS_IN_A_ROW = 5
WORKERS = 4  # the command's own tools are safe to share


def score(
    job: Job,
    log: Path | None,
    workers: int | None,
    max_calls: int | None,
    judge: str | None,
    fresh: bool,
) -> tuple[Results, Path]:
    job_log = JobLog(job)
    log = log or job_log.default_path()
    if log.exists() and log.stat().st_size and not fresh:
        say(f"Carrying on from {log}. Add --fresh to start again.", err=True)
    failures: list[str] = []

    def solve(question: str) -> Run:
        if latest := failures[ERRORS_IN_A_ROW - 1 :]:
            raise CourseError(
                f"Stopped after {ERRORS_IN_A_ROW} model errors in a row. {latest[-1]}"
            )
        run = job.agent.run(question)
        if run.stop_reason == "model_error":
            failures.append(run.error)
        else:
            failures.clear()
        return run

    if job.chat.provider == "you":
        workers = 1
    elif not workers and not setting("COURSE_WORKERS"):
        workers = max(WORKERS, job.chat.workers)
    task = job.questions.name if job.questions else job.task or "atlas"
    results = evaluate(
        solve,
        job.asked,
        f"{job.kind} on {task}",
        workers,
        log,
        progress=True,
        max_calls=max_calls or 2 * job.max_steps * len(job.asked),
        judge=judge,
        fresh=fresh,
        mark=job_log.mark(),
    )
    return results, log


def as_text(results: Results) -> str:
    lines = [repr(results)]
    if len(by_hops := results.by_hops()) > 1:
        for hops, share in by_hops.items():
            lines.append(f"  hops {hops}: {repr(share).splitlines()[0]}")
    tokens = f"{results.input_tokens:.0f} tokens in, {results.output_tokens:.0f} out"
    lines.append(f"Each question: {results.calls:.1f} calls, {tokens}")
    return "\n".join(lines)


def as_object(results: Results, log: Path) -> dict[str, Any]:
    accuracy = results.accuracy
    shares = {
        name: getattr(accuracy, name) if accuracy.total else None
        for name in ("value", "low", "high")
    }
    return {
        "name": results.name,
        "source": results.source,
        "calls": results.calls,
        "input_tokens": results.input_tokens,
        "output_tokens": results.output_tokens,
        "accuracy": {"hits": accuracy.hits, "total": accuracy.total, **shares},
        "undecided": accuracy.remarks.undecided,
        "judged": Counter(accuracy.remarks.judges),
        "model_errors": accuracy.remarks.broken,
        "causes": Counter(accuracy.remarks.causes),
        "log": log,
        "outcomes": rows(results),
    }
