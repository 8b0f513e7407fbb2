"""`react-course ask`."""

import sys
from contextlib import nullcontext, redirect_stdout
from dataclasses import asdict
from typing import Any

import click

from course_cli.common import say
from course_cli.options import agent_options


@click.command()
@click.argument("question")
@agent_options
@click.option(
    "--hide-thoughts",
    is_flag=True,
    help="Leave Thoughts and reasoning out of the trace.",
)
def ask(question: str, hide_thoughts: bool, as_json: bool, **choices: Any) -> None:
    """Answer one question, showing each step as it happens.

    The agent searches the course's atlas, unless you give --docs or --web.
    """
    from course_cli.jobs import Job
    from course_lib.agents.run import HIDDEN, Event
    from course_lib.display.terminal import format_event
    from course_lib.evaluation.citations import cite

    def show(event: Event) -> None:
        if not (as_json or hide_thoughts and event.kind in (*HIDDEN, "rejected")):
            say(format_event(event))

    with (
        redirect_stdout(sys.stderr) if as_json else nullcontext()
    ):  # the model "you" prints
        run = Job(**choices).agent.run(question, on_event=show)
    citation = cite(run) if choices["docs"] else None
    if as_json:
        events = run.without_thoughts() if hide_thoughts else run.events
        facts = {
            name: getattr(run, name)
            for name in ("question", "answer", "stop_reason", "error", "source")
        }
        facts["citation"] = citation and citation._asdict()
        say(
            facts
            | {
                "usage": asdict(run.usage),
                "events": [asdict(event) for event in events],
            }
        )
    else:
        if choices["docs"] and run.answer:
            say(
                f"\nSource: {citation or 'no passage that was read holds this answer.'}"
            )
        usage = run.usage
        say(
            f"\n{run.source} · {usage.model_calls} calls · {usage.input_tokens} tokens in, {usage.output_tokens} out"
        )
    sys.exit(run.answer is None)
