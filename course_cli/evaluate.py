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
    help="Your own: CSV or JSON Lines, with a question and an answer in each row.",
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
    "--workers", type=COUNT, help="Questions at a time. [default: COURSE_WORKERS, or 4]"
)
@click.option(
    "--max-calls",
    type=COUNT,
    help="The cap on paid calls. [default: two for each step allowed]",
)
@click.option(
    "--csv", "table", type=FILE, help="Write a row for each question to this file."
)
@click.option(
    "--fresh",
    is_flag=True,
    help="Forget an earlier run with these settings, and start again.",
)
def evaluate(
    table: Path | None,
    workers: int | None,
    max_calls: int | None,
    fresh: bool,
    as_json: bool,
    **choices: Any,
) -> None:
    """Score one agent on one task.

    Each finished question is saved at once. After Ctrl-C or a crash, the same command carries on.
    """
    if choices["questions"] and (choices["task"] or choices["seed"] is not None):
        raise click.UsageError(
            "--task and --seed choose built-in questions, so they cannot go with --questions."
        )
    if table and not table.parent.is_dir():
        raise click.UsageError(f"Cannot write {table}: there is no such folder.")
    if (
        table
        and choices["questions"]
        and table.resolve() == choices["questions"].resolve()
    ):
        raise click.UsageError(
            "--csv would overwrite your questions. Choose another file."
        )
    from course_cli.jobs import Job
    from course_lib.evaluation.export import rows, write_csv

    with redirect_stdout(sys.stderr):
        job = Job(**choices)
        results = job.evaluate(workers, max_calls, fresh)
    if table:
        write_csv(results, table)
    accuracy, errors = (
        results.accuracy,
        [run.error for run in results.runs if run.stop_reason == "model_error"],
    )
    if as_json:
        score = {
            name: getattr(accuracy, name)
            for name in ("hits", "total", "value", "low", "high")
        }
        facts = {
            name: getattr(results, name)
            for name in ("name", "source", "calls", "input_tokens", "output_tokens")
        }
        say(
            facts
            | {
                "accuracy": score,
                "model_errors": len(errors),
                "log": job.log,
                "outcomes": rows(results),
            }
        )
    else:
        say(repr(results))
        if len(by_hops := results.by_hops()) > 1:
            say("\n".join(f"  hops {hops}: {share}" for hops, share in by_hops.items()))
        tokens = (
            f"{results.input_tokens:.0f} tokens in, {results.output_tokens:.0f} out"
        )
        say(f"Each question: {results.calls:.1f} calls, {tokens}")
    if errors:
        say(
            f"Model errors, counted as wrong: {len(errors)}. Run this again to retry them.\n{errors[0]}",
            err=True,
        )
    sys.exit(bool(errors))
