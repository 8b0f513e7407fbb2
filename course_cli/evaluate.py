"""`react-course eval`."""

import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

import click

from course_cli.common import say
from course_cli.options import COUNT, FILE, TASKS, agent_options


@click.command("eval")
@click.option("--task", type=TASKS, help="Built-in questions. [default: atlas]")
@click.option(
    "--questions",
    type=FILE,
    help="Your own: a file with a question and an answer in each row.",
)
@click.option(
    "-n",
    "--limit",
    type=COUNT,
    help="How many questions. [default: 30, or all of your own]",
)
@click.option("--seed", type=int, help="Draw other built-in questions.")
@agent_options
@click.option(
    "--workers",
    type=COUNT,
    help="Questions at a time. [default: COURSE_WORKERS, or 4, or the local batch]",
)
@click.option(
    "--max-calls",
    type=COUNT,
    help="The cap on paid calls. [default: two for each step allowed]",
)
@click.option(
    "--judge", metavar="MODEL", help="Have this model settle the undecided answers."
)
@click.option(
    "--csv", "table", type=FILE, help="Write a row for each question to this file."
)
@click.option("--log", type=FILE, help="Keep the runs here. [default: in the cache]")
@click.option(
    "--fresh", is_flag=True, help="Run these questions again. No saved run is deleted."
)
def evaluate(
    table: Path | None,
    log: Path | None,
    workers: int | None,
    max_calls: int | None,
    judge: str | None,
    fresh: bool,
    as_json: bool,
    **choices: Any,
) -> None:
    """Score one agent on one task.

    Each finished question is saved at once. After Ctrl-C or a crash, the same command
    carries on.
    """
    questions = choices["questions"]
    if questions and (choices["task"] or choices["seed"] is not None):
        raise click.UsageError(
            "--task and --seed choose built-in questions, so they cannot go with"
            " --questions."
        )
    if table:
        check_table(table, {"questions": questions, "log": log})
    from course_cli import scoring
    from course_cli.jobs import Job
    from course_lib.evaluation.export import write_csv

    with redirect_stdout(sys.stderr):
        job = Job(**choices)
        results, log = scoring.score(job, log, workers, max_calls, judge, fresh)
    if not as_json:  # first, so that a table that cannot be written hides no score
        say(scoring.as_text(results))
    if table:
        write_csv(results, table)
    if as_json:
        say(scoring.as_object(results, log))
    if results.undecided and not judge:
        say("To have a model settle the undecided, add --judge MODEL.", err=True)
    if broken := results.broken:
        advice = f"Model errors: {len(broken)}. Run this again to retry them."
        say(f"{advice}\n{broken[0].run.error}", err=True)
    sys.exit(bool(results.broken))


def check_table(table: Path, others: dict[str, Path | None]) -> None:
    if not table.parent.is_dir():
        raise click.UsageError(f"Cannot write {table}: there is no such folder.")
    for name, other in others.items():
        if other and is_same_file(table, other):
            raise click.UsageError(
                f"--csv would overwrite your {name}. Choose another file."
            )


def is_same_file(one: Path, other: Path) -> bool:
    if one.exists() and other.exists():
        return one.samefile(other)
    return one.resolve() == other.resolve()
