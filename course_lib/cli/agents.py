"""`ask` and `eval`."""

import sys
from collections.abc import Callable
from contextlib import nullcontext, redirect_stdout
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from course_lib.cli.common import json_option, say

KINDS = click.Choice(["direct", "cot", "text", "native", "two-node", "act"], case_sensitive=False)
TASKS = click.Choice(["atlas", "words", "gsm8k", "hotpotqa", "fever"], case_sensitive=False)
COUNT, FILE = click.IntRange(min=1), click.Path(dir_okay=False, path_type=Path)


def agent_options(command: Callable) -> Callable:
    for option in reversed(
        [
            click.option("--agent", "kind", type=KINDS, default="text", show_default=True, help="The kind of agent."),
            click.option(
                "--model", metavar="SPEC", help="replay, local, you or PROVIDER:NAME. [default: COURSE_MODEL]"
            ),
            click.option("--thinking", is_flag=True, help="Switch the model's own reasoning on."),
            click.option("--docs", metavar="DIR", help="Search your Markdown, text, HTML, PDF and Word files."),
            click.option("--web", is_flag=True, help="Search the web. Needs TAVILY_API_KEY."),
            click.option("--max-steps", type=COUNT, default=10, show_default=True, help="The limit for one question."),
            json_option,
        ]
    ):
        command = option(command)
    return command


@click.command()
@click.argument("question")
@agent_options
@click.option("--hide-thoughts", is_flag=True, help="Leave Thoughts and reasoning out of the trace.")
def ask(question: str, hide_thoughts: bool, as_json: bool, **choices: Any) -> None:
    """Answer one question, showing each step as it happens.

    The agent searches the course's atlas, unless you give --docs or --web.
    """
    from course_lib.agents.run import HIDDEN, Event
    from course_lib.cli.jobs import Job
    from course_lib.display.terminal import format_event
    from course_lib.evaluation.citations import cite

    def show(event: Event) -> None:
        if not (as_json or hide_thoughts and event.kind in (*HIDDEN, "rejected")):
            say(format_event(event))

    with redirect_stdout(sys.stderr) if as_json else nullcontext():  # the model "you" prints
        run = Job(**choices).agent.run(question, on_event=show)
    citation = cite(run) if choices["docs"] else None
    if as_json:
        events = run.without_thoughts() if hide_thoughts else run.events
        facts = {name: getattr(run, name) for name in ("question", "answer", "stop_reason", "error", "source")}
        facts["citation"] = citation and citation._asdict()
        say(facts | {"usage": asdict(run.usage), "events": [asdict(event) for event in events]})
    else:
        if choices["docs"] and run.answer:
            say(f"\nSource: {citation or 'no passage that was read holds this answer.'}")
        usage = run.usage
        say(f"\n{run.source} · {usage.model_calls} calls · {usage.input_tokens} tokens in, {usage.output_tokens} out")
    sys.exit(run.answer is None)


@click.command("eval")
@click.option("--task", type=TASKS, help="Built-in questions. [default: atlas]")
@click.option("--questions", type=FILE, help="Your own: CSV or JSON Lines, with a question and an answer in each row.")
@click.option("-n", "--limit", type=COUNT, help="How many questions. [default: 30, or all of your own]")
@click.option("--seed", type=int, help="Draw other built-in questions.")
@agent_options
@click.option("--workers", type=COUNT, help="Questions at a time. [default: COURSE_WORKERS, or 4]")
@click.option("--max-calls", type=COUNT, help="The cap on paid calls. [default: two for each step allowed]")
@click.option("--csv", "table", type=FILE, help="Write a row for each question to this file.")
@click.option("--fresh", is_flag=True, help="Forget an earlier run with these settings, and start again.")
def evaluate(
    table: Path | None, workers: int | None, max_calls: int | None, fresh: bool, as_json: bool, **choices: Any
) -> None:
    """Score one agent on one task.

    Each finished question is saved at once. After Ctrl-C or a crash, the same command carries on.
    """
    if choices["questions"] and (choices["task"] or choices["seed"] is not None):
        raise click.UsageError("--task and --seed choose built-in questions, so they cannot go with --questions.")
    if table and not table.parent.is_dir():
        raise click.UsageError(f"Cannot write {table}: there is no such folder.")
    if table and choices["questions"] and table.resolve() == choices["questions"].resolve():
        raise click.UsageError("--csv would overwrite your questions. Choose another file.")
    from course_lib.cli.jobs import Job
    from course_lib.evaluation.export import rows, write_csv

    with redirect_stdout(sys.stderr):
        job = Job(**choices)
        results = job.evaluate(workers, max_calls, fresh)
    if table:
        write_csv(results, table)
    accuracy, errors = results.accuracy, [run.error for run in results.runs if run.stop_reason == "model_error"]
    if as_json:
        score = {name: getattr(accuracy, name) for name in ("hits", "total", "value", "low", "high")}
        facts = {name: getattr(results, name) for name in ("name", "source", "calls", "input_tokens", "output_tokens")}
        say(facts | {"accuracy": score, "model_errors": len(errors), "log": job.log, "outcomes": rows(results)})
    else:
        say(repr(results))
        if len(by_hops := results.by_hops()) > 1:
            say("\n".join(f"  hops {hops}: {share}" for hops, share in by_hops.items()))
        tokens = f"{results.input_tokens:.0f} tokens in, {results.output_tokens:.0f} out"
        say(f"Each question: {results.calls:.1f} calls, {tokens}")
    if errors:
        say(f"Model errors, counted as wrong: {len(errors)}. Run this again to retry them.\n{errors[0]}", err=True)
    sys.exit(bool(errors))
